"""A rater's press in the store: load their state, then write what was decided and move them on.

A rater's place is kept here and not in their browser.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import timedelta
from functools import cache
from typing import Any

from sqlalchemy import Connection, Integer, Select, Text, bindparam, exists, func, select

from clozeplaus.items import TEXT_FIELDS
from clozeplaus.names import name_key
from clozeplaus.store import raters as stored_raters
from clozeplaus.store import ratings, schema
from clozeplaus.store.assignment import holders
from clozeplaus.store.assignment.holders import DONE, LAPSED, OPEN, SKIPPED
from clozeplaus.store.assignment.queue import Queue
from clozeplaus.store.db.database import now, reading, upsert, writing
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema import (
    answers,
    assignments,
    fillers,
    flags,
    items,
    own_words,
    raters,
    studies,
    visitors,
)
from clozeplaus.store.studies import practice_in
from clozeplaus.store.visit_records import (
    Arrival,
    AssignedItem,
    Changes,
    Newcomer,
    Participant,
    Place,
    Rating,
    Visit,
)
from clozeplaus.study_rules import StudyStatus

_RENEW_AFTER = timedelta(seconds=20)  # a reservation's time is not written anew at every press

_given = schema.ratings
_TOKEN, _RATER = bindparam("token", type_=Text), bindparam("rater", type_=Integer)

_STUDY_FIELDS = tuple(field.name for field in fields(Study))
_STUDY = select(*studies.c[_STUDY_FIELDS]).with_for_update(of=studies, key_share=True)
_INVITING = _STUDY.join(raters).where(raters.c.token == _TOKEN)
_OPEN = _STUDY.where(studies.c.open_token == _TOKEN)
_ONCE_OPEN = (
    _STUDY.select_from(studies.join(raters).join(visitors))
    .where(visitors.c.link == _TOKEN)
    .limit(1)
)

_OF_RATER: dict[str, Any] = {
    **dict(visitors.c.items()),
    **dict(raters.c.items()),
    "has_begun": exists().where(_given.c.rater_id == raters.c.id)
    | exists().where(own_words.c.rater_id == raters.c.id),
}
_PARTICIPANT = select(*(_OF_RATER[field.name] for field in fields(Participant))).select_from(
    raters.outerjoin(visitors)
)
_INVITED = _PARTICIPANT.where(raters.c.token == _TOKEN)
_NAMED = _PARTICIPANT.where(
    raters.c.study_id == bindparam("study"), raters.c.name_key == bindparam("name")
)
_ENROLLED = select(
    func.count().filter(raters.c.excluded_at.is_(None)),
    func.count().filter(raters.c.created_at > bindparam("since")),
).where(raters.c.study_id == bindparam("study"), raters.c.by_open_link)
_ANSWERED = select(answers.c.question).where(answers.c.rater_id == _RATER)

_OWN_WORD = (own_words.c.rater_id == _RATER) & (own_words.c.item_id == items.c.id)
_OWN_FILLER = (fillers.c.item_id == items.c.id) & (
    func.coalesce(assignments.c.filler_id, fillers.c.id) == fillers.c.id
)
_OWN_RATING = (_given.c.filler_id == fillers.c.id) & (_given.c.rater_id == _RATER)
_ITEM = (
    select(
        *assignments.c["item_id", "state", "active_at"],
        *items.c["edition", "retired", "replaced_by", *TEXT_FIELDS],
        own_words.c.text.label("word"),
        *fillers.c["id", "text"],
        _given.c.value,
    )
    .select_from(
        assignments.join(items)
        .outerjoin(own_words, _OWN_WORD)
        .outerjoin(fillers, _OWN_FILLER)
        .outerjoin(_given, _OWN_RATING)
    )
    .where(assignments.c.rater_id == _RATER)
)
_WITH_ID = _ITEM.where(assignments.c.item_id == bindparam("item"))
_open = assignments.alias("reserved")
_RESERVED_ID = select(_open.c.item_id).where(_open.c.rater_id == _RATER, _open.c.state == OPEN)
_RESERVED = _ITEM.where(assignments.c.item_id == _RESERVED_ID.limit(1).scalar_subquery())
_FINISHED = (
    select(assignments.c.item_id)
    .join(items)
    .where(assignments.c.rater_id == _RATER, holders.state_is(DONE), ~items.c.retired)
    .order_by(assignments.c.active_at, assignments.c.item_id)
)


@contextmanager
def transaction() -> Iterator["Visits"]:
    with writing() as connection:
        yield Visits(connection)


class Visits:
    """Those of one transaction. Finding a visit locks its study, as `study_transaction` does."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # An open link's study stays locked, so it is read once. A closed link finds it too.
        self._study_of = cache(
            lambda token: _study(connection, _OPEN, token) or _study(connection, _ONCE_OPEN, token)
        )

    def by_invite(self, token: str) -> Visit | None:
        study = _study(self._connection, _INVITING, token)
        # Read apart from the study, so that it is read after any wait for the study's lock.
        rater = study and _participant(self._connection, _INVITED, token=token)
        return Visit(study, rater) if study and rater else None

    def by_open_link(self, token: str, name: str) -> Visit | None:
        """An empty name finds nobody."""
        connection, study = self._connection, self._study_of(token)
        if study is None:
            return None
        visit = Visit(study, link_is_closed=study.open_token != token)
        if not name:
            return visit
        visit.rater = _named(connection, study, name)
        if visit.rater is None:
            since = now() - timedelta(minutes=1)
            enrolled = connection.execute(_ENROLLED, {"study": study.id, "since": since}).one()
            erased = stored_raters.is_erased(connection, study.id, name)
            visit.newcomer = Newcomer(erased, *enrolled)
        elif not visit.rater.by_open_link:
            visit.rater = _named(connection, study, stored_raters.name_apart(name)) or visit.rater
        return visit

    def load_work(self, visit: Visit, item_id: int, *, history: bool) -> None:
        """Fill in what the visitor has done so far, and the item that their press names, if any."""
        connection, study, rater = self._connection, visit.study, visit.rater
        if rater is None or not rater.has_begun:
            visit.practice = practice_in(connection, study.id)
        if rater is None:
            return
        if study.participant_questions:
            visit.answered = set(connection.scalars(_ANSWERED, {"rater": rater.id}))
        if item_id:
            visit.item = _item(connection, _WITH_ID, rater.id, item_id)
        if visit.item and visit.item.state is LAPSED and not _item(connection, _RESERVED, rater.id):
            visit.can_retake = Queue(connection, study, rater.id).can_retake(item_id)
        if history or (visit.item and visit.item.is_finished):
            visit.finished = list(connection.scalars(_FINISHED, {"rater": rater.id}))

    def write(self, visit: Visit, changes: Changes) -> Place:
        """Store the changes, keep `visit` up to date with them, and find the rater's next place."""
        if changes.refusals:
            stored_raters.count_refusal(self._connection, visit.study.id, changes.refusals)
        if changes.arrival:
            _arrive(self._connection, visit, changes.arrival)
        if visit.rater is None:
            return Place()
        work = _Work(self._connection, visit, visit.rater)
        work.store(changes)
        return Place() if changes.moved_on else work.move_on(changes)


