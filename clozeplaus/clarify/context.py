"""What the text around a place says: the things that could be meant there, and its quantities.

The tagger reads one step, but the title, the ingredients or the next step may hold the answer.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from clozeplaus.text.blanks import WORD
from clozeplaus.text.clauses import NUMBER_WORDS, PARTICLES, Clause, Phrase, sentences
from clozeplaus.text.steps import Kind, Step
from clozeplaus.text.words import WordKind, look_up, word_kind, word_set

# Measures, places and manners, which a pronoun does not stand for.
_NOT_THINGS = word_set(
    "second minute hour day week month year time night morning evening moment "
    "inch cm mm ml degree percent tablespoon teaspoon tbsp tsp gram ounce pound litre liter "
    "mg g kg oz lb "
    "pinch bit lot amount couple half rest kind type way angle direction use step order example "
    "top bottom side end middle centre center edge front back left right heat temperature air "
    "place position level room distance speed while inside outside first"
)
_BEFORE_ONE = word_set("this that one another each")
_BEFORE_MANY = word_set("these those both several few many two three four")
_BARE = (
    _BEFORE_ONE
    | _BEFORE_MANY
    | word_set("some any more other others ones little bit rest remainder")
)
_PART = word_set("some more little bit")
_OBLIGING = word_set("should must need needs want best sure")
# Things are looked for in so many sentences before a gap.
_REACH = 5
_MOST_THINGS = 6
_LONGEST_NOUN = 60

_TIME = re.compile(
    rf"(?:[\d½¼¾]|\b(?:an?|half|{NUMBER_WORDS}))[\s-]*(?:more |full )?"
    r"(?:second|sec|minute|min|hour|hr|day|week|month|year)s?\b|\b(?:until|till|overnight)\b",
    re.IGNORECASE,
)
_HEAT = re.compile(r"\d\s*(?:°|º|deg|[CF]\b)|\b\d{3}\b|gas mark", re.IGNORECASE)
_MEASURE = rf"(?:[\d½¼¾⅓⅔]|\b(?:{NUMBER_WORDS}|cup|pinch|\w+spoon)s?\b)"
_BY_FEEL = re.compile(r"[^.;]*\b(?:to taste|as needed|as directed|as prescribed|to cover)\b")
# An oven says itself when it is hot.
_PREHEATS = re.compile(r"preheat|\b(?:heat|set) (?:the|your) oven", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.,;!?] | (?:and|then) ")
_GOES_ON = re.compile(r"(?:After|When|Once)\b")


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


def is_instruction(text: str, at: int) -> bool:
    """Whether the sentence at this offset tells the reader what to do, and not only why."""
    own = [clauses for clauses in sentences(text) if clauses[0].words[0].start <= at][-1:]
    return any(
        clause.is_imperative or _OBLIGING & {word.text for word in clause.words}
        for clauses in own
        for clause in clauses
    )


def lacking(text: str, kind: Kind, at: int) -> str:
    """The word before a gap that can lack an object, or a noun. Empty if there is none."""
    *before, last = ["", *WORD.findall(text[:at])]
    if kind is Kind.NOUN:
        return last if last.lower() in _BARE else ""
    verb = before[-1] if last in PARTICLES | {"of"} else last
    is_verb = verb.lower() not in _BARE and verb[:1].isalpha() and look_up(verb).can_be("v")
    return " ".join(dict.fromkeys((verb, last))) if is_verb else ""


def things_for_gap(step: Step, at: int) -> list[Mention]:
    """The nearest first, with the title's and the section's after the first few."""
    before, *earlier = _named(step, at)
    nearest = [*before, *(one for mentions in earlier[:_REACH] for one in mentions)]
    headings = _in_heading(step.title) + _in_heading(step.section)
    # "Rinse the water with water" is no reading.
    own = [one for clauses in sentences(step.text) for one in clauses if one.words[0].start < at]
    taken = {one.noun for one in _mentions(step.text, own[-1:])}
    word = "".join(step.text[:at].lower().split()[-1:])
    things = _distinct([*nearest[:4], *headings, *nearest[4:]])
    if word in _PART:
        # What the article makes is not sprinkled on itself.
        made = _in_heading(step.title)
        taken |= {one.noun for one in things if any(map(one.is_same_as, made))}
    return [one for one in things if one.noun not in taken and _agrees(word, one)][:_MOST_THINGS]


def things_for_pronoun(step: Step, start: int, end: int) -> list[Mention]:
    """Those that agree with it in its sentence, and in the one before if they are under two."""
    is_plural = step.text[start:end].lower() != "it"
    things: list[Mention] = []
    for mentions in _named(step, start)[:2]:
        if len(things) < 2:
            agreeing = [one for one in mentions if one.phrase.is_plural == is_plural]
            things += [one for one in agreeing if is_plural or not _is_person(one)]
            things = _distinct([one for one in things if not _is_means(one.phrase)])
    return things[-_MOST_THINGS:]


def gives_quantity(step: Step, kind: Kind, start: int, end: int) -> bool:
    """Vague words for a time or a temperature are vague whatever else is said."""
    if kind is Kind.AMOUNT:
        return bool(_BY_FEEL.match(step.text, end)) or any(
            re.search(rf"{_MEASURE}[^.,;\n]{{0,30}}\b{re.escape(noun)}\b", step.article, re.I)
            for noun in _measured(step.text, end)
        )
    if start < end:
        return False
    # A step often opens with what to do, and then says for how long.
    later = step.text[end:] + f" {step.following}" * bool(_GOES_ON.match(step.following))
    if kind is Kind.TIME:
        clause = _CLAUSE_END.split(step.text[:start])[-1]
        return bool(_TIME.search(clause + later) or _PREHEATS.search(clause))
    return kind is Kind.TEMPERATURE and bool(_HEAT.search(later))


def _measured(text: str, at: int) -> list[str]:
    """The noun of the phrase that goes on from this offset, if there is one."""
    phrases = (one for found in sentences(text) for clause in found for one in clause.phrases)
    return [one.head.text for one in phrases if one.words and one.start <= at + 1 < one.head.end]


def _named(step: Step, at: int) -> list[list[Mention]]:
    """The things before this offset in its sentence, then those of each sentence further back."""
    own = [clauses for clauses in sentences(step.text) if clauses[0].words[0].start <= at]
    named = [_mentions(step.previous, clauses) for clauses in sentences(step.previous)]
    for clauses in own or [[]]:
        named.append([one for one in _mentions(step.text, clauses) if one.phrase.head.end <= at])
    return named[::-1]


def _is_means(phrase: Phrase) -> bool:
    """As in "with a cloth", which a reader takes for background."""
    return phrase.after == "with" and phrase.first.text in ("a", "an")


def _is_person(thing: Mention) -> bool:
    """A driver, an editor or a monitor is as often a tool. "Your doctor" is not."""
    may_be_tool = thing.noun.endswith(("er", "or")) and thing.determiner != "your"
    return thing.phrase.means("#person") and not may_be_tool


def _agrees(word: str, thing: Mention) -> bool:
    """Whether the thing can follow this word: not "both tap", nor "some" of a single cake."""
    is_plural, lead = thing.phrase.is_plural, {one.text for one in thing.phrase.lead}
    if word == "some":
        return is_plural or not lead & {"a", "an"}
    return word not in (_BEFORE_ONE if is_plural else _BEFORE_MANY)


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
