"""Which of a study's fillers a file means. Ratings, scores, gold and corrections all ask here.

A row fits a filler only if all that it says is true of one wording that the item has or had. It
then means the filler that its rater saw: the stored one if that was only respelled since, or else
the one that was set aside with that wording.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise

from clozeplaus.formats.blanks import with_other_blank
from clozeplaus.formats.rows import Mention, all_quoted, quoted
from clozeplaus.items import BLANK, TEXT_FIELDS, Item
from clozeplaus.names import name_key
from clozeplaus.store import items as stored_items
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.wordings import Wording, fingerprint, successors
from clozeplaus.text.blanks import BLANK_SPELLINGS

_WORD = re.compile(rf"{BLANK}|[^\W_]+")


class Unmatched(Exception):
    """`field` is the part of the row to look at."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


@dataclass(frozen=True, eq=False)
class Version:
    """One wording of `owner`. `places` has the stored item and position of each of its fillers.

    `ended_at` is None for the present wording.
    """

    owner: StoredItem
    item: Item
    edition: int
    ended_at: datetime | None = None
    places: dict[str, tuple[StoredItem, int]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Place:
    """A stored filler, reached by the `text` that it has in one `version`."""

    version: Version
    text: str

    @property
    def stored(self) -> StoredItem:
        return self.version.places[self.text][0]

    @property
    def filler_id(self) -> int:
        return self.stored.filler_ids[self.version.places[self.text][1]]

    @property
    def filler(self) -> str:
        return self.stored.item.fillers[self.version.places[self.text][1]]

    @property
    def is_respelled(self) -> bool:
        """Whether the stored filler has had a correction since this version."""
        return self.version.ended_at is not None and self.stored.replaced_by is None


class Matcher:
    """`absent` items are matched as if the study had them. Their ids and fillers' are negative."""

    def __init__(self, study: Study, absent: Sequence[Item] = ()) -> None:
        stored, self._wordings = stored_items.with_wordings(study.id)
        self.stored = stored
        self.absent = list(_as_if_stored(absent))
        every = [*stored, *self.absent]
        self.labels = stored_items.numbered([(one.id, one.is_check, one.item.id) for one in every])
        copies = {(one.replaced_by, one.edition): one for one in stored if one.replaced_by}
        self._versions = {
            one.id: _versions(one, self._wordings.get(one.id, ()), copies)
            for one in every
            if one.replaced_by is None
        }
        self._by_id: dict[str, list[Version]] = defaultdict(list)
        for one in every:
            own = self._versions[one.replaced_by or one.id]
            if one.replaced_by:
                own = [Version(own[0].owner, one.item, one.edition, own[-1].ended_at, _own(one))]
            for label in {one.item.id, self.labels[one.id]}:
                self._by_id[label] += own
        self._located: dict[Mention, list[Place]] = {}

    def locate(self, mention: Mention) -> list[Place]:
        """The one filler that is meant, or `Unmatched`.

        If the item was rated again and the row fits several of its wordings, there is a place for
        each, the newest first.
        """
        if mention not in self._located:
            meant, item = mention, mention.item
            if item not in self._by_id and not mention.sentence and _key(item) in self._by_text:
                meant = replace(mention, item="", sentence=item)  # a column `item` of sentences
            self._located[mention] = self._one_filler(self._fitting(meant))
        return self._located[mention]

    def fitting(self, mention: Mention) -> list[tuple[str, str]]:
        """The item's label and the text of every filler that fits, as a survey's heading would."""
        try:
            places = _preferred(self._fitting(mention))
        except Unmatched:
            return []
        return list(dict.fromkeys((self.labels[one.stored.id], one.filler) for one in places))

    def in_order(self) -> list[tuple[str, str]]:
        in_use = (one for one in self.stored if not one.retired and not one.is_check)
        return [(self.labels[one.id], text) for one in in_use for text in one.item.fillers]

    def named(self, label: str) -> list[StoredItem]:
        """The items that have this id, or are called so."""
        owners = {one.owner.id: one.owner for one in self._by_id.get(label, ())}
        return [one for one in owners.values() if label in (one.item.id, self.labels[one.id])]

    def worded_as(self, item: Item) -> Version | None:
        """The wording that has exactly this item's texts and fillers."""

        def rank(one: Version) -> tuple[bool, bool, bool]:
            return one.ended_at is not None, one.owner.retired, one.item.id != item.id

        return min(self._by_fingerprint.get(fingerprint(item), ()), key=rank, default=None)

    def with_text_of(self, item: Item) -> list[Version]:
        """The wordings with this item's sentence, and with as much of its context as it has."""
        context = [(name, getattr(item, name)) for name in TEXT_FIELDS]
        found = dict.fromkeys(one.version for one in self._by_text.get(_key(item.sentence), ()))
        return [one for one in found if _has_context(one, context)]

    def is_renumbered(self, place: Place, number: int, numbers: Collection[int]) -> bool:
        """Whether a file with just these `numbers` for the item may count its fillers as they are
        now, and not as they were first listed, and then means another filler by `number`.
        """
        owner = place.version.owner
        first, last = self._listings(owner)
        is_whole = len(last) < len(first) and set(numbers) == set(range(1, len(last) + 1))
        return is_whole and last[number - 1] not in self._spellings(owner, first[number - 1])

    def _fitting(self, mention: Mention) -> list[Place]:
        item, sentence, filler = mention.item, mention.sentence, mention.filler
        if item and item not in self._by_id:
            cause = f"The study has no item {quoted(item)}. Mend the id, or add the items first."
            raise Unmatched("item", cause)
        if sentence:
            found = self._with_sentence(item, sentence)
        elif item:
            found = [Place(one, text) for one in self._by_id[item] for text in one.places]
        else:
            found = self._by_filler.get(name_key(filler), [])
        if not found:
            raise Unmatched("filler", "The study has no such filler. Mend the row.")
        owner = found[0].version.owner
        label = quoted(self.labels[owner.id])
        if not (found := [one for one in found if _has_context(one.version, mention.context)]):
            cause = f"Item {label} never had this title, section and neighbouring text."
            raise Unmatched("sentence", f"{cause} Mend the row, or add it as an item first.")
        if filler and not (found := _with_filler(found, filler)):
            cause = f"Item {label} has no filler {quoted(filler)}"
            raise Unmatched("filler", f"{cause}. It has {all_quoted(owner.item.fillers)}.")
        if (number := mention.number) and not (
            found := [one for one in found if one.text in self._numbered(one.version.owner, number)]
        ):
            cause = f"Item {label} has no filler number {number}"
            raise Unmatched("filler", f"{cause} that fits. Give the fillers by their text.")
        return found

    def _with_sentence(self, item: str, sentence: str) -> list[Place]:
        by_text = self._by_text.get(_key(sentence), [])
        if found := [one for one in by_text if not item or self._is_of(item, one)]:
            # Case and punctuation matter only where they tell two fillers apart.
            return [one for one in found if one.version.item.filled(one.text) == sentence] or found
        if not item:
            cause = f"No item has the sentence {quoted(sentence)}. Mend it, or add the items first."
        elif by_text:
            other = quoted(self.labels[by_text[0].version.owner.id])
            cause = f"This is the sentence of item {other}, but the id says {quoted(item)}. Mend "
            cause += "one of them."
        else:
            own = quoted(self._by_id[item][0].item.sentence)
            cause = f"Item {quoted(item)} has another sentence: {own}. Mend the row or, if the ids "
            cause += "are right, have this column ignored."
        raise Unmatched("sentence", cause)

    def _is_of(self, label: str, place: Place) -> bool:
        own = place.version
        named = (one for one in self._by_id[label] if place.text in one.places)
        return any(one.owner is own.owner and one.edition == own.edition for one in named)

    def _one_filler(self, found: list[Place]) -> list[Place]:
        owners = {one.version.owner.id: one.version.owner for one in _preferred(found)}
        if len(owners) > 1:
            choices = " or ".join(
                f"{quoted(self.labels[one.id])} for {quoted(one.item.sentence)}"
                for one in list(owners.values())[:5]
            )
            raise Unmatched("item", f"Several items fit this row. Write the id {choices}.")
        own = [one for one in found if one.version.owner.id in owners]
        if len({one.version for one in own}) < len(own):
            raise Unmatched("filler", "This does not say which filler is meant. Fill it in.")
        newest: dict[int, Place] = {}
        for one in sorted(own, key=lambda one: -one.version.edition):
            newest.setdefault(one.filler_id, one)
        return list(newest.values())

    def _listings(self, owner: StoredItem) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The fillers as the lead listed them first, repeats included, and last."""
        if earlier := self._wordings.get(owner.id):
            return earlier[0].item.fillers, earlier[-1].relisted
        return owner.item.fillers, owner.item.fillers

    def _numbered(self, owner: StoredItem, number: int) -> set[str]:
        """The spellings of the filler that was first listed at this place, or was added there."""
        first, last = self._listings(owner)
        if number <= len(first):
            return self._spellings(owner, first[number - 1])
        known = {text for one in first for text in self._spellings(owner, one)}
        return set(last[number - 1 : number]) - known

    def _spellings(self, owner: StoredItem, first: str) -> set[str]:
        found, versions = {first}, self._versions[owner.id][::-1]
        for old, new in pairwise(versions):
            found |= {text for was, text in successors(old.item, new.item).items() if was in found}
        return found

    def _every_version(self) -> Iterator[Version]:
        return (one for versions in self._versions.values() for one in versions)

    @cached_property
    def _by_text(self) -> dict[str, list[Place]]:
        """By the sentence with its blank, alone or between its neighbours, or with a filler."""
        found: dict[str, list[Place]] = defaultdict(list)
        for version in self._every_version():
            item, places = version.item, [Place(version, text) for text in version.places]
            step = f"{item.previous} {item.sentence} {item.following}"
            for key in {_key(item.sentence), _key(step)}:
                found[key] += places
            for place in places:
                found[_key(item.filled(place.text))].append(place)
        found.pop("", None)
        return dict(found)

    @cached_property
    def _by_filler(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = defaultdict(list)
        for version in self._every_version():
            for text in version.places:
                found[name_key(text)].append(Place(version, text))
        return dict(found)

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[Version]]:
        found: dict[str, list[Version]] = defaultdict(list)
        for version in self._every_version():
            found[fingerprint(version.item)].append(version)
        return dict(found)


def _as_if_stored(absent: Sequence[Item]) -> Iterator[StoredItem]:
    last = 0
    for number, item in enumerate(map(stored_items.distinct, absent), 1):
        ids = tuple(range(last - 1, last - 1 - len(item.fillers), -1))
        last -= len(ids)
        yield StoredItem(-number, item, ids, (None,) * len(ids), is_check=False)


def _versions(
    owner: StoredItem, earlier: Sequence[Wording], copies: dict[tuple[int, int], StoredItem]
) -> list[Version]:
    """Newest first. Each earlier filler was carried over to the next wording, or was set aside."""
    found = [Version(owner, owner.item, owner.edition, None, _own(owner))]
    for wording in reversed(earlier):
        if wording.edition:  # the others only list the first wording's fillers with repeats
            later, copy = found[-1].places, copies.get((owner.id, wording.edition))
            places = {was: later[text] for was, text in wording.kept.items() if text in later}
            places |= _own(copy) if copy else {}
            found.append(Version(owner, wording.item, wording.edition, wording.ended_at, places))
    return found


def _own(stored: StoredItem) -> dict[str, tuple[StoredItem, int]]:
    return {text: (stored, at) for at, text in enumerate(stored.item.fillers)}


def _has_context(version: Version, context: Sequence[tuple[str, str]]) -> bool:
    own = ((getattr(version.item, name), text) for name, text in context if text)
    return all(stored == text or _key(stored) == _key(text) for stored, text in own)


def _with_filler(places: list[Place], filler: str) -> list[Place]:
    """Case and spacing matter only where they tell two fillers apart."""
    exact = [one for one in places if one.text == filler]
    return exact or [one for one in places if name_key(one.text) == name_key(filler)]


def _preferred(places: list[Place]) -> list[Place]:
    """Fillers in use come before check items' and retired ones, and a present wording first."""

    def rank(place: Place) -> tuple[bool, bool, bool]:
        return place.stored.retired, place.stored.is_check, place.version.ended_at is not None

    best = min(map(rank, places), default=None)
    return [one for one in places if rank(one) == best]


def _key(sentence: str) -> str:
    """The words and the blank, however that is spelled."""
    respelled = BLANK_SPELLINGS.sub(f" {BLANK} ", with_other_blank(sentence))
    return " ".join(_WORD.findall(name_key(respelled)))
