"""What survey and crowdsourcing tools write: their own columns and rows, and a column a filler."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Protocol

from clozeplaus.errors import InputError
from clozeplaus.formats import blanks
from clozeplaus.formats.headings import MTURK_PREFIX, Column, word_of
from clozeplaus.formats.options import IGNORE, Answer, Question
from clozeplaus.formats.rows import (
    FLAGS,
    FileRow,
    Mention,
    all_quoted,
    extra_field,
    is_missing,
    quoted,
)
from clozeplaus.formats.tables import FileTable
from clozeplaus.phrases import counted

# When a form was filled in. Google Forms words it in the owner's language.
TIMESTAMP = "timestamp zeitstempel horodateur marcatemporal carimbodedatahora tijdstempel"
IBEX_RATER = "md5hashofparticipantsipaddress"

_BOOKKEEPING = re.compile(
    # Qualtrics
    r"(start|end|recorded)date|status|ipaddress|progress|duration(inseconds)?|finished|responseid"
    r"|responseset|recipient(lastname|firstname|email)|external(data)?reference"
    r"|location(latitude|longitude)|distributionchannel|userlanguage|qrecaptcha\w+|qrelevantid\w+"
    r"|qballotboxstuffing|sc\d|\w*(firstclick|lastclick|pagesubmit|clickcount)"
    # Google Forms and Microsoft Forms
    rf"|{TIMESTAMP.replace(' ', '|')}|email(address)?|(user)?name|(total)?score|id|totalpoints"
    r"|(start|completion|lastmodified)time|quizfeedback|language"
    # Mechanical Turk and Prolific
    r"|(hit|hittype|assignment|worker|submission|study|session|collector)id|\w+inseconds|maxassignments"
    r"|\w+approvalrate|prolific\w+|timetaken|totalapprovals|completioncode|age|sex|gender"
)
_OF_A_QUESTION = re.compile(
    r"^(Points|Feedback) - |\[(Score|Feedback)\]$|_DO(_\w+)?$|_TEXT$| - Display Order"
)
_OF_MTURK = {"title", "description", "keywords", "reward", "approve", "reject", "expiration"}
_OF_IBEX = {"label", "itemnumber", "ordernumberofitem", "type", "group"}

_STATUS = re.compile(r"(assignment|participant|submission|response|approval)?status|responsetype")
_DOES_NOT_COUNT = re.compile(
    r"\b(preview|test|spam|synthetic|rejected|returned|declined|excluded|(timed|screened).?out)\b",
    re.IGNORECASE,
)
# Columns that are true in a row that does not count.
_FLAG = re.compile(r"(is)?(rejected|spam|preview)|istest|tainted|wascancelled")
_REJECTION = ("reject", "rejectiontime")
# The bits of Qualtrics' `Status` when it is exported as a number.
_QUALTRICS_BITS = {1: "Survey Preview", 2: "Survey Test", 8: "Spam"}

_JOINT = re.compile(r"\s+-\s+|\s*[:|/\[]\s*|[_.\- ]")
_STATEMENT = re.compile(r".*(?:\s[-–—]\s+(.+)|\[(.+)\])$", re.DOTALL)
_BREAK = re.compile(
    r"(?<=[.?!:])[\"”’']?(?:\s+|(?=\d+$))|\n| [-–—] |\s*\[(?![a-z]+\]\S)|\s+(?=[\"“(])"
)
_QUOTED = re.compile(r"[\"“‘']([^\"”’]+?)[\"”’'](?!\w)")
_TAG = re.compile(r"</?(b|i|u|p|br|em|strong|span|div|mark)\b[^<>]*>")
_LONGEST_HEADING = 2_000
_TWO_FILLERS = "names one filler in its heading and another in its question"
_BY_ORDER = Answer("The columns of ratings follow the order of the items", switch="in_order")


class StudyItems(Protocol):
    """The study that a file's ratings are for. A filler is given as its item's id and its text."""

    def fitting(self, mention: Mention) -> Sequence[tuple[str, str]]:
        """Every filler that fits all that is said. None if nothing is said."""

    def in_order(self) -> Sequence[tuple[str, str]]:
        """The fillers in use, in the order of the items."""


def is_ibex(table: FileTable) -> bool:
    return "PennElementType" in table.written


def passed_over(columns: Sequence[Column]) -> list[str]:
    """A tool's own headings that look like one of ours."""
    words = {word_of(one.heading): one.heading for one in columns}
    own = set(_OF_IBEX if {"pennelementtype", IBEX_RATER} & words.keys() else ())
    if any(map(MTURK_PREFIX.match, words.values())):
        own |= _OF_MTURK
    if "annotationid" in words:  # Label Studio, whose `id` is its task's
        own.add("id")
    return [words[word] for word in own & words.keys()]


