"""Which of a study's fillers a file means, by an item's id, its sentence, or a survey's heading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from difflib import SequenceMatcher
from functools import cached_property

from clozeplaus.formats.blanks import with_other_blank
from clozeplaus.formats.rows import listed, quoted
from clozeplaus.items import BLANK, BLANK_SPELLINGS
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import StoredItem
from clozeplaus.studies import data

_WORD = re.compile(rf"{BLANK}|[^\W_]+")
_JOINT = re.compile(r"\s+-\s+|\s*[:|/\[]\s*|[_.\- ]")
_SAME_SENTENCE_REWORDED = 0.6
_LONGEST_HEADING = 2_000
_SECOND = timedelta(seconds=1)  # an export cuts its times to this


class Unmatched(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


@dataclass(frozen=True)
class Located:
    """`reworded` says that the file has the item as it was before a correction."""

    stored: StoredItem
    position: int
    reworded: bool = False

    @property
    def filler_id(self) -> int:
        return self.stored.filler_ids[self.position]

    @property
    def filler(self) -> str:
        return self.stored.item.fillers[self.position]


class FillerIndex:
    def __init__(self, stored: Sequence[StoredItem]) -> None:
        self._stored, self.labels = stored, data.unique_ids(stored)
        self._by_id: dict[str, list[StoredItem]] = defaultdict(list)
        self._earlier: dict[int, list[StoredItem]] = defaultdict(list)
        self._located: dict[tuple[str, str, str], Located] = {}
        for one in stored:
            for label in {one.item.id, self.labels[one.id]}:
                self._by_id[label].append(one)
            if one.replaced_by is not None:
                self._earlier[one.replaced_by].append(one)

    def locate(self, item: str, sentence: str, filler: str) -> Located:
        """Any of the three may be empty, as long as the others settle it."""
        key = item, sentence, filler
        if key not in self._located:
            self._located[key] = self._locate(*key)
        return self._located[key]

    def as_rated(
        self, place: Located, time: datetime, set_aside: Mapping[int, datetime]
    ) -> Located:
        """The filler in the earlier wording that was in use at `time`, if there is one.

        A correction of the context or of another filler leaves the same sentence on both.
        """
        for earlier in self._earlier.get(place.stored.id, ()):
            if (
                time + _SECOND <= set_aside[earlier.id].replace(tzinfo=UTC)
                and earlier.item.sentence == place.stored.item.sentence
                and place.filler in earlier.item.fillers
            ):
                return Located(earlier, earlier.item.fillers.index(place.filler))
        return place

    def identify(self, heading: str) -> tuple[str, str] | None:
        """The id and filler that a column is about: `tea:leaves`, `tea_1`, `SENTENCE - leaves`."""
        for found in self._readings(heading.strip()[-_LONGEST_HEADING:]):
            if len(found := _preferred(found)) == 1:
                return self.labels[found[0].stored.id], found[0].filler
        return None

    def _locate(self, item: str, sentence: str, filler: str) -> Located:
        if item and item not in self._by_id and not sentence and _key(item) in self._by_text:
            item, sentence = "", item
        if item and item not in self._by_id:
            cause = f"The study has no item {quoted(item)}. Mend the id, or add the items first."
            raise Unmatched("item", cause)
        by_text = self._by_text.get(_key(sentence), []) if sentence else []
        if not item and not by_text:
            cause = f"No item has the sentence {quoted(sentence)}. Mend it, or add the items first."
            raise Unmatched("sentence", cause)
        found = self._of_item(item, sentence, by_text) if item else by_text
        matching = _preferred(_with_filler(found, filler) if filler else found)
        if not matching:
            own = found[0].stored
            cause = f"Item {quoted(self.labels[own.id])} has no filler {quoted(filler)}"
            raise Unmatched("filler", f"{cause}. It has {listed(own.item.fillers)}.")
        if len({one.stored.id for one in matching}) > 1:
            choices = " or ".join(
                f"{quoted(self.labels[one.stored.id])} for {quoted(one.stored.item.sentence)}"
                for one in matching[:5]
            )
            raise Unmatched("item", f"Several items fit this row. Write the id {choices}.")
        if len(matching) > 1:
            raise Unmatched("filler", "This does not say which filler was rated. Fill it in.")
        return matching[0]

    def _of_item(self, item: str, sentence: str, by_text: list[Located]) -> list[Located]:
        named = self._by_id[item]
        named = [*named, *(earlier for one in named for earlier in self._earlier[one.id])]
        if not sentence:
            return [place for one in named for place in _places(one)]
        if both := [one for one in by_text if any(one.stored is own for own in named)]:
            return both
        if by_text:
            other = quoted(self.labels[by_text[0].stored.id])
            cause = f"This is the sentence of item {other}, but the id says {quoted(item)}."
            raise Unmatched("sentence", f"{cause} Mend one of them.")
        if corrected := [one for one in named if one.edition > 1 and _is_like(one, sentence)]:
            return [place for one in corrected for place in _places(one, reworded=True)]
        raise Unmatched(
            "sentence",
            f"Item {quoted(item)} has another sentence: {quoted(named[0].item.sentence)}. Mend the "
            "row or, if the ids are right, ignore this column (`--column ignore=…`).",
        )

    def _readings(self, heading: str) -> Iterator[list[Located]]:
        """What the heading may mean, the likeliest first."""
        for joint in list(_JOINT.finditer(heading))[::-1][:40]:
            start, filler = heading[: joint.start()], heading[joint.end() :]
            filler = filler.removesuffix("]") if "[" in joint[0] else filler
            places = [place for one in self._by_id.get(start, ()) for place in _places(one)]
            yield _with_filler(places or self._ending_in_a_sentence(start), filler)
            if filler.isdecimal():
                yield [one for one in places if str(one.position + 1) == filler]
        yield [place for one in self._by_id.get(heading, ()) for place in _places(one)]
        yield self._ending_in_a_sentence(heading)
        yield self._by_filler.get(name_key(heading), [])

    def _ending_in_a_sentence(self, text: str) -> list[Located]:
        """A survey's question may stand before the sentence."""
        starts = [0, *(gap.end() for gap in re.finditer(r"[.?!:]\s+|\n| - ", text))]
        keys = (_key(text[start:]) for start in starts)
        return next((self._by_text[key] for key in keys if key in self._by_text), [])

    @cached_property
    def _by_text(self) -> dict[str, list[Located]]:
        """By the sentence with its blank, alone or between its neighbours, or with a filler."""
        found: dict[str, list[Located]] = defaultdict(list)
        for one in self._stored:
            item, places = one.item, _places(one)
            sentence = _key(item.sentence)
            for key in {sentence, _key(f"{item.previous} {item.sentence} {item.following}")}:
                found[key] += places
            for place in places:
                found[sentence.replace(BLANK, _key(place.filler))].append(place)
        found.pop("", None)
        return dict(found)

    @cached_property
    def _by_filler(self) -> dict[str, list[Located]]:
        found: dict[str, list[Located]] = defaultdict(list)
        for one in self._stored:
            for place in _places(one):
                found[name_key(place.filler)].append(place)
        return dict(found)


def _places(stored: StoredItem, *, reworded: bool = False) -> list[Located]:
    return [Located(stored, position, reworded) for position in range(len(stored.filler_ids))]


def _with_filler(places: list[Located], filler: str) -> list[Located]:
    """Case and spacing matter only where they tell two fillers apart."""
    exact = [one for one in places if one.filler == filler]
    return exact or [one for one in places if name_key(one.filler) == name_key(filler)]


def _preferred(places: list[Located]) -> list[Located]:
    """Items in use come before check items, and those before retired ones."""

    def rank(place: Located) -> tuple[bool, bool]:
        return place.stored.retired, place.stored.is_check

    best = min(map(rank, places), default=None)
    return [one for one in places if rank(one) == best]


def _is_like(stored: StoredItem, sentence: str) -> bool:
    words = _key(stored.item.sentence), _key(sentence)
    return SequenceMatcher(None, *words).ratio() >= _SAME_SENTENCE_REWORDED


def _key(sentence: str) -> str:
    """The words and the blank, however that is spelled."""
    respelled = BLANK_SPELLINGS.sub(f" {BLANK} ", with_other_blank(sentence))
    return " ".join(_WORD.findall(name_key(respelled)))
