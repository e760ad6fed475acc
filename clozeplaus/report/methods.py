"""A methods paragraph. It states only what the study has recorded, and names no rater."""

import re
from collections.abc import Iterator
from importlib import metadata

import pandas as pd

from clozeplaus.analysis import bootstrap
from clozeplaus.analysis.estimate import Estimate
from clozeplaus.models.table import BUILT_IN
from clozeplaus.report import headline, latex, references
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import called, counted, listed, number, opening, with_interval
from clozeplaus.report.references import Citation, cite
from clozeplaus.results import ENSEMBLE
from clozeplaus.studies import manage

_Parts = Iterator[str | Citation]

_NOT_FROM_THE_PAPER = ("tuned-", "tfidf-chars-")


def as_text(report: Report) -> str:
    return "".join(map(str, _paragraph(report))).strip()


def as_latex(report: Report) -> str:
    """With natbib's citations."""

    def written(part: str | Citation) -> str:
        if isinstance(part, str):
            return latex.escape(part)
        return f"~\\citep{{{','.join(part.keys)}}}"

    return "".join(map(written, _paragraph(report))).strip() + "\n"


def bibtex(report: Report) -> str:
    cited = [part for part in _paragraph(report) if isinstance(part, Citation)]
    return references.bibtex(key for one in cited for key in one.keys)


def _paragraph(report: Report) -> _Parts:
    if report.ratings.empty or report.data.study.simulated:
        return
    for part in (_ratings, _procedure, _exclusions, _reliability, _models, _analysis):
        yield from part(report)


def _ratings(report: Report) -> _Parts:
    rated, scale = report.rated, report.scale
    fewest, most = int(rated["ratings"].min()), int(rated["ratings"].max())
    each = (
        f"{most}"
        if fewest == most
        else f"{fewest} to {most}, median {rated['ratings'].median():g},"
    )
    yield (
        f" We analysed {counted(len(report.ratings), 'rating')} by "
        f"{counted(len(report.raters), 'rater')} of {counted(len(rated), 'filler')} in "
        f"{counted(rated['item_id'].nunique(), 'item')} ({each} per filler), on a scale from "
        f"{scale.low} to {scale.high}."
    )
    if narrowed := headline.narrowing(report.filters):
        yield f" The analysis was {narrowed[0].lower()}{narrowed[1:]}"
    if report.not_blind:
        yield f" Of these ratings, {report.not_blind:,} may have followed sight of models’ scores."


def _procedure(report: Report) -> _Parts:
    """Only timed ratings are known to have been given under the study's rules, on their dates."""
    study, data = report.data.study, report.data
    timed = report.ratings.dropna(subset="seconds")
    if timed.empty:
        return
    labels = [
        f"{point} = {label}"
        for point, label in zip(study.scale.points, study.scale.point_labels, strict=True)
        if label
    ]
    yield f" Raters were asked “{study.question_about('[filler]')}” ({', '.join(labels)})."
    people = data.raters[data.raters["rater"].isin(report.raters)]
    if consented := int(people["consented"].eq(True).sum()):
        whom = "All" if consented == len(people) else f"{consented:,} of them"
        yield f" {whom} gave their consent before seeing any item."
    if practice := len(manage.practice(study.name)):
        yield f" The study began with {counted(practice, 'practice item')}."
    if study.latin_square:
        yield " In a Latin square, each rater saw one filler of an item."
    if study.random_order:
        yield " Items came in a random order for each rater."
    if not data.own_words.empty:
        yield " Raters typed their own word for the blank before seeing any filler"
        yield from (cite("taylor1953"), ".")
    if checks := data.checks["item_id"].nunique():
        yield f" The study had {counted(checks, 'check item')} with known answers, not analysed."
    first, last = (f"{one.day} {one:%B %Y}" for one in (timed["time"].min(), timed["time"].max()))
    untimed = len(report.ratings) - len(timed)
    yield (
        f" Ratings were given {f'on {first}' if first == last else f'from {first} to {last}'}, in "
        f"a median of {timed['seconds'].median():.1f} seconds each"
        + (f"; {untimed:,} more have no recorded timing or procedure." if untimed else ".")
    )


