"""`clozeplaus study`: getting items and ratings into a study, and out."""

from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import warn
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole

Name = Annotated[str, typer.Argument(help="The study.")]


def add(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="A file of items.")] = None,
    examples: Annotated[bool, typer.Option("--examples", help="The bundled examples.")] = False,
    claire: Annotated[str | None, typer.Option(help="A sample of this split of CLAIRE.")] = None,
    count: Annotated[int, typer.Option(min=1, help="The size of the sample.")] = 50,
    seed: Annotated[int, typer.Option(help="Which sample.")] = 0,
    checks: Annotated[
        bool, typer.Option("--checks", help="As check items, with `gold` as the known answers.")
    ] = False,
) -> None:
    """Add items to a study. Those that it has already are passed over."""
    from clozeplaus.datasets import examples as bundled
    from clozeplaus.formats.items import read_items
    from clozeplaus.studies import imports, manage

    if [file is not None, examples, claire is not None].count(True) != 1:
        raise InputError("Give one source of items: a FILE, --examples or --claire SPLIT.")
    manage.find(name)
    if claire is not None:
        items = imports.claire_sample(claire, count, seed)
    else:
        items = read_items(file) if file else list(bundled.examples())
    print(manage.add_items(name, items, checks=checks))


def add_ratings(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A table with rater, item, filler and rating.")],
    blind: Annotated[
        bool, typer.Option("--blind/--not-blind", help="For rows with no `blind` column.")
    ] = True,
) -> None:
    """Add ratings that were collected elsewhere, or exported."""
    from clozeplaus.studies import imports

    print(imports.add_ratings(name, file, blind=blind))


def export(
    name: Name,
    out: Annotated[
        Path, typer.Option(help="A .csv, .xlsx or .jsonl file, or .zip for CLAIRE’s three files.")
    ],
) -> None:
    """Write the ratings and stored scores to a file."""
    from clozeplaus.studies import exports, scoring_jobs

    write_whole(out, exports.export(name, out.suffix))
    print(f"Wrote {out}")
    if out.suffix.lower() != exports.CLAIRE_SUFFIX and (left := scoring_jobs.unscored(name)):
        warn(f"Items without current scores: {left:,}. `clozeplaus study score` adds them.")


COMMANDS = (add, add_ratings, export)
