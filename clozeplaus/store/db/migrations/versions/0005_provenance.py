"""Where ratings came from and under which rules; categories of exclusion; lasting erasure."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_columns()
    _add_tables()
    op.execute("UPDATE raters SET exclusion_category = 'other' WHERE exclusion_reason IS NOT NULL")
    op.execute("UPDATE ratings SET left_out_category = 'other' WHERE left_out IS NOT NULL")
    connection = op.get_bind()
    # The pseudonyms that exports have shown so far.
    for rater in connection.scalars(sa.text("SELECT id FROM raters")).all():
        connection.execute(
            sa.text("UPDATE raters SET pseudonym = :pseudonym WHERE id = :id"),
            {"pseudonym": f"P{rater:04}", "id": rater},
        )
    # A study and its earlier archives must get the same key, and share their time of creation.
    created = sa.text("SELECT id, created_at FROM studies").columns(created_at=sa.DateTime)
    for study, time in connection.execute(created).all():
        connection.execute(
            sa.text("UPDATE studies SET erasure_key = :key WHERE id = :id"),
            {"key": hashlib.sha256(time.isoformat().encode()).hexdigest()[:32], "id": study},
        )


def _add_columns() -> None:
    for column in (
        sa.Column("rules_version", sa.Integer(), nullable=False, server_default="1"),
        sa.Column("simulated", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("erased_after_exclusion", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("refusals", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("erasure_key", sa.Text()),
    ):
        op.add_column("studies", column)
    op.add_column("raters", sa.Column("exclusion_category", sa.Text()))
    op.add_column("raters", sa.Column("pseudonym", sa.Text()))
    with op.batch_alter_table("ratings", table_kwargs={"sqlite_autoincrement": True}) as ratings:
        ratings.alter_column("rated_at", existing_type=sa.DateTime(), nullable=True)
        ratings.add_column(sa.Column("left_out_category", sa.Text()))
        ratings.add_column(sa.Column("origin", sa.Text()))
        ratings.add_column(sa.Column("rules_version", sa.Integer()))
    with op.batch_alter_table("history", table_kwargs={"sqlite_autoincrement": True}) as history:
        history.alter_column("rated_at", existing_type=sa.DateTime(), nullable=True)
    with op.batch_alter_table("flags", table_kwargs={"sqlite_autoincrement": True}) as flags:
        flags.alter_column("filler_id", existing_type=sa.Integer(), nullable=True)
        flags.add_column(sa.Column("item_id", sa.Integer()))
        flags.create_foreign_key(
            op.f("fk_flags_item_id"), "items", ["item_id"], ["id"], ondelete="CASCADE"
        )
        flags.create_index(op.f("ix_flags_item_id"), ["item_id"])


def _add_tables() -> None:
    op.create_table(
        "earlier_rules",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=op.f("fk_earlier_rules_study_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", "version", name=op.f("pk_earlier_rules")),
    )
    op.create_table(
        "erasures",
        sa.Column("erasure_key", sa.Text(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("took_part", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("erasure_key", "mark", name=op.f("pk_erasures")),
    )
