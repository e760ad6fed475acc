"""Erasing a participant, from the database and from the copies that the app made by itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, exists, inspect, select, true

from clozeplaus.errors import StoreError
from clozeplaus.names import name_key, spelling
from clozeplaus.store import schema
from clozeplaus.store.assignment import holders
from clozeplaus.store.db import backups, engines
from clozeplaus.store.db.database import empty_log, study_in, study_transaction, upsert
from clozeplaus.store.raters import APART, count_refusal, erasure_key, erasure_mark, name_apart
from clozeplaus.store.records import AssignmentState, Rater, Study
from clozeplaus.store.schema import (
    adjudications,
    erasures,
    fillers,
    flags,
    item_history,
    items,
    merged_spellings,
    own_words,
    raters,
    ratings,
    sightings,
    studies,
)

ERASED = "[erased]"
_SHORTEST_NAME = 3  # in a note, a shorter one or a number is more likely a word or a rating


@dataclass(frozen=True)
class Remains:
    """Where an erased participant's data may still be, besides the files that the lead took."""

    studies: list[str]  # other studies that have a rater of that name
    backups: list[Path]  # in the data folder
    in_log: bool  # SQLite's, which a long read was using
    in_postgres: bool  # which keeps deleted rows on its disk for a while


def erase(rater: Rater) -> Remains:
    """Delete the rater and all that they gave, for good, and offer their items to others."""
    with study_transaction(rater.study_id) as (connection, study):
        _erase(connection, study, rater.id)
        namesakes = select(studies.c.name).join(raters)
        others = list(
            connection.scalars(namesakes.where(raters.c.name_key == name_key(rater.name)))
        )
        in_postgres = not engines.is_sqlite(connection.engine.url)
    in_log = not empty_log()
    backups.remove_temporary()
    holding = [path for path in backups.kept() if _remains_in(path, study, rater)]
    return Remains(others, holding, in_log, in_postgres)


def carry_over(source: Connection, target: Connection, copy_id: int) -> int:
    """After copying a study: bring its erasures along, and `enforce` those that `target` knows."""
    marks = select(erasures).filter_by(erasure_key=erasure_key(target, copy_id))
    if rows := [row._asdict() for row in source.execute(marks)]:
        target.execute(upsert(target, erasures).on_conflict_do_nothing(), rows)
    return enforce(target, copy_id)


def enforce(connection: Connection, study_id: int) -> int:
    """Erase again whoever came back with a restored copy, and return how many those are."""
    key = erasure_key(connection, study_id)
    marks = set(connection.scalars(select(erasures.c.mark).filter_by(erasure_key=key)))
    # Not by pseudonym: in an archive of schema 0004, the same one may be somebody else's.
    people = select(*raters.c["id", "name", "by_open_link"]).filter_by(study_id=study_id)
    returned = [
        rater_id
        for rater_id, name, by_open_link in (connection.execute(people) if marks else ())
        if erasure_mark(key, name)["mark"] in marks
        or (by_open_link and erasure_mark(key, name_apart(name))["mark"] in marks)
    ]
    for rater_id in returned:
        _erase(connection, study_in(connection, study_id), rater_id)
    return len(returned)


def _erase(connection: Connection, study: Study, rater_id: int) -> None:
    rater = connection.execute(select(raters).filter_by(id=rater_id)).first()
    if rater is None:
        return  # by another lead, a moment ago
    rated = connection.scalar(select(exists().where(ratings.c.rater_id == rater_id)))
    if rated or rater.consented or rater.excluded_at:
        counts = {
            "withdrawals": study.withdrawals + 1,
            "erased_after_exclusion": study.erased_after_exclusion + bool(rater.excluded_at),
        }
        connection.execute(studies.update().filter_by(id=study.id), counts)
    elif rater.consented is False:
        count_refusal(connection, study.id)
    took_part = bool(rated or rater.by_open_link or rater.consented is not None)
    key = erasure_key(connection, study.id)
    for name in rater.name, rater.pseudonym:
        mark = erasure_mark(key, name) | {"took_part": took_part}
        connection.execute(upsert(connection, erasures).on_conflict_do_nothing(), mark)
    item_ids = holders.items_of(connection, rater_id)
    _delete(connection, study.id, rater_id, rater.name)
    holders.rebalance(connection, study, item_ids)


