"""`clozeplaus study`: getting items and ratings into a study, and out."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from clozeplaus.cli.check import Columns, InOrder, LastWord, NaEmpty, Pairs
from clozeplaus.cli.console import printable, progress_bars, say, warn
from clozeplaus.cli.study_output import Name
from clozeplaus.errors import InputError
from clozeplaus.files import writing_whole

if TYPE_CHECKING:
    from clozeplaus.studies.transfer.items import Plan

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
    undo_changes: Annotated[
        bool,
        typer.Option("--undo-changes", help="Put items back as this earlier file has them."),
    ] = False,
    ratings: Annotated[
        bool | None,
        typer.Option(
            "--ratings/--no-ratings",
            help="Import the file's ratings too. By default, unless it is a study's export.",
        ),
    ] = None,
    pairs: Pairs = False,
    column: Columns = None,
    last_word: LastWord = False,
    na_empty: NaEmpty = False,
    dry_run: DryRun = False,
) -> None:
    """Add items to a study. A file can also correct them, and bring gold scores or ratings."""
    from clozeplaus.datasets import examples as bundled
    from clozeplaus.formats.options import ReadOptions, parse_columns
    from clozeplaus.studies import manage
    from clozeplaus.studies.transfer import items

    if [file is not None, examples, claire is not None].count(True) != 1:
        raise InputError("Give one source of items: a FILE, --examples or --claire SPLIT.")
    study = manage.find(name)
    if file:
        options = ReadOptions(parse_columns(column), last_word, na_empty, pairs=pairs)
        offer = items.read(study, file, options=options)
    else:
        sample = bundled.examples() if examples else items.claire_sample(claire or "", count, seed)
        offer = items.rescaled(sample, study.scale)
    if ratings and not offer.has_ratings:
        raise InputError("These items come with no raters’ ratings. Leave out --ratings.")
    plan = items.plan(study, offer, checks=checks, drop=drop or ())
    if dry_run:
        _list_new(plan, whole=not file)
    choices = items.Choices(
        items.OnCorrection(_choice(plan, corrections, may_ask=not dry_run)),
        undo=undo_changes,
        ratings=offer.brings_ratings if ratings is None else ratings,
    )
    report = items.preview_ratings(plan, choices)
    for note in dict.fromkeys([*plan.notes, *(report.notes if report else ())]):
        warn(note)
    if plan.undoing and not undo_changes:
        ids = _first([f"“{one.stored.item.id}”" for one in plan.undoing])
        warn(f"To have {', '.join(ids)} as this file does again, pass --undo-changes.")
    preview = f"{plan.summary(choices)} {report or ''}".strip()
    _report(preview if dry_run else items.apply(plan, choices), dry_run)


def add_ratings(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A row a rating, or a row a rater.")],
    blind: Annotated[
        bool, typer.Option("--blind/--not-blind", help="For rows with no `blind` column.")
    ] = True,
    column: Columns = None,
    in_order: InOrder = False,
    dry_run: DryRun = False,
) -> None:
    """Add ratings that were collected elsewhere, or exported."""
    from clozeplaus.formats.options import ReadOptions, parse_columns
    from clozeplaus.formats.rows import quoted
    from clozeplaus.studies import manage
    from clozeplaus.studies.transfer import ratings

    study, options = manage.find(name), ReadOptions(parse_columns(column), in_order=in_order)
    report = ratings.add(study, file, options=options, blind=blind, dry_run=dry_run)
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
        bool, typer.Option("--pseudonyms", help="Numbers for names; no Prolific ids or notes.")
    ] = False,
) -> None:
    """Write the ratings, or the whole study, to a file. Stored scores go with them."""
    from clozeplaus.studies import manage, model_choice, scoring_jobs
    from clozeplaus.studies.transfer import exports

    study, kind = manage.find(name), exports.Rows(rows)
    with progress_bars() as progress, writing_whole(out, private=True) as file:
        exports.write(study, file, out.suffix, kind, pseudonyms=pseudonyms, progress=progress)
    say(f"Wrote {out}")
    if out.suffix.lower() in exports.TABLE_FORMATS and kind is exports.Rows.RATINGS:
        if left := scoring_jobs.unscored(study):
            warn(f"Items without scores: {left:,}. `clozeplaus study score` adds them.")
        for note in model_choice.status(study).notes():
            warn(note)


def restore(
    name: Annotated[str, typer.Argument(help="A name for the new study.")],
    file: Annotated[Path, typer.Argument(help="A .study file from `study export`.")],
    dry_run: DryRun = False,
) -> None:
    """Create a study from a .study file. It has all that the original had."""
    from clozeplaus.studies.transfer import archives

    with progress_bars() as progress:
        restored = archives.restore(name, file, dry_run=dry_run, progress=progress)
    for note in restored.notes:
        warn(note)
    _report(str(restored), dry_run)


def _list_new(plan: "Plan", *, whole: bool) -> None:
    """A sample is listed whole, since the lead has no file in which to read it."""
    lines = [
        " | ".join(filter(None, (one.id, one.title, one.sentence, ", ".join(one.fillers))))
        for one in plan.new
    ]
    for line in lines if whole else _first(lines):
        print(printable(" ".join(line.split())), file=sys.stderr)


def _choice(plan: "Plan", given: str | None, *, may_ask: bool) -> str:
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
