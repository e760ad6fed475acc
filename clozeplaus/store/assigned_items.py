"""An item as one rater gets it: blind, in their own order, with their own ratings."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from clozeplaus.items import TEXT_FIELDS, Item
from clozeplaus.store.rater_records import Turn
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema.item_tables import fillers, items
from clozeplaus.store.schema.rater_tables import ratings
from clozeplaus.store.schema.work_tables import assignments, own_words

_HAS_WORD = exists().where(
    own_words.c.rater_id == assignments.c.rater_id, own_words.c.item_id == assignments.c.item_id
)
_OWN_RATING = (ratings.c.filler_id == fillers.c.id) & (ratings.c.rater_id == bindparam("rater"))
_FILLERS = (
    select(
        *assignments.c["item_id", "state", "active_at"],
        *items.c["edition", "retired", "replaced_by", *TEXT_FIELDS],
        *fillers.c["id", "text"],
        ratings.c.value,
        _HAS_WORD.label("has_word"),
    )
    .select_from(
        assignments.join(items)
        .join(fillers, fillers.c.item_id == assignments.c.item_id)
        .outerjoin(ratings, _OWN_RATING)
    )
    .where(assignments.c.rater_id == bindparam("rater"))
    .where(func.coalesce(assignments.c.filler_id, fillers.c.id) == fillers.c.id)
    .order_by(fillers.c.id)
)
_named = fillers.alias("named")
_ITEM_OF_FILLER = select(_named.c.item_id).where(_named.c.id == bindparam("filler"))
_reserved = assignments.alias("reserved")
_RESERVED_ITEM = select(_reserved.c.item_id).where(
    _reserved.c.rater_id == bindparam("rater"), _reserved.c.state == AssignmentState.OPEN
)
_RESERVED = _FILLERS.where(assignments.c.item_id == _RESERVED_ITEM.limit(1).scalar_subquery())
_WITH_FILLER = _FILLERS.where(assignments.c.item_id == _ITEM_OF_FILLER.scalar_subquery())
_WITH_ID = _FILLERS.where(assignments.c.item_id == bindparam("item"))


class AssignedItem:
    def __init__(self, study: Study, rater_id: int, rows: Sequence[Row[*tuple[Any, ...]]]) -> None:
        first = rows[0]
        self.id: int = first.item_id
        self.state = AssignmentState(first.state)
        self.active_at: datetime = first.active_at
        self.edition: int = first.edition
        self.retired: bool = first.retired
        self.replaced = first.replaced_by is not None
        # By filler id, in the rater's own order, which never changes.
        self.given: dict[int, int | None] = {
            row.id: row.value for row in sorted(rows, key=lambda row: _shuffled(rater_id, row.id))
        }
        self._lacks_word = study.own_word and not first.has_word
        self._texts = {row.id: row.text for row in rows}
        self._item = Item(
            fillers=tuple(self._texts.values()),
            **{name: getattr(first, name) for name in TEXT_FIELDS},
        )

    @property
    def unrated(self) -> list[int]:
        return [filler_id for filler_id, value in self.given.items() if value is None]

    @property
    def needs_word(self) -> bool:
        return self._lacks_word and len(self.unrated) == len(self.given)

    def turn(self, filler_id: int) -> Turn:
        return Turn(
            item=self._item,
            item_id=self.id,
            edition=self.edition,
            filler_id=filler_id,
            filler=self._texts[filler_id],
            place=list(self.given).index(filler_id) + 1,
            given=self.given[filler_id],
            others=tuple((one, self._texts[one]) for one in self.unrated if one != filler_id),
            needs_word=self.needs_word,
        )


def reserved(connection: Connection, study: Study, rater_id: int) -> AssignedItem | None:
    rows = connection.execute(_RESERVED, {"rater": rater_id}).all()
    return AssignedItem(study, rater_id, rows) if rows else None


def with_filler(
    connection: Connection, study: Study, rater_id: int, filler_id: int
) -> AssignedItem | None:
    """None unless the rater was given this very filler."""
    rows = connection.execute(_WITH_FILLER, {"rater": rater_id, "filler": filler_id}).all()
    return AssignedItem(study, rater_id, rows) if any(row.id == filler_id for row in rows) else None


def with_id(
    connection: Connection, study: Study, rater_id: int, item_id: int
) -> AssignedItem | None:
    rows = connection.execute(_WITH_ID, {"rater": rater_id, "item": item_id}).all()
    return AssignedItem(study, rater_id, rows) if rows else None


def _shuffled(rater_id: int, filler_id: int) -> bytes:
    return hashlib.sha256(f"{rater_id} {filler_id}".encode()).digest()
