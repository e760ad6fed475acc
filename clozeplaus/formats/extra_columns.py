"""The columns of an items file that have no role. Items keep them, and no model reads them."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from clozeplaus.formats.rows import FileRow, extra_field, listed, quoted
from clozeplaus.formats.tables import FileTable
from clozeplaus.items import Item

# What a study's export says of a rating, a rater or a model rather than of an item.
_OF_AN_EXPORT = re.compile(
    r"rating|time|seconds|blind|excluded|reason|scale|own_word|consent(_time)?|adjudicat\w+"
    r"|prolific_(study|session)|.+_(score|version|raw|lower_is_better|uploaded)"
)


class ExtraColumns:
    """In a file with a row for each rating, only columns that describe the filler are kept."""

    def __init__(self, table: FileTable, is_export: bool) -> None:
        self._table, self._is_export = table, is_export
        self._headings = [
            one for one in table.extra if not (is_export and _OF_AN_EXPORT.fullmatch(one))
        ]
        self._by_filler: dict[Hashable, list[str]] = {}
        self._by_rater: dict[str, tuple[Hashable, list[str]]] = {}
        self._varies_by_rating: set[str] = set()
        self._varies_for_a_rater: set[str] = set()
        self._rater_has_several_items = False

    def see(self, row: FileRow, item: Hashable) -> None:
        """Call it for every row before `added_to`. `item` is the same for one item's rows."""
        if not (self._is_export and self._headings):
            return
        cells = [row.shown(extra_field(one)) for one in self._headings]
        of_filler = self._by_filler.setdefault((item, row.shown("filler")), cells)
        first_item, of_rater = self._by_rater.setdefault(row.shown("rater"), (item, cells))
        self._rater_has_several_items |= first_item != item
        for heading, cell, *firsts in zip(self._headings, cells, of_filler, of_rater, strict=True):
            if cell != firsts[0]:
                self._varies_by_rating.add(heading)
            if cell != firsts[1]:
                self._varies_for_a_rater.add(heading)

    def added_to(self, item: Item, rows: Sequence[FileRow]) -> Item:
        """`rows` has the row of each filler."""
        whole, by_filler = [], []
        for heading in self._kept():
            cells = tuple(row.shown(extra_field(heading)) for row in rows)
            # Rows after an item's first may leave its text out, and so its extra columns too.
            given = {cell for cell, row in zip(cells, rows, strict=True) if cell or _has_text(row)}
            if len(given) > 1:
                by_filler.append((heading, cells))
            elif cells[0]:
                whole.append((heading, cells[0]))
        if not (whole or by_filler):
            return item
        return replace(item, columns=tuple(whole), filler_columns=tuple(by_filler))

    def notes(self) -> list[str]:
        kept, notes = self._kept(), []
        if named := [one for one in self._table.unused if one in kept]:
            notes.append(
                f"These columns are not used: {listed(named)}. They stay with the items as extra "
                "columns, which no model or rater sees."
            )
        dropped = [one for one in self._table.unused if one not in kept]
        if "rater" in self._table.fields:
            dropped.insert(0, self._table.columns["rater"])
        if dropped:
            notes.append(f"These columns are not used or kept: {listed(dropped)}.")
        if self._is_export:
            notes.append(
                "This is a table of ratings, so it holds only the fillers that were rated. To copy "
                "a whole study, export it as a .study file and restore that."
            )
        for heading in named:
            if meant := self._table.schema.near_miss(heading):
                notes.append(f"If {quoted(heading)} means “{meant}”, rename or assign it.")
        return notes

    def _kept(self) -> list[str]:
        kept = [one for one in self._headings if one not in self._varies_by_rating]
        if self._rater_has_several_items:
            return [one for one in kept if one in self._varies_for_a_rater]
        return kept


def _has_text(row: FileRow) -> bool:
    return bool(row.cells.get("sentence"))
