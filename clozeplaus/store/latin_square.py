"""Which one filler of an item a rater sees in a Latin square."""

from itertools import count

from sqlalchemy import Connection, select

from clozeplaus.store.assignments import holders_by_filler
from clozeplaus.store.rater_records import Participant
from clozeplaus.store.records import Study
from clozeplaus.store.schema.rater_tables import raters


def filler_for(connection: Connection, study: Study, rater: Participant, item_id: int) -> int:
    """The filler on the rater's list, whose position moves on by one from item to item.

    If that filler has all its raters, the one that has the fewest.
    """
    holders = holders_by_filler(connection, item_id)
    ids = list(holders)
    position = (item_id + _list_number(connection, rater)) % len(ids)
    if holders[ids[position]] < study.raters_per_item:
        return ids[position]
    return min(ids[position:] + ids[:position], key=holders.__getitem__)


def _list_number(connection: Connection, rater: Participant) -> int:
    """The rater's own, or else the lowest that is free, such as an excluded rater's."""
    if rater.list_number is not None:
        return rater.list_number
    others = select(raters.c.list_number).where(
        raters.c.study_id == rater.study_id, raters.c.id != rater.id, raters.c.excluded_at.is_(None)
    )
    used = set(connection.scalars(others))
    number = next(one for one in count() if one not in used)
    connection.execute(raters.update().filter_by(id=rater.id), {"list_number": number})
    return number