def _exclusions(report: Report) -> _Parts:
    data, left_out = report.data, report.left_out
    if declined := int(data.raters["consented"].eq(False).sum()):
        yield f" {counted(declined, 'participant')} declined consent."
    if withdrawn := data.study.withdrawals:
        yield f" {counted(withdrawn, 'participant')} withdrew, and their data were erased."
    excluded = data.raters.dropna(subset="exclusion_reason")
    excluded = excluded[excluded["rater"].isin(left_out["rater"])]
    of_excluded = left_out["rater"].isin(excluded["rater"])
    if len(excluded):
        yield (
            f" We excluded {counted(len(excluded), 'further rater')}, with "
            f"{counted(int(of_excluded.sum()), 'rating')} "
            f"({_reasons(report, excluded['exclusion_reason'])})."
        )
    if len(others := left_out[~of_excluded]):
        reasons = _reasons(report, others["reason"])
        yield f" We left out {counted(len(others), 'further rating')} ({reasons})."
    if data.raters["exclusion_reason"].isna().all():
        yield " No rater was excluded."
    if data.corrected_items:
        aside = f", and set aside {counted(data.set_aside, 'rating')} of earlier wordings"
        corrected = counted(len(data.corrected_items), "item")
        yield f" We changed the text or fillers of {corrected}{aside if data.set_aside else ''}."
    if data.retired_items:
        yield f" We retired {counted(data.retired_items, 'further item')}."


def _reasons(report: Report, reasons: "pd.Series[str]") -> str:
    """The lead typed these, so one that names a rater is not quoted."""
    names = re.compile(
        rf"(?<!\w)({'|'.join(map(re.escape, report.data.raters['rater']))})(?!\w)", re.IGNORECASE
    )
    safe = {one: "another reason" if names.search(one) else one for one in reasons.unique()}
    counts = reasons.map(safe).value_counts()
    if len(counts) == 1:
        return str(counts.index[0])
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())


def _reliability(report: Report) -> _Parts:
    if report.alpha.value is not None:
        yield from (" Krippendorff’s ordinal alpha", cite("krippendorff2004"))
        yield f" was {with_interval(report.alpha)}."
    if (found := report.ceiling).value is not None:
        yield " The split-half reliability of the mean ratings, with the Spearman–Brown correction"
        yield cite("spearman1910", "brown1910")
        yield (
            f", was {number(found.reliability or 0)}; its square root, {number(found.value)}, is "
            "the noise ceiling."
        )


def _models(report: Report) -> _Parts:
    if not report.models:
        return
    yield f" We compared {counted(len(report.models), 'model')} in clozeplaus{_release()}: "
    for place, name in enumerate(report.models):
        yield "; " * bool(place)
        yield from _model(report, name)
    yield "."
    if built_in := [name for name in report.models if name in BUILT_IN]:
        yield from (" The built-in models are made for SemEval-2022 Task 7", cite("roth2022"))
        if any(not name.startswith(_NOT_FROM_THE_PAPER) for name in built_in):
            yield from (", with baselines from earlier work on it", cite("hu2021"))
        yield "."
    if seen := {at for one in report.overlap.values() for at in (*one.training, *one.calibration)}:
        yield (
            f" {opening(*report.overlap)} had been trained or calibrated on up to "
            f"{counted(len(seen), 'item')} of the study."
        )


def _model(report: Report, name: str) -> _Parts:
    scores, scored = report.scores[name], report.agreement.estimates[name].n
    yield f"{called(name)}, "
    yield "from uploaded scores" if scores.uploaded else f"version {listed(scores.versions)}"
    if not scores.uploaded and name != ENSEMBLE:
        for method, citation in references.methods(name).items():
            yield from (f", {method}", citation)
        for place, (checkpoint, citation) in enumerate(references.checkpoints(name).items()):
            yield from (f"{' and' if place else ', based on'} {checkpoint}", citation)
    if scored < len(report.rated):
        yield f", on {counted(scored, 'filler')}"


def _analysis(report: Report) -> _Parts:
    if not report.agreement.contenders:
        return
    target = "the mean of raters’ z-scores" if report.z_scores else "the mean rating"
    best = report.agreement.estimates[report.agreement.contenders[0]]
    yield f" We report Spearman’s correlation with {target}, over all fillers and within items"
    if best.low is None:
        yield "."
    else:
        yield f", with 95% intervals for the former from {bootstrap.resample_count(best.n):,}"
        yield from (" bootstrap resamples of whole items", cite("efron1993"))
        yield ". Intervals for within-item figures and accuracy are score intervals"
        yield from (cite("wilson1927"), ", adjusted for clustering by item.")
    gaps: list[Estimate] = [one.difference for one in report.leave_one_out.models.values()]
    if gaps:
        yield " Models and single raters were compared by leaving one rater out"
        tested = any(one.low is not None for one in gaps)
        yield ", with a jackknife over items for their difference." if tested else "."
    if sum(one.p is not None for one in report.agreement.differences.values()):
        yield from (" Tests of differences have Holm’s correction", cite("holm1979"), ".")


def _release() -> str:
    try:
        return f" {metadata.version('clozeplaus')}"
    except metadata.PackageNotFoundError:  # run from a checkout that is not installed
        return ""
