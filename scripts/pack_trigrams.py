"""Make the shipped trigram files from en-us.lm.bin in pocketsphinx 5.1.1.

python -m scripts.pack_trigrams PATH/en-us.lm.bin
"""

import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np

from clozeplaus.models.trigrams import FOLDER

_MAGIC = b"Trie Language Model\x03"
_CODE_BITS = 16  # Sphinx quantises the values of bigrams and trigrams
_NONE = np.zeros(0, np.int64)


def pack(source: Path, folder: Path) -> None:
    data = source.read_bytes()
    if not data.startswith(_MAGIC):
        raise ValueError(f"{source} is not a trigram model in Sphinx's binary format.")
    counts = struct.unpack_from("<3I", data, len(_MAGIC))
    at = len(_MAGIC) + 16
    tables = np.frombuffer(data, "<f4", 3 << _CODE_BITS, at).reshape(3, -1)
    at += tables.nbytes
    record = np.dtype([("log_probability", "<f4"), ("backoff", "<f4"), ("children", "<u4")])
    unigrams = np.frombuffer(data, record, counts[0] + 1, at)
    at += unigrams.nbytes
    word_bits, child_bits = counts[0].bit_length(), counts[2].bit_length()
    bigrams, at = _bit_fields(data, at, counts[1], (word_bits, _CODE_BITS, _CODE_BITS, child_bits))
    trigrams, at = _bit_fields(data, at, counts[2], (word_bits, _CODE_BITS))
    words = data[at + 4 :].rstrip(b"\0").replace(b"\0", b"\n")

    first_children = unigrams["children"].astype(np.int64)
    used = first_children[-1]  # the header counts six bigrams that the tree does not hold
    # Two trigrams stand out of order, where Sphinx's own search never finds them.
    misplaced = np.flatnonzero(_steps(trigrams[0][:-1], bigrams[3][: used + 1]) < 0) - 1
    trigrams = [np.delete(column, misplaced) for column in trigrams]
    second_children = bigrams[3][: used + 1] - misplaced.searchsorted(bigrams[3][: used + 1])
    _save(
        folder / "1-grams.npz",
        *(_NONE, unigrams["log_probability"], unigrams["backoff"], first_children),
        words=np.frombuffer(words, np.uint8),
    )
    _save(
        folder / "2-grams.npz",
        _steps(bigrams[0][:used], first_children),
        *(tables[0][bigrams[2][:used]], tables[1][bigrams[1][:used]], second_children),
    )
    _save(
        folder / "3-grams.npz",
        _steps(trigrams[0][:-1], second_children),
        *(tables[2][trigrams[1][:-1]], _NONE, _NONE),
    )


def _bit_fields(data: bytes, at: int, count: int, widths: tuple[int, ...]) -> tuple[list[Any], int]:
    """The columns of `count` bit-packed records and one more that closes them, and their end."""
    raw = np.frombuffer(data, np.uint8, offset=at)
    bit = np.arange(count + 1, dtype=np.int64) * sum(widths)
    columns = []
    for width in widths:
        window = sum(raw[(bit >> 3) + byte].astype(np.int64) << 8 * byte for byte in range(4))
        columns.append((window >> (bit & 7)) & ((1 << width) - 1))
        bit += width
    return columns, at + ((count + 1) * sum(widths) + 7) // 8 + 8


def _steps(words: Any, parents_children: Any) -> Any:
    steps = np.diff(words, prepend=0)
    firsts = parents_children[parents_children < len(words)]
    steps[firsts] = words[firsts]
    return steps


def _save(
    path: Path, steps: Any, log_probability: Any, backoff: Any, children: Any, **arrays: Any
) -> None:
    for name, values in (("log_probability", log_probability), ("backoff", backoff)):
        distinct, codes = np.unique(values, return_inverse=True)
        arrays |= {f"{name}_values": distinct.astype("<f4"), name: _byte_rows(codes)}
    arrays["word_steps"] = _byte_rows(steps)
    arrays["child_counts"] = _byte_rows(np.diff(children, prepend=0))
    np.savez_compressed(path, **arrays)


def _byte_rows(values: Any) -> Any:
    rows = values.astype("<u4").view(np.uint8).reshape(-1, 4).T
    return np.ascontiguousarray(rows[rows[::-1].any(axis=1).cumsum()[::-1] > 0])


if __name__ == "__main__":
    pack(Path(sys.argv[1]), FOLDER)
