"""A methods paragraph. It states only what the study has recorded, and names no rater."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import pandas as pd

from clozeplaus.models import catalogue, registry
from clozeplaus.models.table import BUILT_IN
from clozeplaus.phrases import counted, listed
from clozeplaus.report import headline, latex, statistics
from clozeplaus.report.figures import Report
from clozeplaus.report.tables import called, number, opening, with_interval
from clozeplaus.results import ENSEMBLE
from clozeplaus.store.ratings import Origin
from clozeplaus.store.records import Category
from clozeplaus.studies import model_choice
from clozeplaus.study_rules import StudyRules

_NOT_FROM_THE_PAPER = ("tuned-", "tfidf-chars-")
# By the start of a checkpoint's own name.
_CHECKPOINTS = {
    "bert-": "devlin2019",
    "electra-": "clark2020",
    "glove": "pennington2014",
    "gpt2": "radford2019",
    "roberta-": "liu2019",
    "xlnet-": "yang2019",
}
_ORIGINS = {
    Origin.RATE.value: "{} given on the study’s rating page",
    Origin.SCORE.value: "{} given beside the models’ scores",
    Origin.IMPORT.value: "{} imported from files",
    Origin.SIMULATED.value: "{} simulated",
    "": "{} stored with no record of the procedure",
}


@dataclass(frozen=True)
class Citation:
    keys: tuple[str, ...]

    def __str__(self) -> str:
        return f" ({'; '.join(map(_author_and_year, self.keys))})"


def cite(*keys: str) -> Citation:
    return Citation(keys)


_Parts = Iterator[str | Citation]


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
    keys = sorted({key for one in cited for key in one.keys})
    return "".join(f"{_entries()[key]}\n\n" for key in keys).removesuffix("\n")


def _paragraph(report: Report) -> _Parts:
    if report.simulated or report.rated.empty:
        return
    of_ratings = (_ratings, _origins, _procedure, _exclusions, _changes, _reliability)
    for part in (*((_means,) if report.from_means else of_ratings), _models, _analysis):
        yield from part(report)


def _means(report: Report) -> _Parts:
    rated, scale = report.rated, report.scale
    yield (
        f" We analysed given mean ratings of {counted(len(rated), 'filler')} in "
        f"{counted(rated['item_id'].nunique(), 'item')}, on a scale from {scale.low} to "
        f"{scale.high}.{_narrowing(report)}"
    )


def _narrowing(report: Report) -> str:
    narrowed = headline.narrowing(report.filters)
    return narrowed and f" The analysis was {narrowed[0].lower()}{narrowed[1:]}"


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
        f"{scale.low} to {scale.high}.{_narrowing(report)}"
    )
    if report.not_blind:
        yield f" Of these ratings, {report.not_blind:,} may have followed sight of models’ scores."


def _origins(report: Report) -> _Parts:
    origins = report.ratings["origin"].where(_on_page(report) | ~_is(report.ratings, Origin.RATE))
    counts = origins.fillna("").value_counts()
    if list(counts.index) == [Origin.RATE]:
        return
    if len(counts) == 1:
        how = _ORIGINS[counts.index[0]]
        yield (
            f" The rating {how.format('was')}."
            if counts.sum() == 1
            else f" All {how.format('were')}."
        )
        return
    parts = [
        f"{counts[origin]:,} {how.format('was' if counts[origin] == 1 else 'were')}"
        for origin, how in _ORIGINS.items()
        if origin in counts
    ]
    yield f" Of these ratings, {listed(parts)}."
    if Origin.RATE in counts:
        yield " The following procedure applies to those from the rating page."


def _is(ratings: pd.DataFrame, origin: Origin) -> "pd.Series[bool]":
    return ratings["origin"].eq(origin.value)


def _on_page(report: Report) -> "pd.Series[bool]":
    """Which ratings are known to have been given under one version of the study's rules."""
    ratings = report.ratings
    return _is(ratings, Origin.RATE) & ratings["rules_version"].isin(report.data.rules)


