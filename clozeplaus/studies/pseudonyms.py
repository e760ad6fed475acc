"""The numbers that stand for raters in an export."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from clozeplaus.store import counted
from clozeplaus.store.exporting import AnyRow

_OWN_REASONS = (counted.UNFINISHED, counted.RETIRED, counted.CORRECTED)
_SHORT = 2


def pseudonym(rater_id: int) -> str:
    """Ids are never reused, so a pseudonym stays the same from one export to the next."""
    return f"P{rater_id:04}"


def masking(raters: Iterable[AnyRow]) -> Callable[[str], str]:
    """A function that puts pseudonyms for the names and Prolific sessions in a lead's note.

    A very short name must match in case too, and a very short number is taken to be a rating.
    """
    known = [
        (name, pseudonym(one.id))
        for one in raters
        for name in (one.name, one.prolific_session)
        if name and not (name.isdecimal() and len(name) <= _SHORT)
    ]
    known.sort(key=lambda pair: -len(pair[0]))

    @cache
    def masked(note: str) -> str:
        lowered = note.lower()
        named = [(name, number) for name, number in known if name.lower() in lowered]
        if not named or note in _OWN_REASONS:
            return note
        either = "|".join(f"({_pattern(name)})" for name, _ in named)
        return re.sub(
            rf"(?<!\w)(?:{either})(?!\w)", lambda found: named[(found.lastindex or 1) - 1][1], note
        )

    return masked


def _pattern(name: str) -> str:
    return re.escape(name) if len(name) <= _SHORT else f"(?i:{re.escape(name)})"
