"""Text to word pieces, cut to a window around the blank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from tokenizers import Encoding, Tokenizer
from tokenizers.models import WordPiece
from torch import Tensor

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer.passage import Passage

# Room left in the model's window for a filler. Pieces of a filler past this are dropped.
# It sets where long texts are cut, so the shipped models' scores of long texts depend on it.
MAX_FILLER_PIECES = 64
# Pieces in one pass, padding included. Larger batches take more memory and are no faster on a CPU.
_BATCH_PIECES = 1024


@dataclass(frozen=True)
class Window:
    """The pieces on each side of the blank, with the model's opening and closing tokens."""

    left: list[int]
    right: list[int]
    shortened: bool

    def around(self, middle: Sequence[int]) -> list[int]:
        return [*self.left, *middle, *self.right]


@dataclass(frozen=True)
class SpecialPieces:
    """A causal model has no `mask`, and only it needs a `start`."""

    mask: int | None
    pad: int
    unknown: int
    start: int | None
    every: frozenset[int]


class WindowTokenizer:
    """Encodes users' text, in which `[SEP]` or `</s>` is only text.

    It takes over `tokenizer` and sets its options only once, so threads can share it.
    """

    def __init__(self, tokenizer: Tokenizer, special: SpecialPieces, max_length: int) -> None:
        self._tokenizer = tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self.size: int = self._tokenizer.get_vocab_size()
        self.max_length = max_length
        self._mask, self.pad, self.unknown = special.mask, special.pad, special.unknown
        self.start, self.special = special.start, special.every
        self._word_pieces = isinstance(self._tokenizer.model, WordPiece)
        sample = self._tokenizer.encode("a")
        plain = [place for place, flag in enumerate(sample.special_tokens_mask) if not flag]
        self.opening: list[int] = sample.ids[: plain[0]]
        self.closing: list[int] = sample.ids[plain[-1] + 1 :]
        self._room = max_length - len(self.opening) - len(self.closing) - MAX_FILLER_PIECES

    @property
    def mask(self) -> int:
        if self._mask is None:
            raise ModelError("Its tokenizer has no mask token. Name a masked language model.")
        return self._mask

    def encoding(self, text: str) -> Encoding:
        """The pieces with their words and their offsets in `text`."""
        return self._tokenizer.encode(text, add_special_tokens=False)

    def encode(self, text: str) -> list[int]:
        return list(self.encoding(text).ids)

    def decode(self, pieces: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(pieces)))

    def filler(self, passage: Passage, filler: str) -> list[int]:
        """Never empty, even for characters that the tokenizer drops."""
        return self.encode(passage.spelled(filler))[:MAX_FILLER_PIECES] or [self.unknown]

    def last_word(self, passage: Passage, filler: str) -> tuple[int, int]:
        """The place in the filler, and the id, of its last word's first piece (paper, 2.1)."""
        own = self.filler(passage, filler)
        leading = " ".join(filler.split()[:-1])
        place = min(len(self.filler(passage, leading)), len(own) - 1) if leading else 0
        return place, own[place]

    def window(self, passage: Passage) -> Window:
        left, right = self.encode(passage.left.rstrip()), self._continuation(passage.right)
        keep_left = min(len(left), max(self._room // 2, self._room - len(right)))
        keep_right = self._room - keep_left
        return Window(
            left=self.opening + left[len(left) - keep_left :],
            right=right[:keep_right] + self.closing,
            shortened=len(left) + len(right) > self._room,
        )

    def _continuation(self, text: str) -> list[int]:
        """Pieces of text that follows a word: SentencePiece would put a space before a stop."""
        word, joined = self.encode("a"), self.encode(f"a{text}")
        return joined[len(word) :] if joined[: len(word)] == word else self.encode(text)

    def sentence(self, text: str) -> list[int]:
        """A text with no blank, cut at the end."""
        return self.opening + self.encode(text)[: self._room] + self.closing

    def starts_word(self, ids: Sequence[int]) -> list[bool]:
        """Whether each piece is the first of a word or a punctuation mark."""
        starts = []
        for place, piece in enumerate(ids):
            token = self._tokenizer.id_to_token(piece) or " "
            if self._word_pieces:
                first = not token.startswith("##")
            else:
                glued = place > 0 and self.decode(ids[place - 1 : place])[-1:].isalnum()
                first = token[0] in "Ġ▁" or not (glued and token[0].isalnum())
            starts.append(first and piece not in self.special)
        return starts

    def padded(self, rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
        """Ids padded on the right, and the mask of real pieces."""
        width = max(map(len, rows))
        ids = torch.tensor([[*row, *[self.pad] * (width - len(row))] for row in rows])
        real = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        return ids.to(device), real.to(device)


def batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices grouped so that a batch needs little padding and bounded memory."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_PIECES:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
