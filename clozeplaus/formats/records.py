"""JSON and JSON Lines, in and out."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from clozeplaus.errors import InputError
from clozeplaus.formats.headers import Schema
from clozeplaus.formats.limits import MAX_JSON_CONTAINERS, MAX_JSON_VALUES, MAX_ROWS, check_limit
from clozeplaus.formats.rows import Cell, Unreadable

Record = dict[str, Cell] | Unreadable

STARTS_LIKE_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_SPACE = re.compile(r"\s*")


def read(text: str, schema: Schema) -> tuple[str, list[tuple[int, Record]]]:
    """What the records are counted in (lines or records), and the records with their numbers."""
    check_limit(text.count("{") + text.count("["), MAX_JSON_CONTAINERS, "objects and lists")
    check_limit(text.count(","), MAX_JSON_VALUES, "values")
    if _is_json_lines(text):
        check_limit(text.rstrip().count("\n") + 1, MAX_ROWS, "lines")
        lines = enumerate(text.split("\n"), 1)
        return "Line", [(number, _line(line)) for number, line in lines if line.strip()]
    values: list[Any] = []
    for value in _documents(text):
        values += _unwrapped(value, schema)
        check_limit(len(values), MAX_ROWS, "records")
    return "Record", [(number, _record(value)) for number, value in enumerate(values, 1)]


def write(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.writelines(f"{encode(dict(zip(columns, row, strict=True)))}\n".encode() for row in rows)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = Unreadable("This key is given twice. Remove one.") if key in found else value
    return found


# Numbers stay as they were written. NaN is what pandas writes for an empty cell.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)


def _is_json_lines(text: str) -> bool:
    """Whether the first two lines start objects, and the second is not inside a list."""
    found = re.match(r"\s*(\{.*)\n\s*\{", text)
    return found is not None and not found[1].rstrip().endswith("[")


def _line(line: str) -> Record:
    try:
        return _record(_DECODER.decode(line.strip()))
    except json.JSONDecodeError as error:
        return Unreadable(f"This is not valid JSON: {_cause(error)}. Mend it.")
    except RecursionError:
        return Unreadable("This is nested too deeply. Give one flat object a line.")


def _documents(text: str) -> Iterator[Any]:
    """One value as a rule, but tools such as jq print several in a row."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno} is not valid JSON: {_cause(error)}. Mend it."
            ) from error
        except RecursionError as error:
            raise InputError("It is nested too deeply. Give a list of flat objects.") from error
        yield value


def _cause(error: json.JSONDecodeError) -> str:
    rest, before = error.doc[error.pos : error.pos + 2], error.doc[: error.pos].rstrip()
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or rest == ",":
        return f"there is a comma too many near character {error.colno}"
    return f"{error.msg.removesuffix(' at').lower()} at character {error.colno}"


def _unwrapped(value: Any, schema: Schema) -> list[Any]:
    """The records in a list, in a wrapper such as {"items": [...]}, or the one record itself."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and schema.missing(list(value)):
        lists = [one for one in value.values() if isinstance(one, list) and one]
        tables = [one for one in lists if isinstance(one[0], dict)]
        if len(tables) == 1:
            return tables[0]
    return [value]


def _record(value: Any) -> Record:
    if not isinstance(value, dict):
        return Unreadable('This is not an object. Write it as {"column": "value", …}.')
    return {key: _cell(one) for key, one in value.items()}


def _cell(value: Any) -> Cell:
    if isinstance(value, str | Unreadable):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = value["text"]  # multiple-choice sets write {"text": [...], "label": [...]}
    if isinstance(value, list) and all(one is None or isinstance(one, str) for one in value):
        return [one or "" for one in value]
    return Unreadable("This is neither text nor a list of texts. Write it as one of those.")
