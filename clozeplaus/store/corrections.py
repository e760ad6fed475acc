"""What a lead does to an item that raters may have rated, or may have open.

A reworded item keeps its id. Fillers that do not stay move, with their ratings and scores, to a
retired copy of the earlier wording, so that none is lost or stands beside words that it was not
meant for. Every change goes into the item's history.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, replace

from sqlalchemy import ColumnElement, Connection, case, func, literal, select

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLERS, TEXT_FIELDS, Item
from clozeplaus.store import items as stored_items
from clozeplaus.store import scores, wordings
from clozeplaus.store.assignment.holders import IDS_AT_ONCE, rebalance
from clozeplaus.store.db.database import now, reading, study_transaction, upsert, writing
from clozeplaus.store.items import live, log_change
from clozeplaus.store.records import AssignmentState, StoredItem, Study
from clozeplaus.store.schema import item_tables
from clozeplaus.store.schema.item_tables import adjudications, fillers, item_history, items
from clozeplaus.store.schema.rater_tables import ratings, sightings
from clozeplaus.store.schema.work_tables import assignments, merged_spellings, own_words
from clozeplaus.store.wordings import Effect, digest, fingerprint, sentence_key

_NEEDS_GOLD = "A check item needs a known answer for each filler. Give its gold score."


@dataclass(frozen=True)
class Correction:
    """What a correction did. As text it is a sentence for the user."""

    changes: tuple[str, ...]
    kept: int = 0
    set_aside: int = 0

    def __str__(self) -> str:
        if not self.changes:
            return "Nothing was changed."
        kept = f" Ratings kept: {self.kept:,}." if self.kept else ""
        aside = f" Ratings set aside: {self.set_aside:,}." if self.set_aside else ""
        return f"Item corrected.{kept}{aside}"


@dataclass(frozen=True)
class Details:
    """What raters do not see of an item. `gold` and `columns` go by filler."""

    kind: str
    gold: tuple[float | None, ...]
    columns: tuple[dict[str, str], ...]

    @classmethod
    def of(cls, stored: StoredItem, given: Item | None = None) -> "Details":
        """The stored ones, or what they become with those that `given` has for its fillers."""
        item, given = stored.item, given or stored.item
        gold = dict(zip(given.fillers, map(float, given.gold), strict=False))
        columns = {text: item.columns_of(at) for at, text in enumerate(item.fillers)}
        if given.columns or given.filler_columns:
            columns |= {text: given.columns_of(at) for at, text in enumerate(given.fillers)}
        return cls(
            given.kind or item.kind,
            tuple(map(gold.get, item.fillers, stored.gold)),
            tuple(columns[text] for text in item.fillers),
        )

    @property
    def key(self) -> str:
        return digest(astuple(self))


def replaced_details(study_id: int) -> set[tuple[int, str]]:
    """An item's id with the `Details.key` of each earlier state of its details."""
    query = select(*item_history.c["item_id", "replaced_details"]).join(items)
    query = query.where(items.c.study_id == study_id, item_history.c.replaced_details.is_not(None))
    with reading() as connection:
        return {(row[0], row[1]) for row in connection.execute(query)}


def correct(
    study_id: int, item_id: int, new: Item, *, keep_ratings: bool, edition: int | None = None
) -> Correction:
    """Make the item `new`. A kind, gold scores and extra columns that `new` lacks stay.

    With `edition`, the correction is refused if the item has been corrected since that one.
    """
    with study_transaction(study_id) as (connection, study):
        old = live(connection, study_id, item_id)
        if edition not in (None, old.edition):
            raise InputError(
                "This item has been corrected since you opened it. Open it again to see how."
            )
        is_new = not wordings.is_typo_fix(old.item.sentence, new.sentence)
        if keep_ratings and is_new and _ratings_of(connection, old.filler_ids):
            raise InputError(
                "The sentence changes by more than a typo, so the ratings so far are not ratings "
                "of it. Have the item rated again."
            )
        return _correct(connection, study, old, new, keep_ratings)


