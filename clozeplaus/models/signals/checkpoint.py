"""Sources that run a transformer checkpoint: what they share, and the paper's signals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clozeplaus.errors import ModelError
from clozeplaus.items import Context, Item
from clozeplaus.models.contract import Reading, Source, Status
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
        """Below float32, a pass's shape moves its results. Alone, an item always gets the same."""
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


class MaskedWord(CheckpointSource):
    """A masked language model's probability and logit of the filler's last word (paper, 2.1)."""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.masked_pass import masked_pass

        readings = {}
        for batch in masked_pass(self.encoder, items):
            for row, (at, passage) in enumerate(zip(batch.indices, batch.passages, strict=True)):
                logits, tokenizer = batch.trunk.logits[row].cpu(), self.encoder.tokenizer
                pieces = [tokenizer.last_word(passage, filler)[1] for filler in items[at].fillers]
                values = {
                    "logit": logits[pieces].numpy(),
                    "probability": logits.softmax(-1)[pieces].numpy(),
                }
                readings[at] = Reading(values, batch.alternatives[row], batch.notes[row])
        return [readings[at] for at in range(len(items))]


class Similarity(MaskedWord):
    """Cosines between the sentence with the filler and with each best word (paper, 3.1.2)."""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.filled_pass import filled_pass

        masked = super().read(items)
        sentences = [
            replace(
                item.within(Context.SENTENCE),
                fillers=(*item.fillers, *(word.text for word in reading.alternatives)),
            )
            for item, reading in zip(items, masked, strict=True)
        ]
        readings = []
        for item, best, one in zip(
            items, masked, filled_pass(self.encoder, sentences), strict=True
        ):
            lengths = np.linalg.norm(one.embedding, axis=1, keepdims=True).clip(min=1e-12)
            fillers, words = np.split(one.embedding / lengths, [len(item.fillers)])
            cosines = fillers @ words.T
            values = {
                "top1-similarity": cosines[:, 0],
                "weighted-similarity": cosines @ [word.probability for word in best.alternatives],
                "max-similarity": cosines.max(1),
            }
            readings.append(replace(best, values=values))
        return readings


class FilledText(CheckpointSource):
    """The filled text's embedding, ELECTRA's suspicion and the version score."""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.filled_pass import filled_pass

        readings = []
        for one in filled_pass(self.encoder, items):
            found = {"embedding": one.embedding, "replaced": one.replaced, "version": one.version}
            values = {measure: rows for measure, rows in found.items() if rows is not None}
            readings.append(Reading(values, notes=one.notes))
        return readings
