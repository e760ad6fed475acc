"""How frequent the word before the blank, the filler and the word after are together (3.1.4)."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from math import prod
from pathlib import Path
from typing import Any

from clozeplaus.errors import ModelError
from clozeplaus.files import read_lines
from clozeplaus.items import BLANK, Item
from clozeplaus.models.signals import google_books
from clozeplaus.models.table import OFFLINE_NGRAMS

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
# So that 1,000 and 1 000 are never split, a tab wins and a comma after a digit does not separate.
_COUNTED = re.compile(r'(.*\t *|[^\t]*(?:[ ;]|(?<!\d),))"?(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)')
_offline_lock = threading.Lock()


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def phrase(item: Item, filler: str) -> str:
    """Empty, and so never seen, when the filler holds no word."""
    before, _, after = item.sentence.partition(BLANK)
    own = words(filler)
    return " ".join([*words(before)[-1:], *own, *words(after)[:1]]) if own else ""


def frequencies(source: str, phrases: Sequence[str]) -> list[float]:
    """From the offline model, a server that speaks as Google Books does, or a counts file."""
    if source == OFFLINE_NGRAMS:
        with _offline_lock:
            return [_offline(one) for one in phrases]
    if is_remote(source):
        return google_books.frequencies(source, phrases)
    counts = _counts(Path(source), Path(source).stat().st_mtime_ns)
    return [counts.get(one, 0.0) for one in phrases]


def is_remote(source: str) -> bool:
    return source.startswith(("http://", "https://"))


@cache
def _trigram_model() -> tuple[Any, Any]:
    import pocketsphinx

    logs = pocketsphinx.LogMath()
    path = pocketsphinx.get_model_path("en-us/en-us.lm.bin")
    return pocketsphinx.NGramModel(pocketsphinx.Config(loglevel="FATAL"), logs, path), logs


def _offline(text: str) -> float:
    """The chain rule over a backed-off trigram model: zero only with an unknown word."""
    model, logs = _trigram_model()
    parts = text.replace("-", " ").split()
    histories = [parts[max(0, end - 2) : end + 1][::-1] for end in range(len(parts))]
    return float(prod(logs.exp(model.prob(history)) for history in histories)) if parts else 0.0


@lru_cache(maxsize=2)
def _counts(path: Path, _changed: int) -> dict[str, float]:
    """Lines of a phrase and then its count."""
    counts: dict[str, float] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.strip().rstrip(',;\t"')):
            continue
        if not (found := _COUNTED.fullmatch(line)):
            raise ModelError(f"{path}, line {number}: expected a phrase, a tab and a count.")
        if key := " ".join(words(found[1])):
            counts[key] = counts.get(key, 0.0) + float(found[2])
    if not counts:
        raise ModelError(f"{path} holds no phrases with counts.")
    return counts
