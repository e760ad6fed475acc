"""A study from Python, as pandas frames."""

import inspect
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clozeplaus.batches.many import bars, warn
from clozeplaus.errors import InputError, ModelError
from clozeplaus.report import summary
from clozeplaus.studies import data, manage, model_choice, scoring_jobs
from clozeplaus.studies.data import StudyData
from clozeplaus.training import learning

_RATING = ["rater", "item", "filler", "rating", "time", "seconds", "blind", "excluded", "reason"]
_SCORE = ["item", "filler", "model", "score", "raw", "value", "lower_is_better", "version"]


@dataclass(frozen=True)
class OpenStudy:
    """Each method reads the study as it is at that moment."""

    name: str

    def ratings(self) -> pd.DataFrame:
        """A row for each rating. Results leave out those marked `excluded`, for the `reason`."""
        study = data.load(self.name, with_scores=False)
        return _with_items(study, study.ratings, _RATING)

    def scores(self) -> pd.DataFrame:
        """A row for each filler and model that has a stored score.

        `value` ranks fillers for every model, higher being more plausible: it is the `score`, or
        for a model with no head its `raw` value, negated if `lower_is_better`.
        """
        self._warn_of_versions()
        if left := scoring_jobs.unscored(self.name):
            warn(f"Items that lack scores: {left:,}. `report()` or `study score` adds them.")
        study = data.load(self.name)
        return _with_items(study, study.scores.sort_values(["filler_id", "model"]), _SCORE)

    def report(self, *, score: bool = True, **options: Any) -> dict[str, Any]:
        """What `study report --json` prints. With `score`, missing scores are added first.

        The `options` are that command's: raters, kinds, blind, where, answers, z_scores and by.
        """
        known = list(inspect.signature(summary).parameters)[1:]
        if unknown := [name for name in options if name not in known]:
            raise InputError(f"There is no option “{unknown[0]}”. Choose from: {', '.join(known)}.")
        if score:
            self._score()
        self._warn_of_versions()
        return summary(self.name, **options)

    def learn(self, name: str) -> dict[str, Any]:
        """Fit a model called `name` to the ratings. Returns what `study learn --json` prints."""
        with bars() as progress:
            return learning.learn(self.name, name, progress).to_dict()

    def _score(self) -> None:
        """The raters' figures need no model, so a failure is only a warning."""
        try:
            with bars() as progress:
                failures = scoring_jobs.score_study(self.name, progress)
        except ModelError as error:
            warn(str(error))
        else:
            for model, reason in failures.items():
                warn(f"{model} did not answer. {reason}")

    def _warn_of_versions(self) -> None:
        for note in model_choice.status(self.name).notes():
            warn(note)


def open_study(name: str) -> OpenStudy:
    """The study of this name in the data folder, or in the database that the settings name."""
    if not isinstance(name, str):
        raise InputError("Give the study’s name as text. `clozeplaus study list` shows the names.")
    return OpenStudy(manage.find(name).name)


def _with_items(study: StudyData, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """`columns`, then the item's sentence, kind and gold score, and its file's other columns."""
    rows = rows.drop(columns="item_id", errors="ignore").merge(study.fillers, on="filler_id")
    rows["sentence"] = [study.items[item_id].sentence for item_id in rows["item_id"]]
    known = rows[["filler_id", *columns, "sentence", "kind", "gold"]]
    joined = known.merge(
        study.columns, how="left", left_on="filler_id", right_index=True, suffixes=("", "_input")
    )
    return joined.drop(columns="filler_id")
