"""Raters' own words, and which of their spellings count as one word."""

from collections.abc import Set

import pandas as pd
from sqlalchemy import select

from clozeplaus.store import counted, item_changes
from clozeplaus.store.db.database import reading, study_transaction
from clozeplaus.store.frames import frame
from clozeplaus.store.schema.item_tables import items
from clozeplaus.store.schema.rater_tables import raters
from clozeplaus.store.schema.work_tables import merged_spellings, own_words


def typed_and_merged(study_id: int, item_id: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What raters who count typed, and the merges: of one item, or of all in use."""
    which = items.c.study_id == study_id, items.c.id == item_id if item_id else ~items.c.retired
    typed = (
        select(own_words.c.item_id, own_words.c.text)
        .select_from(own_words.join(items).join(raters, raters.c.id == own_words.c.rater_id))
        .where(*which, counted.RATER_COUNTS)
    )
    merged = select(merged_spellings).join(items).where(*which)
    with reading() as connection:
        return frame(connection, typed), frame(connection, merged)


def merge(study_id: int, item_id: int, words: Set[str], into: str) -> None:
    """What was merged into one of `words` before goes with it."""
    own = merged_spellings.c.item_id == item_id
    with study_transaction(study_id) as (connection, _):
        item_changes.live_item(connection, study_id, item_id)
        earlier = connection.execute(select(merged_spellings).where(own))
        merges = {row.spelling: into if row.word in words else row.word for row in earlier}
        merges |= dict.fromkeys([*words, into], into)
        connection.execute(merged_spellings.delete().where(own))
        for spelling, word in merges.items():
            if spelling != word:
                row = {"item_id": item_id, "spelling": spelling, "word": word}
                connection.execute(merged_spellings.insert(), row)
        detail = f"{', '.join(sorted(words))} → {into}"
        item_changes.record(connection, [item_id], "spellings merged", detail)


def unmerge(study_id: int, item_id: int) -> None:
    with study_transaction(study_id) as (connection, _):
        item_changes.live_item(connection, study_id, item_id)
        if connection.execute(merged_spellings.delete().filter_by(item_id=item_id)).rowcount:
            item_changes.record(connection, [item_id], "merges undone")
