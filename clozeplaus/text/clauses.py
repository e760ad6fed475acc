"""The clauses of an instruction, each with its verb and its noun phrases.

This is a shallow reading by word classes, made for imperatives. It only picks out what a model
should look at, so where it errs, a mark is missed or a model is asked in vain.
"""

import re
from dataclasses import dataclass, field

from clozeplaus.text.blanks import WORD
from clozeplaus.text.sentences import STEP_MARKER, sentence_spans
from clozeplaus.text.words import DETERMINERS, Entry, look_up, word_set

PRONOUNS = word_set(
    "it they them you yourself i we he she him me us itself themselves everything something "
    "anything nothing someone everyone there what how"
)
QUANTIFIERS = DETERMINERS | word_set(
    "both all several few more another other either no enough half many much most less plenty"
)
PARTICLES = word_set("up down off out away back aside over together apart around through on in")
PREPOSITIONS = PARTICLES | word_set(
    "about above across after against along among at before behind below beneath beside between "
    "by during except for from inside into like near next of onto outside past per than throughout "
    "to toward towards under underneath until upon using via with within without according"
)
NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty"
    "|fifty|sixty|ninety|hundred|dozen"
)
_NUMBER = re.compile(rf"[\d½¼¾⅓⅔⅛].*|(?:{NUMBER_WORDS})(?:-\w+)*")
_AUXILIARIES = word_set(
    "is are was were be been has had does did will would can could should may might must shall "
    "isn't aren't doesn't won't can't cannot shouldn't"
)
_JOINERS = word_set("and or but then , ; : ( ) — – -")
_SUBORDINATORS = word_set(
    "until till when whenever while if unless before after once because since as so although "
    "though where which who whether"
)
_BEFORE_A_VERB = word_set(
    "please do don't not never always just now then next first second finally also again simply "
    "even afterward afterwards meanwhile instead"
)
_CLOSED = PRONOUNS | QUANTIFIERS | PREPOSITIONS | _AUXILIARIES | _JOINERS | _SUBORDINATORS
# These take a second verb after their object: "let the dough rise".
_CAUSATIVES = word_set("let letting make makes making help helps watch")
# Code and quoted labels are read as one name.
_TOKEN = re.compile(
    rf"`[^`]+`|\"[^\"]{{1,40}}\"|“[^”]{{1,40}}”|\w+(?:[./:_]+\w+)+|{WORD.pattern}|[,;:()—–]| - "
)
# After an article these are nouns or adjectives.
_ALSO_CONTENT = word_set("while can back inside outside next first second past")
_CONTRACTION = re.compile(r"(it|they|that|you|there)('s|'re|'ll|'ve)")


@dataclass(frozen=True)
class Word:
    """`text` is in lower case. A capital or quotes inside a sentence make a word a name."""

    text: str
    start: int
    end: int
    is_name: bool = False

    @property
    def entry(self) -> Entry:
        return Entry("N", self.text, frozenset()) if self.is_name else look_up(self.text)

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))

    @property
    def is_content(self) -> bool:
        return self.is_name or not (self.text in _CLOSED or self.is_number)


@dataclass(frozen=True)
class Phrase:
    """`lead` holds its determiners and numbers, and `words` the rest, up to the noun.

    A pronoun, or a bare "this" or "some", has only a `lead`. `after` is the preposition or
    conjunction before the phrase.
    """

    lead: tuple[Word, ...]
    words: tuple[Word, ...]
    after: str

    @property
    def first(self) -> Word:
        return (*self.lead, *self.words)[0]

    @property
    def start(self) -> int:
        return self.first.start

    @property
    def head(self) -> Word:
        return (*self.lead, *self.words)[-1]

    @property
    def is_plural(self) -> bool:
        entry = self.head.entry
        return entry.is_usually("p") or (entry.can_be("p") and not entry.is_usually("n"))

    def means(self, meaning: str) -> bool:
        return bool(self.words) and meaning in self.head.entry.meanings


@dataclass(eq=False)
class Clause:
    """`verb` is set where the clause opens with its plain form, as an imperative does.

    `opener` is the subordinator or the "to" before a clause that depends on another.
    """

    opener: str = ""
    verb: Word | None = None
    is_negated: bool = False
    words: list[Word] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def is_imperative(self) -> bool:
        return bool(self.verb) and not self.opener

    @property
    def action(self) -> str:
        return self.verb.text if self.verb else ""

    @property
    def object(self) -> Phrase | None:
        """The first phrase, unless a preposition leads it. That may be a particle: "stir in"."""
        first = self.phrases[0] if self.verb and self.phrases else None
        return first if first and not first.after else None


