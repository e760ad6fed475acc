"""The columns and rows of a study's exports. A column that a study has no use for is left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from clozeplaus.progress import Progress
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.store.exporting import ItemBatch, StudyReader
from clozeplaus.store.records import Study
from clozeplaus.studies import data, own_words
from clozeplaus.studies.pseudonyms import masking, pseudonym

_RATING = ("rater", "item", "filler", "rating", "time", "seconds", "blind", "excluded", "reason")
_ITEM = ("title", "section", "previous", "sentence", "following", "kind")
_PROGRESS_EVERY = 5_000


@dataclass(frozen=True)
class ExportTable:
    columns: list[str]
    rows: Iterator[Sequence[object]]


class Exporter:
    """With `pseudonyms`, raters go by a number, and their Prolific ids are left out."""

    def __init__(self, study: Study, reader: StudyReader, *, pseudonyms: bool) -> None:
        self._study, self._reader, self._pseudonyms = study, reader, pseudonyms
        self._labels = data.numbered_ids(reader.item_ids())
        self._raters = {one.id: one for one in reader.raters()}
        self._names = {
            one.id: pseudonym(one.id) if pseudonyms else one.name for one in self._raters.values()
        }
        self._masked: Callable[[str], str] = masking(self._raters.values()) if pseudonyms else str

    def ratings(self, progress: Progress) -> ExportTable:
        """A row for each rating, with its item, its models' scores and its rater's answers."""
        models, headings = self._reader.models(), self._reader.extra_headings()
        decided, typed = self._reader.has_adjudications(), self._reader.has_own_words()
        scale = self._study.scale
        stated = [] if scale.points == FIVE_POINTS.points else [f"{scale.low} to {scale.high}"]
        columns = [*_RATING, *_ITEM, "gold"]
        for model, has_scores in models:
            parts = ("score", "version") if has_scores else ("raw", "version", "lower_is_better")
            columns += [f"{model}_{part}" for part in parts]
        columns += ["scale"] * len(stated) + ["adjudicated", "adjudication_note"] * decided
        of_raters = self._rater_columns(columns + ["own_word"] * typed, full=False)
        columns += _apart(headings, [*columns, "own_word", *of_raters], "item")
        columns += ["own_word"] * typed + list(of_raters)
        by_rater = {
            rater: [cell(one) for cell in of_raters.values()] for rater, one in self._raters.items()
        }

        def of_fillers(batch: ItemBatch) -> Iterator[tuple[int, tuple[str, str, list[object]]]]:
            for stored in batch.items:
                item = stored.item
                for at, filler_id in enumerate(stored.filler_ids):
                    cells = [*(getattr(item, name) for name in _ITEM), stored.gold[at]]
                    for model, has_scores in models:
                        cells += _score_cells(batch.scores[filler_id].get(model), has_scores)
                    cells += stated
                    if decided:
                        one = batch.adjudications.get(filler_id)
                        cells += [one.value, self._masked(one.note)] if one else [None, None]
                    cells += map(item.columns_of(at).get, headings)
                    yield filler_id, (self._labels[stored.id], item.fillers[at], cells)

        def rows() -> Iterator[Sequence[object]]:
            total, done = self._reader.count_ratings(), 0
            for batch in self._reader.batches():
                fillers = dict(of_fillers(batch))
                for filler_id, rater, value, time, seconds, blind, reason, word in batch.ratings:
                    if done % _PROGRESS_EVERY == 0 and total > _PROGRESS_EVERY:
                        progress("Writing ratings", done, total)
                    item, filler, cells = fillers[filler_id]
                    yield [
                        *(self._names[rater], item, filler, value, _time(time)),
                        None if seconds is None else round(seconds, 3),
                        *(blind, bool(reason), reason and self._masked(reason)),
                        *cells,
                        *[word] * typed,
                        *by_rater[rater],
                    ]
                    done += 1
            if total > _PROGRESS_EVERY:
                progress("Writing ratings", total, total)

        return ExportTable(columns, rows())

    def raters(self) -> ExportTable:
        """A row for each rater, also one who declined or has rated nothing."""
        cells: dict[str, Callable[[Any], object]] = {"rater": lambda one: self._names[one.id]}
        if not self._pseudonyms:
            cells["pseudonym"] = lambda one: pseudonym(one.id)
        cells |= {
            "joined": lambda one: _time(one.created_at),
            "completed": lambda one: _time(one.completed_at),
            "excluded": lambda one: one.exclusion_reason is not None,
            "reason": lambda one: self._masked(one.exclusion_reason or ""),
        }
        cells |= self._rater_columns(list(cells), full=True)
        rows = ([cell(one) for cell in cells.values()] for one in self._raters.values())
        return ExportTable(list(cells), rows)

    def words(self) -> ExportTable:
        """A row for each word that a rater typed, with the word that it counts as."""
        merged = self._reader.merged_spellings()

        def rows() -> Iterator[Sequence[object]]:
            for one in self._reader.own_words():
                spelling = own_words.spelling(one.text)
                yield [
                    *(self._names[one.rater_id], self._labels[one.item_id], one.sentence, one.text),
                    merged.get((one.item_id, spelling), spelling),
                    _time(one.typed_at),
                    self._raters[one.rater_id].exclusion_reason is not None,
                ]

        columns = ["rater", "item", "sentence", "own_word", "counted_as", "time", "excluded"]
        return ExportTable(columns, rows())

    def _rater_columns(self, taken: list[str], *, full: bool) -> dict[str, Callable[[Any], object]]:
        """The consent text is long, so it is only in the `full` table of raters."""
        cells: dict[str, Callable[[Any], object]] = {
            "consent": lambda one: one.consented,
            "consent_time": lambda one: _time(one.consent_at),
        }
        if full:
            cells["consent_text"] = lambda one: one.consent_text
        if not self._pseudonyms:
            cells["prolific_study"] = lambda one: one.prolific_study
            cells["prolific_session"] = lambda one: one.prolific_session
        raters = self._raters.values()
        cells = {
            name: cell for name, cell in cells.items() if any(cell(r) is not None for r in raters)
        }
        answers = {one.name: dict[int, str]() for one in self._study.participant_questions}
        answers |= self._reader.answers()
        names = _apart(list(answers), [*taken, *cells], "rater")
        return cells | {
            name: _answer(given) for name, given in zip(names, answers.values(), strict=True)
        }


def _answer(given: dict[int, str]) -> Callable[[Any], object]:
    return lambda rater: given.get(rater.id)


def _apart(headings: Sequence[str], taken: Sequence[str], prefix: str) -> list[str]:
    """A user's heading that an export has already gets a prefix: `item.time`."""

    def key(heading: str) -> str:
        return "".join(filter(str.isalnum, heading.lower())) or heading

    used, names = set(map(key, taken)), []
    for name in headings:
        while key(name) in used:
            name = f"{prefix}.{name}"
        used.add(key(name))
        names.append(name)
    return names


def _score_cells(stored: Any, has_scores: bool) -> list[object]:
    if stored is None:
        return [None] * (2 if has_scores else 3)
    if has_scores:
        return [None if stored.score is None else round(stored.score, 6), stored.version]
    return [stored.raw, stored.version, stored.lower_is_better]


def _time(moment: datetime | None) -> str | None:
    return f"{moment.isoformat(timespec='seconds')}Z" if moment else None
