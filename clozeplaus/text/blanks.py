"""How a blank is spelled, making one in a plain step, and filling it again."""

import re

from clozeplaus.text.sentences import sentence_spans
from clozeplaus.text.words import WordKind, word_kind

BLANK = "______"
BLANK_SPELLINGS = re.compile(r"_{3,}|\[mask\]|<mask>|\[blank\]", re.IGNORECASE)
# What can be blanked as one word: also "don't", "two-inch", "1.5" and "1/2".
WORD = re.compile(r"[^\W_]+(?:(?:['’-]|(?<=\d)[.,/](?=\d))[^\W_]+)*")

_OPENING = re.compile(r"\W*(\d+[.)]\s*)?")
_CAPITALISED = re.compile(r"(?!I\b)[A-Z][a-z]*(?!\w)")


def blank_out(text: str, start: int, end: int) -> str:
    """The text with `___` in place of this span, which is empty for a gap.

    A gap that opens a sentence takes the capital from the next word, unless that may be a name.
    """
    before, after = text[:start], text[end:]
    word = _CAPITALISED.match(after) if start == end and _opens_sentence(text, start) else None
    if word and word_kind(word[0]) is WordKind.COMMON:
        after = after[0].lower() + after[1:]
    return f"{before}{' ' * before[-1:].isalnum()}___{' ' * after[:1].isalnum()}{after}"


def put_in(text: str, start: int, end: int, words: str) -> str:
    """The text with `words` in place of this span, with the spaces and the capital it needs."""
    before, after = text[:start], text[end:]
    if start == end:
        words = " " * (before[-1:].strip() != "" and words[:1] not in ",;:") + words
        words += " " * after[:1].isalnum()
    return (
        before + (words[:1].upper() + words[1:] if text[start:end][:1].isupper() else words) + after
    )


def fill_in(text: str, filler: str) -> str:
    """The text with `filler` in its blank, and a capital if that opens a sentence.

    An empty filler closes the gap.
    """
    before, after = BLANK_SPELLINGS.split(text, maxsplit=1)
    opens = _opens_sentence(text, len(before))
    if not filler and before.endswith(" ") and not after.startswith(" "):
        return before[:-1] + after
    rest = filler + after if filler else after.removeprefix(" ")
    return before + (rest[:1].upper() + rest[1:] if opens else rest)


def _opens_sentence(text: str, at: int) -> bool:
    start = max((start for start, _ in sentence_spans(text) if start <= at), default=0)
    return bool(_OPENING.fullmatch(text[start:at]))
