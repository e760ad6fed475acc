"""The top of a report: the answer, what it rests on, and what could make it mislead."""

import numpy as np

from clozeplaus.analysis.agreement import CONTENDING_SHARE
from clozeplaus.analysis.correlation import MIN_FILLERS, RAW_DIGITS, SCORE_DECIMALS
from clozeplaus.analysis.intervals import MIN_ITEMS, Estimate
from clozeplaus.phrases import counted, listed
from clozeplaus.report.figures import Report
from clozeplaus.report.selection import Filters
from clozeplaus.report.tables import bounds, called, number, opening, percent
from clozeplaus.studies import model_choice

SIMULATED = "These ratings are simulated: no person gave them."

_ALL_IN_SAMPLE = (
    "No model can be named the best.",
    "Each was fitted on items of this study, so its figures overstate it.",
)
# Rounding ties some values by chance in any large study. It is pointed out above this share.
_MANY_MERGED = 0.5
_BACKWARDS = -0.3  # a Spearman below this is pointed out


def answer(report: Report) -> tuple[str, str]:
    """Which model agrees best, and how sure that is."""
    estimates, contenders = report.agreement.estimates, report.agreement.contenders
    if report.rated.empty and report.models:
        return _by_pairs(report)
    if not contenders and report.has_correlation:
        return _ALL_IN_SAMPLE
    if not contenders:
        return "There is no figure yet.", _why_no_figure(report)
    best = estimates[contenders[0]]
    value = best.value or 0
    leaders = [name for name in contenders if abs((estimates[name].value or 0) - value) < 1e-12]
    whom = _whom(report)
    figure = f"Spearman {number(value)} on {counted(best.n, 'filler')}"
    if value <= 0:
        finding = f"No model agrees with {whom}; the closest is {called(leaders[0])} ({figure})."
    elif len(leaders) > 1:
        finding = f"{opening(*leaders)} agree equally well with {whom} ({figure})."
    else:
        finding = f"{opening(leaders[0])} agrees best with {whom} ({figure})."
    return finding, _certainty(report, best)


def scope(report: Report) -> str:
    """What the figures rest on."""
    rated = report.compared
    if report.compared.empty:
        return ""
    size = f"{counted(len(rated), 'filler')} in {counted(rated['item_id'].nunique(), 'item')}"
    if report.raters:
        who = counted(len(report.raters), "simulated rater" if report.simulated else "rater")
        basis = f"{counted(len(report.ratings), 'rating')} by {who} of {size}."
    elif report.from_means:
        basis = f"The mean ratings are the gold scores of {size}; there are no single ratings."
    else:
        basis = f"{size}, with no ratings."
    parts = [
        basis,
        narrowing(report.filters),
        "Correlations use each rater’s z-scores." * report.z_scores,
    ]
    if len(report.left_out):
        parts.append(f"Left out: {counted(len(report.left_out), 'excluded or unfinished rating')}.")
    return " ".join(filter(None, parts))


def narrowing(filters: Filters) -> str:
    only = ["the chosen raters"] * bool(filters.raters) + ["blind ratings"] * filters.blind_only
    only += [f"the kind {listed(filters.kinds, 'or')}"] if filters.kinds else []
    for whom, wanted in [("fillers with", filters.where), ("raters with", filters.answers)]:
        only += [f"{whom} {name} = {listed(own, 'or')}" for name, own in wanted.items() if own]
    return f"Narrowed to {listed(only)}." if only else ""


def overlap(report: Report) -> str:
    """Empty unless a model has seen some of the items before."""
    found = report.overlap
    uses = {
        "training": {name: found[name].training for name in report.in_sample},
        "calibration": {name: one.calibration for name, one in found.items() if one.calibration},
    }
    fitted = [name for name, one in report.scores.items() if one.verdicts is not None]
    items, parts = report.fillers["item_id"].nunique(), []
    for use, by_model in uses.items():
        if count := len(set().union(*by_model.values())):
            which = "Every item is" if count == items else f"{count:,} of the {items:,} items"
            verb = "" if count == items else " is" if count == 1 else " are"
            whose = "every fitted model" if len(by_model) == len(fitted) > 2 else called(*by_model)
            parts.append(f"{which}{verb} among the {use} items of {whose}.")
    if not parts:
        return ""
    advice = "A model looks better on items that it has seen than it would on new ones."
    advice += " One that was trained on them cannot lead." * bool(report.in_sample)
    return " ".join(["This study overlaps the models’ own data.", *parts, advice])


def warnings(report: Report) -> list[str]:
    """What a reader must know before any figure."""
    return list(filter(None, [SIMULATED * report.simulated, overlap(report)]))


def cautions(report: Report) -> list[str]:
    """Everything to beware of, the `warnings` first."""
    return [*warnings(report), *notes(report), *model_choice.notes_of(report.data)]


