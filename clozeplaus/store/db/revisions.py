"""Alembic's revisions of the schema."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from clozeplaus.errors import StoreError
from clozeplaus.store.db import engines

FOLDER = Path(__file__).parent / "migrations"

_alembic = threading.Lock()  # Alembic keeps the running migration in module globals.


def known() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory(FOLDER).walk_revisions()]


def current(connection: Connection) -> str | None:
    """None for an empty database."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and revision not in known():
        raise StoreError(
            f"{engines.describe(connection.engine.url)} comes from a newer version of clozeplaus "
            f"(schema {revision}), and was left as it is. Upgrade clozeplaus to open it."
        )
    return revision


@contextmanager
def migrating(engine: Engine) -> Iterator[Connection]:
    """A write transaction in which tables may be rebuilt."""
    with engine.connect() as connection:
        if engines.is_sqlite(engine.url):
            # SQLite alters a table by copying and dropping it, and the drop would cascade.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
        connection.commit()


def migrate(connection: Connection, revision: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    with _alembic:
        command.upgrade(config, revision)
