"""What raters do besides rating: their way in, places on items, practice and own words."""

from sqlalchemy import Column, DateTime, ForeignKey, Index, Integer, Table, Text

from clozeplaus.store.schema.base import metadata, owner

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
