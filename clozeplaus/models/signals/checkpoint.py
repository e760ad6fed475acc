"""What the sources that run a transformer checkpoint have in common."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from clozeplaus.errors import ModelError
from clozeplaus.models.contract import Source, Status
from clozeplaus.models.table import ADAPTED_ENCODER, VERSION_ENCODER
from clozeplaus.models.transformer import checkpoints

if TYPE_CHECKING:
    from clozeplaus.models.transformer.encoder import Encoder

_TRAINED_BY = {
    ADAPTED_ENCODER: "clozeplaus adapt ARTICLES.csv",
    VERSION_ENCODER: "clozeplaus adapt --task versions REVISIONS.tsv",
}


def download_status(source: str, *, on_disk: bool) -> Status:
    """The status of a resource that is a hub name or a path."""
    known = checkpoints.KNOWN.get(source)
    megabytes = known.megabytes if known else 0
    if on_disk or not (place := checkpoints.local_path(source)):
        return Status(ready=on_disk, megabytes=megabytes)
    problem = f"{place} is missing or incomplete. Put its files back, or name another source."
    return Status(False, _TRAINED_BY.get(source, ""), problem, megabytes)


class CheckpointSource(Source):
    """Subclasses import torch inside `read`, so that listing models stays quick."""

    causal = False

    @cached_property
    def batch_size(self) -> int:  # type: ignore[override]
        """In bfloat16, a pass's shape moves its results. Alone, an item always gets the same."""
        from clozeplaus.models.transformer import hardware

        return 1 if hardware.is_coarse_processor() else 16

    def status(self) -> Status:
        return download_status(self.signal.source, on_disk=self._on_disk() is not None)

    def obtain(self) -> None:
        source = self.signal.source
        if source in _TRAINED_BY and not self._on_disk():
            raise ModelError(f"Its encoder is not trained yet. Run `{_TRAINED_BY[source]}`.")
        checkpoints.locate(source, self.wanted_revision, self.progress)

    def revision(self) -> str:
        folder = self._on_disk()
        return checkpoints.revision_of(self.signal.source, folder) if folder else ""

    @property
    def label(self) -> str:
        if self.signal.source == ADAPTED_ENCODER:
            return "the wikiHow-adapted encoder"
        return Path(self.signal.source.removeprefix(checkpoints.IN_HOME)).name

    def cache_key(self) -> str:
        from clozeplaus.models.transformer import hardware

        return str(hardware.precision())

    @property
    def wanted_revision(self) -> str:
        """The one that a head was fitted on; otherwise the package's pin, or the hub's latest."""
        known = checkpoints.KNOWN.get(self.signal.source)
        return self.signal.revision or (known.revision if known else "")

    @cached_property
    def encoder(self) -> "Encoder":
        from clozeplaus.models.transformer.encoder import load_encoder

        return load_encoder(
            self.signal.source, self.wanted_revision, self.progress, causal=self.causal
        )

    def _on_disk(self) -> Path | None:
        return checkpoints.on_disk(self.signal.source, self.wanted_revision)
