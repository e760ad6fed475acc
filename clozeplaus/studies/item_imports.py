"""Adding items to a study: what is new, what it has, and what looks like a correction."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher, get_close_matches
from enum import StrEnum

from clozeplaus.datasets import claire
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile
from clozeplaus.formats.rows import listed
from clozeplaus.items import Item
from clozeplaus.preparation import touching_note
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import item_imports, items
from clozeplaus.store.corrections import wording_changes
from clozeplaus.store.keys import fingerprint
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.studies import data, manage

# Of the sentences' likeness, from 0 to 1, plus half the share of the fillers that are the same.
_ALIKE, _VERY_ALIKE = 0.9, 1.15
_FEW_CORRECTIONS = 3


class OnCorrection(StrEnum):
    """What to do with an item that has the id of a stored one and nearly its text."""

    KEEP_RATINGS = "keep-ratings"
    RATE_AGAIN = "rate-again"
    ADD = "add"
    SKIP = "skip"


@dataclass(frozen=True)
class Offer:
    """Items to add, with gold on the study's scale. Only a file's ids can name stored items."""

    items: Sequence[Item]
    notes: Sequence[str] = ()
    from_file: bool = False
    has_ids: bool = False

    def without(self, ids: Collection[str]) -> "Offer":
        if unknown := sorted(set(ids) - {one.id for one in self.items}):
            raise InputError(f"No item to add has the id {listed(unknown)}. Check the ids.")
        kept = [one for one in self.items if one.id not in ids]
        dropped = len(self.items) - len(kept)
        notes = [f"Items left out at your request: {dropped:,}."] if dropped else []
        return replace(self, items=kept, notes=[*self.notes, *notes])


@dataclass(frozen=True)
class Change:
    stored: StoredItem
    item: Item

    @property
    def lines(self) -> tuple[str, ...]:
        return wording_changes(self.stored.item, self.item)


@dataclass(frozen=True)
class ItemPlan:
    """Each offered item is in one of `new`, `corrections`, `updates` and `known`.

    An update has the stored text and fillers, but other gold scores, kind or extra columns.
    """

    study: Study
    checks: bool
    new: list[Item]
    corrections: list[Change]
    updates: list[Change]
    known: int
    notes: list[str]

    @property
    def is_another_list(self) -> bool:
        """Whether the `corrections` look more like another condition that reuses the ids.

        Such a file has other fillers throughout, or changes most of the items that it shares with
        the study.
        """
        kept_fillers = any(_has_like_fillers(one) for one in self.corrections)
        unchanged = self.known + len(self.updates)
        return not kept_fillers or len(self.corrections) > max(unchanged, _FEW_CORRECTIONS)

    def summary(self, choice: OnCorrection) -> str:
        corrections = len(self.corrections)
        added = len(self.new) + (corrections if choice is OnCorrection.ADD else 0)
        gold = [one.stored for one in self.updates if _has_other_gold(one)]
        replaced = sum(any(value is not None for value in one.gold) for one in gold)
        others = {
            "Corrected, keeping their ratings": corrections * (choice is OnCorrection.KEEP_RATINGS),
            "Corrected, to be rated again": corrections * (choice is OnCorrection.RATE_AGAIN),
            "Corrections left out": corrections * (choice is OnCorrection.SKIP),
            "Given gold scores": len(gold) - replaced,
            "Gold scores replaced": replaced,
            "Kind or extra columns updated": sum(map(_has_other_details, self.updates)),
            "Already in the study": self.known,
        }
        parts = [f"{what}: {count:,}." for what, count in others.items() if count]
        return " ".join([f"{'Check items' if self.checks else 'Items'} added: {added:,}.", *parts])


def of_file(found: ItemFile) -> Offer:
    return Offer(found.items, found.notes, from_file=True, has_ids=found.has_ids)


def rescaled(offered: Sequence[Item], scale: RatingScale) -> Offer:
    """Of items whose gold scores are from 1 to 5, as CLAIRE's are."""
    return Offer([replace(one, gold=tuple(map(scale.from_five, one.gold))) for one in offered])


def claire_sample(split: str, count: int, seed: int = 0) -> list[Item]:
    """With gold scores. For one seed, a larger sample holds every smaller one."""
    every = [labelled.item for labelled in claire.load(split)]
    random.Random(seed).shuffle(every)
    return every[:count]


