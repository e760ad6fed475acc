"""The masked language model's own best whole words for the blank."""

from torch import Tensor

from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import WindowTokenizer

COUNT = 5
_CANDIDATES = 2000


def best_words(
    pieces: WindowTokenizer, passage: Passage, probabilities: Tensor, count: int = COUNT
) -> dict[str, float]:
    """Likeliest first. A word that differs from a likelier one only in case is passed over."""
    found: dict[str, tuple[str, float]] = {}
    best = probabilities.topk(min(_CANDIDATES, len(probabilities)))
    for probability, piece in zip(best.values.tolist(), best.indices.tolist(), strict=True):
        word = pieces.decode([piece]).strip()
        if _is_whole(pieces, passage, word, piece):
            found.setdefault(word.lower(), (word, probability))
            if len(found) == count:
                break
    return dict(found.values())


def _is_whole(pieces: WindowTokenizer, passage: Passage, word: str, piece: int) -> bool:
    if not word.isalnum() or (len(word) == 1 and word.isalpha() and word not in "aAI"):
        return False
    # A piece such as “ing” only continues a word. A whole word encodes to this same piece when it
    # is typed as a filler, and is also a single piece after a space.
    return pieces.filler(passage, word) == [piece] and len(pieces.encode(f" {word}")) == 1
