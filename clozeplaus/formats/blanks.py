"""Finding the blank of a sentence that has none of ours: another mark, its end, or its pair."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from clozeplaus.errors import InputError
from clozeplaus.formats.options import ReadOptions
from clozeplaus.items import BLANK
from clozeplaus.text.blanks import BLANK_SPELLINGS

_OTHER_BLANK = re.compile(
    r"[<{(\[](?i:blank|mask|extra_id)_?\d{1,2}[>})\]]|[<{(](?i:blank)[>})]"
    r"|(?<!\w)(?:_?BLANK_?\d{0,2}|_{1,2})(?!\w)"
)
_CLOSERS = "\"'”’»)]"
_STOPS = ".!?,;:"
# A word, with what holds it together as in "don't", "1,000", "$5" and "50%"; or any other mark.
_WORD = (
    r"(?:(?<!\w)[-−+#.](?=\d))?[$€£]?\w+"
    r"(?:(?:['’/°&@-]|(?<=\d)[.,:](?=\d)|\.(?=[a-z]|\w\b))\w+)*(?:[%°]|\+\+)?"
)
_TOKEN = re.compile(rf"{_WORD}|\S")
_ELLIPSIS = re.compile(r"\s*(\.{3,}|…)$")
# No sentence ends like this.
_CUT_OFF = re.compile(
    r"(?<![\w'’-])(?:(?:an?|the)[.!?]?|my|your|his|its|our|their|and|or|but|of|to|with|from|into"
    r"|at|for|than|very|another|every)$|(?:,|\.{3}|…)$"
)


def with_other_blank(sentence: str) -> str:
    """With a lone `_` or `BLANK` respelled as the blank, unless it has one of ours."""
    return sentence if BLANK_SPELLINGS.search(sentence) else _OTHER_BLANK.sub(BLANK, sentence)


def has_blank(sentence: str) -> bool:
    return bool(BLANK_SPELLINGS.search(sentence) or _OTHER_BLANK.search(sentence))


def is_cut_off(sentence: str) -> bool:
    return bool(_CUT_OFF.search(sentence[-20:]))


def is_whole(sentence: str) -> bool:
    return not (has_blank(sentence) or is_cut_off(sentence))


def is_complete(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS).endswith((".", "!", "?")) and not is_cut_off(sentence)


def continued(fragment: str) -> str:
    """With a blank after its last word. It gets no stop that it did not have."""
    words = _ELLIPSIS.sub("", fragment)
    bare = words.rstrip(".!?")
    return f"{bare}{' ' * (bare[-1:] not in '“(')}{BLANK}{words[len(bare) :]}"


def no_blank(options: ReadOptions) -> str:
    return (
        "The text has no blank. Mark the gap with ___, or have it taken to be the last word "
        f"({options.switch('last_word')})."
    )


class LastWords:
    """Gives a blank to each of a file's sentences. The other rows show what an unclear one is."""

    def __init__(self, rows: Sequence[tuple[str, Sequence[str]]], options: ReadOptions) -> None:
        """`rows` has the sentence and the fillers of each row that has no blank."""
        self._options = options
        self._fillers: dict[str, list[str]] = defaultdict(list)
        for sentence, fillers in rows:
            self._fillers[sentence] += fillers
        whole = [bool(places(one, fillers)) for one, fillers in self._fillers.items() if fillers]
        self._are_whole = 2 * sum(whole) > len(whole)
        self._are_fragments = any(is_cut_off(one) for one, fillers in rows if not fillers)

    def blanked(self, sentence: str, fillers: Sequence[str]) -> tuple[str, list[str]]:
        """The sentence with a blank, and its fillers as they read in it."""
        if not fillers:
            return self._without_fillers(sentence)
        if not self._options.last_word:
            raise InputError(no_blank(self._options))
        place = self._place(sentence, fillers)
        blanked = _blank_at(sentence, place) if place else continued(sentence)
        standing = sentence[slice(*place)] if place else ""
        stop = re.match(rf"[{_CLOSERS[:-1]}\]]*([{_STOPS}]?)", blanked.partition(BLANK)[2])
        words = [one.removesuffix(stop[1] if stop else "") or one for one in fillers]
        # Some sets write their targets in capitals.
        if standing.islower() and standing.upper() in self._bare(sentence):
            words = [one.lower() if one.isupper() else one for one in words]
        if standing.lower() in map(str.lower, words) and standing not in words:
            words = [standing if one.lower() == standing.lower() else one for one in words]
        return blanked, words

    def _bare(self, sentence: str) -> set[str]:
        return {one.rstrip(_STOPS) for one in self._fillers[sentence]}

    def _place(self, sentence: str, fillers: Sequence[str]) -> tuple[int, int] | None:
        """Where a filler stands. None for a fragment, which its fillers go on from."""
        spans = places(sentence, fillers) or places(sentence, self._fillers[sentence])
        last = [one for one in spans if not re.search(r"\w|\.{3}|…", sentence[one[1] :])]
        if last:
            return last[0]
        holds_its_filler = spans and self._are_whole and not is_cut_off(sentence)
        if not (is_complete(sentence) or holds_its_filler):
            return None
        if len(spans) != 1:
            where = "fillers stand in several places" if spans else "none of its fillers stands"
            raise InputError(f"The sentence is complete, and {where} in it. Mark the gap with ___.")
        return spans[0]

    def _without_fillers(self, sentence: str) -> tuple[str, list[str]]:
        options = self._options
        is_fragment = is_cut_off(sentence) or (
            options.own_word
            and not is_complete(sentence)
            and (self._are_fragments or not options.last_word)
        )
        if is_fragment and options.own_word:
            return continued(sentence), []
        if is_fragment:
            raise InputError(
                "This breaks off, so its last word is no filler. Give it fillers, or use it in a "
                f"study whose raters write their own word ({options.switch('own_word')})."
            )
        words = list(re.finditer(_WORD, sentence))
        if not (words and options.last_word):
            raise InputError(no_blank(options))
        return _blank_at(sentence, words[-1].span()), [words[-1][0]]


