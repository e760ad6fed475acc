"""Text to rows: CSV, TSV, JSON, JSON Lines and Ibex's results."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import (
    MAX_COLUMNS,
    MAX_ROWS,
    Cell,
    Grid,
    JsonList,
    LiteralNA,
    Unreadable,
    check_limit,
)

# A parsed value takes many times its size in the file, so these are counted before parsing.
MAX_CELLS = 40_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_JSON_CONTAINERS = 5_000_000
MAX_JSON_VALUES = 20_000_000

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that
# already has apostrophes there gets one more, so that taking one off is always right.
FORMULA = re.compile(r"'*\s*[=+\-@]")
STARTS_LIKE_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
IBEX_COLUMNS = re.compile(r"^# (Columns below this comment|The lines below this comment)", re.M)

NESTED = Unreadable("This is neither text nor a list of texts. Write it as one of those.")

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"])"?[,;\t ]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# `csv` does not say whether a cell was quoted, so a quoted NA is marked first.
_MARKED_NA = "\ufdd0NA"


def separators(text: str) -> str:
    """Those that the text may have, the likeliest first."""
    check_limit(text.count("\n") - 1, MAX_ROWS, "lines")
    check_limit(max(map(text.count, _SEPARATORS)), MAX_CELLS, "cells")
    told = _SEPARATOR_LINE.match(text)
    return told[1] + _SEPARATORS if told else _SEPARATORS


def delimited(text: str, separator: str, quoting: bool = True) -> Grid:
    between = re.escape(separator)
    # R quotes every text, headings too, so there an NA without quotes can only be an empty cell.
    quotes_all = re.match(rf'"[^"\n]*"({between}"[^"\n]*")+\n', text)
    special: dict[str, Cell] = {_MARKED_NA: LiteralNA("NA"), "NA": "" if quotes_all else "NA"}
    if quotes_all and text.startswith(f'"1"{separator}', quotes_all.end()) and text[1] != '"':
        # R's write.table gives its row names no heading.
        header, first = islice(csv.reader(_lines(text[:100_000]), delimiter=separator), 2)
        text = f'""{separator}' * (len(first) == len(header) + 1) + text
    if quoting:
        text = re.sub(rf'"NA"(?<![^\n{between}]"NA")(?![^\n{between}])', _MARKED_NA, text)
    reader, number = _reader(text, separator, quoting), 0
    while True:
        number += 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield number, Unreadable(_csv_cause(error))
        else:
            yield number, [special.get(cell, _unguarded(cell)) for cell in cells]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def _lines(text: str) -> Iterator[str]:
    """Not `splitlines`, which also breaks at characters that may stand inside a cell."""
    for line in _LINE.finditer(text):
        check_limit(line.end() - line.start(), MAX_LINE_LENGTH, "characters in one line")
        yield line[0]


def _reader(text: str, separator: str, quoting: bool) -> Iterator[list[str]]:
    return csv.reader(
        _lines(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=separator not in "\t ",
        strict=True,
    )


def _csv_cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return "A cell is far too long, or its opening quote is never closed. Shorten or close it."
    return (
        "A cell starts with a quote but does not end with one. "
        'Put the whole cell in quotes and double those inside: """Stir"" it".'
    )


def tsv_is_quoted(text: str, header_number: int) -> bool:
    """Whether a TSV's quotes wrap cells, as a spreadsheet's do, or are text, as CLAIRE's are.

    The header does not tell, since a spreadsheet saves CLAIRE with the same one.
    """
    if '"' not in text:
        return False

    def rows(quoting: bool) -> Iterator[list[str]]:
        return filter(any, islice(_reader(text, "\t", quoting), header_number - 1, None))

    try:
        spanning = [cell for row in rows(True) for cell in row if "\n" in cell or "\t" in cell]
    except csv.Error:
        return text.startswith('"')
    if any(heading.startswith('"') for heading in next(rows(False))):
        return True
    if spanning:
        # Either cells hold line breaks, or two stray quotes have swallowed the rows between them.
        swallowed = any("\n" in cell and "\t" in cell for cell in spanning)
        is_even = [len(set(map(len, rows(quoting)))) == 1 for quoting in (False, True)]
        return not is_even[False] and (is_even[True] or not swallowed)
    if "\t" not in text:  # a CSV file with one column
        return True
    # A program quotes a cell because of some character, and then quotes every cell that has it.
    wrapped: list[str] = []
    reasons = {'"', ",", ";"}
    for row in rows(False):
        wrapped += (cell[1:-1] for cell in row if cell.startswith('"'))
        reasons -= set("".join(cell for cell in row if not cell.startswith('"')))
    return '"' in reasons and all(one in ("", "NA") or reasons & set(one) for one in wrapped)


Record = dict[str, Cell] | Unreadable
Records = list[tuple[int, Record]]


