"""Backups, restoring one, and the upgrade that makes one first. A backup is a SQLite file."""

import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, MetaData, create_engine, func, inspect, select

from clozeplaus import settings
from clozeplaus.errors import InputError, StoreError
from clozeplaus.store import schema
from clozeplaus.store.db import engines, revisions
from clozeplaus.store.schema import erasures, sightings, sign_outs, studies

_AUTOMATIC = "before-upgrade-from-"
_SCRATCH = ".scratch-"
_ROWS_AT_ONCE = 10_000
_POSTGRES_LOCK = int.from_bytes(b"clozepl")


def back_up(path: Path | None = None) -> Path:
    """Write one SQLite file, by default a dated one in the data folder."""
    url = engines.configured_url()
    if engines.is_sqlite(url) and not Path(str(url.database)).exists():
        raise InputError(f"{engines.describe(url)} does not exist. Check CLOZEPLAUS_HOME.")
    path = path or _dated_path("clozeplaus")
    with engines.explained(url), opened(url) as engine:
        upgrade(engine)
        _write(engine, path)
    return path


def restore(path: Path, each_study: Callable[[Connection, int], object]) -> None:
    """Fill a database that has no studies from a backup, which stays as it is.

    `each_study` is called with each restored study's id, before the commit.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a file made by `clozeplaus backup`.")
    url = engines.configured_url()
    with engines.explained(engines.sqlite_url(path)), _scratch_copy(path) as old:
        if revisions.current(old) is None:
            raise InputError(f"{path} is not a backup. Give one made by `clozeplaus backup`.")
        revisions.migrate(old, "head")
        with engines.explained(url), opened(url) as target:
            upgrade(target)
            with engines.transaction(target, write=True) as new:
                _fill_empty(old, new)
                for study_id in new.scalars(select(studies.c.id)).all():
                    each_study(new, study_id)


def upgrade(engine: Engine) -> None:
    """Bring the database to the present schema, after a backup."""
    with engines.transaction(engine, write=False) as connection:
        behind = _is_behind(connection)
    if engines.is_sqlite(engine.url):
        _use_write_ahead_log(engine)
    if not behind:
        return
    with revisions.migrating(engine) as connection:
        if not engines.is_sqlite(engine.url):
            connection.execute(select(func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        # Another process may have done it while this one waited for the lock.
        if _is_behind(connection):
            if revision := revisions.current(connection):
                _write(engine, _dated_path(f"{_AUTOMATIC}{revision}"))
            revisions.migrate(connection, "head")


def kept() -> list[Path]:
    """The backups in the data folder."""
    return sorted(_folder().glob("*.db"))


def is_automatic(path: Path) -> bool:
    return path.name.startswith(_AUTOMATIC)


def scratch_folder() -> TemporaryDirectory[str]:
    """For a temporary copy of a study. It is in the data folder, where erasure finds it."""
    home = settings.current().home
    home.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(prefix=_SCRATCH, dir=home)


def remove_temporary() -> None:
    """The scratch folders, and what a killed backup or restore has left."""
    for folder in settings.current().home.glob(f"{_SCRATCH}*"):
        shutil.rmtree(folder, ignore_errors=True)
    for pattern in (".restoring-*", ".*.partial*"):
        for path in _folder().glob(pattern):
            with suppress(OSError):
                path.unlink()


@contextmanager
def opened(url: URL) -> Iterator[Engine]:
    engine = engines.connect(url)
    try:
        yield engine
    finally:
        engine.dispose()


def _folder() -> Path:
    return settings.current().home / "backups"


def _dated_path(label: str) -> Path:
    return _folder() / f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"


def _write(source: Engine, path: Path) -> None:
    """Copy one moment of `source` while others write to it. `path` appears whole or not at all."""
    if path.exists():
        raise InputError(f"{path} exists already. Give the backup a new file name.")
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode=0o600)  # it holds the raters' links
        if engines.is_sqlite(source.url):
            with closing(sqlite3.connect(partial)) as new:
                _copy_file(Path(str(source.url.database)), new)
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


@contextmanager
def _scratch_copy(path: Path) -> Iterator[Connection]:
    """In a database with no name, which SQLite leaves nowhere even if the process is killed."""
    with closing(sqlite3.connect("", isolation_level=None)) as scratch:
        _copy_file(path, scratch)
        with revisions.migrating(create_engine("sqlite://", creator=lambda: scratch)) as connection:
            yield connection


def _fill_empty(old: Connection, new: Connection) -> None:
    if new.scalar(select(func.count()).select_from(studies)):
        raise InputError(
            f"{engines.describe(new.engine.url)} has studies already. Restore into an empty "
            "database: set CLOZEPLAUS_HOME or CLOZEPLAUS_DATABASE_URL to a new one."
        )
    for table in sightings, sign_outs, erasures:  # they outlast studies, and join the backup's
        if rows := [row._asdict() for row in new.execute(select(table))]:
            old.execute(table.insert().prefix_with("OR REPLACE"), rows)
            new.execute(table.delete())
    _copy_rows(schema.metadata, old, new)
    if not engines.is_sqlite(new.engine.url):
        for table in schema.metadata.sorted_tables:
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                new.execute(select(func.setval(sequence, func.max(table.c.id))))


def _copy_file(source: Path, new: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(source, timeout=engines.WAIT_SECONDS)) as old:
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
        opened(engines.sqlite_url(path)) as target,
        revisions.migrating(target) as new,
    ):
        # Before a migration the tables are not yet those of `schema`.
        revisions.migrate(new, str(revisions.current(old)))
        tables = MetaData()
        tables.reflect(new, only=lambda name, _: name != "alembic_version")
        _copy_rows(tables, old, new)


def _copy_rows(tables: MetaData, old: Connection, new: Connection) -> None:
    for table in tables.sorted_tables:
        rows = old.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for part in rows.partitions():
            new.execute(table.insert(), [row._asdict() for row in part])


def _is_behind(connection: Connection) -> bool:
    revision = revisions.current(connection)
    if revision is None and set(inspect(connection).get_table_names()) & set(
        schema.metadata.tables
    ):
        raise StoreError(
            f"{engines.describe(connection.engine.url)} holds another program's tables, and was "
            "left as it is. Give clozeplaus an empty database."
        )
    return revision != revisions.known()[0]


def _use_write_ahead_log(engine: Engine) -> None:
    """So that readers and the writer never wait for each other."""
    with engine.connect() as connection:
        if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
            # The switch does not wait for a busy file, so processes that start together queue here.
            with FileLock(f"{engine.url.database}.lock"):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
