"""The words that raters typed for a blank before they saw any filler."""

from collections.abc import Sequence

import pandas as pd

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLER_LENGTH, check_text
from clozeplaus.names import spelling as spelling  # OLD NAME
from clozeplaus.store import spellings
from clozeplaus.store.records import Study
from clozeplaus.studies import manage


def with_words(typed: pd.DataFrame, merged: pd.DataFrame) -> pd.DataFrame:
    """`typed` has item_id and text. The text becomes `typed`, and gains `spelling` and `word`."""
    rows = typed.assign(spelling=typed["text"].map(spelling).astype(str))
    rows = rows.merge(merged, on=["item_id", "spelling"], how="left")
    rows["word"] = rows["word"].fillna(rows["spelling"])
    return rows.rename(columns={"text": "typed"})


def counts(study: Study | str, item_id: int | None = None) -> pd.DataFrame:
    """item_id, word, raters, share (its cloze probability), spellings; commonest first.

    Only raters who count are counted.
    """
    rows = with_words(*spellings.typed_and_merged(manage.find(study).id, item_id))
    table = rows.groupby(["item_id", "word"], as_index=False).agg(
        raters=("spelling", "size"), spellings=("spelling", lambda own: ", ".join(sorted(set(own))))
    )
    table.insert(3, "share", table["raters"] / table.groupby("item_id")["raters"].transform("sum"))
    return table.sort_values(["item_id", "raters"], ascending=[True, False], ignore_index=True)


def merge(study: Study | str, item_id: int, words: Sequence[str], into: str) -> None:
    """Count these words of the item as `into`. Merging a spelling into itself undoes its merge."""
    check_text("word", into, MAX_FILLER_LENGTH)
    if not into.strip() or not words:
        raise InputError("Give the spellings to merge, and the word that they count as.")
    study_id = manage.find(study).id
    rows = with_words(*spellings.typed_and_merged(study_id, item_id))
    for word in words:
        if spelling(word) not in {*rows["spelling"], *rows["word"]}:
            raise InputError(f"Nobody typed “{word}” for this item. Check its spelling.")
    spellings.merge(study_id, item_id, set(map(spelling, words)), spelling(into))


def unmerge(study: Study | str, item_id: int) -> None:
    """Count each of the item's spellings by itself again."""
    spellings.unmerge(manage.find(study).id, item_id)
