"""Models' scores."""

from sqlalchemy import (
    Column,
    DateTime,
    Double,
    Table,
    Text,
)

from clozeplaus.store.schema.base import metadata, owner

scores = Table(
    "scores",
    metadata,
    owner("filler_id", "fillers", key=True),
    Column("model", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("raw", Double),
    Column("score", Double, nullable=False),
    Column("scored_at", DateTime, nullable=False),
    sqlite_with_rowid=False,
)
