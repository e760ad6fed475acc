"""Items from a file: the one reader behind every command and upload."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks, item_columns
from clozeplaus.formats.extra_columns import ExtraColumns
from clozeplaus.formats.fillers import Filler, FillerReader
from clozeplaus.formats.options import DEFAULT_OPTIONS, ReadOptions
from clozeplaus.formats.rows import FileRow, Remarks, quoted
from clozeplaus.formats.tables import SUFFIXES, open_table
from clozeplaus.formats.writing import write_table
from clozeplaus.items import BLANK, BLANK_SPELLINGS, MAX_FILLERS, Item, make_item

__all__ = ["SUFFIXES", "ItemFile", "read_item_file", "read_items", "template"]

_CONTEXT = ("title", "section", "previous", "following")
_R_EMPTY = (
    "“NA” is read as text, but R writes an empty cell that way. If it did here, have NA read as "
    "empty (`--na-empty`)"
)
_NO_BLANK = (
    "The text has no blank. Mark the gap with ___, or have it taken to be the last word "
    "(`--last-word`)."
)


@dataclass(frozen=True)
class ItemFile:
    """What a file holds. `notes` say what was passed over or guessed, the `unused` columns too.

    `places` has the row and field (such as "filler3") of each filler of each item. `cells` has
    each row's text by heading, if that was asked for.
    """

    items: list[Item]
    notes: list[str]
    unused: list[str]
    has_ids: bool
    places: list[list[tuple[int, str]]]
    cells: dict[int, dict[str, str]]


@dataclass(frozen=True)
class _Draft:
    """An item before it is checked. `row` is its first row."""

    row: FileRow
    id: str
    texts: dict[str, str]
    fillers: list[Filler]


def read_items(
    source: Path | bytes, name: str = "", *, warn: Callable[[str], None] | None = None
) -> list[Item]:
    """The items of `read_item_file`. `warn` is told its notes."""
    found = read_item_file(source, name)
    if warn:
        for note in found.notes:
            warn(note)
    return found.items


def read_item_file(
    source: Path | bytes,
    name: str = "",
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    keep_cells: bool = False,
) -> ItemFile:
    """Every item of a file, or an InputError that lists every fault. `name` is an upload's.

    An item without an id gets its position, counted from 1.
    """
    items, places, cells, remarks = [], [], {}, Remarks()
    with open_table(source, name, item_columns.schema(options)) as table:
        reader = FillerReader(table.fields, options)
        # A study's export has a row for each rating, and may hold items that share an id.
        is_export = reader.one_a_row and "rater" in table.fields
        extra = ExtraColumns(table, is_export)

        def each_row() -> Iterator[_Draft]:
            for row in table.rows:
                if keep_cells:
                    cells[row.number] = table.texts(row)
                draft = _draft(row, reader, options, remarks)
                extra.see(draft.row, (draft.id, draft.texts["sentence"]))
                yield draft

        drafts = _joined(each_row(), is_export) if reader.one_a_row else each_row()
        first_rows: dict[str, int] = {}
        for position, draft in enumerate(drafts, 1):
            id = draft.id or str(position)
            first = first_rows.setdefault(id, draft.row.number)
            if first != draft.row.number and not is_export:
                other = f"{draft.row.faults.unit.lower()} {first}"
                cause = f"The item in {other} has the id {quoted(id)} too. {_id_advice(draft)}"
                draft.row.fault("id", cause)
            if item := _item(draft, id, reader.field):
                items.append(extra.added_to(item, [one.row for one in draft.fillers]))
                places.append([(one.row.number, one.field) for one in draft.fillers])
        reader.gold.check()
    notes = extra.notes() + remarks.sentences()
    return ItemFile(items, notes, table.unused, "id" in table.fields, places, cells)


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


def _draft(row: FileRow, reader: FillerReader, options: ReadOptions, remarks: Remarks) -> _Draft:
    if options.na_empty:
        row = replace(row, cells={field: one for field, one in row.cells.items() if one != "NA"})
    texts = {field: row.text(field) for field in ("sentence", *_CONTEXT)}
    texts["kind"] = row.name("kind")
    fillers = reader.read(row)
    if reader.one_a_row and not fillers:
        row.fault("filler", "This is empty. Write a filler or remove the row.")
    if len(fillers) > 1 and fillers[-1].text == "NA":
        remarks.add(f"The last filler {_R_EMPTY}", row, fillers[-1].field)
    if field := next((field for field, text in texts.items() if text == "NA"), None):
        remarks.add(_R_EMPTY, row, field)
    sentence = blanks.with_other_blank(texts["sentence"])
    if sentence != texts["sentence"]:
        remarks.add("A lone _ or BLANK is read as the blank", row, "sentence")
    if options.last_word:
        sentence = blanks.with_last_blank(sentence, [one.text for one in fillers])
    return _Draft(row, row.name("id"), texts | {"sentence": sentence}, fillers)


def _joined(drafts: Iterable[_Draft], is_export: bool) -> list[_Draft]:
    """Rows of one filler each, joined into items by their id or else by their text."""
    items: dict[tuple[str, ...], _Draft] = {}
    for draft in drafts:
        key = (draft.id,) if draft.id and not is_export else (draft.id, *draft.texts.values())
        first = items.setdefault(key, draft)
        if first is draft:
            continue
        for field, text in draft.texts.items():
            if text and text != first.texts[field]:
                other = f"{draft.row.faults.unit.lower()} {first.row.number}"
                cause = f"This differs from {other}, which has the same id. {_id_advice(draft)}"
                draft.row.fault(field, cause)
        for filler in draft.fillers:
            if not (
                is_export and any(filler.text == one.text for one in first.fillers[:MAX_FILLERS])
            ):
                first.fillers.append(filler)
    return list(items.values())


def _id_advice(draft: _Draft) -> str:
    heading = quoted(draft.row.headings.get("id", "id"))[1:-1]
    return f"Change one, or keep the ids as an extra column (`--column keep={heading}`)."


def _item(draft: _Draft, id: str, filler_field: str) -> Item | None:
    gold = [filler.gold for filler in draft.fillers if filler.gold is not None]
    for filler in draft.fillers if gold else ():
        if filler.gold is None:
            cause = "This has no gold score. Give one for each of an item’s fillers, or for none."
            filler.row.fault("gold" + filler.field.lstrip(ascii_lowercase), cause)
    try:
        texts: dict[str, Any] = draft.texts
        return make_item(fillers=[one.text for one in draft.fillers], id=id, gold=gold, **texts)
    except InputError:
        _locate_faults(draft, filler_field)
        return None


def _locate_faults(draft: _Draft, filler_field: str) -> None:
    """`make_item` stops at the first fault, so each cell is tried alone in a sound item."""

    def attempt(row: FileRow, field: str, **part: Any) -> None:
        try:
            make_item(**{"sentence": BLANK, "fillers": ["word"], **part})
        except InputError as error:
            row.fault(field, str(error))

    if not BLANK_SPELLINGS.search(draft.texts["sentence"]):
        draft.row.fault("sentence", _NO_BLANK)
    attempt(draft.row, "sentence", sentence=draft.texts["sentence"])
    attempt(draft.row, filler_field, fillers=["word"] * len(draft.fillers))
    for position, filler in enumerate(draft.fillers[:MAX_FILLERS]):
        attempt(filler.row, filler.field, fillers=["word"] * position + [filler.text])
