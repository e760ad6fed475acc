"""Items, verdicts and the checks that every way of entering an item shares."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from clozeplaus.errors import InputError

BLANK = "______"
BLANK_SPELLINGS = re.compile(r"_{3,}|\[mask\]|<mask>|\[blank\]", re.IGNORECASE)
KINDS = ("implicit reference", "fused head", "added compound", "metonymy")

MAX_FILLERS = 20
MAX_FILLER_LENGTH = 200
MAX_TEXT_LENGTH = 30_000

IMPLAUSIBLE_UP_TO = 2.5
PLAUSIBLE_FROM = 4.0

# A stop after a digit is a step number ("3. Stir"), which belongs to its sentence.
_SENTENCE_BREAK = re.compile(
    r"(?<=[^\d\s][.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\b[DM]r\.)[ \t]+(?=[^a-z\s])|\n"
)
_BETWEEN_COMMAS = re.compile(r'\s*"([^,"]*,.*?)"\s*(?=,|$)|([^,]+)')
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Verdict(StrEnum):
    IMPLAUSIBLE = "IMPLAUSIBLE"
    NEUTRAL = "NEUTRAL"
    PLAUSIBLE = "PLAUSIBLE"

    @classmethod
    def of(cls, score: float) -> "Verdict":
        """CLAIRE's rule for a mean rating."""
        if score <= IMPLAUSIBLE_UP_TO:
            return cls.IMPLAUSIBLE
        return cls.PLAUSIBLE if score >= PLAUSIBLE_FROM else cls.NEUTRAL


class Context(StrEnum):
    """How much text a model reads: the paper's preprocessing methods 1, 2 and 3."""

    FULL = "full"
    NEIGHBOURS = "neighbours"
    SENTENCE = "sentence"


@dataclass(frozen=True)
class Item:
    """A sentence with one `BLANK`. Build one from users' text with `make_item`.

    `gold` is empty, or holds people's mean rating of each filler.
    """

    sentence: str
    fillers: tuple[str, ...]
    title: str = ""
    section: str = ""
    previous: str = ""
    following: str = ""
    id: str = ""
    kind: str = ""
    gold: tuple[float, ...] = ()

    def filled(self, filler: str) -> str:
        return self.sentence.replace(BLANK, filler, 1)

    def within(self, context: Context) -> "Item":
        """This item without the text that `context` leaves out."""
        if context is Context.FULL:
            return self
        untitled = replace(self, title="", section="")
        if context is Context.NEIGHBOURS:
            return untitled
        return replace(untitled, previous="", following="")


@dataclass(frozen=True)
class LabelledItem:
    """An item with `gold` scores, and people's verdict on each filler."""

    item: Item
    labels: tuple[Verdict, ...]


def make_item(
    sentence: str,
    fillers: Iterable[str],
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    id: str = "",
    kind: str = "",
    gold: Iterable[float] = (),
) -> Item:
    """Check an item, trim its fields and respell its blank. Repeated fillers are let through."""
    texts = {
        "sentence": sentence,
        "title": title,
        "section": section,
        "previous text": previous,
        "following text": following,
    }
    for name, text in texts.items():
        check_text(name, text, MAX_TEXT_LENGTH)
    blanks = len(BLANK_SPELLINGS.findall(sentence))
    if blanks == 0:
        raise InputError("The text has no blank. Mark the gap with ___, [MASK], <mask> or [blank].")
    if blanks > 1:
        raise InputError(f"The text has {blanks} blanks. Keep one and write out the others.")
    return Item(
        sentence=BLANK_SPELLINGS.sub(BLANK, sentence).strip(),
        fillers=_checked_fillers(fillers),
        title=title.strip(),
        section=section.strip(),
        previous=previous.strip(),
        following=following.strip(),
        id=id.strip(),
        kind=_kind(kind),
        gold=tuple(gold),
    )


def typed_item(
    text: str,
    fillers: Iterable[str],
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
) -> Item:
    """An item from a pasted sentence or step; sentences around the blank's become neighbours."""
    item = make_item(
        text, fillers, title=title, section=section, previous=previous, following=following
    )
    for index, filler in enumerate(item.fillers):
        if filler in item.fillers[:index]:
            raise InputError(f"The filler “{filler}” is given twice. Remove one of them.")
    step = item.sentence
    blank = step.index(BLANK)
    breaks = [found.span() for found in _SENTENCE_BREAK.finditer(step)]
    start = max((end for _, end in breaks if end <= blank), default=0)
    stop = min((begin for begin, _ in breaks if begin > blank), default=len(step))
    return replace(
        item,
        previous=f"{item.previous} {step[:start]}".strip(),
        sentence=step[start:stop].strip(),
        following=f"{step[stop:].strip()} {item.following}".strip(),
    )


def split_fillers(text: str) -> list[str]:
    """Fillers one a line, or on a single line with commas between; quotes protect a comma."""
    lines = [line for line in text.splitlines() if line.strip()]
    parts = _BETWEEN_COMMAS.findall(lines[0]) if len(lines) == 1 else [("", one) for one in lines]
    return [filler for quoted, plain in parts if (filler := (quoted or plain).strip())]


def join_fillers(fillers: Sequence[str]) -> str:
    """The text that `split_fillers` reads as these fillers."""
    lines = [" ".join(filler.splitlines()) for filler in fillers]
    return f'"{lines[0]}"' if len(lines) == 1 and "," in lines[0] else "\n".join(lines)


def _checked_fillers(fillers: Iterable[str]) -> tuple[str, ...]:
    if isinstance(fillers, str):
        raise InputError("Give the fillers as a list of strings, not as one string.")
    trimmed = tuple(filler.strip() for filler in fillers)
    if not trimmed:
        raise InputError("There are no fillers. Give at least one word or phrase for the blank.")
    if len(trimmed) > MAX_FILLERS:
        raise InputError(f"There are {len(trimmed)} fillers. Give at most {MAX_FILLERS}.")
    for number, filler in enumerate(trimmed, 1):
        if not filler:
            raise InputError(f"Filler {number} is empty. Write a word or remove it.")
        check_text(f"filler {number}", filler, MAX_FILLER_LENGTH)
        if BLANK_SPELLINGS.search(filler):
            raise InputError(f"The filler “{filler}” holds a blank. Write it out in words.")
    return trimmed


def check_text(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"The {name} has {len(text):,} characters. Shorten it to {limit:,}.")
    if found := _UNSTORABLE.search(text):
        raise InputError(f"The {name} holds U+{ord(found[0]):04X}, which is not text. Remove it.")


def _kind(name: str) -> str:
    name = " ".join(name.lower().split())
    return "metonymy" if name == "metonymic reference" else name