def ibex_records(text: str) -> Records:
    """Comments name the columns, and name them again whenever they change."""
    check_limit(text.count("\n"), MAX_ROWS, "lines")
    check_limit(text.count(","), MAX_CELLS, "cells")
    if "# The lines below this comment are in groups" in text:
        raise InputError(
            "It holds Ibex results with several lines for each trial. Make it a table with a row "
            "for each rating first."
        )
    headings: list[str] = []
    records: Records = []
    for number, line in enumerate(_lines(text), 1):
        if named := re.fullmatch(r"# (\d{1,4})\. (.*?)\.?,*\s*", line):
            headings[int(named[1]) - 1 :] = [named[2]]
        elif line.strip() and not line.startswith("#"):
            cells = ("" if one == "NULL" else one for one in line.strip().split(","))
            records.append((number, dict(zip(headings, cells, strict=False))))
    return records


def json_records(text: str, is_record: Callable[[Sequence[str]], bool]) -> tuple[str, Records]:
    """What the records are counted in, and the records. `is_record` tells one from a wrapper."""
    check_limit(text.count("{") + text.count("["), MAX_JSON_CONTAINERS, "objects and lists")
    check_limit(text.count(","), MAX_JSON_VALUES, "values")
    longest = max((one.end() - one.start() for one in re.finditer(r"[^{]+", text)), default=0)
    check_limit(longest, MAX_LINE_LENGTH, "characters in one record")
    if _is_json_lines(text):
        check_limit(text.rstrip().count("\n") + 1, MAX_ROWS, "lines")
        lines = enumerate(text.split("\n"), 1)
        return "Line", [(number, _line(line)) for number, line in lines if line.strip()]
    values: list[Any] = []
    for value in _documents(text):
        values += _unwrapped(value, is_record)
        check_limit(len(values), MAX_ROWS, "records")
    return "Record", [(number, _record(value)) for number, value in enumerate(values, 1)]


def as_grid(records: Records, meaning: Callable[[str], object]) -> tuple[list[str], Grid]:
    """The keys and the rows. Keys of one `meaning` are one column if no record has two of them."""
    layouts = dict.fromkeys(tuple(one) for _, one in records if isinstance(one, dict))
    keys = list(dict.fromkeys(key for layout in layouts for key in layout))
    check_limit(len(keys), MAX_COLUMNS, "different keys")
    firsts: dict[object, str] = {}
    columns: dict[str, list[str]] = {}
    for key in keys:
        first = firsts.setdefault(meaning(key) or key, key)
        is_apart = not any(key in layout and first in layout for layout in layouts)
        columns.setdefault(first if is_apart else key, []).append(key)

    def rows() -> Grid:
        for number, record in records:
            if isinstance(record, Unreadable):
                yield number, record
            else:
                found = (filter(record.__contains__, some) for some in columns.values())
                yield number, [record.get(next(some, ""), "") for some in found]

    return list(columns), rows()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            value = Unreadable("This key is given twice. Remove one.")
        elif isinstance(value, list) and all(one is None or type(one) is str for one in value):
            value = JsonList(json.dumps(value, ensure_ascii=False))
        found[key] = value
    return found


# Numbers stay as they were written. NaN is what pandas writes for an empty cell.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)
_SPACE = re.compile(r"\s*")


def _is_json_lines(text: str) -> bool:
    """Whether the first two lines start objects, and the second is not inside a list."""
    found = re.match(r"\s*(\{.*)\n\s*\{", text)
    return found is not None and not found[1].rstrip().endswith("[")


def _line(line: str) -> Record:
    try:
        return _record(_DECODER.decode(line.strip()))
    except json.JSONDecodeError as error:
        return Unreadable(f"This is not valid JSON: {_json_cause(error)}. Mend it.")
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
                f"Line {error.lineno} is not valid JSON: {_json_cause(error)}. Mend it."
            ) from error
        except RecursionError as error:
            raise InputError("It is nested too deeply. Give a list of flat objects.") from error
        yield value


def _json_cause(error: json.JSONDecodeError) -> str:
    rest, before = error.doc[error.pos : error.pos + 2], error.doc[: error.pos].rstrip()
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or rest == ",":
        return f"there is a comma too many near character {error.colno}"
    return f"{error.msg.removesuffix(' at').lower()} at character {error.colno}"


def _unwrapped(value: Any, is_record: Callable[[Sequence[str]], bool]) -> list[Any]:
    """The records in a list, in a wrapper such as {"items": [...]}, or the one record itself."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and not (is_record(list(value)) or _is_label_studio(value)):
        lists = [one for one in value.values() if isinstance(one, list) and one]
        tables = [one for one in lists if isinstance(one[0], dict)]
        if len(tables) == 1:
            return tables[0]
    return [value]


def _is_label_studio(record: dict[str, Any]) -> bool:
    has_answers = not record.keys().isdisjoint(("annotations", "completions"))
    return has_answers and isinstance(record.get("data"), dict)


def _record(value: Any) -> Record:
    if not isinstance(value, dict):
        return Unreadable('This is not an object. Write it as {"column": "value", …}.')
    if _is_label_studio(value):
        raise InputError(
            "It is Label Studio’s nested JSON. In Label Studio, export the project as CSV instead."
        )
    return {key: _cell(one) for key, one in value.items()}


def _cell(value: Any) -> Cell:
    if isinstance(value, str | Unreadable):
        return LiteralNA(value) if value == "NA" else value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    match value:
        case {"text": JsonList() as texts}:  # multiple-choice sets also have {"label": [...]}
            return texts
        case [{"rating": str() as rating}]:  # Label Studio's JSON-MIN
            return rating
    return NESTED
