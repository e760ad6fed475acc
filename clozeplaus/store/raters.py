"""A study's raters: their links, and whether their ratings count."""

from sqlalchemy import Connection, exists, select

from clozeplaus.errors import InputError
from clozeplaus.store.assignments import items_of, rebalance
from clozeplaus.store.db.database import empty_log, now, reading, study_transaction
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import AssignmentState, Rater, record
from clozeplaus.store.schema.rater_tables import raters, ratings, sightings
from clozeplaus.store.schema.study_tables import studies
from clozeplaus.store.schema.work_tables import assignments

_ROOM_FOR_NAME = 88  # so that `name_apart` stays within the longest name allowed


def of_study(study_id: int) -> list[Rater]:
    with reading() as connection:
        query = select(raters).where(raters.c.study_id == study_id).order_by(raters.c.id)
        return [record(Rater, row) for row in connection.execute(query)]


def named(study_id: int, name: str) -> Rater | None:
    with reading() as connection:
        return find(connection, study_id, name)


def enrol(connection: Connection, study_id: int, name: str, *, by_open_link: bool = False) -> Rater:
    """The study's rater of this name, added if new. Call it inside `database.study_transaction`."""
    if found := find(connection, study_id, name):
        return found
    values = {"study_id": study_id, "name": name, "name_key": name_key(name), "created_at": now()}
    insert = raters.insert().values(by_open_link=by_open_link, **values).returning(raters)
    return record(Rater, connection.execute(insert).one())


def name_apart(name: str) -> str:
    """What an open-link participant is called once somebody is invited under their name."""
    return f"{name[:_ROOM_FOR_NAME].rstrip()} (open link)"


def invite(study_id: int, name: str, token: str) -> str:
    """The rater's token: the one that they have, or else `token`.

    Whoever typed this name on the open link may be another person, and becomes another rater.
    """
    with study_transaction(study_id) as (connection, _):
        if (visitor := find(connection, study_id, name)) and visitor.by_open_link:
            _set_apart(connection, visitor)
        rater = enrol(connection, study_id, name)
        if rater.token is None:
            connection.execute(raters.update().where(raters.c.id == rater.id), {"token": token})
        return rater.token or token


def _set_apart(connection: Connection, visitor: Rater) -> None:
    name = name_apart(visitor.name)
    if find(connection, visitor.study_id, name):
        raise InputError(
            f"“{visitor.name}” and “{name}” both came by the open link. Invite under another name."
        )
    update = raters.update().where(raters.c.id == visitor.id)
    connection.execute(update, {"name": name, "name_key": name_key(name)})


def revoke(rater: Rater) -> None:
    """Shut both ways in: the personal link, and the open link under this name."""
    with study_transaction(rater.study_id) as (connection, _):
        update = raters.update().where(raters.c.id == rater.id)
        connection.execute(update, {"token": None, "by_open_link": False})


def set_exclusion(rater: Rater, reason: str | None) -> None:
    """Exclude for `reason`, or with None count the rater again."""
    with study_transaction(rater.study_id) as (connection, study):
        mark_exclusion(connection, rater.id, reason)
        rebalance(connection, study, items_of(connection, rater.id))


def erase(rater: Rater) -> None:
    """Delete the rater and all that they gave, and offer their items to others."""
    key = name_key(rater.name)
    with study_transaction(rater.study_id) as (connection, study):
        item_ids = items_of(connection, rater.id)
        _count_withdrawal(connection, rater)
        connection.execute(raters.delete().where(raters.c.id == rater.id))
        in_another_study = exists().where(raters.c.name_key == key)
        connection.execute(sightings.delete().where(sightings.c.name_key == key, ~in_another_study))
        rebalance(connection, study, item_ids)
    empty_log()


def _count_withdrawal(connection: Connection, rater: Rater) -> None:
    """For the methods paragraph. A name that was invited by mistake has not withdrawn."""
    consented = exists().where(raters.c.id == rater.id, raters.c.consented)
    rated = exists().where(ratings.c.rater_id == rater.id)
    update = studies.update().where(studies.c.id == rater.study_id, consented | rated)
    connection.execute(update.values(withdrawals=studies.c.withdrawals + 1))


def mark_exclusion(connection: Connection, rater_id: int, reason: str | None) -> None:
    """The caller must rebalance the study's places afterwards."""
    change = {"exclusion_reason": reason, "excluded_at": None if reason is None else now()}
    connection.execute(raters.update().where(raters.c.id == rater_id), change)
    if reason is not None:
        reserved = assignments.c.rater_id == rater_id, assignments.c.state == AssignmentState.OPEN
        connection.execute(assignments.update().where(*reserved), {"state": AssignmentState.LAPSED})


def find(connection: Connection, study_id: int, name: str) -> Rater | None:
    query = select(raters).where(raters.c.study_id == study_id, raters.c.name_key == name_key(name))
    row = connection.execute(query).first()
    return record(Rater, row) if row else None