def first_items(study: Study, number: int) -> list[AssignedItem]:
    """For a preview: as if they had just been given to a rater."""
    offered = select(items).filter_by(study_id=study.id, is_check=False, retired=False)
    own = select(*fillers.c["id", "text"]).order_by(fillers.c.id)
    with reading() as connection:
        return [
            AssignedItem(
                row.id,
                row.edition,
                {name: getattr(row, name) for name in TEXT_FIELDS},
                dict(connection.execute(own.filter_by(item_id=row.id)).all()),
            )
            for row in connection.execute(offered.order_by(items.c.id).limit(number)).all()
        ]


class _Work:
    def __init__(self, connection: Connection, visit: Visit, rater: Participant) -> None:
        self._connection, self._visit = connection, visit
        self._study, self._rater = visit.study, rater
        self._has_just_ended = False

    def store(self, changes: Changes) -> None:
        if changes.consented is not None:
            self._answer_consent(changes.consented)
        for question, answer in changes.answers.items():
            row = {"question": question, "answer": answer, "answered_at": now()}
            self._connection.execute(answers.insert(), row | {"rater_id": self._rater.id})
            self._visit.answered.add(question)
        if changes.practised:
            self._change_rater(practice_done=self._rater.practice_done + 1)
        if changes.unskip:
            for item_id in self._queue().returnable():
                holders.set_state(self._connection, self._rater.id, item_id, LAPSED)
        if item := self._visit.item:
            self._store_on(item, changes)

    def move_on(self, changes: Changes) -> Place:
        visit, queue = self._visit, self._queue()
        if visit.obstacle:
            ends = visit.is_over and not self._rater.excluded and self._rater.consented is not False
            return self._ending(queue) if ends else Place()
        if changes.back_to and (place := self._earlier(queue, *changes.back_to)):
            return place
        # An item that the press has just ended was the rater's only reservation.
        item = visit.item if visit.item and visit.item.state is OPEN else None
        if item is None and not self._has_just_ended:
            item = _item(self._connection, _RESERVED, self._rater.id)
        while True:
            if item:
                if not item.retired and (step := item.next_step(self._study)) is not None:
                    return Place(item, step, queue.standing(changes.shown_total))
                self._end(item, DONE if item.answered and not item.retired else LAPSED)
                queue = self._queue()
            if visit.questions or visit.practice_step is not None:
                return Place()
            if (item_id := queue.reserve()) is None:
                return self._ending(queue)
            item = _item(self._connection, _WITH_ID, self._rater.id, item_id)

    def _store_on(self, item: AssignedItem, changes: Changes) -> None:
        if changes.flag:
            self._flag(item, *changes.flag)
        if changes.retake:
            self._queue().retake(item.id)
            item.state = OPEN
        if changes.word is not None:
            self._store_word(item, changes.word)
        if changes.rating:
            self._store_rating(item, changes.rating)
        if changes.skip:
            self._end(item, SKIPPED)
        elif item.state is OPEN and (changes.rating or changes.word):
            self._visit.practice = []
            if item.next_step(self._study) is None:
                self._end(item, DONE)
            elif now() - item.active_at > _RENEW_AFTER:
                holders.renew(self._connection, self._rater.id, item.id)

    def _store_rating(self, item: AssignedItem, given: Rating) -> None:
        is_new, finished = given.filler_id not in item.given, item.state is DONE
        if is_new and not finished:
            ratings.add_unfinished(self._connection, self._rater, *given)
        else:
            rating = ratings.NewRating(
                **given._asdict(), origin=ratings.Origin.RATE, finished=finished
            )
            ratings.write(self._connection, self._rater, [rating])
        item.given[given.filler_id] = given.value
        if is_new and finished:
            holders.rebalance(self._connection, self._study, [item.id])

    def _store_word(self, item: AssignedItem, word: str) -> None:
        typed = {"text": word, "typed_at": now()}
        insert = upsert(self._connection, own_words).on_conflict_do_update(
            index_elements=["rater_id", "item_id"], set_=typed
        )
        self._connection.execute(insert, typed | {"rater_id": self._rater.id, "item_id": item.id})
        item.word = word

    def _flag(self, item: AssignedItem, filler_id: int, comment: str) -> None:
        about = {"rater_id": self._rater.id, "item_id": item.id, "filler_id": filler_id or None}
        if not self._connection.scalar(select(flags.c.id).filter_by(comment=comment, **about)):
            self._connection.execute(
                flags.insert(), about | {"comment": comment, "flagged_at": now()}
            )

    def _answer_consent(self, consented: bool) -> None:
        """Declining ends the rater's reservation and frees the places of their ratings."""
        self._change_rater(consented=consented)
        wording = {"consent_text": self._study.consent, "consent_at": now()}
        self._connection.execute(raters.update().filter_by(id=self._rater.id), wording)
        if not consented and (item := _item(self._connection, _RESERVED, self._rater.id)):
            self._end(item, LAPSED)
        own = holders.items_of(self._connection, self._rater.id)
        holders.rebalance(self._connection, self._study, own)

    def _earlier(self, queue: Queue, item_id: int, step: int | None) -> Place | None:
        item = _item(self._connection, _WITH_ID, self._rater.id, item_id)
        if item is None or not item.answered:
            return None
        return Place(item, item.answered[-1] if step is None else step, queue.standing())

    def _ending(self, queue: Queue) -> Place:
        standing = queue.final_standing()
        earns = self._study.status is not StudyStatus.DRAFT and not standing.short_of_code(
            self._study
        )
        if earns and self._rater.completed_at is None:
            self._change_rater(completed_at=now())
        return Place(standing=standing, has_code=self._rater.completed_at is not None)

    def _change_rater(self, **change: Any) -> None:
        self._connection.execute(raters.update().filter_by(id=self._rater.id), change)
        self._rater = self._visit.rater = replace(self._rater, **change)

    def _end(self, item: AssignedItem, state: AssignmentState) -> None:
        if state is DONE:
            holders.finish(self._connection, self._rater.id, item.id)
        else:
            holders.set_state(self._connection, self._rater.id, item.id, state)
        item.state, self._has_just_ended = state, True

    def _queue(self) -> Queue:
        return Queue(self._connection, self._study, self._rater.id)