def _procedure(report: Report) -> _Parts:
    data, given = report.data, report.ratings[_on_page(report)]
    if given.empty:
        return
    by_version = given["rules_version"].value_counts().sort_index()

    def tally(rule: Callable[[StudyRules], Hashable]) -> Counter[Hashable]:
        """How many ratings were given under each value of the rule."""
        found: Counter[Hashable] = Counter()
        for version, count in zip(by_version.index, by_version, strict=True):
            found[rule(data.rules[int(version)])] += count
        return found

    def extent(count: int) -> str:
        return "" if count == len(given) else f", for {count:,} of the {len(given):,} ratings"

    if len(asked := tally(_question)) == 1:
        yield f" Raters were asked {next(iter(asked))}."
    else:
        each = [f"{question} for {counted(count, 'rating')}" for question, count in asked.items()]
        yield f" The wording changed during the study: raters were asked {listed(each)}."
    if (guidelines := len(tally(lambda rules: rules.guidelines))) > 1:
        yield f" Ratings were given under {guidelines} versions of the guidelines."
    yield from _participants(report, given)
    if count := tally(lambda rules: rules.latin_square)[True]:
        yield f" In a Latin square, each rater saw one filler of an item{extent(count)}."
    if count := tally(lambda rules: rules.random_order)[True]:
        yield f" Items came in a random order for each rater{extent(count)}."
    words = data.own_words[["rater", "item_id"]]
    if count := len(given.merge(words)):
        yield " Raters typed their own word for the blank before seeing any filler"
        yield from (cite("taylor1953"), f"{extent(count)}.")
    first, last = (f"{one.day} {one:%B %Y}" for one in (given["time"].min(), given["time"].max()))
    yield f" Ratings were given {f'on {first}' if first == last else f'from {first} to {last}'}"
    timed = given["seconds"].dropna()
    yield f", in a median of {timed.median():.1f} seconds each." if len(timed) else "."


def _question(rules: StudyRules) -> str:
    labels = zip(rules.scale.points, rules.scale.point_labels, strict=True)
    named = ", ".join(f"{point} = {label}" for point, label in labels if label)
    return f"“{rules.question_about('[filler]')}”" + (f" ({named})" if named else "")


def _participants(report: Report, given: pd.DataFrame) -> _Parts:
    """Consent, practice and checks are recorded for each rater."""
    began = given.groupby("rater")["time"].min()
    people = report.data.raters.set_index("rater").loc[began.index]

    def who(count: int) -> str:
        if len(people) == 1:
            return "The rater"
        return "All" if count == len(people) else f"{count:,} of the {len(people):,} raters"

    def each_did(amounts: "pd.Series[int]", noun: str) -> str:
        fewest = f"{amounts.min():,} to " if amounts.min() < amounts.max() else ""
        return fewest + counted(int(amounts.max()), noun)

    agreed = people["consented"].fillna(False).astype(bool)
    if before := int((agreed & (people["consent_at"] <= began)).sum()):
        yield f" {who(before)} gave their consent before giving these ratings."
    if later := int(agreed.sum()) - before:
        yield f" {who(later)} gave their consent after they had begun."
    if len(practised := people["practice_done"][people["practice_done"] > 0]):
        yield f" {who(len(practised))} began with {each_did(practised, 'practice item')}."
    checks = report.data.checks[report.data.checks["rater"].isin(people.index)]
    if len(checked := checks.groupby("rater")["item_id"].nunique()):
        each = each_did(checked, "check item")
        yield f" {who(len(checked))} also rated {each} with known answers, not analysed."