def add_and_correct(
    study: Study,
    new: Sequence[Item],
    updates: Sequence[tuple[StoredItem, Item]],
    corrections: Sequence[tuple[StoredItem, Item, bool]],
    *,
    checks: bool,
) -> None:
    """A file's part in a study, all or none: new items, new `Details`, and new wordings.

    Each correction says whether it keeps the ratings of what is only respelled.
    """

    def current(stored: StoredItem) -> StoredItem:
        found = live(connection, study.id, stored.id)
        if found.edition != stored.edition:
            raise InputError(f"The item “{stored.item.id}” has just changed. Import again.")
        return found

    prepared = stored_items.prepare(new, checks=checks)
    with writing() as connection:
        stored_items.add_prepared(connection, study, prepared)
        for stored, item in updates:
            _set_details(connection, current(stored), item)
        for stored, item, keep_ratings in corrections:
            _correct(connection, study, current(stored), item, keep_ratings)


def with_same_text(connection: Connection, study_id: int, item: Item) -> list[StoredItem]:
    """The ordinary items that have this one's texts with any fillers, or had before a typo fix."""
    own = items.c.study_id == study_id, ~items.c.is_check, items.c.replaced_by.is_(None)
    now_, before = (
        [table.c[name] == getattr(item, name) for name in TEXT_FIELDS]
        for table in (items, item_tables.wordings)
    )
    found = stored_items.where(connection, *own, items.c.sentence_key == sentence_key(item), *now_)
    if found:
        return found
    earlier = items.c.id.in_(select(item_tables.wordings.c.item_id).where(*before))
    corrected = stored_items.where(connection, *own, earlier)
    return [one for one in corrected if wordings.has_only_typos(one.item, item)]


def located(connection: Connection, study_id: int, item: Item) -> dict[str, tuple[int, int]]:
    """The item and filler id of each of these fillers that the study has `with_same_text`."""
    stored = with_same_text(connection, study_id, item)
    earlier = wordings.where(connection, items.c.id.in_([one.id for one in stored]))
    found = {}
    for one in reversed(stored):
        ids = dict(zip(one.item.fillers, one.filler_ids, strict=True))
        for wording in reversed(earlier.get(one.id, ())):
            ids = {was: ids[text] for was, text in wording.kept.items() if text in ids} | ids
        found |= {text: (one.id, ids[text]) for text in item.fillers if text in ids}
    return found


def merge(connection: Connection, study: Study, item: Item) -> dict[str, tuple[int, int]]:
    """`located`, after adding what the study lacks. Call it inside `database.study_transaction`.

    On the Score page people add fillers to an item as they go; it stays one item here.
    """
    found = located(connection, study.id, item)
    missing = tuple(text for text in dict.fromkeys(item.fillers) if text not in found)
    if not missing:
        return found
    for old in with_same_text(connection, study.id, item):
        if len(old.item.fillers) + len(missing) <= MAX_FILLERS:
            _correct(connection, study, old, with_more(old.item, missing), keep_ratings=True)
            break
    else:
        rest = stored_items.with_fillers(item, list(map(item.fillers.index, missing)))
        stored_items.insert(connection, study.id, stored_items.prepare([rest], checks=False))
    return located(connection, study.id, item)


def with_more(item: Item, more: Sequence[str]) -> Item:
    """A correction that adds these fillers, and leaves all else as it is."""
    return replace(item, fillers=(*item.fillers, *more), gold=(), columns=(), filler_columns=())


def set_gold(study_id: int, item_id: int, gold: Mapping[str, float | None]) -> int:
    """By filler; the others keep theirs. Returns how many changed."""
    with study_transaction(study_id) as (connection, _):
        return _write_gold(connection, live(connection, study_id, item_id), gold)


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


def adjudicate(study_id: int, item_id: int, filler: str, value: float | None, note: str) -> None:
    """None removes the filler's adjudicated value."""
    with study_transaction(study_id) as (connection, _):
        filler_id = stored_items.filler_id_of(live(connection, study_id, item_id), filler)
        if value is None:
            if connection.execute(adjudications.delete().filter_by(filler_id=filler_id)).rowcount:
                log_change(connection, [item_id], "adjudication removed", f"“{filler}”")
            return
        decision = {"value": value, "note": note, "decided_at": now()}
        insert = upsert(connection, adjudications).values(filler_id=filler_id, **decision)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["filler_id"], set_=decision)
        )
        log_change(connection, [item_id], "adjudicated", f"“{filler}”: {value:g}. {note}".strip())


