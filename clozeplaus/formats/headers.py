"""Which heading means which field, and where in a table the headings stand."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from clozeplaus.errors import InputError
from clozeplaus.formats.limits import MAX_COLUMNS, check_limit
from clozeplaus.formats.rows import Cell, Grid, listed, quoted

HEADER_WITHIN_ROWS = 50
# Roles that any column can be given by hand: an extra column, or one that is not read at all.
KEEP, IGNORE = "keep", "ignore"

_NUMBERED = re.compile(r"(\D+)(\d{1,4})")
_LETTERS = "abcdefgh"
_MTURK_PREFIX = re.compile(r"(input|answer)\.", re.IGNORECASE)
_BY_HAND = -1


class MissingColumns(InputError):
    """The file lacks a column that its schema requires. `headings` are those that it has."""

    def __init__(self, message: str, headings: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.headings = headings


@dataclass(frozen=True)
class Header:
    number: int
    headings: list[str]


@dataclass(frozen=True)
class Schema:
    """`spellings` gives each field's headings, in small letters with no spaces, the best first.

    A field that ends in # is numbered: "filler#" yields filler1, filler2 and so on. One that ends
    in @ is lettered, and yields the same for A, B and so on. A table needs one field out of each
    group in `required`. `assigned` holds (role, heading) for columns that the user has assigned,
    and `settle` chooses among fields that stand for the same thing.
    """

    spellings: Mapping[str, Sequence[str]]
    required: Sequence[Sequence[str]]
    advice: str
    assigned: Sequence[tuple[str, str]] = ()
    settle: Callable[[dict[str, int]], dict[str, int]] = dict

    def columns(self, headings: Sequence[str]) -> dict[str, int]:
        """Each field's position among `headings`."""
        check_limit(len(headings), MAX_COLUMNS, "columns")
        best: dict[str, tuple[int, int]] = {}
        for rank, position, field in sorted(self._matches(headings)):
            first_rank, first = best.setdefault(field, (rank, position))
            if first_rank == rank and first != position:
                how = "given the role" if rank == _BY_HAND else "called"
                name = field if rank == _BY_HAND else headings[position]
                raise InputError(
                    f"Columns {first + 1} and {position + 1} are both {how} {quoted(name)}. "
                    "Rename or number them."
                )
        return self.settle({field: position for field, (_, position) in best.items()})

    def roles(self, headings: Sequence[str]) -> dict[str, str]:
        """By heading, the role that the user gave it."""
        found = ((_found(named, headings), role) for role, named in self.assigned)
        return {heading: role for heading, role in found if heading is not None}

    def missing(self, headings: Sequence[str]) -> list[str]:
        found = {re.sub(r"\d+", "#", field) for _, _, field in self._matches(headings)}
        return [group[0] for group in self.required if found.isdisjoint(group)]

    def likeliest(self, headers: Iterable[Header]) -> Header:
        """The first with the fewest fields missing, the most known, and then the most headings."""

        def distance(one: Header) -> tuple[int, int, int]:
            missing = len(self.missing(one.headings))
            is_recognised = self.required and not missing
            width = 0 if is_recognised else len(one.headings)
            return missing, -len(self._matches(one.headings)), -width

        return min(headers, key=distance, default=Header(0, []))

    def find_header(self, grid: Grid) -> Header:
        """Read up to the header. If there is none, return the row that came closest."""
        tried = []
        filled = ((n, cells) for n, cells in grid if isinstance(cells, list) and trimmed(cells))
        for number, cells in islice(filled, HEADER_WITHIN_ROWS):
            headings = [cell.strip() if isinstance(cell, str) else "" for cell in trimmed(cells)]
            if not self.missing(headings):
                return Header(number, headings)
            tried.append(Header(number, headings))
        return self.likeliest(tried)

    def require(self, headings: Sequence[str]) -> None:
        if not headings:
            raise InputError(f"It holds no table. {self.advice}")
        absent = [named for _, named in self.assigned if _found(named, headings) is None]
        if missing := absent or self.missing(headings):
            advice = "Check the spelling." if absent else self.advice
            raise MissingColumns(
                f"It has no column {' or '.join(map(quoted, missing))}. Its headings seem to be "
                f"{listed([one for one in headings if one])}. {advice}",
                headings,
            )

    def check_roles(self, roles: Sequence[str]) -> None:
        """Refuse a role given by hand that is not among `roles`, with or without a number."""
        for role, _ in self.assigned:
            stem = _NUMBERED.sub(r"\1#", _word(role))
            if stem not in (*roles, KEEP, IGNORE) and not (
                stem.removesuffix("#") in roles and stem in self.spellings
            ):
                raise InputError(
                    f"There is no role {quoted(role)}. Before the = write one of: "
                    f"{', '.join((*roles, KEEP, IGNORE))}."
                )

    def near_miss(self, heading: str) -> str | None:
        """The known heading that this one may be a misspelling of."""
        word, number = _word(heading), ""
        if found := _NUMBERED.fullmatch(word):
            word, number = found[1], found[2]
        known = [
            one
            for field, words in self.spellings.items()
            for one in words
            if field.endswith("#") == bool(number)
        ]
        close = [] if word in known else get_close_matches(word, known, 1, 0.82)
        return close[0] + number if close else None

    def _matches(self, headings: Sequence[str]) -> list[tuple[int, int, str]]:
        """(how good the spelling is, position, field) for each heading that is known."""
        headings = headings[:MAX_COLUMNS]
        by_hand = {headings.index(one): _word(role) for one, role in self.roles(headings).items()}
        # In Mechanical Turk's results, `Title` is the task's and not the guide's.
        is_mturk = any(_MTURK_PREFIX.match(heading) for heading in headings)
        matches = [
            (rank, position, field)
            for position, heading in enumerate(headings)
            if heading and position not in by_hand and not (is_mturk and heading == "Title")
            for rank, field in self._readings(heading)
        ]
        return matches + self._hand_matches(by_hand, [field for _, _, field in matches])

    def _readings(self, heading: str) -> Iterator[tuple[int, str]]:
        prefix = _MTURK_PREFIX.match(heading)
        word = _word(heading[prefix.end() :] if prefix else heading)
        forms = [(word, "", "")]
        if found := _NUMBERED.fullmatch(word):
            forms = [(found[1], "#", str(int(found[2])))]
        elif word and word[-1] in _LETTERS:
            forms.append((word[:-1], "@", str(_LETTERS.index(word[-1]) + 1)))
        for stem, mark, number in forms:
            for field, words in self.spellings.items():
                if stem in words and field == field.rstrip("#@") + mark:
                    yield 2 * words.index(stem) + (not prefix), field.rstrip("#@") + number

    def _hand_matches(
        self, by_hand: dict[int, str], known: list[str]
    ) -> list[tuple[int, int, str]]:
        """Several columns with one role, such as `filler`, get numbers after any that have one."""
        fields, matches = known + list(by_hand.values()), []
        for position, role in by_hand.items():
            numbers = [int(n) for one in fields if (n := one.removeprefix(role)).isdecimal()]
            is_one_of_many = numbers or list(by_hand.values()).count(role) > 1
            if f"{role}#" in self.spellings and is_one_of_many:
                role += str(max(numbers, default=0) + 1)
                fields.append(role)
            if role in self.spellings or _NUMBERED.sub(r"\1#", role) in self.spellings:
                matches.append((_BY_HAND, position, role))
        return matches


def _word(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:100]).lower())


def _found(named: str, headings: Sequence[str]) -> str | None:
    """The heading that a user means, whose case and punctuation they need not copy."""
    if named in headings:
        return named
    word = _word(named)
    return next((one for one in headings if word and _word(one) == word), None)


def trimmed(cells: Sequence[Cell]) -> Sequence[Cell]:
    """`cells` without the empty ones at the end."""
    end = len(cells)
    while end and isinstance(last := cells[end - 1], str) and not last.strip():
        end -= 1
    return cells[:end]
