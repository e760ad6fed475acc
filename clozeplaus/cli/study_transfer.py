"""`clozeplaus study`: getting items and ratings into a study, and out."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from clozeplaus.cli.console import printable, progress_bars, say, warn
from clozeplaus.cli.read_options import Columns, LastWord, NaEmpty
from clozeplaus.errors import InputError
from clozeplaus.files import writing_whole

if TYPE_CHECKING:
    from clozeplaus.studies.item_imports import ItemPlan

Name = Annotated[str, typer.Argument(help="The study.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done; write nothing.")]

_SHOWN = 10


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
    drop: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Leave this item out. --dry-run lists the items."),
    ] = None,
    corrections: Annotated[
        Literal["keep-ratings", "rate-again", "add", "skip"] | None,
        typer.Option(help="For an item with a stored one's id and nearly its text. Else it asks."),
    ] = None,
    column: Columns = None,
    last_word: LastWord = False,
    na_empty: NaEmpty = False,
    dry_run: DryRun = False,
) -> None:
    """Add items to a study. A file can also correct its items and add gold scores."""
    from clozeplaus.datasets import examples as bundled
    from clozeplaus.formats.items import read_item_file
    from clozeplaus.formats.options import ReadOptions, parse_columns
    from clozeplaus.studies import item_imports, manage

    if [file is not None, examples, claire is not None].count(True) != 1:
        raise InputError("Give one source of items: a FILE, --examples or --claire SPLIT.")
    study = manage.find(name)
    if file:
        options = ReadOptions(parse_columns(column), last_word, na_empty, study.scale)
        offer = item_imports.of_file(read_item_file(file, options=options))
    else:
        split = claire or ""
        sample = bundled.examples() if examples else item_imports.claire_sample(split, count, seed)
        offer = item_imports.rescaled(sample, study.scale)
    plan = item_imports.plan(name, offer.without(drop or ()), checks=checks)
    if dry_run:
        _list_new(plan, whole=not file)
    for note in plan.notes:
        warn(note)
    choice = item_imports.OnCorrection(_choice(plan, corrections, may_ask=not dry_run))
    _report(plan.summary(choice) if dry_run else item_imports.apply(plan, choice), dry_run)


def add_ratings(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A row a rating, or a row a rater.")],
    blind: Annotated[
        bool, typer.Option("--blind/--not-blind", help="For rows with no `blind` column.")
    ] = True,
    column: Columns = None,
    dry_run: DryRun = False,
) -> None:
    """Add ratings that were collected elsewhere, or exported."""
    from clozeplaus.formats.options import ReadOptions, parse_columns
    from clozeplaus.formats.rows import quoted
    from clozeplaus.studies import imports

    options = ReadOptions(parse_columns(column))
    report = imports.add_ratings(name, file, options=options, blind=blind, dry_run=dry_run)
    replaced = [
        f"{quoted(one.rater)} on {quoted(one.filler)} in item {quoted(one.item)}: "
        f"{one.new} replaces {one.stored}."
        for one in report.replaced
    ]
    for note in [*report.notes, *_first(replaced)]:
        warn(note)
    _report(str(report), dry_run)


def export(
    name: Name,
    out: Annotated[
        Path,
        typer.Option(
            help="A .csv, .xlsx or .jsonl table; .zip for CLAIRE’s three files; .study for the "
            "whole study, which `study restore` reads."
        ),
    ],
    rows: Annotated[
        Literal["ratings", "raters", "words"],
        typer.Option(help="A row for each rating, each rater, or each word that a rater typed."),
    ] = "ratings",
    pseudonyms: Annotated[
        bool, typer.Option("--pseudonyms", help="Numbers for names, and no Prolific ids.")
    ] = False,
) -> None:
    """Write the ratings, or the whole study, to a file. Stored scores go with them."""
    from clozeplaus.studies import exports, model_choice, scoring_jobs

    with progress_bars() as progress, writing_whole(out) as file:
        kind = exports.Rows(rows)
        exports.write(name, file, out.suffix, kind, pseudonyms=pseudonyms, progress=progress)
    say(f"Wrote {out}")
    if out.suffix.lower() in exports.TABLE_FORMATS and kind is exports.Rows.RATINGS:
        if left := scoring_jobs.unscored(name):
            warn(f"Items without scores: {left:,}. `clozeplaus study score` adds them.")
        for note in model_choice.notes(name):
            warn(note)


def restore(
    name: Annotated[str, typer.Argument(help="A name for the new study.")],
    file: Annotated[Path, typer.Argument(help="A .study file from `study export`.")],
    dry_run: DryRun = False,
) -> None:
    """Create a study from a .study file. It has all that the original had."""
    from clozeplaus.studies import restoring

    with progress_bars() as progress:
        restored = restoring.restore(name, file, dry_run=dry_run, progress=progress)
    for note in restored.notes:
        warn(note)
    _report(str(restored), dry_run)


def _list_new(plan: "ItemPlan", *, whole: bool) -> None:
    """A sample is listed whole, since the lead has no file in which to read it."""
    lines = [
        " | ".join(filter(None, (one.id, one.title, one.sentence, ", ".join(one.fillers))))
        for one in plan.new
    ]
    for line in lines if whole else _first(lines):
        print(printable(" ".join(line.split())), file=sys.stderr)


def _choice(plan: "ItemPlan", given: str | None, *, may_ask: bool) -> str:
    lines = [
        f"Item “{one.stored.item.id}”, {line}" for one in plan.corrections for line in one.lines
    ]
    for line in _first(lines):
        warn(line)
    if given or not plan.corrections:
        return given or "skip"
    ways = "keep-ratings, rate-again, add (as new items) or skip"
    if may_ask and sys.stdin.isatty():
        answer = ""
        while answer not in ("keep-ratings", "rate-again", "add", "skip"):
            answer = typer.prompt(f"Type {ways}", err=True).strip()
        return answer
    if plan.is_another_list:
        warn(
            "This looks like another list with the same ids, so these count as new items. For a "
            "corrected file, pass --corrections keep-ratings or rate-again."
        )
        return "add"
    warn(f"To make these corrections, say how with --corrections: {ways}.")
    return "skip"


def _first(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return [*lines[:_SHOWN], f"… and {more:,} more."] if more > 0 else list(lines)


def _report(summary: str, dry_run: bool) -> None:
    print(summary)
    if dry_run:
        print("This was a dry run. Nothing was written.")


COMMANDS = (add, add_ratings, export, restore)
