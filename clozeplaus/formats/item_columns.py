"""The columns of an items file: ours, other tools', and the extra ones that have no role."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from clozeplaus.formats import blanks
from clozeplaus.formats.export_columns import describes_a_rating
from clozeplaus.formats.headings import (
    MTURK_PREFIX,
    Chosen,
    Column,
    Role,
    Schema,
    either,
    same_cells,
    same_groups,
)
from clozeplaus.formats.options import IGNORE, Answer, Question, ReadOptions
from clozeplaus.formats.rows import FileRow, LiteralNA, all_quoted, extra_field, number, quoted
from clozeplaus.formats.tables import FileTable
from clozeplaus.items import MAX_FILLERS, MAX_TEXT_LENGTH, Item

# What a user can assign a column to.
ROLES = (
    *("sentence", "filler", "fillers", "id", "title", "section"),
    *("previous", "following", "kind", "gold", "good", "bad", "rater", "rating"),
)
SENTENCE = (
    "sentence text instruction maskedsentence | question stem sentenceframe frame stimulus prompt "
    "fragment sentencefragment"
)
ITEM_ID = "itemid itemnumber itemno qid questionid sentenceid"
PAIR_ID = "pair pairid pairnum pairnumber pairno"
RATER = (
    "rater | raterid annotator participant worker workerid participantid annotatorid prolificpid "
    "prolificid subject subjectid subj"
)
RATING = "rating score plausibility judgment judgement response value label"
CONTEXT = {
    "title": "title articletitle",
    "section": "section sectionheader sectiontitle",
    "previous": "previous previouscontext previoustext | before",
    "following": "following followupcontext followingcontext followingtext | after",
}

_CHOICE = "choice alternative completion ending | answer"
_MEAN = "mean meanrating meanscore ratingmean scoremean average averagerating avgrating humanscore"
_GOOD = "good plausible grammatical acceptable typical"
_BAD = "bad implausible ungrammatical unacceptable atypical"
_OF_A_QUESTION = re.compile(r"(answer|correct|option|choice|alternative|[a-h]$).*")
_FILLER_FIELDS = ("filler", "choice", "target", "distractor")
_EXPORT = {"rater", "time", "blind", "excluded", "reason"}
_FILLERS = "filler|fillers|filler#|choice#|choices|target|distractor#"


def is_export(headings: Sequence[str]) -> bool:
    """Whether a study wrote this table. Its own headings then leave nothing to ask."""
    return set(headings) >= _EXPORT


def is_bare_na(row: FileRow, field: str) -> bool:
    """Whether the cell may be R's empty one. In an export that has empty cells, NA is a word."""
    cell = row.cell(field)
    if cell != "NA" or isinstance(cell, LiteralNA):
        return False
    return not (is_export(list(row.cells)) and "" in row.cells.values())


