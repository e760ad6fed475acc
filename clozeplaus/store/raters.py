"""A study's raters: who is enrolled, their links, and whether they are excluded."""

import hmac
from collections.abc import Mapping

from sqlalchemy import Connection, select

from clozeplaus.errors import InputError
from clozeplaus.names import MAX_NAME_LENGTH, name_key
from clozeplaus.store import schema
from clozeplaus.store.assignment import holders
from clozeplaus.store.db.database import now, reading, study_transaction
from clozeplaus.store.records import AssignmentState, Exclusion, Rater, record
from clozeplaus.store.schema import erasures, raters, studies

APART = " (open link)"


class ErasedError(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"“{name}” was erased from this study, and cannot join it again. Another person of "
            "that name needs a name of their own."
        )


def of_study(study_id: int) -> list[Rater]:
    with reading() as connection:
        query = select(raters).where(raters.c.study_id == study_id).order_by(raters.c.id)
        return [record(Rater, row) for row in connection.execute(query)]


def named(study_id: int, name: str) -> Rater | None:
    with reading() as connection:
        return find(connection, study_id, name)


def with_code(study_id: int) -> set[int]:
    """The ids of those who have earned the completion code."""
    query = select(raters.c.id).filter_by(study_id=study_id)
    with reading() as connection:
        return set(connection.scalars(query.where(raters.c.completed_at.is_not(None))))


def find(
    connection: Connection, study_id: int, name: str, *, or_pseudonym: bool = False
) -> Rater | None:
    own = select(raters).where(raters.c.study_id == study_id)
    row = connection.execute(own.where(raters.c.name_key == name_key(name))).first()
    if row is None and or_pseudonym:
        row = connection.execute(own.where(raters.c.pseudonym == name.strip().upper())).first()
    return record(Rater, row) if row else None


def enrol(
    connection: Connection,
    study_id: int,
    name: str,
    *,
    by_open_link: bool = False,
    token: str | None = None,
) -> Rater:
    """The study's rater of this name, added if new. Call it inside `database.study_transaction`.

    This is the only way in, so that an erased participant has none.
    """
    if found := find(connection, study_id, name):
        return found
    if is_erased(connection, study_id, name):
        raise ErasedError(name)
    values = {"study_id": study_id, "name": name, "name_key": name_key(name), "created_at": now()}
    row = values | {"by_open_link": by_open_link, "token": token}
    return record(Rater, connection.execute(raters.insert().returning(raters), row).one())


def erasure_mark(key: str, name: str) -> dict[str, str]:
    """All that is kept of an erased name or pseudonym: the key of its row in `erasures`."""
    digest = hmac.new(key.encode(), name_key(name).encode(), "sha256").hexdigest()
    return {"erasure_key": key, "mark": digest}


def erasure_key(connection: Connection, study_id: int) -> str:
    return str(connection.scalar(select(studies.c.erasure_key).filter_by(id=study_id)))


def is_erased(connection: Connection, study_id: int, name: str) -> bool:
    """`name` may be a pseudonym."""
    mark = erasure_mark(erasure_key(connection, study_id), name)
    return connection.scalar(select(erasures.c.mark).filter_by(**mark)) is not None


def count_refusal(connection: Connection, study_id: int, change: int = 1) -> None:
    """Of consent, by a visitor who is not enrolled. -1 takes it back."""
    connection.execute(
        studies.update().filter_by(id=study_id).values(refusals=studies.c.refusals + change)
    )


def name_apart(name: str) -> str:
    """What an open-link participant is called once somebody is invited under their name."""
    return name[: MAX_NAME_LENGTH - len(APART)].rstrip() + APART


def invite(study_id: int, tokens: Mapping[str, str]) -> dict[str, str]:
    """By name, each rater's token: the one that they have, or else the given one. All or none."""
    with study_transaction(study_id) as (connection, _):
        return {name: _invite(connection, study_id, name, new) for name, new in tokens.items()}


def _invite(connection: Connection, study_id: int, name: str, token: str) -> str:
    # Whoever typed this name on the open link may be another person, and becomes another rater.
    if (visitor := find(connection, study_id, name)) and visitor.by_open_link:
        _set_apart(connection, visitor)
    # The lead may take back the erasure of a name that nobody had used.
    mark = erasure_mark(erasure_key(connection, study_id), name)
    connection.execute(erasures.delete().filter_by(**mark, took_part=False))
    rater = enrol(connection, study_id, name)
    if rater.token is None:
        connection.execute(raters.update().filter_by(id=rater.id), {"token": token})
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


def set_exclusions(study_id: int, by_rater: Mapping[int, Exclusion | None]) -> None:
    """Exclude these raters and offer their items to others, or with None count them again."""
    with study_transaction(study_id) as (connection, study):
        item_ids: set[int] = set()
        for rater_id, exclusion in by_rater.items():
            mark_exclusion(connection, rater_id, exclusion)
            item_ids.update(holders.items_of(connection, rater_id))
        holders.rebalance(connection, study, item_ids)


def mark_exclusion(connection: Connection, rater_id: int, exclusion: Exclusion | None) -> None:
    """The caller must rebalance the study's places afterwards."""
    change = {
        "exclusion_reason": exclusion and exclusion.reason,
        "exclusion_category": exclusion and exclusion.category.value,
        "excluded_at": exclusion and now(),
    }
    connection.execute(raters.update().where(raters.c.id == rater_id), change)
    if exclusion:
        reserved = schema.assignments.update().filter_by(
            rater_id=rater_id, state=AssignmentState.OPEN
        )
        connection.execute(reserved, {"state": AssignmentState.LAPSED})
