"""The statistics by which each model is judged, and how a methods paragraph describes them.

One `@statistic` gives a column on the page, in the command's output and in the HTML and LaTeX, a
sentence under the table, and keys in the JSON.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from clozeplaus.analysis import by_item, intervals
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.phrases import listed
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import Format, number, percent

Compute = Callable[[Report, str], Estimate]
# Words for a methods paragraph, and the keys in `references.bib` of what they cite.
Cited = tuple[str, tuple[str, ...]]

_BOOTSTRAP = (
    "expanded percentile intervals from {resamples:,} bootstrap resamples of whole items",
    ("efron1993",),
)
_WILSON = "score intervals that allow for clustering by item", ("wilson1927",)


@dataclass(frozen=True)
class Statistic:
    """`key` is its function's name. `definition` completes "NAME is …".

    `in_prose` is its name in a methods paragraph, and `interval` says there what its intervals are.
    With `of_people`, the table has a row for people, and the JSON has the key at its top too.
    """

    key: str
    compute: Compute
    name: str
    definition: str
    written: Format
    in_prose: str
    interval: Cited | None
    of_people: Callable[[Report], Estimate] | None


STATISTICS: list[Statistic] = []


def statistic(
    name: str,
    definition: str,
    written: Format = number,
    *,
    in_prose: str = "",
    interval: Cited | None = None,
    of_people: Callable[[Report], Estimate] | None = None,
) -> Callable[[Compute], Compute]:
    def declare(compute: Compute) -> Compute:
        described = name, definition, written, in_prose or name.lower(), interval, of_people
        STATISTICS.append(Statistic(compute.__name__, compute, *described))
        return compute

    return declare


@statistic(
    "Spearman",
    "1 when a model puts all fillers in the order of their mean ratings, and 0 when the orders are "
    "unrelated",
    in_prose="Spearman’s correlation over all fillers",
    interval=_BOOTSTRAP,
)
def spearman(report: Report, model: str) -> Estimate:
    return report.agreement.estimates[model]


@statistic(
    "Pair accuracy",
    "the share of pairs in which the better sentence has the higher score or mean rating; a tie "
    "is a miss",
    percent,
    interval=_WILSON,
    of_people=lambda report: report.pair_accuracy(report.target),
)
def pair_accuracy(report: Report, model: str) -> Estimate:
    return report.pair_accuracy(report.values[model])


@statistic(
    "Within item",
    "the mean of each item’s own Spearman",
    in_prose="Spearman’s correlation within items",
    interval=_WILSON,
)
def within_item(report: Report, model: str) -> Estimate:
    return report.within_item[model].spearman


@statistic(
    "Top-1",
    "the share of items whose best-scored filler has the highest mean rating",
    percent,
    in_prose="top-1 agreement",
    interval=_WILSON,
)
def top1(report: Report, model: str) -> Estimate:
    return report.within_item[model].top1


@statistic(
    "Verdict accuracy",
    "the share of fillers whose score and mean rating have the same verdict",
    percent,
    interval=_WILSON,
)
def accuracy(report: Report, model: str) -> Estimate:
    if (own := report.scores[model].verdicts) is None:
        return Estimate.undefined("it gives no verdicts")
    return by_item.verdict_accuracy(report.human_verdicts, own, report.item_ids)


def methods(report: Report) -> Iterator[Cited]:
    """Sentences without their full stops, on the figures that this report has and no others."""
    if report.alpha.low is not None:
        yield "Alpha’s interval is from a jackknife over items", ()
    reported: list[str] = []
    by_interval: dict[Cited, list[str]] = {}
    for one in STATISTICS:
        found = [one.compute(report, model) for model in report.models]
        if any(each.value is not None for each in found):
            reported.append(one.in_prose)
        if one.interval and any(each.low is not None for each in found):
            by_interval.setdefault(one.interval, []).append(one.in_prose)
    if not reported:
        return
    target = "the mean of raters’ z-scores" if report.z_scores else "the mean rating"
    against = f"Against {target}, we" if len(report.rated) else "We"
    yield f"{against} report {listed(reported)}", ()
    fillers = max(one.n for one in report.agreement.estimates.values())
    for (words, keys), names in by_interval.items():
        method = words.format(resamples=intervals.resample_count(max(fillers, 1)))
        yield f"The 95% intervals for {listed(names)} are {method}", keys
    yield from _tests(report)


def _tests(report: Report) -> Iterator[Cited]:
    if any(one.p is not None for one in report.agreement.differences.values()):
        words = (
            "Two models’ correlations were compared by a t-test with the paired bootstrap’s "
            "standard error, and these tests have Holm’s correction over all pairs of models"
        )
        yield words, ("holm1979",)
    gaps = [one.difference for one in report.leave_one_out.models.values()]
    words = "Models and single raters were compared by leaving one rater out"
    if any(one.p is not None for one in gaps):
        test = ", in a t-test with a jackknife over items, with Holm’s correction over the models"
        yield words + test, ("holm1979",)
    elif gaps:
        yield words, ()
