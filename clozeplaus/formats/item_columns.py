"""The headings of an items file, ours and other tools'."""

from dataclasses import replace

from clozeplaus.formats.headers import Schema
from clozeplaus.formats.options import ReadOptions

# What a user can assign a column to.
ROLES = (
    *("sentence", "filler", "fillers", "id", "title", "section"),
    *("previous", "following", "kind", "gold"),
)
SENTENCE = (
    *("sentence", "text", "instruction", "maskedsentence", "question", "stem"),
    *("sentenceframe", "frame", "stimulus", "prompt"),
)
RATER = (
    *("rater", "raterid", "annotator", "participant", "worker", "workerid"),
    *("participantid", "annotatorid", "prolificpid", "prolificid", "subject", "subjectid", "subj"),
)
RATING = ("rating", "score", "plausibility", "judgment", "judgement", "response", "value", "label")

_CHOICE = ("choice", "answer", "alternative", "completion", "ending")
_SCHEMA = Schema(
    spellings={
        "id": ("id", "itemid", "item", "qid", "questionid", "sentenceid", "itemnumber", "itemno"),
        "sentence": SENTENCE,
        "title": ("title", "articletitle"),
        "section": ("section", "sectionheader", "sectiontitle"),
        "previous": ("previous", "previouscontext", "previoustext", "before"),
        "following": ("following", "followupcontext", "followingcontext", "followingtext", "after"),
        "kind": ("kind", "resolvedpattern", "clarificationkind"),
        "filler#": ("filler", "fillers", "candidate", "option"),
        "fillers": ("fillers", "candidates", "options"),
        "filler": ("filler", "candidate", "option"),
        "choice#": _CHOICE,
        "choice@": ("option", "filler", "candidate", *_CHOICE, "op", ""),
        "choices": ("choices", "alternatives", "completions", "endings"),
        "target": (
            *("target", "targetword", "criticalword", "correctanswer", "correct", "answer"),
            *("completion", "continuation", "choice", "word"),
        ),
        "distractor#": ("distractor", "distracter", "foil"),
        "distractor": ("distractor", "distracter", "foil"),
        "distractors": ("distractors", "distracters", "foils"),
        "gold#": ("gold", "goldscore"),
        "gold": ("gold", "goldscore", "goldscores"),
        "rater": RATER[:1],
        "annotator": RATER[1:],
        "rating": RATING,
    },
    required=(
        ("sentence",),
        ("fillers", "filler", "filler#", "choice#", "choices", "target", "distractor#"),
    ),
    advice=(
        "Give it a header with “sentence” and “filler1”, “filler2” and so on, or say which column "
        "is which (`--column sentence=HEADING`). A sentence’s last word can also be its filler "
        "(`--last-word`)."
    ),
)
_OTHER_TOOLS = ("choice", "target", "distractor")


def schema(options: ReadOptions) -> Schema:
    # With `last_word`, the sentence's own last word can be the only filler.
    required = _SCHEMA.required[:1] if options.last_word else _SCHEMA.required
    assigned = replace(_SCHEMA, assigned=options.columns, required=required, settle=_settled)
    assigned.check_roles(ROLES)
    return assigned


def _settled(columns: dict[str, int]) -> dict[str, int]:
    """A heading such as `subject` names raters only in a file that has ratings too."""
    annotator, rating = columns.pop("annotator", None), columns.pop("rating", None)
    if annotator is not None and rating is not None:
        columns.setdefault("rater", annotator)
    return _as_fillers(columns)


def _as_fillers(columns: dict[str, int]) -> dict[str, int]:
    """Without columns called fillers, choices stand in; without those, a target and distractors."""
    own = {field: at for field, at in columns.items() if not field.startswith(_OTHER_TOOLS)}
    if any(field.startswith("filler") for field in own):
        return own
    if "choices" in columns:
        return own | {"fillers": columns["choices"]}
    numbered = _in_order(columns, "choice")
    if not numbered:
        single = [columns[field] for field in ("target", "distractor") if field in columns]
        numbered = single + _in_order(columns, "distractor")
        if "distractors" in columns:
            own["distractors"] = columns["distractors"]
        elif len(numbered) == 1:
            return own | {"filler": numbered[0]}
    return own | {f"filler{number}": at for number, at in enumerate(numbered, 1)}


def _in_order(columns: dict[str, int], stem: str) -> list[int]:
    numbers = (field.removeprefix(stem) for field in columns)
    return [columns[stem + one] for one in sorted(filter(str.isdecimal, numbers), key=int)]