def notes(report: Report) -> list[str]:
    """The lesser cautions, but for those on models' versions."""
    found = []
    if report.ensemble_is:
        found.append(f"The ensemble gives the scores of {report.ensemble_is}, so it counts once.")
    if learnt := [name for name, one in report.overlap.items() if one.out_of_fold]:
        found.append(
            f"On the items that were learnt from, the scores of {called(*learnt)} are out of fold: "
            "each comes from a fit without its item."
        )
    if report.withheld:
        seen = set().union(*(report.overlap[name].training for name in report.withheld))
        found.append(
            f"The figures of {called(*report.withheld)} leave out {counted(len(seen), 'item')} "
            "with a sentence from the training data."
        )
    if count := report.not_blind:
        share = f"{count:,} of the ratings {'is' if count == 1 else 'are'} not"
        found.append(
            f"{'No rating is' if count == len(report.ratings) else share} blind: seeing the "
            "models’ scores first can sway a rater towards them."
        )
    found += _backwards(report) + _coverage(report)
    if tied := [name for name, one in report.scores.items() if one.merged > _MANY_MERGED]:
        found.append(
            f"Many values of {called(*tied)} differ too little to show (past "
            f"{SCORE_DECIMALS} decimals, or {RAW_DIGITS} digits of a raw "
            "value), and count as ties."
        )
    return found


def _backwards(report: Report) -> list[str]:
    """Uploaded scores are easily given the wrong direction, as surprisal is."""
    return [
        f"{name} ranks the fillers backwards. Check whether its scores should have been added "
        f"{'without' if scores.lower_is_better else 'with'} “lower is better”."
        for name, scores in report.scores.items()
        if scores.uploaded and scores.verdicts is None
        if (report.agreement.estimates[name].value or 0) < _BACKWARDS
    ]


def _coverage(report: Report) -> list[str]:
    rated, agreement = len(report.rated), report.agreement
    alike: dict[tuple[int, bool], list[str]] = {}
    for name, one in agreement.estimates.items():
        withheld = np.sum(report.withheld.get(name, False) & ~np.isnan(report.target))
        if one.n < rated - withheld:
            barred = one.value is not None and name not in (
                *agreement.contenders,
                *report.in_sample,
            )
            alike.setdefault((one.n, barred), []).append(name)
    return [
        f"{opening(*names)} scored {scored:,} of the {counted(rated, 'rated filler')}"
        + (", too few to lead." if barred else ".")
        for (scored, barred), names in alike.items()
    ] + ["Each comparison uses the fillers that both sides have."] * bool(alike)


def _whom(report: Report) -> str:
    if report.from_means:
        return "the mean ratings"
    simulated = "simulated " * report.simulated
    return f"this {simulated}rater" if len(report.raters) == 1 else f"these {simulated}raters"


def _by_pairs(report: Report) -> tuple[str, str]:
    """For pairs that nobody has rated, as in a benchmark of good and bad sentences."""
    found = {name: report.pair_accuracy(report.values[name]) for name in report.models}
    enough = CONTENDING_SHARE * max(one.n for one in found.values())
    fair = [name for name, one in found.items() if one.n >= enough and name not in report.in_sample]
    if not fair:
        return _ALL_IN_SAMPLE
    best = found[fair[0]]
    leaders = [name for name in fair if found[name].value == best.value]
    finding = (
        f"{opening(*leaders)} prefer{'s' * (len(leaders) == 1)} the better sentence most often "
        f"({percent(best.value or 0)} of {counted(best.items, 'pair')})."
    )
    if best.low is None:
        return finding, "With so few pairs, this may well be noise."
    return finding, f"The 95% interval is {bounds(best, percent)}, and chance is 50%."


def _why_no_figure(report: Report) -> str:
    rated = report.rated
    if rated.empty:
        if report.filters != Filters():
            return "No rating passes these filters. Loosen them."
        if len(report.left_out):
            return "All ratings are excluded, or belong to items that their rater has not finished."
        return "Nobody has rated anything."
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
    if best.items < MIN_ITEMS:
        verb = "Add" if report.from_means else "Rate"
        return (
            f"With only {counted(best.items, 'item')}, this may well be noise. {verb} "
            f"{MIN_ITEMS - best.items} more to see how sure it is."
        )
    if not best.is_clear:
        return f"That cannot be told from no agreement at all ({bounds(best)})."
    if not rivals:
        others = " in the running" * (len(report.scores) > 1)
        return (
            f"The 95% interval is {bounds(best)}. There is no other model{others} to set it "
            "against."
        )
    gaps = {name: report.agreement.differences[leader, name] for name in rivals}
    close = [
        name for name, gap in gaps.items() if not (gap.is_significant and (gap.value or 0) > 0)
    ]
    if not close:
        gap, next_best = gaps[rivals[0]], called(rivals[0])
        whom = f"the best baseline, {next_best}" if rivals[0] in report.baselines else next_best
        return (
            f"Its lead is more than noise: {number(gap.value or 0)} over {whom} "
            f"(95% interval {bounds(gap)})."
        )
    sentence = f"The gap from {called(leader)} to {called(*close)} is within noise"
    # Otherwise the reader finds an interval that leaves out 0, and no reason for this verdict.
    by_correction = any(gaps[name].is_clear for name in close) and len(rivals) > 1
    sentence += ", after Holm’s correction." if by_correction else "."
    if behind := [name for name in rivals if name not in close]:
        whom = called(behind[0]) if len(behind) == 1 else f"the other {len(behind)} models"
        sentence += f" Its lead over {whom} is more than noise."
    return sentence
