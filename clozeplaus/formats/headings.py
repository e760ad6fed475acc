"""Which column has which role, by its heading and its cells. Two readings make a question."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from clozeplaus.errors import InputError
from clozeplaus.formats.options import IGNORE, KEEP, Answer, Question, ReadOptions
from clozeplaus.formats.rows import MAX_COLUMNS, all_quoted, is_missing, quoted
from clozeplaus.phrases import listed

_NUMBERED = re.compile(r"(\D+)(\d{1,4})")
_LETTERS = "abcdefgh"
MTURK_PREFIX = re.compile(r"^(input|answer)\.", re.IGNORECASE)
_STATED_SCALE = re.compile(r"\(\d+(\D+\d| ?=).*")  # as in "rating (1-5)"
_MARKS = re.compile(
    r"true|false|wahr|falsch|vrai|faux|[tfyn]|yes|no|[01](\.0)?|(in)?correct|(non.?)?fillers?"
    r"|critical|exp(erimental)?"
)
_KINDS_OF_TRIAL = {"target", "test", "item", "practice", "control", "catch"}


def word_of(heading: str) -> str:
    """In small letters, with no spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:100]).lower())


@dataclass(frozen=True)
class Column:
    """`heading` differs from what is `written` if that stands twice. `cells` are the first ones."""

    heading: str
    written: str
    cells: Sequence[str] = ()

    @cached_property
    def word(self) -> str:
        return word_of(_STATED_SCALE.sub("", MTURK_PREFIX.sub("", self.written[:200])))

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """A few bad cells are faults to report, and do not change what the column is."""
        return 2 * sum(bool(test(cell)) for cell in self.filled) > len(self.filled)

    @property
    def holds_marks(self) -> bool:
        """Whether it only sorts the rows, as with TRUE and FALSE, or filler and critical."""
        marks = {cell.lower() for cell in self.filled} - _KINDS_OF_TRIAL
        return bool(marks) and all(map(_MARKS.fullmatch, marks))


# The column of each field.
Chosen = dict[str, Column]


def same_cells(one: Column, other: Column) -> bool:
    return one.cells == other.cells


def same_groups(one: Column, other: Column) -> bool:
    """Whether both divide the rows alike, as two ids of the same people do."""
    pairs = set(zip(one.cells, other.cells, strict=True))
    return len(pairs) == len(set(one.cells)) == len(set(other.cells))


def either(one: Column, other: Column) -> bool:
    return True


@dataclass(frozen=True)
class Role:
    """`headings` are words with the best first. Those after a | count if none before it `fits`.

    `fits` says whether a column's cells can have the role, given the fields chosen before it.
    Columns that fit and do not give the `same` reading make a question. If none fits, the best
    that is `needed` is taken all the same, so that its cells' faults are named.
    """

    headings: str
    fits: Callable[[Column, Chosen], bool] = lambda column, _: bool(column.filled)
    same: Callable[[Column, Column], bool] = same_cells
    needed: Callable[[Column, Chosen], bool] = lambda *_: True

    @cached_property
    def ranks(self) -> dict[str, tuple[int, int]]:
        tiers = enumerate(tier.split() for tier in self.headings.split("|"))
        return {word: (tier, at) for tier, words in tiers for at, word in enumerate(words)}


