"""The places where a text leaves its reader to guess, each with rewrites or a question."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from clozeplaus import scoring
from clozeplaus.clarify import quantities, references
from clozeplaus.clarify.references import Doubt, Kind, Mention
from clozeplaus.clarify.suggestions import best_first, leading_model
from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, PLAUSIBLE_FROM, Item, check_text, typed_item
from clozeplaus.models import fitted
from clozeplaus.models.tuned.backbones import tuned_encoder
from clozeplaus.phrases import listed
from clozeplaus.progress import Progress, silent
from clozeplaus.results import FillerResult
from clozeplaus.text.blanks import BLANK_SPELLINGS, blank_out, put_in
from clozeplaus.text.steps import Step, line_and_column, steps

# The thresholds were chosen for precision, on benchmarks/steps_choose.txt. For a gap: the kind of
# edit that the tagger must expect there, and how surely.
_TAGGED = {Kind.OBJECT: ("implicit reference", 0.1), Kind.NOUN: ("fused head", 0.1)}
# The others are scores from 1 to 5. A rewrite is plausible, and this near to the best one.
_LEAST_REWRITE, _MARGIN = PLAUSIBLE_FROM, 0.4
# The thing that a reader takes a pronoun for at first needs only to be possible. Its rival must
# fit well, and better still unless the two were just parted or listed.
_LEAST_FIRST = 3.0
_LEAST_RIVAL, _LEAST_OTHER_RIVAL = dict.fromkeys(("from", "off", "and"), 4.0), 4.4
_MOST_REWRITES = 3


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

    `probability` is the tagger's, that an editor would write into the gap; it is 1 where the tagger
    has no say. `blanked` is the text with a blank here, and `rewrites` has the text with each of
    the `fillers`, which are best first.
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
    """Has the models decide on what the rules doubt. A step with no doubts costs no model's time.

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
        if step.is_ignored:
            return []
        doubts = references.doubts(step)
        found = [Mark(one.kind, one.start, one.end, one.reason) for one in quantities.doubts(step)]
        for doubt, mark in self.gaps(step, [one for one in doubts if one.kind in _TAGGED]):
            found.append(self._with_rewrites(step, mark, self._fitting(step, mark, doubt)))
        for doubt in doubts:
            if doubt.kind is Kind.PRONOUN and (readings := self._readings(step, doubt)):
                word = step.text[doubt.start : doubt.end]
                reason = f"“{word}” could mean {listed(list(readings), 'or')}."
                mark = Mark(doubt.kind, doubt.start, doubt.end, reason)
                found.append(self._with_rewrites(step, mark, readings))
        return sorted(found, key=lambda mark: mark.start)

    def gaps(self, step: Step, doubts: Sequence[Doubt]) -> Iterator[tuple[Doubt, Mark]]:
        """Those of the doubted gaps into which the tagger expects an editor to write."""
        if not doubts:
            return
        from clozeplaus.models.tuned.tagger import tag, tagger_name

        own = fitted.own_folder() / tagger_name(self.leader)
        path = own if own.exists() else fitted.SHIPPED / own.name
        tags = tag(path, tuned_encoder(self.leader, self.progress), step.text, step.title)
        for doubt in doubts:
            edit, threshold = _TAGGED[doubt.kind]
            chances = {
                at: tags.get(at, {}).get(edit, 0.0) for at in (doubt.start, *doubt.other_gaps)
            }
            gap = max(chances, key=lambda at: chances[at])
            if chances[gap] >= threshold:
                yield doubt, Mark(doubt.kind, gap, gap, doubt.reason, chances[gap])

    def _fitting(self, step: Step, mark: Mark, doubt: Doubt) -> dict[str, Mention]:
        """Those of the things that fit the gap about as well as the best one, by their words."""
        things = {one.noun if mark.kind is Kind.NOUN else one.text: one for one in doubt.things}
        scores = self._scores(mark.item(step, list(things))) if things else {}
        least = max(_LEAST_REWRITE, max(scores.values(), default=0) - _MARGIN)
        return {text: one for text, one in things.items() if scores[text] >= least}

    def _readings(self, step: Step, doubt: Doubt) -> dict[str, Mention]:
        """Two things or more that a pronoun could mean, or none.

        They are scored after "the", which tells them apart better than the whole phrase does.
        """
        first, *others = doubt.things
        blanked = put_in(step.text, doubt.start, doubt.end, "the ___")
        scores = self._scores(
            typed_item(blanked, [one.noun for one in doubt.things], **step.context)
        )
        readings = [first] * (scores[first.noun] >= _LEAST_FIRST) + [
            one
            for one in others
            if scores[one.noun] >= _LEAST_RIVAL.get(one.phrase.after, _LEAST_OTHER_RIVAL)
        ]
        return {one.text: one for one in readings[:_MOST_REWRITES]} if len(readings) > 1 else {}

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
