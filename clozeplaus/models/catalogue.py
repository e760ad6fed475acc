"""What each model is and what stands between it and a first score."""

from dataclasses import dataclass
from enum import StrEnum

from clozeplaus.errors import ModelError
from clozeplaus.models import fitted, headless, registry
from clozeplaus.models.contract import Status
from clozeplaus.models.table import BUILT_IN, Model
from clozeplaus.progress import Progress, silent


class Readiness(StrEnum):
    READY = "ready"
    DOWNLOAD = "downloads on first use"
    FIT = "needs fitting"
    TRAIN = "needs its encoder trained"
    BROKEN = "unusable"


@dataclass(frozen=True)
class Entry:
    """`remedy` is a command, or for a broken model the reason. `items` is 0 when not fitted."""

    name: str
    about: str
    state: Readiness
    remedy: str = ""
    megabytes: int = 0
    items: int = 0
    sends_text: bool = False
    sources: tuple[str, ...] = ()
    signals: tuple[str, ...] = ()

    @property
    def usable(self) -> bool:
        return self.state in (Readiness.READY, Readiness.DOWNLOAD)


def entries() -> list[Entry]:
    return [entry(name) for name in fitted.names()]


def entry(name: str) -> Entry:
    try:
        found = None if headless.is_named(name) else fitted.find(name)
    except ModelError as error:
        return Entry(name, "", Readiness.BROKEN, str(error))
    model = found.model if found else headless.model(name) or BUILT_IN[name]
    sources = [registry.source_of(signal) for signal in model.signals]
    statuses = [source.status() for source in sources]
    state, remedy = _state(model, statuses, needs_fit=found is None and model.head is not None)
    return Entry(
        name,
        model.about,
        state,
        remedy,
        megabytes=sum(status.megabytes for status in statuses),
        items=found.items if found else 0,
        sends_text=any(source.is_remote for source in sources),
        sources=tuple(signal.source for signal in model.signals if signal.source),
        signals=tuple(signal.measure for signal in model.signals),
    )


def download(name: str, progress: Progress = silent) -> None:
    """Fetch whatever the model reads that is not on this machine yet."""
    for signal in (headless.model(name) or fitted.definition(name)).signals:
        registry.source_of(signal, progress).obtain()


def _state(model: Model, statuses: list[Status], *, needs_fit: bool) -> tuple[Readiness, str]:
    if command := next((status.command for status in statuses if status.command), ""):
        return Readiness.TRAIN, command
    if needs_fit:
        return Readiness.FIT, f"clozeplaus fit {model.name}"
    if problem := next((status.problem for status in statuses if status.problem), ""):
        return Readiness.BROKEN, problem
    return (Readiness.READY if all(one.ready for one in statuses) else Readiness.DOWNLOAD), ""