def schema(options: ReadOptions) -> Schema:
    takes_whole_sentences = options.last_word or options.pairs or options.own_word
    fillers_by_hand = any(role.lower().startswith("filler") for role, _ in options.columns)

    def is_sentence(column: Column, _: Chosen) -> bool:
        is_the_task = len(column.filled) > len(set(column.filled)) == 1
        if is_the_task and not column.word.endswith("sentence"):
            return False
        return _is_text(column) if takes_whole_sentences else column.mostly(blanks.has_blank)

    def stand_in(headings: str) -> Role:
        """For fillers under another name, which count where the file has none under ours."""

        def is_needed(_: Column, chosen: Chosen) -> bool:
            return not (fillers_by_hand or _has_our_fillers(chosen))

        return Role(
            headings,
            lambda column, chosen: is_needed(column, chosen) and _holds_words(column, chosen),
            needed=is_needed,
        )

    def if_it_fits(headings: str, fits: Callable[[Column], bool]) -> Role:
        same = same_cells if options.pairs else either
        return Role(headings, lambda column, _: fits(column), same, lambda *_: False)

    def context(headings: str) -> Role:
        return Role(
            headings,
            lambda column, chosen: _holds_words(column, chosen) and not _holds_numbers(column),
            needed=lambda column, _: f"| {column.word}" not in headings,
        )

    roles = {
        "sentence": Role(
            SENTENCE if takes_whole_sentences else SENTENCE.replace("|", ""), is_sentence
        ),
        **{field: context(headings) for field, headings in CONTEXT.items()},
        "kind": Role("kind | resolvedpattern clarificationkind"),
        "filler#": Role("filler fillers | candidate option"),
        "fillers": Role("fillers | candidates options"),
        "filler": Role("filler candidate option", _holds_words),
        "choice#": stand_in(_CHOICE),
        "choice@": stand_in(f"filler | option candidate op - {_CHOICE}"),
        "choices": stand_in("choices alternatives completions endings"),
        "target": stand_in(
            "target targetword criticalword correctanswer correct answer completion "
            "continuation choice word"
        ),
        "distractor#": stand_in("distractor distracter foil"),
        "distractor": stand_in("distractor distracter foil"),
        "distractors": stand_in("distractors distracters foils"),
        "id": Role(f"id | item {ITEM_ID}", _names_one_sentence, either),
        "gold#": Role("gold goldscore" + " | score rating mean" * options.pairs),
        "gold": Role("gold goldscore goldscores"),
        "rater": Role(RATER, same=either),
        "rating": if_it_fits(f"{RATING} {_MEAN}", _holds_numbers),
        "rating#": if_it_fits("rating score", _holds_numbers),
        "pair": Role(
            f"{PAIR_ID} | item itemnum {ITEM_ID} set setid | id",
            _joins_sentences,
            same_groups if options.pairs else either,
            lambda *_: options.pairs,
        ),
        "good": if_it_fits(f"{_with(_GOOD, 'sentence sent')} | {_GOOD}", _is_text),
        "bad": if_it_fits(f"{_with(_BAD, 'sentence sent')} | {_BAD}", _is_text),
        "goodgold": if_it_fits(_with(_GOOD, "score rating mean gold"), _holds_numbers),
        "badgold": if_it_fits(_with(_BAD, "score rating mean gold"), _holds_numbers),
        "sentence#": if_it_fits("sentence sent", _is_text),
        "sentence@": if_it_fits("sentence sent", _is_text),
    }
    advice = (
        "Give it a header with “sentence” and “filler1”, “filler2” and so on, or say which column "
        f"is which ({options.advice('sentence')}). A sentence’s last word can also be its filler "
        f"({options.switch('last_word')})."
    )
    layouts = [f"sentence {_FILLERS}", "good bad", "sentence|sentence#"]
    return Schema(roles, layouts, ROLES, advice, options, partial(_passed_over, options), _settled)


def _passed_over(options: ReadOptions, columns: Sequence[Column]) -> list[str]:
    """Mechanical Turk's `Title` of its task, and the answers to a question about the sentence."""
    texts = [one for one in columns if _is_text(one)]
    asks = len(texts) > 1 and any(
        not one.mostly(blanks.has_blank)
        and ("question" in one.word or one.mostly(lambda cell: cell.endswith("?")))
        for one in texts
    )
    can_do_without = options.last_word or options.own_word
    answers = [
        one.heading
        for one in columns
        if asks and _OF_A_QUESTION.fullmatch(one.word) and (can_do_without or one.holds_marks)
    ]
    return answers + ["Title"] * any(MTURK_PREFIX.match(one.written) for one in columns)


def _with(words: str, nouns: str) -> str:
    pairs = [(word, noun) for word in words.split() for noun in nouns.split()]
    return " ".join(f"{noun}{word} {word}{noun}" for word, noun in pairs)


def _is_text(column: Column) -> bool:
    return column.mostly(lambda cell: " " in cell or blanks.has_blank(cell))


