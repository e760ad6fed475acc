"""A query's rows as a pandas frame."""

from typing import Any

import pandas as pd
from sqlalchemy import ColumnElement, Connection

from clozeplaus.store.schema import Query

# pandas' own type for text. In pandas 2 that is `object`, and "str" would turn NULL into "None".
_TEXT = str(pd.Series([""]).dtype)
_DTYPES = {int: "int64", float: "float64", bool: "bool", str: _TEXT}
_ROWS_AT_ONCE = 50_000


def frame(connection: Connection, query: Query, **dtypes: str) -> pd.DataFrame:
    """With the same column types whether it has rows or not. `dtypes` override them by name."""
    types = {column.name: _dtype(column) for column in query.selected_columns} | dtypes

    def typed(rows: Any) -> pd.DataFrame:
        return pd.DataFrame(list(map(tuple, rows)), columns=list(types)).astype(types)

    # In parts, since a row of Python objects takes many times the memory of a row of a frame.
    parts = [typed(rows) for rows in connection.execute(query).partitions(_ROWS_AT_ONCE)]
    return pd.concat(parts, ignore_index=True) if parts else typed([])


def _dtype(column: ColumnElement[Any]) -> str:
    return _DTYPES.get(column.type.python_type, "datetime64[us]")
