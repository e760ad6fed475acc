"""Results as a SemEval-2022 Task 7 submission."""

import math
from collections.abc import Sequence

from clozeplaus.formats.claire import submission
from clozeplaus.formats.items import ItemFile
from clozeplaus.formats.rows import quoted
from clozeplaus.items import Item
from clozeplaus.results import Result

TASK_FILLERS = 5


def files(items: Sequence[Item], results: Sequence[Result], model: str) -> dict[str, bytes]:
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


def warnings(file: ItemFile) -> list[str]:
    """Where the keys would be rejected by the organisers' format checker, or mislead."""
    rejected = "The organisers’ checker rejects"
    causes = {
        f"{rejected} an id that is not a whole number": [
            item for item in file.items if not (item.id.isascii() and item.id.isdecimal())
        ],
        f"{rejected} filler numbers above {TASK_FILLERS}": [
            item for item in file.items if len(item.fillers) > TASK_FILLERS
        ],
        "Fillers are numbered without gaps, so after an empty cell a key’s number is lower than "
        "its column’s": [
            item
            for item, places in zip(file.items, file.places, strict=True)
            if _is_renumbered([field for _, field in places])
        ],
    }
    return [
        f"{cause}. Items affected: {len(items):,}, such as "
        f"{', '.join(quoted(item.id) for item in items[:3])}."
        for cause, items in causes.items()
        if items
    ]


def _is_renumbered(fields: Sequence[str]) -> bool:
    numbers = (field.removeprefix("filler") for field in fields)
    return any(one.isdecimal() and int(one) != place for place, one in enumerate(numbers, 1))
