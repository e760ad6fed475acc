"""CLAIRE's three files (data, labels and scores), and SemEval's submission rows."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, read_items
from clozeplaus.formats.rows import Faults, all_quoted, number, quoted
from clozeplaus.formats.scores import semeval_rows
from clozeplaus.formats.tables import named, read_text
from clozeplaus.items import Item, LabelledItem, Verdict
from clozeplaus.results import Result

_Value = TypeVar("_Value")

TASK_FILLERS = 5

_HEADINGS = (
    "Id",
    "Resolved pattern",
    "Article title",
    "Section header",
    "Previous context",
    "Sentence",
    "Follow-up context",
)
# The layout has no quoting, so it cannot hold these inside a cell.
_BREAKS = re.compile(r"[\t\r\n]+")


def read_labelled(
    data_file: Path, labels: Path | None = None, scores: Path | None = None
) -> list[LabelledItem]:
    """Items with people's verdicts, and with their mean ratings as `gold`.

    For X_data.tsv, `labels` and `scores` default to the X_labels.tsv and X_scores.tsv beside it.
    """
    items = read_items(data_file)
    verdicts = _read_values(
        labels or _beside(data_file, "labels"),
        items,
        lambda text: Verdict.__members__.get(text.upper()),
        "IMPLAUSIBLE, NEUTRAL or PLAUSIBLE",
    )
    gold = _read_values(
        scores or _beside(data_file, "scores"), items, _mean_rating, "a number from 1 to 5"
    )
    return [
        LabelledItem(replace(item, gold=item_gold), item_verdicts)
        for item, item_gold, item_verdicts in zip(items, gold, verdicts, strict=True)
    ]


def write_labelled(items: Sequence[LabelledItem]) -> dict[str, bytes]:
    """The content of the three files, under "data", "labels" and "scores". Ids must differ."""
    plain = [one.item for one in items]
    width = max((len(item.fillers) for item in plain), default=5)
    header = [*_HEADINGS, *(f"Filler{n}" for n in range(1, width + 1))]
    return {
        "data": _tsv([header, *(_data_row(item, width) for item in plain)]),
        "labels": submission(plain, [one.labels for one in items]),
        "scores": submission(plain, [item.gold for item in plain]),
    }


def submission(items: Sequence[Item], values: Sequence[Sequence[object]]) -> bytes:
    """A row `42_1<TAB>value` for each filler of each item, with no header."""
    return _tsv(
        (key, str(value))
        for item, item_values in zip(items, values, strict=True)
        for key, value in zip(_keys(item), item_values, strict=True)
    )


def submission_files(
    items: Sequence[Item], results: Sequence[Result], model: str
) -> dict[str, bytes]:
    """By file name. A model with no head has no labels, and its raw values stand as scores."""
    answers = [[filler.models[model] for filler in result.fillers] for result in results]
    if answers[0][0].score is None:
        sign = -1 if model in results[0].lower_is_better else 1
        raw = [[math.nan if one.raw is None else sign * one.raw for one in row] for row in answers]
        return {"scores.tsv": submission(items, raw)}
    return {
        "scores.tsv": submission(items, [[one.score for one in row] for row in answers]),
        "labels.tsv": submission(items, [[one.verdict for one in row] for row in answers]),
    }


def submission_warnings(file: ItemFile) -> list[str]:
    """Where the keys would be rejected by the organisers' format checker, or mislead."""
    renumbered = (
        place.item
        for place in file.places
        if re.fullmatch(r"filler\d+", place.field) and place.field != f"filler{place.filler + 1}"
    )
    uses = Counter(item.id for item in file.items)
    rejected = "The organisers’ checker rejects"
    causes = {
        f"{rejected} an id that is not a whole number": [
            item for item in file.items if not (item.id.isascii() and item.id.isdecimal())
        ],
        f"{rejected} an id that two items share": [
            item for item in file.items if uses[item.id] > 1
        ],
        f"{rejected} filler numbers above {TASK_FILLERS}": [
            item for item in file.items if len(item.fillers) > TASK_FILLERS
        ],
        "Fillers are numbered without gaps, so after an empty cell a key’s number is lower than "
        "its column’s": [file.items[at] for at in dict.fromkeys(renumbered)],
    }
    return [
        f"{cause}. Items affected: {len(items):,}, such as "
        f"{all_quoted([item.id for item in items[:3]])}."
        for cause, items in causes.items()
        if items
    ]


def _mean_rating(text: str) -> float | None:
    value = number(text)
    return value if value is not None and 1 <= value <= 5 else None


def _keys(item: Item) -> list[str]:
    return [f"{item.id}_{n}" for n in range(1, len(item.fillers) + 1)]


def _tsv(rows: Iterable[Sequence[str]]) -> bytes:
    lines = ("\t".join(_BREAKS.sub(" ", cell) for cell in row) + "\n" for row in rows)
    return "".join(lines).encode()


def _data_row(item: Item, width: int) -> list[str]:
    pattern = "METONYMIC REFERENCE" if item.kind == "metonymy" else item.kind.upper()
    texts = [item.title, item.section, item.previous, item.sentence, item.following]
    return [item.id, pattern, *texts, *item.fillers, *[""] * (width - len(item.fillers))]


def _beside(data_file: Path, part: str) -> Path:
    before, found, after = data_file.name.rpartition("data")
    if not found:
        raise InputError(
            f"Cannot tell which file holds the {part} of {data_file.name}. "
            "Name the three files like dev_data.tsv, dev_labels.tsv and dev_scores.tsv."
        )
    return data_file.with_name(before + part + after)


def _read_values(
    path: Path, items: Sequence[Item], parse: Callable[[str], _Value | None], wanted: str
) -> list[tuple[_Value, ...]]:
    """Each item's values. Rows for other items are let be, so a data file may be a subset."""
    values: dict[str, _Value] = {}
    faults = Faults()
    with named(path.name):
        for about, row in semeval_rows(read_text(path), faults):
            key, text = f"{about.item}_{about.number}", row.text("score")
            if (value := parse(text)) is None:
                row.fault("score", f"{quoted(text)} is not {wanted}. Mend it.")
            elif values.setdefault(key, value) != value:
                row.fault("score", f"{quoted(key)} has another value above. Keep one.")
        faults.check()
        if missing := [key for item in items for key in _keys(item) if key not in values]:
            raise InputError(
                f"It has no row for {len(missing):,} of the fillers, such as "
                f"{all_quoted(missing[:3])}. Check that it belongs to these items."
            )
    return [tuple(values[key] for key in _keys(item)) for item in items]
