"""`clozeplaus study`: a study's rules, items and data. study_raters.py has its raters."""

from pathlib import Path
from typing import Annotated, Any

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.errors import InputError

Name = Annotated[str, typer.Argument(help="The study.")]
RatersPerItem = Annotated[
    int | None, typer.Option("--raters-per-item", "-k", help="Raters for each item; at first 3.")
]
Cap = Annotated[int | None, typer.Option(help="The most items for one rater; 0 for no cap.")]
Minutes = Annotated[
    int | None, typer.Option(help="Idle minutes before another may take an item; at first 30.")
]
Code = Annotated[str | None, typer.Option(help="Shown to raters who have finished.")]
Guidelines = Annotated[Path | None, typer.Option(help="A text file of guidelines for raters.")]


def create(
    name: Name,
    raters_per_item: RatersPerItem = None,
    cap: Cap = None,
    reservation_minutes: Minutes = None,
    completion_code: Code = None,
    guidelines: Guidelines = None,
) -> None:
    """Create a study."""
    from clozeplaus.studies import manage

    rules = _rules(raters_per_item, cap, reservation_minutes, completion_code, guidelines)
    print(f"Created the study “{manage.create(name, **rules).name}”.")


def change(
    name: Name,
    raters_per_item: RatersPerItem = None,
    cap: Cap = None,
    reservation_minutes: Minutes = None,
    completion_code: Code = None,
    guidelines: Guidelines = None,
) -> None:
    """Change a study's rules."""
    from clozeplaus.studies import manage

    rules = _rules(raters_per_item, cap, reservation_minutes, completion_code, guidelines)
    if not rules:
        raise InputError("There is nothing to change. Give an option, such as --raters-per-item.")
    manage.change(name, **rules)
    print("Changed.")


def list_studies() -> None:
    """List the studies, and how far each is."""
    from clozeplaus.studies import data, manage, quality

    rows = []
    for study in manage.list_studies():
        far = quality.completion(data.load(study.name, with_scores=False))
        rows.append([study.name, *map(str, (far.items, far.complete, far.raters, far.ratings))])
    print_table(["study", "items", "complete", "raters", "ratings"], rows)


def score(name: Name) -> None:
    """Have the models score the items that lack scores."""
    from clozeplaus.studies import scoring_jobs

    with progress_bars() as progress:
        failures = scoring_jobs.score_study(name, progress)
    for model, reason in failures.items():
        warn(f"{model} did not answer. {reason}")


def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete a study with its items, raters and ratings."""
    from clozeplaus.studies import data, manage

    study = data.load(name, with_scores=False)
    if not yes:
        holds = f"items: {len(study.items):,}, ratings: {len(study.ratings):,}"
        typer.confirm(f"Delete “{study.study.name}” ({holds}) for good?", abort=True, err=True)
    manage.delete(name)
    print(f"Deleted the study “{study.study.name}”.")


def _rules(
    raters: int | None, cap: int | None, minutes: int | None, code: str | None, file: Path | None
) -> dict[str, Any]:
    from clozeplaus.formats.encodings import decode
    from clozeplaus.formats.tables import read_bytes

    given = {
        "raters_per_item": raters,
        "reservation_minutes": minutes,
        "completion_code": code,
        "guidelines": decode(read_bytes(file)) if file else None,
    }
    rules: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    return rules if cap is None else rules | {"cap": cap or None}
