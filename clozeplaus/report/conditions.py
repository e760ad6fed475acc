"""A report by clarification kind or by an extra column: each condition's figures, and contrasts."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from clozeplaus.analysis import agreement, conditions
from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.analysis.intervals import Difference, Estimate, with_holm
from clozeplaus.analysis.ratings import Ratings, ordinal_alpha
from clozeplaus.names import name_key
from clozeplaus.phrases import counted
from clozeplaus.report import selection
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import (
    NOTHING,
    Cell,
    EstimateCell,
    Format,
    Section,
    Table,
    number,
    small,
    with_interval,
)

MAX_GROUPS = 40
# With more conditions, only the JSON has every two's difference.
MAX_CONTRASTED = 6


@dataclass(frozen=True)
class Judge:
    """A model, or people if `model` is None. `ends` are the least and the most plausible value."""

    model: str | None
    name: str
    values: Floats
    ends: tuple[float, float]
    scale: str
    ratings: Ratings | None = None

    @property
    def written(self) -> Format:
        return number if max(map(abs, self.ends)) >= 1 else small

    def place(self, value: float) -> float:
        """From 0 to 1."""
        worst, best = self.ends
        return (value - worst) / (best - worst) if best != worst else 0.5


@dataclass(frozen=True)
class Group:
    """The `rows` of `report.fillers` with one `value`, which is empty if they have none.

    `means` go by `Judge.model`. `sd` is that of the fillers' mean ratings.
    """

    value: str
    rows: Integers
    means: dict[str | None, Estimate]
    sd: float | None
    alpha: Estimate
    spearman: dict[str, Estimate]

    @property
    def name(self) -> str:
        return self.value or "(none)"


@dataclass(frozen=True)
class Contrast:
    """`first` less `second`, by `Judge.model`. `first` has the higher mean for the first judge."""

    first: Group
    second: Group
    paired: bool
    differences: dict[str | None, Difference]


class Conditions:
    """The MAX_GROUPS largest `groups` of compared fillers; `omitted` counts the others."""

    def __init__(self, report: Report, column: str) -> None:
        self.report, self.column = report, column
        self.judges = [self._people()] if len(report.rated) else []
        self.judges += map(self._model, report.models)
        cells = selection.columns(report.data).loc[report.compared["filler_id"], column]
        spelled = {name_key(value): value for value in selection.values(cells)}
        keys = cells.map({cell: name_key(cell) for cell in cells.unique()})
        rows = report.compared.groupby(keys.to_numpy()).groups
        largest = sorted(rows, key=lambda key: -len(rows[key]))[:MAX_GROUPS]
        groups = [self._group(spelled.get(str(key), ""), np.array(rows[key])) for key in largest]
        self.groups, self.omitted = sorted(groups, key=_order), len(rows) - len(groups)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """For each two values. Holm's correction is over them, for each judge apart."""
        if not self.groups:
            return []
        first, items = self.judges[0], self.report.item_ids
        named = [group for group in self.groups if group.value]
        named.sort(key=lambda group: -first.place(group.means[first.model].value or 0))
        twos = list(combinations(named, 2))
        found = {
            judge.model: with_holm(
                {
                    at: conditions.difference(judge.values, items, a.rows, b.rows, judge.ratings)
                    for at, (a, b) in enumerate(twos)
                }
            )
            for judge in self.judges
        }
        return [
            Contrast(
                a,
                b,
                conditions.are_paired(items[a.rows], items[b.rows]),
                {model: own[at] for model, own in found.items()},
            )
            for at, (a, b) in enumerate(twos)
        ]

    def means(self, hidden: Collection[str] = ()) -> Section:
        contrasts = self.contrasts if len(self.groups) <= MAX_CONTRASTED else []
        header = [self.column, *(group.name for group in self.groups)]
        header += [f"{one.first.name} − {one.second.name}" for one in contrasts]
        rows: list[list[Cell]] = [
            [
                f"{judge.name} ({judge.scale})",
                *(EstimateCell(group.means[judge.model], judge.written) for group in self.groups),
                *(EstimateCell(one.differences[judge.model], judge.written) for one in contrasts),
            ]
            for judge in self.judges
            if judge.model not in hidden
        ]
        table, note = Table.of(header, rows).narrowed(), self._note(contrasts)
        return Section(f"By {self.column}", [self._finding(contrasts)], table, note)

    def correlations(self, hidden: Collection[str] = ()) -> Section:
        models = [name for name in self.report.models if name not in hidden]
        rows: list[list[Cell]] = [
            [
                group.name,
                f"{len(group.rows):,}",
                NOTHING if group.sd is None else number(group.sd),
                EstimateCell(group.alpha),
                *(EstimateCell(group.spearman[name]) for name in models),
            ]
            for group in self.groups
            if len(self.report.rated)
        ]
        header = [self.column, "n", "SD", "Alpha", *map(self.report.label, models)]
        table = Table.of(header, rows).narrowed()
        note = (
            "Each model’s Spearman within a group, with its 95% interval. SD is that of the "
            "fillers’ mean ratings."
        )
        return Section(f"Agreement by {self.column}", [], table, note)

    def _finding(self, contrasts: list[Contrast]) -> str:
        """People's difference, where there is just one."""
        gap = contrasts[0].differences.get(None) if len(contrasts) == 1 else None
        if gap is None or gap.value is None:
            return ""
        (one,) = contrasts
        sentence = (
            f"The mean rating of “{one.first.name}” less that of “{one.second.name}” is "
            f"{with_interval(gap)}"
        )
        sentence += f", paired within {counted(gap.items, 'item')}." if one.paired else "."
        if gap.low is None:
            return sentence
        return f"{sentence} That is {'more than' if gap.is_clear else 'within'} noise."

    def _note(self, contrasts: list[Contrast]) -> str:
        parts = ["Mean ratings and scores, each on its own scale, with 95% t intervals."]
        paired = {one.paired for one in contrasts}
        if True in paired:
            where = " where the conditions share them" * (False in paired)
            parts.append(f"Differences are paired within items{where}.")
        if len(self.report.raters) > 1:
            parts.append("People’s intervals allow for both items and raters.")
        elif self.report.rated.size:
            parts.append("The intervals allow for items, and cannot for raters.")
        if len(self.groups) > MAX_CONTRASTED:
            parts.append(
                f"For differences, filter down to {MAX_CONTRASTED} groups, or see the JSON."
            )
        if self.omitted:
            total = MAX_GROUPS + self.omitted
            parts.append(f"These are the {MAX_GROUPS} largest of {total:,} groups.")
        return " ".join(parts)

    def _people(self) -> Judge:
        report, scale = self.report, self.report.scale
        means, ratings = report.fillers["mean"].to_numpy(), report.given if report.raters else None
        return Judge(None, report.people, means, (scale.low, scale.high), str(scale), ratings)

    def _model(self, name: str) -> Judge:
        scores, label = self.report.scores[name], self.report.label(name)
        if scores.verdicts is not None:
            return Judge(name, label, scores.shown, (1, 5), "1–5")
        low, high = float(np.nanmin(scores.shown)), float(np.nanmax(scores.shown))
        if scores.lower_is_better:
            return Judge(name, label, scores.shown, (high, low), "raw, lower is better")
        return Judge(name, label, scores.shown, (low, high), "raw")

    def _group(self, value: str, rows: Integers) -> Group:
        report, items = self.report, self.report.item_ids
        sd = float(report.fillers["mean"].iloc[rows].std())
        scores = {name: report.values[name][rows] for name in report.models}
        return Group(
            value,
            rows,
            {
                one.model: conditions.mean(one.values, items, rows, one.ratings)
                for one in self.judges
            },
            None if np.isnan(sd) else sd,
            ordinal_alpha(report.tallies[rows], items[rows]),
            agreement.correlations(report.target[rows], scores, items[rows]),
        )


def _order(group: Group) -> tuple[bool, int, str]:
    """List 2 before list 10, and the fillers with no value last."""
    digits = len(group.value) if group.value.isdecimal() else 0
    return not group.value, digits, name_key(group.value)
