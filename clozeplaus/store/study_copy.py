"""Copying one study from a database into another, where its rows get new ids.

The tables are found through their foreign keys, so a new table is copied without a change here.
"""

import secrets
from array import array
from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, bindparam, func, select

from clozeplaus.errors import InputError
from clozeplaus.store.db.database import upsert
from clozeplaus.store.schema import metadata
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.rater_tables import raters, sightings
from clozeplaus.store.schema.study_tables import studies

_ROWS_AT_ONCE = 10_000


def copy(
    source: Connection,
    study_id: int,
    target: Connection,
    changes: Mapping[str, object],
    progress: Callable[[int, int], None],
) -> int:
    """Return the copy's id. `changes` are set on its row of `studies`.

    Every link gets a new token, so that neither study can be reached by the other's links.
    """
    study = source.execute(select(studies).filter_by(id=study_id)).one()._asdict()
    study |= {"open_token": _renewed(study["open_token"]), "scoring_until": None, **changes}
    del study["id"]
    copy_id: int = target.execute(studies.insert().returning(studies.c.id), study).scalar_one()
    new_ids = {studies: _IdMap(array("q", [study_id]), array("q", [copy_id]))}
    tables = [table for table in metadata.sorted_tables if _references(table)]
    total = sum(_count(source, table, study_id) for table in tables)
    done = 0
    for table in tables:
        references = [(column.name, new_ids[parent]) for column, parent in _references(table)]
        query = select(table).where(_of_study(table, study_id)).order_by(*table.primary_key)
        for part in source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
            target.execute(table.insert(), [_moved(row._asdict(), references) for row in part])
            done += len(part)
            progress(done, total)
        if "id" in table.c:
            new_ids[table] = _IdMap(_ids(source, table, study_id), _ids(target, table, copy_id))
    _relink_earlier_wordings(target, copy_id, new_ids[items])
    _copy_sightings(source, study_id, target)
    return copy_id


class _IdMap:
    """Rows are copied in the order of their ids, so the nth old id became the nth new one."""

    def __init__(self, old: "array[int]", new: "array[int]") -> None:
        self._old, self._new = old, new

    def __getitem__(self, old: int) -> int:
        at = bisect_left(self._old, old)
        if at == len(self._old) or self._old[at] != old:
            raise InputError("The study refers to rows that it does not hold.")
        return self._new[at]


def _references(table: Table) -> list[tuple[Column[Any], Table]]:
    return [(column, key.column.table) for column in table.c for key in column.foreign_keys]


def _of_study(table: Table, study_id: int) -> ColumnElement[bool]:
    column, parent = next(pair for pair in _references(table) if not pair[0].nullable)
    if parent is studies:
        return column == study_id
    return column.in_(select(parent.c.id).where(_of_study(parent, study_id)))


def _count(connection: Connection, table: Table, study_id: int) -> int:
    query = select(func.count()).select_from(table).where(_of_study(table, study_id))
    return connection.scalar(query) or 0


def _ids(connection: Connection, table: Table, study_id: int) -> "array[int]":
    query = select(table.c.id).where(_of_study(table, study_id)).order_by(table.c.id)
    return array("q", connection.scalars(query.execution_options(yield_per=_ROWS_AT_ONCE)))


def _moved(row: dict[str, Any], references: list[tuple[str, _IdMap]]) -> dict[str, Any]:
    row.pop("id", None)
    for name, new_ids in references:
        if row[name] is not None:
            row[name] = new_ids[row[name]]
    if "token" in row:
        row["token"] = _renewed(row["token"])
    return row


def _renewed(token: str | None) -> str | None:
    return token and secrets.token_hex(16)


def _relink_earlier_wordings(target: Connection, copy_id: int, new_ids: _IdMap) -> None:
    """`replaced_by` is an item's id, but not a foreign key."""
    earlier = select(items.c.id, items.c.replaced_by).filter_by(study_id=copy_id)
    rows = target.execute(earlier.where(items.c.replaced_by.is_not(None)))
    if links := [{"item": row.id, "replaced_by": new_ids[row.replaced_by]} for row in rows]:
        target.execute(items.update().where(items.c.id == bindparam("item")), links)


def _copy_sightings(source: Connection, study_id: int, target: Connection) -> None:
    """They belong to no study, but decide whether these raters' next ratings are blind."""
    query = select(sightings).where(
        sightings.c.name_key.in_(select(raters.c.name_key).filter_by(study_id=study_id)),
        sightings.c.sentence_key.in_(select(items.c.sentence_key).filter_by(study_id=study_id)),
    )
    if rows := [row._asdict() for row in source.execute(query)]:
        target.execute(upsert(target, sightings).on_conflict_do_nothing(), rows)
