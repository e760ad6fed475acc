"""Other tools' ways of marking the blank, which count only in a sentence that has none of ours."""

import re
from collections.abc import Sequence

from clozeplaus.items import BLANK, BLANK_SPELLINGS

_OTHER_BLANK = re.compile(r"[<{(](?i:blank)[>})]|(?<!\w)(?:_?BLANK_?|_{1,2})(?!\w)")
_LAST_WORD = re.compile(r"[\w'’-]+$")


def with_other_blank(sentence: str) -> str:
    """With a lone `_` or `BLANK` respelled as the blank."""
    return sentence if BLANK_SPELLINGS.search(sentence) else _OTHER_BLANK.sub(BLANK, sentence)


def with_last_blank(sentence: str, fillers: Sequence[str]) -> str:
    """With a blank at the end: in place of a filler that stands there, or after the last word."""
    if not sentence or BLANK_SPELLINGS.search(sentence):
        return sentence
    words, ending = _split_ending(sentence)
    for filler in sorted(fillers, key=len, reverse=True):
        if words.endswith(f" {filler}"):
            words = words.removesuffix(f" {filler}")
            break
    return f"{words} {BLANK}{ending}"


def last_word(sentence: str) -> str:
    found = _LAST_WORD.search(_split_ending(sentence)[0][-200:])
    return found[0] if found else ""


def _split_ending(sentence: str) -> tuple[str, str]:
    """The words and the closing punctuation, which is a stop where there is none or "…"."""
    words = sentence.rstrip(' \t\n.!?…"”')
    ending = sentence[len(words) :].strip()
    return words, "." if ending in ("", "...", "…") else ending
