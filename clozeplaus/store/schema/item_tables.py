"""A study's items and fillers, and what its lead did to them."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from clozeplaus.items import TEXT_FIELDS
from clozeplaus.store.schema.base import JsonText, metadata, owner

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
