"""Lists of English words: which are names, which classes a word has, and what a noun stands for.

They are made by `benchmarks/word_list.py`; their sources are credited in `NOTICE`.
"""

import gzip
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = word_set(
    "a an the my your his her its our their this that these those some any each every"
)
_ENOUGH_LETTERS = 15


class WordKind(Enum):
    COMMON = auto()  # glass
    EITHER = auto()  # turkey, apple, march: ordinary words that are as often names
    NAME = auto()  # Paris, and any word that the list lacks


def word_kind(word: str) -> WordKind:
    return _kinds().get(word.lower(), WordKind.NAME)


@dataclass(frozen=True)
class Entry:
    """`classes` has a letter for each, commonest first, and in capitals if it is a usual one.

    They are: n and p, a noun and its plural; v, s, g and d, a verb and its forms in -s, -ing and
    -ed; a, an adjective; r, an adverb. `meanings` are a noun's synonyms and broader terms, and
    "#stuff", "#medicine" or "#person".
    """

    classes: str
    singular: str
    meanings: frozenset[str]

    def can_be(self, classes: str) -> bool:
        return any(one in self.classes.lower() for one in classes)

    def is_usually(self, classes: str) -> bool:
        return any(one in self.classes for one in classes.upper())

    def is_mostly(self, classes: str) -> bool:
        return self.classes[0].lower() in classes


def look_up(word: str) -> Entry:
    """A word that the list lacks is taken for a noun, or rarely a verb."""
    word = word.lower()
    known = _classes().get(word) or _classes().get(word.rpartition("-")[2])
    guess = f"P {word[:-1]}" if re.search(r"[^su]s$", word) else "Nv"
    classes, singular, *_ = *(known or guess).split(), word
    return Entry(classes, singular, frozenset(_classes().get(singular, "").split()[2:]))


def looks_english(text: str) -> bool:
    """Whether a third of the letters are in words of the list. A few letters always pass."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = sum(map(len, words))
    known = sum(len(word) for word in words if word in _kinds())
    return letters < _ENOUGH_LETTERS or known >= letters / 3


@cache
def _kinds() -> dict[str, WordKind]:
    """The list has a word a line, capitalised if it is as often a name."""
    words = _lines("words.txt.gz")
    return {word.lower(): WordKind.COMMON if word.islower() else WordKind.EITHER for word in words}


@cache
def _classes() -> dict[str, str]:
    """A line has a word and its classes; for a noun also its singular, then its meanings."""
    return dict(line.split(" ", 1) for line in _lines("word_classes.txt.gz"))


def _lines(name: str) -> list[str]:
    return gzip.decompress((files(__package__) / name).read_bytes()).decode().splitlines()
