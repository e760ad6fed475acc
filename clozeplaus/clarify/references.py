"""Places where a step may not say which thing it means, and the things that it could mean.

The rules here only raise doubts. Models decide on them, in `review`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from clozeplaus.text.clauses import PARTICLES, PREPOSITIONS, Clause, Phrase, Word, sentences
from clozeplaus.text.steps import Step
from clozeplaus.text.words import WordKind, word_kind, word_set


class Kind(StrEnum):
    OBJECT = "missing-object"
    NOUN = "missing-noun"
    PRONOUN = "unclear-pronoun"
    AMOUNT = "amount"
    TIME = "time"
    TEMPERATURE = "temperature"


@dataclass(frozen=True)
class Mention:
    """A thing that the text names. `noun` has its modifiers, and no determiner."""

    noun: str
    determiner: str
    phrase: Phrase
    clause: Clause

    @property
    def text(self) -> str:
        return f"{self.determiner} {self.noun}".strip()

    def is_same_as(self, other: "Mention") -> bool:
        """Such as "the pasta" and "the spaghetti". One clause does not name a thing twice."""
        if self.noun == other.noun or self.clause is other.clause:
            return self.noun == other.noun
        one, two = self.phrase.head, other.phrase.head
        if (one.entry.singular or one.text) == (two.entry.singular or two.text):
            return min(len(self.phrase.words), len(other.phrase.words)) == 1 or (
                self.noun.endswith(other.noun) or other.noun.endswith(self.noun)
            )
        return self.phrase.means(two.entry.singular) or other.phrase.means(one.entry.singular)


@dataclass(frozen=True)
class Doubt:
    """A stretch of a step's text, or a gap. `things` may be meant there, the likeliest first."""

    kind: Kind
    start: int
    end: int
    reason: str
    things: tuple[Mention, ...] = ()
    # For a missing object, the gap after the verb's particle too: "rinse off".
    other_gaps: tuple[int, ...] = ()


# Verbs that make a whole instruction with no object. A recipe's is the dish.
_COMPLETE = word_set(
    "stir serve enjoy repeat wait continue proceed start begin stop finish try go come look listen "
    "see sit stand lie rest relax sleep walk run breathe inhale exhale swallow gargle spit work be "
    "get make keep stay think remember note ask talk speak check watch log sign scroll swipe "
    "navigate browse search type ensure decide consider learn practice practise drive exercise "
    "eat drink do aim focus return switch lean bend step pause agree confirm verify read refer "
    "avoid forget want attempt act become consult communicate experiment chat play follow dress "
    "rise hop jump squat kneel smile call visit travel meet shop pay help shower wear "
    "bake roast cook simmer boil bring season garnish top taste"
)
# These need none once something is in the bowl.
_MIXING = word_set("mix whisk blend beat toss fry sauté saute grill steam sprinkle drizzle cover")
_ONLY_PARTICLES = word_set("up down off out away back together")
# Other words after which a verb's object can follow.
_TAKEN = {
    **dict.fromkeys(("pour", "plug", "screw", "fill"), ("in",)),
    **dict.fromkeys(("click", "tap", "press", "double-click", "right-click"), ("on",)),
    **dict.fromkeys(("turn", "put", "power"), ("on", "in", "to")),
    **dict.fromkeys(("apply", "file", "test", "feel", "prepare"), ("for",)),
    "connect": ("to",),
}
_CLAUSE_AS_OBJECT = re.compile(
    r":| (?!using|starting)\w+ing\b| if you (?:\w+ )?(?:have|need)\b"
    r"| (?:whether|who|how|why|where|which|that|though)\b"
)
_SHARED_OBJECT = re.compile(r",? (?:and|or) (?!then)|, ")
_POINTING = word_set("this these those")
_BARE = _POINTING | word_set("that some both several few more another other one two three four")
_SINGULAR = word_set("this that one another")
_GOES_ON = re.compile(
    r" (?:of|by|at a|than|that|which|who|you|and a|(?:or|to) (?:two|three|more|\d))\b"
)
_DEFINITE = _POINTING | {"the", "your", "that"}
# Of a thing and what it is put with, these make one.
_MERGING = word_set("add mix stir whisk combine blend beat fold dissolve dilute toss season")
_TIMES = word_set("second minute hour day week month year time night morning evening moment")
# Measures, places and manners, which a pronoun does not stand for.
_NOT_THINGS = _TIMES | word_set(
    "inch cm mm ml degree percent tablespoon teaspoon tbsp tsp gram ounce pound litre liter mg "
    "pinch bit lot amount couple half rest kind type way angle direction use step order example "
    "top bottom side end middle centre center edge front back left right heat temperature air "
    "place position level room distance speed while inside outside first"
)
_EMPTY_IT = word_set(
    "important best better necessary possible easy easier hard harder difficult good fine okay ok "
    "safe safer normal time helps help take takes depends rains raining snowing worth "
    "recommended advisable essential likely common helpful useful wise tempting idea"
)
# Things are looked for in so many sentences before a place.
_REACH = 5
_MOST_THINGS = 6
_LONGEST_NOUN = 60


