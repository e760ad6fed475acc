"""A report filler by filler: the figures of each, the disagreements, and raters' own words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clozeplaus import scoring
from clozeplaus.analysis.correlation import Floats
from clozeplaus.errors import ModelError
from clozeplaus.items import Item
from clozeplaus.names import spelling
from clozeplaus.phrases import counted
from clozeplaus.progress import Progress, silent
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.report import selection
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import NOTHING, Cell, Section, Table, opening, percent
from clozeplaus.results import Alternative, format_score

NO_ALTERNATIVES = "The language model gave no alternatives."
CLOZE = (
    "A word’s cloze probability is the share of raters who typed it before they saw any filler. "
    "The language model’s probability is given for its five best single words."
)

# As a share of the scale's length: one point on a scale from 1 to 5.
_LEAST_GAP = 0.25
_MOST_LISTED = 8


def filler_sheet(report: Report) -> pd.DataFrame:
    """A row for each compared filler, with all that is needed to recompute the correlations."""
    frame = report.fillers.assign(
        sentence=[report.items[item_id].sentence for item_id in report.item_ids],
        mean_rating=report.fillers["mean"],
        mean_z=report.target,
    )
    own = frame[["item", "kind", "sentence", "filler", "ratings", "mean_rating", "gold"]]
    added = frame[["sd", *["mean_z"] * report.z_scores, "adjudicated"]]
    columns = dict(own.items())
    extra = report.data.columns.loc[frame["filler_id"]].reset_index(drop=True)
    scores = {
        name: pd.Series(one.shown) for name, one in report.with_ensemble(report.scores).items()
    }
    # A model or a file's column may have the name of one of ours.
    for name, values in scores.items():
        columns[f"{name} (model)" if name in (*own, *added) else name] = values
    for heading, values in [*added.items(), *extra.items()]:
        columns[f"{heading} (column)" if heading in columns else heading] = values
    return pd.DataFrame(columns).loc[report.compared.index]


@dataclass(frozen=True)
class Disagreement:
    item_id: int
    item: Item
    filler: str
    account: str


class Disagreements:
    """Between `model` and people, the widest gap first; without one, among people.

    `rows` are rows of `report.fillers`. A large study has thousands, so they are described only
    when asked for.
    """

    def __init__(self, report: Report, model: str | None = None) -> None:
        self._report, self._model = report, model
        self._points = np.array(report.scale.points)
        if model is None:
            sizes = self._variances()
        else:
            values = pd.Series(report.values[model]).where(report.fillers["mean"].notna())
            self._percentiles = ((values.rank() - 0.5) / values.count()).to_numpy()
            sizes = self._gaps(model)
        # Of equal sizes, the one with more ratings behind it comes first.
        order = np.lexsort((-report.tallies.sum(axis=1), -sizes.round(10)))
        self.rows: list[int] = order[sizes[order] > 0].tolist()

    def described(self, rows: Iterable[int]) -> list[Disagreement]:
        fillers = self._report.fillers.iloc[list(rows)]
        return [
            Disagreement(item_id, self._report.items[item_id], filler, self._account(row, decided))
            for row, item_id, filler, decided in fillers[
                ["item_id", "filler", "adjudicated"]
            ].itertuples()
        ]

    def section(self) -> Section:
        rows: list[list[Cell]] = [
            [one.item.id, one.filler, one.account] for one in self.described(self.rows)
        ]
        title = f"Where {f'{self._model} and ' if self._model else ''}people disagree"
        return Section(title, [], Table(["Item", "Filler", "Disagreement"], rows))

    def _variances(self) -> Floats:
        """0 for a filler that is not disputed."""
        report = self._report
        sums = (report.tallies @ self._points**power for power in range(3))
        return np.where(report.scale.is_disputed(*sums), report.fillers["sd"] ** 2, 0)

    def _gaps(self, model: str) -> Floats:
        """A raw value stands for the mean rating that has the same rank among the means."""
        scale, scores = self._report.scale, self._report.scores[model]
        means = self._report.fillers["mean"].to_numpy()
        known = ~np.isnan(self._percentiles)
        if scores.verdicts is not None:
            expected = scale.from_five(scores.shown)
        else:
            expected = np.full(len(means), np.nan)
            if known.any():
                expected[known] = np.quantile(
                    means[known], self._percentiles[known], method="hazen"
                )
        gaps = np.abs(expected - means).round(8) / (scale.high - scale.low)
        return np.where(gaps >= _LEAST_GAP, gaps, 0)

    def _account(self, row: int, adjudicated: float) -> str:
        given = self._given(row)
        decided = "" if np.isnan(adjudicated) else f" Adjudicated: {adjudicated:g}."
        if self._model is None:
            return f"{given}.{decided}"
        scale, scores = self._report.scale, self._report.scores[self._model]
        value = float(scores.shown[row])
        if scores.verdicts is None:
            said = f"ranks it above {percent(self._percentiles[row])} of the fillers ({value:.4g})"
        elif scale.points == FIVE_POINTS.points:
            said = f"gives {format_score(value)}"
        else:
            said = f"gives {format_score(value)} of 5, or {scale.from_five(value):.1f} on {scale}"
        return f"{opening(self._model)} {said}, but {given}.{decided}"

    def _given(self, row: int) -> str:
        tally, points = self._report.tallies[row], self._points
        count = int(tally.sum())
        if self._report.from_means:
            return f"the mean rating is {self._report.fillers['mean'][row]:.3g}"
        if count == 1:
            return f"the rater gave {tally @ points}"
        if count <= _MOST_LISTED:
            each = ", ".join(map(str, np.repeat(points, tally)))
        else:
            pairs = zip(points, tally, strict=True)
            each = ", ".join(f"{times} × {point}" for point, times in pairs if times)
        return f"{counted(count, 'rater')} gave {each} (mean {tally @ points / count:.1f})"


def disagreement_sheet(report: Report) -> pd.DataFrame:
    """Those among people, and then each model's."""
    rows = []
    for model in [None, *report.models]:
        found = Disagreements(report, model)
        rows += [
            (model or "", one.item.id, one.item.sentence, one.filler, one.account)
            for one in found.described(found.rows)
        ]
    return pd.DataFrame(rows, columns=["model", "item", "sentence", "filler", "disagreement"])


