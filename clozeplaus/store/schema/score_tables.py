"""A study's models and their scores."""

from sqlalchemy import Boolean, Column, DateTime, Double, Integer, Table, Text, false

from clozeplaus.store.schema.base import metadata, owner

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
