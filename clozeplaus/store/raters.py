"""A study's raters: their links, and whether their ratings count."""

from sqlalchemy import Connection, select

from clozeplaus.store.assignments import rebalance
from clozeplaus.store.db.database import now, reading, study_transaction
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import AssignmentState, Rater, record
from clozeplaus.store.schema.rater_tables import assignments, raters


def of_study(study_id: int) -> list[Rater]:
    with reading() as connection:
        query = select(raters).where(raters.c.study_id == study_id).order_by(raters.c.id)
        return [record(Rater, row) for row in connection.execute(query)]


def named(study_id: int, name: str) -> Rater | None:
    with reading() as connection:
        return _named(connection, study_id, name)


def with_token(token: str) -> Rater | None:
    with reading() as connection:
        row = connection.execute(select(raters).where(raters.c.token == token)).first()
    return record(Rater, row) if row else None


def enrol(connection: Connection, study_id: int, name: str, *, by_open_link: bool = False) -> Rater:
    """The study's rater of this name, added if new. Call it inside `database.study_transaction`."""
    if found := _named(connection, study_id, name):
        return found
    values = {"study_id": study_id, "name": name, "name_key": name_key(name), "created_at": now()}
    insert = raters.insert().values(by_open_link=by_open_link, **values).returning(raters)
    return record(Rater, connection.execute(insert).one())


def join_by_open_link(study_id: int, name: str) -> Rater:
    with study_transaction(study_id) as (connection, _):
        return enrol(connection, study_id, name, by_open_link=True)


def invite(study_id: int, name: str, token: str) -> str:
    """The rater's token: the one that they have, or else `token`."""
    with study_transaction(study_id) as (connection, _):
        rater = enrol(connection, study_id, name)
        if rater.token is None:
            connection.execute(raters.update().where(raters.c.id == rater.id), {"token": token})
        return rater.token or token


def revoke(rater: Rater) -> None:
    """Shut both ways in: the personal link, and the open link under this name."""
    with study_transaction(rater.study_id) as (connection, _):
        update = raters.update().where(raters.c.id == rater.id)
        connection.execute(update, {"token": None, "by_open_link": False})


def set_exclusion(rater: Rater, reason: str | None) -> None:
    """Exclude for `reason`, or with None count the rater again."""
    with study_transaction(rater.study_id) as (connection, study):
        mark_exclusion(connection, rater.id, reason)
        rebalance(connection, study)


def mark_exclusion(connection: Connection, rater_id: int, reason: str | None) -> None:
    """The caller must rebalance the study's places afterwards."""
    change = {"exclusion_reason": reason, "excluded_at": None if reason is None else now()}
    connection.execute(raters.update().where(raters.c.id == rater_id), change)
    if reason is not None:
        reserved = assignments.c.rater_id == rater_id, assignments.c.state == AssignmentState.OPEN
        connection.execute(assignments.update().where(*reserved), {"state": AssignmentState.LAPSED})


def is_excluded(connection: Connection, rater_id: int) -> bool:
    query = select(raters.c.excluded_at).where(raters.c.id == rater_id)
    return connection.scalar(query) is not None


def _named(connection: Connection, study_id: int, name: str) -> Rater | None:
    query = select(raters).where(raters.c.study_id == study_id, raters.c.name_key == name_key(name))
    row = connection.execute(query).first()
    return record(Rater, row) if row else None
