"""What a lead does to an item short of rewording it. Each change is kept in its history."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, case

from clozeplaus.errors import InputError
from clozeplaus.store import assignments
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import now, study_transaction, upsert
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.item_tables import adjudications, fillers, item_history, items

_IDS_AT_ONCE = 5_000  # well inside both databases' limits on parameters


def live_item(connection: Connection, study_id: int, item_id: int) -> StoredItem:
    """The study's item, which must not be the earlier wording of another."""
    found = stored_items.where(connection, items.c.id == item_id, items.c.study_id == study_id)
    if not found:
        raise InputError("This item is not in the study. Choose another one.")
    if found[0].replaced_by is not None:
        raise InputError(
            f"“{found[0].item.id}” is the earlier wording of a corrected item, and stays as it "
            "is. Change the corrected item instead."
        )
    return found[0]


def record(connection: Connection, item_ids: Sequence[int], action: str, detail: str = "") -> None:
    entry = {"action": action, "detail": detail, "changed_at": now()}
    if item_ids:
        connection.execute(item_history.insert(), [entry | {"item_id": one} for one in item_ids])


def set_retired(study_id: int, item_ids: Sequence[int], retired: bool) -> int:
    """Returns how many items that changed."""
    action = "retired" if retired else "restored"
    return _update(study_id, item_ids, items.c.retired != retired, {"retired": retired}, action)


def ask_more(study_id: int, item_ids: Sequence[int], more: int) -> int:
    """A negative number takes back what was asked. Returns how many items that changed."""
    extra = items.c.extra_raters + more
    suits = ~items.c.is_check & ~items.c.retired & ((extra > 0) | (items.c.extra_raters > 0))
    change = {"extra_raters": case((extra > 0, extra), else_=0)}
    return _update(study_id, item_ids, suits, change, "raters asked for", f"{more:+}")


def set_gold(study_id: int, item_id: int, gold: Mapping[str, float | None]) -> int:
    """By filler; the others keep theirs. Returns how many changed."""
    with study_transaction(study_id) as (connection, _):
        return write_gold(connection, live_item(connection, study_id, item_id), gold)


def write_gold(connection: Connection, stored: StoredItem, gold: Mapping[str, float | None]) -> int:
    before = dict(zip(stored.item.fillers, stored.gold, strict=True))
    ids = {text: filler_id_of(stored, text) for text in gold}
    changes = {text: value for text, value in gold.items() if value != before[text]}
    if stored.is_check and None in changes.values():
        raise InputError("A check item needs a known answer for each filler. Give a number.")
    for text, value in changes.items():
        connection.execute(fillers.update().filter_by(id=ids[text]), {"gold": value})
    if changes:
        lines = (f"“{t}”: {_number(before[t])} → {_number(new)}" for t, new in changes.items())
        record(connection, [stored.id], "gold changed", "\n".join(lines))
    return len(changes)


def adjudicate(study_id: int, item_id: int, filler: str, value: float | None, note: str) -> None:
    """None removes the filler's adjudicated value."""
    with study_transaction(study_id) as (connection, _):
        filler_id = filler_id_of(live_item(connection, study_id, item_id), filler)
        if value is None:
            if connection.execute(adjudications.delete().filter_by(filler_id=filler_id)).rowcount:
                record(connection, [item_id], "adjudication removed", f"“{filler}”")
            return
        decision = {"value": value, "note": note, "decided_at": now()}
        insert = upsert(connection, adjudications).values(filler_id=filler_id, **decision)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["filler_id"], set_=decision)
        )
        record(connection, [item_id], "adjudicated", f"“{filler}”: {value:g}. {note}".strip())


def _update(
    study_id: int,
    item_ids: Sequence[int],
    suits: ColumnElement[bool],
    change: Mapping[str, object],
    action: str,
    detail: str = "",
) -> int:
    own = items.update().where(items.c.study_id == study_id, items.c.replaced_by.is_(None), suits)
    count = 0
    with study_transaction(study_id) as (connection, study):
        for start in range(0, len(item_ids), _IDS_AT_ONCE):
            update = own.where(items.c.id.in_(item_ids[start : start + _IDS_AT_ONCE]))
            changed = connection.scalars(update.values(**change).returning(items.c.id)).all()
            record(connection, changed, action, detail)
            assignments.rebalance(connection, study, changed)
            count += len(changed)
    return count


def filler_id_of(stored: StoredItem, text: str) -> int:
    if text not in stored.item.fillers:
        known = ", ".join(f"“{one}”" for one in stored.item.fillers)
        raise InputError(f"The item “{stored.item.id}” has no filler “{text}”. It has {known}.")
    return stored.filler_ids[stored.item.fillers.index(text)]


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:g}"
