"""Scoring items with named models and their ensemble."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from clozeplaus.errors import ClozeplausError, InputError, ModelError
from clozeplaus.items import Item, typed_item
from clozeplaus.models import answers, catalogue, fitted, headless, table
from clozeplaus.models.resources import COMPUTE_LOCK
from clozeplaus.models.seen import Overlap
from clozeplaus.models.signals.reader import Reader
from clozeplaus.preparation import as_scored
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, Alternative, RatingTask, Result, VerdictRule


def score(
    text: str,
    fillers: Iterable[str] = (),
    models: Sequence[str] | None = None,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    rule: str = "balanced",
) -> Result:
    """Score each filler in the one blank of `text`, a sentence or a whole step.

    `models` names the ensemble's members; None, or "ensemble" among them, stands for the line-up.
    A model that cannot answer is named in `Result.failures`; if none can, ModelError is raised.
    """
    check_strings(text=text, title=title, section=section, previous=previous, following=following)
    fillers = _strings("fillers", fillers)
    item = typed_item(
        text, fillers, title=title, section=section, previous=previous, following=following
    )
    return score_items([item], models, rule=VerdictRule.named(rule))[0]


def check_strings(**texts: object) -> None:
    """Python callers can pass anything, such as a list of texts or a DataFrame's NaN."""
    for name, value in texts.items():
        if not isinstance(value, str):
            many = " `clozeplaus.score_many` scores several items." if name == "text" else ""
            raise InputError(f"`{name}` must be one string, not {type(value).__name__}.{many}")


def _strings(name: str, given: object) -> list[str]:
    if isinstance(given, str):
        raise InputError(f"Give the {name} as a list of strings, not as one string.")
    if not isinstance(given, Iterable):
        raise InputError(f"Give the {name} as a list of strings, not as {type(given).__name__}.")
    values = list(given)
    for value in values:
        if not isinstance(value, str):
            raise InputError(f"Give the {name} as a list of strings: {value!r} is not a string.")
    return [str(value) for value in values]


def score_items(
    items: Sequence[Item],
    models: Sequence[str] | None = None,
    *,
    rule: VerdictRule = VerdictRule.BALANCED,
    progress: Progress = silent,
    task: RatingTask | None = None,
    background: bool = False,
    cached: bool = False,
    out_of_fold: bool = False,
) -> list[Result]:
    """As `score`, for items that are already checked.

    `task` is what a chat model is asked. A `background` call pauses while any other call runs.
    A `cached` one keeps slow readings on disk. With `out_of_fold`, a model that learnt from a study
    scores that study's items as if it had not.
    """
    chosen, failures = answers.load_members(members(models), task)
    if not items:
        return []
    prepared = [as_scored(item) for item in items]
    texts = [item for item, _ in prepared]
    reader = Reader(texts, [one.model for one in chosen], progress, cached=cached)
    with COMPUTE_LOCK.request(background=background):
        read, unread = reader.read_all()
    failures |= unread
    if not read:
        raise ModelError(" ".join(f"{name} cannot answer. {why}" for name, why in failures.items()))
    answering = [one for one in chosen if one.model.name in read]
    found = answers.Answers(answering, read, rule, items if out_of_fold else ())
    return [
        Result(
            fillers=fillers,
            alternatives=reader.alternatives(index),
            weights=dict(found.weights),
            versions=dict(found.versions),
            failures=dict(failures),
            notes=(*prepared[index][1], *found.notes, *reader.notes(index)),
            lower_is_better=found.lower_is_better,
        )
        for index, fillers in enumerate(found.by_item(items))
    ]


def alternatives(
    items: Sequence[Item], progress: Progress = silent
) -> list[tuple[Alternative, ...]]:
    """Each item's `Result.alternatives`, from the line-up's first model alone."""
    # Any one filler will do, since the alternatives depend on none.
    blanks = [replace(item, fillers=("it",)) for item in items]
    results = score_items(blanks, table.lineup()[:1], progress=progress)
    return [result.alternatives for result in results]


def members(models: Sequence[str] | None) -> list[str]:
    """The models that a request stands for, with the ensemble spelled out. Uses no network."""
    given = [models] if isinstance(models, str) else [] if models is None else models
    asked = _strings("models", given) or [ENSEMBLE]
    names = [one for name in asked for one in (table.lineup() if name == ENSEMBLE else [name])]
    for name in names:
        if not headless.model(name):
            fitted.check_known(name)
    return list(dict.fromkeys(names))


def versions(
    models: Sequence[str] | None = None, *, task: RatingTask | None = None
) -> dict[str, str]:
    """What `Result.versions` will be if every model answers. Loads no weights.

    The version of a model with no head changes once, when its checkpoint is first downloaded.
    """
    return answers.versions(answers.load_members(members(models), task)[0])


def blended(models: Sequence[str]) -> list[str]:
    """Those of `members(models)` that their ensemble is made of, or would be if they loaded."""
    loaded, failures = fitted.load_each(filter(has_head, names := members(models)))
    return [name for name in names if name in answers.shares(loaded) or name in failures]


def overlap(items: Sequence[Item], models: Sequence[str] | None = None) -> dict[str, Overlap]:
    """For each model that was trained or calibrated on some of `items`, which those are.

    Names that are not fitted models, such as those of uploaded scores, are passed over.
    """
    known = {ENSEMBLE, *fitted.names()}
    asked = [name for name in ([ENSEMBLE] if models is None else models) if name in known]
    loaded = fitted.load_each(members(asked))[0] if asked else {}
    return Overlap.of(items, {name: one.seen for name, one in loaded.items()})


def has_head(name: str) -> bool:
    """Whether the model gives 1-5 scores and verdicts, not only a ranking."""
    return not headless.is_named(name)


def is_learnt(name: str) -> bool:
    """Whether the model learnt from a study."""
    loaded = fitted.load_each([name] if name in fitted.names() else [])[0]
    return any(one.seen.out_of_fold for one in loaded.values())


def reads_own_source(name: str) -> bool:
    """Whether the name chooses a checkpoint, folder or chat model, which not everyone may do."""
    return headless.is_named(name)


def lower_is_better(name: str) -> bool:
    return headless.lower_is_better(name)


def sends_text(name: str) -> bool:
    return any(catalogue.entry(one).sends_text for one in members([name]))


@dataclass
class WarmUp:
    """How far the line-up is with loading in the background."""

    label: str = "Starting the models"
    share: float = 0.0
    finished: bool = False

    def run(self) -> None:
        def report(label: str, done: int, total: int) -> None:
            self.label, self.share = label, min(done / total, 1.0)

        try:
            # Failures are reported where somebody scores, which tries again.
            with suppress(ClozeplausError):
                score_items([typed_item("Bake the ___.", ["cake"])], progress=report)
                self.finished = True
                # Weights are laid out for speed after a few passes. Nobody should wait for that.
                for verb in ("Cool", "Cut", "Serve"):
                    score_items([typed_item(f"{verb} the ___.", ["cake"])], background=True)
        finally:
            self.finished = True


_warm_up = WarmUp()
_warm_up_started = threading.Lock()


def warm_up() -> WarmUp:
    """Start loading the line-up, unless this process already has."""
    if _warm_up_started.acquire(blocking=False):
        threading.Thread(target=_warm_up.run, name="warm-up", daemon=True).start()
    return _warm_up
