"""`clozeplaus backup` and `clozeplaus restore`."""

from pathlib import Path
from typing import Annotated

import typer


def backup(
    out: Annotated[
        Path | None, typer.Option(help="A new file.", show_default="in backups/ in the data folder")
    ] = None,
) -> None:
    """Copy every study into one SQLite file. Prints its path. The app may be running."""
    from clozeplaus.store.db import backups

    print(backups.back_up(out))


def restore(file: Annotated[Path, typer.Argument(help="A file made by `backup`.")]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from clozeplaus.store.db import backups

    backups.restore(file)
    print(f"Restored {file}.")
