"""A study's items and their fillers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from sqlalchemy import ColumnElement, Connection, func, select

from clozeplaus.items import MAX_FILLERS, Item
from clozeplaus.store.db.database import now, reading, study_transaction
from clozeplaus.store.keys import fingerprint, sentence_key
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.study_tables import fillers, items

_TEXTS = ("title", "section", "previous", "sentence", "following", "kind")


def add(study_id: int, new: Sequence[Item], *, checks: bool) -> int:
    """Add all that the study does not have yet, or none; return how many that was."""
    # Raters wait while the study is locked, so the slow part comes first.
    prepared = [(item, _row(study_id, item, checks)) for item in map(_distinct_fillers, new)]
    unique = {(row["fingerprint"], item.id): (item, row) for item, row in prepared}
    with study_transaction(study_id) as (connection, _):
        present = set(
            connection.scalars(select(items.c.fingerprint).where(items.c.study_id == study_id))
        )
        fresh = [pair for (key, _), pair in unique.items() if key not in present]
        if fresh:
            _insert(connection, study_id, fresh)
    return len(fresh)


def of_study(study_id: int) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.study_id == study_id)


def with_ids(ids: Sequence[int]) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.id.in_(ids))


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[StoredItem]:
    """In the order in which they were added."""
    parts = connection.execute(
        select(fillers.c.item_id, fillers.c.id, fillers.c.text, fillers.c.gold)
        .join(items)
        .where(*conditions)
        .order_by(fillers.c.item_id, fillers.c.id)
    ).all()
    by_item = {key: list(rows) for key, rows in groupby(parts, key=lambda row: row[0])}
    found = []
    for row in connection.execute(select(items).where(*conditions).order_by(items.c.id)).all():
        _, ids, texts, gold = zip(*by_item[row.id], strict=True)
        item = Item(
            fillers=texts,
            id=row.source_id,
            gold=() if None in gold else gold,
            **{name: getattr(row, name) for name in _TEXTS},
        )
        state = row.is_check, row.retired, row.extra_raters, row.edition, row.replaced_by
        found.append(StoredItem(row.id, item, ids, *state))
    return found


def merge(connection: Connection, study_id: int, item: Item) -> dict[str, tuple[int, int]]:
    """The item and filler id for each filler, joining a stored item with the same text.

    On the Score page people add fillers to an item as they go; it stays one item here.
    """
    same_text = [
        items.c.study_id == study_id,
        items.c.sentence_key == sentence_key(item),
        ~items.c.is_check,
        items.c.replaced_by.is_(None),
        *(items.c[name] == getattr(item, name) for name in _TEXTS if name != "kind"),
    ]
    stored = where(connection, *same_text)
    known = {text for one in stored for text in one.item.fillers}
    missing = tuple(text for text in dict.fromkeys(item.fillers) if text not in known)
    if missing:
        _extend(connection, study_id, stored, replace(item, fillers=missing, gold=()))
        stored = where(connection, *same_text)
    return {
        text: (one.id, filler_id)
        for one in reversed(stored)
        for text, filler_id in zip(one.item.fillers, one.filler_ids, strict=True)
    }


def _extend(connection: Connection, study_id: int, stored: list[StoredItem], more: Item) -> None:
    for one in stored:
        grown = replace(one.item, fillers=one.item.fillers + more.fillers)
        if len(grown.fillers) <= MAX_FILLERS and not grown.gold:
            rows = [{"item_id": one.id, "text": text} for text in more.fillers]
            connection.execute(fillers.insert(), rows)
            update = items.update().where(items.c.id == one.id)
            connection.execute(update, {"fingerprint": fingerprint(grown)})
            return
    _insert(connection, study_id, [(more, _row(study_id, more, False))])


def _distinct_fillers(item: Item) -> Item:
    """A repeated filler, as a few of CLAIRE's items have, is rated once."""
    distinct = tuple(dict.fromkeys(item.fillers))
    if distinct == item.fillers:
        return item
    pairs = list(zip(item.fillers, item.gold, strict=False))
    gold = (fmean(value for text, value in pairs if text == one) for one in distinct if pairs)
    return replace(item, fillers=distinct, gold=tuple(gold))


def _row(study_id: int, item: Item, is_check: bool) -> dict[str, object]:
    return {
        "study_id": study_id,
        "fingerprint": fingerprint(item),
        "sentence_key": sentence_key(item),
        "is_check": is_check,
        "holders": 0,
        "created_at": now(),
        **{name: getattr(item, name) for name in _TEXTS},
    }


def _insert(
    connection: Connection, study_id: int, new: Sequence[tuple[Item, dict[str, object]]]
) -> None:
    in_study = items.c.study_id == study_id
    count, last = connection.execute(
        select(func.count(), func.coalesce(func.max(items.c.id), 0)).where(in_study)
    ).one()
    numbered = enumerate(new, count + 1)
    connection.execute(
        items.insert(), [row | {"source_id": item.id or str(n)} for n, (item, row) in numbered]
    )
    ids = connection.scalars(
        select(items.c.id).where(in_study, items.c.id > last).order_by(items.c.id)
    ).all()
    connection.execute(
        fillers.insert(),
        [
            {"item_id": item_id, "text": text, "gold": item.gold[index] if item.gold else None}
            for item_id, (item, _) in zip(ids, new, strict=True)
            for index, text in enumerate(item.fillers)
        ],
    )