def _correct(
    connection: Connection, study: Study, old: StoredItem, new: Item, keep_ratings: bool
) -> Correction:
    new, done = stored_items.distinct(new), Correction(())
    if wordings.differences(old.item, new):
        _refuse_a_double(connection, study, old, new)
        done = _reword(connection, study, old, new, keep_ratings)
    reworded = live(connection, study.id, old.id)
    if reworded.is_check and None in reworded.gold and not new.gold:
        raise InputError(_NEEDS_GOLD)
    return replace(done, changes=done.changes + _set_details(connection, reworded, new))


def _refuse_a_double(connection: Connection, study: Study, old: StoredItem, new: Item) -> None:
    same = select(items.c.source_id).where(
        items.c.study_id == study.id,
        items.c.sentence_key == sentence_key(new),
        items.c.fingerprint == fingerprint(new),
        items.c.id != old.id,
        ~items.c.retired,
    )
    if (other := connection.scalar(same)) is not None:
        raise InputError(
            f"The correction would make “{old.item.id}” the same as the item “{other}”. "
            "Retire one of them instead."
        )


def _reword(
    connection: Connection, study: Study, old: StoredItem, new: Item, keep_ratings: bool
) -> Correction:
    again = not (keep_ratings and wordings.is_typo_fix(old.item.sentence, new.sentence))
    successors = wordings.successors(old.item, new)
    kept = {} if again else successors
    ids = dict(zip(old.item.fillers, old.filler_ids, strict=True))
    gone = [ids[text] for text in ids if text not in kept]
    rated, aside = _ratings_of(connection, old.filler_ids), _ratings_of(connection, gone)
    texts = {name: getattr(new, name) for name in TEXT_FIELDS}
    same_text = all(getattr(old.item, name) == text for name, text in texts.items())
    if gone or again:
        earlier = _set_aside(connection, old, gone, all_work=again)
        rebalance(connection, study, [earlier])
        for table in (own_words, merged_spellings) if again and not same_text else ():
            connection.execute(table.update().filter_by(item_id=old.id), {"item_id": earlier})
    for was, text in kept.items():
        connection.execute(fillers.update().filter_by(id=ids[was]), {"text": text})
    positions = {text: old.item.fillers.index(was) for was, text in successors.items()}
    for text in (text for text in new.fillers if text not in kept.values()):
        row: dict[str, object] = {"item_id": old.id, "text": text}
        if (at := positions.get(text)) is not None:  # it is rated again, with the details it had
            row |= {"gold": old.gold[at], "extra_columns": stored_items.own_columns(old.item, at)}
        connection.execute(fillers.insert(), row)
    keys = {"fingerprint": fingerprint(new), "sentence_key": sentence_key(new)}
    connection.execute(
        items.update().filter_by(id=old.id), texts | keys | {"edition": old.edition + 1}
    )
    _carry_sightings(connection, old.item, new)
    if not same_text or any(was != text for was, text in kept.items()):
        scores.forget_item(connection, study.id, old.id)
    effect = _effect(old.item, new, again) if rated else None
    wording = wordings.row(old.id, old.edition, old.item, new, kept, effect)
    connection.execute(item_tables.wordings.insert(), wording)
    changes = wordings.differences(old.item, new)
    action = "corrected, to be rated again" if again else "corrected, ratings kept"
    log_change(connection, [old.id], action if rated else "corrected", "\n".join(changes))
    rebalance(connection, study, [old.id])
    return Correction(changes, rated - aside, aside)


def _effect(old: Item, new: Item, again: bool) -> Effect:
    if again:
        return Effect.RATED_AGAIN
    same_fillers = len(old.fillers) == len(new.fillers) == len(wordings.successors(old, new))
    is_respelled = same_fillers and wordings.has_only_typos(old, new)
    return Effect.RESPELLED if is_respelled else Effect.CHANGED


