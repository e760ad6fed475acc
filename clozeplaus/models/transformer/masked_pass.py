"""The pass over items with a mask in the blank, and the model's own best words for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from clozeplaus.items import Item
from clozeplaus.models.contract import Values
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import WindowTokenizer, batches_by_length
from clozeplaus.models.transformer.trunk import Trunk, run_trunk
from clozeplaus.results import Alternative

# About ten usual items. For RoBERTa-large their keys and values take about 250 MB.
_KEPT_PIECES = 1024
_ALTERNATIVES, _CANDIDATES = 5, 2000


@dataclass(frozen=True)
class MaskedBatch:
    """Each list has an entry for each row of the trunk; `indices` are places among the items.

    `ratings` holds what each adapter has made of each row's fillers so far.
    """

    indices: list[int]
    passages: list[Passage]
    trunk: Trunk
    alternatives: list[tuple[Alternative, ...]]
    notes: list[tuple[str, ...]]
    ratings: dict[str, dict[tuple[int, str], Values]] = field(default_factory=dict)


def masked_pass(
    encoder: Encoder, items: Sequence[Item], *, remember: bool = False
) -> Iterator[MaskedBatch]:
    """`remember` is `run_trunk`'s. The caller holds the encoder's lock."""
    passages = [Passage.of(item) for item in items]
    if len(passages) == 1:
        [passage] = passages
        if not (batch := kept_batch(encoder, passage, remember=remember)):
            trunk = run_trunk(encoder, [encoder.tokenizer.window(passage)], remember=remember)
            batch = keep_trunk(encoder, passage, trunk)
        yield batch
        return
    windows = [encoder.tokenizer.window(passage) for passage in passages]
    for indices in batches_by_length([len(window.around([])) for window in windows]):
        trunk = run_trunk(encoder, [windows[at] for at in indices], remember=remember)
        yield _batch(encoder, indices, [passages[at] for at in indices], trunk)


def kept_batch(encoder: Encoder, passage: Passage, *, remember: bool) -> MaskedBatch | None:
    batch: MaskedBatch | None = encoder.recent.pop(passage, None)
    if batch is None or (remember and not batch.trunk.memory):
        return None
    encoder.recent[passage] = batch  # now the most recent
    return batch


def keep_trunk(encoder: Encoder, passage: Passage, trunk: Trunk) -> MaskedBatch:
    kept: dict[Passage, MaskedBatch] = encoder.recent
    batch = kept[passage] = _batch(encoder, [0], [passage], trunk)
    while sum(one.trunk.attention_mask.numel() for one in kept.values()) > _KEPT_PIECES:
        del kept[next(iter(kept))]
    return batch


def _batch(
    encoder: Encoder, indices: list[int], passages: list[Passage], trunk: Trunk
) -> MaskedBatch:
    rows = zip(passages, trunk.logits.cpu().softmax(-1), strict=True)
    best = [best_words(encoder.tokenizer, passage, row) for passage, row in rows]
    alternatives = [tuple(map(Alternative, words, words.values())) for words in best]
    notes = [encoder.notes(shortened=window.shortened) for window in trunk.windows]
    return MaskedBatch(indices, passages, trunk, alternatives, notes)


def best_words(
    pieces: WindowTokenizer, passage: Passage, probabilities: Tensor, count: int = _ALTERNATIVES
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
