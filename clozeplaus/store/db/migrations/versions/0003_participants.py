"""Raters' consent, answers and own words; ratings on any scale; the lead's sign-outs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_columns()
    _add_tables()
    # A name that was invited is no longer reached through the open link.
    op.execute("UPDATE raters SET by_open_link = false WHERE token IS NOT NULL")
    op.execute(
        """UPDATE ratings SET finished = false WHERE (rater_id, filler_id) IN (
            SELECT assignments.rater_id, fillers.id
            FROM assignments JOIN fillers ON fillers.item_id = assignments.item_id
            WHERE assignments.state <> 'done')"""
    )
    # An item now has as many holders as its least rated filler.
    op.execute(
        """UPDATE items SET holders = (
            SELECT count(*) FROM assignments
            WHERE assignments.item_id = items.id
                AND assignments.state NOT IN ('done', 'skipped', 'lapsed')
        ) + (
            SELECT min((
                SELECT count(*) FROM ratings JOIN raters ON raters.id = ratings.rater_id
                WHERE ratings.filler_id = fillers.id
                    AND ratings.finished AND raters.excluded_at IS NULL
            )) FROM fillers WHERE fillers.item_id = items.id)"""
    )


def _add_columns() -> None:
    for column in (
        sa.Column("consented", sa.Boolean()),
        sa.Column("consent_text", sa.Text()),
        sa.Column("consent_at", sa.DateTime()),
        sa.Column("prolific_study", sa.Text()),
        sa.Column("prolific_session", sa.Text()),
        sa.Column("practice_done", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("list_number", sa.Integer()),
        sa.Column("completed_at", sa.DateTime()),
    ):
        op.add_column("raters", column)
    with op.batch_alter_table("ratings", table_kwargs={"sqlite_autoincrement": True}) as ratings:
        ratings.drop_constraint(op.f("ck_ratings_scale"), type_="check")
        ratings.add_column(
            sa.Column("finished", sa.Boolean(), nullable=False, server_default=sa.true())
        )
        ratings.add_column(sa.Column("left_out", sa.Text()))
    op.create_index(
        "ix_ratings_not_usable",
        "ratings",
        ["rater_id"],
        sqlite_where=sa.text("finished = 0 OR left_out IS NOT NULL"),
        postgresql_where=sa.text("NOT finished OR left_out IS NOT NULL"),
    )
    with op.batch_alter_table("assignments") as assignments:
        assignments.add_column(sa.Column("filler_id", sa.Integer()))
        assignments.create_foreign_key(
            op.f("fk_assignments_filler_id"), "fillers", ["filler_id"], ["id"], ondelete="CASCADE"
        )
        assignments.create_index(op.f("ix_assignments_filler_id"), ["filler_id"])


def _add_tables() -> None:
    op.create_table(
        "answers",
        sa.Column("rater_id", sa.Integer(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rater_id"], ["raters.id"], name=op.f("fk_answers_rater_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("rater_id", "question", name=op.f("pk_answers")),
    )
    op.create_table(
        "own_words",
        sa.Column("rater_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("typed_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rater_id"], ["raters.id"], name=op.f("fk_own_words_rater_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["item_id"], ["items.id"], name=op.f("fk_own_words_item_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("rater_id", "item_id", name=op.f("pk_own_words")),
    )
    op.create_index(op.f("ix_own_words_item_id"), "own_words", ["item_id"])
    op.create_table(
        "sign_outs",
        sa.Column("sign_in", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("sign_in", name=op.f("pk_sign_outs")),
    )
