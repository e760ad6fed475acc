# FORWARD: use tests.store.making (current, press, rate, rate_again, tab)
"""What a rater does, as plain functions of one transaction each, for scripts and tests.

Nothing here knows a score or another person's rating. The Rate page does the same through
`rating_card`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from clozeplaus.errors import InputError
from clozeplaus.store import participants
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.rater_records import Standing, Turn
from clozeplaus.store.records import Rater
from clozeplaus.store.turns import Turns
from clozeplaus.studies.rating_card.presses import checked_word
from clozeplaus.studies.validation import checked_note


def current(rater: Rater) -> Turn | None:
    """The first unrated filler of the rater's item, reserving an item if they have none."""
    with _turns(rater) as turns:
        return turns.current()


def before(rater: Rater, filler_id: int | None) -> Turn | None:
    """The filler that was rated before this one; the last rated, if this one has no rating."""
    with _turns(rater) as turns:
        return turns.before(filler_id)


def standing(rater: Rater) -> Standing:
    with _turns(rater) as turns:
        return turns.standing()


def consent(rater: Rater, consented: bool = True) -> None:
    with _turns(rater) as turns:
        turns.answer_consent(consented)


def rate(rater: Rater, filler_id: int, value: int, seconds: float | None = None) -> None:
    """Committed on return. `seconds` is how long the filler was on screen."""
    with _turns(rater) as turns:
        turns.rate(filler_id, turns.study.scale.checked(value), seconds)


def give_word(rater: Rater, item_id: int, word: str) -> None:
    with _turns(rater) as turns:
        turns.give_word(item_id, checked_word(word))


def skip(rater: Rater, filler_id: int) -> None:
    """Give up the unfinished item of this filler."""
    with _turns(rater) as turns:
        turns.skip(turns.item_of(filler_id))


def unskip(rater: Rater) -> None:
    with _turns(rater) as turns:
        turns.unskip()


def flag(rater: Rater, filler_id: int, comment: str) -> None:
    with _turns(rater) as turns:
        turns.flag(filler_id, checked_note(comment, "comment"))


@contextmanager
def _turns(rater: Rater) -> Iterator[Turns]:
    with study_transaction(rater.study_id) as (connection, study):
        participant = participants.with_id(connection, rater.id)
        if participant is None:
            raise InputError(f"The study has no record of “{rater.name}” any more.")
        yield Turns(connection, study, participant)
