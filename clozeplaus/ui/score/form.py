"""The Score page's form."""

import streamlit as st

from clozeplaus.items import MAX_FILLERS
from clozeplaus.models import catalogue, table
from clozeplaus.ui.score import state, widgets
from clozeplaus.ui.score.request import starters


def draw() -> None:
    """Not an `st.form`, whose unsent text the buttons beside the answer could not read."""
    labels, example = list(starters()), widgets.get("example")
    st.selectbox(
        "Start from an example",
        labels,
        index=labels.index(example) if example else None,
        placeholder="Choose one, or paste your own below",
        key=widgets.key("example"),
        on_change=state.open_example,
    )
    st.text_area(
        "Instruction with one blank, or a plain step",
        widgets.get("text"),
        height=110,
        key=widgets.key("text"),
        on_change=state.leave_context_behind,
        help="A sentence or a whole step. Write the blank as `___`, `[MASK]`, `<mask>` or "
        "`[blank]`. With no blank, the page shows what could be clearer.",
    )
    st.text_area(
        "Fillers: words to try in the blank",
        widgets.get("fillers"),
        height=150,
        key=widgets.key("fillers"),
        placeholder="Leave this empty to get suggestions",
        help=f"Up to {MAX_FILLERS}: one a line, or on one line with commas between.",
    )
    st.button(
        "Score",
        type="primary",
        width="stretch",
        key=widgets.to_answer("score"),
        on_click=state.submit,
    )
    with st.expander("Title, section and neighbouring text"):
        st.text_input("Title", widgets.get("title"), key=widgets.key("title"))
        st.text_input("Section", widgets.get("section"), key=widgets.key("section"))
        st.text_area("Text before", widgets.get("previous"), 68, key=widgets.key("previous"))
        st.text_area("Text after", widgets.get("following"), 68, key=widgets.key("following"))
    with st.expander("Models"):
        _models()


def _models() -> None:
    chosen = widgets.get("models")
    usable = [one.name for one in catalogue.entries() if one.usable]
    st.multiselect(
        "Models to ask",
        list(dict.fromkeys([*usable, *chosen])),
        chosen,
        accept_new_options=True,
        select_all=False,
        key=widgets.key("models"),
        on_change=state.submit,
    )
    st.caption(
        "To add a model of your own, type `surprisal:`, `logprob:` or `pll:` and a hub checkpoint "
        "or a folder, such as `surprisal:openai-community/gpt2`; or `chat:` and a chat model. "
        "These rank the fillers and stay out of the verdict."
    )
    if tuple(chosen) != table.lineup():
        st.button("Use the default line-up", on_click=state.choose_models, args=(table.lineup(),))
