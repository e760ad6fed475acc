"""The commands under `clozeplaus study`."""

import typer

from clozeplaus.cli import study, study_items, study_models, study_raters, study_transfer
from clozeplaus.cli.report import report

app = typer.Typer(help="Run a rating study.", no_args_is_help=True, rich_markup_mode=None)
app.command()(study.create)
app.command("list")(study.list_studies)
app.command("set")(study.change)
app.command("raters")(study_raters.list_raters)
for command in (
    study.show,
    study.practice,
    *study_transfer.COMMANDS,
    *study_items.COMMANDS,
    *study_raters.COMMANDS,
    study_models.models,
    study_models.score,
    study_models.learn,
    study_models.example,
    study_models.pause_scoring,
    study_models.resume_scoring,
    study_models.add_scores,
    study_models.remove_scores,
    report,
    study.delete,
):
    app.command()(command)
