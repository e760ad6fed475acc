"""Running every system of the paper, and ours, on dev."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated
from clozeplaus.errors import ModelError
from clozeplaus.evaluation import measuring
from clozeplaus.evaluation.scoreboard import COMMONEST, Scoreboard
from clozeplaus.models import catalogue, fitted, table
from clozeplaus.models.catalogue import Readiness
from clozeplaus.models.transformer import checkpoints
from clozeplaus.progress import Progress, silent
from clozeplaus.results import ENSEMBLE, VerdictRule
from clozeplaus.training import fitting

_OURS = (ENSEMBLE, *table.TUNED)
_NO_DOWNLOAD = "Its weights could not be downloaded when these results were made."


def reproduce(
    only: Sequence[str] = (),
    *,
    refit: bool = False,
    google: bool = False,
    progress: Progress = silent,
) -> Scoreboard:
    """Fit what is not fitted (with `refit`, every head) and measure on both dev label sets."""
    splits = {"dev": Rated.of(claire.load("dev"))}
    if claire.has(claire.EARLIER_DEV):
        splits[claire.EARLIER_DEV] = Rated.of(claire.load(claire.EARLIER_DEV))
    names = list(only or [ENSEMBLE, *table.BUILT_IN])
    not_run = {}
    for name in names:
        if name != ENSEMBLE and (why := _prepare(name, refit, google, progress)):
            not_run[name] = why
    runnable = [name for name in names if name not in not_run]
    results = {}
    for split, rated in splits.items():
        found, failures = measuring.evaluate(runnable, rated, progress=progress, on_dev=True)
        not_run |= failures
        if split == "dev" and (ours := {name: found[name] for name in _OURS if name in found}):
            found |= measuring.with_common_sense(ours, VerdictRule.BALANCED, progress)
        commonest = 1.0 + 2 * np.bincount(rated.labels).argmax()
        always = measuring.figures(rated, np.full(len(rated.labels), commonest))
        results[split] = found | {COMMONEST: replace(always, by_kind={})}
    gold = Counter((splits["dev"].gold * 4).round() / 4)
    return Scoreboard(
        results=results,
        not_run=not_run,
        notes={name: _note(name) for name in results["dev"] if name != COMMONEST},
        gold_counts=[(float(score), count) for score, count in sorted(gold.items())],
    )


def _prepare(name: str, refit: bool, google: bool, progress: Progress) -> str:
    """Fit the model if it needs it. Return why it cannot run, or nothing."""
    entry = catalogue.entry(name)
    if entry.sends_text and not google:
        return "It sends text to Google Books, so it runs only with --google."
    if entry.state is Readiness.BROKEN:
        return entry.remedy
    if entry.state is Readiness.TRAIN:
        return f"Its encoder is not trained yet. Run `{entry.remedy}`."
    if (refit or not entry.usable) and fitted.definition(
        name
    ).head is not table.HeadKind.CALIBRATED:
        try:
            fitting.fit(fitting.known_model(name), progress)
        except ModelError as error:
            # A failed download's own message is about this run, and the results are read later.
            return _NO_DOWNLOAD if str(error).startswith("Cannot download") else str(error)
    return ""


def _note(name: str) -> str:
    """What a reader must know of how the model was made."""
    if name == ENSEMBLE:
        return f"Led by {table.lineup()[0]}; stacking cross-validated by article."
    model = fitted.definition(name)
    note = f"Fitted on {catalogue.entry(name).items:,} training items"
    if model.head is table.HeadKind.CALIBRATED:
        found = fitted.find(name)
        if found and found.seen.calibration and found.seen.calibration <= found.seen.training:
            return f"{note}, dev's among them; its dev figures are out of fold."
        return f"{note}; calibration cross-validated by article."
    folder = checkpoints.local_path(model.signals[0].source)
    if folder and (folder / checkpoints.ORIGIN_FILE).exists():
        return f"{(folder / checkpoints.ORIGIN_FILE).read_text('utf-8')} {note}."
    return f"{note}."
