"""How frequent the word before the blank, the filler and the word after are together (3.1.4)."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from clozeplaus.errors import ModelError
from clozeplaus.files import read_lines
from clozeplaus.items import BLANK, Item
from clozeplaus.models import resources
from clozeplaus.models.contract import Reading, Source, Status
from clozeplaus.models.signals.terms import words
from clozeplaus.models.table import GOOGLE_BOOKS, OFFLINE_NGRAMS
from clozeplaus.models.transformer import checkpoints
from clozeplaus.models.trigrams import probability

# So that 1,000 and 1 000 are never split, a tab wins and a comma after a digit does not separate.
_COUNTED = re.compile(r'(.*\t *|[^\t]*(?:[ ;]|(?<!\d),))"?(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)')
_LABELS = {OFFLINE_NGRAMS: "CMU's offline trigram model", GOOGLE_BOOKS: "Google Books"}
_BYTES_A_PHRASE = 150


class Ngrams(Source):
    """The source is `offline`, a server that answers as Google Books does, or a counts file."""

    batch_size = 32

    def status(self) -> Status:
        if self._file and not self._file.is_file():
            return Status(False, problem=f"There is no counts file {self._file}. Check the path.")
        return Status()

    def obtain(self) -> None:
        if problem := self.status().problem:
            raise ModelError(problem)

    def revision(self) -> str:
        present = self._file and self._file.is_file()
        return (
            checkpoints.revision_of(self.signal.source, Path(self.signal.source)) if present else ""
        )

    def read(self, items: Sequence[Item]) -> list[Reading]:
        phrases = [phrase(item, filler) for item in items for filler in item.fillers]
        found = iter(frequencies(self.signal.source, phrases))
        return [Reading({"ngram": np.array([next(found) for _ in item.fillers])}) for item in items]

    @property
    def label(self) -> str:
        return _LABELS.get(self.signal.source, super().label)

    @property
    def is_remote(self) -> bool:
        return _is_url(self.signal.source)

    @property
    def _file(self) -> Path | None:
        source = self.signal.source
        return None if source == OFFLINE_NGRAMS or self.is_remote else Path(source)


def phrase(item: Item, filler: str) -> str:
    """Empty, and so never seen, when the filler holds no word."""
    before, _, after = item.sentence.partition(BLANK)
    own = words(filler)
    return " ".join([*words(before)[-1:], *own, *words(after)[:1]]) if own else ""


def frequencies(source: str, phrases: Sequence[str]) -> list[float]:
    if source == OFFLINE_NGRAMS:
        return [probability(one.replace("-", " ").split()) for one in phrases]
    if _is_url(source):
        from clozeplaus.models.signals import google_books

        return google_books.frequencies(source, phrases)
    path = Path(source)
    key = ("counts", path, path.stat().st_mtime_ns)
    counts = resources.resident(key, partial(_counts, path), lambda one: _BYTES_A_PHRASE * len(one))
    return [counts.get(one, 0.0) for one in phrases]


def _is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _counts(path: Path) -> dict[str, float]:
    """Lines of a phrase and then its count."""
    counts: dict[str, float] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.strip().rstrip(',;\t"')):
            continue
        if not (found := _COUNTED.fullmatch(line)):
            raise ModelError(f"{path}, line {number}: expected a phrase, a tab and a count.")
        if key := " ".join(words(found[1])):
            counts[key] = counts.get(key, 0.0) + float(found[2])
    if not counts:
        raise ModelError(f"{path} holds no phrases with counts.")
    return counts
