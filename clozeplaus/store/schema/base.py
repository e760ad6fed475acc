"""What all tables share."""

from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Column, Dialect, ForeignKey, Integer, MetaData, Select, Text, TypeDecorator

Query = Select[*tuple[Any, ...]]  # with any columns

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


class JsonText(TypeDecorator[Any]):
    """A value of the type `kind`, such as a dataclass or a tuple of them, stored as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return "[]" if value == () else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        if value == "[]":  # most cells, which need no parser
            return ()
        return None if value is None else self._adapter.validate_json(value)
