"""The figures that hold for the models on this machine, which the user may have fitted again."""

from dataclasses import dataclass, replace

from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated
from clozeplaus.errors import ModelError
from clozeplaus.evaluation import measuring
from clozeplaus.evaluation.measuring import Figures
from clozeplaus.evaluation.scoreboard import Scoreboard
from clozeplaus.models import fitted, table
from clozeplaus.progress import Progress
from clozeplaus.results import ENSEMBLE

_NEVER_RUN = "No figures ship for it: it has never been run on its real weights or service."

# Measured since the app started, by the versions of the models that took part.
_measured: dict[tuple[tuple[str, str], ...], Figures] = {}


@dataclass(frozen=True)
class CurrentFigures:
    """`board` is the shipped one without the figures of the models in `own`.

    `own` names the models fitted on this machine, and the default ensemble if one is its member.
    `dev` and `notes` are the board's, and add what has been measured on this machine.
    """

    board: Scoreboard
    own: tuple[str, ...]
    dev: dict[str, Figures]
    notes: dict[str, str]


def current_figures() -> CurrentFigures:
    shipped = Scoreboard.shipped()
    own = [name for name in fitted.names() if (fitted.own_folder() / f"{name}.json").exists()]
    notes = dict.fromkeys(shipped.not_run, _NEVER_RUN) | shipped.notes
    notes |= dict.fromkeys(own, "You fitted it yourself, so no shipped figures apply.")
    if changed := [name for name in table.lineup("default") if name in own]:
        own.append(ENSEMBLE)
        notes[ENSEMBLE] = f"You fitted {', '.join(changed)} yourself, so no shipped figures apply."
    results = {
        split: {name: one for name, one in models.items() if name not in own}
        for split, models in shipped.results.items()
    }
    not_run = {name: notes[name] for name in (*shipped.not_run, *own)}
    dev = dict(results["dev"])
    for name in filter(is_measurable, own):
        if found := _measured.get(_versions(name)):
            dev[name] = found
            notes[name] = "Your own fit, measured on this machine."
    board = replace(shipped, results=results, not_run=not_run)
    return CurrentFigures(board, tuple(own), dev, notes)


def is_measurable(name: str) -> bool:
    """On this page "ensemble" is the default line-up's, and only the one in force can be run."""
    return name != ENSEMBLE or table.lineup() == table.lineup("default")


def measure(name: str, progress: Progress) -> None:
    if not claire.has("dev"):
        claire.fetch(progress=progress)
    dev = Rated.of(claire.load("dev"))
    found, failures = measuring.evaluate([name], dev, progress=progress, on_dev=True)
    if name not in found:
        raise ModelError(
            " ".join(f"{one} could not answer. {why}" for one, why in failures.items())
        )
    _measured[_versions(name)] = found[name]


def _versions(name: str) -> tuple[tuple[str, str], ...]:
    loaded = fitted.load_each(scoring.members([name]))[0]
    return tuple((member, one.version) for member, one in loaded.items())
