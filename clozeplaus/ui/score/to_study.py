"""Passing an item on to a study."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.items import Item
from clozeplaus.studies import manage
from clozeplaus.ui import access, style
from clozeplaus.ui.score import components

_KEY = "score.study"


def choose() -> None:
    """Which study the buttons send to."""
    try:
        names = [study.name for study in manage.list_studies()]
    except ClozeplausError as error:
        style.notice(str(error), "error")
        return
    chosen = _chosen()
    options = list(dict.fromkeys([manage.DEFAULT_STUDY, *names, chosen]))
    st.selectbox(
        "Study to send to: choose one, or type a new name",
        options,
        options.index(chosen),
        accept_new_options=True,
        key=_KEY,
        persist_state="session",
    )


def button(label: str, item: Item) -> None:
    if not st.button(label, key=f"score.send.{components.digest(item)}"):
        return
    access.require_lead()
    try:
        name = _found_or_created(_chosen())
        added = manage.add_items(name, [item])
    except ClozeplausError as error:
        style.notice(str(error), "error")
        return
    style.notice(f"The item {'is now' if added.new else 'was already'} in “{name}”.", "success")
    st.page_link(
        site_files.page("studies"),
        query_params={"study": name},
        label="Open the study",
        icon=":material/arrow_forward:",
    )


def _chosen() -> str:
    return str(st.session_state.get(_KEY) or manage.DEFAULT_STUDY)


def _found_or_created(name: str) -> str:
    try:
        return manage.find(name).name
    except InputError:
        return manage.create(name).name
