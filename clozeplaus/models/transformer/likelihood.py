"""Log-probabilities, in nats, of a span of text under a causal or a masked language model."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from clozeplaus.errors import ModelError
from clozeplaus.items import BLANK, Item
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage, tidy
from clozeplaus.models.transformer.tokenizer import (
    MAX_FILLER_PIECES,
    WindowTokenizer,
    batches_by_length,
)
from clozeplaus.models.transformer.trunk import logits_at, masked_logits

# Pseudo-log-likelihood takes a pass for each piece, so its cost grows with the square of this.
_MAX_MASKED_PIECES = 192


@dataclass(frozen=True)
class FilledPieces:
    """An item's text with one filler. `words` numbers each piece's word; the ranges index `ids`."""

    ids: list[int]
    words: list[int | None]
    filler: range
    sentence: range
    shortened: bool


def causal_pieces(encoder: Encoder, item: Item, filler: str, *, whole: bool) -> FilledPieces:
    """The text up to the end of the filler or, if `whole`, of the sentence."""
    rest = _rest_of_sentence(item) if whole else ""
    return _pieces(encoder.tokenizer, item, filler, rest, encoder.tokenizer.max_length - 1)


def masked_pieces(encoder: Encoder, item: Item, filler: str) -> FilledPieces:
    tokenizer = encoder.tokenizer
    room = tokenizer.max_length - len(tokenizer.opening) - len(tokenizer.closing)
    return _pieces(tokenizer, item, filler, Passage.of(item).right, min(room, _MAX_MASKED_PIECES))


@torch.no_grad()
def causal_log_probabilities(
    encoder: Encoder, texts: Sequence[tuple[list[int], range]]
) -> list[float]:
    """For each text, of the pieces in its range, given the start token and those before them."""
    start, model = encoder.tokenizer.start, encoder.model
    if start is None:
        raise ModelError(f"{encoder.folder} has no start token to read after. Name another model.")
    inputs, readers = _shared_inputs([[start, *ids[:-1]] for ids, _ in texts])
    totals = [0.0] * len(texts)
    for batch in batches_by_length([len(row) for row in inputs]):
        # The start token shifts the text by one, so a piece is predicted at its own index.
        wanted = [
            (at, row, place, texts[at][0][place])
            for row, index in enumerate(batch)
            for at in readers[index]
            for place in texts[at][1]
        ]
        if wanted:
            owners, rows, places, pieces = map(list, zip(*wanted, strict=True))
            ids, real = encoder.tokenizer.padded([inputs[index] for index in batch], model.device)
            predicted = logits_at(model, ids, real, rows, places).log_softmax(-1)
            found = predicted[range(len(pieces)), pieces].tolist()
            for at, value in zip(owners, found, strict=True):
                totals[at] += value
    return totals


def _shared_inputs(inputs: list[list[int]]) -> tuple[list[list[int]], list[list[int]]]:
    """The inputs to run, and for each the indices of those that it begins with.

    A causal model gives the same for a prefix, so all fillers of one piece share a row.
    """
    run: list[list[int]] = []
    readers: list[list[int]] = []
    for at, own in sorted(enumerate(inputs), key=lambda one: -len(one[1])):
        index = next((index for index, row in enumerate(run) if row[: len(own)] == own), len(run))
        if index == len(run):
            run.append(own)
            readers.append([])
        readers[index].append(at)
    return run, readers


@torch.no_grad()
def pseudo_log_likelihood(encoder: Encoder, text: FilledPieces) -> float:
    """Each piece of the sentence is masked in turn, with the later pieces of its word."""
    tokenizer, model = encoder.tokenizer, encoder.model
    total = 0.0
    for batch in batches_by_length([len(text.ids)] * len(text.sentence)):
        places = [text.sentence[at] for at in batch]
        rows = [
            [
                tokenizer.mask if at >= place and text.words[at] == text.words[place] else piece
                for at, piece in enumerate(text.ids)
            ]
            for place in places
        ]
        framed = [[*tokenizer.opening, *row, *tokenizer.closing] for row in rows]
        shifted = [len(tokenizer.opening) + place for place in places]
        logits = masked_logits(model, *tokenizer.padded(framed, model.device), shifted)
        wanted = [text.ids[place] for place in places]
        total += float(logits.log_softmax(-1)[range(len(places)), wanted].sum())
    return total


def _rest_of_sentence(item: Item) -> str:
    return tidy(item.sentence.partition(BLANK)[2]).rstrip()


def _pieces(
    tokenizer: WindowTokenizer, item: Item, filler: str, right: str, room: int
) -> FilledPieces:
    """The text is tokenized whole, and the filler and the sentence are found by character offsets.

    The space before a word belongs to it, and a piece that straddles a border belongs inside.
    """
    passage = Passage.of(item)
    left = passage.left.rstrip()
    through_filler = left + passage.spelled(filler)
    encoding = tokenizer.encoding(through_filler + right)
    offsets = encoding.offsets

    def between(start: int, end: int) -> range:
        # RoBERTa gives a piece that is only a space the empty span after that space.
        first = sum(stop <= start for _, stop in offsets)
        return range(first, sum(begin < end for begin, _ in offsets))

    own = between(len(left), len(through_filler))
    lead_in = tidy(item.sentence.partition(BLANK)[0]).strip()
    opening = len(left[: len(left) - len(lead_in)].rstrip())
    sentence = between(opening, len(through_filler + _rest_of_sentence(item)))
    first, last = 0, len(offsets)
    if last > room:
        # The same room for every usual filler, so that all are read with the same text.
        spare = max(room - max(len(own), MAX_FILLER_PIECES), 0)
        first = own.start - min(own.start, max(spare // 2, spare - (last - own.stop)))
        last = min(own.stop + spare - (own.start - first), last, first + room)

    def kept(span: range) -> range:
        return range(max(span.start, first) - first, min(span.stop, last) - first)

    ids, words = encoding.ids[first:last], encoding.word_ids[first:last]
    return FilledPieces(ids, words, kept(own), kept(sentence), len(offsets) > room)
