"""Bytes to text. An encoding is recognised or refused, never guessed."""

import codecs
import re

from clozeplaus.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Nearly any bytes decode as Windows-1252, so these signs of something else are looked for:
# UTF-8's accents and quotes, a word in another script, and Mac Roman's é and apostrophe.
_NOT_WESTERN = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|[\x80-\x90\x98-\x9f\xa1-\xff]{4}|[a-z][\x8e\xd5]"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")


def decode(content: bytes) -> str:
    """The text, with every kind of line end as a newline."""
    encoding = _declared(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        text = _western(content) if encoding is None else ""
        if not text:
            _check_is_text(content[:1000].decode(encoding or "utf-8", "replace"))
            line = content[: error.start].decode(encoding or "utf-8", "replace").count("\n") + 1
            raise InputError(
                f"Line {line} is in an unknown encoding, or in another than the rest. "
                "Save the file as UTF-8 (in Excel: CSV UTF-8)."
            ) from error
    _check_is_text(text[:1000])
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _declared(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    # In UTF-16 without a mark, every second byte of English text is zero.
    even, odd = content[0:200:2], content[1:200:2]
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 else None


def _western(content: bytes) -> str:
    try:
        return "" if _NOT_WESTERN.search(content) else content.decode("cp1252")
    except UnicodeDecodeError:
        return ""


def _check_is_text(start: str) -> None:
    if start.startswith("%PDF") or len(_CONTROLS.findall(start)) > 3 + len(start) / 20:
        raise InputError("It is not text or a workbook. Save it as CSV, TSV, xlsx or JSON.")
