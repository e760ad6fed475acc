"""What a user can say about how to read a file, and how a message asks them to say it."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from clozeplaus.errors import InputError
from clozeplaus.formats.rows import quoted
from clozeplaus.rating_scale import FIVE_POINTS, HIGHEST, LOWEST, RatingScale

# (role, heading) for each column that is assigned by hand.
Assigned = tuple[tuple[str, str], ...]
# Roles that any column can be given by hand: an extra column, or one that is not read at all.
KEEP, IGNORE = "keep", "ignore"
# For gold scores that only come along, as in a file to score.
ANY_SCALE = RatingScale(LOWEST, HIGHEST)

_ON_A_PAGE = "under “Columns”"


class Caller(Enum):
    """Advice names a command's flag, a function's argument or a page's form."""

    COMMAND = auto()
    PYTHON = auto()
    PAGE = auto()


@dataclass(frozen=True)
class ReadOptions:
    """Ratings and gold scores must be on `scale`.

    With `last_word`, a sentence that has no blank has it at its end or where its filler stands.
    With `na_empty`, every cell `NA` is empty. With `pairs`, whole sentences that belong together
    are one item. With `in_order`, a survey's columns follow the order of the study's items. With
    `own_word`, raters write a word of their own, so an item needs no fillers.
    """

    columns: Assigned = ()
    last_word: bool = False
    na_empty: bool = False
    scale: RatingScale = FIVE_POINTS
    pairs: bool = False
    in_order: bool = False
    own_word: bool = False
    caller: Caller = Caller.COMMAND

    def advice(self, role: str, heading: str = "HEADING") -> str:
        """How to give a column a role."""
        return self.assigning([(role, heading)])

    def assigning(self, columns: Sequence[tuple[str, str]]) -> str:
        if self.caller is Caller.PAGE:
            return _ON_A_PAGE
        shown = [(role, quoted(heading, 200)[1:-1]) for role, heading in columns]
        if self.caller is Caller.COMMAND:
            flags = (f"--column {shlex.quote(f'{role}={heading}')}" for role, heading in shown)
            return f"`{' '.join(flags)}`"
        by_role = {role: [one for its, one in shown if its == role] for role, _ in shown}
        given = {role: some if some[1:] else some[0] for role, some in by_role.items()}
        return f"`columns={given}`".replace("'", '"')

    def switch(self, name: str) -> str:
        """How to turn on one of the fields above."""
        return {
            Caller.COMMAND: f"`--{name.replace('_', '-')}`",
            Caller.PYTHON: f"`{name}=True`",
            Caller.PAGE: _ON_A_PAGE,
        }[self.caller]


DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Answer:
    """One way to read a file: columns to assign, or a field of `ReadOptions` to turn on."""

    label: str
    columns: Assigned = ()
    switch: str = ""


class Question(InputError):
    """The file can be read in more than one way. A page shows a button for each answer."""

    def __init__(self, cause: str, answers: Sequence[Answer], options: ReadOptions) -> None:
        ways = [
            f"{one.label} ("
            f"{options.switch(one.switch) if one.switch else options.assigning(one.columns)})."
            for one in answers
        ]
        super().__init__(cause if options.caller is Caller.PAGE else "\n".join([cause, *ways]))
        self.cause, self.answers = cause, answers


def parse_columns(given: Iterable[str] | None) -> Assigned:
    """From the values of `--column ROLE=HEADING`."""
    pairs = []
    for text in given or ():
        role, _, heading = (part.strip() for part in text.partition("="))
        if not (role and heading):
            raise InputError(
                f"{quoted(text)} does not assign a column. Write ROLE=HEADING, as in sentence=Stem."
            )
        pairs.append((role, heading))
    return tuple(pairs)