@dataclass(frozen=True)
class Word:
    """`people` is the cloze probability. `model` is None unless it is among the alternatives."""

    text: str
    raters: int
    people: float
    model: float | None
    is_filler: bool


@dataclass(frozen=True)
class Cloze:
    """`typed` counts the raters by word. `alternatives` is empty until the model has been asked."""

    item_id: int
    item: Item
    typed: Mapping[str, int]
    alternatives: tuple[Alternative, ...] = ()

    @property
    def answers(self) -> int:
        return sum(self.typed.values())

    def words(self) -> list[Word]:
        """People's words, the commonest first, and then the model's that nobody typed."""
        model: dict[str, float] = {}
        for one in self.alternatives:
            model[spelling(one.text)] = model.get(spelling(one.text), 0) + one.probability
        fillers = set(map(spelling, self.item.fillers))
        counts = {**dict.fromkeys(model, 0), **self.typed}
        return [
            Word(text, counts[text], counts[text] / self.answers, model.get(text), text in fillers)
            for text in sorted(counts, key=lambda text: (-counts[text], -model.get(text, 0), text))
        ]

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                word.text,
                f"{percent(word.people)} ({word.raters:,} of {self.answers:,})",
                NOTHING if word.model is None else f"{word.model:.1%}",
                "yes" if word.is_filler else "no",
            ]
            for word in self.words()
        ]
        return Table.of(["Word", "Cloze probability", "Language model", "A filler"], rows)


@dataclass(frozen=True)
class OwnWords:
    """A report's items with typed words. `problem` says why they lack alternatives, if they do."""

    items: list[Cloze]
    problem: str = ""

    @classmethod
    def of(cls, report: Report, ask_model: bool, progress: Progress) -> "OwnWords":
        found = typed_words(report)
        try:
            return cls(with_alternatives(found, progress) if ask_model else found)
        except ModelError as error:
            return cls(found, f"{NO_ALTERNATIVES} {error}")


def typed_words(report: Report) -> list[Cloze]:
    """For each item with a word from a rater who counts and passes the filters."""
    rows = selection.of_raters(report.data, report.filters, report.data.own_words)
    rows = rows[~rows["excluded"] & rows["item_id"].isin(report.item_ids)]
    typed: dict[int, dict[str, int]] = {}
    for item_id, word, count in rows[["item_id", "word"]].value_counts().reset_index().to_numpy():
        typed.setdefault(item_id, {})[word] = count
    return [Cloze(item_id, report.items[item_id], typed[item_id]) for item_id in sorted(typed)]


def with_alternatives(found: Sequence[Cloze], progress: Progress = silent) -> list[Cloze]:
    """Runs the language model, and raises a ModelError if it cannot answer."""
    asked = scoring.alternatives([one.item for one in found], progress) if found else []
    return [replace(one, alternatives=own) for one, own in zip(found, asked, strict=True)]


def word_sheet(found: Sequence[Cloze]) -> pd.DataFrame:
    rows = [
        (
            one.item.id,
            one.item.sentence,
            word.text,
            word.raters,
            one.answers,
            word.people,
            word.model,
        )
        for one in found
        for word in one.words()
    ]
    columns = ["item", "sentence", "word", "raters", "answers", "cloze", "language_model"]
    return pd.DataFrame(rows, columns=columns)
