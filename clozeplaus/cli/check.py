"""`clozeplaus check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import warn

_FIELDS = ("id", "title", "section", "previous", "sentence", "following", "fillers")


def check(
    file: Annotated[Path, typer.Argument(help="Items as CSV, TSV, xlsx, JSON or JSON Lines.")],
    everything: Annotated[bool, typer.Option("--all", help="Add kind and gold scores.")] = False,
) -> None:
    """Read an items file and print each item as a line of JSON. Loads no model."""
    from clozeplaus.formats.items import read_items

    fields = (*_FIELDS, "kind", "gold") if everything else _FIELDS
    for item in read_items(file, warn=warn):
        print(json.dumps({name: getattr(item, name) for name in fields}))
