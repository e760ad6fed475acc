"""GloVe word vectors, from the hub's archive or from a text file in their format."""

import io
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clozeplaus.errors import ModelError
from clozeplaus.files import read_lines
from clozeplaus.items import Item
from clozeplaus.models import resources
from clozeplaus.models.contract import Reading, Source, Status
from clozeplaus.models.signals.checkpoint import download_status
from clozeplaus.models.signals.terms import filled_texts, words
from clozeplaus.models.transformer import checkpoints, hub

_ARCHIVE = "glove.6B.zip"
_MEMBER = "glove.6B.300d.txt"

Vector = NDArray[np.float32]


class Glove(Source):
    def status(self) -> Status:
        return download_status(self.signal.source, on_disk=self._file() is not None)

    def obtain(self) -> None:
        source = self.signal.source
        if self._file():
            return
        if checkpoints.local_path(source):
            raise ModelError(f"There are no GloVe vectors at {source}. Check the path.")
        hub.download(source, _ARCHIVE, self.signal.revision, self.progress)

    def revision(self) -> str:
        path = self._file()
        return checkpoints.revision_of(self.signal.source, path) if path else ""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        path = self._file()
        assert path is not None
        return [
            Reading({"glove": np.array([mean_vector(path, text) for text in filled_texts(item)])})
            for item in items
        ]

    def _file(self) -> Path | None:
        return on_disk(self.signal.source, self.signal.revision)


def on_disk(source: str, revision: str) -> Path | None:
    place = checkpoints.local_path(source)
    if place is None:
        return hub.cached_file(source, _ARCHIVE, revision)
    return next((one for one in (place, place / _MEMBER, place / _ARCHIVE) if one.is_file()), None)


def mean_vector(path: Path, text: str) -> Vector:
    """The mean over known words, or zeros if there is none."""
    vectors = resources.resident(
        ("glove", path, path.stat().st_mtime_ns), partial(_load, path), _size
    )
    found = [vectors[word] for word in words(text) if word in vectors]
    return np.mean(found, axis=0) if found else np.zeros_like(next(iter(vectors.values())))


def _size(vectors: dict[str, Vector]) -> int:
    return sum(vector.nbytes for vector in vectors.values())


def _load(path: Path) -> dict[str, Vector]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive, archive.open(_MEMBER) as member:
            return _parse(path, io.TextIOWrapper(member, "utf-8"))
    return _parse(path, read_lines(path))


def _parse(path: Path, lines: Iterable[str]) -> dict[str, Vector]:
    vectors: dict[str, Vector] = {}
    width = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        width = width or len(line.split()) - 1
        # From the right: a few words of the larger GloVe files hold spaces.
        word, *numbers = line.strip(" \t\r\n").rsplit(" ", width)
        word = unicodedata.normalize("NFC", word)
        try:
            vectors[word] = np.array(numbers, dtype=np.float32).reshape(max(width, 2))
        except ValueError as error:
            raise ModelError(
                f"{path}, line {number}: expected a word and its vector, separated by spaces."
            ) from error
    if not vectors:
        raise ModelError(f"{path} holds no word vectors.")
    return vectors
