"""Items, verdicts and the checks that every way of entering an item shares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from clozeplaus.errors import InputError
from clozeplaus.text.blanks import BLANK_SPELLINGS
from clozeplaus.text.sentences import sentence_spans

BLANK = "______"
# An item's texts, in reading order.
TEXT_FIELDS = ("title", "section", "previous", "sentence", "following")
KINDS = ("implicit reference", "fused head", "added compound", "metonymy")

MAX_FILLERS = 20
MAX_FILLER_LENGTH = 200
MAX_TEXT_LENGTH = 30_000

IMPLAUSIBLE_UP_TO = 2.5
PLAUSIBLE_FROM = 4.0

# The comma of 1,000 or 1,5 is part of the number. 1,2,3 can only be a list.
_UP_TO_A_COMMA = r"(?:(?<!\w)(?<!\d,)(?:\d{1,3}(?:,\d{3})+|\d+,\d+)(?!,?\d)|[^,])+"
_BETWEEN_COMMAS = re.compile(rf'\s*"([^,"]*,.*?)"\s*(?=,|$)|({_UP_TO_A_COMMA})')
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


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

    It may have no fillers in a study whose raters write their own word. `gold` is empty, or holds
    people's mean rating of each filler. `columns` holds a file's extra columns as (heading, cell),
    and `filler_columns` those whose cell differs from filler to filler, as (heading, a cell for
    each filler). No model reads either.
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
    columns: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    filler_columns: tuple[tuple[str, tuple[str, ...]], ...] = field(default=(), repr=False)

    def columns_of(self, position: int) -> dict[str, str]:
        """The extra columns of the filler at `position`, the whole item's included."""
        own = {heading: cells[position] for heading, cells in self.filler_columns}
        return dict(self.columns) | own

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
    columns: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    may_lack_fillers: bool = False,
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
        fillers=_checked_fillers(fillers, may_lack_fillers),
        title=title.strip(),
        section=section.strip(),
        previous=previous.strip(),
        following=following.strip(),
        id=id.strip(),
        kind=_kind(kind),
        gold=tuple(gold),
        columns=tuple(dict(columns).items()),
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
    return split_at_sentence(item)


def split_at_sentence(item: Item) -> Item:
    """The item with only the blank's sentence as `sentence`; the others join its neighbours."""
    step = item.sentence
    blank = step.index(BLANK)
    start, stop = next(span for span in sentence_spans(step) if blank < span[1])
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


def comma_parts(text: str) -> list[str]:
    return re.findall(_UP_TO_A_COMMA, text)


def fillers_hint(text: str) -> str | None:
    """What to say when typed fillers are on several lines and have commas too."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    with_comma = next((line for line in lines if comma_parts(line) != [line]), None)
    if len(lines) < 2 or with_comma is None:
        return None
    return (
        f"Each line is one filler, so “{with_comma}” is read as one. "
        "To separate them, give each a line of its own."
    )


def split_at_commas(text: str) -> list[str]:
    """Typed fillers cut at commas as well as at lines, which is what `fillers_hint` offers."""
    return [filler for line in text.splitlines() for filler in split_fillers(line)]


def join_fillers(fillers: Sequence[str]) -> str:
    """The text that `split_fillers` reads as these fillers."""
    lines = [" ".join(filler.splitlines()) for filler in fillers]
    return f'"{lines[0]}"' if len(lines) == 1 and "," in lines[0] else "\n".join(lines)


def _checked_fillers(fillers: Iterable[str], may_lack: bool) -> tuple[str, ...]:
    if isinstance(fillers, str):
        raise InputError("Give the fillers as a list of strings, not as one string.")
    trimmed = tuple(filler.strip() for filler in fillers)
    if not (trimmed or may_lack):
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
    if found := UNSTORABLE.search(text):
        raise InputError(f"The {name} holds U+{ord(found[0]):04X}, which is not text. Remove it.")


def _kind(name: str) -> str:
    name = " ".join(name.lower().split())
    return "metonymy" if name == "metonymic reference" else name
