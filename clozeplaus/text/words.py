"""A list of English words, which tells an ordinary word from a name, and English from the rest.

`words.txt.gz` is made by `benchmarks/word_list.py`; its sources are credited in `NOTICE`.
"""

import gzip
import re
from enum import Enum, auto
from functools import cache
from importlib.resources import files

DETERMINERS = frozenset(
    "a an the my your his her its our their this that these those some any each every".split()  # noqa: SIM905
)
_ENOUGH_LETTERS = 15


class WordKind(Enum):
    COMMON = auto()  # glass
    EITHER = auto()  # turkey, apple, march: ordinary words that are as often names
    NAME = auto()  # Paris, and any word that the list lacks


def word_kind(word: str) -> WordKind:
    return _kinds().get(word.lower(), WordKind.NAME)


def looks_english(text: str) -> bool:
    """Whether a third of the letters are in words of the list. A few letters always pass."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = sum(map(len, words))
    known = sum(len(word) for word in words if word in _kinds())
    return letters < _ENOUGH_LETTERS or known >= letters / 3


@cache
def _kinds() -> dict[str, WordKind]:
    """The list has a word a line, capitalised if it is as often a name."""
    words = gzip.decompress((files(__package__) / "words.txt.gz").read_bytes()).decode().split()
    return {word.lower(): WordKind.COMMON if word.islower() else WordKind.EITHER for word in words}
