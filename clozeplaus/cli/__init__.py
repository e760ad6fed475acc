"""The `clozeplaus` command. Commands import what they need inside, so that `--help` is quick."""

import sys

import typer

from clozeplaus.cli.check import check
from clozeplaus.errors import ClozeplausError

app = typer.Typer(
    help="Score fillers for a blank in a how-to instruction, and compare models with people.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(check)


def main() -> None:
    try:
        app()
    except ClozeplausError as error:
        print(f"clozeplaus: {error}", file=sys.stderr)
        sys.exit(2)
