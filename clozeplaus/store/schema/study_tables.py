"""Studies and their rules."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Enum,
    Integer,
    Table,
    Text,
)

from clozeplaus.rating_scale import RatingScale
from clozeplaus.store.records import Question, StudyStatus
from clozeplaus.store.schema.base import JsonText, metadata

_STATUS = Enum(
    StudyStatus, native_enum=False, length=16, values_callable=lambda kind: list(map(str, kind))
)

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
    Column("max_participants", Integer, nullable=False),
    Column("status", _STATUS, nullable=False),
    Column("question", Text, nullable=False),
    Column("scale", JsonText(RatingScale), nullable=False),
    Column("random_order", Boolean, nullable=False),
    Column("latin_square", Boolean, nullable=False),
    Column("own_word", Boolean, nullable=False),
    Column("consent", Text, nullable=False),
    Column("participant_questions", JsonText(tuple[Question, ...]), nullable=False),
    Column("completion_url", Text, nullable=False),
    Column("required_percent", Integer, nullable=False),
    Column("withdrawals", Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)