def _holds_words(column: Column, _: Chosen) -> bool:
    return bool(column.filled) and not column.holds_marks


def _holds_numbers(column: Column) -> bool:
    """0 and 1 are marks as a rule, but a few ratings may all be the lowest."""
    are_marks = column.holds_marks and column.word != "rating" and set(column.filled) != {"1"}
    return not are_marks and column.mostly(lambda cell: number(cell) is not None)


def _has_our_fillers(chosen: Chosen) -> bool:
    """Under our own headings, numbered or as a list."""
    ours = (field for field, column in chosen.items() if column.word.startswith("filler"))
    return any(field != "filler" and field.startswith("filler") for field in ours)


def _grouped(keys: Column, values: Column) -> list[set[str]]:
    groups = defaultdict(set)
    for key, value in zip(keys.cells, values.cells, strict=True):
        if key and value:
            groups[key].add(value)
    return list(groups.values())


def _names_one_sentence(column: Column, chosen: Chosen) -> bool:
    """Not a list's name, nor a row's number in a table with a row for each filler."""
    if not (sentence := chosen.get("sentence")):
        return bool(column.filled)
    groups = _grouped(column, sentence)
    if "filler" in chosen or "target" in chosen:
        groups += _grouped(sentence, column)
    return bool(groups) and all(len(one) == 1 for one in groups)


def _joins_sentences(column: Column, chosen: Chosen) -> bool:
    groups = _grouped(column, chosen["sentence"]) if "sentence" in chosen else []
    return 2 * sum(1 < len(one) <= MAX_FILLERS for one in groups) > len(groups)


def numbered(chosen: Sequence[str] | Chosen, stem: str) -> list[str]:
    """The fields that are `stem` and a number, in order."""
    numbers = (field.removeprefix(stem) for field in chosen if field.startswith(stem))
    return [stem + one for one in sorted(filter(str.isdecimal, numbers), key=int)]


def _settled(schema: Schema, chosen: Chosen, columns: Sequence[Column]) -> Chosen:
    """Only the fields that are read, with the fillers from wherever the file has them."""
    by_hand = schema.by_hand([one.heading for one in columns])
    fields = ("sentence", *CONTEXT, "kind", "id", "gold", *numbered(chosen, "gold"))
    read = {field: chosen[field] for field in fields if field in chosen}
    read |= _raters(chosen, by_hand)
    if schema.options.pairs:
        return _as_pairs(read, chosen, by_hand)
    _offer_pairs(schema.options, chosen)
    return read | _fillers(schema, chosen, columns, by_hand)


def _raters(chosen: Chosen, by_hand: dict[str, str]) -> Chosen:
    """A heading such as `subject` names raters only beside single ratings, which are whole."""
    if not (rater := chosen.get("rater")):
        return {}
    fields = ["rating"] if "rating" in chosen else numbered(chosen, "rating")
    ratings = {
        field: chosen[field]
        for field in fields
        if all((number(cell) or 0) % 1 == 0 for cell in chosen[field].filled)
    }
    is_sure = rater.word in ("rater", "workerid") or rater.heading in by_hand
    return {"rater": rater} | ratings if ratings or is_sure else {}


def _offer_pairs(options: ReadOptions, chosen: Chosen) -> None:
    sentence = chosen.get("sentence")
    if sentence and (options.last_word or not sentence.mostly(blanks.is_whole)):
        return
    has_both = "bad" in chosen and (sentence or "good" in chosen)
    if has_both or numbered(chosen, "sentence")[1:] or "pair" in chosen:
        raise Question(
            "It holds pairs of whole sentences, with no blank.",
            [Answer("Read them as pairs, with a blank where they differ", switch="pairs")],
            options,
        )


