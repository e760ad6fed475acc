"""A study's items as the lead reads them: a table of all fillers, and one item in full."""

import pandas as pd

from clozeplaus.store import item_tables
from clozeplaus.store.item_tables import ItemDetail, Selection
from clozeplaus.store.records import StoredItem
from clozeplaus.studies import editing, manage, own_words
from clozeplaus.studies.standing import counted


def fillers(
    study: str, selection: Selection = Selection.ALL, search: str = "", limit: int | None = None
) -> pd.DataFrame:
    """`store.item_tables.filler_table` with each row's `item` id, and its `state` in words."""
    table = item_tables.filler_table(manage.find(study), selection, search, limit)
    table.insert(0, "item", table["item_id"].map(editing.labels(study)).astype(str))
    states = map(_state, table["retired"], table["disputed"], table["comments"])
    return table.assign(state=pd.Series(list(states), dtype=str))


def for_file(table: pd.DataFrame) -> pd.DataFrame:
    """A table from `fillers`, without the database's own ids."""
    return table.drop(columns=["item_id", "filler_id", "state"]).round(4)


def words(study: str) -> pd.DataFrame:
    """`own_words.counts`, by the items' ids."""
    table = own_words.counts(study)
    table.insert(0, "item", table.pop("item_id").map(editing.labels(study)))
    return table.round(4)


def detail(study: str, item_id: int) -> ItemDetail:
    return item_tables.detail(manage.find(study), item_id)


def facts(study: str, stored: StoredItem) -> str:
    """One line: the item's id, what became of it, and where it is from."""
    item = stored.item
    parts = [
        editing.labels(study)[stored.id],
        "check item" if stored.is_check else "",
        "RETIRED" if stored.retired else "",
        f"corrected {counted(stored.edition - 1, 'time')}" if stored.edition > 1 else "",
        *(item.title, item.section, item.kind),
        *(f"{heading}: {cell}" for heading, cell in item.columns if cell),
    ]
    return " · ".join(filter(None, parts))


def summary(found: ItemDetail) -> pd.DataFrame:
    """A row a filler: its ratings that count, their mean and SD, and what else it has."""
    counting = found.ratings[found.ratings["reason"] == ""].sort_values("rating")
    listed = counting.groupby("filler")["rating"].agg(lambda own: ", ".join(map(str, own)))
    table = found.fillers.assign(ratings=found.fillers["filler"].map(listed))
    optional = table[["gold", "adjudicated", "note"]].dropna(axis="columns", how="all")
    return table[["filler", "ratings", "mean", "sd"]].join(optional).round(2)


def model_scores(found: ItemDetail) -> pd.DataFrame:
    """By filler, a column for each model: its 1-5 score, or else its raw value."""
    scores = found.scores.merge(found.fillers[["filler_id", "filler"]])
    scores["value"] = scores["score"].fillna(scores["raw"]).round(2)
    return scores.pivot(index="filler", columns="model", values="value").reindex(
        found.fillers["filler"]
    )


def _state(retired: bool, disputed: bool, comments: int) -> str | None:
    notes = {"retired": retired, "disputed": disputed, counted(comments, "comment"): comments}
    return ", ".join(note for note, applies in notes.items() if applies) or None
