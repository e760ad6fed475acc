"""A study's items and their fillers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from statistics import fmean

from sqlalchemy import ColumnElement, Connection, func, select

from clozeplaus.items import MAX_FILLERS, Item
from clozeplaus.store.db.database import now, reading, study_transaction
from clozeplaus.store.keys import fingerprint, sentence_key
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.schema.item_tables import fillers, items

_TEXTS = ("title", "section", "previous", "sentence", "following", "kind")
_WithRow = tuple[Item, dict[str, object]]


def add(study_id: int, new: Sequence[Item], *, checks: bool) -> int:
    """Add all that the study does not have yet, or none; return how many that was."""
    prepared = _prepared(study_id, new, checks)  # raters wait while the study is locked
    with study_transaction(study_id) as (connection, _):
        return _add_prepared(connection, study_id, prepared)


def add_in(connection: Connection, study: Study, new: Sequence[Item], *, checks: bool) -> int:
    """`add`, inside `database.study_transaction`."""
    return _add_prepared(connection, study.id, _prepared(study.id, new, checks))


def _prepared(study_id: int, new: Sequence[Item], checks: bool) -> list[_WithRow]:
    pairs = ((item, _row(study_id, item, checks)) for item in map(distinct, new))
    return list({(row["fingerprint"], item.id): (item, row) for item, row in pairs}.values())


def _add_prepared(connection: Connection, study_id: int, prepared: Sequence[_WithRow]) -> int:
    present = set(connection.scalars(select(items.c.fingerprint).filter_by(study_id=study_id)))
    fresh = [(item, row) for item, row in prepared if row["fingerprint"] not in present]
    if fresh:
        _insert(connection, study_id, fresh)
    return len(fresh)


def any_in(study_id: int) -> bool:
    with reading() as connection:
        return bool(connection.scalar(select(items.c.id).filter_by(study_id=study_id).limit(1)))


def file_ids(study_id: int) -> list[tuple[int, bool, str]]:
    """Each item's id, whether it is a check, and the id from its file."""
    query = select(*items.c["id", "is_check", "source_id"]).filter_by(study_id=study_id)
    with reading() as connection:
        return [(row[0], row[1], row[2]) for row in connection.execute(query.order_by(items.c.id))]


def of_study(study_id: int) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.study_id == study_id)


def with_ids(ids: Sequence[int]) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.id.in_(ids))


def set_aside_times(study_id: int) -> dict[int, datetime]:
    """By the id of each earlier wording, when its item was corrected."""
    query = select(items.c.id, items.c.created_at).filter_by(study_id=study_id)
    with reading() as connection:
        return dict(connection.execute(query.where(items.c.replaced_by.is_not(None))).all())


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[StoredItem]:
    """In the order in which they were added."""
    parts = connection.execute(
        select(*fillers.c["item_id", "id", "text", "gold", "extra_columns"])
        .join(items)
        .where(*conditions)
        .order_by(fillers.c.item_id, fillers.c.id)
    ).all()
    by_item = {key: list(rows) for key, rows in groupby(parts, key=lambda row: row[0])}
    found = []
    for row in connection.execute(select(items).where(*conditions).order_by(items.c.id)).all():
        _, ids, texts, gold, cells = zip(*by_item[row.id], strict=True)
        item = Item(
            fillers=texts,
            id=row.source_id,
            columns=row.extra_columns,
            filler_columns=_by_heading(cells),
            gold=() if None in gold else gold,
            **{name: getattr(row, name) for name in _TEXTS},
        )
        state = row.is_check, row.retired, row.extra_raters, row.edition, row.replaced_by
        found.append(StoredItem(row.id, item, ids, gold, *state))
    return found


def merge(connection: Connection, study_id: int, item: Item) -> dict[str, tuple[int, int]]:
    """The item and filler id for each filler, joining a stored item with the same text.

    On the Score page people add fillers to an item as they go; it stays one item here.
    """
    stored = where(connection, *same_text(study_id, item))
    known = {text for one in stored for text in one.item.fillers}
    missing = tuple(text for text in dict.fromkeys(item.fillers) if text not in known)
    if missing:
        _extend(
            connection, study_id, stored, replace(item, fillers=missing, gold=(), filler_columns=())
        )
        stored = where(connection, *same_text(study_id, item))
    return {
        text: (one.id, filler_id)
        for one in reversed(stored)
        for text, filler_id in zip(one.item.fillers, one.filler_ids, strict=True)
    }


def same_text(study_id: int, item: Item) -> list[ColumnElement[bool]]:
    """Conditions for the study's ordinary items that have this one's text, with any fillers."""
    return [
        items.c.study_id == study_id,
        items.c.sentence_key == sentence_key(item),
        ~items.c.is_check,
        items.c.replaced_by.is_(None),
        *(items.c[name] == getattr(item, name) for name in _TEXTS if name != "kind"),
    ]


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


def distinct(item: Item) -> Item:
    """A repeated filler, as a few of CLAIRE's items have, is rated once."""
    texts = tuple(dict.fromkeys(item.fillers))
    if texts == item.fillers:
        return item
    pairs = list(zip(item.fillers, item.gold, strict=False))
    gold = (fmean(value for text, value in pairs if text == one) for one in texts if pairs)
    cells = [own_columns(item, item.fillers.index(text)) for text in texts]
    return replace(item, fillers=texts, gold=tuple(gold), filler_columns=_by_heading(cells))


def own_columns(item: Item, position: int) -> tuple[tuple[str, str], ...]:
    """The filler's part of `item.filler_columns`, as it is stored."""
    return tuple((heading, cells[position]) for heading, cells in item.filler_columns)


def _by_heading(
    by_filler: Sequence[tuple[tuple[str, str], ...]],
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    headings = dict.fromkeys(heading for own in by_filler for heading, _ in own)
    return tuple((one, tuple(dict(own).get(one, "") for own in by_filler)) for one in headings)


def _row(study_id: int, item: Item, is_check: bool) -> dict[str, object]:
    return {
        "study_id": study_id,
        "fingerprint": fingerprint(item),
        "sentence_key": sentence_key(item),
        "is_check": is_check,
        "extra_columns": item.columns,
        "holders": 0,
        "created_at": now(),
        **{name: getattr(item, name) for name in _TEXTS},
    }


def _insert(connection: Connection, study_id: int, new: Sequence[_WithRow]) -> None:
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
            {
                "item_id": item_id,
                "text": text,
                "gold": item.gold[index] if item.gold else None,
                "extra_columns": own_columns(item, index),
            }
            for item_id, (item, _) in zip(ids, new, strict=True)
            for index, text in enumerate(item.fillers)
        ],
    )
