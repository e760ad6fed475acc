"""One rater's way through a study's items. Their place is in the database, not in their browser."""

from datetime import timedelta

from sqlalchemy import Connection, bindparam, select

from clozeplaus.errors import InputError
from clozeplaus.store import assigned_items, assignments, participants, ratings, standing
from clozeplaus.store.assigned_items import AssignedItem
from clozeplaus.store.db.database import now
from clozeplaus.store.queue import Queue
from clozeplaus.store.rater_records import NewRating, Participant, Standing, Turn
from clozeplaus.store.records import AssignmentState, Study, StudyStatus
from clozeplaus.store.schema import rater_tables, work_tables
from clozeplaus.store.schema.item_tables import fillers, items
from clozeplaus.store.schema.rater_tables import flags
from clozeplaus.store.schema.work_tables import own_words
from clozeplaus.store.standing import DONE, LAPSED, OPEN, SKIPPED

_CORRECTED = "The study’s lead has just corrected that item."
_RENEW_AFTER = timedelta(seconds=20)  # a reservation's time is not written anew at every press

_given, _assigned = rater_tables.ratings, work_tables.assignments
_IS_HELD = (
    select((_assigned.c.state == OPEN) | (_assigned.c.state == DONE))
    .select_from(fillers.join(items).join(_assigned, _assigned.c.item_id == items.c.id))
    .where(fillers.c.id == _given.c.filler_id, _assigned.c.rater_id == _given.c.rater_id)
    .where(~items.c.retired)
    .scalar_subquery()
)
_OWN = _given.c.rater_id == bindparam("rater")
_LAST_RATED = select(_given.c.filler_id).where(_OWN, _IS_HELD).order_by(_given.c.id.desc()).limit(1)
_RATED_BEFORE = _LAST_RATED.where(_given.c.id < bindparam("rating"))
_RATING_ID = select(_given.c.id).where(_OWN, _given.c.filler_id == bindparam("filler"))


class AlreadyRatedError(InputError):
    """The filler has another rating than the one that the rater's screen showed."""


