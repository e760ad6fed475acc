"""Made-up training examples, for cases that rated data lacks.

Every CLAIRE filler is a near miss and a short noun phrase in full context. Visitors type bare
sentences, verbs, long phrases and nonsense, so those are made from the training text itself.
"""

import random
import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.items import BLANK, Item

# A made-up filler has no exact rating, only a bound.
Range = tuple[float, float]
_NONSENSE: Range = (-inf, 1.0)
_OUT_OF_PLACE: Range = (-inf, 1.6)
_AS_WRITTEN: Range = (4.5, inf)

_PARTS: tuple[int | str, ...] = (0, "noun")  # groups of _NOUN_PHRASE
PLAIN_SENTENCE = re.compile(r"(?:^|(?<=[.!?] ))[A-Z][A-Za-z0-9 ,'’-]{20,140}[.!]")
_JOINER = (
    r"(?:an?|the|your?|and|or|but|to|in|into|on|onto|for|with|from|at|by|over|under|until|before|"
    r"after|if|when|while|that|which|as|so|is|are|will|can|should|may|has|have|it|up|out|off)\b"
)
_NOUN_PHRASE = re.compile(
    rf"\b(?:[Aa]n?|[Tt]he|[Yy]our|[Ss]ome) (?:of (?:the |a |your )?|(?!{_JOINER})[a-z-]+ ){{0,5}}"
    rf"(?P<noun>(?!{_JOINER})[a-z]{{3,}})(?<!ly)(?=[,.!]| {_JOINER})"
)
_USES_OF_A_WORD = 3
_WORD = re.compile(rf"\b(?!{_JOINER})[A-Za-z]{{3,}}\b(?![-'’])")
_PHRASE_START = re.compile(rf"\b(?:[Aa]n?|[Tt]he|[Yy]our) (?:(?!{_JOINER})[a-z-]+ ){{0,2}}$")


@dataclass(frozen=True)
class TrainingExample:
    """An item, and for each of its fillers the range in which a rating is no error."""

    item: Item
    ranges: tuple[Range, ...]


