"""Tables for LaTeX's booktabs package that fit an article's page. Users' text stays text.

Every column has a fixed width, in which text wraps. A table that would still be too wide or too
long is continued in another. Widths are in ems of the table's font.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from clozeplaus.report.tables import NOTHING, Cell, Table, is_undefined

_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After a row's end, LaTeX would read these as an option of the line break.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"{\ttfamily\char34}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "–": "--",
    "—": "---",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "…": r"\dots{}",
}
# What pdfLaTeX can set with no package: these letters, and Latin ones with these accents.
_LETTERS = "ßæÆøØœŒłŁ"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_LAST_ACCENTED = "ž"

# The text of the article class is 35.6 to 37.3 ems wide, by its font size.
_TEXT_WIDTH, _GAP = 35.4, 0.6
_MOST_LINES = 28
# What the first column may take before it wraps, with room to spare and without; and a heading.
_NAME_WIDTHS, _HEADING_WIDTH = (13.0, 7.0), 4.5
_INTERVAL_SIZE = 0.84
# No less than in Computer Modern.
_WIDTHS = {
    **dict.fromkeys("il.,:;!'’‘[]", 0.28),
    **dict.fromkeys("fjtrI()- ", 0.4),
    **dict.fromkeys("0123456789acegosz–", 0.5),
    **dict.fromkeys("bdhknpquvxyS", 0.56),
    **dict.fromkeys("MWÆŒ—…", 1.2),
}
_OTHER_WIDTH, _CODE_WIDTH, _KERNING = 0.85, 5.0, 1.05
# A line may end after any of these pieces. A number is one, and so are most words.
_PIECE = re.compile(r"\(?[−+]?\d[\d.,]{0,8}(?:e−\d+)?[%)]?|\(?[A-Za-z’]{1,10}[-_/:.,;)]?|.")


def escape(text: str) -> str:
    line = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    # Only the user's own pairs of hyphens are kept from becoming a dash.
    return "-{}".join("".join(map(_character, part)) for part in re.split("-(?=-)", line))


def tables(content: Table, title: str, note: str, label: str) -> str:
    """One table, or several that each have the first column."""
    parts = list(_tabulars(content))
    captions = [f"{title}. {note}", *[f"{title}, continued."] * (len(parts) - 1)]
    labels = [label, *(f"{label}-{number}" for number in range(2, len(parts) + 1))]
    return "\n".join(
        rf"""\begin{{table*}}
\centering\small\setlength{{\tabcolsep}}{{{_GAP / 2}em}}
{part}
\caption{{\raggedright {_breakable(caption)}}}
\label{{tab:{own}}}
\end{{table*}}
"""
        for part, caption, own in zip(parts, captions, labels, strict=True)
    )


def _tabulars(content: Table) -> Iterator[str]:
    names, *columns = zip(content.header, *content.rows, strict=True)
    widths = [_column_width(column, _HEADING_WIDTH) for column in columns]
    layouts = [_blocks(widths, _TEXT_WIDTH - _column_width(names, most)) for most in _NAME_WIDTHS]
    for block in min(layouts, key=len):
        own = [widths[at] for at in block]
        own.insert(0, _column_width(names, _TEXT_WIDTH - sum(own) - _GAP * len(own)))
        layout = "".join(f"p{{{width:.2f}em}}" for width in own)
        head, *rows = zip(names, *(columns[at] for at in block), strict=True)
        lines = math.ceil(_column_width(names[1:], math.inf) / own[0])
        step = max(_MOST_LINES // max(lines, 2), 1)
        for start in range(0, len(rows), step):
            yield "\n".join(
                [
                    rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
                    *(r"\toprule", _row(head), r"\midrule"),
                    *map(_row, rows[start : start + step]),
                    *(r"\bottomrule", r"\end{tabular}"),
                ]
            )


def _blocks(widths: list[float], room: float) -> list[list[int]]:
    """The columns' places, in runs that fit the room."""
    blocks: list[list[int]] = [[]]
    for at in range(len(widths)):
        if blocks[-1] and sum(widths[one] + _GAP for one in (*blocks[-1], at)) > room:
            blocks.append([])
        blocks[-1].append(at)
    return blocks


def _column_width(cells: Sequence[Cell], most: float) -> float:
    """Text wraps at `most`, but no piece of it can, and no figure should."""
    texts = [_value(cell) for cell in cells]
    pieces = [piece for text in texts for piece in _PIECE.findall(text)]
    figures = [text for text in texts[1:] if len(text) < 14 and re.match(r"[−+<\d]", text)]
    return max(
        min(max(map(_width, texts)), most),
        *map(_width, [*pieces, *figures]),
        *(_width(_interval(cell)) * _INTERVAL_SIZE for cell in cells),
    )


def _width(text: str) -> float:
    return _KERNING * sum(
        _CODE_WIDTH if "[U+" in _character(sign) else _WIDTHS.get(sign, _OTHER_WIDTH)
        for sign in text
    )


def _row(cells: Sequence[Cell]) -> str:
    """An interval goes under its figure, which keeps the table narrow."""
    written = [rf"\raggedright {_breakable(_value(cells[0]))}"]
    for cell in cells[1:]:
        under = rf"\\{{\scriptsize {escape(_interval(cell))}}}" if _interval(cell) else ""
        written.append(rf"\raggedleft {_breakable(_value(cell))}{under}")
    return " & ".join(written) + r" \tabularnewline"


def _value(cell: Cell) -> str:
    return NOTHING if is_undefined(cell) else cell if isinstance(cell, str) else cell.value


def _interval(cell: Cell) -> str:
    if isinstance(cell, str) or cell.estimate.low is None or cell.estimate.high is None:
        return ""
    return f"[{cell.written(cell.estimate.low)}, {cell.written(cell.estimate.high)}]"


def _breakable(text: str) -> str:
    """Escaped. A long word may be broken between its pieces."""
    return " ".join(
        escape(word)
        if _width(word) <= _HEADING_WIDTH
        else r"\allowbreak{}".join(map(escape, _PIECE.findall(word)))
        for word in unicodedata.normalize("NFC", text).split()
    )


def _character(sign: str) -> str:
    if sign in _COMMANDS:
        return _COMMANDS[sign]
    accented = sign <= _LAST_ACCENTED and _ACCENTED.fullmatch(unicodedata.normalize("NFD", sign))
    if " " <= sign <= "~" or sign in _LETTERS or accented:
        return sign
    code = f"{{[U+{ord(sign):04X}]}}"
    # XeLaTeX and LuaLaTeX can set any character. pdfLaTeX would stop at it, so it gets the code.
    return rf"\ifdefined\Umathcode {sign}\else{code}\fi{{}}" if sign.isprintable() else code
