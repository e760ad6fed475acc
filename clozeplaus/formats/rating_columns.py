"""The headings of a ratings file, ours and other tools'."""

from dataclasses import replace

from clozeplaus.formats.headers import Schema
from clozeplaus.formats.item_columns import RATER, RATING, SENTENCE
from clozeplaus.formats.options import ReadOptions

# What a user can assign a column to. In a wide file, ITEM:FILLER is a role as well.
ROLES = (
    *("rater", "item", "sentence", "filler", "rating"),
    *("time", "seconds", "blind", "excluded", "reason"),
)

_RATER = (*RATER, "responseid", "respondent", "respondentid", "user", "userid", "username", "name")
_ADVICE = (
    "Give it a header with “rater”, “item”, “filler” and “rating”, or a “rater” and a column for "
    "each filler, headed like “tea:leaves”. Or say which column is which "
    "(`--column rater=HEADING`)."
)
_LONG = Schema(
    spellings={
        "rater": _RATER,
        "item": ("item", "itemid", "id", "qid", "questionid", "sentenceid", "itemnumber", "itemno"),
        "sentence": SENTENCE[:3],
        "stem": SENTENCE[3:],
        "filler": ("filler", "candidate", "option", "target", "choice", "completion", "word"),
        "filler#": ("filler", "candidate", "option"),
        "rating": (*RATING, "answer"),
        "rating#": RATING[:2],
        "time": ("time",),
        "seconds": ("seconds",),
        "blind": ("blind",),
        "excluded": ("excluded",),
        "reason": ("reason", "exclusionreason"),
        "scale": ("scale",),
    },
    required=(
        ("rater",),
        ("item", "sentence", "stem"),
        ("filler", "filler#", "sentence", "stem"),
        ("rating", "rating#"),
    ),
    advice=_ADVICE,
)
_WIDE = Schema(
    spellings={"rater": (*_RATER, "emailaddress", "email", "id")},
    required=(("rater",),),
    advice=_ADVICE,
)


def long_schema(options: ReadOptions) -> Schema:
    """For a row a rating, or a row an item with `filler1`, `rating1` and so on."""
    named = [(role, heading) for role, heading in options.columns if ":" not in role]
    replace(_LONG, assigned=named).check_roles(ROLES)
    return replace(_LONG, assigned=options.columns, settle=_settled)


def wide_schema(options: ReadOptions) -> Schema:
    """For a row a rater and a column a filler."""
    return replace(_WIDE, assigned=options.columns)


def _settled(columns: dict[str, int]) -> dict[str, int]:
    """A column such as `question` may hold the task's wording, so it is the last resort."""
    stem = columns.pop("stem", None)
    if stem is not None and columns.keys().isdisjoint(("item", "sentence")):
        columns["sentence"] = stem
    if "rating" in columns:
        return {field: at for field, at in columns.items() if not field[-1].isdigit()}
    return columns