def take_questions(table: FileTable) -> dict[str, str]:
    """Qualtrics puts each column's question below the headings, and then a row of its own ids."""
    first = [table.texts(row) for row in table.peek(2)]
    is_ids = [any(cell.startswith('{"ImportId"') for cell in one.values()) for one in first]
    repeats_headings = any(
        word_of(cell) == word_of(heading) and _BOOKKEEPING.fullmatch(word_of(heading))
        for heading, cell in first[0].items()
    )
    has_questions = is_ids == [False, True] or (repeats_headings and not is_ids[0])
    table.rows = islice(table.rows, has_questions + any(is_ids), None)
    return first[0] if has_questions else {}


class Responses:
    """Leaves out the rows that their source marks as tests, spam or rejected, and names them."""

    def __init__(self, table: FileTable) -> None:
        self._table, self._words = table, {word_of(one): one for one in table.headings}
        self._statuses = list(filter(_STATUS.fullmatch, self._words))
        self._flags = list(filter(_FLAG.fullmatch, self._words))
        self._left_out: dict[str, list[FileRow]] = {}
        table.rows = filter(self._counts, table.rows)

    def notes(self) -> list[str]:
        notes = []
        for mark, rows in self._left_out.items():
            names = list(dict.fromkeys(filter(None, (row.shown("rater") for row in rows))))
            whose = f" of {all_quoted(names)}" if names else ""
            notes.append(f"Left out, as marked {quoted(mark)}: {counted(len(rows), 'row')}{whose}.")
        return notes

    def _counts(self, row: FileRow) -> bool:
        def cell(word: str) -> str:
            return row.shown(extra_field(self._words[word])) if word in self._words else ""

        if is_ibex(self._table):  # it logs every event, and a rating is a choice on a scale
            if hashed := self._words.get(IBEX_RATER):  # a lab's participants share an address
                row.cells[hashed] = f"{cell(IBEX_RATER)} {row.cells[self._table.headings[0]]}"
            return (cell("pennelementtype"), cell("parameter")) == ("Scale", "Choice")
        marks = [one for one in map(cell, self._statuses) if _DOES_NOT_COUNT.search(one)]
        if "responseid" in self._words and (code := cell("status")).isdecimal():
            marks += [mark for bit, mark in _QUALTRICS_BITS.items() if int(code[:9]) & bit]
        if (channel := cell("distributionchannel")).lower() in ("preview", "test"):
            marks.append(channel)
        if "workerid" in self._words and not all(map(is_missing, map(cell, _REJECTION))):
            marks.append("Rejected")
        marks += [self._words[one] for one in self._flags if FLAGS.get(cell(one).lower())]
        if marks:
            self._left_out.setdefault(marks[0], []).append(row)
        return not marks


