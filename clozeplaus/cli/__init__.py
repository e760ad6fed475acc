"""The `clozeplaus` command. Commands import what they need inside, so that `--help` is quick."""

import atexit
import gc
import sys

import typer

from clozeplaus.cli import (
    clarify,
    console,
    evaluation,
    models,
    score,
    study,
    study_group,
    training,
)
from clozeplaus.cli.check import check
from clozeplaus.cli.predict import predict
from clozeplaus.cli.serve import serve, serve_by_default
from clozeplaus.errors import ClozeplausError

app = typer.Typer(
    help="Score fillers for a blank in a how-to instruction, and compare models with people.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(serve_by_default)
app.command("app")(serve)
app.command()(score.score)
app.command()(clarify.suggest)
app.command()(clarify.review)
app.command()(predict)
app.command()(check)
app.command()(models.models)
app.command()(models.fit)
app.command()(evaluation.evaluate)
app.command()(evaluation.reproduce)
app.command()(training.train)
app.command()(training.train_tagger)
app.command()(training.adapt)
app.add_typer(training.data, name="data")
app.add_typer(study_group.app, name="study")
app.command()(study.backup)
app.command()(study.restore)


def main() -> None:
    # At exit, Python would otherwise search all of torch's objects for cycles.
    atexit.register(gc.freeze)
    console.use_utf8()
    try:
        app()
    except ClozeplausError as error:
        console.warn(str(error))
        sys.exit(2)
