"""Items from a file: the one reader behind every command and upload."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.formats.fillers import Filler, FillerReader
from clozeplaus.formats.headers import Schema
from clozeplaus.formats.rows import Row, quoted
from clozeplaus.formats.tables import SUFFIXES, open_table, write_table
from clozeplaus.items import BLANK, MAX_FILLERS, Item, make_item

__all__ = ["SUFFIXES", "read_items", "template"]

_CONTEXT = ("title", "section", "previous", "following")
_SCHEMA = Schema(
    spellings={
        "id": ("id", "itemid", "item"),
        "sentence": ("sentence", "text", "instruction"),
        "title": ("title", "articletitle"),
        "section": ("section", "sectionheader", "sectiontitle"),
        "previous": ("previous", "previouscontext", "previoustext", "before"),
        "following": ("following", "followupcontext", "followingcontext", "followingtext", "after"),
        "kind": ("kind", "resolvedpattern", "clarificationkind"),
        "filler#": ("filler", "fillers", "candidate", "option"),
        "fillers": ("fillers", "candidates", "options"),
        "filler": ("filler", "candidate", "option"),
        "gold#": ("gold", "goldscore"),
        "gold": ("gold", "goldscore", "goldscores"),
        "rater": ("rater",),
    },
    required=(("sentence",), ("fillers", "filler", "filler#")),
    advice="Give it a header with “sentence” and “filler1”, “filler2” and so on.",
)


@dataclass(frozen=True)
class _Draft:
    """An item before it is checked. `row` is its first row."""

    row: Row
    id: str
    texts: dict[str, str]
    fillers: list[Filler]


def read_items(
    source: Path | bytes, name: str = "", *, warn: Callable[[str], None] | None = None
) -> list[Item]:
    """Every item of a file, or an InputError that lists every fault. `name` is an upload's.

    An item without an id gets its position, counted from 1. `warn` is told of unused columns.
    """
    with open_table(source, name, _SCHEMA) as table:
        reader = FillerReader(table.fields)
        # A study's export has a row for each rating, and may hold items that share an id.
        is_export = reader.one_a_row and "rater" in table.fields
        drafts: Iterable[_Draft] = (_draft(row, reader) for row in table.rows)
        if reader.one_a_row:
            drafts = _joined(drafts, is_export)
        first_rows: dict[str, int] = {}
        items = []
        for position, draft in enumerate(drafts, 1):
            id = draft.id or str(position)
            first = first_rows.setdefault(id, draft.row.number)
            if first != draft.row.number and not is_export:
                other = f"{draft.row.faults.unit.lower()} {first}"
                draft.row.fault(
                    "id", f"The item in {other} has the id {quoted(id)} too. Change one."
                )
            if item := _item(draft, id, reader.field):
                items.append(item)
    if warn and table.unused:
        warn(f"These columns are not used: {', '.join(map(quoted, table.unused))}.")
    return items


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


def _draft(row: Row, reader: FillerReader) -> _Draft:
    texts = {field: row.text(field) for field in ("sentence", *_CONTEXT)}
    texts["kind"] = row.name("kind")
    fillers = reader.read(row)
    if reader.one_a_row and not fillers:
        row.fault("filler", "This is empty. Write a filler or remove the row.")
    return _Draft(row, row.name("id"), texts, fillers)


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
                cause = f"This differs from {other}, which has the same id. Change one."
                draft.row.fault(field, cause)
        for filler in draft.fillers:
            if not (
                is_export and any(filler.text == one.text for one in first.fillers[:MAX_FILLERS])
            ):
                first.fillers.append(filler)
    return list(items.values())


def _item(draft: _Draft, id: str, filler_field: str) -> Item | None:
    gold = [filler.gold for filler in draft.fillers if filler.gold is not None]
    for filler in draft.fillers if gold else ():
        if filler.gold is None:
            cause = "This has no gold score. Give one for each of an item’s fillers, or for none."
            filler.row.fault("gold" + filler.field.lstrip(ascii_lowercase), cause)
    try:
        return make_item(
            fillers=[one.text for one in draft.fillers], id=id, gold=gold, **draft.texts
        )
    except InputError:
        _locate_faults(draft, filler_field)
        return None


def _locate_faults(draft: _Draft, filler_field: str) -> None:
    """`make_item` stops at the first fault, so each cell is tried alone in a sound item."""

    def attempt(row: Row, field: str, **part: Any) -> None:
        try:
            make_item(**{"sentence": BLANK, "fillers": ["word"], **part})
        except InputError as error:
            row.fault(field, str(error))

    attempt(draft.row, "sentence", sentence=draft.texts["sentence"])
    attempt(draft.row, filler_field, fillers=["word"] * len(draft.fillers))
    for position, filler in enumerate(draft.fillers[:MAX_FILLERS]):
        attempt(filler.row, filler.field, fillers=["word"] * position + [filler.text])
