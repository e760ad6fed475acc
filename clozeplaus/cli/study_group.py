"""The commands under `clozeplaus study`."""

import typer

from clozeplaus.cli import study, study_raters, study_transfer
from clozeplaus.cli.report import report

app = typer.Typer(help="Run a rating study.", no_args_is_help=True, rich_markup_mode=None)
app.command()(study.create)
app.command("list")(study.list_studies)
app.command("set")(study.change)
for command in study_transfer.COMMANDS:
    app.command()(command)
app.command()(study_raters.invite)
app.command()(study_raters.revoke)
app.command()(study_raters.open_link)
app.command("raters")(study_raters.list_raters)
app.command()(study_raters.exclude)
app.command()(study_raters.include)
app.command()(study.score)
app.command()(report)
app.command()(study.delete)
