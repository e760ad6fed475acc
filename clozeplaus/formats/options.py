"""What a user can say about how to read a file."""

from collections.abc import Iterable
from dataclasses import dataclass

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import quoted
from clozeplaus.rating_scale import FIVE_POINTS, RatingScale


@dataclass(frozen=True)
class ReadOptions:
    """`columns` holds (role, heading) for each column that is assigned by hand.

    With `last_word`, a sentence that has no blank has it at its end. With `na_empty`, a cell `NA`
    is empty, as R means it. Ratings and gold scores must be on `scale`.
    """

    columns: tuple[tuple[str, str], ...] = ()
    last_word: bool = False
    na_empty: bool = False
    scale: RatingScale = FIVE_POINTS


DEFAULT_OPTIONS = ReadOptions()


def parse_columns(given: Iterable[str] | None) -> tuple[tuple[str, str], ...]:
    """From the values of `--column ROLE=HEADING`."""
    pairs = []
    for text in given or ():
        role, _, heading = (part.strip() for part in text.partition("="))
        if not (role and heading):
            raise InputError(
                f"{quoted(text)} does not assign a column. Write ROLE=HEADING, as in sentence=Stem."
            )
        pairs.append((role, heading))
    return tuple(pairs)
