"""Right uses of the words that the near misses mostly give as wrong.

Without them a model learns that "a fork" is wrong anywhere, as it is in most lines that offer it.
"""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from clozeplaus.datasets.contrasts import Contrast
from clozeplaus.items import BLANK
from clozeplaus.training.augmentation import JOINER

_USES_OF_A_WORD = 3
_WORD = re.compile(rf"\b(?!{JOINER})[A-Za-z]{{3,}}\b(?![-'’])")
_PHRASE_START = re.compile(rf"\b(?:[Aa]n?|[Tt]he|[Yy]our) (?:(?!{JOINER})[a-z-]+ ){{0,2}}$")


def counterexamples(contrasts: Sequence[Contrast], rng: random.Random) -> list[Contrast]:
    """Such a word, or its noun phrase, blanked where a sentence uses it outside the blank."""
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
                ends_phrase = re.match(rf"[,.]| {JOINER}", sentence[word.end() :])
                whole = phrase and ends_phrase and rng.random() < 0.6
                start = phrase.start() if phrase and whole else word.start()
                blanked = sentence[:start] + BLANK + sentence[word.end() :]
                item = replace(one.item, sentence=blanked, fillers=(sentence[start : word.end()],))
                uses.setdefault(word[0].lower(), []).append(Contrast(item, right=1))
    return [one for own in uses.values() for one in rng.sample(own, min(len(own), _USES_OF_A_WORD))]
