"""The tables. A change here needs a new file in migrations/versions; a test compares the two.

Times are UTC. Ids are never reused, so a late write cannot land on another study's row.
"""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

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


def _owner(name: str, table: str, *, key: bool = False, index: bool = False) -> Column[int]:
    reference = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, reference, nullable=False, primary_key=key, index=index)


studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False, unique=True),
    Column("guidelines", Text, nullable=False),
    Column("raters_per_item", Integer, nullable=False),
    Column("cap", Integer),
    Column("reservation_minutes", Integer, nullable=False),
    Column("completion_code", Text, nullable=False),
    Column("open_token", Text, unique=True),
    Column("scoring_until", DateTime),  # one process's claim on the background scoring
    Column("created_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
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
    Index(None, "study_id", "is_check", "holders", "id"),
    Index(None, "study_id", "sentence_key"),
    sqlite_autoincrement=True,
)

fillers = Table(
    "fillers",
    metadata,
    Column("id", Integer, primary_key=True),  # also their order within the item
    _owner("item_id", "items"),
    Column("text", Text, nullable=False),
    Column("gold", Double),  # for a check item, the known answer
    UniqueConstraint("item_id", "text"),
    sqlite_autoincrement=True,
)

raters = Table(
    "raters",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study_id", "studies"),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("token", Text, unique=True),
    Column("by_open_link", Boolean, nullable=False),
    Column("excluded_at", DateTime),
    Column("exclusion_reason", Text),
    Column("created_at", DateTime, nullable=False),
    UniqueConstraint("study_id", "name_key"),
    sqlite_autoincrement=True,
)

assignments = Table(
    "assignments",
    metadata,
    _owner("rater_id", "raters", key=True),
    _owner("item_id", "items", key=True, index=True),
    Column("state", Text, nullable=False),  # a records.State
    Column("active_at", DateTime, nullable=False),
    Index(None, "state", "rater_id"),
)

ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),  # also the order in which they were first given
    _owner("rater_id", "raters"),
    _owner("filler_id", "fillers", index=True),
    Column("value", Integer, nullable=False),
    Column("blind", Boolean, nullable=False),
    Column("seconds", Double),  # how long the filler was on screen before its first rating
    Column("rated_at", DateTime, nullable=False),
    UniqueConstraint("rater_id", "filler_id"),
    Index(None, "rater_id", "id"),
    CheckConstraint("value BETWEEN 1 AND 5", name="scale"),
    sqlite_autoincrement=True,
)

# The values that a rating had before.
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("rating_id", "ratings", index=True),
    Column("value", Integer, nullable=False),
    Column("blind", Boolean, nullable=False),
    Column("rated_at", DateTime, nullable=False),
    Column("replaced_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

flags = Table(
    "flags",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("rater_id", "raters", index=True),
    _owner("filler_id", "fillers", index=True),
    Column("comment", Text, nullable=False),
    Column("flagged_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

# Who has seen the scores for which sentence. It holds across studies, so it refers to none.
sightings = Table(
    "sightings",
    metadata,
    Column("name_key", Text, primary_key=True),
    Column("sentence_key", Text, primary_key=True),
    Column("seen_at", DateTime, nullable=False),
)

scores = Table(
    "scores",
    metadata,
    _owner("filler_id", "fillers", key=True),
    Column("model", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("raw", Double),
    Column("score", Double, nullable=False),
    Column("scored_at", DateTime, nullable=False),
    sqlite_with_rowid=False,
)
