"""What the tables of the Studies page share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from clozeplaus.studies import exports

Key = TypeVar("Key")


def with_open_buttons(
    table: pd.DataFrame,
    columns: Mapping[str, Any],
    keys: Sequence[Key],
    open_one: Callable[[Key], None],
    name: str,
) -> None:
    """Show `columns` of the table. A row's button calls `open_one` with the row's key."""
    button = st.column_config.ButtonColumn(
        "",
        width=64,
        pinned=True,
        type="tertiary",
        key=f"{name}-opened",
        on_click=lambda: open_one(keys[st.session_state[f"{name}-opened"].row]),
    )
    st.dataframe(
        table[list(columns)].assign(open="Open")[["open", *columns]],
        hide_index=True,
        column_config={"open": button, **columns},
        placeholder="–",
        key=name,
    )


def plain(table: pd.DataFrame) -> None:
    """Headed by its columns' names. Times are in UTC."""
    time = st.column_config.DatetimeColumn("Time (UTC)", format="YYYY-MM-DD HH:mm")
    shown = table.rename(columns=lambda name: name[:1].upper() + name[1:])
    st.dataframe(shown, hide_index=True, placeholder="–", column_config={"Time": time})


def download(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    st.download_button(
        label,
        lambda: exports.table(table(), ".csv"),
        file_name,
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )
