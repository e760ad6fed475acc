"""Rating the fillers on the Score page. The form shows what the named rater has stored."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.items import Item
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.results import Result
from clozeplaus.studies import manage, ratings
from clozeplaus.ui import access, style
from clozeplaus.ui.score import components, fields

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
    st.caption("Does the filler make sense here? 1 is very implausible, 5 very plausible.")
    shown: Choices = {}
    for number, filler in enumerate(item.fillers, 1):
        field = _field(item, filler)
        _show_stored(field, rater, stored.get(filler))
        text, scale = st.columns([5, 4], vertical_alignment="center")
        text.html(style.sentence_html(item, filler))
        shown[filler] = scale.segmented_control(
            f"Rating of filler {number}",
            list(FIVE_POINTS.points),
            default=fields.get(field),
            key=fields.key(field),
            label_visibility="collapsed",
            width="stretch",
        )
    if st.button("Save ratings", width="stretch"):
        choices = {filler: value for filler, value in shown.items() if value or filler in stored}
        _save(item, result, rater, choices)
    elif any(value != stored.get(filler) for filler, value in shown.items()):
        st.caption("These choices are not saved yet.")
    elif stored:
        st.caption("These are your saved ratings. To take one back, click it again and save.")


def _field(item: Item, filler: str) -> str:
    texts = (item.title, item.section, item.previous, item.sentence, item.following)
    return f"rating.{components.digest((texts, filler))}"


def _show_stored(field: str, rater: str, stored: int | None) -> None:
    """Set the field to the stored rating whenever that or the rater has changed.

    A choice that was made before any name was typed passes to the first name. No other does.
    """
    last = _last_shown().get(field, ("", None))
    if last != (rater, stored) and (last[0] or fields.get(field) is None):
        fields.put(field, stored)
    _last_shown()[field] = (rater, stored)


def _last_shown() -> dict[str, tuple[str, int | None]]:
    """By field, whose stored rating it started from, and which."""
    shown: dict[str, tuple[str, int | None]] = st.session_state.setdefault("score.last_shown", {})
    return shown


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
    _last_shown().update({_field(item, filler): (rater, choices[filler]) for filler in choices})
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
