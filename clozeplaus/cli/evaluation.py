"""The commands that measure models."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.cli.score import JsonOption, RuleOption
from clozeplaus.errors import ModelError
from clozeplaus.files import write_whole
from clozeplaus.models.table import lineup
from clozeplaus.results import ENSEMBLE, VerdictRule


def evaluate(
    model: Annotated[
        list[str] | None, typer.Option(help="Repeat for more. Default: the ensemble and line-up.")
    ] = None,
    split: Annotated[str, typer.Option(help="dev, dev-2021-10, test or train.")] = "dev",
    rule: RuleOption = VerdictRule.BALANCED,
    common_sense: Annotated[
        bool, typer.Option(help="With dev, also measure on the near misses, ComVE and PIQA.")
    ] = True,
    as_json: JsonOption = False,
) -> None:
    """Measure models on CLAIRE. On dev, what was fitted on dev is cross-validated by article."""
    from clozeplaus.datasets import claire
    from clozeplaus.datasets.rated import Rated
    from clozeplaus.evaluation import measuring
    from clozeplaus.evaluation.scoreboard import (
        COMMON_SENSE_HEADER,
        common_sense_rows,
        figure,
        format_f1,
    )

    rated = Rated.of(claire.load(split))
    with progress_bars() as progress:
        found, failures = measuring.evaluate(
            model or [ENSEMBLE, *lineup()], rated, rule, progress, on_dev=split.startswith("dev")
        )
        if found and common_sense and split == "dev":
            found = measuring.with_common_sense(found, rule, progress)
    problems = [f"{name} could not answer. {why}" for name, why in failures.items()]
    if not found:
        raise ModelError(" ".join(problems))
    for problem in problems:
        warn(problem)
    if as_json:
        print(json.dumps({name: asdict(one) for name, one in found.items()}))
        return
    rows = [
        [
            name,
            figure(one.accuracy),
            format_f1(one.f_scores),
            figure(one.spearman),
            "" if one.calibration_error is None else figure(one.calibration_error),
        ]
        for name, one in found.items()
    ]
    print_table(["model", "accuracy", "F-scores", "Spearman", "calibration error"], rows)
    if rows := common_sense_rows(found):
        print()
        print_table(COMMON_SENSE_HEADER, rows)


def reproduce(
    out: Annotated[
        Path | None, typer.Option(help="Also write results.md and scoreboard.json here.")
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this; repeat for more.")] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Fit the shipped heads again.")] = False,
    google: Annotated[
        bool, typer.Option("--google", help="Allow sending CLAIRE's phrases to Google Books.")
    ] = False,
) -> None:
    """Print the paper's three tables, ours beside theirs. It resumes where it stopped."""
    from clozeplaus.evaluation.reproduce import reproduce as run

    with progress_bars() as progress:
        board = run(model or (), refit=refit, google=google, progress=progress)
    print(board.to_markdown())
    if out:
        write_whole(out / "results.md", board.to_markdown())
        write_whole(out / "scoreboard.json", board.to_json())
