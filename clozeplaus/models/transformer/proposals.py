"""Words and short phrases for a blank, from a masked language model and the item's own text."""

import math
import re
from dataclasses import dataclass, replace

from torch import Tensor

from clozeplaus.items import BLANK, Item
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.masked_pass import best_words, masked_pass
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.text.words import DETERMINERS

# Where the language model expects one of these, the blank takes a whole noun phrase.
_PRONOUNS = ("it", "them", "this", "that", "these", "those", "they", "one", "everything", "you")
_VAGUE = DETERMINERS | {*_PRONOUNS, "yourself", "something", "anything", "him", "he", "she", "all"}
# Phrases get the probability on pronouns several times over, since editors write "the batter" more
# often than "batter". They get some even without it: terse steps make a bare noun look likely.
_PHRASE_FACTOR = 10.0
_LEAST_PHRASE_WEIGHT = 0.3
# In nats: the bonus for a word that the text has already used, and the cost of a longer phrase.
_OWN_WORD_BONUS = 1.0
_LONGER_PHRASE_COST = 0.7
_WORDS_FROM_MODEL = 20
_WORD = re.compile(r"[A-Za-z]{3,}")


@dataclass(frozen=True)
class Proposal:
    """`prior` is a rough log-probability."""

    text: str
    prior: float

    @property
    def head(self) -> str:
        """The same for near-duplicates, such as "egg", "eggs" and "the beaten egg"."""
        return _stem(self.text.split()[-1])


def propose(encoder: Encoder, item: Item) -> list[Proposal]:
    """Likeliest first. The item's trunk stays kept, so scoring them needs no second one."""
    before, _, after = item.sentence.partition(BLANK)
    own_text = " ".join([item.title.lower(), item.previous, before, after, item.following])
    with encoder.lock:
        passage, log_p = _log_probabilities(encoder, item)
        found = _words(encoder, passage, log_p, own_text)
        pronouns = [encoder.tokenizer.filler(passage, word)[0] for word in _PRONOUNS]
        share = float(log_p[list(set(pronouns))].exp().sum())
        last = "".join(before.lower().split()[-1:])
        if last not in DETERMINERS and not last.isdigit():
            weight = math.log(max(share * _PHRASE_FACTOR, _LEAST_PHRASE_WEIGHT))
            with_article = replace(
                item, sentence=item.filled(passage.spelled("the").strip() + f" {BLANK}")
            )
            for noun in _words(encoder, *_log_probabilities(encoder, with_article), own_text):
                found += _phrases(noun, weight, own_text)
    beside = {_stem(word) for word in (last, *re.findall(r"^\s*(\w+)", after))}
    likeliest: dict[str, Proposal] = {}
    for one in sorted(found, key=lambda one: -one.prior):
        if one.head not in beside:
            spelled = replace(one, text=passage.spelled(one.text).strip())
            likeliest.setdefault(one.text.lower(), spelled)
    return list(likeliest.values())


def _log_probabilities(encoder: Encoder, item: Item) -> tuple[Passage, Tensor]:
    [batch] = masked_pass(encoder, [item], remember=True)
    return batch.passages[0], batch.trunk.logits[0].cpu().log_softmax(-1)


def _words(encoder: Encoder, passage: Passage, log_p: Tensor, own_text: str) -> list[Proposal]:
    """The model's best words and the text's own, which may have several pieces."""
    best = best_words(encoder.tokenizer, passage, log_p, _WORDS_FROM_MODEL)
    own = dict.fromkeys(_WORD.findall(own_text))
    stems = {_stem(word) for word in own}
    priors = {word: float(log_p[encoder.tokenizer.filler(passage, word)[0]]) for word in own}
    return [
        Proposal(word, prior + _OWN_WORD_BONUS * (_stem(word) in stems))
        for word, prior in (priors | best).items()
        if word.lower() not in _VAGUE
    ]


def _phrases(noun: Proposal, weight: float, own_text: str) -> list[Proposal]:
    """The noun with the determiner that the text gives it, and with the text's own modifier."""
    word = re.escape(noun.text)
    given = set(re.findall(rf"\b(the|your) (?:\w+ )?{word.lower()}\b", own_text.lower()))
    determiner = "your" if given == {"your"} else "the"
    phrases = [Proposal(f"{determiner} {noun.text}", noun.prior + weight)]
    if longer := re.search(rf"\b(?:[Tt]he|[Yy]our|[Aa]n?) ([a-z-]{{3,}} {word})\b", own_text):
        prior = noun.prior + weight - _LONGER_PHRASE_COST
        phrases.append(Proposal(f"{determiner} {longer[1]}", prior))
    return phrases


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w\w)(ies|es|s|e|y)$", "", word.lower())
