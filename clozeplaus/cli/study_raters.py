"""`clozeplaus study`: a study's raters and their links."""

from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, warn
from clozeplaus.cli.study import Name

Rater = Annotated[str, typer.Argument(help="The rater's name.")]
Url = Annotated[str, typer.Option(help="Where raters reach the app.")]
LOCAL_URL = "http://127.0.0.1:8501"


def invite(
    name: Name,
    rater: Annotated[list[str], typer.Argument(help="The raters' names.")],
    url: Url = LOCAL_URL,
) -> None:
    """Print each rater's personal link."""
    from clozeplaus.studies import raters

    for one, token in raters.invite_all(name, rater).items():
        print(f"{one}\t{raters.link(url, raters.INVITE, token)}")


def revoke(name: Name, rater: Rater) -> None:
    """End a rater's link. Their ratings still count."""
    from clozeplaus.studies import raters

    raters.revoke(name, rater)
    print("Revoked.")


def open_link(
    name: Name,
    url: Url = LOCAL_URL,
    close: Annotated[bool, typer.Option("--close", help="End the link instead.")] = False,
) -> None:
    """Print the study's one link for a crowd platform."""
    from clozeplaus.studies import manage, raters

    if close:
        raters.close_link(name)
        print("Closed.")
    else:
        print(raters.link(url, raters.OPEN, raters.open_link(name)))
        warn(f"The completion code is {manage.find(name).completion_code}")


def list_raters(name: Name) -> None:
    """Show each rater's progress and signs of carelessness."""
    from clozeplaus.studies import data, quality

    table = quality.by_rater(data.load(name, with_scores=False)).round(2)
    cells = table.astype(object).where(table.notna(), "-").astype(str)
    print_table(list(table.columns), cells.to_numpy().tolist())


def exclude(
    name: Name, rater: Rater, reason: Annotated[str, typer.Option(help="Kept with the study.")]
) -> None:
    """Leave a rater out of the results and requeue their items."""
    from clozeplaus.studies import raters

    raters.exclude(name, rater, reason)
    print("Excluded. `clozeplaus study include` undoes it.")


def include(name: Name, rater: Rater) -> None:
    """Count an excluded rater again."""
    from clozeplaus.studies import raters

    raters.include(name, rater)
    print("Included.")