def _as_pairs(read: Chosen, chosen: Chosen, by_hand: dict[str, str]) -> Chosen:
    """A pair is in one row, as `good` and `bad` or numbered sentences, or in rows with one id."""
    if "pair" in chosen and not ("id" in read and read["id"].heading in by_hand):
        read["id"] = chosen["pair"]
    if "bad" in chosen and (good := chosen.get("good") or chosen.get("sentence")):
        read.pop("sentence", None)
        gold = {field: chosen[field] for field in ("goodgold", "badgold") if field in chosen}
        return read | {"good": good, "bad": chosen["bad"]} | gold
    if len(sides := numbered(chosen, "sentence")) > 1:
        read.pop("sentence", None)
        return read | {field: chosen[field] for field in sides}
    if "rating" in chosen and read.keys().isdisjoint(("rater", "gold")):
        read["gold"] = chosen["rating"]
    return read


def _fillers(
    schema: Schema, chosen: Chosen, columns: Sequence[Column], by_hand: dict[str, str]
) -> Chosen:
    """Ours; or else multiple choices, or a target with its distractors."""
    options = schema.options
    found = {field: one for field, one in chosen.items() if field.startswith(_FILLER_FIELDS)}
    for field, column in list(found.items()):
        is_spare = options.last_word or options.own_word or (field == "filler" and len(found) > 1)
        if column.holds_marks and is_spare and column.heading not in by_hand:
            del found[field]

    ours = {field: one for field, one in found.items() if field.startswith("filler")}
    if is_export([one.heading for one in columns]) and ours:
        return ours
    choices = _renumbered([found[field] for field in numbered(found, "choice")])
    if "choices" in found:
        choices = {"fillers": found["choices"]}
    single = [field for field in ("target", "distractor") if field in found]
    targets = _renumbered([found[field] for field in single + numbered(found, "distractor")])
    if "distractors" in found:
        targets["distractors"] = found["distractors"]
    elif len(targets) == 1:
        target = targets.pop("filler1")
        if not _is_a_key(target, [*ours.values(), *choices.values()]):
            targets["filler"] = target
    sources = [one for one in (ours, choices, targets) if one]
    if len(sources) > 1:
        raise schema.which("filler", sources)
    fillers = sources[0] if sources else {}
    if (only := fillers.get("filler")) and only.heading not in by_hand:
        _doubt_a_flag(only, chosen, options)
    return fillers


def _renumbered(columns: Sequence[Column]) -> Chosen:
    return {f"filler{place}": column for place, column in enumerate(columns, 1)}


def _is_a_key(target: Column, fillers: Sequence[Column]) -> bool:
    """Whether it only says which of the fillers is right, by its text, letter or number."""
    every = "\n".join(cell for column in fillers for cell in column.cells).lower()
    is_among = target.mostly(lambda cell: len(cell) == 1 or cell.lower() in every)
    return bool(fillers) and (is_among or target.holds_marks or not target.filled)


def _doubt_a_flag(column: Column, chosen: Chosen, options: ReadOptions) -> None:
    """Many studies mark their filler trials in a column of that name."""
    marks = sorted(set(column.filled))
    is_one_each = "sentence" in chosen and all(
        len(one) == 1 for one in _grouped(chosen["sentence"], column)
    )
    if column.holds_marks and is_one_each and {*map(str.lower, marks)} - {"yes", "no"}:
        raise Question(
            f"{quoted(column.heading)} holds only {all_quoted(marks)}, which look like marks and "
            f"not fillers. Say which column holds the fillers ({options.advice('filler')}).",
            [Answer("They are the fillers", (("filler", column.heading),))],
            options,
        )


