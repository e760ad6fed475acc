"""Whether a capitalised English word is an ordinary word or a name.

`words.txt.gz` is made by `benchmarks/word_list.py`; its sources are credited in `NOTICE`.
"""

import gzip
from enum import Enum, auto
from functools import cache
from importlib.resources import files

DETERMINERS = frozenset(
    "a an the my your his her its our their this that these those some any each every".split()  # noqa: SIM905
)


class WordKind(Enum):
    COMMON = auto()  # glass
    EITHER = auto()  # turkey, apple, march: ordinary words that are as often names
    NAME = auto()  # Paris, and any word that the list lacks


def word_kind(word: str) -> WordKind:
    return _kinds().get(word.lower(), WordKind.NAME)


@cache
def _kinds() -> dict[str, WordKind]:
    """The list has a word a line, capitalised if it is as often a name."""
    words = gzip.decompress((files(__package__) / "words.txt.gz").read_bytes()).decode().split()
    return {word.lower(): WordKind.COMMON if word.islower() else WordKind.EITHER for word in words}
