"""What the Score page is asked, and the query string of the link that asks it again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from urllib.parse import urlencode

from clozeplaus.datasets.examples import examples, plain_steps
from clozeplaus.items import BLANK, Item, join_fillers, split_fillers, typed_item
from clozeplaus.text.blanks import BLANK_SPELLINGS

Query = Mapping[str, Sequence[str]]

OPTIONAL_FIELDS = ("title", "section", "previous", "following")
_PINNED = "pinned_"


@dataclass(frozen=True)
class Wording:
    """A text as it was typed, with or without a blank, and the context that is read with it."""

    text: str
    title: str = ""
    section: str = ""
    previous: str = ""
    following: str = ""

    @property
    def context(self) -> dict[str, str]:
        """The fields besides the text that are not empty."""
        return {name: value for name in OPTIONAL_FIELDS if (value := getattr(self, name)).strip()}

    @property
    def texts(self) -> dict[str, str]:
        return {"text": self.text} | self.context

    @property
    def has_blank(self) -> bool:
        return bool(BLANK_SPELLINGS.search(self.text))

    def item(self, fillers: Iterable[str]) -> Item:
        return typed_item(self.text, fillers, **self.context)


@dataclass(frozen=True)
class Request:
    """`models` is None for the default line-up.

    `original` is what stood in the blank if it was made on the page, and is empty for a gap.
    """

    wording: Wording
    fillers: tuple[str, ...] = ()
    models: tuple[str, ...] | None = None
    original: str | None = None
    pinned: Wording | None = None

    @classmethod
    def of(cls, item: Item) -> "Request":
        context = (getattr(item, name) for name in OPTIONAL_FIELDS)
        wording = Wording(item.sentence.replace(BLANK, "___"), *context)
        return cls(wording, tuple(dict.fromkeys(item.fillers)))

    @property
    def needs_suggestions(self) -> bool:
        return all(filler == self.original for filler in self.fillers)


@cache
def starters() -> dict[str, Request]:
    """The examples that the form offers, by label. The page opens with the first."""
    first, *others = ((item.title, Request.of(item)) for item in examples())
    steps = (
        (f"{title} (a plain step)", Request(Wording(text, title)))
        for title, text in plain_steps().items()
    )
    return dict([first, *steps, *others])


def score_url(item: Item) -> str:
    """A link that scores the item, relative to any page of the app."""
    return f"./?{encoded(Request.of(item))}"


def encoded(request: Request) -> str:
    return urlencode(to_query(request), doseq=True, errors="replace")


def to_query(request: Request) -> dict[str, list[str]]:
    query = _wording_query(request.wording, "") | {"filler": list(request.fillers)}
    if request.models is not None:
        query["model"] = list(request.models) or [""]
    if request.original is not None:
        query["original"] = [request.original]
    if request.pinned:
        query |= _wording_query(request.pinned, _PINNED)
    return {name: values for name, values in query.items() if values}


def from_query(query: Query) -> Request | None:
    """Unchecked, so that a faulty link fills the form and gets its message. None with no text."""
    if not (wording := _linked_wording(query, "")):
        return None
    return Request(
        wording,
        tuple(split_fillers(join_fillers(query.get("filler", ())))),
        linked_models(query),
        query["original"][-1] if "original" in query else None,
        _linked_wording(query, _PINNED),
    )


def linked_models(query: Query) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(filter(None, query["model"]))) if "model" in query else None


def is_small_edit(old: str, new: str) -> bool:
    """Whether `new` keeps most of its words from `old`, differs in one word, or only adds to it."""
    before, after = (
        re.findall(r"[^\W_]+", BLANK_SPELLINGS.sub(" ", text.casefold())) for text in (old, new)
    )
    kept = sum(block.size for block in SequenceMatcher(None, before, after).get_matching_blocks())
    longer = max(len(before), len(after))
    return kept > 0 and (kept > longer / 2 or kept in (longer - 1, len(before)))


def carried_over(old: str, rewritten: str, typed: str) -> str | None:
    """`typed`, an edit of `old`, with the change from `old` to `rewritten` made in it too.

    None if the two touch the same words.
    """
    if typed == old or not typed.strip():
        return rewritten
    before, after, own = (re.findall(r"\w+|\W", text) for text in (old, rewritten, typed))
    changes = [one for one in _differences(before, after) if one[0] != "equal"]
    if not changes or not is_small_edit(old, typed):
        return None
    (_, start, _, new_start, _), (_, _, end, _, new_end) = changes[0], changes[-1]
    for kind, low, high, own_low, _ in _differences(before, own):
        if kind == "equal" and low <= start and end <= high:
            own[start + own_low - low : end + own_low - low] = after[new_start:new_end]
            merged = "".join(own)
            return merged if len(BLANK_SPELLINGS.findall(merged)) <= 1 else None
    return None


def _differences(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new).get_opcodes()


def _wording_query(wording: Wording, prefix: str) -> dict[str, list[str]]:
    return {prefix + name: [value] for name, value in wording.texts.items()}


def _linked_wording(query: Query, prefix: str) -> Wording | None:
    if f"{prefix}text" not in query:
        return None
    text, *context = (query.get(prefix + name, [""])[-1] for name in ("text", *OPTIONAL_FIELDS))
    return Wording(text.replace(BLANK, "___"), *context)
