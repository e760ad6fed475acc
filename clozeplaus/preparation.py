"""An item as models read it. Every way in passes through `as_scored`, so a text has one score."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from clozeplaus.items import BLANK, TEXT_FIELDS, Item, split_at_sentence
from clozeplaus.text.blanks import BLANK_SPELLINGS
from clozeplaus.text.words import DETERMINERS, WordKind, word_kind

_ODD_SPACE = re.compile(r"(?<! ) *[^\S ]\s*")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_START = re.compile(r"\W*(\d+\.\s*)?")
_NAMED_CONTROL = re.compile(r" (button|tab|key|menu|app|icon|option|folder|checkbox)\b")


def as_scored(item: Item) -> tuple[Item, tuple[str, ...]]:
    """The item as models read it, with the same number of fillers, and notes for the user.

    A filler's spelling never depends on the other fillers, so two may come out the same.
    """
    item = split_at_sentence(item)
    texts: dict[str, Any] = {name: _plain(getattr(item, name)) for name in TEXT_FIELDS}
    item = replace(item, **texts)
    typed = [_plain(filler) or filler for filler in item.fillers]
    read = tuple(_without_list_capital(filler, item) for filler in typed)
    notes = []
    lowered = [(old, new) for old, new in zip(typed, read, strict=True) if old != new]
    if lowered and not _SENTENCE_START.fullmatch(item.sentence.partition(BLANK)[0]):
        pairs = ", ".join(f"“{old}” as “{new}”" for old, new in lowered)
        notes.append(f"The blank is inside a sentence, so the models read {pairs}.")
    if note := touching_note(item.sentence):
        notes.append(note)
    return replace(item, fillers=read), tuple(notes)


def with_spaced_blank(text: str) -> str:
    """The text with a space wherever its blank, in any spelling, touches a word."""

    def spaced(blank: re.Match[str]) -> str:
        before, after = text[: blank.start()][-1:], text[blank.end() :][:1]
        return " " * _is_spaced_script(before) + blank[0] + " " * _is_spaced_script(after)

    return BLANK_SPELLINGS.sub(spaced, text)


def touching_note(text: str) -> str | None:
    """What to say of a blank that touches a word. It is scored as typed: `___s` may be meant."""
    touching = next((word for word in text.split() if with_spaced_blank(word) != word), None)
    if touching is None:
        return None
    shown = BLANK_SPELLINGS.sub("___", touching)
    return (
        f"The blank touches a word in “{shown}”, so each filler is read as part of that word. "
        f"If it is a word of its own, write “{with_spaced_blank(shown)}”."
    )


def _is_spaced_script(character: str) -> bool:
    """A digit, or a letter that has case. Chinese, for one, puts no spaces between words."""
    return character.isdigit() or character.lower() != character.upper()


def _plain(text: str) -> str:
    """On one line, and without the differences that a reader cannot see."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()


def _without_list_capital(filler: str, item: Item) -> str:
    """Undo the capital that a phone or a word processor gives to the first letter of an entry."""
    word = _WORD.match(filler)
    if not word or not filler[0].isupper() or any(one.isupper() for one in filler[1:]):
        return filler
    is_letter_or_label = len(word[0]) == 1 and not filler.startswith("A ")
    if is_letter_or_label or any(one.isdigit() for one in filler):
        return filler
    return filler if _needs_capital(word[0], item) else filler[0].lower() + filler[1:]


def _needs_capital(word: str, item: Item) -> bool:
    before, _, after = item.sentence.partition(BLANK)
    kind = word_kind(word)
    if kind is WordKind.NAME:
        return True
    if _SENTENCE_START.fullmatch(before):
        return False
    is_label = before.endswith(('"', "“", "“ ")) or _NAMED_CONTROL.match(after)
    if is_label or _is_title_case(f"{before} {after}"):
        return True
    running = " ".join((item.previous, item.sentence, item.following))
    if re.search(rf"(?<!\w){word.lower()}(?!\w)", running):
        return False
    if re.search(rf"[a-z,] {word}(?!\w)", running):
        return True
    return kind is WordKind.EITHER and DETERMINERS.isdisjoint(_WORD.findall(before.lower())[-2:])


def _is_title_case(sentence: str) -> bool:
    """As wikiHow's titles are: every longer word after the first has a capital."""
    words = [word for word in _WORD.findall(sentence)[1:] if len(word) > 4]
    return len(words) > 1 and all(word[0].isupper() for word in words) and "." not in sentence[-2:]