class Turns:
    """What one rater does inside one `database.study_transaction`.

    A method that raises an `InputError` has stored nothing of what it was given.
    """

    def __init__(self, connection: Connection, study: Study, rater: Participant) -> None:
        self.connection, self.study, self.rater = connection, study, rater
        # What `rate` knows spares later queries, for which the study's other raters would wait.
        self._just_rated: AssignedItem | None = None
        self._finished_with: int | None = None  # the filler whose new rating has just ended an item

    def obstacle(self) -> str | None:
        """Why the rater cannot work now, if they cannot."""
        if self.rater.excluded:
            return "Your part in this study has ended."
        if self.study.status is not StudyStatus.OPEN:
            return "The study is not open."
        if self.study.consent and not self.rater.consented:
            return "The study needs your consent first."
        return None

    def refuse_if_stopped(self) -> None:
        if obstacle := self.obstacle():
            raise InputError(obstacle)

    def answer_consent(self, consented: bool) -> None:
        """Record the answer with the study's wording. Consent that was given stays as it is."""
        if self.rater.consented or not self.study.consent:
            return
        wording = self.study.consent
        self.rater = participants.set_consent(self.connection, self.rater, consented, wording)
        if not consented and (item := self._reserved_item()):
            self._set_state(item, LAPSED)

    def reserved(self) -> Turn | None:
        """The first unrated filler of the item that the rater is on, if they are on one."""
        item = None if self.obstacle() else self._reserved_item()
        if item is None:
            return None
        if item.unrated and not item.retired:
            return item.turn(item.unrated[0])
        self._set_state(item, LAPSED if item.retired else DONE)
        return None

    def current(self) -> Turn | None:
        """`reserved`, after reserving an item if the rater has none."""
        return self.reserved() or self.reserve()

    def reserve(self) -> Turn | None:
        """Reserve the next item for a rater who is on none."""
        self._just_rated = None
        while not self.obstacle() and self._queue().reserve():
            if turn := self.reserved():
                return turn
        return None

    def rated(self, filler_id: int) -> Turn | None:
        """This filler, if the rater has rated it."""
        turn = self._with_filler(filler_id).turn(filler_id)
        return None if turn.given is None or self.obstacle() else turn

    def before(self, filler_id: int | None) -> Turn | None:
        earlier = None if self.obstacle() else self.filler_before(filler_id)
        return self.rated(earlier) if earlier else None

    def filler_before(self, filler_id: int | None) -> int | None:
        """The filler that was rated before this one; the last rated, if this one has no rating."""
        if filler_id is None and self._finished_with:
            return self._finished_with
        own = {"rater": self.rater.id}
        start = filler_id and self.connection.scalar(_RATING_ID, own | {"filler": filler_id})
        query = _RATED_BEFORE if start else _LAST_RATED
        earlier: int | None = self.connection.scalar(query, own | {"rating": start})
        return earlier

    def has_rated(self) -> bool:
        return bool(self._finished_with) or participants.has_rated(self.connection, self.rater.id)

    def standing(self, last_total: int = 0) -> Standing:
        return standing.read(self.connection, self.study, self.rater, last_total)

    def rate(
        self,
        filler_id: int,
        value: int,
        seconds: float | None,
        on_screen: tuple[int, int | None] | None = None,
    ) -> None:
        """`on_screen` is the item's edition and the earlier rating, as the rater saw them.

        If either has changed since, nothing is stored. The same value again changes nothing.
        """
        item = self._with_filler(filler_id)
        given = item.given[filler_id]
        if given == value and item.state in (OPEN, DONE):
            return
        self._hold(item, on_screen and on_screen[0])
        if on_screen and given not in (on_screen[1], value):
            raise AlreadyRatedError(f"You rated that filler {given} in another window.")
        if item.state is DONE or given is not None:
            rating = NewRating(filler_id, value, True, seconds=seconds, finished=item.state is DONE)
            ratings.write(self.connection, self.rater, [rating])
        else:
            ratings.add_unfinished(self.connection, self.rater, filler_id, value, seconds)
        item.given[filler_id] = value
        if item.state is OPEN:
            self._go_on_with(item)
            self._finished_with = filler_id if given is None and not item.unrated else None
        elif given is None:
            assignments.rebalance(self.connection, self.study, [item.id])

    def give_word(self, item_id: int, word: str, edition: int | None = None) -> None:
        """The rater's own filler. The first one stands, since they see fillers after it."""
        item = self._with_id(item_id)
        self._hold(item, edition)
        if item.needs_word:
            row = {"rater_id": self.rater.id, "item_id": item_id, "text": word, "typed_at": now()}
            self.connection.execute(own_words.insert(), row)
            assignments.renew(self.connection, self.rater.id, item_id)

    def skip(self, item_id: int) -> None:
        """Give up the item, unless it is finished."""
        self.refuse_if_stopped()
        item = self._with_id(item_id)
        if item.state is OPEN:
            self._set_state(item, SKIPPED)

    def unskip(self) -> int:
        """Offer again the skipped items that still need a rater; return how many those are."""
        self.refuse_if_stopped()
        return self._queue().unskip()

    def flag(self, filler_id: int, comment: str) -> None:
        self._with_filler(filler_id)
        values = {"rater_id": self.rater.id, "filler_id": filler_id, "comment": comment}
        if self.connection.scalar(select(flags.c.id).filter_by(**values)) is None:
            self.connection.execute(flags.insert().values(flagged_at=now(), **values))

    def item_of(self, filler_id: int) -> int:
        return self._with_filler(filler_id).id

    def _hold(self, item: AssignedItem, edition: int | None) -> None:
        """Go on only if the item is the rater's, or can be again, and reads as they saw it."""
        self.refuse_if_stopped()
        if item.replaced:
            raise InputError(_CORRECTED)
        if item.retired:
            raise InputError("The study’s lead has taken that item out of the study.")
        if edition not in (None, item.edition):
            raise InputError(f"{_CORRECTED} Please read it again.")
        if item.state is SKIPPED:
            raise InputError("You skipped that item in another window.")
        if item.state is LAPSED:
            if self._reserved_item() or not self._queue().retake(item.id):
                raise InputError("That item has gone back to the other raters.")
            item.state = OPEN

    def _go_on_with(self, item: AssignedItem) -> None:
        if not item.unrated:
            self._set_state(item, DONE)
        elif now() - item.active_at > _RENEW_AFTER:
            assignments.renew(self.connection, self.rater.id, item.id)
        self._just_rated = item

    def _reserved_item(self) -> AssignedItem | None:
        item, self._just_rated = self._just_rated, None
        if item is None:
            return assigned_items.reserved(self.connection, self.study, self.rater.id)
        return item if item.unrated else None

    def _with_filler(self, filler_id: int) -> AssignedItem:
        item = assigned_items.with_filler(self.connection, self.study, self.rater.id, filler_id)
        if item is None:
            raise InputError("That filler is not among your items, or has just been removed.")
        return item

    def _with_id(self, item_id: int) -> AssignedItem:
        item = assigned_items.with_id(self.connection, self.study, self.rater.id, item_id)
        if item is None:
            raise InputError("That item is not among your items.")
        return item

    def _set_state(self, item: AssignedItem, state: AssignmentState) -> None:
        assignments.set_state(self.connection, self.rater.id, item.id, state)

    def _queue(self) -> Queue:
        return Queue(self.connection, self.study, self.rater)
