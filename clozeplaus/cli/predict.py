"""`clozeplaus predict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.check import Columns, LastWord, NaEmpty, Pairs
from clozeplaus.cli.console import progress_bars, warn
from clozeplaus.cli.score import RuleOption
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.phrases import counted
from clozeplaus.results import ENSEMBLE, Result, VerdictRule


def predict(
    file: Annotated[Path, typer.Argument(help="Items: TSV, CSV, xlsx, JSON or JSON Lines.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for a SemEval submission: scores.tsv, labels.tsv.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(help="A .csv, .tsv, .xlsx or .jsonl file for your columns and all scores."),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A model in place of the line-up; repeat for more.")
    ] = None,
    rule: RuleOption = VerdictRule.BALANCED,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask scheduler's workers.")
    ] = None,
    column: Columns = None,
    last_word: LastWord = False,
    na_empty: NaEmpty = False,
    pairs: Pairs = False,
) -> None:
    """Score a file of items. If it is interrupted, the same command goes on from there."""
    from clozeplaus.batches import run
    from clozeplaus.batches.many import read, to_bytes
    from clozeplaus.formats.claire import submission_warnings
    from clozeplaus.formats.options import ReadOptions, parse_columns

    _check_outputs(file, out, table)
    options = ReadOptions(parse_columns(column), last_word, na_empty, pairs=pairs)
    source = read(file, options, distinct_ids=bool(out))
    items = source.file.items
    for note in [*source.file.notes, *(submission_warnings(source.file) if out else ())]:
        warn(note)
    wrote, scored = [], counted(len(items), "item")
    try:
        with (
            progress_bars() as progress,
            run.scored(
                items, model, rule=rule, scheduler=scheduler, progress=progress, warn=warn
            ) as results,
        ):
            if table:
                rows = source.with_results(results, warn)
                write_whole(table, to_bytes(rows, table.suffix))
                wrote.append(f"Wrote {counted(len(rows), 'row')} for {scored} to {table}")
            if out:
                wrote.append(_write_submission(out, items, results, model or [ENSEMBLE]))
    except KeyboardInterrupt:
        warn("Interrupted. Run the same command again to go on from here.")
        raise
    print("\n".join(wrote))


def _check_outputs(file: Path, out: Path | None, table: Path | None) -> None:
    from clozeplaus.formats.writing import check_suffix

    if not (out or table):
        raise InputError("Say where the results go: --table FILE, or --out DIR for a submission.")
    if out and out.is_file():
        raise InputError(f"{out} is a file, and --out takes a folder. For one file, use --table.")
    if table:
        check_suffix(table.suffix)
        if table.resolve() == file.resolve():
            raise InputError(f"The table would overwrite {file}. Give it another name.")


def _write_submission(
    folder: Path, items: Sequence[Item], results: Sequence[Result], models: Sequence[str]
) -> str:
    """It holds one model's answers: those of the only one named, or else the ensemble's."""
    from clozeplaus.formats.claire import submission_files

    model = models[0] if len(set(models)) == 1 else ENSEMBLE
    if any(model not in result.versions for result in results):
        raise ModelError(
            "A submission holds one model’s answers, and these models give no ensemble. Name one "
            "model, or use --table."
        )
    files = submission_files(items, results, model)
    for name, content in files.items():
        write_whole(folder / name, content)
    if len(files) == 1:
        warn(f"{model} gives no verdicts, so labels.tsv was not written. Higher scores are better.")
    return f"Wrote {' and '.join(files)} for {counted(len(items), 'item')} to {folder}"
