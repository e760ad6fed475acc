"""Reading a table only to score it: its text and fillers count, and all else is just carried.

A study needs distinct ids, gold scores on its scale and each filler once. A researcher's table may
have a row for each trial, an item in several conditions, or a column `gold` that holds words.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from clozeplaus.formats import item_columns
from clozeplaus.formats.headers import KEEP
from clozeplaus.formats.items import ItemFile
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.tables import open_table
from clozeplaus.items import MAX_FILLERS, TEXT_FIELDS, Item

_SCORED = (*TEXT_FIELDS, "filler", "distractors")


@dataclass(frozen=True)
class Layout:
    """`options` make the reader of items files see nothing but text and fillers.

    With them, a table with a filler in each row is read as an item for each row. `ids` then has
    each row's id by its number, for `joined`. Otherwise it is None.
    """

    options: ReadOptions
    ids: dict[int, str] | None


@dataclass(frozen=True)
class Place:
    """Where a filler of the input is among the items to score.

    Fillers are ranked within a `group`, which is more than one item if it has over `MAX_FILLERS`.
    """

    item: int
    filler: int
    group: int


def of(content: bytes, name: str, options: ReadOptions) -> Layout:
    with open_table(content, name, item_columns.schema(options)) as table:
        rows = {
            row.number: {field: row.shown(field).strip() for field in ("id", *TEXT_FIELDS)}
            for row in (table.rows if "filler" in table.fields else ())
        }
    needs_ids = _leaves_out_text(rows.values())
    wanted = [
        heading
        for field, heading in table.columns.items()
        if field.startswith(_SCORED) or (field == "id" and needs_ids)
    ]
    if by_row := bool(rows) and not needs_ids:
        options = _assigning(options, "filler1", [table.columns["filler"]])
    # Once a column is only kept, another can take its role, as `item` does after `id`.
    while others := [one for one in _with_roles(table.headings, options) if one not in wanted]:
        options = _assigning(options, KEEP, others)
    return Layout(options, {number: row["id"] for number, row in rows.items()} if by_row else None)


def as_read(file: ItemFile) -> tuple[list[Item], list[Place]]:
    """The file's own items, and the place of each filler."""
    sizes = enumerate(len(item.fillers) for item in file.items)
    return file.items, [Place(at, filler, at) for at, size in sizes for filler in range(size)]


def joined(file: ItemFile, ids: Mapping[int, str]) -> tuple[list[Item], list[Place]]:
    """Items of one filler, joined where id and text are the same. A repeat is scored once."""
    groups: dict[Item, dict[str, list[int]]] = {}
    for at, (item, [(number, _)]) in enumerate(zip(file.items, file.places, strict=True)):
        text = replace(item, id=ids[number], fillers=(), columns=())
        groups.setdefault(text, {}).setdefault(item.fillers[0], []).append(at)
    items: list[Item] = []
    places: dict[int, Place] = {}
    for group, (text, rows) in enumerate(groups.items()):
        every = tuple(rows)
        for start in range(0, len(every), MAX_FILLERS):
            fillers = every[start : start + MAX_FILLERS]
            for position, filler in enumerate(fillers):
                places |= dict.fromkeys(rows[filler], Place(len(items), position, group))
            items.append(replace(text, fillers=fillers))
    return items, [places[at] for at in sorted(places)]


def _leaves_out_text(rows: Iterable[Mapping[str, str]]) -> bool:
    """Whether rows with one id differ, but only in that later ones leave some text out."""
    firsts: dict[str, Mapping[str, str]] = {}
    differing: set[str] = set()
    for row in rows:
        if row["id"]:
            first = firsts.setdefault(row["id"], row)
            differing.update(row[field] for field in TEXT_FIELDS if row[field] != first[field])
    return differing == {""}


def _with_roles(headings: Sequence[str], options: ReadOptions) -> list[str]:
    return [headings[at] for at in item_columns.schema(options).columns(headings).values()]


def _assigning(options: ReadOptions, role: str, headings: Sequence[str]) -> ReadOptions:
    return replace(options, columns=(*options.columns, *((role, one) for one in headings)))
