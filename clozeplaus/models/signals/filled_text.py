"""Signals of the filled text: its embedding, ELECTRA's suspicion and the version score."""

from collections.abc import Sequence

from clozeplaus.items import Item
from clozeplaus.models.contract import Reading
from clozeplaus.models.signals.checkpoint import CheckpointSource


class FilledText(CheckpointSource):
    def read(self, items: Sequence[Item]) -> list[Reading]:
        from clozeplaus.models.transformer.filled_pass import filled_pass

        readings = []
        for one in filled_pass(self.encoder, items):
            found = {"embedding": one.embedding, "replaced": one.replaced, "version": one.version}
            values = {measure: rows for measure, rows in found.items() if rows is not None}
            readings.append(Reading(values, notes=one.notes))
        return readings
