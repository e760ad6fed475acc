"""The commands that list, fit and measure models."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.cli.score import JsonOption, RuleOption
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Context
from clozeplaus.models import headless
from clozeplaus.models.registry import KINDS
from clozeplaus.models.table import HeadKind, lineup
from clozeplaus.results import ENSEMBLE, VerdictRule


def models(as_json: JsonOption = False) -> None:
    """List the models and whether each is ready."""
    from clozeplaus.models import catalogue

    entries = catalogue.entries()
    if as_json:
        print(json.dumps([asdict(entry) for entry in entries]))
        return
    rows = [
        [one.name, f"{one.megabytes:,} MB" if one.megabytes else "", one.state, one.remedy]
        for one in entries
    ]
    print_table(["model", "download", "state", "what to do"], rows)
    print(f"\nThe {ENSEMBLE} blends {', '.join(lineup())}.")
    print(f"These need no fitting, and only rank the fillers: {headless.forms()}.")


def fit(
    name: Annotated[
        str, typer.Argument(help="A model from `models`, a new name, or surprisal:SOURCE etc.")
    ],
    source: Annotated[
        str, typer.Option(help="For a new model: a hub name, checkpoint folder or file.")
    ] = "",
    signal: Annotated[
        str, typer.Option(help=f"What to read from it: {', '.join(KINDS)}. Default: probability.")
    ] = "",
    head: Annotated[HeadKind | None, typer.Option(help="Default: one that suits it.")] = None,
    context: Annotated[Context | None, typer.Option(help="How much text it reads.")] = None,
    sample: Annotated[
        int | None, typer.Option(min=10, help="Fit on this many training items.")
    ] = None,
) -> None:
    """Fit a model's head on CLAIRE's train split."""
    from clozeplaus.training import fitting

    if headless.is_named(name):
        name, source = headless.fitted_name(name), name
    if source or signal:
        model = fitting.own_model(name, signal or "probability", source, head, context)
    elif head or context:
        raise InputError("--head and --context describe a new model. Give its --source too.")
    else:
        model = fitting.known_model(name)
    with progress_bars() as progress:
        path = fitting.fit(replace(model, sample=sample or model.sample), progress)
    print(f"Fitted {name}: {path}")


def evaluate(
    model: Annotated[
        list[str] | None, typer.Option(help="Repeat for more. Default: the ensemble and line-up.")
    ] = None,
    split: Annotated[str, typer.Option(help="dev, dev-2021-10, test or train.")] = "dev",
    rule: RuleOption = VerdictRule.BALANCED,
    as_json: JsonOption = False,
) -> None:
    """Measure models on CLAIRE. On dev, what was fitted on dev is cross-validated by item."""
    from clozeplaus.datasets import claire
    from clozeplaus.datasets.rated import Rated
    from clozeplaus.evaluation import measuring
    from clozeplaus.evaluation.scoreboard import figure, format_f1

    rated = Rated.of(claire.load(split))
    with progress_bars() as progress:
        found, failures = measuring.evaluate(
            model or [ENSEMBLE, *lineup()], rated, rule, progress, on_dev=split.startswith("dev")
        )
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
