"""The words that raters typed for a blank, and which of their spellings count as one word."""

from collections.abc import Sequence

import pandas as pd
from sqlalchemy import Connection, select

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLER_LENGTH, check_text
from clozeplaus.names import spelling
from clozeplaus.store.db.database import reading, study_transaction
from clozeplaus.store.items import live, log_change
from clozeplaus.store.records import Study
from clozeplaus.store.schema import items, merged_spellings
from clozeplaus.store.snapshots import typed_words


def counts(study: Study, item_id: int | None = None) -> pd.DataFrame:
    """item_id, word, raters, share (its cloze probability), spellings; commonest first."""
    with reading() as connection:
        rows = _typed(connection, study, item_id)
    table = rows.groupby(["item_id", "word"], as_index=False).agg(
        raters=("spelling", "size"), spellings=("spelling", lambda own: ", ".join(sorted(set(own))))
    )
    table.insert(3, "share", table["raters"] / table.groupby("item_id")["raters"].transform("sum"))
    return table.sort_values(["item_id", "raters"], ascending=[True, False], ignore_index=True)


def merge(study: Study, item_id: int, words: Sequence[str], into: str) -> None:
    """Count these words of the item as `into`, with what was merged into them before.

    Merging a spelling into itself undoes its merge.
    """
    check_text("word", into, MAX_FILLER_LENGTH)
    if not into.strip() or not words:
        raise InputError("Give the spellings to merge, and the word that they count as.")
    merged, into = set(map(spelling, words)), spelling(into)
    own = merged_spellings.c.item_id == item_id
    with study_transaction(study.id) as (connection, _):
        live(connection, study.id, item_id)
        rows = _typed(connection, study, item_id)
        if unknown := merged - {*rows["spelling"], *rows["word"]}:
            raise InputError(f"Nobody typed “{min(unknown)}” for this item. Check its spelling.")
        earlier = connection.execute(select(merged_spellings).where(own))
        merges = {row.spelling: into if row.word in merged else row.word for row in earlier}
        merges |= dict.fromkeys([*merged, into], into)
        connection.execute(merged_spellings.delete().where(own))
        for typed, word in merges.items():
            if typed != word:
                row = {"item_id": item_id, "spelling": typed, "word": word}
                connection.execute(merged_spellings.insert(), row)
        detail = f"{', '.join(sorted(merged))} → {into}"
        log_change(connection, [item_id], "spellings merged", detail)


def unmerge(study: Study, item_id: int) -> None:
    with study_transaction(study.id) as (connection, _):
        live(connection, study.id, item_id)
        if connection.execute(merged_spellings.delete().filter_by(item_id=item_id)).rowcount:
            log_change(connection, [item_id], "merges undone")


def _typed(connection: Connection, study: Study, item_id: int | None) -> pd.DataFrame:
    """Each `spelling` by a rater who counts, with its `word`: of one item, or of all in use."""
    which = items.c.study_id == study.id, items.c.id == item_id if item_id else ~items.c.retired
    rows = typed_words(connection, *which)
    return rows[rows["counts"]]
