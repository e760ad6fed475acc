"""A report's findings as plain sentences."""

from collections.abc import Sequence

from clozeplaus.analysis import bootstrap, verdicts
from clozeplaus.analysis.agreement import Estimate
from clozeplaus.analysis.correlation import MIN_FILLERS
from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM
from clozeplaus.report.figures import RATERS, Filters, Report
from clozeplaus.results import ENSEMBLE

MAX_DOTS = 2_000
MAX_LABELLED_DOTS = 10

SPEARMAN = (
    "Spearman’s correlation is 1 when a model puts the fillers in the same order as people’s mean "
    "rating does, and 0 when the orders are unrelated. Intervals come from resampling the items."
)
DIFFERENCES = (
    "Each pair is compared on the same fillers and the same resamples. A difference is more than "
    "noise if its interval leaves out 0."
)
YARDSTICK = (
    "Each rater is set against the mean of the other raters. Each model then takes that rater’s "
    "seat: same fillers, same mean. A dot is one seat, and a diamond the average."
)
GOLD = (
    "Gold scores came with the items. The models were fitted on CLAIRE’s train and dev items, "
    "so on those their figures flatter them."
)


def number(value: float) -> str:
    return f"{value:.2f}".replace("-0.00", "0.00").replace("-", "−")


def bounds(estimate: Estimate) -> str:
    """The interval, or why there is none."""
    if estimate.low is None or estimate.high is None:
        return estimate.reason
    return f"{number(estimate.low)} to {number(estimate.high)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def called(model: str) -> str:
    return f"the {model}" if model == ENSEMBLE else model


def opening(*models: str) -> str:
    """Models at the start of a sentence, where their own names keep their small letters."""
    return _models(models).replace("the ", "The ") if models[0] == ENSEMBLE else _models(models)


def headline(report: Report) -> tuple[str, str]:
    """Which model agrees best, and how sure that is."""
    estimates, contenders = report.agreement.estimates, report.agreement.contenders
    if not contenders:
        return "There is no figure yet.", _why_no_figure(report)
    best = estimates[contenders[0]]
    value = best.value or 0
    leaders = [name for name in contenders if abs((estimates[name].value or 0) - value) < 1e-12]
    whom = "this rater" if len(report.raters) == 1 else "these raters"
    figure = f"Spearman {number(value)} on {counted(best.n, 'filler')}"
    if value <= 0:
        answer = f"No model agrees with {whom}; the closest is {called(leaders[0])} ({figure})."
    elif len(leaders) > 1:
        answer = f"{opening(*leaders)} agree equally well with {whom} ({figure})."
    else:
        answer = f"{opening(leaders[0])} agrees best with {whom} ({figure})."
    return answer, _certainty(report, best)


def scope(report: Report) -> str:
    """What the figures rest on."""
    rated, filters = report.rated, report.filters
    if not report.ratings:
        return ""
    parts = [
        f"{counted(report.ratings, 'rating')} by {counted(len(report.raters), 'rater')} of "
        f"{counted(len(rated), 'filler')} in {counted(rated['item_id'].nunique(), 'item')}."
    ]
    only = ["the chosen raters"] * bool(filters.raters) + ["blind ratings"] * filters.blind_only
    only += [f"the kind {_listed(filters.kinds, 'or')}"] if filters.kinds else []
    if only:
        parts.append(f"Narrowed to {_listed(only)}.")
    if report.excluded:
        parts.append(f"Left out: {counted(report.excluded, 'excluded rating')}.")
    return " ".join(parts)


def cautions(report: Report) -> list[str]:
    """What could make the figures mislead."""
    found = []
    if report.not_blind:
        share = (
            f"{report.not_blind:,} of the ratings {'is' if report.not_blind == 1 else 'are'} not"
        )
        found.append(
            f"{'No rating is' if report.not_blind == report.ratings else share} blind: seeing the "
            "models’ scores first can sway a rater towards them."
        )
    rated = len(report.rated)
    if partial := [name for name, one in report.agreement.estimates.items() if one.n < rated]:
        found.append(f"Some of the {rated:,} rated fillers have no score from {_models(partial)}.")
    if mixed := [name for name, versions in report.versions.items() if len(versions) > 1]:
        found.append(f"The scores of {_models(mixed)} come from more than one version.")
    return found