def doubts(step: Step) -> list[Doubt]:
    own, earlier = sentences(step.text), sentences(step.previous)
    named = [
        *(_mentions(step.previous, clauses) for clauses in earlier),
        *(_mentions(step.text, clauses) for clauses in own),
    ]
    headings = _in_heading(step.title) + _in_heading(step.section)
    found: list[Doubt] = []
    for at, sentence in enumerate(own, len(earlier)):
        before = [*earlier, *own][at - 1] if at else []
        nearest = [one for mentions in named[:at][::-1][:_REACH] for one in mentions]
        for clause in sentence:
            gaps = [
                *_missing_object(step.text, clause, sentence, bool(before)),
                *_missing_nouns(step.text, clause, sentence, before),
            ]
            if gaps:
                beside = [one for one in named[at] if one.phrase.start < gaps[0].start]
                things = _distinct([*beside, *nearest[:4], *headings, *nearest[4:]])
                # "Rinse the water with water" is no reading.
                taken = {one.noun for one in named[at] if one.clause is clause}
                for gap in gaps:
                    word = "".join(step.text[: gap.start].lower().split()[-1:])
                    free = [one for one in things if one.noun not in taken and _agrees(word, one)]
                    found.append(replace(gap, things=tuple(free[:_MOST_THINGS])))
        found += _pronouns(step.text, before + sentence, len(before), named[at] + nearest)
    return found


def _agrees(word: str, thing: Mention) -> bool:
    """Whether the thing can follow this word: not "both tap", nor "some" of a single cake."""
    is_plural, lead = thing.phrase.is_plural, {one.text for one in thing.phrase.lead}
    if word == "some":
        return is_plural or not lead & {"a", "an"}
    return word not in _BARE - {"more", "other"} or is_plural != (word in _SINGULAR)


def _missing_object(
    text: str, clause: Clause, sentence: list[Clause], follows_text: bool
) -> Iterator[Doubt]:
    """Only a sentence's first verb that lacks one, since the others share its object."""
    if not (clause.verb and _lacks_object(clause, follows_text)):
        return
    at = sentence.index(clause)
    if any(_lacks_object(one, follows_text) for one in sentence[:at]):
        return
    if any(one.phrases for one in sentence[:at] if one.is_imperative) and clause.action != "let":
        return
    after = text[clause.verb.end :]
    is_label = after[:1] != " " and not clause.verb.entry.is_usually("v")
    # "Press and hold the button."
    is_shared = _SHARED_OBJECT.match(after) and any(
        one.phrases and one.action not in _COMPLETE and not _lacks_object(one, follows_text=False)
        for one in sentence[at + 1 : at + 2]
    )
    if is_label or is_shared or _CLAUSE_AS_OBJECT.match(after):
        return
    rest = clause.words[clause.words.index(clause.verb) + 1 :]
    particles = [one for one in rest[:1] if one.text in PARTICLES | {"of"}]
    gap, *others = (_gap_after(text, one) for one in (clause.verb, *particles))
    reason = f"“{text[clause.verb.start : clause.verb.end]}” has no object. What is meant?"
    yield Doubt(Kind.OBJECT, gap, gap, reason, other_gaps=tuple(others))


def _lacks_object(clause: Clause, follows_text: bool) -> bool:
    if not clause.is_imperative or clause.is_negated or clause.action in _COMPLETE:
        return False
    if follows_text and clause.action in _MIXING:
        return False
    if not clause.phrases:
        return True
    first, *others = clause.phrases
    if first.after:
        # A particle can stand before the object: "turn off the tap", "pour in the milk".
        is_next = clause.words[clause.words.index(first.first) - 2] == clause.verb
        takes = first.after in _TAKEN.get(clause.action, ("in",) * (clause.action in _MERGING))
        return not (is_next and (takes or first.after in _ONLY_PARTICLES))
    return first.head.entry.singular in _TIMES and not (others and others[0].after == "of")


def _missing_nouns(
    text: str, clause: Clause, sentence: list[Clause], before: list[Clause]
) -> Iterator[Doubt]:
    """A bare "this" or "some" that opens a sentence, or that the reader is told to use."""
    for phrase in clause.phrases:
        word = phrase.head
        if phrase.words or word.text not in _BARE or _GOES_ON.match(text, word.end):
            continue
        opens = phrase.first == sentence[0].words[0] and word.text in _POINTING | {"some", "both"}
        is_used = clause.is_imperative and phrase.after not in ("like", "by", "after", "to", "or")
        is_needed = text[: phrase.start].endswith(" need ")
        if (
            word.text not in _POINTING | {"some", "both"}
            and phrase is not clause.object
            and not is_needed
        ):
            continue
        if not (opens or is_used or is_needed) or phrase.first.text in ("no", "each", "any"):
            continue
        # After one action or statement, "This keeps it dry" and "Do this" can only mean that.
        earlier = sentence[: sentence.index(clause)] or before
        sums_up = opens or clause.action in ("do", "repeat")
        if not (sums_up and earlier and sum(one.is_imperative for one in earlier) < 2):
            gap = _gap_after(text, word)
            reason = f"“{text[word.start : word.end]}” stands without its noun. What is meant?"
            yield Doubt(Kind.NOUN, gap, gap, reason)


