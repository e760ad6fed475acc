"""A list inside one cell, as JSON, Python, NumPy, R or a person writes it."""

import ast
import json
import re
import warnings
from contextlib import suppress

from clozeplaus.items import BLANK_SPELLINGS

_WRAPPER = re.compile(
    r"(?:(?:np\.)?array|frozenset|set|list|tuple)\(([\[({].*[\])}])(?:,\s*dtype=[^,]*)?\)", re.S
)
_BRACKETED = re.compile(r"\[(.*)\]|(?:c|list)\((.*)\)|\((.*)\)|\{(.*)\}", re.DOTALL)
_STRING = r"""u?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_EMPTY = r"NA_character_|NA_real_|NA|NULL|None|null|nan|NaN"
_ELEMENT = re.compile(
    rf"\s*(?:np\.\w+\()?(?:({_STRING})|({_NUMBER})L?|{_EMPTY})\)?(?:\s*,|\s+|$)\s*", re.DOTALL
)


class MalformedList(ValueError):
    """The cell is bracketed like a list, but its quotes are not a list's."""


def bracketed_list(text: str) -> list[str] | None:
    """The elements, or None if the text is not one pair of brackets round a list."""
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1]
    found = _BRACKETED.fullmatch(text)
    if not found or BLANK_SPELLINGS.fullmatch(text):
        return None
    inner = found[found.lastindex or 0].strip()
    if (elements := _literals(inner)) is not None:
        return elements
    if not _is_balanced(inner):  # as in "(sea) salt, pepper (black)"
        return None
    if re.search(r"""(^|,)\s*["']""", inner):
        raise MalformedList
    separator = next((one for one in "\n|;," if one in inner), None)
    if separator is None:
        return None if text[0] == "(" else [inner]
    return [part.strip() for part in inner.split(separator)]


def _literals(inner: str) -> list[str] | None:
    """Quoted strings and numbers with commas or, as NumPy prints them, only spaces between."""
    elements, position = [], 0
    while position < len(inner):
        if not (found := _ELEMENT.match(inner, position)):
            return None
        elements.append(_unquoted(found[1]) if found[1] else found[2] or "")
        position = found.end()
    return elements


def _unquoted(literal: str) -> str:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return str(parse(literal))
    raise MalformedList


def _is_balanced(text: str) -> bool:
    depth = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth += 1 if bracket in "[({" else -1
        if depth < 0:
            return False
    return depth == 0
