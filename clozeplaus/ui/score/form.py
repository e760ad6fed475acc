"""What is typed on the Score page, and the request that it becomes."""

from dataclasses import dataclass

import streamlit as st

from clozeplaus.datasets.examples import examples
from clozeplaus.errors import InputError
from clozeplaus.items import BLANK, MAX_FILLERS, Item, join_fillers, split_fillers, typed_item
from clozeplaus.models import catalogue, table
from clozeplaus.ui import links

_FIELDS = ("text", "fillers", *links.OPTIONAL_FIELDS)


@dataclass(frozen=True)
class Request:
    item: Item
    models: tuple[str, ...]


def draw() -> Request:
    """Draw the form and return what was last submitted, or raise what is wrong with it."""
    state = st.session_state
    if "score.sent" not in state:
        linked = links.linked_fields()
        _send(linked or _fields_of(examples()[0]), table.lineup())
        state["score.example"] = None if linked else 0
    usable = [one.name for one in catalogue.entries() if one.usable]
    # Streamlit forgets a widget's value while another page is open.
    for name, value in state["score.sent"].items():
        state.setdefault(f"score.{name}", value)
    state["score.models"] = [name for name in state["score.models"] if name in usable]

    st.selectbox(
        "Start from an example",
        range(len(examples())),
        index=None,
        format_func=lambda at: f"{examples()[at].title} ({examples()[at].kind})",
        placeholder="Choose one, or type your own below",
        key="score.example",
        on_change=_open_example,
    )
    with st.form("score.form", border=False):
        st.text_area(
            "Instruction with one blank",
            key="score.text",
            height=120,
            help="A sentence or a whole step. Write the blank as `___`, `[MASK]`, `<mask>` or "
            "`[blank]`.",
        )
        st.text_area(
            "Fillers",
            key="score.fillers",
            height=150,
            help=f"1 to {MAX_FILLERS}: one a line, or on one line with commas between.",
        )
        st.form_submit_button("Score", type="primary", width="stretch", on_click=_submit)
        with st.expander("Title, section and neighbouring text"):
            st.text_input("Title", key="score.title")
            st.text_input("Section", key="score.section")
            st.text_area("Text before", key="score.previous", height=68)
            st.text_area("Text after", key="score.following", height=68)
        with st.expander("Models"):
            st.multiselect("Members of the ensemble", usable, key="score.models")
    return _request()


def add_filler(word: str) -> None:
    sent = st.session_state["score.sent"]
    fields = {name: sent[name] for name in _FIELDS}
    fields["fillers"] = join_fillers([*split_fillers(fields["fillers"]), word])
    _send(fields, sent["models"])


def _fields_of(item: Item) -> dict[str, str]:
    optional = {name: getattr(item, name) for name in links.OPTIONAL_FIELDS}
    text = item.sentence.replace(BLANK, "___")
    return {"text": text, "fillers": join_fillers(item.fillers), **optional}


def _send(fields: dict[str, str], models: tuple[str, ...] | list[str]) -> None:
    sent = {**fields, "models": list(models)}
    st.session_state["score.sent"] = sent
    st.session_state.pop("score.results", None)
    for name, value in sent.items():
        st.session_state[f"score.{name}"] = value


def _open_example() -> None:
    state = st.session_state
    if state["score.example"] is not None:
        _send(_fields_of(examples()[state["score.example"]]), state["score.sent"]["models"])


def _submit() -> None:
    state = st.session_state
    fields = {name: state[f"score.{name}"] for name in _FIELDS}
    if fields["text"] != state["score.sent"]["text"] and state.get("score.example") is not None:
        # An example's context must not colour a text of one's own.
        example = _fields_of(examples()[state["score.example"]])
        fields |= {name: "" for name in links.OPTIONAL_FIELDS if fields[name] == example[name]}
        state["score.example"] = None
    _send(fields, state["score.models"])


def _request() -> Request:
    sent = st.session_state["score.sent"]
    optional = {name: sent[name] for name in links.OPTIONAL_FIELDS}
    item = typed_item(sent["text"], split_fillers(sent["fillers"]), **optional)
    if not sent["models"]:
        raise InputError("No model is chosen. Choose at least one under Models.")
    return Request(item, tuple(sent["models"]))
