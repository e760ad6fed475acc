"""Raters and their work."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from clozeplaus.store.schema.base import metadata, owner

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
    Column("exclusion_reason", Text),
    Column("created_at", DateTime, nullable=False),
    UniqueConstraint("study_id", "name_key"),
    sqlite_autoincrement=True,
)

assignments = Table(
    "assignments",
    metadata,
    owner("rater_id", "raters", key=True),
    owner("item_id", "items", key=True, index=True),
    Column("state", Text, nullable=False),  # a records.State
    Column("active_at", DateTime, nullable=False),
    Index(None, "state", "rater_id"),
)

ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),  # also the order in which they were first given
    owner("rater_id", "raters"),
    owner("filler_id", "fillers", index=True),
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
    owner("rating_id", "ratings", index=True),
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
    owner("rater_id", "raters", index=True),
    owner("filler_id", "fillers", index=True),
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