class FillerColumns:
    """Which filler each column of a survey is about, by its heading, its question or its place."""

    def __init__(
        self,
        table: FileTable,
        questions: dict[str, str],
        study: StudyItems,
        holds_ratings: Callable[[Column], bool],
    ) -> None:
        self._table, self._options = table, table.schema.options
        self._questions, self._study, self._holds_ratings = questions, study, holds_ratings
        self._overruled: list[str] = []

    def find(self, columns: Sequence[Column]) -> dict[str, Mention]:
        """By heading."""
        by_hand = self._table.schema.by_hand(self._table.headings)
        found = {one: self._assigned(role) for one, role in by_hand.items() if ":" in role}
        taken = {*by_hand, self._table.columns["rater"], *passed_over(columns)}
        free = [one for one in columns if one.heading not in taken and not self._is_the_tools(one)]
        if self._options.in_order:
            return found | self._in_order(free, set(map(self._one, found.values())))
        by_order = [_BY_ORDER] * bool(self._run_of(free, len(self._study.in_order())))
        for column in free:
            mention = self._of_column(column)
            if self._one(mention):
                found[column.heading] = mention
            elif not self._holds_ratings(column):
                continue
            elif several := self._study.fitting(mention):
                raise self._doubt(column, "fits several fillers", several, *by_order)
            elif near := self._study.fitting(Mention(mention.item)) or self._study.fitting(
                Mention(sentence=mention.sentence)
            ):
                raise self._doubt(column, "names what its item does not have", near, *by_order)
        if by_order and not found:
            raise Question("Its headings name no fillers.", by_order, self._options)
        if self._overruled:
            self._table.notes.append(
                f"The numbers in {all_quoted(self._overruled)} are not those of the fillers that "
                "their questions name. The questions are followed."
            )
        return found

    def _is_the_tools(self, column: Column) -> bool:
        texts = column.written, self._questions.get(column.heading, "")
        is_input = column.written.lower().startswith("input.")
        is_own = _BOOKKEEPING.fullmatch(word_of(column.written)) and ":" not in column.written
        return bool(is_input or is_own or any(map(_OF_A_QUESTION.search, texts)))

    def _one(self, mention: Mention) -> tuple[str, str] | None:
        fitting = self._study.fitting(mention)
        return fitting[0] if len(fitting) == 1 else None

    def _assigned(self, role: str) -> Mention:
        if not self._one(mention := self._said(role)):
            raise InputError(
                f"The study has no item and filler {quoted(role)}. Write an item’s id, a colon and "
                "one of its fillers."
            )
        return mention

    def _of_column(self, column: Column) -> Mention:
        """All that the heading and the question say. A question outweighs a heading's number."""
        fits, asked = self._study.fitting, self._questions.get(column.heading, "")
        heading = self._said(MTURK_PREFIX.sub("", column.written))
        question = self._said(asked)
        if heading.number and not self._one(question) and not question.filler:
            others = [one for one in fits(Mention(heading.item)) if one != self._one(heading)]
            if blanks.places(asked.replace(question.sentence, ""), [text for _, text in others]):
                raise self._doubt(column, _TWO_FILLERS, fits(Mention(heading.item)))
            return replace(heading, sentence=question.sentence)
        named, meant = fits(replace(heading, number=0)), fits(question)
        if named and meant and set(named).isdisjoint(meant):
            raise self._doubt(column, _TWO_FILLERS, [*named, *meant])
        both = Mention(
            heading.item or question.item,
            question.sentence or heading.sentence,
            heading.filler or question.filler,
            question.number,
        )
        if heading.number and self._one(heading) != self._one(both):
            self._overruled.append(column.heading)
        return both

    def _said(self, text: str) -> Mention:
        """What a heading or a question says: `tea:leaves`, `tea_1`, `SENTENCE - leaves`."""
        fits, text = self._study.fitting, text.strip()[-_LONGEST_HEADING:]
        text = html.unescape(_TAG.sub("", text)).strip()
        of_an_item = Mention()
        for joint in list(_JOINT.finditer(text[:250]))[:40][::-1]:
            item, rest = text[: joint.start()], text[joint.end() :]
            if item and rest and fits(Mention(item)):
                rest = rest.removesuffix("]") if "[" in joint[0] else rest
                for filler in (rest, re.sub("[_.]", " ", rest)):
                    if fits(Mention(item, filler=filler)):
                        return Mention(item, filler=filler)
                if rest.isdecimal() and len(rest) < 5:
                    return Mention(item, number=int(rest))
                if ":" in joint[0]:
                    of_an_item = Mention(item, filler=rest)
        sentence = next((one for one in _passages(text) if fits(Mention(sentence=one))), "")
        if not sentence and (fits(Mention(text)) or of_an_item.item):
            return of_an_item if of_an_item.item else Mention(text)
        if not sentence and blanks.has_blank(text):  # of an item that the study does not have
            return Mention(sentence=text)
        rest = text.replace(sentence, " ", 1) if sentence else text
        statement = found[found.lastindex or 0] if (found := _STATEMENT.match(rest)) else ""
        ending = re.split(r"[-–—:?]\s*(?=\w)", rest)[-1]
        names = [statement, rest.strip(" \n:|/-[]()"), *_QUOTED.findall(rest)[:9], ending]
        named = (one for one in names if one and fits(Mention(sentence=sentence, filler=one)))
        is_filled = sentence and not blanks.has_blank(sentence)
        return Mention(sentence=sentence, filler=next(named, "" if is_filled else statement))

    def _doubt(
        self, column: Column, cause: str, fillers: Sequence[tuple[str, str]], *first: Answer
    ) -> Question:
        question, heading = self._questions.get(column.heading), column.heading
        asked = f", with the question {quoted(question, 200)}," if question else ""
        answers = [
            Answer(f"It is {quoted(filler)} in {quoted(item)}", ((f"{item}:{filler}", heading),))
            for item, filler in fillers[:6]
        ]
        answers = [*first, *answers, Answer("Ignore it", ((IGNORE, heading),))]
        return Question(f"Column {quoted(heading)}{asked} {cause}.", answers, self._options)

    def _rated(self, free: Sequence[Column]) -> list[list[Column]]:
        """The runs of columns that hold ratings, or nothing because nobody was shown them."""
        runs = groupby(free, lambda one: not one.filled or self._holds_ratings(one))
        return [list(run) for is_rated, run in runs if is_rated]

    def _run_of(self, free: Sequence[Column], count: int) -> list[Column]:
        """The `count` columns of ratings: all, or the one such run, or those headed alike."""
        runs = self._rated(free)
        every = [column for run in runs for column in run]
        alike = [list(same) for _, same in groupby(sorted(every, key=_shape), _shape)]
        for groups in ([every], runs, alike):
            if len(fitting := [one for one in groups if len(one) == count]) == 1:
                return fitting[0]
        return []

    def _in_order(self, free: Sequence[Column], taken: set[object]) -> dict[str, Mention]:
        fillers = [one for one in self._study.in_order() if one not in taken]
        if not (columns := self._run_of(free, len(fillers))):
            rated = [one.heading for run in self._rated(free) for one in run]
            ends = rated[:3] + rated[3:][-3:]
            raise InputError(
                f"The study has {counted(len(fillers), 'filler')}, but the file has "
                f"{counted(len(rated), 'column')} of ratings ({all_quoted(ends)}). "
                f"Ignore those that are no filler’s ({self._options.advice(IGNORE)})."
            )
        found = {}
        for column, (item, filler) in zip(columns, fillers, strict=True):
            mention = self._of_column(column)
            said = self._study.fitting(mention) if mention.sentence or mention.filler else ()
            if said and (item, filler) not in said:
                raise InputError(
                    f"By its place, column {quoted(column.heading)} is {quoted(filler)} in "
                    f"{quoted(item)}, but it names {quoted(said[0][1])} in {quoted(said[0][0])}. "
                    "So the columns do not follow the order of the items."
                )
            found[column.heading] = Mention(item, filler=filler)
        return found


def _shape(column: Column) -> str:
    return re.sub(r"\d+", "#", column.written)


def _passages(text: str) -> Iterator[str]:
    """Where a sentence may stand among a question's words: longest first, and from the end."""
    breaks = list(_BREAK.finditer(text))[-12:]
    starts, ends = (
        [0, *(one.end() for one in breaks)],
        [*(one.start() for one in breaks), len(text)],
    )
    for end in reversed(ends):
        yield from (text[start:end] for start in starts if start < end)
