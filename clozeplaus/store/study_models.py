"""Which models a study has, and whether their background scoring is paused."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import Connection, func, select

from clozeplaus.results import ENSEMBLE
from clozeplaus.store.db.database import reading, study_transaction, upsert
from clozeplaus.store.schema.score_tables import scoring_pauses, study_models


class Role(StrEnum):
    CHOSEN = "chosen"  # scores the study's items
    UPLOADED = "uploaded"  # its scores came from a file
    HIDDEN = "hidden"  # no longer chosen; its scores are kept in case it is chosen again


def roles(study_id: int) -> dict[str, Role]:
    """By model, in the order in which they were given."""
    with reading() as connection:
        return roles_in(connection, study_id)


def roles_in(connection: Connection, study_id: int) -> dict[str, Role]:
    query = select(*study_models.c["model", "role"]).where(study_models.c.study_id == study_id)
    rows = connection.execute(query.order_by(study_models.c.position))
    return {model: Role(role) for model, role in rows}


def chosen(roles: dict[str, Role]) -> list[str]:
    """As the lead named them. "ensemble" stands for the line-up, which is the default."""
    return [name for name, role in roles.items() if role is Role.CHOSEN] or [ENSEMBLE]


def set_role(connection: Connection, study_id: int, models: Sequence[str], role: Role) -> None:
    """These models move to the end of the order."""
    unlist(connection, study_id, models)
    own = study_models.c.study_id == study_id
    last = connection.scalar(select(func.max(study_models.c.position)).where(own)) or 0
    for position, model in enumerate(models, last + 1):
        row = {"study_id": study_id, "model": model, "role": role.value, "position": position}
        connection.execute(study_models.insert(), row)


def unlist(connection: Connection, study_id: int, models: Sequence[str]) -> None:
    own = study_models.c.study_id == study_id
    connection.execute(study_models.delete().where(own, study_models.c.model.in_(models)))


def is_paused(study_id: int) -> bool:
    query = select(scoring_pauses).where(scoring_pauses.c.study_id == study_id)
    with reading() as connection:
        return connection.execute(query).first() is not None


def set_paused(study_id: int, paused: bool) -> None:
    with study_transaction(study_id) as (connection, _):
        if paused:
            insert = upsert(connection, scoring_pauses).on_conflict_do_nothing()
            connection.execute(insert, {"study_id": study_id})
        else:
            connection.execute(scoring_pauses.delete().where(scoring_pauses.c.study_id == study_id))
