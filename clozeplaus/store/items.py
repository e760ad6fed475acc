"""A study's items and their fillers: reading them, adding them, and the history of each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from sqlalchemy import ColumnElement, Connection, func, select

from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS, Item
from clozeplaus.store import schema, wordings
from clozeplaus.store.db.database import now, reading, study_in, writing
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.schema import fillers, item_history, items
from clozeplaus.store.wordings import fingerprint, sentence_key

# The actions of history entries that are about one rating.
LEFT_OUT, COUNTED_AGAIN = "rating left out", "rating counted again"

_TEXTS = (*TEXT_FIELDS, "kind")
_IDENTITY = ("fingerprint", "source_id")  # of an item among those that are added together
_ADDING_ITEMS = 1  # names PostgreSQL's advisory lock, together with the study's id


def of_study(study_id: int) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.study_id == study_id)


def with_wordings(study_id: int) -> tuple[list[StoredItem], dict[int, list[wordings.Wording]]]:
    own = items.c.study_id == study_id
    with reading() as connection:
        return where(connection, own), wordings.where(connection, own)


def with_ids(ids: Sequence[int]) -> list[StoredItem]:
    with reading() as connection:
        return where(connection, items.c.id.in_(ids))


def any_in(study_id: int) -> bool:
    with reading() as connection:
        return bool(connection.scalar(select(items.c.id).filter_by(study_id=study_id).limit(1)))


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[StoredItem]:
    """In the order in which they were added. An item that only asks for own words has no filler."""
    parts = select(*fillers.c["item_id", "id", "text", "gold", "extra_columns"]).join(items)
    by_item = defaultdict(list)
    for item_id, *part in connection.execute(parts.where(*conditions).order_by(fillers.c.id)):
        by_item[item_id].append(part)
    found = []
    for row in connection.execute(select(items).where(*conditions).order_by(items.c.id)).all():
        ids, texts, gold, cells = tuple(zip(*by_item[row.id], strict=True)) or ((),) * 4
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


def one(connection: Connection, study_id: int, item_id: int) -> StoredItem:
    found = where(connection, items.c.id == item_id, items.c.study_id == study_id)
    if not found:
        raise InputError("This item is not in the study. Choose another one.")
    return found[0]


def live(connection: Connection, study_id: int, item_id: int) -> StoredItem:
    """The study's item, which must not be the earlier wording of another."""
    found = one(connection, study_id, item_id)
    if found.replaced_by is not None:
        raise InputError(
            f"“{found.item.id}” is the earlier wording of a corrected item, and stays as it "
            "is. Change the corrected item instead."
        )
    return found


def filler_id_of(stored: StoredItem, text: str) -> int:
    if text not in stored.item.fillers:
        known = ", ".join(f"“{own}”" for own in stored.item.fillers)
        raise InputError(f"The item “{stored.item.id}” has no filler “{text}”. It has {known}.")
    return stored.filler_ids[stored.item.fillers.index(text)]


def file_ids(connection: Connection, study_id: int) -> list[tuple[int, bool, str]]:
    """Each item's id, whether it is a check, and the id from its file."""
    query = select(*items.c["id", "is_check", "source_id"]).filter_by(study_id=study_id)
    return [(row[0], row[1], row[2]) for row in connection.execute(query.order_by(items.c.id))]


def labels(connection: Connection, study_id: int) -> dict[int, str]:
    """By each item's id, what pages, commands and exports call it."""
    return numbered(file_ids(connection, study_id))


def numbered(ids: Sequence[tuple[int, bool, str]]) -> dict[int, str]:
    """`labels` from `file_ids`. Items that share an id get `~1` and `~2`; checks count apart."""
    uses = Counter((is_check, given) for _, is_check, given in ids)
    numbers: Counter[tuple[bool, str]] = Counter()
    found = {}
    for item_id, is_check, given in ids:
        key, label = (is_check, given), given
        while uses[key] > 1 and (is_check, label) in uses:
            numbers[key] += 1
            label = f"{given}~{numbers[key]}"
        found[item_id] = label
    return found


def log_change(
    connection: Connection,
    item_ids: Iterable[int],
    action: str,
    detail: str = "",
    *,
    rating_id: int | None = None,
    replaced_details: str | None = None,
) -> None:
    """Add an entry to the history of each of these items."""
    entry = {"action": action, "detail": detail, "changed_at": now()}
    about = {"rating_id": rating_id, "replaced_details": replaced_details}
    if rows := [entry | about | {"item_id": item_id} for item_id in item_ids]:
        connection.execute(item_history.insert(), rows)


