"""The commands `suggest` and `review`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, say, warn
from clozeplaus.cli.score import (
    FollowingOption,
    JsonOption,
    ModelOption,
    PreviousOption,
    SectionOption,
    TitleOption,
    print_result,
)
from clozeplaus.items import MAX_FILLERS, typed_item
from clozeplaus.results import format_answer

if TYPE_CHECKING:
    from clozeplaus.clarify.review import Place


def suggest(
    text: Annotated[str, typer.Argument(help="A sentence or step with one blank: ___.")],
    title: TitleOption = "",
    section: SectionOption = "",
    previous: PreviousOption = "",
    following: FollowingOption = "",
    model: ModelOption = None,
    count: Annotated[int, typer.Option(min=1, max=MAX_FILLERS, help="At most so many.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Propose fillers for the blank in one text, and score them."""
    from clozeplaus.clarify import suggestions

    context = {"title": title, "section": section, "previous": previous, "following": following}
    with progress_bars() as progress:
        result = suggestions.suggest(text, **context, models=model, count=count, progress=progress)
    for message in result.warnings():
        warn(message)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        print_result(result)


def review(
    text: Annotated[str, typer.Argument(help="A step with no blank.")],
    title: TitleOption = "",
    section: SectionOption = "",
    previous: PreviousOption = "",
    following: FollowingOption = "",
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mark where a plain step could be clearer, with rewrites."""
    from clozeplaus.clarify.review import review as find_places

    context = {"title": title, "section": section, "previous": previous, "following": following}
    with progress_bars() as progress:
        found = find_places(text, **context, models=model, progress=progress)
    for message in found.notes:
        warn(message)
    if as_json:
        print(json.dumps(found.to_dict()))
        return
    if not found.places:
        print("Nothing stands out.")
    for number, place in enumerate(found.places, 1):
        if number > 1:
            print()
        _print_place(number, place)


def _print_place(number: int, place: "Place") -> None:
    sentence = typed_item(place.blanked, ["it"]).filled("___")
    say(f"{number}. {' '.join(sentence.split())}")
    print(place.reason + " Two readings fit." * place.two_readings)
    print_table(
        ["filler", "verdict", "score"],
        [
            [one.text, one.verdict or "none", format_answer(next(iter(one.models.values())))]
            for one in place.fillers
        ],
    )
