"""Finding a rater by their link, and what they do before and after the items.

Call these inside `database.writing`. Finding a study locks it, as `study_transaction` does.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import timedelta
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, bindparam, func, select

from clozeplaus.store.db.database import now, upsert
from clozeplaus.store.keys import name_key
from clozeplaus.store.rater_records import Participant
from clozeplaus.store.records import Study
from clozeplaus.store.schema.rater_tables import answers, raters, ratings
from clozeplaus.store.schema.study_tables import studies

Transaction: TypeAlias = Connection  # for callers outside the store, which only pass it on

_STUDY_FIELDS = tuple(field.name for field in fields(Study))
_STUDY = select(*studies.c[_STUDY_FIELDS]).with_for_update(of=studies, key_share=True)
_INVITING = _STUDY.join(raters).where(raters.c.token == bindparam("token"))
_OPEN = _STUDY.where(studies.c.open_token == bindparam("token"))
_PARTICIPANT = select(*(raters.c[field.name] for field in fields(Participant)))
_WITH_TOKEN = _PARTICIPANT.where(raters.c.token == bindparam("token"))
_WITH_ID = _PARTICIPANT.where(raters.c.id == bindparam("rater"))
_NAMED = _PARTICIPANT.where(
    raters.c.study_id == bindparam("study"), raters.c.name_key == bindparam("name")
)
_ANSWERED = select(answers.c.question).where(answers.c.rater_id == bindparam("rater"))
_A_RATING = select(ratings.c.id).where(ratings.c.rater_id == bindparam("rater")).limit(1)


def invited(connection: Connection, token: str) -> tuple[Study, Participant] | None:
    study = connection.execute(_INVITING, {"token": token}).first()
    # Read apart from the study, so that it is read after any wait for the study's lock.
    rater = study and _participant(connection.execute(_WITH_TOKEN, {"token": token}).first())
    return (_study(study), rater) if study and rater else None


def study_of_open_link(connection: Connection, token: str) -> Study | None:
    row = connection.execute(_OPEN, {"token": token}).first()
    return _study(row) if row else None


def with_id(connection: Connection, rater_id: int) -> Participant | None:
    return _participant(connection.execute(_WITH_ID, {"rater": rater_id}).first())


def named(connection: Connection, study_id: int, name: str) -> Participant | None:
    bound = {"study": study_id, "name": name_key(name)}
    return _participant(connection.execute(_NAMED, bound).first())


def enrolled(connection: Connection, study_id: int) -> tuple[int, int]:
    """How many came by the open link: in all, and in the last minute."""
    recent = func.count().filter(raters.c.created_at > now() - timedelta(minutes=1))
    query = select(func.count(), recent).where(raters.c.study_id == study_id, raters.c.by_open_link)
    total, in_last_minute = connection.execute(query).one()
    return total, in_last_minute


def keep_prolific_ids(connection: Connection, rater_id: int, study: str, session: str) -> None:
    """The first ones stay: they are those of the submission that the work belongs to."""
    given = {"prolific_study": study, "prolific_session": session}
    kept = {name: func.coalesce(raters.c[name], value) for name, value in given.items() if value}
    if kept:
        connection.execute(raters.update().filter_by(id=rater_id).values(kept))


def set_consent(
    connection: Connection, rater: Participant, consented: bool, wording: str
) -> Participant:
    change = {"consented": consented, "consent_text": wording, "consent_at": now()}
    connection.execute(raters.update().filter_by(id=rater.id), change)
    return replace(rater, consented=consented)


def set_practice_done(connection: Connection, rater: Participant, count: int) -> Participant:
    connection.execute(raters.update().filter_by(id=rater.id), {"practice_done": count})
    return replace(rater, practice_done=count)


def set_completed(connection: Connection, rater: Participant) -> None:
    connection.execute(raters.update().filter_by(id=rater.id), {"completed_at": now()})


def answered(connection: Connection, rater_id: int) -> set[str]:
    """The names of the questions that the rater has answered or passed over."""
    return set(connection.scalars(_ANSWERED, {"rater": rater_id}))


def add_answers(connection: Connection, rater_id: int, given: Mapping[str, str]) -> None:
    """An answer that is stored already stays."""
    for question, answer in given.items():
        row = {"rater_id": rater_id, "question": question, "answer": answer, "answered_at": now()}
        connection.execute(upsert(connection, answers).on_conflict_do_nothing(), row)


def has_rated(connection: Connection, rater_id: int) -> bool:
    return connection.scalar(_A_RATING, {"rater": rater_id}) is not None


def _study(row: Row[*tuple[Any, ...]]) -> Study:
    return Study(**dict(zip(_STUDY_FIELDS, row, strict=True)))


def _participant(row: Row[*tuple[Any, ...]] | None) -> Participant | None:
    return Participant(*row) if row else None
