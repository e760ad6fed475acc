"""What the tabs of Studies share: the chosen study, changes, dialogs, live parts and tables."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, NoReturn, TypeVar, cast

import pandas as pd
import streamlit as st

from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.names import name_key
from clozeplaus.store.records import Study
from clozeplaus.studies import manage
from clozeplaus.studies.transfer import exports
from clozeplaus.ui import access
from clozeplaus.ui.style import notice

REFRESH_SECONDS = 3
# A slow figure is reused for this many times as long as it took, so that open pages take a small
# share of the processor from raters however large the study is. A quick one is never reused.
_REUSE = 20
_SLOW_SECONDS = 0.25
_GLANCE = 50  # characters that can be read before a short toast goes

_PARAMETER = "study"
_REMEMBERED = "chosen-study"
_OUTCOME = "studies-outcome"
_ROUND = "studies-round"
_DIALOG = "open-dialog"

Value = TypeVar("Value")
Key = TypeVar("Key")
Width = Literal["small", "medium", "large"]


def address() -> str:
    """The app's, as the lead reaches it."""
    return (st.context.url or "").rstrip("/").removesuffix("/studies")


def choose_study(width: int = 360) -> Study | None:
    """Draw the picker. None if there is no study, or the wanted one is gone, which it then says.

    Compare shares it. The address names the study, so that a link or a reload keeps it. Going to
    another page clears the address, so the session remembers it too.
    """
    studies = manage.list_studies()[::-1]
    wanted = st.query_params.get(_PARAMETER) or st.session_state.get(_REMEMBERED)
    if wanted:
        found = next((one for one in studies if name_key(one.name) == name_key(wanted)), None)
    else:
        found = studies[0] if studies else None
    if studies:
        names = [one.name for one in studies]
        # A key for each choice, so that the widget never holds one of its own against the address.
        key = f"study-picker-{found.id if found else ''}"
        st.session_state[key] = found.name if found else None
        st.selectbox(
            "Study",
            names,
            key=key,
            placeholder="Choose a study",
            width=width,
            on_change=lambda: remember_study(st.session_state[key]),
        )
    if found:
        remember_study(found.name)
    elif wanted:
        notice(f"There is no study “{wanted}”. It may have been deleted.", "warning")
    return found


def remember_study(name: str | None) -> None:
    """Make this the chosen study. With None it is the newest."""
    st.session_state[_REMEMBERED] = name
    if name is None:
        st.query_params.pop(_PARAMETER, None)
    elif st.query_params.get(_PARAMETER) != name:  # each write is an entry in the browser's history
        st.query_params[_PARAMETER] = name


def run(change: Callable[[], object], outcome: str | None = None) -> None:
    """Make a change and redraw the page, or say here why not and keep what was typed.

    `outcome` defaults to what `change` returns. It is shown as Markdown: no users' text.
    """
    access.require_lead()
    try:
        with st.spinner("Working…"):
            result = change()
    except ClozeplausError as error:
        notice(str(error), "error")
        return
    forget()
    st.session_state[_OUTCOME] = outcome or str(result)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def fresh(key: str) -> str:
    """A key for a widget that should be empty again after a change."""
    return f"{key}-{st.session_state.get(_ROUND, 0)}"


def show_outcome() -> None:
    if outcome := st.session_state.pop(_OUTCOME, None):
        is_long = len(outcome) > _GLANCE
        st.toast(outcome, icon=":material/check:", duration="long" if is_long else "short")


@dataclass(frozen=True)
class _Dialog:
    title: str
    draw: Callable[[], None]
    width: Width
    page: str | None


def open_dialog(title: str, draw: Callable[[], None], width: Width = "small") -> NoReturn:
    """`title` is Markdown: no users' text."""
    set_dialog(title, draw, width)
    st.rerun()


def set_dialog(title: str, draw: Callable[[], None], width: Width = "small") -> None:
    """`open_dialog` for a change, after which `run` redraws the page."""
    st.session_state[_DIALOG] = _Dialog(title, draw, width, st.context.url)


def close_dialog() -> None:
    st.session_state.pop(_DIALOG, None)


def show_dialog() -> None:
    """Call it once at every run: Streamlit closes a dialog that a run does not draw again."""
    dialog: _Dialog | None = st.session_state.get(_DIALOG)
    if dialog and dialog.page == st.context.url:
        st.dialog(dialog.title, width=dialog.width, on_dismiss=close_dialog)(_draw)(dialog)
    else:
        close_dialog()


def _draw(dialog: _Dialog) -> None:
    access.require_lead()
    try:
        dialog.draw()
    except ClozeplausError as error:  # such as when its study is deleted meanwhile
        notice(access.message_for(error), "error")


@dataclass
class _Figure:
    value: Any = None
    expires: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)


_figures: dict[Hashable, _Figure] = {}
_listing = threading.Lock()


def live(draw: Callable[[Study], None]) -> Callable[[Study], None]:
    """Have `draw` run again every few seconds, by itself, with the study as it then is."""

    @st.fragment(run_every=REFRESH_SECONDS)
    @wraps(draw)
    def refreshed(study: Study) -> None:
        if not access.is_lead():
            st.rerun()
        try:
            present = manage.with_id(study.id)
        except InputError:
            st.rerun()  # the whole page then says that the study is gone
        draw(present)

    return refreshed


def recent(compute: Callable[..., Value], *arguments: Hashable) -> Value:
    """`compute(*arguments)`, shared by this process's open pages. Do not change what it returns."""
    with _listing:
        for key, old in list(_figures.items()):
            if old.expires < time.monotonic() and not old.lock.locked():
                del _figures[key]
        figure = _figures.setdefault((compute, arguments), _Figure())
    with figure.lock:
        if figure.expires < (start := time.monotonic()):
            figure.value = compute(*arguments)
            took = time.monotonic() - start
            figure.expires = start + _REUSE * took if took > _SLOW_SECONDS else 0.0
        return cast(Value, figure.value)


def forget() -> None:
    """After a change by the lead, who expects to see it at once."""
    with _listing:
        _figures.clear()


def table_with_buttons(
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


def plain_table(table: pd.DataFrame) -> None:
    """Headed by its columns' names. Times are in UTC."""
    time = st.column_config.DatetimeColumn("Time (UTC)", format="YYYY-MM-DD HH:mm")
    shown = table.rename(columns=lambda name: name[:1].upper() + name[1:])
    st.dataframe(shown, hide_index=True, placeholder="–", column_config={"Time": time})


def download_table(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    st.download_button(
        label,
        lambda: exports.table(table(), ".csv"),
        file_name,
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )
