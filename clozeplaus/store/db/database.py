"""The one database of this process, opened and migrated on first use."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime

from sqlalchemy import URL, Connection, Engine, Table, select
from sqlalchemy.dialects import postgresql, sqlite

from clozeplaus.errors import InputError
from clozeplaus.store.db import backups, engines
from clozeplaus.store.records import Study, record
from clozeplaus.store.schema import studies

# By the name of the dialect, INSERTs that can take an ON CONFLICT clause.
INSERTS: dict[str, Callable[[Table], sqlite.Insert | postgresql.Insert]] = {
    "sqlite": sqlite.insert,
    "postgresql": postgresql.insert,
}

_engines: dict[URL, Engine] = {}
_opening = threading.Lock()
# SQLite's own wait is a sleep and a retry, in which a writer can lose its turn again and again.
_sqlite_writer = threading.Lock()
_LOG_WAIT_SECONDS = 2  # short, because writers wait as long


def engine() -> Engine:
    url = engines.configured_url()
    with _opening, engines.explained(url):
        if url not in _engines:
            opened = engines.connect(url)
            try:
                backups.upgrade(opened)
            finally:
                opened.dispose()
            _engines[url] = opened
        return _engines[url]


def has_one_writer() -> bool:
    """SQLite writes for one study at a time; PostgreSQL for several at once."""
    return engines.is_sqlite(engines.configured_url())


def close() -> None:
    """Close idle connections, which folds SQLite's log into its file. The next use reopens."""
    with _opening:
        while _engines:
            _engines.popitem()[1].dispose()


def empty_log() -> bool:
    """SQLite's log still holds deleted rows. False if a long read is using it, so that it stays."""
    opened = engine()
    if not engines.is_sqlite(opened.url):
        return True
    with _sqlite_writer, engines.explained(opened.url), opened.connect() as connection:
        connection.detach()  # so that the short wait does not go back into the pool
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * _LOG_WAIT_SECONDS}")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


@contextmanager
def reading() -> Iterator[Connection]:
    opened = engine()
    with engines.explained(opened.url), engines.transaction(opened, write=False) as connection:
        yield connection


@contextmanager
def writing() -> Iterator[Connection]:
    opened = engine()
    with (
        _sqlite_writer if engines.is_sqlite(opened.url) else nullcontext(),
        engines.explained(opened.url),
        engines.transaction(opened, write=True) as connection,
    ):
        yield connection


@contextmanager
def study_transaction(study_id: int) -> Iterator[tuple[Connection, Study]]:
    """Write to one study. Its writers go one at a time, across processes too."""
    with writing() as connection:
        yield connection, study_in(connection, study_id, lock=True)


def study_in(connection: Connection, study_id: int, *, lock: bool = False) -> Study:
    query = select(studies).where(studies.c.id == study_id)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise InputError("This study has been deleted. Choose another one.")
    return record(Study, row)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return INSERTS[connection.dialect.name](table)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
