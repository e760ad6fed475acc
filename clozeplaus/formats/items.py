"""Items from a file: the one reader behind every command and upload."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks, item_columns
from clozeplaus.formats.item_columns import CONTEXT, ExtraColumns, is_bare_na, numbered
from clozeplaus.formats.options import DEFAULT_OPTIONS, IGNORE, KEEP, ReadOptions
from clozeplaus.formats.rows import (
    EMPTY,
    FileRow,
    ScaleCheck,
    all_quoted,
    is_missing,
    number,
    quoted,
)
from clozeplaus.formats.tables import FileTable, open_table
from clozeplaus.formats.writing import write_table
from clozeplaus.items import BLANK, MAX_FILLERS, Item, make_item
from clozeplaus.phrases import counted

_R_EMPTY = "NA is read as an empty cell, as R writes one. To keep it as text, put it in quotes."


@dataclass(frozen=True, slots=True)
class Place:
    """A filler's row and field (such as "filler3") in the file, and its place among the items.

    Fillers are ranked within a `group`, which is more than one item if it has over `MAX_FILLERS`.
    `condition` is that of a pair whose sentences are in one row.
    """

    row: int
    field: str
    item: int
    filler: int
    group: int
    condition: str


@dataclass(frozen=True)
class ItemFile:
    """What a file holds. `notes` say what was passed over or assumed.

    If it holds ratings as well, `rating_options` read those. `is_export` says that a study wrote
    it. `cells` has each row's text by heading, if that was asked for.
    """

    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_ids: bool = False
    is_export: bool = False
    rating_options: ReadOptions | None = None
    places: list[Place] = field(default_factory=list)
    cells: dict[int, dict[str, str]] = field(default_factory=dict)


def read_items(source: Path | bytes, name: str = "") -> list[Item]:
    return read_item_file(source, name).items


def read_item_file(
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    only_to_score: bool = False,
    keep_cells: bool = False,
) -> ItemFile:
    """Every item of a file, or an InputError that lists every fault. `name` is an upload's.

    An item without an id gets its position, counted from 1. With `only_to_score`, just the text
    and the fillers are read: ids may repeat, and so may a filler, which is then scored once.
    """
    with open_table(source, name, item_columns.schema(options)) as table:
        reader = _Reader(table, only_to_score, keep_cells)
        reader.read()
    return reader.file()


def template() -> bytes:
    """A CSV file to start from."""
    full = {
        "id": "tea",
        "title": "How to Brew Green Tea",
        "section": "Steeping",
        "previous": "Boil the water and let it cool for two minutes.",
        "sentence": "Pour it over the ___ and wait.",
        "following": "Strain into a warm cup.",
        "filler1": "leaves",
        "filler2": "tea bag",
        "filler3": "stove",
    }
    least = {"id": "bike", "sentence": "Pump up the ___.", "filler1": "tire", "filler2": "chain"}
    return write_table([full, least], ".csv")


@dataclass(slots=True)
class _Filler:
    """With the cells that it came from, for messages."""

    text: str
    row: FileRow
    field: str
    gold_field: str = "gold"
    gold: float | None = None


@dataclass(slots=True)
class _Draft:
    """An item before it is checked. `row` is its first row.

    Until a pair gets its blank, its fillers are its whole sentences.
    """

    row: FileRow
    id: str
    texts: dict[str, str]
    fillers: list[_Filler]


class _Reader:
    def __init__(self, table: FileTable, only_to_score: bool, keep_cells: bool) -> None:
        self._table, self._options = table, table.schema.options
        self._only_to_score, self._keep_cells = only_to_score, keep_cells
        chosen = table.choose(table.sample())
        self._numbered = numbered(chosen, "filler")
        self._sides = ["good", "bad"] if "bad" in chosen else numbered(chosen, "sentence")
        has_fillers = bool(self._numbered or {"fillers", "distractors"} & chosen.keys())
        self._one_a_row = not (has_fillers or self._sides)
        self._check_layout(has_fillers)
        has_ratings = any(one.startswith("rating") for one in chosen)
        self._has_raters = "rater" in chosen and (self._one_a_row or "rating1" in chosen)
        self._has_ratings = self._has_raters and has_ratings
        if not self._has_raters:
            table.columns = {f: h for f, h in table.columns.items() if not f.startswith("rat")}
        self._extra = ExtraColumns(table, self._has_raters and not only_to_score)
        keeping = self._options.advice(KEEP, table.columns.get("gold", "HEADING"))
        otherwise = f" Or keep them as an extra column ({keeping})." * self._options.pairs
        self._gold = ScaleCheck(self._options.scale, "gold scores", otherwise)
        self._first_separator: tuple[str, str] | None = None
        self._found = ItemFile()

    def _check_layout(self, has_fillers: bool) -> None:
        table, options = self._table, self._options
        if has_fillers and "filler" in table.columns:
            raise InputError(
                "It has a column “filler” beside other filler columns. Number them all "
                "(filler1, filler2, …), or keep only “filler” and give each filler a row."
            )
        if options.pairs and not self._sides and not {"sentence", "id"} <= table.columns.keys():
            raise InputError(
                "Pairs need a “sentence” and an “id” that the two share, or the columns “good” and "
                f"“bad”. Say which column is which ({options.advice('id')})."
            )
        if options.pairs or has_fillers or "filler" in table.columns:
            table.require("sentence|good|sentence#")
        elif options.last_word or options.own_word:
            table.require("sentence")
        elif not all(blanks.is_whole(row.shown("sentence")) for row in table.peek(50)):
            raise InputError(
                f"It has no column “filler”. Its headings seem to be {all_quoted(table.headings)}. "
                f"Say which holds the fillers ({options.advice('filler')}), or use it in a study "
                f"whose raters write their own word ({options.switch('own_word')})."
            )
        else:
            table.require(table.schema.layouts[0])

    def read(self) -> None:
        drafts: Iterable[_Draft] = map(self._draft, self._table.rows)
        if not self._options.pairs and (self._options.last_word or self._options.own_word):
            drafts = self._with_last_blanks(list(drafts))
        if self._one_a_row or self._has_raters:
            drafts = self._joined(drafts)
        if self._options.pairs:
            drafts = self._paired(drafts)
        ids_may_repeat = self._only_to_score or self._has_raters or self._options.pairs
        first_rows: dict[str, str] = {}
        for position, draft in enumerate(drafts, 1):
            draft.id = draft.id or str(position)
            first = first_rows.setdefault(draft.id, draft.row.label)
            if first != draft.row.label and not ids_may_repeat:
                cause = f"The item in {first} has the id {quoted(draft.id)} too."
                draft.row.fault("id", f"{cause} {self._id_advice()}")
            self._add(draft, position)
        self._gold.check()

    def file(self) -> ItemFile:
        table, notes = self._table, self._extra.notes()
        if count := sum(not item.fillers for item in self._found.items):
            notes.append(f"{counted(count, 'item')} with no fillers: raters only write their word.")
        return replace(
            self._found,
            notes=notes + table.notes,
            has_ids="id" in table.columns,
            is_export=item_columns.is_export(table.headings),
            rating_options=self._rating_options() if self._has_ratings else None,
        )

    def _rating_options(self) -> ReadOptions:
        """The same columns in the same roles, and none that the user has ruled out."""
        table = self._table
        by_hand = table.schema.by_hand(table.headings)
        columns = [(IGNORE, heading) for heading, role in by_hand.items() if role in (KEEP, IGNORE)]
        for role, heading in table.columns.items():
            if role in ("id", "sentence", "filler") or (
                heading in by_hand and role.startswith(("rat", "filler"))
            ):
                columns.append(("item" if role == "id" else role, heading))
        return replace(self._options, columns=tuple(columns))

    def _draft(self, row: FileRow) -> _Draft:
        if self._keep_cells:
            self._found.cells[row.number] = self._table.texts(row)
        self._empty_na(row)
        texts = {one: row.text(one) for one in ("sentence", *CONTEXT)}
        texts["kind"] = "" if self._only_to_score else row.name("kind")
        id = row.shown("id") if self._only_to_score else row.name("id")
        if self._options.pairs:
            sides = [self._filler(row, side) for side in self._sides or ["sentence"]]
            for side in sides:
                side.text = " ".join(side.text.split())
            draft = _Draft(row, id, texts | {"sentence": ""}, [one for one in sides if one.text])
            if not (id or self._sides):
                row.fault("id", EMPTY)
        else:
            draft = _Draft(row, id, texts, self._fillers(row))
            if (sentence := blanks.with_other_blank(texts["sentence"])) != texts["sentence"]:
                row.remark("sentence", "A lone _ or BLANK is read as the blank.")
                texts["sentence"] = sentence
        self._extra.see(row, (id, texts["sentence"], *(one.text for one in draft.fillers)))
        return draft

    def _empty_na(self, row: FileRow) -> None:
        """Without `na_empty`, only where R's empty cells stand and the word is unlikely."""
        if "NA" not in row.cells.values():
            return
        if self._options.na_empty:
            row.cells = {heading: one for heading, one in row.cells.items() if one != "NA"}
            return
        words = [one for one in self._numbered if row.cell(one) and not is_bare_na(row, one)]
        trailing = self._numbered[self._numbered.index(words[-1]) + 1 :] if words else []
        left_out = ["sentence"] * self._one_a_row
        for one in (*CONTEXT, "kind", "distractors", *left_out, *trailing):
            if is_bare_na(row, one):
                row.remark(one, _R_EMPTY)
                del row.cells[row.headings[one]]

    def _fillers(self, row: FileRow) -> list[_Filler]:
        single = [self._filler(row, one) for one in self._numbered or ["filler"]]
        single = [one for one in single if one.text]
        if "filler" in row.headings and not (single or self._options.own_word):
            row.fault("filler", "This is empty. Write a filler or remove the row.")
        listed = self._listed(row) if "fillers" in row.headings else []
        if single and listed:
            row.fault("fillers", "There are numbered fillers as well. Keep one of the two.")
        others = row.listing("distractors")[0] if "distractors" in row.headings else []
        return (single or listed) + [_Filler(one, row, "distractors") for one in others if one]

    def _filler(self, row: FileRow, field: str, text: str = "") -> _Filler:
        """The filler, or a pair's sentence, that has a cell of its own."""
        ending = field.removeprefix("filler").removeprefix("sentence")
        gold_field = f"{field}gold" if field in ("good", "bad") else f"gold{ending}"
        filler = _Filler(text or row.text(field), row, field, gold_field)
        if filler.text and gold_field in row.headings and not self._only_to_score:
            filler.gold = self._score(row, gold_field, row.text(gold_field))
        return filler

    def _listed(self, row: FileRow) -> list[_Filler]:
        texts, separator = row.listing("fillers")
        if separator.strip():
            first, where = self._first_separator = self._first_separator or (separator, row.label)
            if separator != first:
                cause = f"This list seems to be separated by “{separator}”, but that of {where} by"
                row.fault("fillers", f'{cause} “{first}”. Write it like ["salt", "sea salt"].')
        fillers = [_Filler(text, row, "fillers") for text in texts if text]
        if len(fillers) == 1 and texts[0].replace(",", "").isdecimal() and "," in texts[0]:
            row.remark("fillers", "This is read as one number. Put | between two fillers.")
        scores = [] if self._only_to_score or not fillers else row.listing("gold")[0]
        if len(scores) < len(fillers):  # so the comma of 4,5 parts two scores
            scores = [part for score in scores for part in score.split(",")]
        scores = [score for score in scores if not is_missing(score)]
        if scores and len(scores) != len(fillers):
            cause = f"There are {len(scores)} gold scores for {len(fillers)} fillers."
            row.fault("gold", f"{cause} Give one each.")
        for filler, score in zip(fillers, scores, strict=False):
            filler.gold = self._score(row, "gold", score)
        return fillers

    def _score(self, row: FileRow, field: str, text: str) -> float | None:
        if is_missing(text):
            return None
        if (score := number(text)) is None:
            remedy = f"Give a number from {self._gold.scale.low} to {self._gold.scale.high}."
            row.fault(field, f"{quoted(text)} is not a gold score. {remedy}")
        else:
            self._gold.see(score, row, field)
        return score

    def _with_last_blanks(self, drafts: list[_Draft]) -> list[_Draft]:
        open_ended = [
            (draft, sentence, [one.text for one in draft.fillers])
            for draft in drafts
            if (sentence := draft.texts["sentence"]) and not blanks.has_blank(sentence)
        ]
        last_words = blanks.LastWords([one[1:] for one in open_ended], self._options)
        for draft, sentence, fillers in open_ended:
            try:
                draft.texts["sentence"], words = last_words.blanked(sentence, fillers)
            except InputError as error:
                draft.row.fault("sentence", str(error))
                continue
            if words and not fillers:
                draft.fillers = [self._filler(draft.row, "sentence", words[0])]
            for filler, word in zip(draft.fillers, words, strict=True):
                filler.text = word
        return drafts

    def _joined(self, drafts: Iterable[_Draft]) -> list[_Draft]:
        """Rows joined into items by their id and text. Later rows of an id may leave text out."""
        is_lenient = (self._only_to_score or self._has_raters) and not self._options.pairs
        by_text: dict[tuple[str, ...], _Draft] = {}
        by_id: dict[str, _Draft] = {}
        for draft in drafts:
            key = (draft.id, *draft.texts.values())
            first = by_text.get(key)
            if first is None and (earlier := by_id.get(draft.id)):
                other = [
                    one for one, text in draft.texts.items() if text not in ("", earlier.texts[one])
                ]
                # With its sentence, the same filler in less context is another condition.
                is_again = draft.texts["sentence"] and (
                    self._has_raters or _repeats(draft, earlier)
                )
                first = None if is_lenient and (other or is_again) else earlier
                for one in other if first else ():
                    cause = f"This differs from {earlier.row.label}, which has the same id."
                    draft.row.fault(one, f"{cause} {self._id_advice()}")
            if first is None:
                by_text[key] = draft
                by_id |= {draft.id: draft} if draft.id else {}
            elif self._only_to_score or not (self._has_raters and _repeats(draft, first)):
                first.fillers += draft.fillers
        return list(by_text.values())

    def _paired(self, drafts: Iterable[_Draft]) -> Iterator[_Draft]:
        pairs = 0
        for draft in drafts:
            sentences = list(dict.fromkeys(one.text for one in draft.fillers))
            if len(sentences) < 2:
                side = draft.fillers[0].field if draft.fillers else ""
                draft.row.remark(side, "Left out, since no other sentence makes a pair with it.")
                continue
            draft.texts["sentence"], stretches = blanks.differing(sentences)
            for filler in draft.fillers:
                filler.text = stretches[sentences.index(filler.text)]
            pairs += 1
            yield draft
        if not (pairs or self._table.faults.count):
            raise InputError("It holds no pairs: no two different sentences share an id or a row.")

    def _id_advice(self) -> str:
        keeping = self._options.advice(KEEP, self._table.columns.get("id", "id"))
        return f"Change one, or keep the ids as an extra column ({keeping})."

    def _add(self, draft: _Draft, group: int) -> None:
        """As one item; only to score it, as several if it has too many fillers for one."""
        fillers, found = draft.fillers, self._found
        merges = self._options.pairs or (
            self._only_to_score and (self._one_a_row or self._has_raters)
        )
        alike: dict[object, list[_Filler]] = {}
        for at, filler in enumerate(fillers):
            alike.setdefault(filler.text if merges else at, []).append(filler)
        distinct = list(alike.values())
        size = MAX_FILLERS if merges and self._only_to_score else len(distinct) or 1
        for start in range(0, len(distinct) or 1, size):
            part = distinct[start : start + size]
            if item := self._item(replace(draft, fillers=list(map(_merged, part)))):
                found.places.extend(
                    Place(
                        one.row.number,
                        one.field,
                        len(found.items),
                        position,
                        group,
                        self._condition(one),
                    )
                    for position, same in enumerate(part)
                    for one in same
                )
                found.items.append(item)

    def _item(self, draft: _Draft) -> Item | None:
        gold = [filler.gold for filler in draft.fillers if filler.gold is not None]
        for filler in draft.fillers if gold else ():
            if filler.gold is None:
                cause = (
                    "This has no gold score. Give one for each of an item’s fillers, or for none."
                )
                filler.row.fault(filler.gold_field, cause)
        texts: dict[str, Any] = draft.texts | {"may_lack_fillers": self._options.own_word}
        try:
            item = make_item(
                fillers=[one.text for one in draft.fillers], id=draft.id, gold=gold, **texts
            )
        except InputError:
            self._locate_faults(draft)
            return None
        if self._only_to_score:
            return item
        item = self._extra.added_to(item, [one.row for one in draft.fillers] or [draft.row])
        if self._sides:
            heading = "version" if "condition" in self._table.extra else "condition"
            sides = tuple(map(self._condition, draft.fillers))
            item = replace(item, filler_columns=((heading, sides),))
        return item

    def _condition(self, filler: _Filler) -> str:
        if filler.field in ("good", "bad"):
            return filler.field
        return self._table.columns[filler.field] if self._sides else ""

    def _locate_faults(self, draft: _Draft) -> None:
        """`make_item` stops at the first fault, so each cell is tried alone in a sound item."""

        def attempt(row: FileRow, field: str, **part: Any) -> None:
            try:
                make_item(**{"sentence": BLANK, "fillers": ["word"], **part})
            except InputError as error:
                row.fault(field, str(error))

        fields = (*self._numbered, "fillers", "filler", *self._sides, "sentence")
        sentence = self._sides[0] if self._sides else "sentence"
        if not blanks.has_blank(draft.texts["sentence"]):
            draft.row.fault(sentence, blanks.no_blank(self._options))
        attempt(draft.row, sentence, sentence=draft.texts["sentence"])
        if draft.fillers or not self._options.own_word:
            first = next(one for one in fields if one in self._table.columns)
            attempt(draft.row, first, fillers=["word"] * len(draft.fillers))
        for position, filler in enumerate(draft.fillers[:MAX_FILLERS]):
            attempt(filler.row, filler.field, fillers=["word"] * position + [filler.text])


def _repeats(draft: _Draft, first: _Draft) -> bool:
    known = {one.text for one in first.fillers[:MAX_FILLERS]}
    return all(one.text in known for one in draft.fillers)


def _merged(same: list[_Filler]) -> _Filler:
    """One filler for several rows, with the mean of their gold scores."""
    gold = [one.gold for one in same if one.gold is not None]
    return replace(same[0], gold=fmean(gold)) if len(gold) > 1 else same[0]
