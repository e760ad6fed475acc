"""What a lead does to an item that raters may have rated, or may have open.

A reworded item keeps its id. Fillers that do not stay move, with their ratings and scores, to a
retired copy of the earlier wording, so that none is lost or stands beside words that it was not
meant for. Every change goes into the item's history.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import ne

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, literal, select

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLERS, TEXT_FIELDS, Item
from clozeplaus.store import items as stored_items
from clozeplaus.store import schema, scores, wordings
from clozeplaus.store.assignment.holders import IDS_AT_ONCE, rebalance
from clozeplaus.store.db.database import now, reading, study_in, study_transaction, upsert, writing
from clozeplaus.store.items import live, log_change
from clozeplaus.store.records import AssignmentState, StoredItem, Study
from clozeplaus.store.schema import (
    adjudications,
    assignments,
    fillers,
    item_history,
    items,
    merged_spellings,
    own_words,
    ratings,
    sightings,
)
from clozeplaus.store.wordings import Effect, digest, fingerprint, sentence_key

_NEEDS_GOLD = "A check item needs a known answer for each filler. Give its gold score."


@dataclass(frozen=True)
class Correction:
    """What a correction did. As text it is a sentence for the user."""

    changes: tuple[str, ...]
    kept: int = 0
    set_aside: int = 0
    has_old_gold: bool = False

    def __str__(self) -> str:
        if not self.changes:
            return "Nothing was changed."
        kept = f" Ratings kept: {self.kept:,}." if self.kept else ""
        aside = f" Ratings set aside: {self.set_aside:,}." if self.set_aside else ""
        gold = " Its gold scores stay: check that they still hold." * self.has_old_gold
        return f"Item corrected.{kept}{aside}{gold}"


@dataclass(frozen=True)
class Details:
    """What raters do not see of an item. `gold` and `columns` go by filler.

    `shared` are those of the columns that are stored once, with the item.
    """

    kind: str
    gold: tuple[float | None, ...]
    columns: tuple[dict[str, str], ...]
    shared: tuple[tuple[str, str], ...] = field(compare=False)

    @classmethod
    def of(cls, stored: StoredItem, given: Item | None = None) -> "Details":
        """The stored ones, or what they become with those that `given` has for its fillers."""
        item, given = stored.item, given or stored.item
        gold = dict(zip(given.fillers, map(float, given.gold), strict=False))
        columns = {text: item.columns_of(at) for at, text in enumerate(item.fillers)}
        if has_columns := given.columns or given.filler_columns:
            columns |= {text: given.columns_of(at) for at, text in enumerate(given.fillers)}
        return cls(
            given.kind or item.kind,
            tuple(map(gold.get, item.fillers, stored.gold)),
            tuple(columns[text] for text in item.fillers),
            given.columns if has_columns else item.columns,
        )

    @property
    def key(self) -> str:
        return digest((self.kind, self.gold, self.columns))

    def differences(self, new: "Details", texts: Sequence[str]) -> dict[str, list[str]]:
        """By the action that the history names, a line for each. `texts` are the fillers."""
        others = [f"kind: “{self.kind}” → “{new.kind}”"] * (self.kind != new.kind)
        others += ["extra columns"] * (self.columns != new.columns)
        gold = [
            f"“{text}”: {_number(was)} → {_number(value)}"
            for text, was, value in zip(texts, self.gold, new.gold, strict=True)
            if was != value
        ]
        actions = {"details changed": others, "gold changed": gold}
        return {action: lines for action, lines in actions.items() if lines}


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
    prepared = stored_items.prepare(new, checks=checks)
    details = [(stored, Details.of(stored, item)) for stored, item in updates]
    editions = select(*items.c["id", "edition"]).filter_by(study_id=study.id)
    with writing() as connection:
        stored_items.add_prepared(connection, study.id, prepared)
        _set_details(connection, study.id, details)
        stored_items.lock_with_scale(connection, study)
        if updates or corrections:
            current = {row.id: row.edition for row in connection.execute(editions)}
            for stored in [one[0] for one in updates] + [one[0] for one in corrections]:
                if current[stored.id] != stored.edition:
                    raise InputError(f"The item “{stored.item.id}” has just changed. Import again.")
        for stored, item, keep_ratings in corrections:
            _correct(connection, study, live(connection, study.id, stored.id), item, keep_ratings)


def with_same_text(connection: Connection, study_id: int, item: Item) -> list[StoredItem]:
    """The ordinary items that have this one's texts with any fillers, or had before a typo fix."""
    own = items.c.study_id == study_id, ~items.c.is_check, items.c.replaced_by.is_(None)
    now_, before = (
        [table.c[name] == getattr(item, name) for name in TEXT_FIELDS]
        for table in (items, schema.wordings)
    )
    found = stored_items.where(connection, *own, items.c.sentence_key == sentence_key(item), *now_)
    if found:
        return found
    earlier = items.c.id.in_(select(schema.wordings.c.item_id).where(*before))
    corrected = stored_items.where(connection, *own, earlier)
    return [one for one in corrected if wordings.has_only_typos(one.item, item)]


