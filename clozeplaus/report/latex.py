"""Tables for LaTeX's booktabs package, in which users' text stays text."""

import re
import unicodedata

from clozeplaus.report.tables import NOTHING, Cell, TextTable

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


def escape(text: str) -> str:
    line = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    # Only the user's own pairs of hyphens are kept from becoming a dash.
    return "-{}".join("".join(map(_character, part)) for part in re.split("-(?=-)", line))


def table(content: TextTable, caption: str, label: str) -> str:
    lines = [
        r"\begin{table*}",
        r"\centering\small",
        rf"\begin{{tabular}}{{l{'r' * (len(content.header) - 1)}}}",
        r"\toprule",
        _row([*content.header]),
        r"\midrule",
        *map(_row, content.rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{escape(caption)}}}",
        rf"\label{{tab:{label}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: list[Cell]) -> str:
    """Intervals go on a line of their own, which keeps the table narrow."""
    values = " & ".join(escape(_value(cell)) for cell in cells)
    intervals = [_interval(cell) for cell in cells]
    if not any(intervals):
        return values + r" \\"
    return values + r" \\[-2pt]" + "\n" + " & ".join(intervals) + r" \\[2pt]"


def _value(cell: Cell) -> str:
    return cell if isinstance(cell, str) else NOTHING if cell.estimate.value is None else cell.value


def _interval(cell: Cell) -> str:
    if isinstance(cell, str) or cell.estimate.low is None or cell.estimate.high is None:
        return ""
    low, high = (escape(cell.written(end)) for end in (cell.estimate.low, cell.estimate.high))
    return rf"{{\scriptsize[{low}, {high}]}}"


def _character(sign: str) -> str:
    if sign in _COMMANDS:
        return _COMMANDS[sign]
    accented = sign <= _LAST_ACCENTED and _ACCENTED.fullmatch(unicodedata.normalize("NFD", sign))
    if " " <= sign <= "~" or sign in _LETTERS or accented:
        return sign
    code = f"{{[U+{ord(sign):04X}]}}"
    # XeLaTeX and LuaLaTeX can set any character. pdfLaTeX would stop at it, so it gets the code.
    return rf"\ifdefined\Umathcode {sign}\else{code}\fi{{}}" if sign.isprintable() else code
