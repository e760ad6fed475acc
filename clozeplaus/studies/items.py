"""A study's items as its lead reads and changes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS, Item, check_text, make_item
from clozeplaus.names import MAX_NOTE_LENGTH
from clozeplaus.phrases import counted
from clozeplaus.store import corrections, item_summaries, spellings
from clozeplaus.store import items as stored_items
from clozeplaus.store.corrections import Correction
from clozeplaus.store.db.database import reading
from clozeplaus.store.item_summaries import ItemDetail, Selection
from clozeplaus.store.records import Exclusion, StoredItem, Study
from clozeplaus.studies import raters

MAX_MORE_RATERS = 1_000


def has_items(study: Study) -> bool:
    return stored_items.any_in(study.id)


def labels(study: Study) -> dict[int, str]:
    """By `item_id`, the id that pages, commands and exports call the item."""
    with reading() as connection:
        return stored_items.labels(connection, study.id)


def find(study: Study, label: str, *, check: bool = False) -> int:
    return find_all(study, [label], check=check)[0]


def find_all(study: Study, wanted: Sequence[str], *, check: bool = False) -> list[int]:
    """Each one's `item_id`. A check item that shares its id with an ordinary one needs `check`."""
    with reading() as connection:
        every = stored_items.file_ids(connection, study.id)
    named = stored_items.numbered(every)
    known = {named[one]: one for one, is_check, _ in every if is_check}
    if not check:
        known |= {named[one]: one for one, is_check, _ in every if not is_check}
    for label in wanted:
        if label not in known:
            shared = [f"“{named[one]}”" for one, _, given in every if given == label]
            advice = f"Choose one of {', '.join(shared)}." if shared[1:] else ""
            raise InputError(
                f"The study has no {'check ' if check else ''}item “{label}”. "
                + (advice or "`clozeplaus study items` lists them.")
            )
    return [known[label] for label in wanted]


def stored(study: Study, item_id: int) -> StoredItem:
    with reading() as connection:
        return stored_items.one(connection, study.id, item_id)


def reworded(item: Item, fillers: Sequence[str] | None = None, **texts: str) -> Item:
    """`item` with these `TEXT_FIELDS` and fillers, checked, and ready for `correct`."""
    given: dict[str, Any] = {name: texts.get(name, getattr(item, name)) for name in TEXT_FIELDS}
    listed = item.fillers if fillers is None else fillers
    new = make_item(given.pop("sentence"), listed, may_lack_fillers=not item.fillers, **given)
    for position, filler in enumerate(new.fillers):
        if filler in new.fillers[:position]:
            raise InputError(f"The filler “{filler}” is given twice. Remove one of them.")
    return new


def correct(
    study: Study, item_id: int, new: Item, *, keep_ratings: bool, edition: int | None = None
) -> Correction:
    """With `keep_ratings`, what is only respelled keeps them. Without, all of it is rated again."""
    for gold in new.gold:
        study.scale.checked_mean(gold, "gold score")
    return corrections.correct(study.id, item_id, new, keep_ratings=keep_ratings, edition=edition)


def add_filler(study: Study, item_id: int, filler: str) -> Correction:
    """The item keeps its ratings, and goes back to raters for the new filler."""
    old = stored(study, item_id)
    new = reworded(old.item, [*old.item.fillers, filler])
    return correct(study, item_id, new, keep_ratings=True, edition=old.edition)


def set_gold(study: Study, item_id: int, gold: Mapping[str, float | None]) -> int:
    """By filler, on the study's scale; None removes one. Returns how many changed."""
    for filler, value in gold.items():
        if value is not None:
            study.scale.checked_mean(value, f"gold score of “{filler}”")
    return corrections.set_gold(study.id, item_id, gold)


def retire(study: Study, item_ids: Sequence[int]) -> int:
    """Nobody is offered these items, and they leave the results. Their ratings are kept."""
    return corrections.set_retired(study.id, item_ids, True)


def restore(study: Study, item_ids: Sequence[int]) -> int:
    return corrections.set_retired(study.id, item_ids, False)


def ask_more(study: Study, item_ids: Sequence[int], more: int) -> int:
    """Raise the number of raters for these items by `more`, or lower it towards the study's."""
    if not 0 < abs(more) <= MAX_MORE_RATERS:
        raise InputError(f"Cannot ask for {more} more raters. Give 1 to {MAX_MORE_RATERS:,}.")
    return corrections.ask_more(study.id, item_ids, more)


def leave_out(study: Study, item_id: int, filler: str, rater: str, why: Exclusion | None) -> None:
    """Leave one rating out of the results. With None it counts again."""
    filler_id = stored_items.filler_id_of(stored(study, item_id), filler)
    raters.leave_out(study, rater, filler_id, why)


def disputed(study: Study) -> list[int]:
    """The items with a filler, not adjudicated, that `RatingScale.is_disputed`."""
    return item_summaries.disputed(study)


def adjudicate(
    study: Study, item_id: int, filler: str, value: float | None, note: str = ""
) -> None:
    """Record the lead's decision beside the filler's ratings, which stay. None removes it."""
    check_text("note", note, MAX_NOTE_LENGTH)
    if value is not None:
        study.scale.checked_mean(value, "adjudicated value")
    corrections.adjudicate(study.id, item_id, filler, value, note.strip())


def fillers(
    study: Study, selection: Selection = Selection.ALL, search: str = "", limit: int | None = None
) -> pd.DataFrame:
    """`store.item_summaries.filler_table` with each row's `item` id, and its `state` in words."""
    table = item_summaries.filler_table(study, selection, search, limit)
    table.insert(0, "item", table["item_id"].map(labels(study)).astype(str))
    states = map(_state, table["retired"], table["disputed"], table["comments"])
    return table.assign(state=pd.Series(list(states), dtype=str))


def for_file(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """A table from `fillers`, without the database's own ids."""
    table = table.drop(columns=["item_id", "filler_id", "state"]).round(4)
    return table.assign(simulated="simulated") if study.simulated else table


def words(study: Study) -> pd.DataFrame:
    """`spellings.counts`, by the items' ids."""
    table = spellings.counts(study)
    table.insert(0, "item", table.pop("item_id").map(labels(study)))
    return table.round(4)


def detail(study: Study, item_id: int) -> ItemDetail:
    return item_summaries.detail(study, item_id)


def facts(study: Study, stored: StoredItem) -> str:
    """One line: the item's id, what became of it, and where it is from."""
    item = stored.item
    parts = [
        labels(study)[stored.id],
        "simulated ratings" if study.simulated else "",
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
