"""The backbones of the built-in tuned models, which also propose fillers and tag gaps."""

from typing import TYPE_CHECKING

from clozeplaus.models import table
from clozeplaus.progress import Progress

if TYPE_CHECKING:
    from clozeplaus.models.transformer.encoder import Encoder

TUNED = ("tuned-large", "tuned-base")


def tuned_encoder(name: str, progress: Progress) -> "Encoder":
    from clozeplaus.models.transformer.encoder import load_encoder

    [signal] = table.BUILT_IN[name].signals
    return load_encoder(signal.source, signal.revision, progress)
