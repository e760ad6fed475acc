"""Rewording an item that raters may have rated, or may have open.

The item keeps its id. Fillers whose ratings no longer count move, with those ratings, to a
retired copy of the earlier wording, so that no rating is lost or stands beside a text that it was
not meant for.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, func, literal, select

from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS, Item
from clozeplaus.store import item_changes, scores
from clozeplaus.store import items as stored_items
from clozeplaus.store.assignments import rebalance
from clozeplaus.store.db.database import now, study_transaction, upsert
from clozeplaus.store.keys import fingerprint, sentence_key
from clozeplaus.store.records import AssignmentState, StoredItem, Study
from clozeplaus.store.schema.item_tables import adjudications, fillers, items
from clozeplaus.store.schema.rater_tables import flags, ratings, sightings
from clozeplaus.store.schema.work_tables import assignments, merged_spellings, own_words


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


def correct(
    study_id: int, item_id: int, new: Item, *, keep_ratings: bool, edition: int | None = None
) -> Correction:
    """With `edition`, the correction is refused if the item has been corrected since that one."""
    with study_transaction(study_id) as (connection, study):
        if edition not in (None, item_changes.live_item(connection, study_id, item_id).edition):
            raise InputError(
                "This item has been corrected since you opened it. Open it again to see how."
            )
        return correct_in(connection, study, item_id, new, keep_ratings=keep_ratings)


def correct_in(
    connection: Connection, study: Study, item_id: int, new: Item, *, keep_ratings: bool
) -> Correction:
    """Make the item `new`, inside `database.study_transaction`.

    Its id stays, as do a kind, gold scores and extra columns that `new` lacks. A change to those
    alone makes no new edition, and keeps all ratings and scores.
    """
    old, new = item_changes.live_item(connection, study.id, item_id), stored_items.distinct(new)
    done = Correction(())
    if changes := wording_changes(old.item, new):
        _refuse_a_double(connection, study, old, new)
        done = _reword(connection, study, old, new, changes, keep_ratings)
    reworded = item_changes.live_item(connection, study.id, item_id)
    if reworded.is_check and None in reworded.gold and not new.gold:
        raise InputError("A check item needs a known answer for each filler. Give its gold score.")
    details = _set_details(connection, reworded, new)
    return Correction(done.changes + details, done.kept, done.set_aside)


def successors(old: Item, new: Item) -> dict[str, str]:
    """What each filler that stays becomes: itself, or else the new filler in its position."""
    same = {text: text for text in old.fillers if text in new.fillers}
    pairs = zip(old.fillers, new.fillers, strict=False)
    return same | {was: text for was, text in pairs if was not in same and text not in same}


def wording_changes(old: Item, new: Item) -> tuple[str, ...]:
    """A line for each difference that a rater would see."""
    kept = successors(old, new)
    texts = [(name, getattr(old, name), getattr(new, name)) for name in TEXT_FIELDS]
    texts += [("filler", was, text) for was, text in kept.items()]
    return (
        *(f"{name}: “{was}” → “{text}”" for name, was, text in texts if was != text),
        *(f"filler removed: “{text}”" for text in old.fillers if text not in kept),
        *(f"filler added: “{text}”" for text in new.fillers if text not in kept.values()),
    )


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
    connection: Connection,
    study: Study,
    old: StoredItem,
    new: Item,
    changes: tuple[str, ...],
    keep_ratings: bool,
) -> Correction:
    ids = dict(zip(old.item.fillers, old.filler_ids, strict=True))
    rated = _ratings_of(connection, old.filler_ids)
    again = not keep_ratings and rated > 0
    kept = {} if again else successors(old.item, new)
    gone = [ids[text] for text in ids if text not in kept]
    aside = _ratings_of(connection, gone)
    texts = {name: getattr(new, name) for name in TEXT_FIELDS}
    same_text = all(getattr(old.item, name) == text for name, text in texts.items())
    if aside or _have_notes(connection, gone):
        earlier = _set_aside(connection, old, gone, all_work=again)
        rebalance(connection, study, [earlier])
        if again and not same_text:
            for table in (own_words, merged_spellings):
                connection.execute(table.update().filter_by(item_id=old.id), {"item_id": earlier})
    else:
        connection.execute(fillers.delete().where(fillers.c.id.in_(gone)))
    for was, text in kept.items():
        connection.execute(fillers.update().filter_by(id=ids[was]), {"text": text})
    added = [text for text in new.fillers if text not in kept.values()]
    _add_fillers(connection, old, new, added)
    keys = {"fingerprint": fingerprint(new), "sentence_key": sentence_key(new)}
    connection.execute(
        items.update().filter_by(id=old.id), texts | keys | {"edition": old.edition + 1}
    )
    _carry_sightings(connection, old.item, new)
    if not same_text or any(was != text for was, text in kept.items()):
        scores.forget_item(connection, study.id, old.id)
    action = "corrected, to be rated again" if again else "corrected, ratings kept"
    item_changes.record(connection, [old.id], action if rated else "corrected", "\n".join(changes))
    rebalance(connection, study, [old.id])
    return Correction(changes, rated - aside, aside)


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


def _add_fillers(connection: Connection, old: StoredItem, new: Item, added: list[str]) -> None:
    """A filler that is to be rated again keeps the gold score and columns that it had."""
    position = {
        text: old.item.fillers.index(was) for was, text in successors(old.item, new).items()
    }
    for text in added:
        row: dict[str, object] = {"item_id": old.id, "text": text}
        if (was := position.get(text)) is not None:
            row |= {"gold": old.gold[was], "extra_columns": stored_items.own_columns(old.item, was)}
        connection.execute(fillers.insert(), row)


def _set_details(connection: Connection, stored: StoredItem, new: Item) -> tuple[str, ...]:
    """Write what raters do not see, and name what changed."""
    changed = []
    own = items.update().filter_by(id=stored.id)
    if new.kind and new.kind != stored.item.kind:
        connection.execute(own, {"kind": new.kind})
        changed.append(f"kind: “{stored.item.kind}” → “{new.kind}”")
    before, after = (
        {text: item.columns_of(position) for position, text in enumerate(item.fillers)}
        for item in (stored.item, new)
    )
    if (new.columns or new.filler_columns) and before != after:
        connection.execute(own, {"extra_columns": new.columns})
        for position, text in enumerate(new.fillers):
            filler = fillers.update().filter_by(item_id=stored.id, text=text)
            connection.execute(filler, {"extra_columns": stored_items.own_columns(new, position)})
        changed.append("extra columns")
    if changed:
        item_changes.record(connection, [stored.id], "details changed", "\n".join(changed))
    if item_changes.write_gold(connection, stored, dict(zip(new.fillers, new.gold, strict=False))):
        changed.append("gold scores")
    return tuple(changed)


def _ratings_of(connection: Connection, filler_ids: Collection[int]) -> int:
    return connection.scalar(select(func.count()).where(ratings.c.filler_id.in_(filler_ids))) or 0


def _have_notes(connection: Connection, filler_ids: Collection[int]) -> bool:
    return any(
        connection.scalar(select(func.count()).where(table.c.filler_id.in_(filler_ids)))
        for table in (flags, adjudications)
    )
