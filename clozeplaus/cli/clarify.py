"""The commands `suggest` and `review`."""

import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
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
from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLERS
from clozeplaus.phrases import listed
from clozeplaus.results import format_answer
from clozeplaus.text.sentences import sentence_spans

if TYPE_CHECKING:
    from clozeplaus.clarify.review import Place

_FILE_NAME = re.compile(r"\S+\.[A-Za-z]{2,8}")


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
    given: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="A step with no blank.")
    ] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="A text or Markdown file, or - for standard input; more may follow. Prints "
            "file:line:column lines, and exits with 1 if there are any.",
        ),
    ] = None,
    exit_zero: Annotated[
        bool, typer.Option("--exit-zero", help="Exit with 0 also if a file has marks.")
    ] = False,
    title: TitleOption = "",
    section: SectionOption = "",
    previous: PreviousOption = "",
    following: FollowingOption = "",
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mark where a step or an article could be clearer, with rewrites."""
    from clozeplaus.clarify.review import review as find_places

    context = {"title": title, "section": section, "previous": previous, "following": following}
    given = given or []
    if file or (given and all(map(_names_a_file, given))):
        # All are read first, so that a faulty one is refused before any work.
        read = {name: _read(name, context) for name in [*(file or ()), *given]}
        texts = {name: text for name, text in read.items() if text}
    elif len(given) == 1:
        texts = {"": given[0]}
    else:
        raise InputError("Give one step in quotes, or a file with --file PATH.")
    has_marks = False
    for name, text in texts.items():
        with progress_bars() as progress:
            found = find_places(text, **context, models=model, progress=progress)
        for message in found.notes:
            warn(message)
        has_marks |= bool(name and found.places)
        if as_json:
            print(json.dumps(found.to_dict() | ({"file": name} if name else {})))
        elif name:
            for place in found.places:
                say(f"{name}:{place.line}:{place.column}: {place.kind}: {_in_a_line(place)}")
        else:
            _print_places(found.places)
    if has_marks and not exit_zero:
        raise typer.Exit(1)


def _names_a_file(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text)) or os.path.isfile(text)  # noqa: PTH113 (any length)


def _read(name: str, context: dict[str, str]) -> str:
    from clozeplaus.clarify.draft import Draft

    try:
        content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        return Draft(content, name, context).text if content.strip() else ""
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _in_a_line(place: "Place") -> str:
    rewrites = [f"“{one.text}”" for one in place.fillers if one.text not in place.reason]
    return f"{place.reason} Perhaps {listed(rewrites, 'or')}." if rewrites else place.reason


def _print_places(places: Sequence["Place"]) -> None:
    if not places:
        print("Nothing stands out.")
    for number, place in enumerate(places, 1):
        if number > 1:
            print()
        start, end = next(one for one in sentence_spans(place.blanked) if place.start < one[1])
        sentence = place.blanked[start:end]
        say(f"{number}. {' '.join(sentence.split())}")
        say(place.reason + " Two readings fit." * place.two_readings)
        rows = [
            [one.text, one.verdict or "none", format_answer(next(iter(one.models.values())))]
            for one in place.fillers
        ]
        if rows:
            print_table(["filler", "verdict", "score"], rows)
