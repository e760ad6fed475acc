"""Rating the fillers on the Score page. The form shows what the named rater has stored."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.items import Item
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.results import Result
from clozeplaus.store.keys import name_key
from clozeplaus.studies import manage, ratings
from clozeplaus.ui import access, style
from clozeplaus.ui.score import components

# By filler. None is a rating that was cleared.
Choices = dict[str, int | None]


def draw(item: Item, result: Result) -> None:
    st.subheader("What do you say?")
    with st.container(border=True):
        rater = st.text_input("Your name", key="score.rater", persist_state="session").strip()
        try:
            _form(item, result, rater)
        except ClozeplausError as error:
            style.notice(str(error), "error")


def _form(item: Item, result: Result, rater: str) -> None:
    _note_seen(item)
    stored = ratings.seen_ratings(item, rater) if rater else {}
    unsaved = _unsaved(item, rater)
    st.caption("Does the filler make sense here? 1 is very implausible, 5 very plausible.")
    shown: Choices = {}
    for number, filler in enumerate(item.fillers, 1):
        text, scale = st.columns([5, 4], vertical_alignment="center")
        text.html(style.sentence_html(item, filler))
        # A key of its own for each rater and stored value, so that no choice carries over.
        identity = (_text_of(item), name_key(rater), filler, stored.get(filler))
        key = f"score.rating.{components.digest(identity)}"
        shown[filler] = scale.segmented_control(
            f"Rating of filler {number}",
            list(FIVE_POINTS.points),
            default=unsaved.get(filler, stored.get(filler)),
            key=key,
            on_change=_choose,
            args=(unsaved, filler, key),
            label_visibility="collapsed",
            width="stretch",
        )
    if st.button("Save ratings", width="stretch"):
        _save(
            item, result, rater, {one: shown[one] for one in shown if shown[one] or one in stored}
        )
        unsaved.clear()
    elif any(shown[filler] != stored.get(filler) for filler in shown):
        st.caption("These choices are not saved yet.")
    elif stored:
        st.caption("These are your saved ratings. To take one back, click it again and save.")


def _choose(unsaved: Choices, filler: str, key: str) -> None:
    unsaved[filler] = st.session_state[key]


def _unsaved(item: Item, rater: str) -> Choices:
    """Choices made before any name was typed pass to the first name. No others change hands."""
    every: dict[tuple[object, str], Choices] = st.session_state.setdefault("score.unsaved", {})
    own = every.setdefault((_text_of(item), name_key(rater)), {})
    if rater:
        nameless = every.pop((_text_of(item), ""), {})
        own |= {filler: value for filler, value in nameless.items() if value}
    return own


def _text_of(item: Item) -> tuple[str, ...]:
    return item.title, item.section, item.previous, item.sentence, item.following


def _note_seen(item: Item) -> None:
    """Once a rater has saved, each item that they see scored is no longer blind to them."""
    rater = st.session_state.get("score.known_rater")
    if rater and st.session_state.get("score.noted") != (item, rater):
        ratings.note_seen(item, rater)
        st.session_state["score.noted"] = (item, rater)


def _save(item: Item, result: Result, rater: str, choices: Choices) -> None:
    access.require_lead()
    if not choices:
        raise InputError("Nothing is rated yet. Choose 1 to 5 for at least one filler.")
    saved = ratings.save_seen_ratings(item, result, rater, choices)
    st.session_state["score.known_rater"] = rater
    said = []
    if saved.stored:
        said.append(
            f"Saved {_count(saved.stored)} by {rater}, marked as given with the scores in view."
        )
    if saved.cleared:
        said.append(f"Removed {_count(saved.cleared)} by {rater}.")
    style.notice(" ".join(said), "success")
    st.page_link(
        site_files.page("compare"),
        query_params={"study": manage.DEFAULT_STUDY},
        label="Compare with the models",
        icon=":material/arrow_forward:",
    )


def _count(number: int) -> str:
    return f"{number} rating{'' if number == 1 else 's'}"
