"""A study's design, and corrections to its items."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
