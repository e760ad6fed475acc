"""An article under review: its edits and dismissals, which can be undone, and its open places."""

import base64
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import groupby

from clozeplaus.clarify.review import Mark, Reviewer, checked_steps
from clozeplaus.errors import InputError
from clozeplaus.formats.tables import encoding_of
from clozeplaus.items import MAX_TEXT_LENGTH, Item
from clozeplaus.text.blanks import put_in
from clozeplaus.text.steps import LINE_END, Step

# No encoding takes more bytes than this for a character.
_WIDEST = 4
_CLOSING = re.compile(r"(?:[*_]|\]\([^)]*\))+")
_TOKEN = re.compile(r"\w+|\s+|.")


@dataclass(frozen=True)
class Finding:
    """An open place. `number` counts the steps from 1."""

    number: int
    step: Step
    mark: Mark

    @property
    def span(self) -> tuple[int, int]:
        return self.step.span(self.mark.start, self.mark.end)

    @property
    def item(self) -> Item | None:
        """For a study: the rewrites, beside any words that stand there now. None with neither."""
        marked = self.step.text[self.mark.start : self.mark.end]
        fillers = [one for one in (marked, *(one.text for one in self.mark.fillers)) if one]
        return self.mark.item(self.step, fillers) if fillers else None


@dataclass(frozen=True)
class _Version:
    """`dismissed` has the kind and offset of each dismissed mark."""

    text: str
    dismissed: frozenset[tuple[str, int]] = frozenset()


@dataclass
class Draft:
    """`content` is the file as it was opened. What is not edited keeps its bytes."""

    content: bytes
    name: str = "article.txt"
    context: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.content) > _WIDEST * MAX_TEXT_LENGTH:
            raise InputError(
                f"The text has over {MAX_TEXT_LENGTH:,} characters. Review it in parts."
            )
        try:
            self.encoding = encoding_of(self.content)
        except InputError as error:
            raise InputError("It is not plain text or Markdown. Save it as UTF-8 text.") from error
        self.original = self.content.decode(self.encoding)
        self.steps = checked_steps(self.original, **self.context)
        self._versions = [_Version(self.original)]
        # An edit is a span and its new text, and a dismissal a kind and an offset.
        self._actions: list[tuple[int, int, str] | tuple[str, int]] = []
        self._marks: dict[tuple[str, int], list[Mark]] = {}

    @property
    def text(self) -> str:
        return self._versions[-1].text

    @property
    def can_undo(self) -> bool:
        return bool(self._actions)

    @property
    def dismissals(self) -> int:
        return len(self._versions[-1].dismissed)

    def to_bytes(self) -> bytes:
        return self._encoded(self.text)

    def unreviewed(self) -> list[Step]:
        return [step for key, step in self._keyed().items() if key not in self._marks]

    def review_next(self, reviewer: Reviewer) -> bool:
        """Review the first step whose words have not been. Returns whether it has marks."""
        key, step = next(one for one in self._keyed().items() if one[0] not in self._marks)
        self._marks[key] = reviewer.marks(step)
        return bool(self._marks[key])

    def findings(self) -> list[Finding]:
        """The places found so far and not dismissed, in reading order."""
        found = [
            Finding(number, step, _still_named(mark, step))
            for number, (key, step) in enumerate(self._keyed().items(), 1)
            for mark in self._marks.get(key, ())
        ]
        dismissed = self._versions[-1].dismissed
        return [one for one in found if (one.mark.kind, one.span[0]) not in dismissed]

    def accept(self, finding: Finding, words: str) -> None:
        self._change_to(put_in(self.text, *finding.span, " ".join(words.split())))

    def source(self, step: Step) -> str:
        """The step as it is written, with its markup."""
        start, end = self._written(step)
        return LINE_END.sub("\n", self.text[start:end])

    def reword(self, step: Step, source: str) -> None:
        start, end = self._written(step)
        if source != self.source(step):
            line_end = (LINE_END.findall(self.text) or ["\n"])[0]
            self._change_to(self.text[:start] + LINE_END.sub(line_end, source) + self.text[end:])

    def dismiss(self, finding: Finding) -> None:
        self._do((finding.mark.kind.value, finding.span[0]))

    def undo(self) -> int:
        """Take back the last edit or dismissal. Returns the offset at which it was."""
        action = self._actions.pop()
        self._versions.pop()
        self.steps = checked_steps(self.text, **self.context)
        return action[0] if len(action) == 3 else action[1]

    def changes(self) -> list[list[tuple[str, str]]]:
        """Each stretch of changed lines, as pairs of old and new words, which may be equal."""
        old, new = (text.splitlines(keepends=True) for text in (self.original, self.text))
        return [
            _joined(_compared("".join(old[a:b]).rstrip(), "".join(new[c:d]).rstrip()))
            for change, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if change != "equal"
        ]

    def saved(self) -> str:
        """All but the marks, which are found again."""
        content = base64.b64encode(self.content).decode()
        return json.dumps([content, self.name, self.context, self._actions])

    @classmethod
    def restored(cls, saved: str) -> "Draft":
        content, name, context, actions = json.loads(saved)
        draft = cls(base64.b64decode(content), name, context)
        for action in actions:
            draft._do(tuple(action))
        return draft

    def _written(self, step: Step) -> tuple[int, int]:
        """With the emphasis or link in which the step starts or ends."""
        start, end = step.span()
        closing = _CLOSING.match(self.text, end)
        return len(self.text[:start].rstrip("*_[")), closing.end() if closing else end

    def _keyed(self) -> dict[tuple[str, int], Step]:
        """A step is known by its words, so that an edit to its neighbour does not concern it."""
        met: Counter[str] = Counter()
        keyed = {}
        for step in self.steps:
            keyed[step.text, met[step.text]] = step
            met[step.text] += 1
        return keyed

    def _change_to(self, text: str) -> None:
        self._encoded(text)
        self._do(difference(self.text, text))

    def _do(self, action: tuple[int, int, str] | tuple[str, int]) -> None:
        text, dismissed = self.text, self._versions[-1].dismissed
        if len(action) == 2:
            self._versions.append(_Version(text, dismissed | {action}))
        else:
            start, end, words = action
            edited = text[:start] + words + text[end:]
            self.steps = checked_steps(edited, **self.context)
            moved = ((kind, carried((at, at), text, edited)) for kind, at in dismissed)
            kept = frozenset((kind, span[0]) for kind, span in moved if span)
            self._versions.append(_Version(edited, kept))
        self._actions.append(action)

    def _encoded(self, text: str) -> bytes:
        try:
            if self.content.startswith(b"\xfe\xff"):  # Python's "utf-16" writes the other order
                return f"\ufeff{text.removeprefix(chr(0xFEFF))}".encode("utf-16-be")
            return text.encode("utf-8" if self.content.isascii() else self.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"The file is in {self.encoding}, which has no “{text[error.start]}”. Use another "
                "character, or save the file as UTF-8 and open it again."
            ) from error


