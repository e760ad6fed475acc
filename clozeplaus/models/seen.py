"""The items that a model was trained and calibrated on, known by hashes of their sentences."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clozeplaus.items import BLANK, Item, split_at_sentence
from clozeplaus.models.signals.terms import words

# With 40 bits, a new item is taken for one of 20,000 training items once in 50 million times.
_HASH_BYTES = 5
_SHIPPED = Path(__file__).parent / "shipped"
# `Rated.key` of CLAIRE's dev split.
_CLAIRE_DEV = "3a8e912b65c0369c"


def item_hash(item: Item) -> bytes:
    """Of the words of the blank's sentence, whatever their case or punctuation."""
    before, _, after = split_at_sentence(item).sentence.partition(BLANK)
    text = " ".join([*words(before), BLANK, *words(after)])
    return hashlib.sha256(text.encode()).digest()[:_HASH_BYTES]


@dataclass(frozen=True)
class Seen:
    training: frozenset[bytes] = frozenset()
    calibration: frozenset[bytes] = frozenset()
    out_of_fold: frozenset[bytes] = frozenset()  # kept by the head that learnt from them

    @classmethod
    def of(cls, training: Iterable[Item], calibration: Iterable[Item]) -> "Seen":
        return cls(frozenset(map(item_hash, training)), frozenset(map(item_hash, calibration)))

    @classmethod
    def inferred(cls, held_out_key: str, count: int, *, fitted: bool) -> "Seen":
        """For a file that lists no items, where they can only have been CLAIRE's.

        `fit` takes the first `count` of CLAIRE's shuffled train split. `train` may have had any
        items, so those count as CLAIRE's only if there are exactly as many.
        """
        if held_out_key != _CLAIRE_DEV:
            return cls()
        train = _claire("train")
        known = fitted or count == len(train)
        return cls(frozenset(train[:count] if known else ()), frozenset(_claire("dev")))

    def to_json(self) -> list[str] | None:
        if not (self.training or self.calibration):
            return None
        return [pack(sorted(self.training)), pack(sorted(self.calibration))]

    @classmethod
    def from_json(cls, packed: Sequence[str]) -> "Seen":
        training, calibration = packed
        return cls(frozenset(unpack(training)), frozenset(unpack(calibration)))


@dataclass(frozen=True)
class Overlap:
    """The places, in a list of items, of those that a model has seen.

    `out_of_fold` are those that it learnt from, but that a study scores as if it had not.
    """

    training: tuple[int, ...]
    calibration: tuple[int, ...]
    out_of_fold: tuple[int, ...] = ()

    @classmethod
    def of(cls, items: Sequence[Item], models: Mapping[str, Seen]) -> dict[str, "Overlap"]:
        hashes = [item_hash(item) for item in items]

        def among(known: frozenset[bytes]) -> tuple[int, ...]:
            return tuple(at for at, one in enumerate(hashes) if one in known)

        found = {
            name: cls(among(one.training), among(one.calibration), among(one.out_of_fold))
            for name, one in models.items()
        }
        return {name: one for name, one in found.items() if one != cls((), ())}


def pack(hashes: Iterable[bytes]) -> str:
    return base64.b64encode(b"".join(hashes)).decode()


def unpack(text: str) -> list[bytes]:
    joined = base64.b64decode(text)
    return [joined[at : at + _HASH_BYTES] for at in range(0, len(joined), _HASH_BYTES)]


@cache
def _claire(split: str) -> list[bytes]:
    """In the order of `datasets.rated.shuffled`."""
    return unpack((_SHIPPED / f"claire-{split}.hashes").read_text("ascii"))
