"""Raters and their ratings."""

import secrets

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
    true,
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
