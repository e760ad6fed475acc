"""The tables. A change needs a new file in db/migrations/versions; a test compares the two.

Times are UTC. Ids are never reused, so a late write cannot land on another study's row.
"""

import secrets
from dataclasses import Field, fields
from typing import Any, get_args

from pydantic import TypeAdapter
from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Enum,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Select,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    true,
)

from clozeplaus.items import TEXT_FIELDS
from clozeplaus.study_rules import StudyRules, StudyStatus

Query = Select[*tuple[Any, ...]]  # with any columns

# SQLite can alter only those constraints that have a name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def owner(name: str, table: str, *, key: bool = False, index: bool = False) -> Column[int]:
    reference = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, reference, nullable=False, primary_key=key, index=index)


class JsonText(TypeDecorator[Any]):
    """A value of the type `kind`, such as a dataclass or a tuple of them, stored as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return "[]" if value == () else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        if value == "[]":  # most cells, which need no parser
            return ()
        return None if value is None else self._adapter.validate_json(value)


def _column(rule: Field[Any]) -> Column[Any]:
    kind = get_args(rule.type)[0]
    if kind is StudyStatus:
        values = Enum(kind, native_enum=False, length=16, values_callable=lambda _: list(kind))
        return Column(rule.name, values, nullable=False)
    plain: dict[object, Any] = {int: Integer, int | None: Integer, bool: Boolean, str: Text}
    return Column(rule.name, plain.get(kind) or JsonText(kind), nullable=rule.default is None)


studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False, unique=True),
    Column("open_token", Text, unique=True),
    Column("scoring_until", DateTime),  # one process's claim on the background scoring
    Column("created_at", DateTime, nullable=False),
    *map(_column, fields(StudyRules)),
    Column("rules_version", Integer, nullable=False, server_default="1"),
    Column("simulated", Boolean, nullable=False, server_default=false()),
    Column("withdrawals", Integer, nullable=False, server_default="0"),
    Column("erased_after_exclusion", Integer, nullable=False, server_default="0"),
    Column("refusals", Integer, nullable=False, server_default="0"),
    # Of the hashes in `erasures`. A study's archives, and the copies made from them, share it.
    Column("erasure_key", Text, default=lambda: secrets.token_hex(16)),
    sqlite_autoincrement=True,
)

# What a study's rules were before each change.
earlier_rules = Table(
    "earlier_rules",
    metadata,
    owner("study_id", "studies", key=True),
    Column("version", Integer, primary_key=True),
    Column("rules", JsonText(StudyRules), nullable=False),
    Column("replaced_at", DateTime, nullable=False),
)

_PAIRS = JsonText(tuple[tuple[str, str], ...])

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("study_id", "studies"),
    Column("source_id", Text, nullable=False),  # from the item's file, where it need not be unique
    Column("fingerprint", Text, nullable=False),
    Column("sentence_key", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("section", Text, nullable=False),
    Column("previous", Text, nullable=False),
    Column("sentence", Text, nullable=False),
    Column("following", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("is_check", Boolean, nullable=False),
    # How many raters count towards `raters_per_item`. Derived from `assignments`, and kept here
    # so that finding the next item is one step in an index.
    Column("holders", Integer, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("extra_columns", _PAIRS, nullable=False, default=()),  # heading and cell
    Column("retired", Boolean, nullable=False, server_default=false()),
    Column("extra_raters", Integer, nullable=False, server_default="0"),
    Column("edition", Integer, nullable=False, server_default="1"),  # raised by each correction
    # Set on a retired copy of an item's earlier wording, which holds the ratings that a correction
    # set aside. It is the id of the corrected item.
    Column("replaced_by", Integer),
    Index(None, "study_id", "is_check", "holders", "id"),
    Index(None, "study_id", "sentence_key"),
    sqlite_autoincrement=True,
)

fillers = Table(
    "fillers",
    metadata,
    Column("id", Integer, primary_key=True),  # also their order within the item
    owner("item_id", "items"),
    Column("text", Text, nullable=False),
    Column("gold", Double),  # on the study's scale; for a check item, the known answer
    Column("extra_columns", _PAIRS, nullable=False, default=()),
    UniqueConstraint("item_id", "text"),
    sqlite_autoincrement=True,
)

# What an item said before each correction. `store.wordings.Wording` describes the columns.
wordings = Table(
    "wordings",
    metadata,
    owner("item_id", "items", key=True),
    Column("edition", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in TEXT_FIELDS),
    Column("fillers", JsonText(tuple[str, ...]), nullable=False),
    Column("kept", _PAIRS, nullable=False),
    Column("relisted", JsonText(tuple[str, ...]), nullable=False),
    Column("effect", Text),  # a `store.wordings.Effect`; null if nobody had rated the item
    Column("ended_at", DateTime, nullable=False),
)

# What the lead did to an item.
item_history = Table(
    "item_history",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("item_id", "items", index=True),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("changed_at", DateTime, nullable=False),
    # The one rating that the entry is about.
    Column("rating_id", Integer, ForeignKey("ratings.id", ondelete="CASCADE"), index=True),
    # The key of the gold scores, kind and extra columns that the change replaced.
    Column("replaced_details", Text),
    sqlite_autoincrement=True,
)

adjudications = Table(
    "adjudications",
    metadata,
    owner("filler_id", "fillers", key=True),
    Column("value", Double, nullable=False),
    Column("note", Text, nullable=False),
    Column("decided_at", DateTime, nullable=False),
)

raters = Table(
    "raters",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("study_id", "studies"),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("token", Text, unique=True),
    Column("by_open_link", Boolean, nullable=False),
    Column("excluded_at", DateTime),
    Column("exclusion_reason", Text),  # for the lead alone
    Column("exclusion_category", Text),  # a records.Category
    # Random, so that it says nothing of the rater and means the same rater in every database.
    Column("pseudonym", Text, default=lambda: f"P{secrets.randbelow(10**12):012}"),
    Column("created_at", DateTime, nullable=False),
    Column("consented", Boolean),  # false if they declined, null if they were never asked
    Column("consent_text", Text),  # the wording that they answered
    Column("consent_at", DateTime),
    Column("prolific_study", Text),
    Column("prolific_session", Text),
    Column("practice_done", Integer, nullable=False, server_default="0"),  # in fillers
    Column("list_number", Integer),  # their row of a Latin square, from 0
    Column("completed_at", DateTime),  # when they earned the completion code
    UniqueConstraint("study_id", "name_key"),
    sqlite_autoincrement=True,
)

# `store.counted` says which of them count.
ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),  # also the order in which they were first given
    owner("rater_id", "raters"),
    owner("filler_id", "fillers", index=True),
    Column("value", Integer, nullable=False),
    Column("blind", Boolean, nullable=False),
    Column("seconds", Double),  # how long the filler was on screen before its first rating
    Column("rated_at", DateTime),  # null if it came from a file that did not say
    # False until the rater has finished the item, so for good if they skip or abandon it.
    Column("finished", Boolean, nullable=False, server_default=true()),
    Column("left_out", Text),  # why this one rating does not count, for the lead alone
    Column("left_out_category", Text),  # a records.Category
    Column("origin", Text),  # a ratings.Origin; null where it was not recorded
    Column("rules_version", Integer),  # of the study's rules that the Rate page showed
    UniqueConstraint("rater_id", "filler_id"),
    Index(None, "rater_id", "id"),
    sqlite_autoincrement=True,
)

# These are few, so with this index a study's ratings are counted without reading them.
NOT_USABLE = ~ratings.c.finished | ratings.c.left_out.is_not(None)
Index(
    "ix_ratings_not_usable",
    ratings.c.rater_id,
    sqlite_where=NOT_USABLE,
    postgresql_where=NOT_USABLE,
)

# The values that a rating had before.
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("rating_id", "ratings", index=True),
    Column("value", Integer, nullable=False),
    Column("blind", Boolean, nullable=False),
    Column("rated_at", DateTime),
    Column("replaced_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

flags = Table(
    "flags",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("rater_id", "raters", index=True),
    # A comment on the whole item has no filler. Where there is a filler, its item is the one.
    Column("filler_id", Integer, ForeignKey("fillers.id", ondelete="CASCADE"), index=True),
    Column("item_id", Integer, ForeignKey("items.id", ondelete="CASCADE"), index=True),
    Column("comment", Text, nullable=False),
    Column("flagged_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

# To the lead's questions, by the question's name.
answers = Table(
    "answers",
    metadata,
    owner("rater_id", "raters", key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),  # empty if they chose not to say
    Column("answered_at", DateTime, nullable=False),
)

# Keyed hashes of erased participants' names and pseudonyms. They outlast their study, whose archive
# may be restored later.
erasures = Table(
    "erasures",
    metadata,
    Column("erasure_key", Text, primary_key=True),
    Column("mark", Text, primary_key=True),
    Column("took_part", Boolean, nullable=False),  # false for a name that was only invited
)

# The lead's sign-ins that were ended before they expired.
sign_outs = Table(
    "sign_outs",
    metadata,
    Column("sign_in", Text, primary_key=True),
    Column("expires_at", DateTime, nullable=False),
)

# Who has seen the scores for which sentence. It holds across studies, so it refers to none.
sightings = Table(
    "sightings",
    metadata,
    Column("name_key", Text, primary_key=True),
    Column("sentence_key", Text, primary_key=True),
    Column("seen_at", DateTime, nullable=False),
)

assignments = Table(
    "assignments",
    metadata,
    owner("rater_id", "raters", key=True),
    owner("item_id", "items", key=True, index=True),
    Column("state", Text, nullable=False),  # a records.AssignmentState
    Column("active_at", DateTime, nullable=False),
    # In a Latin square, the one filler that this rater sees. Null means all of the item's.
    Column("filler_id", Integer, ForeignKey("fillers.id", ondelete="CASCADE"), index=True),
    Index(None, "state", "rater_id"),
)

# How those who came by an open link get back in. These are secrets, so no archive holds them.
visitors = Table(
    "visitors",
    metadata,
    owner("rater_id", "raters", key=True),
    Column("link", Text, nullable=False, index=True),  # kept, so that it works once it is closed
    Column("key", Text),  # of the browser in which they typed their id; null if a site gave the id
)

practice_items = Table(
    "practice_items",
    metadata,
    Column("id", Integer, primary_key=True),  # also their order
    owner("study_id", "studies", index=True),
    Column("title", Text, nullable=False),
    Column("section", Text, nullable=False),
    Column("previous", Text, nullable=False),
    Column("sentence", Text, nullable=False),
    Column("following", Text, nullable=False),
    Column("filler", Text, nullable=False),
    Column("expected", Integer, nullable=False),
    Column("explanation", Text, nullable=False),
    sqlite_autoincrement=True,
)

# What a rater typed for the blank before seeing any of the item's fillers.
own_words = Table(
    "own_words",
    metadata,
    owner("rater_id", "raters", key=True),
    owner("item_id", "items", key=True, index=True),
    Column("text", Text, nullable=False),
    Column("typed_at", DateTime, nullable=False),
)

# Among raters' own words for an item, `spelling` counts as `word`.
merged_spellings = Table(
    "merged_spellings",
    metadata,
    owner("item_id", "items", key=True),
    Column("spelling", Text, primary_key=True),
    Column("word", Text, nullable=False),
)

scores = Table(
    "scores",
    metadata,
    owner("filler_id", "fillers", key=True),
    Column("model", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("raw", Double),
    # NULL for a model with no head. With `raw` NULL too, the model was asked and gave no answer.
    Column("score", Double),
    Column("scored_at", DateTime, nullable=False),
    Column("lower_is_better", Boolean, nullable=False, server_default=false()),  # of `raw`
    sqlite_with_rowid=False,
)

# A study with no chosen model is scored by the line-up.
study_models = Table(
    "study_models",
    metadata,
    owner("study_id", "studies", key=True),
    Column("model", Text, primary_key=True),
    Column("role", Text, nullable=False),  # a `store.scores.Role`
    Column("position", Integer, nullable=False),
)

# The studies whose background scoring the lead has paused.
scoring_pauses = Table("scoring_pauses", metadata, owner("study_id", "studies", key=True))

rooms = Table(
    "rooms",
    metadata,
    owner("study_id", "studies", key=True),
    Column("code", Text, nullable=False, unique=True),
    # Fixed at the start, so that a change to the study's items moves no step.
    Column("item_ids", JsonText(tuple[int, ...]), nullable=False),
    Column("step", Integer, nullable=False),
    Column("reached", Integer, nullable=False),
    Column("host", Text),
    Column("port", Integer),
    Column("ends_at", DateTime),
)
