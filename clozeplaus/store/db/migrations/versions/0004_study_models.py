"""A study's own models, scores that are a raw value alone, and paused scoring."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    with op.batch_alter_table("scores", table_kwargs={"sqlite_with_rowid": False}) as scores:
        scores.alter_column("score", existing_type=sa.Double(), nullable=True)
        scores.add_column(
            sa.Column("lower_is_better", sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "study_models",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=op.f("fk_study_models_study_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", "model", name=op.f("pk_study_models")),
    )
    op.create_table(
        "scoring_pauses",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"],
            ["studies.id"],
            name=op.f("fk_scoring_pauses_study_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("study_id", name=op.f("pk_scoring_pauses")),
    )
