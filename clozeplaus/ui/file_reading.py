"""Reading an upload on a page: its faults, its questions, and assigning its columns by hand."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus.errors import InputError
from clozeplaus.formats import item_columns, ratings, scores
from clozeplaus.formats.headings import Column, Schema
from clozeplaus.formats.options import IGNORE, KEEP, Answer, Caller, Question, ReadOptions
from clozeplaus.formats.tables import file_columns
from clozeplaus.ui.style import notice


class _HasColumns(Protocol):
    @property
    def columns(self) -> Mapping[str, str]:
        """The heading of each role."""


Read = TypeVar("Read")
Ratings = TypeVar("Ratings", bound=_HasColumns)

_AUTOMATIC = "Automatic"
_LABELS = {
    "filler": "a filler",
    "fillers": "a list of fillers",
    "good": "a pair’s good sentence",
    "bad": "a pair’s bad sentence",
    KEEP: "an extra column",
    IGNORE: "not used",
}
_SWITCHES = {
    "pairs": "Whole sentences that share an id or a row are pairs",
    "last_word": "A sentence with no blank has it as its last word",
    "na_empty": "Every cell `NA` is empty, as R writes it",
    "in_order": "The columns of ratings follow the order of the study’s items",
}
_LISTED_AT_MOST = 30
_SAMPLE_LENGTH = 70


@dataclass
class _Choices:
    """What the user has said of one upload. Kept apart from the widgets, which come and go."""

    key: str
    headings: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    switches: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, upload: UploadedFile) -> "_Choices":
        key = f"{upload.file_id}-choices"
        choices: _Choices = st.session_state.setdefault(key, cls(key))
        return choices

    @property
    def options(self) -> ReadOptions:
        given = (one for one in self.headings if self.roles.get(one, _AUTOMATIC) != _AUTOMATIC)
        columns = tuple((self.roles[heading], heading) for heading in given)
        return ReadOptions(columns, caller=Caller.PAGE, **self.switches)

    def take(self, answer: Answer) -> None:
        self.roles |= {heading: role for role, heading in answer.columns}
        self.switches |= {answer.switch: True} if answer.switch else {}


def read_items(
    upload: UploadedFile, read: Callable[[ReadOptions], Read]
) -> tuple[Read | None, ReadOptions]:
    """Draw the file's faults or question, if any, and its columns. The caller shows the notes."""
    found, choices, is_open = _ask(upload, read)
    columns = _columns(upload, choices, item_columns.schema)
    roles = [*item_columns.ROLES, KEEP, IGNORE]
    _form(choices, columns, roles, ("pairs", "last_word", "na_empty"), is_open)
    return found, choices.options


def read_ratings(
    upload: UploadedFile,
    read: Callable[[ReadOptions], Ratings],
    filler_roles: Callable[[], list[str]],
) -> tuple[Ratings | None, ReadOptions]:
    """Like `read_items`. `filler_roles` gives what a survey's column can be assigned to."""
    found, choices, is_open = _ask(upload, read)
    columns, roles = _columns(upload, choices, ratings.schema), [*ratings.ROLES, IGNORE]
    if found:
        read_as = {heading: role for role, heading in found.columns.items()}
        columns = [(column, read_as.get(column.heading, "")) for column, _ in columns]
    may_be_a_survey = not found or "rating" not in found.columns
    roles += filler_roles() if may_be_a_survey else []
    _form(choices, columns, roles, ["in_order"] * may_be_a_survey, is_open)
    return found, choices.options


def read_scores(
    upload: UploadedFile, read: Callable[[ReadOptions], Read]
) -> tuple[Read | None, ReadOptions]:
    """Like `read_items`."""
    found, choices, is_open = _ask(upload, read)
    columns = _columns(upload, choices, scores.schema)
    with st.container():
        if is_open or any(role for _, role in columns):  # SemEval's rows have no headings
            _form(choices, columns, [*scores.ROLES, IGNORE], (), is_open)
    return found, choices.options


def attempt(read: Callable[[], Read]) -> Read | None:
    with st.container(gap=None):
        try:
            return read()
        except InputError as error:
            _show_fault(error)
            return None


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        notice("\n".join(notes), "warning")