def _exclusions(report: Report) -> _Parts:
    """Of the whole study, whatever the report's filters."""
    data, study = report.data, report.data.study
    if declined := study.refusals + int(data.raters["consented"].eq(False).sum()):
        yield f" {counted(declined, 'participant')} declined consent."
    if withdrawn := study.withdrawals - study.erased_after_exclusion:
        yield f" {counted(withdrawn, 'participant')} withdrew, and their data were erased."
    if erased := study.erased_after_exclusion:
        yield f" We excluded {counted(erased, 'further rater')} whose data were later erased."
    excluded = data.raters.dropna(subset="exclusion_category")
    left_out = data.ratings[data.ratings["excluded"]]
    of_excluded = left_out["rater"].isin(excluded["rater"])
    if len(excluded):
        yield (
            f" We excluded {counted(len(excluded), 'further rater')}, with "
            f"{counted(int(of_excluded.sum()), 'rating')} "
            f"({_categories(excluded['exclusion_category'])})."
        )
    elif not erased:
        yield f" {'None of the remaining raters' if withdrawn else 'No rater'} was excluded."
    if len(others := left_out["category"][~of_excluded]):
        yield f" We left out {counted(len(others), 'further rating')} ({_categories(others)})."


def _changes(report: Report) -> _Parts:
    data, corrected = report.data, report.data.corrected
    changes = {
        "corrected typos in {}": corrected.respelled,
        "changed the context or fillers of {}": corrected.changed,
        "reworded {} to be rated again": corrected.rated_again,
    }
    if made := [what.format(counted(count, "item")) for what, count in changes.items() if count]:
        aside = f", and set aside {counted(data.set_aside, 'rating')} of earlier wordings"
        yield f" After rating had begun, we {listed(made)}{aside if data.set_aside else ''}."
    if data.retired_items:
        yield f" We retired {counted(data.retired_items, 'further item')}."


def _categories(categories: "pd.Series[str]") -> str:
    counts = categories.replace(Category.OTHER.value, "other reasons").value_counts()
    if len(counts) == 1:
        return str(counts.index[0])
    return "; ".join(f"{category}: {count:,}" for category, count in counts.items())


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
    fitted = {name: {*one.training, *one.calibration} for name, one in report.overlap.items()}
    if seen := {at for places in fitted.values() for at in places}:
        yield (
            f" {opening(*filter(fitted.get, fitted))} had been trained or calibrated on up to "
            f"{counted(len(seen), 'item')} of the study."
        )
    for name, one in report.overlap.items():
        if one.out_of_fold:
            yield (
                f" {opening(name)} learnt from {counted(len(one.out_of_fold), 'item')} of the "
                "study, and was judged on those by its out-of-fold scores."
            )


def _model(report: Report, name: str) -> _Parts:
    scores, scored = report.scores[name], report.agreement.estimates[name].n
    yield f"{called(name)}, "
    yield "from uploaded scores" if scores.uploaded else f"version {listed(scores.versions)}"
    if not scores.uploaded and name != ENSEMBLE and model_choice.is_model(name):
        entry = catalogue.entry(name)
        kinds = map(registry.kind, entry.signals)
        for method, keys in {one.method: one.references for one in kinds if one.method}.items():
            yield from (f", {method}", cite(*keys))
        known = {
            checkpoint: key
            for checkpoint in (Path(source).name for source in entry.sources)
            for start, key in _CHECKPOINTS.items()
            if checkpoint.lower().startswith(start)
        }
        for place, (checkpoint, key) in enumerate(known.items()):
            yield from (f"{' and' if place else ', based on'} {checkpoint}", cite(key))
    if scored < len(report.rated):
        yield f", on {counted(scored, 'filler')}"


def _analysis(report: Report) -> _Parts:
    for sentence, keys in statistics.methods(report):
        yield from (f" {sentence}", cite(*keys) if keys else "", ".")


def _release() -> str:
    try:
        return f" {metadata.version('clozeplaus')}"
    except metadata.PackageNotFoundError:  # run from a checkout that is not installed
        return ""


@cache
def _entries() -> dict[str, str]:
    entries = Path(__file__).with_name("references.bib").read_text("ascii").strip().split("\n\n")
    return {re.split("[{,]", entry)[1]: entry for entry in entries}


def _author_and_year(key: str) -> str:
    fields = dict(re.findall(r"(\w+) = \{(.*)\}", _entries()[key]))
    names = [author.partition(",")[0] for author in fields["author"].split(" and ")]
    return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'}, {fields['year']}"
