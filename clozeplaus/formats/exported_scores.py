"""The columns in which a study's export holds its models' scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from clozeplaus.formats.numbers import number
from clozeplaus.formats.rows import FileRow, extra_field

_PARTS = ("score", "version", "raw", "lower_is_better")


@dataclass(frozen=True)
class ExportedScore:
    """A model with no head has a `raw` value in place of a `score`."""

    model: str
    version: str
    raw: float | None
    score: float | None
    lower_is_better: bool


class ScoreColumns:
    """A model is known by its `MODEL_version` column beside `MODEL_score` or `MODEL_raw`."""

    def __init__(self, headings: Sequence[str]) -> None:
        named = [one.removesuffix("_version") for one in headings if one.endswith("_version")]
        self._models = [one for one in named if {f"{one}_score", f"{one}_raw"} & set(headings)]
        self.headings = [f"{model}_{part}" for model in self._models for part in _PARTS]

    def read(self, row: FileRow) -> list[ExportedScore]:
        found = []
        for model in self._models:
            cells = {part: row.shown(extra_field(f"{model}_{part}")) for part in _PARTS}
            raw, score = number(cells["raw"]), number(cells["score"])
            is_sound = raw is not None if score is None else 1 <= score <= 5
            if cells["version"] and is_sound:
                lower_is_better = cells["lower_is_better"].lower() == "true"
                found.append(ExportedScore(model, cells["version"], raw, score, lower_is_better))
        return found
