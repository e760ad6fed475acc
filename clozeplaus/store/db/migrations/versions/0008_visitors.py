"""The open link that each participant came by, and the key of an id that they typed."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "visitors",
        sa.Column("rater_id", sa.Integer(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("key", sa.Text()),
        sa.ForeignKeyConstraint(
            ["rater_id"], ["raters.id"], name=op.f("fk_visitors_rater_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("rater_id", name=op.f("pk_visitors")),
    )
    op.create_index(op.f("ix_visitors_link"), "visitors", ["link"])
    op.execute(
        """INSERT INTO visitors (rater_id, link)
        SELECT raters.id, studies.open_token
        FROM raters JOIN studies ON studies.id = raters.study_id
        WHERE raters.by_open_link AND studies.open_token IS NOT NULL"""
    )
