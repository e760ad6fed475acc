"""Storing a file's new items and its changes to stored ones, all or none."""

from collections.abc import Sequence

from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.store import corrections, item_changes, items
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.records import StoredItem


def add(
    study_id: int,
    new: Sequence[Item],
    changes: Sequence[tuple[StoredItem, Item]],
    *,
    checks: bool,
    keep_ratings: bool,
) -> None:
    with study_transaction(study_id) as (connection, study):
        for stored, item in changes:
            if item_changes.live_item(connection, study_id, stored.id).edition != stored.edition:
                raise InputError(f"The item “{stored.item.id}” has just changed. Import again.")
            corrections.correct_in(connection, study, stored.id, item, keep_ratings=keep_ratings)
        items.add_in(connection, study, new, checks=checks)
