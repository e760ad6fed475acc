"""A room's state, its guests, and the tally of their ratings.

The presenter's steps are: 0, the invitation; for the nth item, 2n-1, the room's ratings, and 2n,
the model's scores on top; and last, the summary.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select

from clozeplaus.errors import InputError
from clozeplaus.store import counted, items, raters, ratings, schema, scores
from clozeplaus.store.db.database import now, reading, study_in, study_transaction, upsert
from clozeplaus.store.records import Rater, StoredItem, Study, record
from clozeplaus.store.schema import fillers, rooms
from clozeplaus.study_rules import StudyStatus

_items, _people, _given = schema.items, schema.raters, schema.ratings


@dataclass(frozen=True)
class Room:
    """`step` is on the projector. `reached` is the furthest yet, since nothing can be unseen.

    `host` and `port` are set once the presenter has opened it to the local network.
    """

    study: Study
    code: str
    item_ids: tuple[int, ...]
    step: int
    reached: int
    host: str | None
    port: int | None
    ends_at: datetime | None

    @property
    def is_open(self) -> bool:
        in_time = self.ends_at is None or now() < self.ends_at
        return in_time and self.study.status is StudyStatus.OPEN

    @property
    def last_step(self) -> int:
        return 2 * len(self.item_ids) + 1

    @property
    def revealed(self) -> tuple[int, ...]:
        """The items whose ratings the room has seen."""
        return self.item_ids[: (self.reached + 1) // 2]

    @property
    def scored(self) -> tuple[int, ...]:
        """The items whose scores the room has seen."""
        return self.item_ids[: self.reached // 2]


@dataclass(frozen=True)
class Tally:
    """By filler id: how often each (rating, blind) was given, and by model first, its score."""

    items: list[StoredItem]
    given: dict[int, Counter[tuple[int, bool]]]
    scores: dict[str, dict[int, float]]
    own: dict[int, int]  # one guest's ratings, which are among `given`
    joined: int


def create(study: Study, code: str, ends_at: datetime | None) -> bool:
    """Make a room of the study as it stands. False if the code is taken."""
    with study_transaction(study.id) as (connection, _):
        own = select(_items.c.id).filter_by(study_id=study.id).order_by(_items.c.id)
        row = {"study_id": study.id, "code": code, "item_ids": tuple(connection.scalars(own))}
        insert = upsert(connection, rooms).on_conflict_do_nothing().returning(rooms.c.code)
        return bool(connection.scalar(insert, row | {"step": 0, "reached": 0, "ends_at": ends_at}))


def with_code(code: str) -> Room | None:
    with reading() as connection:
        return next(iter(_where(connection, rooms.c.code == code)), None)


def presented() -> list[Room]:
    """The open rooms that have a presenter."""
    with reading() as connection:
        return [room for room in _where(connection, rooms.c.ends_at > now()) if room.is_open]


def set_address(room: Room, host: str, port: int) -> None:
    with study_transaction(room.study.id) as (connection, _):
        _update(connection, room, host=host, port=port)


def end(room: Room) -> None:
    with study_transaction(room.study.id) as (connection, _):
        _update(connection, room, ends_at=now())


def go_to(room: Room, step: int) -> None:
    """The same transaction ends the blindness of every guest to the items that this reveals."""
    with study_transaction(room.study.id) as (connection, _):
        before = _again(connection, room)
        _update(connection, room, step=step, reached=max(step, before.reached))
        if new := _again(connection, room).revealed[len(before.revealed) :]:
            names = connection.scalars(select(_people.c.name).filter_by(study_id=room.study.id))
            _note_seen(connection, names.all(), new)


def join(room: Room, name: str, token: str) -> Rater:
    """The guest of this name, who gets `token` if they are new. A latecomer is not blind."""
    with study_transaction(room.study.id) as (connection, study):
        if known := raters.find(connection, study.id, name):
            return known
        room = _again(connection, room)
        if not room.is_open:
            raise InputError("This room has ended." if room.ends_at else "This is closed for now.")
        if _count_raters(connection, study) >= study.max_participants:
            raise InputError("There is no place for more people here.")
        _note_seen(connection, [name], room.revealed)
        return raters.enrol(connection, study.id, name, token=token)


def guest(room: Room, token: str) -> Rater | None:
    with reading() as connection:
        query = select(_people).filter_by(study_id=room.study.id, token=token)
        row = connection.execute(query).first()
    return record(Rater, row) if row else None


def reveal_finished(rater: Rater) -> list[int]:
    """The items that this guest has finished, to which they are not blind from now on."""
    query = select(fillers.c.item_id).select_from(counted.RATINGS).where(counted.COUNTS)
    with study_transaction(rater.study_id) as (connection, _):
        item_ids = list(connection.scalars(query.where(_people.c.id == rater.id).distinct()))
        _note_seen(connection, [rater.name], item_ids)
    return item_ids


def tally(room: Room, item_ids: Sequence[int], rater: Rater | None = None) -> Tally:
    """The ratings that count, and the 1-5 scores, of those of these items that are in use."""
    wanted = _items.c.id.in_(item_ids)
    parts = _given.c["filler_id", "value", "blind"]
    counts = select(*parts).select_from(counted.RATINGS).where(counted.COUNTS, wanted)
    given: dict[int, Counter[tuple[int, bool]]] = defaultdict(Counter)
    by_model: dict[str, dict[int, float]] = {}
    with reading() as connection:
        for row in connection.execute(counts.add_columns(func.count()).group_by(*parts)):
            given[row.filler_id][row.value, row.blind] = row[-1]
        for row in connection.execute(scores.of_study(room.study.id).where(wanted)):
            if row.score is not None and not row.uploaded:
                by_model.setdefault(row.model, {})[row.filler_id] = row.score
        own = connection.execute(counts.where(_people.c.id == rater.id)).all() if rater else []
        return Tally(
            items.where(connection, wanted, counted.IN_USE),
            given,
            by_model,
            {row.filler_id: row.value for row in own},
            _count_raters(connection, room.study, counted.RATER_COUNTS),
        )


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[Room]:
    rows = connection.execute(select(rooms).where(condition).order_by(rooms.c.study_id)).all()
    return [Room(study_in(connection, row.study_id), *row[1:]) for row in rows]


def _again(connection: Connection, room: Room) -> Room:
    return _where(connection, rooms.c.study_id == room.study.id)[0]


def _update(connection: Connection, room: Room, **values: object) -> None:
    connection.execute(rooms.update().filter_by(study_id=room.study.id).values(**values))


def _count_raters(connection: Connection, study: Study, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).where(_people.c.study_id == study.id, *conditions)
    return connection.scalar(query) or 0


def _note_seen(connection: Connection, names: Sequence[str], item_ids: Sequence[int]) -> None:
    if names and item_ids:
        for one in items.where(connection, _items.c.id.in_(item_ids)):
            ratings.note_seen(connection, names, one.item)
