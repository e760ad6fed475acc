"""Why a filler got its score: each word is left out in turn, and the item is scored again.

This is occlusion. An effect is measured, not estimated: deleting that word gives that score.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from clozeplaus import scoring
from clozeplaus.errors import InputError, ModelError
from clozeplaus.items import BLANK_SPELLINGS, Item, typed_item
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Result, VerdictRule, format_score

# The parts of what a model reads, in order, under the names of `score`'s arguments.
FIELDS = ("title", "section", "previous", "text", "following")
WORD = re.compile(r"[^\W_]+(?:(?:['’-]|(?<=\d)[.,/](?=\d))[^\W_]+)*")
# Each word costs one pass through the models.
MAX_WORDS = 100
# Scores are shown to one decimal, so a smaller effect cannot be seen.
LEAST_EFFECT = 0.1

_BLANK_OR_WORD = re.compile(f"({BLANK_SPELLINGS.pattern})|{WORD.pattern}", re.IGNORECASE)
_WORDS_AT_ONCE = 6

# By field. "text" holds the blank; the others may be absent.
Texts = Mapping[str, str]


@dataclass(frozen=True)
class Word:
    """`start` and `end` are character offsets in `field`, as it was given."""

    field: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Explanation:
    """A word's effect is the filler's score less its score without that word. Strongest first."""

    score: float
    effects: dict[Word, float]
    untried: int

    def summary(self) -> str:
        """The strongest effects in each direction, in a sentence or two."""
        raising = [word for word, effect in self.effects.items() if effect >= LEAST_EFFECT]
        lowering = [word for word, effect in self.effects.items() if effect <= -LEAST_EFFECT]
        groups = sorted(
            ((words[:3], verb) for words, verb in ((raising, "raise"), (lowering, "lower")) if words),
            key=lambda group: -abs(self.effects[group[0][0]]),
        )
        said = [self._of_group(words, verb) for words, verb in groups]
        said = said or [f"No single word moves the score by {LEAST_EFFECT} or more."]
        if self.untried:
            said.append(f"Only the {len(self.effects)} words nearest the blank were tried.")
        return " ".join(said)

    def to_dict(self) -> dict[str, list[dict[str, Any]]]:
        """What a filler gains in `score --explain --json`."""
        rows = [asdict(word) | {"effect": effect} for word, effect in self.effects.items()]
        return {
            "explanation": [row for row in rows if row["field"] == "text"],
            "context_explanation": [row for row in rows if row["field"] != "text"],
        }

    def _of_group(self, words: Sequence[Word], verb: str) -> str:
        *others, last = names = list(dict.fromkeys(f"“{word.text}”" for word in words))
        subject = f"{', '.join(others)} and {last} {verb}" if others else f"{last} {verb}s"
        without = format_score(self.score - self.effects[words[0]])
        return f"{subject} the score most: without {names[0]} it would be {without}."


def explain(
    texts: Texts,
    result: Result,
    *,
    rule: VerdictRule = VerdictRule.BALANCED,
    progress: Progress = silent,
) -> dict[str, Explanation]:
    """By filler, for the `result` that `texts` got. Only the ensemble's counted members run."""
    members = [name for name, weight in result.weights.items() if weight]
    if not members:
        raise InputError(
            "An explanation needs a score from 1 to 5, and these models only rank. "
            "Add a model that gives one, such as tuned-base."
        )
    fillers = [filler.text for filler in result.fillers]
    words, untried = _nearest_words(texts)
    without: list[list[float]] = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        progress("Leaving out one word at a time", start, len(words))
        chunk = words[start : start + _WORDS_AT_ONCE]
        items = [item_without(texts, [word], fillers) for word in chunk]
        without += map(_scores, scoring.score_items(items, members, rule=rule))
    progress("Leaving out one word at a time", len(words), len(words))
    explanations = {}
    for at, filler in enumerate(result.fillers):
        assert filler.score is not None
        effects = [(word, filler.score - row[at]) for word, row in zip(words, without, strict=True)]
        effects.sort(key=lambda pair: -abs(pair[1]))
        explanations[filler.text] = Explanation(filler.score, dict(effects), untried)
    return explanations


def item_without(texts: Texts, words: Iterable[Word], fillers: Iterable[str]) -> Item:
    """The item that somebody would get by deleting these words."""
    edited = dict(texts)
    for word in sorted(words, key=lambda word: -word.start):
        before, after = edited[word.field][: word.start], edited[word.field][word.end :]
        if after.startswith(" "):
            after = after[1:] if before[-1:] in ("", " ", "\n") else after
        elif before.endswith(" ") and not BLANK_SPELLINGS.match(after):
            before = before[:-1]
        # Underscores that came together could make a second blank.
        edited[word.field] = before + " " * (before[-1:] == after[:1] == "_") + after
    return typed_item(edited.pop("text"), fillers, **edited)


def _nearest_words(texts: Texts) -> tuple[list[Word], int]:
    """Up to `MAX_WORDS` round the blank, in reading order, and how many more there are."""
    words: list[Word] = []
    blank = 0
    for field in FIELDS:
        for found in _BLANK_OR_WORD.finditer(texts.get(field, "")):
            if not found[1]:
                words.append(Word(field, *found.span(), found[0]))
            elif field == "text":
                blank = len(words)
    start = max(min(blank - MAX_WORDS // 2, len(words) - MAX_WORDS), 0)
    return words[start : start + MAX_WORDS], max(len(words) - MAX_WORDS, 0)


def _scores(result: Result) -> list[float]:
    if result.failures:
        raise ModelError(f"The explanation cannot be finished. {result.warnings()[0]}")
    return [filler.score for filler in result.fillers if filler.score is not None]
