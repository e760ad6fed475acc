"""Amounts, times and temperatures that a step needs, and gives vaguely or not at all.

No model is asked: only the writer knows the number.
"""

import re
from collections.abc import Iterator

from clozeplaus.clarify.references import Doubt, Kind
from clozeplaus.text.clauses import NUMBER_WORDS, Clause, Phrase, sentences
from clozeplaus.text.steps import Step
from clozeplaus.text.words import word_set


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{source})(?![\w-])", re.IGNORECASE)


_SIZE = (
    "(?:very |fairly |really )?(?:small|tiny|little|large|big|good|generous|decent|fair|moderate"
    "|right|proper|correct|appropriate|suitable|sufficient|adequate|reasonable|safe|necessary"
    "|high|higher|low|lower|larger|smaller|long|longer|short|shorter|certain|usual|normal)"
    "(?: enough)?"
)
_UNIT = "(?:(?<!the )(?<!a )second|sec|minute|min|hour|hr|day|week|month|year)s?"
_SOME = "a few|several|a number of"
_VAGUE_TIME = _pattern(
    rf"(?:quite )?a (?:little |good |short |long )?while(?: longer)?|awhile|(?:quite )?some time"
    rf"|(?:a|an|the) {_SIZE} (?:(?:amount|length|period) of time|time|period)|(?<=for )ages"
    rf"|(?:{_SOME}|some) (?:more )?{_UNIT}|(?:enough|plenty of) time|long enough(?! to| for)"
    rf"|(?:(?<=for )|(?<=after )|(?<=wait ))a (?:little bit|little|bit)(?: longer)?(?! of)"
)
_VAGUE_END = _pattern(
    r"until (?:it is |it['’]s |they are |they['’]re )?(?:done|ready)(?= *(?:[.,]|$))"
)
_VAGUE_RATE = _pattern(
    rf"regularly|periodically|frequently|(?<!as )(?<!how )(?<!too )(?:every so )?often"
    rf"|occasionally|from time to time|(?:every )?now and (?:then|again)|(?:every )?once in a while"
    rf"|at regular intervals|on a regular basis|every (?:few|several) {_UNIT}"
)
_VAGUE_COUNT = _pattern(rf"(?:{_SOME}|many|multiple) (?:more )?(?:times|turns)")
_VAGUE_HEAT = _pattern(
    r"an? (?:very |fairly |nice )?(?:hot|warm|moderate|medium|low|cool|slow) oven"
    rf"|(?:a|an|the) (?:{_SIZE}|medium|warm|hot|cool|cold) temperature|(?:hot|warm) enough"
)
_VAGUE_VALUE = _pattern(
    rf"(?:a|an|the) {_SIZE} (?:value|number|pressure|torque|dose|dosage|limit|depth|gap|tension)"
    rf"(?! of)|something {_SIZE}"
)
_VAGUE_AMOUNT = _pattern(
    rf"(?:some|enough|(?:a|an|the) {_SIZE} (?:amount|quantity|dose|bit|number) of"
    rf"|a (?:bit|lot) of|a little|lots of|plenty of|{_SOME})(?: more)?"
)
_VAGUE_DEGREE = _pattern(
    r"a (?:little bit|little|bit|lot|fair amount)(?= *(?:[.,;!]|$|to|and|more))"
)

# What says how long, or how much, in place of a number.
_AS_TOLD = "according to|as (?:directed|instructed|prescribed|recommended|described|shown)|per the"
_ENDING = _pattern(
    rf"until|till|overnight|all (?:day|night)|{_AS_TOLD}|recommended|specified|stated|listed"
    rf"|(?:[\d½¼¾]+|an?|half|couple of|{NUMBER_WORDS})[\s-]*(?:more |full )?{_UNIT}"
)
_ANY_TIME = _pattern(rf"{_UNIT}|timer|completely|fully|through|when|once|while|briefly|al dente")
_MEASURED = _pattern(
    rf"until|till|to taste|if (?:needed|necessary|desired|you like)|as needed|to cover|{_AS_TOLD}"
    r"|up to|to the \w+(?: \w+)? (?:line|mark|level)|equal|half"
)
_MEASURE = rf"(?:[\d½¼¾]|(?:{NUMBER_WORDS}|cup|pinch|\w+spoon)s?\b)"
_HEAT = re.compile(
    r"\d\s*(?:°|º|deg|[CF]\b)|\b\d{3}\b|gas mark|highest|lowest|broil", re.IGNORECASE
)

