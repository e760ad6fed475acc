"""The places where a text leaves its reader to guess, each with rewrites or a question."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from clozeplaus import scoring
from clozeplaus.clarify.context import (
    Mention,
    gives_quantity,
    is_instruction,
    lacking,
    things_for_gap,
    things_for_pronoun,
)
from clozeplaus.clarify.suggestions import best_first, leading_model
from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, PLAUSIBLE_FROM, Item, check_text, typed_item
from clozeplaus.models import fitted
from clozeplaus.models.table import tuned_encoder
from clozeplaus.phrases import listed
from clozeplaus.progress import Progress, silent
from clozeplaus.results import FillerResult
from clozeplaus.text.blanks import BLANK_SPELLINGS, WORD, blank_out, put_in
from clozeplaus.text.sentences import sentence_spans
from clozeplaus.text.steps import Kind, Step, line_and_column, steps
from clozeplaus.text.words import word_set

# The thresholds were chosen for precision, on benchmarks/steps_choose.txt. The tagger's is lower
# for a pronoun, since the scorer must agree.
_LEAST_PROBABILITY, _LEAST_FOR_PRONOUN = 0.35, 0.2
# These are scores from 1 to 5. A rewrite is plausible, and this near to the best one.
_LEAST_REWRITE, _MARGIN = PLAUSIBLE_FROM, 0.4
# A pronoun's readings score this much. The second may score less where the tagger is sure.
_LEAST_READING, _LEAST_SECOND, _SURE = 3.5, 2.4, 0.8
_MOST_REWRITES = 3
_QUESTIONS = {Kind.TIME: "How long?", Kind.AMOUNT: "How much?", Kind.TEMPERATURE: "How hot?"}
# Vague words that call for another question.
_OTHER_QUESTIONS = {
    Kind.TIME: {
        "How often?": "regular|periodic|frequent|occasion|often|every|now and|to time|once in",
        "When?": "later|soon|eventually",
    },
    Kind.AMOUNT: {"How many?": "few|several|many|multiple|a number|couple"},
    Kind.TEMPERATURE: {"How cold?": "cold|cool(?! oven)"},
}
_JOINING = word_set("is are for after afterwards before to in at with and")
_NOT_VAGUE = re.compile(r"\d|\bhalf\b|^(?:an?|the|of|and|for|to|until)$", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    """An unclear place, by its offsets in its step's text."""

    kind: Kind
    start: int
    end: int
    reason: str
    probability: float = 1.0
    fillers: tuple[FillerResult, ...] = ()
    two_readings: bool = False

    def item(self, step: Step, fillers: Sequence[str]) -> Item:
        return typed_item(blank_out(step.text, self.start, self.end), fillers, **step.context)


@dataclass(frozen=True)
class Place:
    """`start` and `end` are offsets in the text as given, and equal for a gap.

    `probability` is the tagger's, that the place is unclear. `blanked` is the text with a blank
    here, and `rewrites` has the text with each of the `fillers`, which are best first.
    """

    kind: Kind
    start: int
    end: int
    line: int
    column: int
    reason: str
    probability: float
    fillers: tuple[FillerResult, ...]
    two_readings: bool
    blanked: str
    rewrites: tuple[str, ...]

    @classmethod
    def of(cls, mark: Mark, step: Step, text: str) -> "Place":
        start, end = step.span(mark.start, mark.end)
        return cls(
            mark.kind,
            start,
            end,
            *line_and_column(text, start),
            mark.reason,
            mark.probability,
            mark.fillers,
            mark.two_readings,
            blank_out(text, start, end),
            tuple(put_in(text, start, end, filler.text) for filler in mark.fillers),
        )


