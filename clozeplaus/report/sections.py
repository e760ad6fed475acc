"""The parts of a report below its headline, each with its findings, table and note.

A part that a study has nothing for is empty. The `hidden` models have no row, but count in the
corrections all the same.
"""

from collections.abc import Collection

from clozeplaus.analysis import noise
from clozeplaus.analysis.correlation import MIN_FILLERS
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.analysis.leave_one_out import MIN_FILLERS_TO_BEAT
from clozeplaus.phrases import counted
from clozeplaus.report import statistics
from clozeplaus.report.figures import RATERS, Report
from clozeplaus.report.statistics import STATISTICS
from clozeplaus.report.tables import (
    NOTHING,
    Cell,
    EstimateCell,
    Section,
    Table,
    called,
    is_undefined,
    number,
    opening,
    p_value,
    percent,
    points,
    signed,
    with_interval,
)

# A rater who agrees less with the others lowers people's average, and so flatters the models.
_HARDLY = 0.2


def models(report: Report, hidden: Collection[str] = ()) -> Section:
    rows: list[list[Cell]] = []
    people: list[Cell] = [
        EstimateCell(one.of_people(report), one.written) if one.of_people else NOTHING
        for one in STATISTICS
    ]
    if not all(map(is_undefined, people)):
        rows.append([report.people, *people, f"{len(report.rated):,}"])
    for name in report.models:
        if name not in hidden:
            found = [EstimateCell(one.compute(report, name), one.written) for one in STATISTICS]
            size = report.agreement.estimates[name].n or max(one.estimate.n for one in found)
            rows.append([report.label(name), *found, f"{size:,}"])
    table = Table.of(["Model", *(one.name for one in STATISTICS), "n"], rows)
    notes = [f"{one.name} is {one.definition}." for one in STATISTICS if one.name in table.header]
    notes.append("With each figure is its 95% interval; n counts fillers.")
    finding = _pair_finding(report) if report.pairs else _top1_finding(report)
    return Section("Models", [finding], table, " ".join(notes))


def _pair_finding(report: Report) -> str:
    def count(one: Estimate) -> str:
        return f"{round((one.value or 0) * one.items):,} of {counted(one.items, 'pair')}"

    parts = []
    if (people := report.pair_accuracy(report.target)).n:
        parts.append(f"The better sentence is rated higher in {count(people)}.")
        for name in report.agreement.contenders[:1]:
            if (own := statistics.pair_accuracy(report, name)).n:
                parts.append(f"{opening(name)} scores it higher in {count(own)}.")
    if report.pairs and report.pairs.by_people:
        parts.append(
            f"No label says which is the better, so it is taken to be “{report.pairs.by_people}”, "
            "which has the higher mean rating."
        )
    return " ".join(parts)


def _top1_finding(report: Report) -> str:
    """Whether the lead in the pooled correlation holds in picking an item's best filler."""
    found = {name: report.within_item[name] for name in report.agreement.contenders}
    top1 = {name: one.top1.value for name, one in found.items() if one.top1.value is not None}
    if not top1:
        return ""
    leader, *rivals = top1
    sentence = (
        f"{opening(leader)} picks the best-rated filler in {percent(top1[leader])} of "
        f"{counted(found[leader].top1.items, 'item')}; chance is "
        f"{percent(found[leader].chance or 0)}."
    )
    if not rivals:
        return sentence
    rival = max(rivals, key=lambda name: top1[name])
    if not report.top1_differences[leader, rival].is_significant:
        verdict = "On top-1 the two cannot be told apart."
    else:
        verdict = "The gap is more than noise."
    return f"{sentence} {opening(rival)} does so in {percent(top1[rival])}. {verdict}"


