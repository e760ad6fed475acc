"""What each model is and what stands between it and a first score."""

from dataclasses import dataclass
from enum import StrEnum

from clozeplaus.errors import ModelError
from clozeplaus.models import fitted
from clozeplaus.models.signals import ngrams, sources
from clozeplaus.models.table import BUILT_IN, Model
from clozeplaus.models.transformer import checkpoints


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

    @property
    def usable(self) -> bool:
        return self.state in (Readiness.READY, Readiness.DOWNLOAD)


def entries() -> list[Entry]:
    return [entry(name) for name in fitted.names()]


def entry(name: str) -> Entry:
    try:
        found = fitted.find(name)
    except ModelError as error:
        return Entry(name, "", Readiness.BROKEN, str(error))
    model = found.model if found else BUILT_IN[name]
    state, remedy = _state(model, is_fitted=found is not None)
    own = {signal.source for signal in model.signals}
    return Entry(
        name,
        model.about,
        state,
        remedy,
        megabytes=sum(one.megabytes for one in checkpoints.KNOWN.values() if one.name in own),
        items=found.items if found else 0,
        sends_text=any(map(ngrams.is_remote, own)),
    )


def _state(model: Model, *, is_fitted: bool) -> tuple[Readiness, str]:
    absent = [signal.source for signal in model.signals if not sources.is_present(signal)]
    for source in absent:
        if source in sources.TRAINED_BY:
            return Readiness.TRAIN, sources.TRAINED_BY[source]
    if not is_fitted:
        return Readiness.FIT, f"clozeplaus fit {model.name}"
    for source in absent:
        if place := checkpoints.local_path(source):
            return Readiness.BROKEN, f"{place} is missing. Put it back, or fit the model again."
    return (Readiness.DOWNLOAD if absent else Readiness.READY), ""
