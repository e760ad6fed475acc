"""Reading an upload on a page: its faults and notes, and assigning its columns by hand."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus.errors import InputError
from clozeplaus.formats import item_columns
from clozeplaus.formats.headers import IGNORE, KEEP
from clozeplaus.formats.items import ItemFile, read_item_file
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.preview import FileColumn, file_columns
from clozeplaus.rating_scale import HIGHEST, LOWEST, RatingScale
from clozeplaus.ui.style import notice

Read = TypeVar("Read")

_ANY_SCALE = RatingScale(LOWEST, HIGHEST)
_AUTOMATIC = "Automatic"
_LABELS = {
    "filler": "a filler",
    "fillers": "a list of fillers",
    KEEP: "an extra column",
    IGNORE: "not used",
}
_OPTION = re.compile(r"\(`--(?:column|last-word|na-empty)[^`]*`\)")
_LISTED_AT_MOST = 30
_SAMPLE_LENGTH = 70


def read_items(upload: UploadedFile, scale: RatingScale = _ANY_SCALE) -> ItemFile | None:
    """Draw the file's faults, if any, and its columns. The caller shows the notes."""
    key = upload.file_id
    last_word, na_empty = (st.session_state.get(f"{key}-{one}", False) for one in ("last", "na"))
    options = ReadOptions(assigned(upload), last_word, na_empty, scale)
    found = attempt(lambda: _items(key, upload, options))
    columns = _item_columns(key, upload, options)
    is_open = found is None or options != ReadOptions(scale=scale)
    with st.expander("Columns, and how they are read", expanded=bool(columns) and is_open):
        assign(upload, columns, [*item_columns.ROLES, KEEP, IGNORE], _LABELS[KEEP])
        st.checkbox("A sentence with no blank has it as its last word", key=f"{key}-last")
        st.checkbox("A cell `NA` is empty, as R writes it", key=f"{key}-na")
    return found


def attempt(read: Callable[[], Read]) -> Read | None:
    with st.container(gap=None):
        try:
            return read()
        except InputError as error:
            is_long = str(error).count("\n") > 8
            with st.container(height=260 if is_long else "content", border=False):
                notice(_for_a_page(str(error)), "error")
            return None


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        notice(_for_a_page("\n".join(notes)), "warning")


def _for_a_page(message: str) -> str:
    """The reader's advice names a command's options, for which a page has controls."""
    return _OPTION.sub("(under “Columns”)", message)


def assigned(upload: UploadedFile) -> tuple[tuple[str, str], ...]:
    """(role, heading) for each column that was assigned by hand, in the file's order."""
    chosen = sorted(_chosen(upload).items())
    return tuple((role, heading) for (_, heading), role in chosen if role != _AUTOMATIC)


def assign(
    upload: UploadedFile, columns: Sequence[FileColumn], roles: Sequence[str], otherwise: str
) -> None:
    """A line for each column. `otherwise` says what becomes of one that has no role."""
    chosen, shown = _chosen(upload), list(enumerate(columns))
    if len(shown) > _LISTED_AT_MOST:
        pages = range(0, len(shown), _LISTED_AT_MOST)
        start = st.selectbox(
            f"The file has {len(shown):,} columns",
            pages,
            format_func=lambda at: f"{at + 1} to {min(at + _LISTED_AT_MOST, len(columns))}",
            key=f"{upload.file_id}-page",
            width=220,
        )
        shown = shown[start : start + _LISTED_AT_MOST]
    for at, column in shown:
        place, key = (at, column.heading), f"{upload.file_id}-column-{at}"
        st.session_state[key] = role = chosen.get(place, _AUTOMATIC)
        heading, sample, read_as, choice = st.columns([3, 5, 2, 3], vertical_alignment="center")
        heading.text(column.heading[:_SAMPLE_LENGTH])
        cells = " · ".join(" ".join(cell.split()) for cell in column.sample if cell)
        sample.text(cells if len(cells) <= _SAMPLE_LENGTH else f"{cells[:_SAMPLE_LENGTH]}…")
        read_as.text(f"→ {column.role or (_LABELS[IGNORE] if role == IGNORE else otherwise)}")
        choice.selectbox(
            f"Role of column {at + 1}",
            [_AUTOMATIC, *roles],
            format_func=lambda one: _LABELS.get(one, one),
            key=key,
            label_visibility="collapsed",
            on_change=_choose,
            args=(chosen, place, key),
        )


def _chosen(upload: UploadedFile) -> dict[tuple[int, str], str]:
    """Kept apart from the widgets, whose values go when another page of columns is shown."""
    chosen: dict[tuple[int, str], str] = st.session_state.setdefault(f"{upload.file_id}-roles", {})
    return chosen


def _choose(chosen: dict[tuple[int, str], str], place: tuple[int, str], key: str) -> None:
    chosen[place] = st.session_state[key]


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _items(file_id: str, _upload: UploadedFile, options: ReadOptions) -> ItemFile:
    return read_item_file(_upload.getvalue(), _upload.name, options)


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def _item_columns(file_id: str, _upload: UploadedFile, options: ReadOptions) -> list[FileColumn]:
    return file_columns(_upload.getvalue(), _upload.name, item_columns.schema(options))