def _blank_at(sentence: str, place: tuple[int, int]) -> str:
    return sentence[: place[0]] + BLANK + sentence[place[1] :]


def places(sentence: str, fillers: Sequence[str]) -> list[tuple[int, int]]:
    """Where fillers stand as whole words, in any case. Of two that overlap, the longer counts."""
    words = sorted({one.rstrip(_STOPS) for one in fillers} - {""}, key=len, reverse=True)
    lowered, tokens = sentence.lower(), [one.span() for one in _TOKEN.finditer(sentence)]
    ends, spans = {end for _, end in tokens}, [(0, 0)]
    for start, _ in tokens:
        fitting = (start + len(one) for one in words if lowered.startswith(one.lower(), start))
        if start >= spans[-1][1] and (end := next(filter(ends.__contains__, fitting), 0)):
            spans.append((start, end))
    return spans[1:]


def differing(sentences: Sequence[str]) -> tuple[str, list[str]]:
    """The text that they share, with a blank from the first to the last word that differs.

    Also each one's stretch. Where one only adds words, the stretch takes in a shared word.
    """
    tokens = [[one.span() for one in _TOKEN.finditer(sentence)] for sentence in sentences]
    starts = set.intersection(*({start for start, _ in own} for own in tokens))
    tails = set.intersection(*({own[-1][1] - end for _, end in own} for own in tokens))
    start = max(one for one in starts if one <= _shared(sentences))
    longest = min(_shared([one[::-1] for one in sentences]), min(map(len, sentences)) - start - 1)
    tail = max(one for one in tails if one <= longest)
    frame = _blank_at(sentences[0], (start, len(sentences[0]) - tail))
    return frame, [one[start : len(one) - tail] for one in sentences]


def _shared(texts: Sequence[str]) -> int:
    """How many characters all start with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))))
