"""Backing up and restoring this process's database."""

from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.store.db import copies, database, engines


def back_up(path: Path | None = None) -> Path:
    """Write one SQLite file, by default a dated one in the data folder."""
    url = engines.configured_url()
    if engines.is_sqlite(url) and not Path(str(url.database)).exists():
        raise InputError(f"{engines.describe(url)} does not exist. Check CLOZEPLAUS_HOME.")
    path = path or copies.dated_path("clozeplaus")
    with engines.explained(url):
        copies.back_up(database.engine(), path)
    return path


def restore(path: Path) -> None:
    target = database.engine()
    with engines.explained(engines.sqlite_url(path)):
        copies.restore(path, target)
