"""`clozeplaus study`: creating, showing, listing and deleting studies, and their practice items."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from clozeplaus.cli.console import print_table, say, warn
from clozeplaus.cli.study_output import Yes, confirm
from clozeplaus.cli.study_rules import Name, with_rule_options
from clozeplaus.errors import InputError


@with_rule_options
def create(name: str, typed: dict[str, Any], models: Sequence[str]) -> None:
    """Create a study."""
    from clozeplaus.studies import design, manage, notation

    study = manage.create(name, **notation.rules(design.DEFAULT_RULES, typed))
    say(f"Created the study “{study.name}”.")
    _choose_models(name, models)


@with_rule_options
def change(name: str, typed: dict[str, Any], models: Sequence[str]) -> None:
    """Change a study's rules."""
    from clozeplaus.studies import manage, notation

    if not typed and not models:
        raise InputError("There is nothing to change. Give an option, such as --raters-per-item.")
    for note in manage.change(name, **notation.rules(manage.find(name), typed)):
        warn(note)
    _choose_models(name, models)
    say("Changed.")


def show(name: Name) -> None:
    """Show where a study stands, and its rules."""
    from clozeplaus.studies import manage, notation, standing

    study, far = manage.find(name), manage.completion(name)
    say(f"{study.name}: {standing.progress(study, far)} {standing.so_far(far)}.\n")
    rules = notation.typed(study)
    long_texts = {rule: rules.pop(rule) for rule in ("consent", "guidelines")}
    for rule, value in (rules | long_texts).items():
        shown = ("yes" if value else "no") if isinstance(value, bool) else value
        lines = ("none" if shown in (None, "") else str(shown)).splitlines()
        say("\n    ".join([f"{rule.replace('_', ' ')}: {lines[0]}", *lines[1:]]))


def list_studies() -> None:
    """List the studies, and how far each is."""
    from clozeplaus.studies import manage

    rows = []
    for study in manage.list_studies():
        far = manage.completion(study.name)
        counts = far.items, far.complete, far.raters, far.ratings
        rows.append([study.name, *map(str, counts), study.status])
    header = ["study", "items", "complete", "raters", "ratings"]
    if any(row[-1] != "open" for row in rows):
        header.append("status")
    print_table(header, [row[: len(header)] for row in rows])
    if not rows:
        warn("There is no study yet. `clozeplaus study create NAME` makes one.")


def practice(
    name: Name,
    file: Annotated[
        Path | None, typer.Argument(help="Items to add, with `gold` and `explanation` columns.")
    ] = None,
    sentence: Annotated[str | None, typer.Option(help="One to add, with a blank.")] = None,
    filler: Annotated[str | None, typer.Option(help="Its filler.")] = None,
    expected: Annotated[int | None, typer.Option(help="Its expected rating.")] = None,
    why: Annotated[str, typer.Option(help="Why that is expected.")] = "",
    remove: Annotated[int | None, typer.Option(help="The number of one to remove.")] = None,
) -> None:
    """Add, remove or list the items that raters try first."""
    from clozeplaus.studies import manage
    from clozeplaus.studies import practice as practising

    typed = [one is not None for one in (sentence, filler, expected)]
    if (
        any(typed) != all(typed)
        or [remove is not None, file is not None, all(typed)].count(True) > 1
    ):
        raise InputError(
            "Give one of: a FILE, --remove NUMBER, or --sentence with --filler and --expected."
        )
    if remove is not None:
        practising.remove(name, remove)
    elif file:
        say(practising.add_file(name, file))
    elif sentence is not None and filler is not None and expected is not None:
        say(practising.add(name, sentence, filler, expected, why))
    rows = [
        [str(number), one.item.sentence, one.item.fillers[0], str(one.expected), one.explanation]
        for number, one in enumerate(manage.practice(name), 1)
    ]
    print_table(["number", "sentence", "filler", "expected", "why"], rows)


def delete(name: Name, yes: Yes = False) -> None:
    """Delete a study with its items, raters and ratings."""
    from clozeplaus.studies import manage

    study = manage.find(name)
    if not yes:
        holds = "items: {:,}, ratings: {:,}".format(*manage.size(name))
        confirm(f"Delete “{study.name}” ({holds}) for good?")
    manage.delete(name)
    say(f"Deleted the study “{study.name}”.")


def _choose_models(study: str, models: Sequence[str]) -> None:
    if models:
        from clozeplaus.studies import model_choice

        for note in model_choice.choose(study, models):
            warn(note)
