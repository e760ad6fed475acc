"""Scores that a model gave elsewhere, as one of a study's models."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import Faults, quoted
from clozeplaus.formats.scores import ScoreRow, read_scores
from clozeplaus.formats.tables import name_of, named
from clozeplaus.store import items, scores, study_models
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.records import StoredItem
from clozeplaus.store.scores import NewScore
from clozeplaus.store.study_models import Role
from clozeplaus.studies import data, model_choice
from clozeplaus.studies.validation import checked_name

UNMATCHED_SHOWN = 10
# What the report's tables call people's values and their own columns.
_RESERVED = frozenset(
    {"ensemble", "people", "raters", "mean rating", "mean_rating", "mean", "rating", "ratings"}
    | {"item", "filler", "sentence", "kind", "gold"}
)


@dataclass(frozen=True)
class Upload:
    """What a file's scores amount to in a study. `unmatched` has each such row's number and why."""

    model: str
    covered: int
    fillers: int
    unmatched: list[tuple[int, str]]
    empty: int
    replaced: int
    notes: list[str]

    def summary(self) -> str:
        parts = [
            f"{self.model} covers {self.covered:,} of the study’s {self.fillers:,} fillers "
            f"({100 * self.covered // self.fillers}%).",
            f"Unmatched rows: {len(self.unmatched):,}.",
        ]
        if self.empty:
            parts.append(f"Rows with no score: {self.empty:,}.")
        if self.replaced:
            parts.append(f"This takes the place of its {self.replaced:,} earlier scores.")
        return " ".join(parts)

    def details(self) -> list[str]:
        return [*_listed(self.unmatched), *self.notes]


def add(
    study: str,
    model: str,
    source: Path | bytes,
    name: str = "",
    *,
    columns: tuple[tuple[str, str], ...] = (),
    lower_is_better: bool = False,
    dry_run: bool = False,
) -> Upload:
    """Make a file's scores those of `model`, in place of earlier ones. `name` is an upload's."""
    status = model_choice.status(study)
    model = _checked_model(model)
    read = read_scores(source, name, columns)
    if read.verdicts and lower_is_better:
        raise InputError("The file holds verdicts, not numbers. Leave out “lower is better”.")
    with named(name_of(source, name)):
        values, unmatched = _match(read.rows, items.of_study(status.study.id))
    if not values:
        cause = "No row has both a score and a filler of this study, so nothing was added."
        raise InputError("\n".join([cause, *_listed(unmatched)]))
    notes = list(read.notes)
    if read.verdicts:
        notes.append("The file holds verdicts. They are ranked as 1, 3 and 5.")
    if not dry_run:
        digest = hashlib.sha256(repr((list(values.values()), lower_is_better)).encode())
        version = f"upload-{digest.hexdigest()[:12]}"
        new = [
            NewScore(
                filler_id, model, version, value, value if read.verdicts else None, lower_is_better
            )
            for filler_id, value in values.items()
        ]
        with study_transaction(status.study.id) as (connection, found):
            scores.delete(connection, found.id, model)
            scores.write(connection, new)
            study_models.set_role(connection, found.id, [model], Role.UPLOADED)
    earlier = status.models[model].scored if model in status.models else 0
    empty = sum(row.value is None for row in read.rows)
    return Upload(model, len(values), status.fillers, unmatched, empty, earlier, notes)


def remove(study: str, model: str) -> None:
    """Delete an uploaded model with its scores."""
    status = model_choice.status(study)
    uploaded = [name for name, one in status.models.items() if one.uploaded]
    if model not in uploaded:
        have = f"It has {', '.join(map(quoted, uploaded))}." if uploaded else "It has none."
        raise InputError(f"The study has no uploaded model {quoted(model)}. {have}")
    with study_transaction(status.study.id) as (connection, found):
        scores.delete(connection, found.id, model)
        study_models.unlist(connection, found.id, [model])


def _checked_model(model: str) -> str:
    model = checked_name(model, "model")
    if model.lower() in _RESERVED or model_choice.is_model(model):
        raise InputError(
            f"{quoted(model)} already names a model or a column here. Choose another name, such "
            f"as {quoted('my-' + model)}."
        )
    return model


def _listed(unmatched: Sequence[tuple[int, str]]) -> list[str]:
    lines = [f"Row {number}: {why}" for number, why in unmatched[:UNMATCHED_SHOWN]]
    more = len(unmatched) - len(lines)
    return [*lines, f"… and {more:,} more."] if more else lines


class _Unmatched(Exception):
    """Holds the cause."""


def _match(
    rows: Sequence[ScoreRow], stored: Sequence[StoredItem]
) -> tuple[dict[int, float], list[tuple[int, str]]]:
    """The value of each filler, by its id, and the rows that name no filler of the study."""
    labels = data.unique_ids(stored)
    by_id: dict[str, list[StoredItem]] = defaultdict(list)
    for one in stored:
        for label in {one.item.id, labels[one.id]}:
            by_id[label].append(one)
    faults, unmatched = Faults(), []
    values: dict[int, float] = {}
    first_rows: dict[int, int] = {}
    for row in rows:
        if row.value is None:
            continue
        try:
            filler_id = _filler_id(row, by_id.get(row.item, []), labels)
        except _Unmatched as cause:
            unmatched.append((row.row, str(cause)))
            continue
        first_rows.setdefault(filler_id, row.row)
        if values.setdefault(filler_id, row.value) != row.value:
            cause_text = f"This filler has another score in row {first_rows[filler_id]}. Keep one."
            faults.add(row.row, "score", cause_text)
    faults.check()
    return values, unmatched


def _filler_id(row: ScoreRow, with_id: list[StoredItem], labels: dict[int, str]) -> int:
    item = quoted(row.item)
    if not with_id:
        raise _Unmatched(f"The study has no item {item}.")
    in_use = [one for one in with_id if not one.is_check and not one.retired]
    if not in_use:
        kind = "a check item" if with_id[0].is_check else "retired"
        raise _Unmatched(f"Item {item} is {kind}, and is not scored.")
    found = [(one, filler_id) for one in in_use for filler_id in _named(one, row.filler)]
    if not found and isinstance(row.filler, int):
        raise _Unmatched(
            f"Item {item} has no filler number {row.filler}. A study keeps a repeated filler once, "
            "which lowers the numbers after it; if so, give the fillers by their text."
        )
    if not found:
        raise _Unmatched(f"Item {item} has no filler {quoted(str(row.filler))}.")
    if len(found) > 1:
        found = [pair for pair in found if pair[0].item.sentence == row.sentence] or found
    if len(found) > 1:
        choices = " or ".join(quoted(labels[one.id]) for one, _ in found[:5])
        raise _Unmatched(f"Several items have the id {item}. Write {choices}.")
    return found[0][1]


def _named(stored: StoredItem, filler: str | int) -> list[int]:
    """The id of the filler with this place or text, if any. Case matters only where it must."""
    if isinstance(filler, int):
        return list(stored.filler_ids[filler - 1 : filler]) if filler else []
    texts = [normalize("NFC", text) for text in stored.item.fillers]
    if filler in texts:
        return [stored.filler_ids[texts.index(filler)]]
    alike = [at for at, text in enumerate(texts) if text.casefold() == filler.casefold()]
    return [stored.filler_ids[alike[0]]] if len(alike) == 1 else []