def _set_aside(connection: Connection, old: StoredItem, gone: list[int], *, all_work: bool) -> int:
    """Move these fillers to a retired copy of the item, and return the copy's id."""
    row = connection.execute(select(items).filter_by(id=old.id)).one()._asdict()
    del row["id"]
    row |= {"source_id": f"{old.item.id}@{old.edition}", "retired": True, "replaced_by": old.id}
    insert = items.insert().values(row | {"holders": 0, "created_at": now()})
    copy: int = connection.execute(insert.returning(items.c.id)).scalar_one()
    connection.execute(fillers.update().where(fillers.c.id.in_(gone)), {"item_id": copy})
    work = assignments.update().filter_by(item_id=old.id)
    connection.execute(
        work if all_work else work.where(assignments.c.filler_id.in_(gone)), {"item_id": copy}
    )
    reserved = assignments.update().filter_by(item_id=copy, state=AssignmentState.OPEN)
    connection.execute(reserved, {"state": AssignmentState.LAPSED})
    return copy


def _carry_sightings(connection: Connection, old: Item, new: Item) -> None:
    """Whoever has seen the scores of the earlier wording is not blind to the corrected one."""
    seen = select(sightings.c.name_key, literal(sentence_key(new)), sightings.c.seen_at).where(
        sightings.c.sentence_key == sentence_key(old)
    )
    insert = upsert(connection, sightings).from_select(list(sightings.c), seen)
    connection.execute(insert.on_conflict_do_nothing())


def _set_details(connection: Connection, stored: StoredItem, new: Item) -> tuple[str, ...]:
    """Write the `Details` that `new` has, and name what changed."""
    before, after, changed = Details.of(stored), Details.of(stored, new), []
    own = items.update().filter_by(id=stored.id)
    if after.kind != before.kind:
        connection.execute(own, {"kind": after.kind})
        changed.append(f"kind: “{before.kind}” → “{after.kind}”")
    if after.columns != before.columns:
        connection.execute(own, {"extra_columns": new.columns})
        for filler_id, columns in zip(stored.filler_ids, after.columns, strict=True):
            cells = tuple(pair for pair in columns.items() if pair not in new.columns)
            connection.execute(fillers.update().filter_by(id=filler_id), {"extra_columns": cells})
        changed.append("extra columns")
    if changed:
        detail = "\n".join(changed)
        log_change(connection, [stored.id], "details changed", detail, replaced_details=before.key)
    if _write_gold(connection, stored, dict(zip(new.fillers, new.gold, strict=False))):
        changed.append("gold scores")
    return tuple(changed)


def _write_gold(
    connection: Connection, stored: StoredItem, gold: Mapping[str, float | None]
) -> int:
    before = dict(zip(stored.item.fillers, stored.gold, strict=True))
    ids = {text: stored_items.filler_id_of(stored, text) for text in gold}
    changes = {text: value for text, value in gold.items() if value != before[text]}
    if stored.is_check and None in changes.values():
        raise InputError(_NEEDS_GOLD)
    for text, value in changes.items():
        connection.execute(fillers.update().filter_by(id=ids[text]), {"gold": value})
    if changes:
        lines = (f"“{t}”: {_number(before[t])} → {_number(new)}" for t, new in changes.items())
        key = Details.of(stored).key
        log_change(connection, [stored.id], "gold changed", "\n".join(lines), replaced_details=key)
    return len(changes)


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
        for start in range(0, len(item_ids), IDS_AT_ONCE):
            update = own.where(items.c.id.in_(item_ids[start : start + IDS_AT_ONCE]))
            changed = connection.scalars(update.values(**change).returning(items.c.id)).all()
            log_change(connection, changed, action, detail)
            rebalance(connection, study, changed)
            count += len(changed)
    return count


def _ratings_of(connection: Connection, filler_ids: Collection[int]) -> int:
    return connection.scalar(select(func.count()).where(ratings.c.filler_id.in_(filler_ids))) or 0


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:g}"
