"""The commands that list, fit and measure models."""

import json
from dataclasses import asdict, replace
from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars
from clozeplaus.cli.score import JsonOption
from clozeplaus.errors import InputError
from clozeplaus.items import Context
from clozeplaus.models import headless
from clozeplaus.models.registry import KINDS, ValueType
from clozeplaus.models.table import HeadKind, lineup
from clozeplaus.results import ENSEMBLE

_SIGNALS = ", ".join(name for name, kind in KINDS.items() if kind.values is not ValueType.RATING)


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
    print(f"\nThe {ENSEMBLE} blends those that help of {', '.join(lineup())}.")
    print(f"These need no fitting, and only rank the fillers: {headless.forms()}.")


def fit(
    name: Annotated[
        str, typer.Argument(help="A model from `models`, a new name, or surprisal:SOURCE etc.")
    ],
    source: Annotated[
        str, typer.Option(help="For a new model: a hub name, checkpoint folder or file.")
    ] = "",
    signal: Annotated[
        str, typer.Option(help=f"What to read from it: {_SIGNALS}. Default: probability.")
    ] = "",
    head: Annotated[
        HeadKind | None,
        typer.Option(metavar="nb|linear|logistic|tfidf", help="Default: one that suits it."),
    ] = None,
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