def _arrive(connection: Connection, visit: Visit, arrival: Arrival) -> None:
    if visit.rater is None:
        stored_raters.enrol(connection, visit.study.id, arrival.name, by_open_link=True)
        visit.rater = _named(connection, visit.study, arrival.name)
    assert visit.rater is not None
    if arrival.open_token not in (None, visit.rater.link):
        row = {"rater_id": visit.rater.id, "link": arrival.open_token, "key": arrival.key}
        insert = upsert(connection, visitors).on_conflict_do_update(
            index_elements=["rater_id"], set_={"link": arrival.open_token}
        )
        connection.execute(insert, row)
    # The first ones stay: they are those of the submission that the work belongs to.
    kept = {
        name: func.coalesce(raters.c[name], value)
        for name in ("prolific_study", "prolific_session")
        if (value := getattr(arrival, name))
    }
    if kept:
        connection.execute(raters.update().filter_by(id=visit.rater.id).values(kept))


def _study(connection: Connection, query: Select[*tuple[Any, ...]], token: str) -> Study | None:
    row = connection.execute(query, {"token": token}).first()
    return Study(**dict(zip(_STUDY_FIELDS, row, strict=True))) if row else None


def _participant(
    connection: Connection, query: Select[*tuple[Any, ...]], **bound: object
) -> Participant | None:
    row = connection.execute(query, bound).first()
    return Participant(*row) if row else None


def _named(connection: Connection, study: Study, name: str) -> Participant | None:
    return _participant(connection, _NAMED, study=study.id, name=name_key(name))


def _item(
    connection: Connection, query: Select[*tuple[Any, ...]], rater_id: int, item_id: int = 0
) -> AssignedItem | None:
    rows = connection.execute(query, {"rater": rater_id, "item": item_id}).all()
    if not rows:
        return None
    first = rows[0]
    # Each rater has an order of their own, which never changes.
    own = sorted(
        (row for row in rows if row.id),
        key=lambda row: hashlib.sha256(f"{rater_id} {row.id}".encode()).digest(),
    )
    return AssignedItem(
        id=first.item_id,
        edition=first.edition,
        texts={name: getattr(first, name) for name in TEXT_FIELDS},
        fillers={row.id: row.text for row in own},
        state=AssignmentState(first.state),
        given={row.id: row.value for row in own if row.value is not None},
        word=first.word,
        active_at=first.active_at,
        retired=first.retired,
        replaced=first.replaced_by is not None,
    )
