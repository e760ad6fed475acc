"""A row's fillers and their gold scores, from numbered columns, one list or a single cell."""

from collections.abc import Collection
from dataclasses import dataclass

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks
from clozeplaus.formats.list_cells import MalformedList, bracketed_list
from clozeplaus.formats.numbers import ScaleCheck, is_missing, number
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.rows import FileRow, quoted

# The first of these that a cell holds is its separator, so "salt, fine | sugar" is two fillers.
_SEPARATORS = "\n|;,"
_LIST_ADVICE = 'Write the list like ["salt", "sea salt"].'


@dataclass(frozen=True)
class Filler:
    """With the cell that it came from, for messages."""

    text: str
    gold: float | None
    row: FileRow
    field: str


class FillerReader:
    """Reads the rows of one file. `one_a_row` says that several rows make up an item."""

    def __init__(self, fields: Collection[str], options: ReadOptions) -> None:
        self.gold = ScaleCheck(options.scale, "gold scores")
        self._from_sentence = not any(field.startswith("filler") for field in fields)
        numbered = (field.removeprefix("filler") for field in fields)
        self._numbers = sorted(int(one) for one in numbered if one.isdigit())
        self._first_separator: tuple[str, int] | None = None
        self.one_a_row = "filler" in fields or self._from_sentence
        if self.one_a_row and (self._numbers or "fillers" in fields):
            raise InputError(
                "It has a column “filler” beside other filler columns. Number them all "
                "(filler1, filler2, …), or keep only “filler” and give each filler a row."
            )
        self.field = f"filler{self._numbers[0]}" if self._numbers else "fillers"
        if self.one_a_row:
            self.field = "filler"

    def read(self, row: FileRow) -> list[Filler]:
        if self._from_sentence:
            word = blanks.last_word(row.text("sentence"))
            return [self._filler(word, row, "sentence", "gold")] if word else []
        suffixes = [""] if self.one_a_row else self._numbers
        single = [
            self._filler(text, row, f"filler{end}", f"gold{end}")
            for end in suffixes
            if (text := row.text(f"filler{end}"))
        ]
        listed = self._listed(row)
        if single and listed:
            row.fault("fillers", "There are numbered fillers as well. Keep one of the two.")
        distractors = [text for text in self._list(row, "distractors") if text]
        return (single or listed) + [Filler(one, None, row, "distractors") for one in distractors]

    def _filler(self, text: str, row: FileRow, field: str, gold_field: str) -> Filler:
        return Filler(text, self._gold(row, gold_field, row.text(gold_field)), row, field)

    def _gold(self, row: FileRow, field: str, text: str) -> float | None:
        if is_missing(text):
            return None
        if (score := number(text)) is None:
            scale = self.gold.scale
            remedy = f"Give a number from {scale.low} to {scale.high}."
            row.fault(field, f"{quoted(text)} is not a gold score. {remedy}")
        else:
            self.gold.see(score, row, field)
        return score

    def _listed(self, row: FileRow) -> list[Filler]:
        texts = [text for text in self._list(row, "fillers") if text]
        if not texts:
            return []
        scores = [score for score in self._list(row, "gold") if not is_missing(score)]
        if scores and len(scores) != len(texts):
            cause = f"There are {len(scores)} gold scores for {len(texts)} fillers. Give one each."
            row.fault("gold", cause)
        gold = [self._gold(row, "gold", score) for score in scores] + [None] * len(texts)
        return [Filler(text, one, row, "fillers") for text, one in zip(texts, gold, strict=False)]

    def _list(self, row: FileRow, field: str) -> list[str]:
        cell = row.cells.get(field)
        if isinstance(cell, list):
            return [row.tidy(field, part) for part in cell]
        text = row.text(field)
        try:
            if (parts := bracketed_list(text)) is not None:
                return [row.tidy(field, part) for part in parts]
        except MalformedList:
            row.fault(field, f"{quoted(text)} is not a well-formed list. {_LIST_ADVICE}")
            return []
        separator = next((one for one in _SEPARATORS if one in text), "\n")
        if field == "fillers" and separator != "\n":
            self._check_same_separator(row, separator)
        return [part.strip() for part in text.split(separator)]

    def _check_same_separator(self, row: FileRow, separator: str) -> None:
        first, where = self._first_separator = self._first_separator or (separator, row.number)
        if separator != first:
            row.fault(
                "fillers",
                f"This list seems to be separated by “{separator}”, but that of "
                f"{row.faults.unit.lower()} {where} by “{first}”. {_LIST_ADVICE}",
            )
