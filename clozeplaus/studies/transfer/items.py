"""Adding items to a study: what is new, what it has, and what looks like a correction."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import StrEnum
from pathlib import Path

from clozeplaus.datasets import claire
from clozeplaus.errors import InputError
from clozeplaus.formats.items import ItemFile, read_item_file
from clozeplaus.formats.options import DEFAULT_OPTIONS, IGNORE, ReadOptions
from clozeplaus.formats.ratings import read_rating_file
from clozeplaus.formats.rows import OtherScale, all_quoted
from clozeplaus.items import MAX_FILLERS, Item
from clozeplaus.preparation import touching_note
from clozeplaus.rating_scale import FIVE_POINTS, RatingScale
from clozeplaus.store import corrections, items, wordings
from clozeplaus.store.corrections import Details
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.wordings import fingerprint
from clozeplaus.studies import manage
from clozeplaus.studies.matching import Matcher, Version
from clozeplaus.studies.transfer import ratings

# Of the sentences' likeness, from 0 to 1, plus half the share of the fillers that are the same.
# It decides only whether a correction is offered.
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
    """Items to add, with gold on `scale`. Only a `file` can change stored items.

    `source` and `name` are the file's, for reading the ratings that it may hold too.
    """

    items: Sequence[Item]
    scale: RatingScale
    file: ItemFile | None = None
    source: Path | bytes = b""
    name: str = ""

    @property
    def has_ratings(self) -> bool:
        return bool(self.file and self.file.rating_options)

    @property
    def may_lack_fillers(self) -> bool:
        """A table of ratings holds only the fillers that were rated, but a pair is whole."""
        return bool(self.file and self.file.rating_options and not self.file.rating_options.pairs)

    @property
    def brings_ratings(self) -> bool:
        """By default. A study's export is as often a list of items for new raters."""
        return bool(self.has_ratings and self.file and not self.file.is_export)


@dataclass(frozen=True)
class Change:
    stored: StoredItem
    item: Item

    @property
    def lines(self) -> tuple[str, ...]:
        details = ("gold scores, kind or extra columns",)
        return wordings.differences(self.stored.item, self.item) or details

    @property
    def can_keep_ratings(self) -> bool:
        return wordings.is_typo_fix(self.stored.item.sentence, self.item.sentence)


@dataclass(frozen=True)
class Choices:
    """`undo` applies a plan's `undoing`. `ratings` brings along those that the file holds."""

    corrections: OnCorrection = OnCorrection.SKIP
    undo: bool = False
    ratings: bool = False


@dataclass
class Plan:
    """What adding an offer would do, by the kind of each offered item.

    An update gives a stored item other gold scores, kind or extra columns. An offer that
    `may_lack_fillers` never corrects an item, but may make it `grow`. The changes in `undoing`
    would put back a wording or details that the item had before.
    """

    study: Study
    offer: Offer
    checks: bool
    new: list[Item] = field(default_factory=list)
    corrections: list[Change] = field(default_factory=list)
    updates: list[Change] = field(default_factory=list)
    grown: list[Change] = field(default_factory=list)
    undoing: list[Change] = field(default_factory=list)
    dropped: list[Item] = field(default_factory=list)
    known: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def is_another_list(self) -> bool:
        """Whether the `corrections` look more like another condition that reuses the ids.

        Such a file has other fillers throughout, or changes most of the items that it shares with
        the study.
        """
        stay = any(wordings.successors(one.stored.item, one.item) for one in self.corrections)
        unchanged = self.known + len(self.updates) + len(self.undoing)
        return not stay or len(self.corrections) > max(unchanged, _FEW_CORRECTIONS)

    def without(self, dropped: Collection[Item]) -> "Plan":
        """Without some of the `new` items."""
        gone = set(dropped)
        new = [one for one in self.new if one not in gone]
        return replace(self, new=new, dropped=[*self.dropped, *dropped])

    def added(self, choices: Choices) -> list[Item]:
        more = self.corrections if choices.corrections is OnCorrection.ADD else []
        return [*self.new, *(one.item for one in more)]

    def reworded(self, choices: Choices) -> list[tuple[Change, bool]]:
        """Each correction that is made, and whether it keeps the ratings of what it respells."""
        keep = choices.corrections is not OnCorrection.RATE_AGAIN
        made = choices.corrections in (OnCorrection.KEEP_RATINGS, OnCorrection.RATE_AGAIN)
        changes = [*self.corrections * made, *self.undoing * choices.undo]
        return [(one, keep and one.can_keep_ratings) for one in changes]

    def summary(self, choices: Choices) -> str:
        keeps = [keep for _, keep in self.reworded(choices)]
        states = [
            (Details.of(one.stored), Details.of(one.stored, one.item)) for one in self.updates
        ]
        gold = [set(old.gold) != {None} for old, new in states if old.gold != new.gold]
        others = {
            "Corrected, keeping their ratings": sum(keeps),
            "Corrected, to be rated again": len(keeps) - sum(keeps),
            "Corrections left out": len(self.corrections) * (choices.corrections == "skip"),
            "Changed since this file, and left so": len(self.undoing) * (not choices.undo),
            "Given more fillers": len(self.grown),
            "Given gold scores": len(gold) - sum(gold),
            "Gold scores replaced": sum(gold),
            "Kind or extra columns updated": sum(
                (old.kind, old.columns) != (new.kind, new.columns) for old, new in states
            ),
            "Already in the study": self.known,
            "Left out by you": len(self.dropped),
        }
        parts = [f"{what}: {count:,}." for what, count in others.items() if count]
        added = f"{'Check items' if self.checks else 'Items'} added: {len(self.added(choices)):,}."
        return " ".join([added, *parts])


