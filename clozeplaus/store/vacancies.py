"""Queries for the items that a rater could take. Bind them with `parameters`."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Boolean, DateTime, bindparam, exists, false, select, true

from clozeplaus.store.db.database import now
from clozeplaus.store.records import AssignmentState, Study
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.rater_tables import ratings
from clozeplaus.store.schema.work_tables import assignments, own_words


def parameters(study: Study, rater_id: int) -> dict[str, Any]:
    return {
        "study": study.id,
        "rater": rater_id,
        "k": study.raters_per_item,
        "latin_square": study.latin_square,
        "expiry": now() - timedelta(minutes=study.reservation_minutes),
    }


IN_STUDY = items.c.study_id == bindparam("study")
ORDINARY = IN_STUDY & (items.c.is_check == false())
HAS_ROOM = items.c.holders < bindparam("k")

_own = assignments.alias("own")
# An item that the rater lost can be theirs again. In a Latin square only its same filler can, so
# there it comes back through `queue.retake` alone.
NEW_TO_RATER = ~exists().where(
    _own.c.rater_id == bindparam("rater"),
    _own.c.item_id == items.c.id,
    (_own.c.state != AssignmentState.LAPSED) | bindparam("latin_square", type_=Boolean),
).correlate(items)

OWN = select(assignments.c.item_id).join(items).where(assignments.c.rater_id == bindparam("rater"))
FREE = select(items.c.id).where(ORDINARY, HAS_ROOM, NEW_TO_RATER)
CHECKS = select(items.c.id).where(
    IN_STUDY, items.c.is_check == true(), ~items.c.retired, NEW_TO_RATER
)

# Whether a reservation may be taken over: it has expired, or its rater has only looked.
UNUSED = (assignments.c.active_at <= bindparam("expiry", type_=DateTime)) | (
    ~exists().where(ratings.c.rater_id == assignments.c.rater_id)
    & ~exists().where(own_words.c.rater_id == assignments.c.rater_id)
)
# Other raters' reservations of full items that this rater could rate. The item is tested for each
# reservation, since with a join SQLite may walk through all the items.
RESERVED_BY_OTHERS = select(assignments.c.rater_id, assignments.c.item_id).where(
    assignments.c.state == AssignmentState.OPEN,
    exists().where(
        items.c.id == assignments.c.item_id,
        items.c.study_id + 0 == bindparam("study"),
        ~items.c.is_check,
        ~HAS_ROOM,
        NEW_TO_RATER,
    ),
)
