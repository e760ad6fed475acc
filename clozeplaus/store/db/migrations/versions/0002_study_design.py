"""A study's design, and corrections to its items."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# A column's default is the value that existing rows get.
_NEW_COLUMNS: dict[str, dict[str, tuple[Any, Any]]] = {
    "studies": {
        "max_participants": (sa.Integer, "10000"),
        "status": (sa.String(16), "open"),
        "question": (sa.Text, "How plausible is “{filler}” here?"),
        "scale": (sa.Text, '{"low":1,"high":5,"labels":[]}'),
        "random_order": (sa.Boolean, sa.false()),
        "latin_square": (sa.Boolean, sa.false()),
        "own_word": (sa.Boolean, sa.false()),
        "consent": (sa.Text, ""),
        "participant_questions": (sa.Text, "[]"),
        "completion_url": (sa.Text, ""),
        "required_percent": (sa.Integer, "80"),
        "withdrawals": (sa.Integer, "0"),
    },
    "items": {
        "extra_columns": (sa.Text, "[]"),
        "retired": (sa.Boolean, sa.false()),
        "extra_raters": (sa.Integer, "0"),
        "edition": (sa.Integer, "1"),
    },
    "fillers": {"extra_columns": (sa.Text, "[]")},
}


def upgrade() -> None:
    for table, columns in _NEW_COLUMNS.items():
        for name, (kind, default) in columns.items():
            op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("items", sa.Column("replaced_by", sa.Integer))
    op.create_table(
        "item_history",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("item_id", "items", index=True),
        *_texts("action", "detail"),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "adjudications",
        _owner("filler_id", "fillers", primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
        *_texts("note"),
        sa.Column("decided_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "practice_items",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("study_id", "studies", index=True),
        *_texts("title", "section", "previous", "sentence", "following", "filler"),
        sa.Column("expected", sa.Integer, nullable=False),
        *_texts("explanation"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "merged_spellings",
        _owner("item_id", "items", primary_key=True),
        sa.Column("spelling", sa.Text, primary_key=True),
        *_texts("word"),
    )


def _owner(name: str, table: str, **options: Any) -> sa.Column[int]:
    reference = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, reference, nullable=False, **options)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]
