"""Bringing a database to the current schema, after a backup."""

from filelock import FileLock
from sqlalchemy import Connection, Engine, func, inspect, select

from clozeplaus.errors import StoreError
from clozeplaus.store.db import copies, engines, revisions
from clozeplaus.store.schema.base import metadata

_POSTGRES_LOCK = int.from_bytes(b"clozepl")


def to_latest(engine: Engine) -> None:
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
                copies.back_up(engine, copies.dated_path(f"before-upgrade-from-{revision}"))
            revisions.migrate(connection, "head")


def _is_behind(connection: Connection) -> bool:
    revision = revisions.current(connection)
    if revision is None and set(inspect(connection).get_table_names()) & set(metadata.tables):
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
