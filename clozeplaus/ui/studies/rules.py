"""The Settings tab: a study's rules and design, and deleting it."""

from functools import partial
from typing import Any

import streamlit as st

from clozeplaus.store.records import Study
from clozeplaus.studies import design, manage, notation
from clozeplaus.ui.studies import actions, chosen, dialogs, practice

_MOST = design.MAX_NUMBER


def show(study: Study) -> None:
    with st.form(f"rules-{study.id}", border=False):
        typed = _basics(study)
        with st.expander("Question and scale"):
            typed |= _scale(study)
        with st.expander("Order, Latin square and the rater’s own word"):
            typed |= _order(study)
        with st.expander("Consent and questions for participants"):
            typed |= _participants(study)
        with st.expander("Completion code and limits"):
            typed |= _completion(study)
        if st.form_submit_button("Save settings", type="primary"):
            actions.run(lambda: _save(study, typed))
    st.divider()
    practice.show(study)
    if st.button("Delete this study…", icon=":material/delete:"):
        dialogs.open_dialog("Delete this study?", partial(_confirm_deletion, study.name))


def _save(old: Study, typed: dict[str, Any]) -> str:
    """Only what was edited, so that the form does not undo a change made elsewhere meanwhile."""
    before = notation.typed(old)
    edited = {rule: value for rule, value in typed.items() if value != before[rule]}
    return " ".join(["Settings saved.", *manage.change(old.name, **notation.rules(old, edited))])


def _basics(old: Study) -> dict[str, Any]:
    left, right = st.columns(2)
    cap = right.number_input("Most items for one rater (0: no cap)", 0, _MOST, old.cap or 0)
    return {
        "raters_per_item": left.number_input("Raters for each item", 1, _MOST, old.raters_per_item),
        "cap": cap or None,
        "guidelines": st.text_area("Guidelines for raters", old.guidelines, height=220),
    }


def _scale(old: Study) -> dict[str, Any]:
    question = st.text_input("Question", old.question, help="`{filler}` stands for the filler.")
    left, right = st.columns([1, 3])
    points = left.text_input(
        "Scale",
        notation.typed(old)["scale"],
        help="Such as 1-7 or 0-4, within 0 to 10. The first rating fixes it. Until then, gold "
        "scores and practice answers move with it.",
    )
    labels = right.text_input(
        "Labels: one for each point, or two for the ends",
        notation.typed(old)["labels"],
        placeholder=" | ".join(filter(None, old.scale.point_labels)),
        help="From the lowest to the highest, with | between them. Higher must mean better.",
    )
    return {"question": question, "scale": points, "labels": labels}


def _order(old: Study) -> dict[str, Any]:
    return {
        "random_order": st.checkbox(
            "Give each rater the items in a random order", old.random_order
        ),
        "latin_square": st.checkbox(
            "Latin square: each rater sees one filler of an item",
            old.latin_square,
            help="Every filler still gets its raters, so five fillers with three raters each need "
            "fifteen people. The first rating fixes this choice.",
        ),
        "own_word": st.checkbox(
            "Raters type their own word before they see any filler",
            old.own_word,
            help="Open an item under Items to see the words and merge their spellings.",
        ),
    }


def _participants(old: Study) -> dict[str, Any]:
    consent = st.text_area(
        "Consent text",
        old.consent,
        height=160,
        placeholder="Empty: no consent is asked for.",
        help="Raters agree or decline before any item. The time and the wording are recorded.",
    )
    questions = st.text_area(
        "Questions, one a line, as “column name: question | option | option”",
        notation.typed(old)["participant_questions"],
        placeholder="language: What is your first language?\n"
        "age: How old are you? | 18-29 | 30-49 | 50 or more",
        help="A question without options takes a typed answer. Answers become columns of the "
        "export and filters on Compare.",
    )
    return {"consent": consent, "participant_questions": questions}


def _completion(old: Study) -> dict[str, Any]:
    left, right = st.columns(2)
    return {
        "completion_code": left.text_input("Completion code", old.completion_code),
        "completion_url": right.text_input(
            "Address to send raters to at the end", old.completion_url, placeholder="https://"
        ),
        "required_percent": left.number_input(
            "Percent of their items that earns the code",
            0,
            100,
            old.required_percent,
            step=5,
            help="Finished rather than skipped, of the items that they were given, with checks.",
        ),
        "reservation_minutes": right.number_input(
            "Idle minutes before another rater may take an item", 1, _MOST, old.reservation_minutes
        ),
        "max_participants": left.number_input(
            "Most participants by the open link", 1, _MOST, old.max_participants
        ),
    }


def _confirm_deletion(study: str) -> None:
    def delete() -> None:
        manage.delete(study)
        chosen.remember(None)
        dialogs.close()

    items, ratings = manage.size(study)
    st.text(f"{study}\nItems: {items:,}\nRatings: {ratings:,}")
    st.write("This cannot be undone. Export first if you may need the ratings.")
    with st.container(horizontal=True):
        if st.button("Keep it", type="primary"):
            dialogs.close()
            st.rerun()
        pressed = st.button("Delete for good")
    if pressed:
        actions.run(delete, "Study deleted.")
