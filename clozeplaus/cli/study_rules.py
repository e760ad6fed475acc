"""The options that `study create` and `study set` share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from clozeplaus.cli.study_models import ModelsOption

Name = Annotated[str, Argument(help="The study.")]


def with_rule_options(
    act: Callable[[str, dict[str, Any], Sequence[str]], None],
) -> Callable[..., None]:
    """A command that calls `act` with the study, the rules that were given, and the models.

    The rules are as `studies.notation.rules` reads them.
    """

    def command(
        name: Name,
        raters_per_item: Annotated[
            int | None, Option("--raters-per-item", "-k", help="Raters for each item; at first 3.")
        ] = None,
        cap: Annotated[
            int | None, Option(help="The most items for one rater; 0 for no cap.")
        ] = None,
        guidelines: Annotated[
            Path | None, Option(help="A text file of guidelines for raters.")
        ] = None,
        status: Annotated[
            Literal["draft", "open", "closed"] | None,
            Option(help="Raters can work only in an open study; at first it is open."),
        ] = None,
        model: ModelsOption = None,
        question: Annotated[
            str | None, Option(help="What raters are asked; {filler} stands for the filler.")
        ] = None,
        scale: Annotated[
            str | None, Option(metavar="LOW-HIGH", help="Such as 1-7 or 0-4; at first 1-5.")
        ] = None,
        labels: Annotated[
            str | None, Option(help="One for each point or two for the ends, as 'odd|natural'.")
        ] = None,
        random_order: Annotated[
            bool | None, Option(help="Each rater gets the items in a random order.")
        ] = None,
        latin_square: Annotated[
            bool | None, Option(help="Each rater sees one filler of an item.")
        ] = None,
        own_word: Annotated[
            bool | None, Option(help="Raters type a filler before they see any.")
        ] = None,
        consent: Annotated[
            Path | None, Option(help="A text file that raters agree to or decline first.")
        ] = None,
        no_consent: Annotated[bool, Option("--no-consent", help="Stop asking for it.")] = False,
        ask: Annotated[
            list[str] | None,
            Option(
                help="A question for raters, as 'age: Your age? | under 30 | 30 or more'; repeat "
                "for more. They replace the earlier ones; '' removes all."
            ),
        ] = None,
        completion_code: Annotated[
            str | None, Option(help="Shown to raters who have finished.")
        ] = None,
        completion_url: Annotated[
            str | None, Option(help="Where raters who have finished are sent.")
        ] = None,
        required_percent: Annotated[
            int | None, Option(help="The share of their items that earns the code; at first 80.")
        ] = None,
        reservation_minutes: Annotated[
            int | None, Option(help="Idle minutes before another may take an item; at first 30.")
        ] = None,
        max_participants: Annotated[
            int | None, Option(help="The most who may enrol by the open link; at first 10,000.")
        ] = None,
    ) -> None:
        typed = {
            "raters_per_item": raters_per_item,
            "cap": cap,
            "guidelines": _text_of(guidelines),
            "status": status,
            "question": question,
            "scale": scale,
            "labels": labels,
            "random_order": random_order,
            "latin_square": latin_square,
            "own_word": own_word,
            "consent": "" if no_consent else _text_of(consent),
            "participant_questions": None if ask is None else "\n".join(ask),
            "completion_code": completion_code,
            "completion_url": completion_url,
            "required_percent": required_percent,
            "reservation_minutes": reservation_minutes,
            "max_participants": max_participants,
        }
        if model:
            from clozeplaus.studies import model_choice

            model_choice.check(model)  # before anything is written
        act(name, {rule: value for rule, value in typed.items() if value is not None}, model or ())

    command.__name__, command.__doc__ = act.__name__, act.__doc__
    return command


def _text_of(file: Path | None) -> str | None:
    if file is None:
        return None
    from clozeplaus.formats.encodings import decode
    from clozeplaus.formats.tables import read_bytes

    return decode(read_bytes(file))