def differences(report: Report, hidden: Collection[str] = (), *, of: str | None = None) -> Section:
    """Every two models, or only the model `of` against each below it."""
    rows: list[list[Cell]] = [
        [
            report.label(b) if of else f"{report.label(a)} − {report.label(b)}",
            EstimateCell(gap, signed),
            p_value(gap.p_holm),
            NOTHING if gap.low is None else "yes" if gap.is_significant else "no",
            EstimateCell(report.top1_differences[a, b], points),
            f"{gap.n:,}",
        ]
        for (a, b), gap in report.agreement.differences.items()
        if of in (None, a) and a not in hidden and b not in hidden
    ]
    figures = ["Spearman gap", "Holm’s p", "More than noise", "Top-1 gap", "n"]
    return Section(
        f"{opening(of)} against each other model" if of else "Model against model",
        [],
        Table.of(["Against" if of else "Models", *figures], rows),
        "Two models are compared on the fillers that both scored. A difference in Spearman is more "
        "than noise if its interval leaves out 0 and p, with Holm’s correction for all pairs of "
        "models, is under 0.05. The top-1 gap is in percentage points.",
    )


def people(report: Report, hidden: Collection[str] = ()) -> Section:
    rows: list[list[Cell]] = [
        [
            report.label(name),
            number(one.model),
            number(one.people),
            EstimateCell(one.difference, signed),
            p_value(one.difference.p_holm),
            f"{one.beats:,} of {one.compared:,}" if one.compared else NOTHING,
        ]
        for name, one in report.leave_one_out.models.items()
        if name not in hidden
    ]
    return Section(
        "Models and people",
        [_against_one_rater(report)] if report.raters else [],
        Table.of(["Model", "Spearman", "Human", "Model minus human", "Holm’s p", "Beats"], rows),
        "Leave one rater out: each rater is correlated with the mean of the others, and so is each "
        "model, on the same fillers. The figures are averages over raters. “Beats” counts only "
        f"raters with {MIN_FILLERS_TO_BEAT} fillers or more.",
    )


def _against_one_rater(report: Report) -> str:
    measured = report.leave_one_out
    if measured.people is None:
        return (
            "To set models against people, two raters must have rated the same "
            f"{MIN_FILLERS} or more fillers, and not all alike."
        )
    sentence = f"A rater agrees with the others at {number(measured.people)} on average."
    long_runs = [one.own for one in measured.raters if one.n >= MIN_FILLERS_TO_BEAT]
    apart = sum(own is not None and own < _HARDLY for own in long_runs)
    if apart and measured.people > 2 * _HARDLY:
        sentence += f" That includes {counted(apart, 'rater')} under {_HARDLY}, perhaps careless."
    best = next((name for name in report.agreement.contenders if name in measured.models), None)
    if best is None:
        return sentence
    one = measured.models[best]
    gap = one.difference
    sentence += (
        f" In the same test {called(best)} reaches {number(one.model)}. Model minus human is "
        f"{with_interval(gap, signed)}"
    )
    if gap.low is not None:
        sentence += (
            ", which is more than noise" if gap.is_significant else ", which is within noise"
        )
        sentence += " after Holm’s correction" * (gap.is_clear and not gap.is_significant)
    if not one.compared:
        return f"{sentence}."
    whom = f"the {counted(one.compared, 'rater')} with {MIN_FILLERS_TO_BEAT} fillers or more"
    return f"{sentence}. It beats {one.beats:,} of {whom}."


def raters(report: Report, hidden: Collection[str] = ()) -> Section:
    """The only part that names raters. No file has it."""
    names = [name for name in report.leave_one_out.models if name not in hidden]
    rows: list[list[Cell]] = [
        [
            report.raters[one.rater],
            f"{one.n:,}",
            EstimateCell(Estimate(one.own, None, None, one.n, 0, one.reason)),
            *(number(one.models[name]) if name in one.models else NOTHING for name in names),
        ]
        for one in report.leave_one_out.raters
        if report.leave_one_out.people is not None
    ]
    return Section(
        "Rater by rater", [], Table.of(["Rater", "n", "Their own", *map(report.label, names)], rows)
    )


def reliability(report: Report) -> Section:
    return Section("Reliability", [_alpha(report), _ceiling(report)] if report.raters[1:] else [])


def _alpha(report: Report) -> str:
    alpha = report.alpha
    if alpha.value is None:
        return f"Krippendorff’s alpha is undefined: {alpha.reason}."
    return (
        f"Among the raters, Krippendorff’s ordinal alpha is {with_interval(alpha)} on "
        f"{counted(alpha.n, 'filler')}; 1 is full agreement, 0 is chance."
    )


