"""Connections to SQLite and PostgreSQL that behave alike, and their faults in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from clozeplaus import settings
from clozeplaus.errors import InputError, StoreError

WAIT_SECONDS = 120
_RUNS_BEFORE_PREPARING = 5  # psycopg's default
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING

_FULL = "cannot be written: the disk is full or failing. Free some space, then try again"
_READ_ONLY = (
    "cannot be opened for writing. Make the file and its folder writable, or set CLOZEPLAUS_HOME "
    "to a folder that is"
)
_DAMAGED = (
    "is damaged, and was left as it is. Stop the app, move the file and any -wal and -shm files "
    "beside it to another folder, and run `clozeplaus restore BACKUP`"
)
_SQLITE_FAULTS = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "is held by another program. Close that program, then try again",
}
_POSTGRES_DISK_FULL = "53100"


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def configured_url() -> URL:
    current = settings.current()
    if not current.database_url:
        return sqlite_url(current.home / "clozeplaus.db")
    try:
        url = make_url(current.database_url)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return sqlite_url(Path(str(url.database)).absolute())
    raise InputError(
        "CLOZEPLAUS_DATABASE_URL is not understood. Write it as "
        "postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE, or unset it."
    )


def is_sqlite(url: URL) -> bool:
    return url.get_backend_name() == "sqlite"


def describe(url: URL) -> str:
    """For messages, so with no password."""
    if is_sqlite(url):
        return f"The database {url.database}"
    host = f" at {url.host}" if url.host else ""
    return f"The PostgreSQL database “{url.database}”{host}"


def _check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise StoreError(
            f"Studies need SQLite 3.35 or later, and this Python has {found}. Install a Python "
            "with a newer SQLite, or set CLOZEPLAUS_DATABASE_URL to a PostgreSQL database."
        )


def connect(url: URL) -> Engine:
    if is_sqlite(url):
        _check_sqlite_version()
        _make_private(Path(str(url.database)))
        # With no isolation level the driver starts no transaction of its own; `transaction` does.
        options = {"timeout": WAIT_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    driver_options = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "prepare_threshold": None}
    try:
        engine = create_engine(
            url,
            connect_args=driver_options,
            pool_pre_ping=True,
            pool_size=10,
            pool_timeout=WAIT_SECONDS,
            hide_parameters=True,
        )
    except ImportError as error:
        raise StoreError(
            "PostgreSQL needs a driver that is not installed. Run: pip install 'psycopg[binary]'"
        ) from error
    event.listen(engine, "connect", _prepare_statements_if_direct)
    return engine


def _make_private(path: Path) -> None:
    """SQLite gives the log that it makes the mode of the database."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():  # closing a file would end this process's locks on it
        path.touch(0o600)
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            file = Path(f"{path}{suffix}")
            file.chmod(file.stat().st_mode & 0o700)


def _prepare_statements_if_direct(connection: Any, _: object) -> None:
    """They halve the time of a press or an import, but fail behind a pooler such as PgBouncer.

    There each transaction may get another server process, so the pooler makes up a process id.
    """
    [real] = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if real == connection.info.backend_pid:
        connection.prepare_threshold = _RUNS_BEFORE_PREPARING


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")  # so that an erased participant leaves no bytes


@contextmanager
def transaction(engine: Engine, *, write: bool) -> Iterator[Connection]:
    """A reader sees one moment throughout. A writer commits on leaving."""
    with engine.connect() as connection:
        if is_sqlite(engine.url):
            # A read that turns into a write fails at once if another wrote meanwhile.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        elif not write:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection
        connection.commit()


@contextmanager
def explained(url: URL) -> Iterator[None]:
    """Turn a fault of the database or its disk into a `StoreError`."""
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError, sqlite3.Error, OSError) as error:
        cause = error.orig if isinstance(error, exc.DBAPIError) and error.orig else error
        raise StoreError(f"{describe(url)} {_fault(url, cause)}.") from error


def _fault(url: URL, cause: BaseException) -> str:
    detail = str(cause).strip().partition("\n")[0].rstrip(".")
    if isinstance(cause, OSError):
        return f"{_READ_ONLY} ({cause.strerror})"
    if is_sqlite(url):
        primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        unknown = f"gave an error ({detail}). Check that it is a clozeplaus database"
        return _SQLITE_FAULTS.get(primary_code, unknown)
    if getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL:
        return _FULL
    return (
        f"cannot be used ({detail}). Check that the server is running and that "
        "CLOZEPLAUS_DATABASE_URL is right, then try again"
    )
