"""Items for teachers to label: blanks in the training text, with the language model's fillers.

CLAIRE's wrong fillers were drawn from a masked language model too, so these resemble them.
"""

import math
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch

from clozeplaus.items import BLANK, Context, Item
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.training.augmentation import PLAIN_SENTENCE
from clozeplaus.training.batches import by_length, encode
from clozeplaus.training.epochs import Corpus

_NEW_FILLERS = 5
_CANDIDATES = 120
# Above 1, so that unlikely words, which are the wrong ones, are drawn too.
_TEMPERATURE = 2.5
_BATCH_PIECES = 8192
_WORD = re.compile(r"(?<![\w'’-])(?:[A-Za-z]{3,}|\d+)(?![\w'’-])")
_AFTER_DETERMINER = re.compile(r"\b(?:[Tt]he|[Yy]our|[Aa]|[Tt]h[ie]se?|[Ss]ome) (?=([a-z]{3,})\b)")


@dataclass(frozen=True)
class _Slot:
    """An item that is to get more fillers, each made of `prefix` and one proposed word."""

    item: Item
    prefix: str = ""
    nouns_only: bool = True


def unrated_items(encoder: Encoder, corpus: Corpus, seed: int) -> list[Item]:
    rng = random.Random(seed)
    nouns = {filler.split()[-1].lower() for item in corpus.rated for filler in item.fillers}
    slots = [slot for item in corpus.rated for slot in _like_rated(item, nouns, rng)]
    for contrast in corpus.near_misses:
        item = replace(contrast.item, kind="")
        slots.append(_same_blank(item, rng, nouns_only=False))
        for _ in range(2):
            slots += _any_word(item, item.filled(rng.choice(item.fillers[: contrast.right])), rng)
    for contrast in corpus.comve:
        slots += _any_word(contrast.item, contrast.item.filled(contrast.item.fillers[0]), rng)
    return _with_proposals(encoder, slots, nouns, rng)


def _like_rated(item: Item, nouns: set[str], rng: random.Random) -> Iterator[_Slot]:
    """The item's own blank, and blanks of CLAIRE's kinds in the sentences around it."""
    item = replace(item, id="", kind="", gold=())
    yield from (_same_blank(item, rng, nouns_only=True) for _ in range(2))
    text = f"{item.previous} {item.filled(rng.choice(item.fillers))} {item.following}"
    for found in PLAIN_SENTENCE.finditer(text):
        sentence = found[0]
        around = replace(item, previous=text[: found.start()], following=text[found.end() :])
        if rng.random() < 0.4:
            yield from _any_word(item.within(Context.SENTENCE), sentence, rng)
        phrases = [one for one in _AFTER_DETERMINER.finditer(sentence) if one[1] in nouns]
        if phrases:
            phrase = rng.choice(phrases)
            (start, noun), end = phrase.span(), phrase.end(1)
            left, gap, right, prefix, written = rng.choice(
                [
                    (start, BLANK, end, phrase[0], (sentence[start:end],)),  # implicit reference
                    (noun, BLANK, end, "", (phrase[1],)),  # fused head
                    (noun, f"{BLANK} ", noun, "", ()),  # added compound
                    (noun, f"{BLANK} of the ", noun, "", ()),  # metonymy
                ]
            )
            blanked = sentence[:left] + gap + sentence[right:]
            yield _Slot(replace(around, sentence=blanked, fillers=written), prefix)


def _same_blank(item: Item, rng: random.Random, *, nouns_only: bool) -> _Slot:
    kept = rng.choice(item.fillers)
    determiner = _AFTER_DETERMINER.match(kept)
    return _Slot(replace(item, fillers=(kept,)), determiner[0] if determiner else "", nouns_only)


def _any_word(item: Item, sentence: str, rng: random.Random) -> list[_Slot]:
    """One word of `sentence` blanked, with long words and numbers more often than others."""
    words = list(_WORD.finditer(sentence))
    if not words:
        return []
    word = max(rng.choices(words, k=2), key=lambda one: 9 if one[0].isdigit() else len(one[0]))
    blanked = sentence[: word.start()] + BLANK + sentence[word.end() :]
    return [_Slot(replace(item, sentence=blanked, fillers=(word[0],)), nouns_only=False)]


@torch.no_grad()
def _with_proposals(
    encoder: Encoder, slots: Sequence[_Slot], nouns: set[str], rng: random.Random
) -> list[Item]:
    tokenizer = encoder.tokenizer
    words = [tokenizer.decode([piece]).strip() for piece in range(tokenizer.size)]
    is_word = [
        bool(_WORD.fullmatch(word)) and len(tokenizer.encode(f" {word}")) == 1 for word in words
    ]
    masked = [replace(one.item, sentence=one.item.filled(one.prefix + BLANK)) for one in slots]
    encoded = [encode(tokenizer, item) for item in masked]
    items = [slot.item for slot in slots]
    for batch in by_length(encoded, _BATCH_PIECES, rng):
        logits = run_trunk(encoder, [encoded[at].window for at in batch]).logits[:, : len(words)]
        best = logits.topk(min(_CANDIDATES, len(words)))
        for at, values, pieces in zip(
            batch, best.values.tolist(), best.indices.tolist(), strict=True
        ):
            slot = slots[at]
            # Sorting by logit plus Gumbel noise draws without replacement.
            drawn = sorted(
                (-value / _TEMPERATURE + _minus_gumbel(rng), slot.prefix + words[piece])
                for value, piece in zip(values, pieces, strict=True)
                if is_word[piece] and (not slot.nouns_only or words[piece].lower() in nouns)
            )
            fillers: dict[str, str] = {}
            for filler in [*slot.item.fillers, *(one for _, one in drawn)]:
                fillers.setdefault(filler.lower(), filler)
            items[at] = replace(slot.item, fillers=tuple(fillers.values())[: _NEW_FILLERS + 1])
    return [item for item in items if item.fillers]


def _minus_gumbel(rng: random.Random) -> float:
    return math.log(rng.expovariate(1) or 1e-300)