def read(
    study: Study, source: Path | bytes, name: str = "", options: ReadOptions = DEFAULT_OPTIONS
) -> Offer:
    """A file's items. `name` is an upload's.

    Published norms have their own scale, which a study takes if it has no items and no scale yet.
    """
    options = replace(options, scale=study.scale, own_word=study.own_word)
    is_fresh = study.scale == FIVE_POINTS and not items.any_in(study.id)
    file = None
    try:
        file = read_item_file(source, name, options)
        if is_fresh and file.rating_options and not file.is_export:
            read_rating_file(source, name, file.rating_options, study=Matcher(study, file.items))
    except OtherScale as error:
        if not (is_fresh and error.scale and (file or options.pairs)):
            raise
        options = replace(options, scale=error.scale)
        file = read_item_file(source, name, options)
    return Offer(file.items, options.scale, file, source, name)


def rescaled(offered: Sequence[Item], scale: RatingScale) -> Offer:
    """Of items whose gold scores are from 1 to 5, as CLAIRE's are."""
    moved = [replace(one, gold=tuple(map(scale.from_five, one.gold))) for one in offered]
    return Offer(moved, scale)


def claire_sample(split: str, count: int, seed: int = 0) -> list[Item]:
    """With gold scores. For one seed, a larger sample holds every smaller one."""
    every = [labelled.item for labelled in claire.load(split)]
    random.Random(seed).shuffle(every)
    return every[:count]


def plan(study: Study, offer: Offer, *, checks: bool = False, drop: Collection[str] = ()) -> Plan:
    """What adding would do, without the items whose ids are in `drop`. Nothing is written."""
    if unknown := sorted(set(drop) - {one.id for one in offer.items}):
        raise InputError(f"No item to add has the id {all_quoted(unknown)}. Check the ids.")
    if checks and (unanswered := [item.id for item in offer.items if not item.gold]):
        raise InputError(
            "A check item needs a known answer for each filler. These have none: "
            f"{all_quoted(unanswered, 8)}. Add a “gold” column on the scale {study.scale}."
        )
    planned, matcher = Plan(study, offer, checks), Matcher(study)
    offered = {(fingerprint(items.distinct(one)), one.id): one for one in offer.items}.values()
    same = {one: matcher.worded_as(items.distinct(one)) for one in offered}
    # A stored item that the file has as it is now is not also corrected by another of its rows.
    taken = {one.owner.id for one in same.values() if one and one.ended_at is None}
    replaced = corrections.replaced_details(study.id)
    planned.known = len(offer.items) - len(offered)
    for item, version in same.items():
        if item.id in drop:
            planned.dropped.append(item)
        elif version:
            _plan_stored(planned, items.distinct(item), version, taken, replaced)
        elif offer.may_lack_fillers and (versions := matcher.with_text_of(item)):
            _plan_rated(planned, item, versions)
        elif offer.file and (stored := _corrected_by(item, matcher, planned, taken)):
            taken.add(stored.id)
            planned.corrections.append(Change(stored, item))
        else:
            planned.new.append(item)
    stored_items = [one.owner for one in same.values() if one]
    planned.notes = [*(offer.file.notes if offer.file else ())]
    planned.notes += _notes(planned, stored_items, matcher.stored)
    return planned


def preview_ratings(planned: Plan, choices: Choices) -> ratings.Report | None:
    """What will become of the file's ratings, if they come along."""
    coming = [*planned.added(choices), *(one.item for one, _ in planned.reworded(choices))]
    for one in planned.grown:
        coming.append(replace(one.item, fillers=one.item.fillers[len(one.stored.filler_ids) :]))
    return _add_ratings(planned, choices, coming, dry_run=True)


def apply(planned: Plan, choices: Choices) -> str:
    """Nothing is written if the items or their ratings have a fault. Returns what was done."""
    preview_ratings(planned, choices)
    study = planned.study
    if planned.offer.scale.points != study.scale.points:
        manage.change(study, scale=planned.offer.scale)
        study = manage.with_id(study.id)
    reworded = [*planned.reworded(choices), *((one, True) for one in planned.grown)]
    corrections.add_and_correct(
        study,
        planned.added(choices),
        [(one.stored, one.item) for one in planned.updates],
        [(one.stored, one.item, keep) for one, keep in reworded],
        checks=planned.checks,
    )
    report = _add_ratings(planned, choices, [], dry_run=False)
    return f"{planned.summary(choices)} {report or ''}".strip()


