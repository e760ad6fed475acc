"""`clozeplaus study`: a study's raters and their links."""

from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import say, warn
from clozeplaus.cli.study_output import Name, Out, Yes, confirm, named, show_table
from clozeplaus.errors import InputError
from clozeplaus.store.records import Category

Rater = Annotated[str, typer.Argument(help="The rater's name.")]
Url = Annotated[str, typer.Option(help="Where raters reach the app.")]
LOCAL_URL = "http://127.0.0.1:8501"
_NOBODY = "The study has no raters yet. `clozeplaus study invite` makes their links."


def invite(
    name: Name,
    rater: Annotated[list[str], typer.Argument(help="The raters' names.")],
    url: Url = LOCAL_URL,
) -> None:
    """Print each rater's personal link."""
    from clozeplaus.studies import raters

    study = named(name)
    notes = raters.invite_notes(study, rater)
    for one, token in raters.invite_all(study, rater).items():
        say(f"{one}\t{raters.link(url, raters.INVITE, token)}")
    for note in notes:
        warn(note)


def preview(name: Name, url: Url = LOCAL_URL) -> None:
    """Print a link to see the study as a rater. It stores nothing."""
    from clozeplaus.studies import raters

    say(raters.link(url, raters.PREVIEW, raters.preview_token(named(name))))


def revoke(name: Name, rater: Rater) -> None:
    """End a rater's link. Their ratings still count."""
    from clozeplaus.studies import raters

    raters.revoke(named(name), rater)
    say("Revoked.")


def open_link(
    name: Name,
    url: Url = LOCAL_URL,
    close: Annotated[bool, typer.Option("--close", help="End the link instead.")] = False,
) -> None:
    """Print the study's one link for a crowd."""
    from clozeplaus.studies import raters

    if close:
        raters.close_link(named(name))
        say("Closed.")
    else:
        say(raters.link(url, raters.OPEN, raters.open_link(named(name))))
        study = named(name)  # with its completion code
        warn(f"The completion code is {study.completion_code}")
        if study.cap is None:
            warn("The study has no --cap, so the first few arrivals can take every item.")


def prolific(
    name: Name,
    code: Annotated[str, typer.Option(help="The completion code that Prolific gives you.")],
    cap: Annotated[
        int | None, typer.Option(help="Items for each participant; the study's cap, or else 20.")
    ] = None,
    url: Url = LOCAL_URL,
) -> None:
    """Set a study up for Prolific. Sets a cap and the redirect, and prints the address to give."""
    from clozeplaus.studies import prolific as recipe

    if not url.startswith(("http://", "https://")):
        raise InputError(f"Prolific needs a whole address, such as --url https://{url}.")
    study = named(name)
    cap = (study.cap or recipe.DEFAULT_CAP) if cap is None else cap
    say(recipe.link(url, recipe.set_up(study, cap, code)))
    warn(f"With {cap:,} items each, ask for at least {recipe.places(named(name)):,} participants.")
    if url == LOCAL_URL:
        warn("That address works only on this machine. Give --url with one that others can reach.")


def drop_returned(
    name: Name,
    file: Annotated[Path, typer.Argument(help="Prolific's export of demographic data.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """Exclude returned, rejected and timed-out submissions. Their items go to replacements."""
    from clozeplaus.studies import prolific as recipe

    say(recipe.drop_returned(named(name), file, dry_run=dry_run))
    if dry_run:
        warn("Nothing was changed.")


def list_raters(name: Name, out: Out = None) -> None:
    """Show each rater's progress and signs of carelessness."""
    from clozeplaus.studies import quality

    study = named(name)
    table = quality.by_rater(study)
    applies = {
        "skipped_checks": table["skipped_checks"].any(),
        "exclusion_category": table["exclusion_category"].notna().any(),
        "consented": table["consented"].notna().any(),
        "completed": study.completion_code or study.completion_url,
    }
    unused = [] if out else [column for column, used in applies.items() if not used]
    show_table(table.drop(columns=unused), out, if_empty=_NOBODY)


def participants(name: Name) -> None:
    """Show each rater's consent, ids and answers. `export --rows raters` has the wording too."""
    from clozeplaus.studies import quality

    show_table(quality.participants(named(name)).drop(columns="consent_text"), if_empty=_NOBODY)


def comments(name: Name, out: Out = None) -> None:
    """Show raters' comments."""
    from clozeplaus.studies import quality

    show_table(quality.comments(named(name)), out, if_empty="Nobody has left a comment.")


def changes(name: Name, out: Out = None) -> None:
    """Show the ratings that were changed."""
    from clozeplaus.studies import quality

    show_table(quality.changes(named(name)), out, if_empty="No rating has been changed.")


def exclude(
    name: Name,
    rater: Rater,
    reason: Annotated[str, typer.Option(help="A note for you alone.")] = "",
    category: Annotated[Category, typer.Option(help="What reports say.")] = Category.OTHER,
) -> None:
    """Leave a rater out of the results and requeue their items."""
    from clozeplaus.studies import raters

    raters.exclude(named(name), rater, reason, category)
    say("Excluded. `clozeplaus study include` undoes it.")


def include(name: Name, rater: Rater) -> None:
    """Count an excluded rater again."""
    from clozeplaus.studies import raters

    raters.include(named(name), rater)
    say("Included.")


def erase(name: Name, rater: Rater, yes: Yes = False) -> None:
    """Delete a participant who withdraws. All that they gave goes too."""
    from clozeplaus.studies import raters

    study = named(name)
    if not yes:
        whom = raters.find(study, rater).name
        confirm(f"Erase “{whom}” with their consent, answers, ratings and comments, for good?")
    say(" ".join(["Erased from the study.", *raters.erase(study, rater)]))


COMMANDS = (
    invite,
    revoke,
    open_link,
    prolific,
    drop_returned,
    preview,
    participants,
    comments,
    changes,
    exclude,
    include,
    erase,
)