def _still_named(mark: Mark, step: Step) -> Mark:
    """Without the rewrites whose thing an edit to another step has taken out of the article."""
    named = f"{step.title} {step.section} {step.article}".lower()
    fillers = tuple(one for one in mark.fillers if one.text.split()[-1].lower() in named)
    return replace(mark, fillers=fillers, two_readings=mark.two_readings and len(fillers) > 1)


def difference(old: str, new: str) -> tuple[int, int, str]:
    """The span of `old` from the first to the last word that differs, and what takes its place."""
    one, two = _TOKEN.findall(old), _TOKEN.findall(new)
    start = _shared(one, two)
    tail = _shared(one[start:][::-1], two[start:][::-1])
    first = len("".join(one[:start]))
    return first, len("".join(one[: len(one) - tail])), "".join(two[start : len(two) - tail])


def carried(span: tuple[int, int], old: str, new: str) -> tuple[int, int] | None:
    """Where a stretch or gap of `old` is in `new`. None if its words have changed."""
    start, end, words = difference(old, new)
    pairs = [(old[:start],) * 2, *_compared(old[start:end], words), (old[end:],) * 2]
    at = shift = 0
    found = None
    for before, after in pairs:
        if before == after and before and at <= span[0] and span[1] <= at + len(before):
            found = span[0] + shift, span[1] + shift
        at, shift = at + len(before), shift + len(after) - len(before)
    return found


def _shared(one: Sequence[str], two: Sequence[str]) -> int:
    pairs = enumerate(zip(one, two, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(two)))


def _compared(old: str, new: str) -> list[tuple[str, str]]:
    one, two = _TOKEN.findall(old), _TOKEN.findall(new)
    codes = SequenceMatcher(None, one, two, autojunk=False).get_opcodes()
    return [("".join(one[a:b]), "".join(two[c:d])) for _, a, b, c, d in codes]


def _joined(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Changes with only a space between them read better as one."""
    runs = groupby(pairs, key=lambda pair: pair[0] == pair[1] and not pair[0].isspace())
    sides = (zip(*run, strict=True) for _, run in runs)
    return [("".join(old), "".join(new)) for old, new in sides]