def plan(study: str, offer: Offer, *, checks: bool = False) -> ItemPlan:
    """What adding would do. Nothing is written."""
    found = manage.find(study)
    if checks and (unanswered := [item.id for item in offer.items if not item.gold]):
        raise InputError(
            f"A check item needs a known answer for each filler. These have none: "
            f"{listed(unanswered, 8)}. Add a “gold” column with ratings on the scale {found.scale}."
        )
    stored = items.of_study(found.id)
    by_text: dict[str, list[StoredItem]] = defaultdict(list)
    for one in stored:
        by_text[fingerprint(one.item)].append(one)
    distinct = map(items.distinct, offer.items)
    offered = {(fingerprint(item), item.id): item for item in distinct}
    texts = {text for text, _ in offered}
    correctable = _by_id([one for text in by_text.keys() - texts for one in by_text[text]], stored)
    corrections: dict[int, Change] = {}
    new, updates, same = [], {}, []
    for (text, _), item in offered.items():
        if text in by_text:
            own = min(by_text[text], key=lambda one: (one.retired, one.item.id != item.id))
            same.append(own)
            change = Change(own, item)
            is_open = offer.from_file and own.replaced_by is None and own.is_check == checks
            if is_open and (_has_other_gold(change) or _has_other_details(change)):
                updates[own.id] = change
            continue
        with_id = [one for one in correctable[checks, item.id] if one.id not in corrections]
        if earlier := _corrected_by(item, with_id, offer):
            corrections[earlier.id] = Change(earlier, item)
        else:
            new.append(item)
    known = len(offer.items) - len(new) - len(corrections) - len(updates)
    notes = [*offer.notes, *_notes(offer, new, same, stored, checks)]
    return ItemPlan(found, checks, new, [*corrections.values()], [*updates.values()], known, notes)


def apply(planned: ItemPlan, choice: OnCorrection) -> str:
    """All or none. Returns the plan's summary."""
    new, changes = list(planned.new), list(planned.updates)
    if choice is OnCorrection.ADD:
        new += [one.item for one in planned.corrections]
    elif choice is not OnCorrection.SKIP:
        changes += planned.corrections
    item_imports.add(
        planned.study.id,
        new,
        [(one.stored, one.item) for one in changes],
        checks=planned.checks,
        keep_ratings=choice is not OnCorrection.RATE_AGAIN,
    )
    return planned.summary(choice)


def _by_id(
    some: Sequence[StoredItem], every: Sequence[StoredItem]
) -> dict[tuple[bool, str], list[StoredItem]]:
    labels, found = data.unique_ids(every), defaultdict(list)
    for one in sorted(some, key=lambda one: one.id):
        for label in {one.item.id, labels[one.id]} if not one.retired else ():
            found[one.is_check, label].append(one)
    return found


def _corrected_by(item: Item, with_id: Sequence[StoredItem], offer: Offer) -> StoredItem | None:
    """Unrelated files reuse ids, and ids that are only positions say even less."""

    def likeness(one: StoredItem) -> float:
        old, new = one.item.sentence[:1000], item.sentence[:1000]
        fillers = _shared(one.item.fillers, item.fillers)
        if not fillers and _shared(old.split(), new.split()) < 0.4:
            return 0  # spares the slow comparison below
        return SequenceMatcher(None, old, new, autojunk=False).ratio() + fillers / 2

    best = max(with_id, key=likeness, default=None) if offer.from_file else None
    return best if best and likeness(best) >= (_ALIKE if offer.has_ids else _VERY_ALIKE) else None


def _shared(some: Sequence[str], others: Sequence[str]) -> float:
    return len(set(some) & set(others)) / max(len(some), len(others))


def _has_like_fillers(change: Change) -> bool:
    """Whether any filler is a stored one, or a respelling of one."""
    stored = change.stored.item.fillers
    return any(get_close_matches(one, stored, cutoff=0.7) for one in change.item.fillers)


def _has_other_gold(change: Change) -> bool:
    stored = dict(zip(change.stored.item.fillers, change.stored.gold, strict=True))
    given = zip(change.item.fillers, change.item.gold, strict=False)
    return any(stored[filler] != value for filler, value in given)


def _has_other_details(change: Change) -> bool:
    old, new = change.stored.item, change.item
    before, after = (
        {text: item.columns_of(at) for at, text in enumerate(item.fillers)} for item in (old, new)
    )
    return new.kind not in ("", old.kind) or (any(after.values()) and before != after)


def _notes(
    offer: Offer,
    new: Sequence[Item],
    same: Sequence[StoredItem],
    stored: Sequence[StoredItem],
    checks: bool,
) -> Iterator[str]:
    taken = {one.item.id for one in stored if one.is_check == checks}
    firsts: dict[str, Item] = {}
    role = "ordinary items" if checks else "check items"
    ids = {
        "New items whose id another item has, so that ~1 and ~2 tell them apart": [
            one.id for one in new if one.id in taken
        ],
        "In the study but retired or corrected since, and left so": [
            one.item.id for one in same if one.retired
        ],
        f"In the study as {role}, and left so": [
            one.item.id for one in same if one.is_check != checks
        ],
        "New items with the same text and fillers as an earlier one, added all the same": [
            one.id for one in new if firsts.setdefault(fingerprint(one), one) is not one
        ],
        "Items with a repeated filler, which is rated once": [
            one.id for one in offer.items if len(set(one.fillers)) < len(one.fillers)
        ],
        "Items whose blank touches a word, where a space may be missing": [
            one.id for one in new if touching_note(one.sentence)
        ],
    }
    return (f"{what}: {listed(which, 8)}." for what, which in ids.items() if which)
