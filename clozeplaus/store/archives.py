"""A whole study in one file: a gzipped SQLite database that holds only that study.

So the migrations that upgrade a database also upgrade an archive from an earlier release.
"""

import gzip
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, exc, func, select

from clozeplaus.errors import InputError, StoreError
from clozeplaus.progress import Progress
from clozeplaus.store import study_copy, study_models
from clozeplaus.store.db import engines, revisions
from clozeplaus.store.db.database import reading, writing
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import Study, record
from clozeplaus.store.schema import score_tables
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.rater_tables import raters, ratings
from clozeplaus.store.schema.study_tables import studies

MAX_UNPACKED_BYTES = 4_000_000_000
_CHUNK = 1 << 20
_NOT_AN_ARCHIVE = "It is damaged, or is not a .study file. Export the study again."


@dataclass(frozen=True)
class Archive:
    """An opened archive. `models` are the ones that its study has chosen."""

    study: Study
    items: int
    raters: int
    ratings: int
    models: list[str]
    connection: Connection


def write(study_id: int, file: BinaryIO, progress: Progress) -> None:
    with _scratch_file() as path:
        with reading() as source, _opened(path) as target:
            revisions.migrate(target, "head")
            study_copy.copy(source, study_id, target, {}, _reporting(progress, "Writing the study"))
        with path.open("rb") as plain, gzip.GzipFile("", "wb", 3, file) as packed:
            shutil.copyfileobj(plain, packed, _CHUNK)


@contextmanager
def opened(file: BinaryIO) -> Iterator[Archive]:
    with _scratch_file() as path:
        _unpack(file, path)
        try:
            with _opened(path) as connection:
                yield _read(connection)
        except (exc.SQLAlchemyError, sqlite3.Error, ValueError, LookupError, TypeError) as error:
            raise InputError(_NOT_AN_ARCHIVE) from error


def restore(archive: Archive, name: str, unchosen: list[str], progress: Progress) -> bool:
    """As a new study; False if the name is taken. The `unchosen` models keep only their scores."""
    names = {"name": name, "name_key": name_key(name)}
    with writing() as target:
        if target.scalar(select(studies.c.id).filter_by(name_key=names["name_key"])):
            return False
        report = _reporting(progress, "Restoring the study")
        study_id = study_copy.copy(archive.connection, archive.study.id, target, names, report)
        study_models.unlist(target, study_id, unchosen)
    return True


def _reporting(progress: Progress, label: str) -> Callable[[int, int], None]:
    """A small study is over in a blink."""
    return lambda done, total: progress(label, done, total) if total > 10_000 else None


def _read(connection: Connection) -> Archive:
    is_sound = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
    try:
        if not is_sound or revisions.current(connection) is None:
            raise InputError(_NOT_AN_ARCHIVE)
    except StoreError as error:
        raise InputError("It comes from a newer clozeplaus. Upgrade to restore it.") from error
    revisions.migrate(connection, "head")
    study = record(Study, connection.execute(select(studies)).one())
    counts = (
        connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (items, raters, ratings)
    )
    chosen = select(score_tables.study_models.c.model).filter_by(
        role=study_models.Role.CHOSEN.value
    )
    item_count, rater_count, rating_count = counts
    models = list(connection.scalars(chosen))
    return Archive(study, item_count, rater_count, rating_count, models, connection)


def _unpack(file: BinaryIO, path: Path) -> None:
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed, path.open("wb") as plain:
            for chunk in iter(partial(packed.read, _CHUNK), b""):
                if plain.tell() == 0 and not chunk.startswith(b"SQLite format 3"):
                    raise InputError(_NOT_AN_ARCHIVE)
                if plain.tell() > MAX_UNPACKED_BYTES:
                    raise InputError(f"It unpacks to over {MAX_UNPACKED_BYTES:,} bytes, the limit.")
                plain.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(_NOT_AN_ARCHIVE) from error


@contextmanager
def _scratch_file() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="clozeplaus-") as folder:
            yield Path(folder) / "study.db"
    except OSError as error:
        raise StoreError(
            f"Cannot write the study’s file: {error.strerror}. Free some space, also in "
            f"{tempfile.gettempdir()}."
        ) from error


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    engine = engines.connect(engines.sqlite_url(path))
    try:
        with revisions.migrating(engine) as connection:
            yield connection
    finally:
        engine.dispose()
