"""`clozeplaus study report`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole

if TYPE_CHECKING:
    from clozeplaus.report.figures import Report


def report(
    name: Annotated[str, typer.Argument(help="The study.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(help="Also write the report (.html) or the fillers’ figures (.csv)."),
    ] = None,
    rater: Annotated[list[str] | None, typer.Option(help="Only this rater; repeatable.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind; repeatable.")] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Only blind ratings.")] = False,
    score: Annotated[bool, typer.Option(help="First score the items that lack scores.")] = True,
) -> None:
    """Say which model agrees best with a study's raters, and how sure that is."""
    from clozeplaus.report import figures, tables
    from clozeplaus.studies import data

    if out and out.suffix.lower() not in (".html", ".csv"):
        raise InputError(f"Cannot write a report as {out.name}. End the name in .html or .csv.")
    if score:
        _score(name)
    filters = figures.Filters(tuple(rater or ()), tuple(kind or ()), blind)
    built = figures.build(data.load(name), filters)
    if out:
        from clozeplaus.report.document import to_html

        write_whole(out, tables.to_csv(built) if out.suffix.lower() == ".csv" else to_html(built))
    if as_json:
        print(json.dumps(tables.to_json(built), indent=2, allow_nan=False))
    else:
        _print(built)


def _score(name: str) -> None:
    """The raters' figures need no model, so a failure here is only a warning."""
    from clozeplaus.studies.scoring_jobs import score_study

    try:
        with progress_bars() as progress:
            failures = score_study(name, progress)
    except ModelError as error:
        warn(str(error))
    else:
        for model, reason in failures.items():
            warn(f"{model} did not answer. {reason}")


def _print(built: "Report") -> None:
    from clozeplaus.report import tables, wording

    def section(sentences: list[str], table: tables.Table | None = None) -> None:
        print("\n".join(filter(None, sentences)), end="\n\n")
        if table and table.rows:
            print_table(table.header, table.rows)
            print()

    opening = [*wording.headline(built), wording.scope(built), *wording.cautions(built)]
    section(opening, tables.models(built))
    section([wording.yardstick(built), wording.reliability(built)])
    if built.gold:
        section([wording.gold(built), wording.GOLD], tables.gold(built))