def _pronouns(text: str, clauses: list[Clause], own: int, named: list[Mention]) -> Iterator[Doubt]:
    """`clauses` are those of two sentences, of which the second starts at `own`."""
    for at, clause in enumerate(clauses[own:], own):
        for phrase in clause.phrases:
            word = phrase.head
            if word.text not in ("it", "they", "them") or _is_empty_it(text, clause, word):
                continue
            things = _rivals(clauses[:at], named, plural=word.text != "it")
            if len(things) > 1:
                yield Doubt(Kind.PRONOUN, word.start, word.end, "", tuple(things[:_MOST_THINGS]))
                return


def _is_empty_it(text: str, clause: Clause, word: Word) -> bool:
    """As in "it is best to wait" and "make it easy"."""
    rest = re.findall(r"\w+", text[word.end :].lower())[:4]
    is_object_of_make = text[: word.start].lower().endswith("make ")
    is_subject = not clause.verb or text[: word.start].endswith("sure ")
    return word.text == "it" and (is_object_of_make or (is_subject and bool(_EMPTY_IT & {*rest})))


def _rivals(before: list[Clause], named: list[Mention], *, plural: bool) -> list[Mention]:
    """What a pronoun after these clauses could stand for. A reader first takes the first.

    These are the things in the nearest order that has any, and the object of the one before.
    """
    forms = ("they", "them") if plural else ("it",)
    found: list[list[Mention]] = []
    for clause in reversed(before):
        if any(phrase.head.text in forms for phrase in clause.phrases):
            break  # The text is already about one thing.
        things: list[Mention] = []
        for one in named:
            fits = one.phrase.is_plural == plural and (plural or not one.phrase.means("#person"))
            if (
                one.clause is clause
                and fits
                and not _goes_with(one.phrase, next(iter(things), None))
            ):
                things.append(one)
        if things and not (clause.is_imperative or clause.opener == "while"):
            break  # A statement is about its subject.
        found += [things] * bool(things)
    nearest, *further = found or [[]]
    objects = [one for things in further[:1] for one in things if one.phrase is one.clause.object]
    return _distinct([*nearest, *objects])


def _goes_with(phrase: Phrase, first: Mention | None) -> bool:
    """Whether a reader takes the phrase for background, or for one thing with `first`."""
    lead = {word.text for word in phrase.lead}
    # "With soap" and "in a towel" say how, and "the lid of the jar" is one thing.
    if phrase.after in PREPOSITIONS - _ONLY_PARTICLES - {"of"} and not lead & _DEFINITE:
        return bool(first) or not lead
    if not first:
        return False
    if phrase.after in ("and", "or", ","):
        return phrase.is_plural or first.clause.action in _MERGING or phrase.after == "or"
    holds_stuff = first.phrase.means("#stuff") or (
        phrase.means("#stuff") and phrase.after != "with"
    )
    is_poured = holds_stuff and phrase.after in ("in", "into", "on", "onto", "over", "with")
    return phrase.after in ("of", "at", "for") or is_poured or first.clause.action in _MERGING


def _mentions(text: str, sentence: list[Clause]) -> list[Mention]:
    found = []
    for clause in sentence:
        for phrase in clause.phrases:
            if not phrase.words or phrase.head.entry.singular in _NOT_THINGS:
                continue
            noun = " ".join(text[phrase.words[0].start : phrase.head.end].split())
            if len(noun) > _LONGEST_NOUN:
                continue
            if not phrase.words[0].is_name and word_kind(phrase.words[0].text) is WordKind.COMMON:
                noun = noun[0].lower() + noun[1:]
            lead = [word.text for word in phrase.lead]
            determiner = (
                "your" if "your" in lead else "the" if lead or not phrase.head.is_name else ""
            )
            found.append(Mention(noun, determiner, phrase, clause))
    return found


def _in_heading(heading: str) -> list[Mention]:
    """Headings have capitals on ordinary words."""
    words = (one.lower() if word_kind(one) is WordKind.COMMON else one for one in heading.split())
    text = " ".join(words).removeprefix("how to ")
    return [one for clauses in sentences(text) for one in _mentions(text, clauses)]


def _distinct(mentions: Sequence[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for one in mentions:
        if not any(one.is_same_as(other) for other in kept):
            kept.append(one)
    return kept


def _gap_after(text: str, word: Word) -> int:
    """As the tagger counts gaps: at the next word, or if none follows, at the end of this one."""
    rest = text[word.end :]
    spaces = len(rest) - len(rest.lstrip())
    return word.end + spaces if spaces and rest[spaces : spaces + 1].isalnum() else word.end