def add(study_id: int, new: Sequence[Item], *, checks: bool) -> int:
    """Add all that the study does not have and never had, or none; return how many that was."""
    prepared = prepare(new, checks=checks)
    with writing() as connection:
        study = study_in(connection, study_id)
        added = add_prepared(connection, study_id, prepared)
        lock_with_scale(connection, study)
    return added


def prepare(new: Sequence[Item], *, checks: bool) -> list[tuple[Item, dict[str, object]]]:
    """Each item with its row. Call it before the transaction: on SQLite, raters wait for that."""
    found = {}
    for item in new:
        key = fingerprint(distinct(item))
        row = {"fingerprint": key, "sentence_key": sentence_key(item), "is_check": checks}
        texts = {name: getattr(item, name) for name in _TEXTS}
        found[key, item.id] = item, row | texts | {"extra_columns": item.columns, "holders": 0}
    return list(found.values())


def add_prepared(
    connection: Connection, study_id: int, prepared: Sequence[tuple[Item, dict[str, object]]]
) -> int:
    """`add`, inside `database.writing`. On PostgreSQL only other imports wait for it."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_ADDING_ITEMS, study_id)))
    own = items.c.study_id == study_id
    present = set(connection.scalars(select(items.c.fingerprint).where(own)))
    earlier = wordings.where(connection, own).values()
    present |= {fingerprint(wording.item) for of_item in earlier for wording in of_item}
    fresh = [(item, row) for item, row in prepared if row["fingerprint"] not in present]
    insert(connection, study_id, fresh)
    return len(fresh)


def lock_with_scale(connection: Connection, study: Study) -> None:
    """Take the study's lock, for which raters wait, at the end of an import on its scale."""
    if study_in(connection, study.id, lock=True).scale.points != study.scale.points:
        raise InputError("The study’s scale has just changed. Add the items again.")


def insert(
    connection: Connection, study_id: int, prepared: Sequence[tuple[Item, dict[str, object]]]
) -> None:
    """An item with no id gets its number in the study."""
    if not prepared:
        return
    count = connection.scalar(select(func.count()).where(items.c.study_id == study_id)) or 0
    shared = {"study_id": study_id, "created_at": now()}
    rows = [
        row | shared | {"source_id": item.id or str(number)}
        for number, (item, row) in enumerate(prepared, count + 1)
    ]
    added = connection.execute(items.insert().returning(*items.c["id", *_IDENTITY]), rows)
    ids = {tuple(identity): item_id for item_id, *identity in added}
    parts, as_listed = [], []
    for row, (listed, _) in zip(rows, prepared, strict=True):
        item_id, item = ids[tuple(row[name] for name in _IDENTITY)], distinct(listed)
        if item is not listed:
            same = {text: text for text in item.fillers}
            as_listed.append(wordings.row(item_id, 0, listed, item, same, None))
        for at, text in enumerate(item.fillers):
            gold, cells = item.gold[at] if item.gold else None, own_columns(item, at)
            parts.append({"item_id": item_id, "text": text, "gold": gold, "extra_columns": cells})
    for table, of_table in (fillers, parts), (schema.wordings, as_listed):
        if of_table:
            connection.execute(table.insert(), of_table)


def distinct(item: Item) -> Item:
    """A repeated filler, as a few of CLAIRE's items have, is rated once."""
    texts = tuple(dict.fromkeys(item.fillers))
    if texts == item.fillers:
        return item
    pairs = list(zip(item.fillers, item.gold, strict=False))
    gold = (fmean(value for text, value in pairs if text == own) for own in texts if pairs)
    return replace(with_fillers(item, list(map(item.fillers.index, texts))), gold=tuple(gold))


def with_fillers(item: Item, positions: Sequence[int]) -> Item:
    """The item with only these of its fillers, and their gold scores and columns."""
    return replace(
        item,
        fillers=tuple(item.fillers[at] for at in positions),
        gold=tuple(item.gold[at] for at in positions if item.gold),
        filler_columns=_by_heading([own_columns(item, at) for at in positions]),
    )


def own_columns(item: Item, position: int) -> tuple[tuple[str, str], ...]:
    """The filler's part of `item.filler_columns`, as it is stored."""
    return tuple((heading, cells[position]) for heading, cells in item.filler_columns)


def _by_heading(
    by_filler: Sequence[tuple[tuple[str, str], ...]],
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    headings = dict.fromkeys(heading for own in by_filler for heading, _ in own)
    return tuple((name, tuple(dict(own).get(name, "") for own in by_filler)) for name in headings)