@dataclass(frozen=True)
class Review:
    """`places` are in reading order. A clear text has none."""

    places: tuple[Place, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `clozeplaus review --json` prints."""
        return asdict(self)


def review(
    text: str,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    models: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Review:
    """Find the unclear places in `text`: one step, or a whole article in plain text or Markdown."""
    found = checked_steps(
        text, title=title, section=section, previous=previous, following=following
    )
    reviewer = Reviewer(models, progress)
    places = tuple(Place.of(mark, step, text) for step, mark in reviewer.each(found))
    return Review(places, tuple(reviewer.notes))


def checked_steps(text: str, **context: str) -> list[Step]:
    """The steps of a text that can be reviewed."""
    scoring.check_strings(text=text, **context)
    for name, value in {"text": text, **context}.items():
        check_text(name, value, MAX_TEXT_LENGTH)
    if not text.strip():
        raise InputError("The text is empty. Give a step or an article to review.")
    found = steps(text, **context)
    if len(found) < 2 and BLANK_SPELLINGS.search(text):
        raise InputError("The text has a blank. Write it out, or ask `suggest` for its fillers.")
    return found


class Reviewer:
    """The tagger finds the places, and the scorer which of the text's things fit there.

    The leading tuned model decides alone. All of `models` score the rewrites that it lets through.
    """

    def __init__(self, models: Sequence[str] | None = None, progress: Progress = silent) -> None:
        self.models, self.progress = models, progress
        self.leader = leading_model(models)
        self.notes: dict[str, None] = {}

    def each(self, found: Sequence[Step]) -> Iterator[tuple[Step, Mark]]:
        """The marks of many steps, as they are found."""
        for done, step in enumerate(found):
            self.progress("Reviewing the steps", done, len(found))
            yield from ((step, mark) for mark in self.marks(step))
        self.progress("Reviewing the steps", len(found), len(found))

    def marks(self, step: Step) -> list[Mark]:
        """In reading order."""
        found: list[Mark] = []
        for mark in [] if step.is_ignored else self._tagged(step):
            if any(_is_one_fault(step.text, mark, other) for other in found):
                continue
            if mark.kind in _QUESTIONS:
                found += [mark] * (not gives_quantity(step, mark.kind, mark.start, mark.end))
            elif mark.kind is not Kind.PRONOUN:
                found.append(self._with_rewrites(step, mark, self._fitting(step, mark)))
            elif readings := self._readings(step, mark):
                reason = f"{mark.reason} could mean {listed(list(readings), 'or')}."
                found.append(self._with_rewrites(step, replace(mark, reason=reason), readings))
        return sorted(found, key=lambda mark: mark.start)

    def _tagged(self, step: Step) -> list[Mark]:
        """The likeliest first."""
        from clozeplaus.models.tuned.tagger import tag, tagger_name

        own = fitted.own_folder() / tagger_name(self.leader)
        path = own if own.exists() else fitted.SHIPPED / own.name
        start, end = [(0, 0), *sentence_spans(step.previous)][-1]
        encoder = tuned_encoder(self.leader, self.progress)
        found = []
        for one in tag(path, encoder, step.text, step.previous[start:end]):
            least = _LEAST_FOR_PRONOUN if one.kind is Kind.PRONOUN else _LEAST_PROBABILITY
            span = _vague_words(step.text, one.start, one.end) if one.kind in _QUESTIONS else None
            first, last = span or (one.start, one.end)
            if one.probability >= least and (reason := _reason(step.text, one.kind, first, last)):
                found.append(Mark(one.kind, first, last, reason, one.probability))
        return found

    def _fitting(self, step: Step, mark: Mark) -> dict[str, Mention]:
        """Those of the things that fit the gap about as well as the best one, by their words."""
        named = things_for_gap(step, mark.start)
        things = {one.noun if mark.kind is Kind.NOUN else one.text: one for one in named}
        scores = self._scores(mark.item(step, list(things))) if things else {}
        least = max(_LEAST_REWRITE, max(scores.values(), default=0) - _MARGIN)
        best = sorted(things, key=lambda text: -scores[text])
        return {text: things[text] for text in best if scores[text] >= least}

    def _readings(self, step: Step, mark: Mark) -> dict[str, Mention]:
        """Two things or more that a pronoun could mean, or none.

        They are scored after "the", which tells them apart better than the whole phrase does.
        """
        things = things_for_pronoun(step, mark.start, mark.end)
        if len(things) < 2:
            return {}
        blanked = put_in(step.text, mark.start, mark.end, "the ___")
        scores = self._scores(typed_item(blanked, [one.noun for one in things], **step.context))
        best = sorted(scores.values(), reverse=True)[:_MOST_REWRITES]
        least = max(_LEAST_READING, best[-1])
        if mark.probability >= _SURE and best[1] >= _LEAST_SECOND:
            least = min(least, best[1])
        readings = [one for one in things if scores[one.noun] >= least]
        return {one.text: one for one in readings} if len(readings) > 1 else {}

    def _scores(self, item: Item) -> dict[str, float]:
        [result] = scoring.score_items([item], [self.leader], progress=self.progress)
        return {one.text: one.models[self.leader].score or 0.0 for one in result.fillers}

    def _with_rewrites(self, step: Step, mark: Mark, things: dict[str, Mention]) -> Mark:
        if not things:
            return mark
        offered = list(things)[:_MOST_REWRITES]
        [result] = scoring.score_items([mark.item(step, offered)], self.models)
        self.notes |= dict.fromkeys(result.warnings())
        # Things from different clauses may be one thing under two names: "the cake", "the sponge".
        differ = len({things[text].clause for text in offered}) < len(offered)
        return replace(
            mark,
            fillers=best_first(result, result.fillers).fillers,
            two_readings=differ or mark.kind is Kind.PRONOUN,
        )


def _vague_words(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Those that the writer's answer replaces: with their article, without what joins them on."""
    words = [one for one in WORD.finditer(text, start, end) if one[0].lower() not in _JOINING]
    if not words:
        return None
    article = re.search(r"\b(?:an?|the|until) $", text[: words[0].start()], re.IGNORECASE)
    return (article or words[0]).start(), words[-1].end()


def _reason(text: str, kind: Kind, start: int, end: int) -> str:
    """Empty where the words there cannot be unclear in that way."""
    words = " ".join(text[start:end].split())
    if kind is Kind.PRONOUN:
        return f"“{words}”" if words.lower() in ("it", "they", "them") else ""
    if kind is not Kind.NOUN and not is_instruction(text, start):
        return ""
    if kind in _QUESTIONS and not words:
        return f"{_QUESTIONS[kind]} The step does not say."
    if kind in _QUESTIONS:
        if _NOT_VAGUE.search(words):
            return ""
        others = _OTHER_QUESTIONS.get(kind, {})
        asked = (one for one, cue in others.items() if re.search(cue, words, re.IGNORECASE))
        return f"{next(asked, _QUESTIONS[kind])} “{words}” leaves it to the reader."
    word = lacking(text, kind, start)
    fault = "has no object" if kind is Kind.OBJECT else "stands without its noun"
    return word and f"“{word}” {fault}. What is meant?"


def _is_one_fault(text: str, one: Mark, other: Mark) -> bool:
    """Marks that touch. Or of one kind in one sentence, unless each has vague words of its own."""
    between = text[min(one.end, other.end) : max(one.start, other.start)]
    if not between.strip():
        return True
    are_vague = one.kind in _QUESTIONS and one.start < one.end and other.start < other.end
    ends = [end for _, end in sentence_spans(text)]
    in_one_sentence = bisect_left(ends, one.start) == bisect_left(ends, other.start)
    return one.kind is other.kind and in_one_sentence and not are_vague
