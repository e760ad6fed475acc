"""What all tables share."""

from sqlalchemy import (
    Column,
    ForeignKey,
    Integer,
    MetaData,
)

# SQLite can alter only those constraints that have a name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def owner(name: str, table: str, *, key: bool = False, index: bool = False) -> Column[int]:
    reference = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, reference, nullable=False, primary_key=key, index=index)
