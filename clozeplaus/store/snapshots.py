"""One moment of a study, which feeds its report and its exports.

Ratings can be read in batches, so that an export's memory does not grow with them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, Connection, Row, func, select

from clozeplaus.names import spelling
from clozeplaus.store import counted, scores, wordings
from clozeplaus.store import items as stored_items
from clozeplaus.store.db.database import reading, study_in
from clozeplaus.store.frames import frame
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema import (
    Query,
    adjudications,
    answers,
    earlier_rules,
    fillers,
    items,
    merged_spellings,
    own_words,
    raters,
    ratings,
)
from clozeplaus.study_rules import StudyRules, rules_of

AnyRow = Row[*tuple[Any, ...]]

_ITEMS_AT_ONCE = 500
_ROWS_AT_ONCE = 10_000
_RATINGS = select(
    *ratings.c["filler_id", "rater_id", "value", "rated_at", "seconds", "blind"],
    counted.REASON.label("reason"),
    counted.CATEGORY.label("category"),
    *ratings.c["origin", "rules_version"],
)


@dataclass(frozen=True)
class ItemBatch:
    """`scores` (by model) and `adjudications` are by filler. `ratings` can be read once.

    A rating has filler_id, rater_id, value, rated_at, seconds, blind, reason, category, origin,
    rules_version and own_word.
    """

    items: list[StoredItem]
    scores: dict[int, dict[str, AnyRow]]
    adjudications: dict[int, AnyRow]
    ratings: Iterator[AnyRow]


@contextmanager
def opened(study_id: int) -> Iterator["Snapshot"]:
    with reading() as connection:
        yield Snapshot(connection, study_id)


def typed_words(connection: Connection, *which: ColumnElement[bool]) -> pd.DataFrame:
    """Raters' own words for the items that `which` selects.

    Besides a row of `own_words`: sentence, rater, whether the rater `counts`, the text's
    `spelling`, and the `word` that it counts as.
    """
    about = items.c.sentence, raters.c.name.label("rater"), counted.RATER_COUNTS.label("counts")
    query = select(own_words, *about).select_from(own_words.join(items))
    query = query.join(raters, raters.c.id == own_words.c.rater_id).where(*which)
    rows = frame(connection, query.order_by(own_words.c.item_id, own_words.c.rater_id))
    rows["spelling"] = rows["text"].map(spelling).astype(str)
    merged = frame(connection, select(merged_spellings).join(items).where(*which))
    rows = rows.merge(merged, on=["item_id", "spelling"], how="left")
    return rows.assign(word=rows["word"].fillna(rows["spelling"]))


class Snapshot:
    """Check items are only in `item_ids`, in `rating_frame`, and where they are asked for."""

    def __init__(self, connection: Connection, study_id: int) -> None:
        self.study = study_in(connection, study_id)
        self._connection, self._study_id = connection, study_id
        self._own = (items.c.study_id == study_id) & ~items.c.is_check

    def rules(self) -> dict[int, StudyRules]:
        """By version, the present ones included."""
        query = select(*earlier_rules.c["version", "rules"]).filter_by(study_id=self._study_id)
        earlier = {row.version: row.rules for row in self._rows(query)}
        return earlier | {self.study.rules_version: rules_of(self.study)}

    def model_roles(self) -> dict[str, scores.Role]:
        return scores.roles_in(self._connection, self._study_id)

    def corrected(self) -> wordings.Corrected:
        return wordings.after_rating(self._connection, self._study_id)

    def rater_frame(self) -> pd.DataFrame:
        """By the rater's id."""
        recorded = raters.c[
            *("consented", "consent_at", "consent_text", "prolific_study", "prolific_session"),
            *("completed_at", "practice_done", "exclusion_reason", "exclusion_category"),
        ]
        query = self._people(raters.c.id, raters.c.name.label("rater"), *recorded)
        return frame(self._connection, query, consented="boolean").set_index("id")

    def rating_frame(self) -> pd.DataFrame:
        """With a batch's columns, but for own_word."""
        query = _RATINGS.select_from(counted.RATINGS).where(raters.c.study_id == self._study_id)
        return frame(self._connection, query, rules_version="float64")

    def score_frame(self, *, empty: bool = False) -> pd.DataFrame:
        return frame(self._connection, scores.of_study(self._study_id).limit(0 if empty else None))

    def adjudication_frame(self) -> pd.DataFrame:
        query = select(
            adjudications.c.filler_id,
            adjudications.c.value.label("adjudicated"),
            adjudications.c.note.label("adjudication_note"),
        ).select_from(adjudications.join(fillers).join(items))
        return frame(self._connection, query.where(self._own))

    def word_frame(self) -> pd.DataFrame:
        return typed_words(self._connection, self._own)

    def item_ids(self) -> list[tuple[int, bool, str]]:
        query = select(*items.c["id", "is_check", "source_id"]).filter_by(study_id=self._study_id)
        return [(row[0], row[1], row[2]) for row in self._rows(query.order_by(items.c.id))]

    def count_ratings(self) -> int:
        query = select(func.count()).select_from(ratings.join(fillers).join(items))
        return self._connection.scalar(query.where(self._own)) or 0

    def raters(self) -> list[AnyRow]:
        """Their rows, with whether each `counts`."""
        return list(self._rows(self._people(raters)))

    def answers(self) -> dict[str, dict[int, str]]:
        """By question and rater. Questions that are no longer asked follow the present ones."""
        found = {one.name: dict[int, str]() for one in self.study.participant_questions}
        query = select(answers).join(raters).where(raters.c.study_id == self._study_id)
        for row in self._rows(query.order_by(answers.c.question)):
            found.setdefault(row.question, {})[row.rater_id] = row.answer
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

    def origins(self) -> set[str | None]:
        """Of its ratings. None stands for those whose origin was not recorded."""
        query = select(ratings.c.origin).join(raters).where(raters.c.study_id == self._study_id)
        return set(self._connection.scalars(query.distinct()))

    def has_exclusions(self) -> bool:
        """Whether the lead has excluded a rater or left out a rating."""
        left_out = select(ratings.c.id).select_from(counted.RATINGS)
        excluded = any(one.exclusion_category for one in self.raters())
        return excluded or self._has(left_out.where(ratings.c.left_out.is_not(None)))

    def has_adjudications(self) -> bool:
        return self._has(select(adjudications).select_from(adjudications.join(fillers).join(items)))

    def has_own_words(self) -> bool:
        return self._has(select(own_words).join(items))

    def means(self) -> dict[int, float]:
        """By filler, of the ratings that count."""
        query = (
            select(ratings.c.filler_id, func.sum(ratings.c.value), func.count())
            .select_from(counted.RATINGS)
            .where(self._own, counted.COUNTS)
            .group_by(ratings.c.filler_id)
        )
        return {filler_id: total / count for filler_id, total, count in self._rows(query)}

    def items(self, *, with_checks: bool = False) -> list[StoredItem]:
        which = items.c.study_id == self._study_id if with_checks else self._own
        return stored_items.where(self._connection, which)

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
            _RATINGS.add_columns(own_words.c.text.label("own_word"))
            .select_from(counted.RATINGS.outerjoin(own_words, typed))
            .where(these)
            .order_by(fillers.c.item_id, ratings.c.filler_id, ratings.c.rater_id)
        )
        found = stored_items.where(self._connection, items.c.id.in_(ids))
        return ItemBatch(found, by_filler, {row[0]: row for row in decided}, self._rows(given))

    def _people(self, *columns: Any) -> Query:
        query = select(*columns, counted.RATER_COUNTS.label("counts"))
        return query.where(raters.c.study_id == self._study_id).order_by(raters.c.id)

    def _has(self, query: Query) -> bool:
        return self._connection.execute(query.where(self._own).limit(1)).first() is not None

    def _rows(self, query: Query) -> Iterator[AnyRow]:
        return iter(self._connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)))
