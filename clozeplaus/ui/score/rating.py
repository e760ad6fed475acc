"""From Score to a study: rating the fillers in sight of their scores, and sending items on."""

import streamlit as st

from clozeplaus import site_files
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.items import Item
from clozeplaus.phrases import counted
from clozeplaus.rating_scale import FIVE_POINTS
from clozeplaus.results import Result
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, ratings
from clozeplaus.ui import access, style
from clozeplaus.ui.score import widgets

# By filler. None is a rating that was cleared.
Choices = dict[str, int | None]

_STUDY, _NEW_STUDY = "score.study", "score.new_study"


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
            default=widgets.get(field),
            key=widgets.key(field),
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
    return f"rating.{widgets.digest((texts, filler))}"


def _show_stored(field: str, rater: str, stored: int | None) -> None:
    """Set the field to the stored rating whenever that or the rater has changed.

    A choice that is not saved yet stays, so that a name can be typed or corrected after it.
    """
    last = _last_shown().get(field, ("", None))
    if last != (rater, stored) and widgets.get(field) in (None, last[1]):
        widgets.put(field, stored)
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
        count = counted(saved.stored, "rating")
        said.append(f"Saved {count} by {rater}, marked as given with the scores in view.")
    if saved.cleared:
        said.append(f"Removed {counted(saved.cleared, 'rating')} by {rater}.")
    style.notice(" ".join(said), "success")
    st.page_link(
        site_files.page("compare"),
        query_params={"study": manage.DEFAULT_STUDY},
        label="Compare with the models",
        icon=":material/arrow_forward:",
    )


def choose_study() -> None:
    """Which study `send_button` sends to."""
    try:
        names = [study.name for study in manage.list_studies()]
    except ClozeplausError as error:
        style.notice(str(error), "error")
        return
    # Two fields, since a list that takes new options drops what is typed into it without Enter.
    known, new = st.columns(2)
    new.text_input("Or a new study’s name", key=_NEW_STUDY, persist_state="session")
    known.selectbox(
        "Study to send to",
        list(dict.fromkeys([manage.DEFAULT_STUDY, *names])),
        key=_STUDY,
        on_change=lambda: st.session_state.update({_NEW_STUDY: ""}),
        persist_state="session",
    )


def send_button(label: str, *items: Item) -> None:
    if not st.button(label, key=f"score.send.{widgets.digest(items)}"):
        return
    access.require_lead()
    chosen = st.session_state.get(_NEW_STUDY, "").strip() or st.session_state.get(_STUDY)
    try:
        study = _found_or_created(chosen or manage.DEFAULT_STUDY)
        said = ratings.send(study, *items)
    except ClozeplausError as error:
        style.notice(str(error), "error")
        return
    style.notice(f"“{study.name}”: {said}", "success")
    st.page_link(
        site_files.page("studies"),
        query_params={"study": study.name},
        label="Open the study",
        icon=":material/arrow_forward:",
    )


def _found_or_created(name: str) -> Study:
    try:
        return manage.find(name)
    except InputError:
        return manage.create(name)