class ExampleMaker:
    """Makes bad fillers and whole examples from the text of rated items."""

    def __init__(self, items: Sequence[Item], rng: random.Random) -> None:
        self.rng = rng
        texts = [text for item in items for text in (item.previous, item.following)]
        found = {sentence for text in texts for sentence in PLAIN_SENTENCE.findall(text)}
        best = {item.filled(max(zip(item.gold, item.fillers, strict=True))[1]) for item in items}
        # Files with no neighbouring text offer only their own sentences.
        self.sentences = [text.split() for text in sorted(found if len(found) > 100 else best)]
        self.running = [word.strip(",.!").lower() for words in self.sentences for word in words]
        self.running = [word for word in self.running if word.isalpha()] or ["the"]
        self.vocabulary = sorted(set(self.running))
        self.nouns = sorted({filler.split()[-1] for item in items for filler in item.fillers})
        self.phrases = [
            found for words in self.sentences for found in _NOUN_PHRASE.finditer(" ".join(words))
        ]
        self.by_noun: dict[str, list[re.Match[str]]] = {}
        for phrase in self.phrases:
            self.by_noun.setdefault(phrase["noun"], []).append(phrase)
        self.phrase_nouns = sorted(self.by_noun)

    def misplaced(self) -> TrainingExample:
        """A noun phrase, or its noun, against well-formed ones from other sentences.

        Only the meaning tells them apart, which is what makes a filler absurd.
        """
        part = self.rng.choice(_PARTS)
        own, *others = (self._phrase(whole=part == 0) for _ in range(4))
        start, end = own.span(part)
        bad = [other[part] for other in others if other["noun"] not in own.string]
        if part == 0 and own[0][0].isupper():
            bad = [one.capitalize() for one in bad]
        elif part == 0:
            bad = [one[0].lower() + one[1:] for one in bad]
        return TrainingExample(
            Item(own.string[:start] + BLANK + own.string[end:], (own[part], *bad)),
            (_AS_WRITTEN, *[_OUT_OF_PLACE] * len(bad)),
        )

    def _phrase(self, *, whole: bool) -> re.Match[str]:
        """Drawn so that long phrases and rare nouns, which CLAIRE lacks, come up often."""
        rng = self.rng
        drawn = [rng.choice(self.by_noun[rng.choice(self.phrase_nouns)]), rng.choice(self.phrases)]
        if whole:
            return max(drawn, key=lambda phrase: len(phrase[0].split()))
        return drawn[rng.random() < 0.25]

    def made_up(self) -> TrainingExample:
        """A span of a real sentence as the good filler, against two bad ones."""
        rng = self.rng
        words = rng.choice(self.sentences)
        size = min(rng.choice([1, 1, 1, 1, 2, 2, 3, 4, 5, 7]), max(1, len(words) - 3))
        last = len(words) - size
        longer = max(rng.choices(range(last + 1), k=2), key=lambda at: len(words[at + size - 1]))
        start = rng.choice([0, last, last, longer, longer, longer])
        span = " ".join(words[start : start + size])
        good = span.rstrip(",.!") or span
        sentence = " ".join([*words[:start], BLANK + span[len(good) :], *words[start + size :]])
        bad = [pair for pair in (self.bad_filler(good), self.bad_filler(good)) if pair[0] != good]
        return TrainingExample(
            Item(sentence, (good, *(filler for filler, _ in bad))),
            (_AS_WRITTEN, *(allowed for _, allowed in bad)),
        )

    def bad_filler(self, like: str) -> tuple[str, Range]:
        """A filler of about the shape of `like`, so that shape alone gives nothing away."""
        rng, words = self.rng, like.split()
        draw = rng.random()
        if draw < 0.18:
            return self._with_main_word(words, self._garbled()), _NONSENSE
        if draw < 0.42:
            return self._with_main_word(words, rng.choice(self.nouns)), _OUT_OF_PLACE
        if draw < 0.70:
            return self._with_main_word(words, rng.choice(self.vocabulary)), _OUT_OF_PLACE
        if draw < 0.76:
            return " ".join(rng.choices(self.vocabulary, k=len(words) + 1)), _NONSENSE
        size = rng.choice([1, len(words), len(words), len(words) + 2])
        start = rng.randrange(len(self.running))
        return " ".join(self.running[start : start + size]), _OUT_OF_PLACE

    def _with_main_word(self, words: list[str], word: str) -> str:
        main = max(range(len(words)), key=lambda at: (min(len(words[at]), 4), at))
        return " ".join([*words[:main], word, *words[main + 1 :]])

    def _garbled(self) -> str:
        rng = self.rng
        letters = string.ascii_lowercase
        size = rng.randint(4, 9)
        return rng.choice(
            [
                "".join(rng.choices(letters, k=size)),
                "".join(rng.choices(letters, k=size)),
                "".join(rng.choices(letters + string.digits * 2 + "#@!?%&*" * 3, k=size)),
                "".join(rng.choice(self.vocabulary)[::-1][:3] for _ in range(3)),
                "".join(rng.choice("bdfgklmnprvz") + rng.choice("aeiou") for _ in range(3)) + "p",
                rng.choice(letters) * size,
            ]
        )


def counterexamples(contrasts: Sequence[Contrast], rng: random.Random) -> list[Contrast]:
    """Right uses of the words that the near misses mostly give as wrong.

    Without them a model learns that "a fork" is wrong anywhere. Such a word, or its noun phrase, is
    blanked where a sentence uses it outside the blank.
    """
    excess: Counter[str] = Counter()
    for one in contrasts:
        for at, filler in enumerate(one.item.fillers):
            excess.update(dict.fromkeys(filler.lower().split(), -1 if at < one.right else 1))
    uses: dict[str, list[Contrast]] = {}
    for one in contrasts:
        right = one.item.fillers[0]
        sentence = one.item.filled(right)
        for word in _WORD.finditer(sentence):
            if excess[word[0].lower()] > 0 and word[0] not in right:
                phrase = _PHRASE_START.search(sentence, 0, word.start())
                ends_phrase = re.match(rf"[,.]| {_JOINER}", sentence[word.end() :])
                whole = phrase and ends_phrase and rng.random() < 0.6
                start = phrase.start() if phrase and whole else word.start()
                blanked = sentence[:start] + BLANK + sentence[word.end() :]
                item = replace(one.item, sentence=blanked, fillers=(sentence[start : word.end()],))
                uses.setdefault(word[0].lower(), []).append(Contrast(item, right=1))
    return [one for own in uses.values() for one in rng.sample(own, min(len(own), _USES_OF_A_WORD))]
