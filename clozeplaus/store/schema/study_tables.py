"""Studies and their items."""

from sqlalchemy import (
    Boolean,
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
    Column("gold", Double),  # for a check item, the known answer
    UniqueConstraint("item_id", "text"),
    sqlite_autoincrement=True,
)
