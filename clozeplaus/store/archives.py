"""A whole study in one file: a gzipped SQLite database that holds only that study.

So the migrations that upgrade a database also upgrade an archive from an earlier release.
"""

import gzip
import secrets
import shutil
import sqlite3
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError
from sqlalchemy import Column, ColumnElement, Connection, Table, bindparam, exc, func, select

from clozeplaus.errors import InputError, StoreError
from clozeplaus.names import name_key
from clozeplaus.progress import Progress
from clozeplaus.store import erasure, schema, scores
from clozeplaus.store.db import backups, engines, revisions
from clozeplaus.store.db.database import reading, upsert, writing
from clozeplaus.store.records import Study, record
from clozeplaus.store.schema import items, metadata, raters, ratings, sightings, studies

MAX_UNPACKED_BYTES = 4_000_000_000
NAME_TAKEN = "There is a study “{}” already. Choose another name."
_CHUNK = 1 << 20
_ROWS_AT_ONCE = 10_000
_NOT_AN_ARCHIVE = "It is damaged, or is not a .study file. Export the study again."
# They hold ways into the study, which no copy of it inherits.
_NOT_ARCHIVED = ("visitors", "rooms")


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
            copy_id = _copy(source, study_id, target, {}, _reporting(progress, "Writing the study"))
            erasure.carry_over(source, target, copy_id)
        with path.open("rb") as plain, gzip.GzipFile("", "wb", 3, file) as packed:
            shutil.copyfileobj(plain, packed, _CHUNK)


@contextmanager
def opened(file: BinaryIO) -> Iterator[Archive]:
    with _scratch_file() as path:
        _unpack(file, path)
        _check(path)
        with _opened(path) as connection:
            revisions.migrate(connection, "head")
            yield _read(connection)


def restore(archive: Archive, name: str, unchosen: list[str], progress: Progress) -> int:
    """As a new study. Returns how many of its raters stay erased.

    The `unchosen` models keep only their scores.
    """
    names = {"name": name, "name_key": name_key(name)}
    with writing() as target:
        if target.scalar(select(studies.c.id).filter_by(name_key=names["name_key"])):
            raise InputError(NAME_TAKEN.format(name))
        report = _reporting(progress, "Restoring the study")
        study_id = _copy(archive.connection, archive.study.id, target, names, report)
        scores.unlist(target, study_id, unchosen)
        return erasure.carry_over(archive.connection, target, study_id)


def _reporting(progress: Progress, label: str) -> Callable[[int, int], None]:
    """A small study is over in a blink."""
    return lambda done, total: progress(label, done, total) if total > 10_000 else None


def _check(path: Path) -> None:
    """Refuse a file that is not a sound database of one study. A later failure is our own."""
    try:
        with _opened(path) as connection:
            run = connection.exec_driver_sql
            is_sound = run("PRAGMA quick_check(1)").scalar() == "ok"
            is_sound = is_sound and run("PRAGMA foreign_key_check").first() is None
            is_sound = is_sound and run("SELECT count(*) FROM studies").scalar() == 1
            columns = _columns(connection)
            try:
                revision = revisions.current(connection)
            except StoreError as error:
                raise InputError(
                    "It comes from a newer clozeplaus. Upgrade to restore it."
                ) from error
    except (exc.DatabaseError, sqlite3.DatabaseError) as error:
        raise InputError(_NOT_AN_ARCHIVE) from error
    if not is_sound or revision is None:
        raise InputError(_NOT_AN_ARCHIVE)
    with _opened(path.with_name("empty.db")) as empty:
        revisions.migrate(empty, revision)
        if columns != _columns(empty):
            raise InputError(_NOT_AN_ARCHIVE)


def _columns(connection: Connection) -> set[tuple[str, str]]:
    query = (
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"
    )
    return {(row[0], row[1]) for row in connection.exec_driver_sql(query)}


def _read(connection: Connection) -> Archive:
    try:
        study = record(Study, connection.execute(select(studies)).one())
    except ValidationError as error:
        raise InputError(_NOT_AN_ARCHIVE) from error
    counts = (
        connection.scalar(select(func.count()).select_from(rows)) or 0
        for rows in (select(items).filter_by(replaced_by=None).subquery(), raters, ratings)
    )
    chosen = select(schema.study_models.c.model).filter_by(role=scores.Role.CHOSEN.value)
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
        with backups.scratch_folder() as folder:
            yield Path(folder) / "study.db"
    except OSError as error:
        raise _unwritable(error.strerror) from error


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    engine = engines.connect(engines.sqlite_url(path))
    try:
        with revisions.migrating(engine) as connection:
            yield connection
    except exc.OperationalError as error:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise _unwritable("the disk is full or failing") from error
        raise
    finally:
        engine.dispose()


