"""A report's tables, as text for a page, a terminal or LaTeX."""

from collections.abc import Callable
from dataclasses import dataclass

from clozeplaus.analysis.intervals import Estimate
from clozeplaus.report.cloze import Cloze
from clozeplaus.report.figures import Report
from clozeplaus.report.groups import Breakdown
from clozeplaus.report.phrases import bounds, number, p_value, percent, points, signed
from clozeplaus.report.planning import Plan

UNDEFINED = "undefined"
NOTHING = "–"


@dataclass(frozen=True)
class EstimateCell:
    estimate: Estimate
    written: Callable[[float], str] = number

    @property
    def value(self) -> str:
        return UNDEFINED if self.estimate.value is None else self.written(self.estimate.value)

    @property
    def remark(self) -> str:
        """The interval, or why it or the value is missing."""
        return bounds(self.estimate, self.written)

    def __str__(self) -> str:
        return f"{self.value} ({self.remark})"


Cell = str | EstimateCell


@dataclass(frozen=True)
class TextTable:
    header: list[str]
    rows: list[list[Cell]]


def models(report: Report) -> TextTable:
    rows: list[list[Cell]] = [
        [
            name,
            EstimateCell(one),
            EstimateCell(report.within_item[name].spearman),
            EstimateCell(report.within_item[name].top1, percent),
            EstimateCell(report.accuracy[name], percent) if name in report.accuracy else NOTHING,
            f"{one.n:,}",
        ]
        for name, one in report.agreement.estimates.items()
    ]
    return TextTable(["Model", "Spearman", "Within item", "Top-1", "Verdict accuracy", "n"], rows)


def differences(report: Report, of: str | None = None) -> TextTable:
    """Every pair, or only those in which the model `of` comes first."""
    rows: list[list[Cell]] = [
        [
            *(pair[1:] if of else pair),
            EstimateCell(gap, signed),
            p_value(gap.p_holm),
            NOTHING if gap.low is None else "yes" if gap.is_significant else "no",
            EstimateCell(report.top1_differences[pair], points),
            f"{gap.n:,}",
        ]
        for pair, gap in report.agreement.differences.items()
        if of in (None, pair[0])
    ]
    figures = ["Spearman gap", "Holm’s p", "More than noise", "Top-1 gap", "n"]
    return TextTable([*([] if of else ["Model"]), "Against", *figures], rows)


def against_people(report: Report) -> TextTable:
    rows: list[list[Cell]] = [
        [
            name,
            number(one.model),
            number(one.people),
            EstimateCell(one.difference, signed),
            p_value(one.difference.p_holm),
            f"{one.beats:,} of {one.compared:,}" if one.compared else NOTHING,
        ]
        for name, one in report.leave_one_out.models.items()
    ]
    header = ["Model", "Spearman", "Human", "Model minus human", "Holm’s p", "Beats"]
    return TextTable(header, rows)


def raters(report: Report) -> TextTable:
    names = list(report.leave_one_out.models)
    rows: list[list[Cell]] = [
        [
            report.raters[one.rater],
            f"{one.n:,}",
            f"{UNDEFINED}: {one.reason}" if one.own is None else number(one.own),
            *(number(one.models[name]) if name in one.models else NOTHING for name in names),
        ]
        for one in report.leave_one_out.raters
    ]
    return TextTable(["Rater", "n", "Their own", *names], rows)


def designs(plan: Plan) -> TextTable:
    rows: list[list[Cell]] = [
        [
            f"{one.raters:.3g}",
            f"{one.items:,}",
            f"{one.new_ratings:,}" if place else "as now",
            number(one.noise_ceiling),
            f"{number(one.spearman)} ± {one.margin:.{2 if plan.margin > 0.05 else 3}f}",
        ]
        for place, one in enumerate(plan.designs)
    ]
    return TextTable(["Raters a filler", "Items", "New ratings", "Noise ceiling", plan.model], rows)


def breakdown(report: Report, found: Breakdown) -> TextTable:
    has_alpha = any(one.alpha.value is not None for one in found.groups)
    rows: list[list[Cell]] = [
        [
            one.value or "(none)",
            f"{one.fillers:,}",
            number(one.mean) + ("" if one.sd is None else f" ({number(one.sd)})"),
            *[EstimateCell(one.alpha)] * has_alpha,
            *map(EstimateCell, one.models.values()),
        ]
        for one in found.groups
    ]
    header = [found.column, "n", "Mean (SD)", *["Alpha"] * has_alpha, *report.models]
    if len(rows) + 1 >= len(header):
        return TextTable(header, rows)
    # Turned, it is narrower.
    first, *turned = ([heading, *(row[at] for row in rows)] for at, heading in enumerate(header))
    return TextTable(list(map(str, first)), turned)


def words(found: Cloze) -> TextTable:
    rows: list[list[Cell]] = [
        [
            word.text,
            f"{percent(word.people)} ({word.raters:,} of {found.answers:,})",
            NOTHING if word.model is None else f"{word.model:.1%}",
            "yes" if word.is_filler else "no",
        ]
        for word in found.words()
    ]
    return TextTable(["Word", "Cloze probability", "Language model", "A filler"], rows)


def gold(report: Report) -> TextTable:
    rows: list[list[Cell]] = [
        [name, EstimateCell(one), f"{one.n:,}"] for name, one in report.gold.items()
    ]
    return TextTable(["Against gold", "Spearman", "n"], rows)


def versions(report: Report) -> TextTable:
    rows: list[list[Cell]] = [
        [name, ", ".join(one.versions), "uploaded" if one.uploaded else "scored here"]
        for name, one in report.scores.items()
    ]
    return TextTable(["Model", "Version", "Source"], rows)