def reliability(report: Report) -> str:
    alpha = report.alpha
    if alpha.value is None:
        return f"Krippendorff’s alpha is undefined: {alpha.reason}."
    return (
        f"Among the raters, Krippendorff’s ordinal alpha is {number(alpha.value)} on "
        f"{counted(alpha.n, 'filler')} (1 is full agreement, 0 is chance)."
    )


def yardstick(report: Report) -> str:
    people, models = report.yardstick.people, report.yardstick.models
    if people is None:
        return (
            f"The yardstick needs two people who have rated the same {MIN_FILLERS} or more "
            "fillers, and not all alike."
        )
    sentence = f"A rater agrees with the others at {number(people)} on average."
    if not models:
        return sentence
    best = max(models, key=lambda name: models[name])
    seats = [seat for seat in report.yardstick.seats if seat.own is not None]
    beaten = sum(seat.models[best] > (seat.own or 0) + 1e-12 for seat in seats)
    return (
        f"{sentence} In their seats, {called(best)} reaches {number(models[best])}, and beats "
        f"{beaten:,} of {counted(len(seats), 'rater')}."
    )


def verdict_accuracy(report: Report, model: str) -> str:
    matrix = report.confusions[model]
    return (
        f"{opening(model)} gives people’s verdict for {verdicts.accuracy(matrix):.0%} of "
        f"{counted(int(matrix.sum()), 'filler')}. Always giving the commonest verdict would reach "
        f"{matrix.sum(axis=1).max() / matrix.sum():.0%}."
    )


def scatter(report: Report, model: str) -> str:
    fillers = report.agreement.estimates[model].n
    dots = "A dot is a filler; on the dotted line, its score equals its mean rating."
    if fillers > MAX_DOTS:
        dots += f" A random {MAX_DOTS:,} of the {fillers:,} are drawn."
    if fillers > MAX_LABELLED_DOTS:
        dots += " Dots are spread a little sideways."
    return (
        f"{dots} A verdict is implausible up to {IMPLAUSIBLE_UP_TO:g} and plausible from "
        f"{PLAUSIBLE_FROM:g}."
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


def _why_no_figure(report: Report) -> str:
    rated = report.rated
    if not report.ratings:
        if report.filters != Filters():
            return "No rating passes these filters. Loosen them."
        return "All ratings are excluded." if report.excluded else "Nobody has rated anything."
    if len(rated) < MIN_FILLERS:
        return (
            f"A correlation needs at least {MIN_FILLERS} rated fillers, and there "
            f"{'is one' if len(rated) == 1 else f'are {len(rated)}'}. Rate some more."
        )
    if rated["mean"].nunique() == 1:
        return (
            "Every filler has the same mean rating, so there is no order for a model to match. "
            "Rate some that fit better or worse."
        )
    if report.models:
        return f"For {report.models[0]}: {report.agreement.estimates[report.models[0]].reason}."
    return "No model has scored the rated fillers so far."


def _certainty(report: Report, best: Estimate) -> str:
    leader, *rivals = report.agreement.contenders
    if best.items < bootstrap.MIN_ITEMS:
        return (
            f"With only {counted(best.items, 'item')}, this may well be noise. Rate "
            f"{bootstrap.MIN_ITEMS - best.items} more to see how sure it is."
        )
    if not best.is_clear:
        return f"That cannot be told from no agreement at all ({bounds(best)})."
    if not rivals:
        return f"The 95% interval is {bounds(best)}. There is no other model to set it against."
    gaps = {name: report.agreement.differences[leader, name] for name in rivals}
    close = [name for name, gap in gaps.items() if not (gap.is_clear and (gap.value or 0) > 0)]
    if not close:
        gap = gaps[rivals[0]]
        return (
            f"Its lead is more than noise: {number(gap.value or 0)} over {called(rivals[0])} "
            f"(95% interval {bounds(gap)})."
        )
    sentence = f"The gap from {called(leader)} to {_models(close)} is within noise."
    if behind := [name for name in rivals if name not in close]:
        whom = called(behind[0]) if len(behind) == 1 else f"the other {len(behind)} models"
        sentence += f" Its lead over {whom} is more than noise."
    return sentence


def _models(names: Sequence[str]) -> str:
    return _listed([called(name) for name in names])


def _listed(names: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else names[0]
