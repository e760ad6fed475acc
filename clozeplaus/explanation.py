"""Why a filler got its score: each word is left out in turn, and the item is scored again.

This is occlusion. An effect is measured, not estimated: deleting that word gives that score.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import TYPE_CHECKING, Any

from clozeplaus import scoring
from clozeplaus.errors import InputError, ModelError
from clozeplaus.items import Item, typed_item
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Result, VerdictRule, format_score
from clozeplaus.text.blanks import BLANK_SPELLINGS, WORD

if TYPE_CHECKING:
    import pandas as pd

# The parts of what a model reads, in order, under the names of `score`'s arguments.
FIELDS = ("title", "section", "previous", "text", "following")
# Each word costs one pass through the models.
MAX_WORDS = 100
# Scores are shown to one decimal, so a smaller effect cannot be seen.
LEAST_EFFECT = 0.1
PROGRESS_LABEL = "Leaving out one word at a time"

_BLANK_OR_WORD = re.compile(f"({BLANK_SPELLINGS.pattern})|{WORD.pattern}", re.IGNORECASE)
_WORDS_AT_ONCE = 4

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
            (
                (words[:3], verb)
                for words, verb in ((raising, "raise"), (lowering, "lower"))
                if words
            ),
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


@dataclass(frozen=True)
class Explained:
    """A result, and by filler why it got its score."""

    result: Result
    explanations: dict[str, Explanation]

    def to_dict(self) -> dict[str, Any]:
        """What `clozeplaus score --explain --json` prints."""
        content = self.result.to_dict()
        for filler in content["fillers"]:
            filler |= self.explanations[filler["text"]].to_dict()
        return content

    def to_frame(self) -> "pd.DataFrame":
        """A row for each filler and word: filler, score, field, start, end, word, effect."""
        import pandas as pd

        return pd.DataFrame(
            [
                (filler, one.score, *astuple(word), effect)
                for filler, one in self.explanations.items()
                for word, effect in one.effects.items()
            ],
            columns=["filler", "score", "field", "start", "end", "word", "effect"],
        )


class Explainer:
    """Explains the `result` that `texts` got, a few words at a time, from the blank outwards.

    Only the models that count in the ensemble run.
    """

    def __init__(self, texts: Texts, result: Result, rule: VerdictRule = VerdictRule.BALANCED):
        self._members = [name for name, weight in result.weights.items() if weight]
        if not self._members:
            raise InputError(
                "An explanation needs a score from 1 to 5, and these models only rank. "
                "Add a model that gives one, such as tuned-base."
            )
        self._texts, self._rule = texts, rule
        self._scores = _scores(result)
        self._words = _from_the_blank_outwards(texts)
        self._without: dict[Word, dict[str, float]] = {}
        self.total = min(len(self._words), MAX_WORDS)

    @property
    def done(self) -> int:
        return len(self._without)

    def advance(self) -> None:
        words = self._words[self.done : min(self.done + _WORDS_AT_ONCE, self.total)]
        items = [item_without(self._texts, [word], self._scores) for word in words]
        results = scoring.score_items(items, self._members, rule=self._rule)
        if failures := results[0].failures:
            raise ModelError(f"The explanation cannot be finished. {' '.join(failures.values())}")
        self._without |= dict(zip(words, map(_scores, results), strict=True))

    def of(self, filler: str) -> Explanation:
        """From the words that have been tried so far."""
        score = self._scores[filler]
        effects = [(word, score - scores[filler]) for word, scores in self._without.items()]
        effects.sort(key=lambda pair: -abs(pair[1]))
        return Explanation(score, dict(effects), len(self._words) - self.done)


def explain(
    text: str,
    fillers: Iterable[str] = (),
    models: Sequence[str] | None = None,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    rule: str = "balanced",
) -> Explained:
    """As `score`, and how much each word moves each filler's score. A word costs one pass."""
    context = {"title": title, "section": section, "previous": previous, "following": following}
    result = scoring.score(text, fillers, models, rule=rule, **context)
    return explain_result({"text": text} | context, result, rule=VerdictRule.named(rule))


def explain_result(
    texts: Texts,
    result: Result,
    *,
    rule: VerdictRule = VerdictRule.BALANCED,
    progress: Progress = silent,
) -> Explained:
    """For the `result` that `texts` got."""
    explainer = Explainer(texts, result, rule)
    while explainer.done < explainer.total:
        progress(PROGRESS_LABEL, explainer.done, explainer.total)
        explainer.advance()
    progress(PROGRESS_LABEL, explainer.done, explainer.total)
    return Explained(result, {one.text: explainer.of(one.text) for one in result.fillers})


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


def _from_the_blank_outwards(texts: Texts) -> list[Word]:
    words: list[Word] = []
    blank = 0.0
    for field in FIELDS:
        for found in _BLANK_OR_WORD.finditer(texts.get(field, "")):
            if not found[1]:
                words.append(Word(field, *found.span(), found[0]))
            elif field == "text":
                blank = len(words) - 0.5
    return [word for _, word in sorted(enumerate(words), key=lambda pair: abs(pair[0] - blank))]


def _scores(result: Result) -> dict[str, float]:
    return {filler.text: filler.score for filler in result.fillers if filler.score is not None}
