"""Consistent copies of a database. A backup of either kind of database is a SQLite file."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, func, select

from clozeplaus import settings
from clozeplaus.errors import InputError, StoreError
from clozeplaus.store import schema
from clozeplaus.store.db import engines, revisions
from clozeplaus.store.schema import rater_tables, study_tables

_ROWS_AT_ONCE = 10_000


def dated_path(label: str) -> Path:
    return settings.current().home / "backups" / f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"


def back_up(source: Engine, path: Path) -> None:
    """Copy one moment of `source` while others write to it. `path` appears whole or not at all."""
    if path.exists():
        raise InputError(f"{path} exists already. Give the backup a new file name.")
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode=0o600)  # it holds the raters' links
        if engines.is_sqlite(source.url):
            _copy_file(Path(str(source.url.database)), partial)
        else:
            _copy_postgres(source, partial)
        partial.replace(path)
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(
            f"Cannot write the backup {path}: {getattr(error, 'strerror', error)}. Free some "
            "space, or make its folder writable."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def restore(path: Path, target: Engine) -> None:
    """Fill a database that has no studies from a backup, which stays as it is."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a file made by `clozeplaus backup`.")
    scratch = dated_path(".restoring")
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        _copy_file(path, scratch)
        with _opened(scratch) as source, revisions.migrating(source) as old:
            if revisions.current(old) is None:
                raise InputError(f"{path} is not a backup. Give one made by `clozeplaus backup`.")
            revisions.migrate(old, "head")
            with engines.explained(target.url), engines.transaction(target, write=True) as new:
                _fill_empty(old, new)
    finally:
        scratch.unlink(missing_ok=True)


def _fill_empty(old: Connection, new: Connection) -> None:
    if new.scalar(select(func.count()).select_from(study_tables.studies)):
        raise InputError(
            f"{engines.describe(new.engine.url)} has studies already. Restore into an empty "
            "database: set CLOZEPLAUS_HOME or CLOZEPLAUS_DATABASE_URL to a new one."
        )
    new.execute(rater_tables.sightings.delete())
    _copy_rows(schema.metadata, old, new)
    if not engines.is_sqlite(new.engine.url):
        for table in schema.metadata.sorted_tables:
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                new.execute(select(func.setval(sequence, func.max(table.c.id))))


def _copy_file(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(source, timeout=engines.WAIT_SECONDS)) as old,
        closing(sqlite3.connect(target)) as new,
    ):
        try:
            old.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")  # one file, which opens read-only too
            sound = new.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        except sqlite3.OperationalError:
            raise  # the disk's fault, not the source's
        except sqlite3.DatabaseError:
            sound = False
    if not sound:
        raise StoreError(f"{source} is damaged or is not a database. Use an earlier backup.")


def _copy_postgres(source: Engine, path: Path) -> None:
    with (
        engines.transaction(source, write=False) as old,
        _opened(path) as target,
        revisions.migrating(target) as new,
    ):
        # Before a migration the tables are not yet those of schema.py.
        revisions.migrate(new, str(revisions.current(old)))
        tables = MetaData()
        tables.reflect(new, only=lambda name, _: name != "alembic_version")
        _copy_rows(tables, old, new)


def _copy_rows(tables: MetaData, old: Connection, new: Connection) -> None:
    for table in tables.sorted_tables:
        rows = old.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for part in rows.partitions():
            new.execute(table.insert(), [row._asdict() for row in part])


@contextmanager
def _opened(path: Path) -> Iterator[Engine]:
    engine = engines.connect(engines.sqlite_url(path))
    try:
        yield engine
    finally:
        engine.dispose()