# Verbs whose result depends on how much is used. A sprinkle or a dab is its own measure.
_DOSING = word_set(
    "add pour mix stir whisk combine dissolve dilute thin take give use put measure fold beat "
    "blend melt boil heat inject swallow drink allocate reserve assign feed fill cook apply "
    "set leave"
)
_ADDING = word_set("add mix stir whisk combine dissolve dilute fold")
_TAKING = word_set("take give swallow inject administer")
_TO_TASTE = word_set("salt pepper seasoning ice garnish topping rest care time text space room")
_TIMED = word_set(
    "bake roast boil simmer microwave steam fry sauté saute grill broil poach blanch braise sear "
    "cook soak marinate chill refrigerate steep knead ice"
)
_RESTING = word_set(
    "sit rest stand soak rise prove proof set cure steep simmer cook run marinate idle"
)
_ADJUSTING = word_set("turn increase decrease raise lower reduce loosen tighten adjust inflate")
_REPEATING = word_set("repeat do take apply use give turn pump")
# One does these now and then by feel.
_TENDING = word_set("stir shake turn toss baste flip whisk taste scrape pause")
_OBLIGING = word_set("should must need needs")
# These open a clause that explains, and gives no order.
_REMARKS = word_set("because since as although though which who that")
_QUESTIONS = {Kind.TIME: "How long?", Kind.AMOUNT: "How much?", Kind.TEMPERATURE: "How hot?"}


def doubts(step: Step) -> list[Doubt]:
    """A clause gets one doubt of a kind at most."""
    found: list[Doubt] = []
    for clauses in sentences(step.text):
        start, end = clauses[0].words[0].start, clauses[-1].words[-1].end
        orders = [one for one in clauses if one.is_imperative or _is_advice(one)]
        for clause, following in zip(orders, [*orders[1:], None], strict=False):
            if clause.is_negated:
                continue
            # With the clauses that depend on it: "allow the glue to dry for a while".
            is_first = clause is orders[0] and (
                clauses[0].opener or clauses[0] is clause or len(clauses[0].words) < 5
            )
            first = start if is_first else clause.words[0].start
            last = following.words[0].start if following else end
            remarks = (one.words[0].start for one in clauses if one.opener in _REMARKS)
            order = _Order(
                step,
                clause,
                first,
                min([last, *(at for at in remarks if at > clause.words[0].start)]),
            )
            own = [*order.vague(step.text[start:end]), *order.missing(step.text[start:end])]
            found += {one.kind: one for one in reversed(own)}.values()
    return found


def _is_advice(clause: Clause) -> bool:
    words = {word.text for word in clause.words}
    return not clause.opener and bool(words & _OBLIGING) and not words & {"not", "never"}


