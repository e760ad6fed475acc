"""A study from Python, as pandas frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clozeplaus.batches.many import bars, warn
from clozeplaus.errors import InputError
from clozeplaus.report import files
from clozeplaus.report.figures import Report
from clozeplaus.report.selection import Filters, grouping
from clozeplaus.store.records import Study
from clozeplaus.studies import data, manage, model_choice, scoring_jobs
from clozeplaus.studies.data import StudyData
from clozeplaus.training import learning

_Values = str | Sequence[str]

_RATING = ["rater", "item", "filler", "rating", "time", "seconds", "blind", "excluded", "reason"]
_SCORE = ["item", "filler", "model", "score", "raw", "value", "lower_is_better", "version"]


@dataclass(frozen=True)
class OpenStudy:
    """Each method reads the study as it is at that moment."""

    name: str

    @property
    def _study(self) -> Study:
        return manage.find(self.name)

    def ratings(self) -> pd.DataFrame:
        """A row for each rating. Results leave out those marked `excluded`, for the `reason`."""
        study = data.load(self._study, with_scores=False)
        return _with_items(study, study.ratings, _RATING)

    def scores(self) -> pd.DataFrame:
        """A row for each filler and model that has a stored score.

        `value` ranks fillers for every model, higher being more plausible: it is the `score`, or
        for a model with no head its `raw` value, negated if `lower_is_better`.
        """
        self._warn_of_versions()
        if left := scoring_jobs.unscored(self._study):
            warn(f"Items that lack scores: {left:,}. `report()` or `study score` adds them.")
        study = data.load(self._study)
        return _with_items(study, study.scores.sort_values(["filler_id", "model"]), _SCORE)

    def report(
        self,
        *,
        score: bool = True,
        raters: _Values = (),
        kinds: _Values = (),
        blind: bool = False,
        where: Mapping[str, _Values] | None = None,
        answers: Mapping[str, _Values] | None = None,
        z_scores: bool = False,
        by: str | None = None,
        **unknown: object,
    ) -> dict[str, Any]:
        """What `study report --json` prints. With `score`, missing scores are added first."""
        if unknown:
            known = "raters, kinds, blind, where, answers, z_scores, by"
            raise InputError(f"There is no option “{min(unknown)}”. Choose from: {known}.")
        filters = Filters(_listed(raters), _listed(kinds), blind, _each(where), _each(answers))
        if score:
            with bars() as progress:
                files.score_first(self._study, progress, warn)
        self._warn_of_versions()
        report = Report(data.load(self._study), filters, z_scores=z_scores)
        return files.ReportFiles(report, None, grouping(report.data, by), ask_model=False).json()

    def learn(self, name: str) -> dict[str, Any]:
        """Fit a model called `name` to the ratings. Returns what `study learn --json` prints."""
        with bars() as progress:
            return learning.learn(self._study, name, progress).to_dict()

    def _warn_of_versions(self) -> None:
        for note in model_choice.status(self._study).notes():
            warn(note)


def open_study(name: str) -> OpenStudy:
    """The study of this name in the data folder, or in the database that the settings name."""
    if not isinstance(name, str):
        raise InputError("Give the study’s name as text. `clozeplaus study list` shows the names.")
    return OpenStudy(manage.find(name).name)


def _listed(values: _Values) -> tuple[str, ...]:
    return tuple(map(str, [values] if isinstance(values, str | int) else values))


def _each(wanted: Mapping[str, _Values] | None) -> dict[str, tuple[str, ...]]:
    return {name: _listed(values) for name, values in (wanted or {}).items()}


def _with_items(study: StudyData, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """`columns`, then the item's sentence, kind and gold score, and its file's other columns."""
    rows = rows.drop(columns="item_id", errors="ignore").merge(study.fillers, on="filler_id")
    rows["sentence"] = [study.items[item_id].sentence for item_id in rows["item_id"]]
    known = rows[["filler_id", *columns, "sentence", "kind", "gold"]]
    joined = known.merge(
        study.columns, how="left", left_on="filler_id", right_index=True, suffixes=("", "_input")
    )
    return joined.drop(columns="filler_id")