class ExtraColumns:
    """Items keep them, and no model reads them.

    Of a table with a row for each rating, only those that describe the filler are kept.
    """

    def __init__(self, table: FileTable, has_raters: bool) -> None:
        self._table, self._has_raters = table, has_raters
        self._headings = [
            one for one in table.extra if not (has_raters and describes_a_rating(one))
        ]
        self._by_filler: dict[Hashable, tuple[str, list[str]]] = {}
        self._by_rater: dict[str, tuple[Hashable, list[str]]] = {}
        self._varies_by_rating: set[str] = set()
        self._varies_for_a_rater: set[str] = set()
        self._rater_has_several_items = self._filler_has_several_raters = False
        self._of_fillers: dict[str, None] = {}
        self._kept = None if has_raters else self._headings

    def see(self, row: FileRow, filler: Hashable) -> None:
        """Call it for every row before `added_to`. `filler` is the same for one filler's rows."""
        if not (self._has_raters and self._headings):
            return
        cells, rater = [row.shown(extra_field(one)) for one in self._headings], row.shown("rater")
        first_rater, of_filler = self._by_filler.setdefault(filler, (rater, cells))
        first_filler, of_rater = self._by_rater.setdefault(rater, (filler, cells))
        self._filler_has_several_raters |= first_rater != rater
        self._rater_has_several_items |= first_filler != filler
        for heading, cell, *firsts in zip(self._headings, cells, of_filler, of_rater, strict=True):
            if cell != firsts[0]:
                self._varies_by_rating.add(heading)
            if cell != firsts[1]:
                self._varies_for_a_rater.add(heading)

    def added_to(self, item: Item, rows: Sequence[FileRow]) -> Item:
        """`rows` has the row of each filler, or the item's own if it has none."""
        whole, by_filler = [], []
        for heading in self._keep():
            cells = tuple(self._cell(row, heading) for row in rows)
            # Rows after an item's first may leave its text out, and so its extra columns too.
            given = {
                one for one, row in zip(cells, rows, strict=True) if one or row.cell("sentence")
            }
            if len(given) > 1:
                by_filler.append((heading, cells))
                self._of_fillers[heading] = None
            elif cells[0]:
                whole.append((heading, cells[0]))
        if not (whole or by_filler):
            return item
        return replace(item, columns=tuple(whole), filler_columns=tuple(by_filler))

    def notes(self) -> list[str]:
        table, kept, notes = self._table, self._keep(), []
        conditions = [one for one in self._of_fillers if table.schema.options.pairs]
        if conditions:
            notes.append(f"Each sentence of a pair keeps its {all_quoted(conditions)}.")
        if named := [one for one in table.unused if one in kept and one not in conditions]:
            notes.append(
                f"These columns are not used: {all_quoted(named)}. They stay with the items as "
                "extra columns, which no model or rater sees."
            )
        if dropped := [one for one in table.unused if one not in kept]:
            notes.append(f"These columns are not used or kept: {all_quoted(dropped)}.")
        if is_export(table.headings):
            notes.append(
                "This is a table of ratings, so it holds only the fillers that were rated. To copy "
                "a whole study, export it as a .study file and restore that."
            )
        for heading in named:
            if meant := table.schema.near_miss(heading, table.columns):
                notes.append(f"If {quoted(heading)} means “{meant}”, rename or assign it.")
        return notes

    def _cell(self, row: FileRow, heading: str) -> str:
        cell = row.shown(extra_field(heading))
        if len(cell) > MAX_TEXT_LENGTH:
            row.fault(
                extra_field(heading),
                f"The cell has {len(cell):,} characters. Shorten it to {MAX_TEXT_LENGTH:,}, or "
                f"ignore the column ({self._table.schema.options.advice(IGNORE, heading)}).",
            )
        return cell

    def _keep(self) -> list[str]:
        if self._kept is None:
            self._kept = [one for one in self._headings if self._is_of_the_filler(one)]
        return self._kept

    def _is_of_the_filler(self, heading: str) -> bool:
        if heading in self._varies_by_rating:
            return False
        if heading in self._varies_for_a_rater or not self._rater_has_several_items:
            return True
        # Each rater has one value. If all the raters of a filler share it, it is a list's name.
        at = self._headings.index(heading)
        values = {cells[at] for _, cells in self._by_rater.values()}
        return self._filler_has_several_raters and len(values) > 1