@dataclass(frozen=True)
class Schema:
    """The `roles` by field, and the `layouts` that a table may have, the likeliest first.

    A field that ends in # is numbered: "filler#" yields filler1, filler2 and so on. One that ends
    in @ yields the same for A, B and so on. A layout names the fields that a table needs, with |
    between those of which one will do. `assignable` are the roles that a user can give. Only the
    user can give one to a column that is `passed_over`. `settle` chooses among fields that stand
    for the same thing.
    """

    roles: Mapping[str, Role]
    layouts: Sequence[str]
    assignable: Sequence[str]
    advice: str
    options: ReadOptions
    passed_over: Callable[[Sequence[Column]], Collection[str]] = lambda _: ()
    settle: Callable[["Schema", Chosen, Sequence[Column]], Chosen] = lambda _, chosen, __: chosen

    def __post_init__(self) -> None:
        for role, _ in self.options.columns:
            stem = _NUMBERED.sub(r"\1#", word_of(role))
            is_numbered = stem in self.roles and stem.removesuffix("#") in self.assignable
            is_a_fillers = ":" in role and "rater" in self.assignable
            if not (is_numbered or is_a_fillers or stem in (*self.assignable, KEEP, IGNORE)):
                raise InputError(
                    f"There is no role {quoted(role)}. Before the = write one of: "
                    f"{', '.join((*self.assignable, KEEP, IGNORE))}."
                )

    def by_hand(self, headings: Sequence[str]) -> dict[str, str]:
        """By heading, the role that the user gave it."""
        found = ((_found(named, headings), role) for role, named in self.options.columns)
        return {one: role if ":" in role else word_of(role) for one, role in found if one}

    def named(self, headings: Sequence[str]) -> set[str]:
        """The fields that these headings may stand for, whatever their cells hold."""
        columns = [Column(one, one) for one in headings[:MAX_COLUMNS] if one]
        return {*self._candidates(columns), *self._given(columns, ())}

    def missing(self, fields: Collection[str], layout: str) -> list[str]:
        found = {re.sub(r"\d+|@", "#", field) for field in fields}
        groups = [group.split("|") for group in layout.split()]
        return [group[0] for group in groups if found.isdisjoint(group)]

    def refusal(
        self, fields: Collection[str], headings: Sequence[str], layout: str = ""
    ) -> InputError:
        """For a table that has only these fields."""
        if not headings:
            return InputError(f"It holds no table. {self.advice}")
        absent = [named for _, named in self.options.columns if not _found(named, headings)]
        missing = absent or self.missing(fields, layout or self.layouts[0])
        return InputError(
            f"It has no column {' or '.join(map(quoted, missing))}. Its headings seem to be "
            f"{all_quoted(headings)}. {'Check the spelling.' if absent else self.advice}"
        )

    def choose(self, columns: Sequence[Column]) -> Chosen:
        headings = [one.heading for one in columns]
        if not all(_found(named, headings) for _, named in self.options.columns):
            raise self.refusal((), headings)
        taken = {*self.by_hand(headings), *self.passed_over(columns)}
        candidates = self._candidates([one for one in columns if one.heading not in taken])
        numbered = [field for key in candidates if "#" in key for field in candidates[key][0]]
        chosen = self._given(columns, numbered)
        for key, role in self.roles.items():
            if key in candidates and key not in chosen:
                chosen = self._pick(key, role, candidates[key], chosen) | chosen
        return self.settle(self, chosen, columns)

    def near_miss(self, heading: str, fields: Collection[str]) -> str | None:
        """The role, not among `fields`, that this heading may be a misspelling of."""
        word, number = word_of(heading), ""
        if found := _NUMBERED.fullmatch(word):
            word, number = found[1], found[2]
        known = [one for one in self.assignable if not number or f"{one}#" in self.roles]
        close = [] if word in known else get_close_matches(word, known, 1, 0.82)
        return close[0] + number if close and close[0] + number not in fields else None

    def _pick(self, key: str, role: Role, candidates: list[Chosen], chosen: Chosen) -> Chosen:
        firsts = [next(iter(one.values())) for one in candidates]
        fitting = [at for at, first in enumerate(firsts) if role.fits(first, chosen)]
        if not fitting:
            needed = (at for at, first in enumerate(firsts) if role.needed(first, chosen))
            return next((candidates[at] for at in needed), {})
        best, tiers = fitting[0], [_rank(key, role, first)[0] for first in firsts]
        rivals = [
            candidates[at]
            for at in fitting[1:]
            if tiers[at] == tiers[best] and not role.same(firsts[best], firsts[at])
        ]
        if rivals:
            raise self.which(key.rstrip("#@"), [candidates[best], *rivals])
        return candidates[best]

    def which(self, role: str, rivals: Sequence[Chosen]) -> Question:
        """The question which of several columns, or groups of columns, has a role."""
        groups = [[column.heading for column in one.values()] for one in rivals]
        names = [quoted(one[0]) + f" to {quoted(one[-1])}" * (len(one) > 1) for one in groups]
        if role not in self.assignable:
            role = "id" if role == "pair" else "gold" if "gold" in role else "filler"
        is_assignable = all(len(one) == 1 for one in groups)
        answers = [
            Answer(
                f"Use {name}",
                ((role, own[0]),)
                if is_assignable
                else tuple((KEEP, one) for other in groups if other is not own for one in other),
            )
            for name, own in zip(names, groups, strict=True)
        ]
        if is_assignable and f"{role}s" in self.roles:
            answers.append(Answer("Use all", tuple((role, one[0]) for one in groups)))
        return Question(f"{listed(names)} could each be the {role}.", answers, self.options)

    def _candidates(self, columns: Iterable[Column]) -> dict[str, list[Chosen]]:
        """By role, the columns that may have it, best first. Numbered ones come as a group."""
        groups: dict[tuple[str, str], Chosen] = defaultdict(dict)
        for column in columns:
            for stem, mark, number in _readings(column.word):
                for key in self._keys.get((stem, mark), ()):
                    field = key.rstrip("#@") + number
                    is_one_of_many = mark and field not in groups.get((key, stem), ())
                    groups[key, stem if is_one_of_many else f":{column.heading}"][field] = column
        found: dict[str, list[Chosen]] = defaultdict(list)
        for (key, _), group in groups.items():
            stem = key.removesuffix("@")
            if stem == key or {f"{stem}1", f"{stem}2"} <= group.keys():  # a lone "H" is no choice
                found[key].append(group)
        for key, some in found.items():
            some.sort(key=lambda group: _rank(key, self.roles[key], next(iter(group.values()))))
        return found

    @cached_property
    def _keys(self) -> dict[tuple[str, str], list[str]]:
        keys = defaultdict(list)
        for key, role in self.roles.items():
            for word in role.ranks:
                keys[word, key[-1] if key[-1] in "#@" else ""].append(key)
        return keys

    def _given(self, columns: Sequence[Column], numbered: Collection[str]) -> Chosen:
        """Several columns with one role, such as `filler`, get numbers after any that have one."""
        by_heading = {one.heading: one for one in columns}
        by_hand = self.by_hand(list(by_heading))
        roles, given = list(by_hand.values()), Chosen()
        for heading, role in by_hand.items():
            fields = (*numbered, *roles, *given)
            numbers = [int(n) for one in fields if (n := one.removeprefix(role)).isdecimal()]
            if f"{role}#" in self.roles and (numbers or roles.count(role) > 1):
                role += str(max(numbers, default=0) + 1)
            if role in given:
                both = listed([quoted(given[role].heading), quoted(heading)])
                raise InputError(f"{both} are both given the role {quoted(role)}. Keep one.")
            if role in self.roles or _NUMBERED.sub(r"\1#", role) in self.roles:
                given[role] = by_heading[heading]
        return given


def _readings(word: str) -> list[tuple[str, str, str]]:
    """(stem, mark, number) for each way to read a heading. A bare letter has the stem "-"."""
    if found := _NUMBERED.fullmatch(word):
        return [(found[1], "#", str(int(found[2])))]
    if word and word[-1] in _LETTERS:
        return [(word, "", ""), (word[:-1] or "-", "@", str(_LETTERS.index(word[-1]) + 1))]
    return [(word, "", "")]


def _rank(key: str, role: Role, column: Column) -> tuple[int, int]:
    return role.ranks[_readings(column.word)[-key.endswith("@")][0]]


def _found(named: str, headings: Sequence[str]) -> str | None:
    """The heading that a user means, whose case and punctuation they need not copy."""
    if named in headings:
        return named
    word = word_of(named)
    return next((one for one in headings if word and word_of(one) == word), None)
