"""Studies, with their rules and practice items."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select

from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS, Item
from clozeplaus.names import name_key
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store.assignment import holders
from clozeplaus.store.db.database import now, reading, study_in, study_transaction, upsert, writing
from clozeplaus.store.records import PracticeItem, Study, record
from clozeplaus.store.schema import (
    adjudications,
    earlier_rules,
    fillers,
    items,
    practice_items,
    raters,
    ratings,
    studies,
)
from clozeplaus.study_rules import StudyRules, rules_of

_PLACES_FOLLOW = ("raters_per_item", "latin_square", "own_word")
_PRACTICE = select(practice_items).filter_by(study_id=bindparam("study")).order_by("id")


def create(name: str, rules: StudyRules, *, simulated: bool) -> Study | None:
    """None if the name is taken."""
    with writing() as connection:
        insert = upsert(connection, studies).on_conflict_do_nothing().returning(studies)
        values = {"name": name, "name_key": name_key(name), "created_at": now(), **vars(rules)}
        row = connection.execute(insert, values | {"simulated": simulated}).first()
    return record(Study, row) if row else None


def every() -> list[Study]:
    with reading() as connection:
        rows = connection.execute(select(studies).order_by(studies.c.id))
        return [record(Study, row) for row in rows]


def with_id(study_id: int) -> Study:
    with reading() as connection:
        return study_in(connection, study_id)


def named(name: str) -> Study | None:
    with reading() as connection:
        row = connection.execute(select(studies).filter_by(name_key=name_key(name))).first()
    return record(Study, row) if row else None


def change_rules(study_id: int, change: Callable[[Study], StudyRules]) -> None:
    """`change` gets the study under its lock, so two leads' changes do not undo each other."""
    with study_transaction(study_id) as (connection, old):
        if (new := change(old)) == rules_of(old):
            return
        if new.scale.points != old.scale.points:
            _refuse_if_rated(connection, study_id, f"on the scale {old.scale}", "another scale")
            _rescale(connection, study_id, old.scale, new.scale)
        if new.latin_square != old.latin_square:
            how = "in a Latin square" if old.latin_square else "without a Latin square"
            _refuse_if_rated(connection, study_id, how, "another design")
        earlier = {"version": old.rules_version, "rules": rules_of(old), "replaced_at": now()}
        connection.execute(earlier_rules.insert(), earlier | {"study_id": study_id})
        version = {"rules_version": old.rules_version + 1}
        connection.execute(studies.update().filter_by(id=study_id), vars(new) | version)
        if any(getattr(new, rule) != getattr(old, rule) for rule in _PLACES_FOLLOW):
            holders.rebalance(connection, study_in(connection, study_id))


def _refuse_if_rated(connection: Connection, study_id: int, how: str, wanted: str) -> None:
    given = select(ratings.c.id).join(raters).where(raters.c.study_id == study_id)
    if connection.scalar(given.limit(1)):
        raise InputError(
            f"The study has ratings that were given {how}. For {wanted}, create a new study."
        )


def _rescale(connection: Connection, study_id: int, old: RatingScale, new: RatingScale) -> None:
    def moved(value: ColumnElement[Any]) -> ColumnElement[Any]:
        return (value - old.low) * float(new.high - new.low) / (old.high - old.low) + new.low

    own = fillers.c.item_id.in_(select(items.c.id).filter_by(study_id=study_id))
    connection.execute(fillers.update().where(own).values(gold=moved(fillers.c.gold)))
    decided = adjudications.c.filler_id.in_(select(fillers.c.id).where(own))
    connection.execute(
        adjudications.update().where(decided).values(value=moved(adjudications.c.value))
    )
    expected = func.round(moved(practice_items.c.expected))
    connection.execute(
        practice_items.update().filter_by(study_id=study_id).values(expected=expected)
    )


def practice(study_id: int) -> list[PracticeItem]:
    with reading() as connection:
        return practice_in(connection, study_id)


def practice_in(connection: Connection, study_id: int) -> list[PracticeItem]:
    return [
        PracticeItem(
            Item(fillers=(row.filler,), **{name: getattr(row, name) for name in TEXT_FIELDS}),
            row.expected,
            row.explanation,
        )
        for row in connection.execute(_PRACTICE, {"study": study_id})
    ]


def set_practice(study_id: int, new: Sequence[PracticeItem]) -> None:
    rows = [
        {
            "study_id": study_id,
            "filler": one.item.fillers[0],
            "expected": one.expected,
            "explanation": one.explanation,
            **{name: getattr(one.item, name) for name in TEXT_FIELDS},
        }
        for one in new
    ]
    with study_transaction(study_id) as (connection, _):
        connection.execute(practice_items.delete().filter_by(study_id=study_id))
        if rows:
            connection.execute(practice_items.insert(), rows)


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