def sentences(text: str) -> list[list[Clause]]:
    """The clauses of each sentence that has a word."""
    found = (_Reader(_words(text, *span)).clauses() for span in sentence_spans(text))
    return [clauses for clauses in found if clauses]


def _words(text: str, start: int, end: int) -> list[Word]:
    words: list[Word] = []
    marker = STEP_MARKER.match(text, start, end)
    for token in _TOKEN.finditer(text, marker.end() if marker else start, end):
        spelled, at = token[0].lower().replace("’", "'").strip(), token.start()
        if short := _CONTRACTION.fullmatch(spelled):
            words += [
                Word(short[1], at, at + short.end(1)),
                Word("is", at + short.end(1), token.end()),
            ]
        else:
            before = words[-1].text if words else ":"
            is_capital = token[0][0].isupper() and before not in ":(" and spelled not in PRONOUNS
            is_noun = spelled in _ALSO_CONTENT and before in ("the", "a", "your")
            words.append(Word(spelled, *token.span(), is_capital or is_noun or spelled[0] in '`"“'))
    return words


class _Reader:
    """Goes once through a sentence's words."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.found = [Clause()]

    def word(self, at: int) -> Word:
        """Beyond the sentence, a comma."""
        return self.words[at] if 0 <= at < len(self.words) else Word(",", 0, 0)

    def clauses(self) -> list[Clause]:
        at = 0
        while at < len(self.words):
            at = self._read(at)
        return [clause for clause in self.found if clause.words]

    def _read(self, at: int) -> int:
        """Take a verb, a phrase or one other word. Returns where the next one starts."""
        word, before, clause = self.words[at], self.word(at - 1).text, self.found[-1]
        if (verb := self._verb_at(at)) is not None:
            is_joined = before in ("and", "or") and clause.opener == "to"
            opener = "to" if before == "to" or is_joined else ""
            taken = self.words[at : verb + 1]
            negated = any(one.text in ("not", "don't", "never") for one in taken)
            negated |= before == "or" and clause.is_negated
            self.found.append(Clause(opener, taken[-1], negated, taken))
            return verb + 1
        is_conjunction = word.text == "that" and self.word(at + 1).text in QUANTIFIERS | PRONOUNS
        if (word.text in _SUBORDINATORS and not word.is_name) or is_conjunction:
            self.found.append(Clause(word.text, words=[word]))
            return at + 1
        if before == "," and clause.opener and word.text in QUANTIFIERS | PRONOUNS:
            self.found.append(clause := Clause())
        lead, end = self._phrase_at(at)
        if end > at:
            after = before if before in PREPOSITIONS or (before in _JOINERS and at) else ""
            after = "from" if after == "of" and self.word(at - 2).text in ("out", "off") else after
            parts = (tuple(self.words[at:lead]), tuple(self.words[lead:end]))
            clause.phrases.append(Phrase(*parts, after))
        if word.text not in _JOINERS:
            clause.words += self.words[at : max(end, at + 1)]
        return max(end, at + 1)

    def _verb_at(self, at: int) -> int | None:
        """The place of the verb, if a clause opens here with one, perhaps after adverbs."""
        before = self.word(at - 1).text
        if before not in _JOINERS and before not in ("to", "so"):
            return None
        while self._is_adverb(at):
            at += 1
        word, following = self.word(at), self.word(at + 1)
        if (word.text, following.text) in (
            ("back", "up"),
            ("back", "it"),
            ("back", "them"),
            ("dispose", "of"),
        ):
            return at
        if not (word.is_content and word.entry.can_be("v")) or following.text in _AUXILIARIES:
            return None
        if "'" in word.text:
            return None
        if following.text in (DETERMINERS | PRONOUNS) - {"that", "each", "every"}:
            return at
        if following.text == "of" or not word.text.replace("-", "").isalpha():
            return None
        clause = self.found[-1]
        if before in ("to", "so"):
            return at if word.entry.is_mostly("v") else None
        if not (clause.verb or clause.opener):
            # The sentence's first word, or the first after an opening phrase.
            is_subject = following.entry.is_usually("s") and not following.entry.is_usually("p")
            is_subject &= following.is_content and not word.entry.is_mostly("v")
            is_statement = any(one.text in _AUXILIARIES for one in clause.words)
            is_open = not clause.words or before == ":" or (before == "," and not is_statement)
            return at if is_open and not is_subject else None
        # After "and" or a comma, a word may as well go on with a list of nouns or adjectives.
        last = clause.words[-1]
        if not clause.phrases or clause.phrases[-1].head != last:
            lists_adjectives = last.entry.is_usually("ad") and word.entry.is_mostly("a")
            return None if lists_adjectives and last != clause.verb else at
        lists_stuff = clause.phrases[-1].means("#stuff") and "#stuff" in word.entry.meanings
        is_compound = following.is_content and following.entry.is_mostly("np")
        if word.entry.is_mostly("v") and not lists_stuff:
            return at
        if lists_stuff and word.entry.is_mostly("v") and following.text in ("with", "under"):
            return at
        leads_on = following.text in PARTICLES | {"with"} or following.is_number
        return (
            at
            if (leads_on or word.entry.is_usually("v")) and not (lists_stuff or is_compound)
            else None
        )

    def _is_adverb(self, at: int) -> bool:
        word = self.word(at)
        if word.is_name:
            return False
        if word.text == "do":
            return self.word(at + 1).text == "not"
        return word.text in _BEFORE_A_VERB or (
            word.text.endswith("ly") and word.entry.is_mostly("r")
        )

    def _phrase_at(self, at: int) -> tuple[int, int]:
        """Where the lead of a phrase that starts here ends, and where the whole of it does."""
        if self.words[at].text in PRONOUNS:
            return at + 1, at + 1
        lead = at
        while self.word(lead).text in QUANTIFIERS or self.word(lead).is_number:
            lead += 1
            if self.word(lead).text in ("that", "every") or self.word(lead - 1).text == "this":
                break
        clause = self.found[-1]
        follows_subject = clause.phrases and clause.phrases[-1].head == self.word(at - 1)
        if lead == at and (follows_subject or self.word(at - 1).text in _AUXILIARIES):
            return at, at
        end = here = lead
        while self._goes_on(here, has_noun=end > lead) or self._lists_adjectives(here, lead):
            word = self.word(here)
            here += 1
            follows_article = lead > at and self.words[lead - 1].text in ("the", "a", "an", "your")
            noun = word.entry.can_be("np") and (follows_article or word.entry.is_usually("np"))
            if word.is_content and noun and (follows_article or not word.entry.is_mostly("ar")):
                end = here
        is_verb = end == lead + 1 and lead > at and self.words[lead - 1].text in ("this", "that")
        return (lead, lead) if is_verb and self.words[lead].entry.can_be("s") else (lead, end)

    def _lists_adjectives(self, at: int, lead: int) -> bool:
        """At the comma of "a clean, dry cloth"."""
        sides = (self.word(at - 1), self.word(at + 1))
        are_adjectives = all(one.is_content and one.entry.is_mostly("ad") for one in sides)
        return (
            at > lead
            and self.word(at).text in (",", "and")
            and are_adjectives
            and at < len(self.words)
        )

    def _goes_on(self, at: int, *, has_noun: bool) -> bool:
        """Whether the word belongs to the phrase before it."""
        word, following, clause = self.word(at), self.word(at + 1), self.found[-1]
        if not word.is_content or self._is_adverb(at):
            return False
        before = self.word(at - 1).entry
        if not has_noun or before.is_mostly("a") or self.word(at - 1).text.endswith("'s"):
            return word.entry.can_be("npadg")
        if before.is_mostly("p") or (before.can_be("p") and not before.can_be("n")):
            return False
        if following.is_content and following.entry.is_mostly("np") and word.entry.can_be("ngd"):
            return True
        if following.text in _AUXILIARIES:
            return word.entry.can_be("np")
        if not clause.phrases and clause.action in _CAUSATIVES and word.entry.can_be("v"):
            return following.is_content and following.entry.is_usually("v")
        if not (clause.verb or clause.phrases) and word.entry.can_be("s"):
            return False
        return word.entry.can_be("np") and not word.entry.is_mostly("ardg") and word.text != "well"
