"""Arrays kept on disk, so that slow work resumes and is never done twice."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Iterable, Mapping
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.items import Item
from clozeplaus.models.contract import Reading
from clozeplaus.results import Alternative

Arrays = dict[str, NDArray[Any]]


class DiskCache:
    """`identity` must name everything, other than the key, that the arrays depend on."""

    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._path = settings.current().home / "cache" / "signals.sqlite"

    def __enter__(self) -> Self:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = sqlite3.connect(self._path, timeout=60)
            self._file.execute("CREATE TABLE IF NOT EXISTS arrays (key PRIMARY KEY, content)")
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._file.close()
        if isinstance(error, sqlite3.Error):
            raise self._failure(error) from error

    def get(self, key: str) -> Arrays | None:
        query = "SELECT content FROM arrays WHERE key = ?"
        row = self._file.execute(query, (self._digest(key),)).fetchone()
        if row is None:
            return None
        stream = io.BytesIO(row[0])
        return {name: np.load(stream) for name in np.load(stream).tolist()}

    def put(self, entries: Mapping[str, Arrays]) -> None:
        rows = []
        for key, arrays in entries.items():
            stream = io.BytesIO()
            for array in (np.array([str(name) for name in arrays]), *arrays.values()):
                np.save(stream, array, allow_pickle=False)
            rows.append((self._digest(key), stream.getvalue()))
        with self._file:
            self._file.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?)", rows)

    def _digest(self, key: str) -> bytes:
        return hashlib.sha256(f"{self._identity}\0{key}".encode()).digest()

    def _failure(self, error: BaseException) -> ModelError:
        return ModelError(
            f"Cannot use the cache {self._path}: {error}. Free some space, or delete the file."
        )


class ReadingCache(DiskCache):
    """One source's readings, by the items' text."""

    def readings(self, items: Iterable[Item]) -> dict[Item, Reading]:
        return {item: _reading(arrays) for item in items if (arrays := self.get(repr(item)))}

    def keep(self, readings: Mapping[Item, Reading]) -> None:
        self.put({repr(item): _arrays(reading) for item, reading in readings.items()})


def _arrays(reading: Reading) -> Arrays:
    """The values by measure; the rest as JSON under the empty name, which no measure has."""
    alternatives = [(one.text, one.probability) for one in reading.alternatives]
    return {**reading.values, "": np.array(json.dumps([alternatives, reading.notes]))}


def _reading(arrays: Arrays) -> Reading:
    alternatives, notes = json.loads(str(arrays.pop("")))
    return Reading(arrays, tuple(Alternative(*one) for one in alternatives), tuple(notes))
