"""One moment of a study, read in parts so that memory does not grow with its ratings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from clozeplaus.store import counted, scores
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.item_tables import adjudications, fillers, items
from clozeplaus.store.schema.rater_tables import answers, raters, ratings
from clozeplaus.store.schema.work_tables import merged_spellings, own_words

AnyRow = Row[*tuple[Any, ...]]
_Query = Select[*tuple[Any, ...]]

_ITEMS_AT_ONCE = 500
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class ItemBatch:
    """`scores` (by model) and `adjudications` are by filler. `ratings` can be read once.

    A rating has filler_id, rater_id, value, rated_at, seconds, blind, reason and own_word.
    """

    items: list[StoredItem]
    scores: dict[int, dict[str, AnyRow]]
    adjudications: dict[int, AnyRow]
    ratings: Iterator[AnyRow]


@contextmanager
def opened(study_id: int) -> Iterator["StudyReader"]:
    with reading() as connection:
        yield StudyReader(connection, study_id)


class StudyReader:
    """Check items are in nothing that it reads, except for `item_ids`."""

    def __init__(self, connection: Connection, study_id: int) -> None:
        self._connection, self._study_id = connection, study_id
        self._own = (items.c.study_id == study_id) & ~items.c.is_check

    def item_ids(self) -> list[tuple[int, bool, str]]:
        query = select(*items.c["id", "is_check", "source_id"]).filter_by(study_id=self._study_id)
        return [(row[0], row[1], row[2]) for row in self._rows(query.order_by(items.c.id))]

    def count_ratings(self) -> int:
        query = select(func.count()).select_from(ratings.join(fillers).join(items))
        return self._connection.scalar(query.where(self._own)) or 0

    def raters(self) -> list[AnyRow]:
        query = select(raters).filter_by(study_id=self._study_id)
        return list(self._rows(query.order_by(raters.c.id)))

    def answers(self) -> dict[str, dict[int, str]]:
        """By question and rater."""
        found: dict[str, dict[int, str]] = defaultdict(dict)
        query = select(answers).join(raters).where(raters.c.study_id == self._study_id)
        for row in self._rows(query.order_by(answers.c.question)):
            found[row.question][row.rater_id] = row.answer
        return found

    def models(self) -> list[tuple[str, bool]]:
        """Each model by name, and whether it has scores rather than only raw values."""
        shown = scores.of_study(self._study_id).subquery()
        query = select(shown.c.model, func.count(shown.c.score)).group_by(shown.c.model)
        return sorted((model, count > 0) for model, count in self._rows(query))

    def extra_headings(self) -> list[str]:
        found: dict[str, None] = {}
        for table, source in (items, items), (fillers, fillers.join(items)):
            query = select(table.c.extra_columns).select_from(source).where(self._own)
            for (pairs,) in self._rows(query.order_by(table.c.id)):
                found |= dict.fromkeys(heading for heading, _ in pairs)
        return list(found)

    def has_adjudications(self) -> bool:
        return self._has(select(adjudications).select_from(adjudications.join(fillers).join(items)))

    def has_own_words(self) -> bool:
        return self._has(select(own_words).join(items))

    def own_words(self) -> Iterator[AnyRow]:
        """With the item's sentence."""
        query = select(own_words, items.c.sentence).join(items).where(self._own)
        return self._rows(query.order_by(own_words.c.item_id, own_words.c.rater_id))

    def merged_spellings(self) -> dict[tuple[int, str], str]:
        rows = self._rows(select(merged_spellings).join(items).where(self._own))
        return {(row.item_id, row.spelling): row.word for row in rows}

    def means(self) -> dict[int, float]:
        """By filler, of the ratings that count."""
        query = (
            select(ratings.c.filler_id, func.sum(ratings.c.value), func.count())
            .select_from(counted.RATINGS)
            .where(self._own, counted.REASON == "")
            .group_by(ratings.c.filler_id)
        )
        return {filler_id: total / count for filler_id, total, count in self._rows(query)}

    def items(self) -> list[StoredItem]:
        return stored_items.where(self._connection, self._own)

    def batches(self) -> Iterator[ItemBatch]:
        ids = [item_id for item_id, is_check, _ in self.item_ids() if not is_check]
        for start in range(0, len(ids), _ITEMS_AT_ONCE):
            yield self._batch(ids[start : start + _ITEMS_AT_ONCE])

    def _batch(self, ids: Sequence[int]) -> ItemBatch:
        these = fillers.c.item_id.in_(ids)
        by_filler: dict[int, dict[str, AnyRow]] = defaultdict(dict)
        for row in self._rows(scores.of_study(self._study_id).where(these)):
            by_filler[row.filler_id][row.model] = row
        decided = self._rows(select(adjudications).join(fillers).where(these))
        typed = (own_words.c.rater_id == raters.c.id) & (own_words.c.item_id == items.c.id)
        given = (
            select(
                *ratings.c["filler_id", "rater_id", "value", "rated_at", "seconds", "blind"],
                counted.REASON,
                own_words.c.text,
            )
            .select_from(counted.RATINGS.outerjoin(own_words, typed))
            .where(these)
            .order_by(fillers.c.item_id, ratings.c.filler_id, ratings.c.rater_id)
        )
        found = stored_items.where(self._connection, items.c.id.in_(ids))
        return ItemBatch(found, by_filler, {row[0]: row for row in decided}, self._rows(given))

    def _has(self, query: _Query) -> bool:
        return self._connection.execute(query.where(self._own).limit(1)).first() is not None

    def _rows(self, query: _Query) -> Iterator[AnyRow]:
        return iter(self._connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)))
