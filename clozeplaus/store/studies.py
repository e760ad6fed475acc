"""Studies and their rules."""

from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import or_, select

from clozeplaus.store import assignments
from clozeplaus.store.db.database import now, reading, study_in, study_transaction, upsert, writing
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import Study, StudyRules, record
from clozeplaus.store.schema.study_tables import studies


def create(name: str, rules: StudyRules) -> Study | None:
    """None if the name is taken."""
    with writing() as connection:
        insert = upsert(connection, studies).on_conflict_do_nothing().returning(studies)
        values = {"name": name, "name_key": name_key(name), "created_at": now(), **asdict(rules)}
        row = connection.execute(insert, values).first()
    return record(Study, row) if row else None


def every() -> list[Study]:
    with reading() as connection:
        rows = connection.execute(select(studies).order_by(studies.c.id))
        return [record(Study, row) for row in rows]


def with_id(study_id: int) -> Study:
    with reading() as connection:
        return study_in(connection, study_id)


def named(name: str) -> Study | None:
    return _where("name_key", name_key(name))


def with_open_token(token: str) -> Study | None:
    return _where("open_token", token)


def _where(column: str, value: str) -> Study | None:
    with reading() as connection:
        row = connection.execute(select(studies).where(studies.c[column] == value)).first()
    return record(Study, row) if row else None


def set_rules(study_id: int, rules: StudyRules) -> None:
    with study_transaction(study_id) as (connection, _):
        connection.execute(studies.update().where(studies.c.id == study_id), asdict(rules))
        assignments.rebalance(connection, study_in(connection, study_id))


def set_open_token(study_id: int, token: str | None) -> None:
    with study_transaction(study_id) as (connection, _):
        connection.execute(studies.update().where(studies.c.id == study_id), {"open_token": token})


def delete(study_id: int) -> None:
    with study_transaction(study_id) as (connection, _):
        connection.execute(studies.delete().where(studies.c.id == study_id))


def claim_scoring(study_id: int, seconds: float) -> bool:
    """Keep other processes from scoring this study for a while; False if one is at it."""
    free = or_(studies.c.scoring_until.is_(None), studies.c.scoring_until <= now())
    with writing() as connection:
        claim = studies.update().where(studies.c.id == study_id, free)
        until = now() + timedelta(seconds=seconds)
        return connection.execute(claim, {"scoring_until": until}).rowcount == 1


def renew_scoring(study_id: int, seconds: float) -> None:
    """Move the end of the caller's claim; 0 gives it up."""
    with writing() as connection:
        until = now() + timedelta(seconds=seconds)
        claim = studies.update().where(studies.c.id == study_id)
        connection.execute(claim, {"scoring_until": until})