def _add_ratings(
    planned: Plan, choices: Choices, coming: Sequence[Item], *, dry_run: bool
) -> ratings.Report | None:
    offer = planned.offer
    if not (choices.ratings and offer.file and offer.file.rating_options):
        return None
    skipped = planned.corrections if choices.corrections is OnCorrection.SKIP else []
    kept = {name for one in offer.items for name, _ in (*one.columns, *one.filler_columns)}
    options = offer.file.rating_options
    options = replace(options, columns=(*options.columns, *((IGNORE, name) for name in kept)))
    return ratings.add(
        replace(planned.study, scale=offer.scale),
        *(offer.source, offer.name, options),
        dry_run=dry_run,
        coming=coming,
        dropped=[*planned.dropped, *(one.item for one in skipped)],
    )


def _plan_stored(
    planned: Plan, item: Item, version: Version, taken: set[int], replaced: set[tuple[int, str]]
) -> None:
    """Of an item that the study has in this `version`. Details go to the fillers that stayed."""
    stored, file = version.owner, planned.offer.file
    if not file or file.is_export or stored.is_check != planned.checks:
        planned.known += 1
        return
    places = [version.places.get(text) for text in item.fillers]
    stay = {at: place[1] for at, place in enumerate(places) if place and place[0] is stored}
    fillers = tuple(stored.item.fillers[at] for at in stay.values())
    update = replace(items.with_fillers(item, list(stay)), fillers=fillers)
    before, after = Details.of(stored), Details.of(stored, update)
    is_new = bool(stay or not item.fillers) and before != after
    is_earlier = is_new and (stored.id, after.key) in replaced
    is_present = version.ended_at is None
    if is_new and not is_earlier:
        planned.updates.append(Change(stored, update))
    elif is_earlier if is_present else not (stored.id in taken or stored.retired):
        taken.add(stored.id)
        planned.undoing.append(Change(stored, item))
    else:
        planned.known += 1


def _plan_rated(planned: Plan, item: Item, versions: Sequence[Version]) -> None:
    """Of an item in a table of ratings, whose text the study has or had in these `versions`."""
    named = [one for one in versions if one.item.id == item.id] or versions
    known = {text for one in named for text in one.places}
    missing = [text for text in dict.fromkeys(item.fillers) if text not in known]
    grown = {one.stored.id for one in planned.grown}
    present = (one.owner for one in named if one.ended_at is None and one.item.id == item.id)
    stored = next((one for one in present if not one.is_check and one.id not in grown), None)
    if not missing:
        planned.known += 1
    elif stored and len(stored.filler_ids) + len(missing) <= MAX_FILLERS:
        planned.grown.append(Change(stored, corrections.with_more(stored.item, missing)))
    else:
        planned.new.append(items.with_fillers(item, list(map(item.fillers.index, missing))))


def _corrected_by(
    item: Item, matcher: Matcher, planned: Plan, taken: set[int]
) -> StoredItem | None:
    """Unrelated files reuse ids, and ids that are only positions say even less."""

    def likeness(one: StoredItem) -> float:
        old, new = one.item.sentence[:1000], item.sentence[:1000]
        fillers = _shared(one.item.fillers, item.fillers)
        if not fillers and _shared(old.split(), new.split()) < 0.4:
            return 0  # spares the slow comparison below
        return SequenceMatcher(None, old, new, autojunk=False).ratio() + fillers / 2

    named = (one for one in matcher.named(item.id) if one.id not in taken and not one.retired)
    best = max((one for one in named if one.is_check == planned.checks), key=likeness, default=None)
    has_ids = planned.offer.file and planned.offer.file.has_ids
    return best if best and likeness(best) >= (_ALIKE if has_ids else _VERY_ALIKE) else None


def _shared(some: Sequence[str], others: Sequence[str]) -> float:
    return len(set(some) & set(others)) / max(len(some), len(others), 1)


def _notes(
    planned: Plan, same: Sequence[StoredItem], stored: Sequence[StoredItem]
) -> Iterator[str]:
    offer, checks, new = planned.offer, planned.checks, planned.new
    if offer.scale.points != planned.study.scale.points:
        yield f"The file is on the scale {offer.scale}, which becomes the study’s."
    taken = {one.item.id for one in stored if one.is_check == checks}
    firsts: dict[str, Item] = {}
    role = "ordinary items" if checks else "check items"
    ids = {
        "New items whose id another item has, so that ~1 and ~2 tell them apart": [
            one.id for one in new if one.id in taken
        ],
        "In the study but retired, and left so": [one.item.id for one in same if one.retired],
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
    yield from (f"{what}: {all_quoted(which, 8)}." for what, which in ids.items() if which)