def located(connection: Connection, study_id: int, item: Item) -> dict[str, tuple[int, int]]:
    """The item and filler id of each of these fillers that the study has `with_same_text`."""
    stored = with_same_text(connection, study_id, item)
    earlier = wordings.where(connection, items.c.id.in_([one.id for one in stored]))
    found: dict[str, tuple[int, int]] = {}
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
        stored = live(connection, study_id, item_id)
        given = {stored_items.filler_id_of(stored, text): value for text, value in gold.items()}
        after = tuple(map(given.get, stored.filler_ids, stored.gold))
        _set_details(connection, study_id, [(stored, replace(Details.of(stored), gold=after))])
    return sum(map(ne, stored.gold, after))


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
    details = Details.of(reworded, new)
    _set_details(connection, study.id, [(reworded, details)])
    lines = Details.of(reworded).differences(details, reworded.item.fillers).values()
    return replace(done, changes=(*done.changes, *chain(*lines)))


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
        if was != text:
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
    connection.execute(schema.wordings.insert(), wording)
    changes = wordings.differences(old.item, new)
    action = "corrected, to be rated again" if again else "corrected, ratings kept"
    log_change(connection, [old.id], action if rated else "corrected", "\n".join(changes))
    rebalance(connection, study, [old.id])
    has_old_gold = (
        again and not new.gold and any(old.gold[at] is not None for at in positions.values())
    )
    return Correction(changes, rated - aside, aside, has_old_gold)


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


def _set_details(
    connection: Connection, study_id: int, changes: Iterable[tuple[StoredItem, Details]]
) -> None:
    """A file can change every item, so the study's lock is taken last, if at all."""
    of_items, of_fillers, history = [], [], []
    for stored, after in changes:
        before, item = Details.of(stored), stored.item
        if stored.is_check and None in after.gold:
            raise InputError(_NEEDS_GOLD)
        if (after.kind, after.shared) != (before.kind, before.shared):
            of_items.append({"key": stored.id, "kind": after.kind, "extra_columns": after.shared})
        for at, filler_id in enumerate(stored.filler_ids):
            cells = tuple(pair for pair in after.columns[at].items() if pair not in after.shared)
            if (after.gold[at], cells) != (stored.gold[at], stored_items.own_columns(item, at)):
                of_fillers.append(
                    {"key": filler_id, "gold": after.gold[at], "extra_columns": cells}
                )
        entry = {"item_id": stored.id, "changed_at": now(), "replaced_details": before.key}
        for action, lines in before.differences(after, item.fillers).items():
            history.append(entry | {"action": action, "detail": "\n".join(lines)})
    if history:
        connection.execute(item_history.insert(), history)
    if of_fillers:
        connection.execute(fillers.update().filter_by(id=bindparam("key")), of_fillers)
    if of_items:
        study_in(connection, study_id, lock=True)  # raters write to these rows too
        connection.execute(items.update().filter_by(id=bindparam("key")), of_items)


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