def _show_fault(error: InputError) -> None:
    is_long = str(error).count("\n") > 8
    with st.container(height=260 if is_long else "content", border=False):
        notice(str(error), "error")


def _ask(
    upload: UploadedFile, read: Callable[[ReadOptions], Read]
) -> tuple[Read | None, _Choices, bool]:
    """What was read, the user's choices, and whether they need the form."""
    choices = _Choices.of(upload)
    with st.container():
        try:
            return read(choices.options), choices, bool(choices.options.columns)
        except Question as question:
            notice(question.cause, "info")
            for at, answer in enumerate(question.answers):
                with st.container(horizontal=True, vertical_alignment="center"):
                    # The label stands beside the button, which would read a heading as Markdown.
                    st.button(
                        "Choose", key=f"{choices.key}-{at}", on_click=choices.take, args=(answer,)
                    )
                    st.text(answer.label)
            return None, choices, not question.answers[0].switch
        except InputError as error:
            _show_fault(error)
            return None, choices, True


def _columns(
    upload: UploadedFile, choices: _Choices, schema: Callable[[ReadOptions], Schema]
) -> list[tuple[Column, str]]:
    columns = _read_columns(upload.file_id, schema.__module__, choices.options, upload, schema)
    choices.headings = [column.heading for column, _ in columns]
    return columns


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def _read_columns(
    file_id: str,
    kind: str,
    options: ReadOptions,
    _upload: UploadedFile,
    _schema: Callable[[ReadOptions], Schema],
) -> list[tuple[Column, str]]:
    columns = file_columns(_upload.getvalue(), _upload.name, _schema(options))
    return [(replace(column, cells=column.cells[:3]), role) for column, role in columns]


def _form(
    choices: _Choices,
    columns: Sequence[tuple[Column, str]],
    roles: Sequence[str],
    switches: Sequence[str],
    is_open: bool,
) -> None:
    def copy(key: str, kept: dict[str, Any], name: str) -> None:
        kept[name] = st.session_state[key]

    is_settled = any(role for _, role in columns)
    with st.expander("Columns, and how they are read", expanded=is_open and bool(columns)):
        for name in switches:
            st.session_state[key := f"{choices.key}-{name}"] = choices.switches.get(name, False)
            st.checkbox(
                _SWITCHES[name], key=key, on_change=copy, args=(key, choices.switches, name)
            )
        for at, (column, read_as) in _page_of(columns, choices.key):
            key, role = f"{choices.key}-column-{at}", choices.roles.get(column.heading, _AUTOMATIC)
            st.session_state[key] = role
            sample, result, choice = st.columns([8, 2, 3], vertical_alignment="center")
            cells = " · ".join(" ".join(cell.split()) for cell in column.cells if cell)
            sample.html(f"<b>{_short(column.heading)}</b> &ensp; {_short(cells)}")
            if is_settled:
                is_kept = KEEP in roles and role != IGNORE
                result.text(f"→ {read_as or _LABELS[KEEP if is_kept else IGNORE]}")
            choice.selectbox(
                f"Role of column {at + 1}",
                list(dict.fromkeys([_AUTOMATIC, *roles, role])),
                format_func=lambda one: _LABELS.get(one, one),
                key=key,
                label_visibility="collapsed",
                on_change=copy,
                args=(key, choices.roles, column.heading),
            )


def _short(text: str) -> str:
    return html.escape(text if len(text) <= _SAMPLE_LENGTH else f"{text[:_SAMPLE_LENGTH]}…")


def _page_of(columns: Sequence[Read], key: str) -> list[tuple[int, Read]]:
    start = 0
    if len(columns) > _LISTED_AT_MOST:
        start = st.selectbox(
            f"The file has {len(columns):,} columns",
            range(0, len(columns), _LISTED_AT_MOST),
            format_func=lambda at: f"{at + 1} to {min(at + _LISTED_AT_MOST, len(columns))}",
            key=f"{key}-page",
            width=220,
        )
    return list(enumerate(columns))[start : start + _LISTED_AT_MOST]
