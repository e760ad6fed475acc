"""Sentences of instructions, which hold units, step numbers, bullets and wrapped lines.

Where a break is in doubt the text is not cut: a model loses less by reading two sentences as one
than by reading half of one.
"""

import re

from clozeplaus.text.words import DETERMINERS, WordKind, word_kind

_GAP = re.compile(r"\s+")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CLOSERS = "\"'”’)]"
_OPENERS = "\"'“‘(["
_STEP_LABEL = r"(?:step\s*)?\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-z])"
_STEP_NUMBER = re.compile(rf"\W*{_STEP_LABEL}\\?\.", re.IGNORECASE)
# The number or bullet with which a step opens, and a task list's box.
STEP_MARKER = re.compile(
    rf"\s*(?:[-*+–—•·‣◦▪●]\s+(?:\[[ x]\]\s+)?|step\s*\d+\b[.):\s–—-]*|{_STEP_LABEL}\\?[.)]\s+)+",
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(
    rf"[-*+–—>#]+\s|[•·‣◦▪●]|{_STEP_LABEL}\\?[.):](?:\s|(?=(?-i:[A-Z_][a-z_])))|step\s*\d",
    re.IGNORECASE,
)
# These lead into the next word, so their stop never ends a sentence.
_LEADING = re.compile(
    r"(?i:e\.?g|i\.?e|vs|cf|viz|approx|appr|ca|incl|esp)|Mr|Mrs|Ms|Dr|Prof|St|Mt|(?:[A-Z]\.)+[A-Z]"
)
# These may end a sentence or not.
_ABBREVIATION = re.compile(
    r"(?:tsp|tbsp|tbs|tbl|oz|fl|lb|pt|qt|pkg|pkt|doz|ft|yd|sq|cu|mm|cm|km|ml|mg|kg|min|sec|hr|wk"
    r"|yr|deg|dia|diam|lg|med|sm|pc|etc|inc|ltd|jr|sr|dept|ave|misc|vol|max)s?|(?:[a-z]\.)+[a-z]",
    re.IGNORECASE,
)
# Words in their own right, which are abbreviations only beside a number: "9 in." and "No. 2".
_UNIT = re.compile(r"in|ins|gal|gals|mi|mo|mos|[a-z]", re.IGNORECASE)
_NUMBER = re.compile(r"\W*(?:[\d½¼¾⅓⅔⅛].*|one|two|three|four|five|six|half|sq\.|cu\.)", re.I)
_BEFORE_A_NUMBER = re.compile(r"nos?|figs?|pp?|ch|ext", re.IGNORECASE)
# Words left out. CLAIRE's "(...)" after a finished sentence stands for whole ones.
_OMISSION = re.compile(r"(?:\[ ?\. ?\. ?\. ?\]|[^.!?\s]\s*\(\.\.\.\))$")
_CONNECTIVES = DETERMINERS - {"this", "that", "her"} | {"and", "or", "of", "to", "with", "from"}
# How far the rules look on either side of a gap.
_REACH = 60


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space between sentences."""
    spans = []
    start, last = len(text) - len(text.lstrip()), len(text.rstrip())
    for gap in _GAP.finditer(text, start, last):
        before = text[max(start, gap.start() - _REACH) : gap.start()]
        if _ends_sentence(before, gap[0], text[gap.end() : gap.end() + _REACH]):
            spans.append((start, gap.start()))
            start = gap.end()
    return [*spans, (start, last)] if start < last else spans


def _ends_sentence(before: str, gap: str, after: str) -> bool:
    line_breaks = len(_LINE_BREAK.findall(gap))
    if not line_breaks and before[-1] not in ".!?" + _CLOSERS:
        return False
    if _STEP_NUMBER.fullmatch(before):
        return False
    if line_breaks > 1 or (line_breaks and _LIST_MARKER.match(after)):
        return True
    ending = before.rstrip(_CLOSERS + " ")
    if ending.endswith((".", "!", "?")) and not _OMISSION.search(before):
        if _is_abbreviation(ending, after):
            return not _LEADING.fullmatch(_last_word(ending)) and _opens_sentence(after)
        return bool(line_breaks) or not (after[0].islower() or after[0] in "”’)],;:.!?")
    if not line_breaks:
        return False
    unfinished = before[-1] in ",;-" or before.split()[-1].lower() in _CONNECTIVES
    return not unfinished and _opens_sentence(after)


def _is_abbreviation(ending: str, after: str) -> bool:
    if not ending.endswith("."):
        return False
    word, earlier = _last_word(ending), ending.split()[-2:]
    follows_number = any(_NUMBER.fullmatch(one) for one in earlier)
    return bool(
        _LEADING.fullmatch(word)
        or _ABBREVIATION.fullmatch(word)
        or (len(word) == 1 and word.isupper())
        or (_UNIT.fullmatch(word) and follows_number)
        or (_BEFORE_A_NUMBER.fullmatch(word) and after[0].isdigit())
    )


def _last_word(ending: str) -> str:
    """The letters before the final stop: "tsp" of "1tsp." and "e.g" of "(e.g."."""
    return re.split(r"[^A-Za-z.]", ending[:-1])[-1]


def _opens_sentence(text: str) -> bool:
    """Whether the first word has a capital that only the start of a sentence explains."""
    word = re.match(r"[^\W\d_]*", text.lstrip(_OPENERS))
    return bool(word and word[0].istitle() and word_kind(word[0]) is WordKind.COMMON)