def _unwritable(cause: str | None) -> InputError:
    return InputError(
        f"Cannot write the study’s file: {cause}. Free some space, also in the data folder."
    )


def _copy(
    source: Connection,
    study_id: int,
    target: Connection,
    changes: Mapping[str, object],
    progress: Callable[[int, int], None],
) -> int:
    """Return the copy's id. `changes` are set on its row of `studies`.

    The tables are found through their foreign keys, so a new one is copied without a change here.
    Every link gets a new token, so that neither study can be reached by the other's links.
    """
    study = source.execute(select(studies).filter_by(id=study_id)).one()._asdict()
    study |= {"open_token": _renewed(study["open_token"]), "scoring_until": None, **changes}
    del study["id"]
    copy_id: int = target.execute(studies.insert().returning(studies.c.id), study).scalar_one()
    new_ids = {studies: _IdMap(array("q", [study_id]), array("q", [copy_id]))}
    tables = [table for table in metadata.sorted_tables if _references(table)]
    tables = [table for table in tables if table.name not in _NOT_ARCHIVED]
    total = sum(_count(source, table, study_id) for table in tables)
    done = 0
    for table in tables:
        references = [(column.name, new_ids[parent]) for column, parent in _references(table)]
        query = select(table).where(_of_study(table, study_id)).order_by(*table.primary_key)
        for part in source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
            target.execute(table.insert(), [_moved(row._asdict(), references) for row in part])
            done += len(part)
            progress(done, total)
        if "id" in table.c:
            new_ids[table] = _IdMap(_ids(source, table, study_id), _ids(target, table, copy_id))
    _relink_earlier_wordings(target, copy_id, new_ids[items])
    _copy_sightings(source, study_id, target)
    return copy_id


class _IdMap:
    """Rows are copied in the order of their ids, so the nth old id became the nth new one."""

    def __init__(self, old: "array[int]", new: "array[int]") -> None:
        self._old, self._new = old, new

    def __getitem__(self, old: int) -> int:
        at = bisect_left(self._old, old)
        if at == len(self._old) or self._old[at] != old:
            raise InputError("The study refers to rows that it does not hold.")
        return self._new[at]


def _references(table: Table) -> list[tuple[Column[Any], Table]]:
    return [(column, key.column.table) for column in table.c for key in column.foreign_keys]


def _of_study(table: Table, study_id: int) -> ColumnElement[bool]:
    column, parent = next(pair for pair in _references(table) if not pair[0].nullable)
    if parent is studies:
        return column == study_id
    return column.in_(select(parent.c.id).where(_of_study(parent, study_id)))


def _count(connection: Connection, table: Table, study_id: int) -> int:
    query = select(func.count()).select_from(table).where(_of_study(table, study_id))
    return connection.scalar(query) or 0


def _ids(connection: Connection, table: Table, study_id: int) -> "array[int]":
    query = select(table.c.id).where(_of_study(table, study_id)).order_by(table.c.id)
    return array("q", connection.scalars(query.execution_options(yield_per=_ROWS_AT_ONCE)))


def _moved(row: dict[str, Any], references: list[tuple[str, _IdMap]]) -> dict[str, Any]:
    row.pop("id", None)
    for name, new_ids in references:
        if row[name] is not None:
            row[name] = new_ids[row[name]]
    if "token" in row:
        row["token"] = _renewed(row["token"])
    return row


def _renewed(token: str | None) -> str | None:
    return token and secrets.token_hex(16)


def _relink_earlier_wordings(target: Connection, copy_id: int, new_ids: _IdMap) -> None:
    """`replaced_by` is an item's id, but not a foreign key."""
    earlier = select(items.c.id, items.c.replaced_by).filter_by(study_id=copy_id)
    rows = target.execute(earlier.where(items.c.replaced_by.is_not(None)))
    if links := [{"item": row.id, "replaced_by": new_ids[row.replaced_by]} for row in rows]:
        target.execute(items.update().where(items.c.id == bindparam("item")), links)


def _copy_sightings(source: Connection, study_id: int, target: Connection) -> None:
    """They belong to no study, but decide whether these raters' next ratings are blind."""
    query = select(sightings).where(
        sightings.c.name_key.in_(select(raters.c.name_key).filter_by(study_id=study_id)),
        sightings.c.sentence_key.in_(select(items.c.sentence_key).filter_by(study_id=study_id)),
    )
    if rows := [row._asdict() for row in source.execute(query)]:
        target.execute(upsert(target, sightings).on_conflict_do_nothing(), rows)