def _ceiling(report: Report) -> str:
    found = report.ceiling
    if found.value is None:
        return f"There is no noise ceiling: {found.reason}."
    sentence = (
        f"The noise ceiling is {number(found.value)}: the mean ratings are noisy, so even a "
        "perfect model would correlate with them only about that well."
    )
    needed = found.raters_for(noise.WANTED_CEILING) or 0
    if needed <= found.raters or round(found.value, 2) >= noise.WANTED_CEILING:
        return f"{sentence} More raters would add little."
    return (
        f"{sentence} A ceiling of {noise.WANTED_CEILING} takes {needed:,} raters a filler, "
        f"where there are now {found.raters:.3g}."
    )


def plan(report: Report) -> Section:
    title = "What more ratings would give"
    if (found := report.plan) is None:
        return Section(title, [])
    more = found.items_for_margin - report.agreement.estimates[found.model].items
    finding = (
        f"To narrow the interval of {called(found.model)} from ±{found.margin:.2g} to "
        f"±{found.wanted_margin:.2g}, add about {counted(more, 'item')}."
    )
    if found.rival and found.items_to_separate:
        finding += (
            f" If its lead over {called(found.rival)} is as large as it looks, showing that takes "
            f"about {counted(found.items_to_separate, 'item')} in all."
        )
    rows: list[list[Cell]] = [
        [
            f"{one.raters:.3g}",
            f"{one.items:,}",
            f"{one.new_ratings:,}" if place else "as now",
            number(one.noise_ceiling),
            f"{number(one.spearman)} ± {one.margin:.{2 if found.margin > 0.05 else 3}f}",
        ]
        for place, one in enumerate(found.designs)
    ]
    return Section(
        title,
        [finding],
        Table.of(["Raters a filler", "Items", "New ratings", "Noise ceiling", found.model], rows),
        "These are projections from the present ratings. More raters raise the ceiling and every "
        "model’s correlation; more items narrow the intervals.",
    )


def gold(report: Report, hidden: Collection[str] = ()) -> Section:
    """Empty where the gold scores are the report's means."""
    title = "Against the gold scores"
    if report.from_means or not report.gold:
        return Section(title, [])
    figures = {name: one.value for name, one in report.gold.items() if one.value is not None}
    parts = [f"the raters’ mean at {number(figures.pop(RATERS))}"] if RATERS in figures else []
    fair = [name for name in figures if name not in report.in_sample]
    parts += [f"the best model, {name}, at {number(figures[name])}" for name in fair[:1]]
    finding = f"The gold scores agree with {' and with '.join(parts)}."
    if not parts:
        finding = "Too few of the gold scores, or too similar ones, can be compared so far."
    rows: list[list[Cell]] = [
        [report.label(name), EstimateCell(one), f"{one.n:,}"]
        for name, one in report.gold.items()
        if name not in hidden
    ]
    note = "Gold scores came with the items, or were added by the study’s lead."
    return Section(title, [finding], Table.of(["Against gold", "Spearman", "n"], rows), note)


def versions(report: Report) -> Section:
    rows: list[list[Cell]] = [
        [name, ", ".join(one.versions), "uploaded" if one.uploaded else "scored here"]
        for name, one in report.scores.items()
    ]
    return Section("Versions", [], Table.of(["Model", "Version", "Source"], rows))


def verdict_accuracy(report: Report, model: str) -> str:
    matrix = report.confusion(model)
    if matrix is None:
        return f"{opening(model)} ranks fillers on a scale of its own, and gives no verdicts."
    accuracy, (up_to, plausible_from) = statistics.accuracy(report, model), report.scale.bands
    return (
        f"{opening(model)} gives the raters’ verdict for {with_interval(accuracy, percent)} of "
        f"{counted(accuracy.n, 'filler')}. Always giving the commonest verdict would reach "
        f"{percent(matrix.sum(axis=1).max() / matrix.sum())}. On the {report.scale} scale, a mean "
        f"rating is implausible up to {up_to:g} and plausible from {plausible_from:g}."
    )