class _Order:
    """An imperative clause, and the stretch of the step that belongs to it."""

    def __init__(self, step: Step, clause: Clause, start: int, end: int) -> None:
        self.step, self.clause, self.action = step, clause, clause.action
        self.start, self.end, self.text = start, end, step.text[start:end]

    def vague(self, sentence: str) -> Iterator[Doubt]:
        has_ending, is_measured = _ENDING.search(sentence), _MEASURED.search(sentence)
        has_number = re.search(r"[\d½¼¾]", sentence)
        tends = self.action in _TENDING or re.search(r", \w+ing\b", self.text)
        repeats = self.action in _REPEATING or re.search(
            rf"times (?:a|per|each) {_UNIT}", self.text
        )
        rules = (
            (_VAGUE_RATE, Kind.TIME, "How often?", not (tends or has_ending)),
            (_VAGUE_TIME, Kind.TIME, "", not (has_ending or _VAGUE_RATE.search(self.text))),
            (_VAGUE_END, Kind.TIME, "", not has_number),
            (_VAGUE_HEAT, Kind.TEMPERATURE, "", not _HEAT.search(sentence)),
            (_VAGUE_COUNT, Kind.AMOUNT, "How many?", repeats and not is_measured),
            (_VAGUE_VALUE, Kind.AMOUNT, "", not (has_number or is_measured)),
            (_VAGUE_DEGREE, Kind.AMOUNT, "", self.action in _ADJUSTING and not is_measured),
        )
        for pattern, kind, question, applies in rules:
            if applies and (words := self._find(pattern)):
                yield self._marked(kind, words, question)
        words = self._find(_VAGUE_AMOUNT)
        if words and self.action in _DOSING and not is_measured and self._doses(words):
            yield self._marked(Kind.AMOUNT, words, "")

    def missing(self, sentence: str) -> Iterator[Doubt]:
        step, first = self.step, self.clause.object
        # A step often opens with what to do, and then says for how long.
        later = step.text[self.start :]
        if re.match(r"(?:After|When|Once)\b", step.following):
            later += f" {step.following}"
        is_timed = any(one.search(later) for one in (_ENDING, _ANY_TIME, _VAGUE_TIME))
        if self._takes_time() and not (is_timed or _ENDING.search(sentence)):
            yield self._gap(Kind.TIME, self.clause.words[-1].end)
        heats = self.action == "preheat" or (self.action in ("heat", "warm", "set") and first)
        is_oven = not first or first.head.text == "oven"
        if heats and is_oven and not _HEAT.search(later) and not re.search(r"\bto\b", self.text):
            yield self._gap(Kind.TEMPERATURE, self.clause.words[-1].end)
        if not (_MEASURED.search(sentence) or re.search(r"[\d½¼¾]", later)):
            lacking = [one for one in self.clause.phrases[:2] if self._lacks_amount(one)]
            yield from (self._gap(Kind.AMOUNT, one.start) for one in lacking)

    def _find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.step.text, self.start, self.end)

    def _doses(self, words: re.Match[str]) -> bool:
        """Whether they measure a thing that is used up, and nothing after them says how much."""
        after = self.step.text[words.end() : self.end]
        thing = next((one for one in self.clause.phrases if one.head.start > words.end()), None)
        if not thing or not thing.words or thing.start > words.end() + 1 or re.search(r"\d", after):
            return False
        if words[0].lower() == "enough" and re.search(r"\b(?:to|so|that|for) (?!the\b)", after):
            return False
        if thing.head.text in _TO_TASTE - {"salt", "space"}:
            return False
        is_counted = thing.is_plural and not (thing.means("#stuff") or self.action in _TAKING)
        return not is_counted and (
            self.action not in ("take", "use", "put", "set", "leave", "apply") or _is_used_up(thing)
        )

    def _takes_time(self) -> bool:
        words = {word.text for word in self.clause.words}
        first = self.clause.object
        if self.action in ("let", "leave", "allow"):
            words = set(re.findall(r"\w+", self.text.lower()))
            return bool(words & _RESTING) or (self.action == "leave" and {"on", "before"} <= words)
        if self.action == "wait":
            return not words & {"for", "to"} and "wait to" not in self.text.lower()
        if self.action == "hold":
            return (
                bool(words & {"stretch", "position", "pose", "button"}) and "to " not in self.text
            )
        if self.action == "apply":
            return bool(words & {"ice", "compress"})
        # Water is done when it boils, and leftovers are stored.
        return self.action in _TIMED and not (
            first and first.head.text in ("water", "kettle", "leftovers")
        )

    def _lacks_amount(self, thing: Phrase) -> bool:
        """As in "add flour". "Add the flour" points to an amount that was given before."""
        is_listed = thing.after in ("of", ",", "and", "or")
        if thing.lead or is_listed or thing.head.text in _TO_TASTE:
            return False
        if self.action in _TAKING:
            applies = thing.means("#medicine")
        else:
            applies = self.action in _ADDING and thing.means("#stuff") and not thing.is_plural
        given = _pattern(rf"{_MEASURE}[^.,;]{{0,30}}\b{re.escape(thing.head.text)}")
        return applies and not given.search(self.step.article)

    def _marked(self, kind: Kind, words: re.Match[str], question: str) -> Doubt:
        reason = f"{question or _QUESTIONS[kind]} “{words[0]}” leaves it to the reader."
        return Doubt(kind, *words.span(), reason)

    def _gap(self, kind: Kind, at: int) -> Doubt:
        return Doubt(kind, at, at, f"{_QUESTIONS[kind]} The step does not say.")


def _is_used_up(thing: Phrase) -> bool:
    is_dose = thing.head.entry.singular in ("pill", "capsule", "tablet", "drop")
    return is_dose or thing.means("#stuff") or thing.means("#medicine")