def _delete(connection: Connection, study_id: int, rater_id: int, name: str) -> None:
    """It also runs on backups, which have the tables of any earlier schema."""
    typed = []
    if _has(connection, own_words.c.text):
        query = select(*own_words.c["item_id", "text"]).filter_by(rater_id=rater_id)
        typed = list(connection.execute(query))
    connection.execute(raters.delete().where(raters.c.id == rater_id))
    elsewhere = exists().where(raters.c.name_key == name_key(name))
    connection.execute(sightings.delete().where(sightings.c.name_key == name_key(name), ~elsewhere))
    for item_id, text in typed:
        _forget_word(connection, item_id, spelling(text))
    if len(name) >= _SHORTEST_NAME and not name.isdecimal():
        _strike_from_notes(connection, study_id, name)


def _forget_word(connection: Connection, item_id: int, word: str) -> None:
    """Unless another rater typed it too. The spellings that were merged into it stay together."""
    others = connection.scalars(select(own_words.c.text).filter_by(item_id=item_id))
    if word in map(spelling, list(others)):
        return
    own = merged_spellings.c.item_id == item_id
    merged = select(merged_spellings.c.spelling).where(own, merged_spellings.c.word == word)
    heir = min(connection.scalars(merged), default=word)
    connection.execute(
        merged_spellings.delete().where(own, merged_spellings.c.spelling.in_([word, heir]))
    )
    connection.execute(merged_spellings.update().where(own).filter_by(word=word), {"word": heir})
    merges = (item_history.c.item_id == item_id) & (item_history.c.action == "spellings merged")
    _strike(connection, item_history.c.detail, merges, word)


def _strike_from_notes(connection: Connection, study_id: int, name: str) -> None:
    people = select(raters.c.id).filter_by(study_id=study_id)
    own_items = select(items.c.id).filter_by(study_id=study_id)
    own_fillers = select(fillers.c.id).where(fillers.c.item_id.in_(own_items))
    notes = (
        (raters.c.exclusion_reason, raters.c.study_id == study_id),
        (ratings.c.left_out, ratings.c.rater_id.in_(people)),
        (flags.c.comment, flags.c.rater_id.in_(people)),
        (adjudications.c.note, adjudications.c.filler_id.in_(own_fillers)),
        (
            item_history.c.detail,
            item_history.c.item_id.in_(own_items) & (item_history.c.action == "adjudicated"),
        ),
    )
    for column, which in notes:
        if _has(connection, column):
            _strike(connection, column, which, name)


def _strike(
    connection: Connection, column: Column[Any], which: ColumnElement[bool], words: str
) -> None:
    pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)", re.IGNORECASE)
    texts = connection.scalars(select(column).where(which, column.is_not(None)).distinct())
    for text in filter(pattern.search, texts.all()):
        update = column.table.update().where(which, column == text)
        connection.execute(update, {column.name: pattern.sub(ERASED, text)})


def _has(connection: Connection, column: Column[Any]) -> bool:
    found, table = inspect(connection), column.table.name
    return found.has_table(table) and column.name in [
        one["name"] for one in found.get_columns(table)
    ]


def _remains_in(path: Path, study: Study, rater: Rater) -> bool:
    """A backup from before an upgrade loses the rater. Those that the lead made are only read.

    The study or the rater may have had another name then. A namesake is not deleted, but reported.
    """
    automatic, key = backups.is_automatic(path), name_key(rater.name)
    namesakes = select(*raters.c["id", "study_id"]).where(
        raters.c.name_key.in_([key, key.removesuffix(APART)])
    )
    own = namesakes.join(studies).where(studies.c.name_key == name_key(study.name))
    with suppress(StoreError), _opened(path, write=automatic) as connection:
        if automatic and (found := connection.execute(own.where(raters.c.name_key == key)).first()):
            _free_places(connection, found.id)
            _delete(connection, found.study_id, found.id, rater.name)
            connection.commit()
            connection.exec_driver_sql("VACUUM")  # free pages may hold older copies of the rows
        return connection.execute(namesakes).first() is not None
    return True


def _free_places(connection: Connection, rater_id: int) -> None:
    """What `rebalance` would do, which needs the present schema."""
    work = schema.assignments
    held = select(work.c.item_id).where(
        work.c.rater_id == rater_id, work.c.state.in_([AssignmentState.OPEN, AssignmentState.DONE])
    )
    counting = exists().where(raters.c.id == rater_id, raters.c.excluded_at.is_(None))
    update = items.update().where(items.c.id.in_(held), counting, items.c.is_check != true())
    connection.execute(update.values(holders=items.c.holders - 1))


@contextmanager
def _opened(path: Path, *, write: bool) -> Iterator[Connection]:
    url = engines.sqlite_url(path)
    with (
        engines.explained(url),
        backups.opened(url) as engine,
        engines.transaction(engine, write=write) as connection,
    ):
        yield connection
