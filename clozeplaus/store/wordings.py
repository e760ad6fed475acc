"""An item's earlier wordings, and when two wordings are the same or differ only in spelling.

A rating belongs to the words that its rater saw, so nothing but a respelling carries it over.
`sentence_key` and `fingerprint` are stored: a change to them needs a migration.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, select

from clozeplaus.items import BLANK, TEXT_FIELDS, Item
from clozeplaus.names import name_key
from clozeplaus.store.db.database import now
from clozeplaus.store.schema import items, wordings
from clozeplaus.text.words import DETERMINERS, WordKind, word_kind

_SENTENCE_END = re.compile(r"[.!?]\s|\n")
# A number with its sign and separators, the blank, a word, or a symbol that is not punctuation.
_TOKEN = re.compile(rf"(?<!\w)-?\d+(?:[.,/:]\d+)*|{BLANK}|[^\W_]+|[^\w\s.,;:!?…\"“”()\-–—]")
_UNSPELLED = re.compile("[\u0300-\u036f'’‘]")  # accents and apostrophes
# Where two ways of spelling one English word differ: colour, litre, travelled, and so on.
_VARIANTS = {
    "(?<=...)our": "or",
    "(?<=[bt])re(?=s?$)": "er",
    "(?<=..[iy])z": "s",
    "(?<=...e)ll": "l",
    "[ao]e(?=...)": "e",
    "ogue": "og",
    "(?<=...)ence": "ense",
    "nium": "num",
    "^grey": "gray",
    "^tyre": "tire",
    "^chilli": "chili",
    "ghurt": "gurt",
}
_SMALL_WORDS = DETERMINERS | {"there", "they", "then", "than", "you", "it", "is", "are", "of", "to"}
_NEGATION = re.compile(r"no|not|never|nor|neither|without|avoid|cannot|(do|does|did|is|ca|wo)nt")
_MOST_STRAY_WORDS = 2


class Effect(StrEnum):
    """What a correction did to an item that somebody had rated, from the least to the most."""

    RESPELLED = "respelled"
    CHANGED = "changed"  # by more than its spelling; the fillers that stay keep their ratings
    RATED_AGAIN = "rated again"


@dataclass(frozen=True)
class Wording:
    """An item as it was until `ended_at`. Edition 0 is its file's, where that repeats a filler.

    `kept` has the next spelling of each filler whose ratings were carried over. `relisted` has the
    next wording's fillers in the order in which the lead gave them.
    """

    item: Item
    edition: int
    kept: dict[str, str]
    relisted: tuple[str, ...]
    ended_at: datetime


@dataclass(frozen=True)
class Corrected:
    """How many items were corrected after somebody had rated them, by the greatest `Effect`."""

    respelled: int = 0
    changed: int = 0
    rated_again: int = 0


def where(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, list[Wording]]:
    """By the id of each item that meets the conditions and has any, oldest first."""
    found = defaultdict(list)
    query = select(wordings, items.c.source_id).join(items).where(*conditions)
    for row in connection.execute(query.order_by(wordings.c.edition)):
        texts = {name: getattr(row, name) for name in TEXT_FIELDS}
        item = Item(fillers=row.fillers, id=row.source_id, **texts)
        wording = Wording(item, row.edition, dict(row.kept), row.relisted, row.ended_at)
        found[row.item_id].append(wording)
    return dict(found)


def row(
    item_id: int, edition: int, old: Item, new: Item, kept: dict[str, str], effect: Effect | None
) -> dict[str, object]:
    """Of the table `wordings`, for `old` as it gives way to `new` now."""
    return {name: getattr(old, name) for name in TEXT_FIELDS} | {
        "item_id": item_id,
        "edition": edition,
        "fillers": old.fillers,
        "kept": tuple(kept.items()),
        "relisted": new.fillers,
        "effect": effect,
        "ended_at": now(),
    }


def after_rating(connection: Connection, study_id: int) -> Corrected:
    """Retired items and check items are in no result, and are not counted."""
    query = select(*wordings.c["item_id", "effect"]).join(items)
    query = query.where(items.c.study_id == study_id, ~items.c.retired, ~items.c.is_check)
    rows = connection.execute(query).all()
    greatest = {item: effect for effect in Effect for item, stored in rows if stored == effect}
    counts = Counter(greatest.values())
    return Corrected(*(counts[effect] for effect in Effect))


def sentence_key(item: Item) -> str:
    """Of the words around the blank alone, so that retyping them elsewhere is still a sighting."""
    before, _, after = item.sentence.partition(BLANK)
    sides = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return digest([re.findall(r"\w+", name_key(side)) for side in sides])


def fingerprint(item: Item) -> str:
    """Of all that a rater reads. The id is no part of it: files reuse ids."""
    texts = [item.title, item.section, item.previous, item.sentence, item.following]
    return digest([texts, sorted(item.fillers)])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def successors(old: Item, new: Item) -> dict[str, str]:
    """What each filler that stays becomes: itself, or the one new filler that respells it."""
    found = {text: text for text in old.fillers if text in new.fillers}
    gone, come = ([text for text in one.fillers if text not in found] for one in (old, new))
    pairs = [(was, text) for was in gone for text in come if is_respelling(was, text)]
    uses = Counter(text for pair in pairs for text in pair)
    return found | {was: text for was, text in pairs if uses[was] == uses[text] == 1}


def differences(old: Item, new: Item) -> tuple[str, ...]:
    """A line for each one that a rater would see."""
    kept = successors(old, new)
    texts = [(name, getattr(old, name), getattr(new, name)) for name in TEXT_FIELDS]
    texts += [("filler", was, text) for was, text in kept.items()]
    return (
        *(f"{name}: “{was}” → “{text}”" for name, was, text in texts if was != text),
        *(f"filler removed: “{text}”" for text in old.fillers if text not in kept),
        *(f"filler added: “{text}”" for text in new.fillers if text not in kept.values()),
    )


def has_only_typos(old: Item, new: Item) -> bool:
    """Whether that is sure of all its texts, with no lead to say so. Fillers are not looked at."""
    texts = ((getattr(old, name), getattr(new, name)) for name in TEXT_FIELDS)
    return all(is_typo_fix(*pair, surely=True) for pair in texts)


def is_respelling(old: str, new: str) -> bool:
    """Of a filler: `watr` for `water`, `tea bag` for `teabag`, but not `jam` for `ham`."""
    before, after = _words(old), _words(new)
    if "".join(before) == "".join(after):
        return bool(before)
    return len(before) == len(after) and all(map(_is_same_word, before, after))


def is_typo_fix(old: str, new: str, *, surely: bool = False) -> bool:
    """Of running text: words are respelled, and one or two are put in or taken out.

    Another word in the place of one, a number or a negation changes the meaning. Only a lead can
    tell whether `poor` for `pour` is a typo, or a stray word that is neither small nor doubled.
    """
    shorter, longer = sorted((_words(old), _words(new)), key=len)
    if "".join(shorter) == "".join(longer):
        return True
    stray, matched = [], 0
    for at, word in enumerate(longer):
        if matched < len(shorter) and _is_slip(shorter[matched], word, surely):
            matched += 1
        elif word not in longer[at - 1 : at]:
            stray.append(word)
    return (
        matched == len(shorter)
        and len(stray) <= _MOST_STRAY_WORDS
        and all(word.isalpha() and not _NEGATION.fullmatch(word) for word in stray)
        and not (surely and set(stray) - _SMALL_WORDS)
    )


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_UNSPELLED.sub("", unicodedata.normalize("NFKD", text.casefold())))


def _is_slip(one: str, other: str, surely: bool) -> bool:
    """In a sentence, a typo can also be a real word: `form` for `from`, `a` for `an`."""
    if _is_same_word(one, other) or {one, other} <= _SMALL_WORDS:
        return True
    is_negation = _NEGATION.fullmatch(one) or _NEGATION.fullmatch(other)
    return not (surely or is_negation) and (one + other).isalpha() and _edits(one, other) == 1


def _is_same_word(one: str, other: str) -> bool:
    """A word that the list lacks is taken for a typo, but two may be `Iran` and `Iraq`."""
    if one == other or not (one + other).isalpha():
        return one == other
    shorter, longer = sorted((one, other), key=len)
    if unknown := [word_kind(word) for word in (one, other)].count(WordKind.NAME):
        is_prefixed = longer[2:] == shorter  # unpeeled, deseeded
        most = 0 if len(longer) < 3 or is_prefixed else 2 if len(longer) > 6 else 1
        if _edits(one, other) <= most and (unknown == 1 or set(one) == set(other)):
            return True
    for variant, plain in _VARIANTS.items():
        one, other = (re.sub(variant, plain, word) for word in (one, other))
    return one == other


def _edits(one: str, other: str) -> int:
    """How many letters differ. Two that are swapped count as one."""
    steps = SequenceMatcher(None, one, other).get_opcodes()
    edits = sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")
    return 1 if edits == 2 and sorted(one) == sorted(other) else edits
