"""The findings below a report's headline, and what its figures mean, as plain sentences."""

from clozeplaus.analysis.correlation import MIN_FILLERS
from clozeplaus.analysis.leave_one_out import MIN_FILLERS_TO_BEAT
from clozeplaus.report import planning
from clozeplaus.report.figures import RATERS, Report
from clozeplaus.report.groups import MAX_GROUPS, Breakdown
from clozeplaus.report.phrases import (
    called,
    counted,
    number,
    opening,
    percent,
    signed,
    with_interval,
)

MODELS = (
    "Spearman’s correlation is 1 when a model puts all fillers in the order of people’s mean "
    "ratings, and 0 when the orders are unrelated. “Within item” takes it in each item and "
    "averages. Top-1 is the share of items whose best-scored filler has the highest mean rating. "
    "With each figure is its 95% interval."
)
DIFFERENCES = (
    "Each pair is compared on the fillers that both scored. A difference in Spearman is more than "
    "noise if its interval leaves out 0 and p, with Holm’s correction for all pairs, is under "
    "0.05. The top-1 gap is in percentage points."
)
LEAVE_ONE_OUT = (
    "Leave one rater out: each rater is correlated with the mean of the others, and so is each "
    "model, on the same fillers. The figures are averages over raters. “Beats” counts only raters "
    f"with {MIN_FILLERS_TO_BEAT} fillers or more."
)
PLAN = (
    "These are projections from the present ratings. More raters raise the ceiling and every "
    "model’s correlation; more items narrow the intervals."
)
GOLD = "Gold scores came with the items, or were added by the study’s lead."
CLOZE = (
    "A word’s cloze probability is the share of raters who typed it before they saw any filler. "
    "The language model’s probability is given for its five best single words."
)


def within_item(report: Report) -> str:
    """Whether the lead in the pooled correlation holds in picking an item's best filler."""
    found = {name: report.within_item[name] for name in report.agreement.contenders}
    top1 = {name: one.top1.value for name, one in found.items() if one.top1.value is not None}
    if not top1:
        return ""
    leader, *rivals = top1
    sentence = (
        f"{opening(leader)} picks people’s best filler in {percent(top1[leader])} of "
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


def people(report: Report) -> str:
    """The best model against a single rater."""
    measured = report.leave_one_out
    if measured.people is None:
        return (
            "To set models against people, two raters must have rated the same "
            f"{MIN_FILLERS} or more fillers, and not all alike."
        )
    sentence = f"A rater agrees with the others at {number(measured.people)} on average."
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


def reliability(report: Report) -> str:
    alpha = report.alpha
    if alpha.value is None:
        return f"Krippendorff’s alpha is undefined: {alpha.reason}."
    return (
        f"Among the raters, Krippendorff’s ordinal alpha is {with_interval(alpha)} on "
        f"{counted(alpha.n, 'filler')}; 1 is full agreement, 0 is chance."
    )


def ceiling(report: Report) -> str:
    found = report.ceiling
    if found.value is None:
        return f"There is no noise ceiling: {found.reason}."
    sentence = (
        f"The noise ceiling is {number(found.value)}: the mean ratings are noisy, so even a "
        "perfect model would correlate with them only about that well."
    )
    needed = found.raters_for(planning.WANTED_CEILING) or 0
    if needed <= found.raters or round(found.value, 2) >= planning.WANTED_CEILING:
        return f"{sentence} More raters would add little."
    return (
        f"{sentence} A ceiling of {planning.WANTED_CEILING} takes {needed:,} raters a filler, "
        f"where there are now {found.raters:.3g}."
    )


def plan(report: Report, found: planning.Plan) -> str:
    items = report.agreement.estimates[found.model].items
    sentence = (
        f"To narrow the interval of {called(found.model)} from ±{found.margin:.2g} to "
        f"±{found.wanted_margin:.2g}, add about {counted(found.items_for_margin - items, 'item')}."
    )
    if found.rival is None or found.items_to_separate is None:
        return sentence
    return (
        f"{sentence} If its lead over {called(found.rival)} is as large as it looks, showing that "
        f"takes about {counted(found.items_to_separate, 'item')} in all."
    )


def breakdown(found: Breakdown) -> str:
    sentence = (
        "Each model’s Spearman within a group, with its 95% interval. Mean and SD are of the "
        "fillers’ mean ratings."
    )
    if not found.omitted:
        return sentence
    return (
        f"{sentence} These are the {MAX_GROUPS} largest of {MAX_GROUPS + found.omitted:,} groups."
    )


def verdict_accuracy(report: Report, model: str) -> str:
    matrix = report.confusion(model)
    if matrix is None:
        return f"{opening(model)} ranks fillers on a scale of its own, and gives no verdicts."
    accuracy = report.accuracy[model]
    return (
        f"{opening(model)} gives people’s verdict for {with_interval(accuracy, percent)} of "
        f"{counted(accuracy.n, 'filler')}. Always giving the commonest verdict would reach "
        f"{percent(matrix.sum(axis=1).max() / matrix.sum())}. {bands(report)}"
    )


def bands(report: Report) -> str:
    implausible_up_to, plausible_from = report.scale.bands
    return (
        f"On the {report.scale} scale, a mean rating is implausible up to {implausible_up_to:g} "
        f"and plausible from {plausible_from:g}."
    )


def gold(report: Report) -> str:
    figures = {name: one.value for name, one in report.gold.items() if one.value is not None}
    parts = []
    if RATERS in figures:
        parts.append(f"the raters’ mean at {number(figures.pop(RATERS))}")
    if figures:
        best = next(iter(figures))
        parts.append(f"the best model, {best}, at {number(figures[best])}")
    if not parts:
        return "Too few of the gold scores, or too similar ones, can be compared so far."
    return f"The gold scores agree with {' and with '.join(parts)}."
