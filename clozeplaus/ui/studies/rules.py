"""The Settings tab: a study's rules and practice items, and deleting it."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from clozeplaus import study_rules
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, practice
from clozeplaus.study_rules import SETTINGS, Section, Setting
from clozeplaus.ui.studies import page
from clozeplaus.ui.style import sentence_html

_LONG = (study_rules.Document, study_rules.Questions)


def show(study: Study) -> None:
    before, typed = study_rules.typed(study), {}
    # The status stands above the tabs.
    settings = [one for one in SETTINGS.values() if not isinstance(one, study_rules.Status)]
    with st.form(f"rules-{study.id}", border=False):
        for section in Section:
            box = st.container() if section is Section.BASICS else st.expander(section)
            with box, st.container(horizontal=True):
                for one in settings:
                    if one.section is section:
                        typed[one.name] = _field(one, before[one.name])
        if st.form_submit_button("Save settings", type="primary"):
            page.run(lambda: _save(study, typed))
    st.divider()
    _practice(study)
    if st.button("Delete this study…", icon=":material/delete:"):
        page.open_dialog("Delete this study?", partial(_confirm_deletion, study))


def _field(setting: Setting, value: Any) -> Any:
    """Short fields share a line."""
    label, hint, short, whole = setting.label, setting.help, 360, 2_000
    if isinstance(setting, study_rules.Limit):
        label = f"{label} (0: no limit)"
        return st.number_input(label, 0, setting.high, value or 0, help=hint, width=short) or None
    if isinstance(setting, study_rules.Number):
        return st.number_input(label, setting.low, setting.high, value, help=hint, width=short)
    if isinstance(setting, study_rules.Switch):
        return st.checkbox(label, value, help=hint, width=whole)
    if isinstance(setting, _LONG):
        label += ", one a line" * isinstance(setting, study_rules.Questions)
        height = 220 if value else 120
        return st.text_area(label, value, height, help=hint, placeholder=hint, width=whole)
    return st.text_input(label, value, help=hint, width=short)


def _save(old: Study, typed: dict[str, Any]) -> str:
    """Only what was edited, so that the form does not undo a change made elsewhere meanwhile."""
    before = study_rules.typed(old)
    edited = {rule: value for rule, value in typed.items() if value != before[rule]}
    return " ".join(["Settings saved.", *manage.change(old, **study_rules.parsed(old, edited))])


def _practice(study: Study) -> None:
    stored = practice.of_study(study)
    with st.expander(f"Practice items ({len(stored)})", key="practice"):
        st.caption(
            "Raters try these first, and then see the expected answer and why. Their answers are "
            "not stored."
        )
        for number, one in enumerate(stored, 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(
                    f"{sentence_html(one.item, one.item.fillers[0])}<br>"
                    f"<small>Expected: {one.expected}. {escape(one.explanation)}</small>"
                )
                removed = st.button("Remove", key=page.fresh(f"practice-{number}"))
            if removed:
                page.run(partial(practice.remove, study, number), "Removed.")
        _add_practice_item(study)
        upload = st.file_uploader(
            "Or a file with the columns `sentence`, `filler`, `gold` and `explanation`",
            type=list(SUFFIXES),
            key=page.fresh("practice-file"),
        )
        if upload and st.button("Add the file’s practice items"):
            page.run(lambda: practice.add_file(study, upload.getvalue(), upload.name))


def _add_practice_item(study: Study) -> None:
    with st.form(page.fresh("add-practice")):
        left, middle, right = st.columns([3, 1.5, 1])
        text = left.text_input("Practice sentence", placeholder="Stir the soup with a ___.")
        filler = middle.text_input("Its filler", placeholder="spoon")
        points = study.scale.points
        expected = right.selectbox("Expected answer", points, index=len(points) - 1)
        why = st.text_input("Why")
        if st.form_submit_button("Add practice item"):
            page.run(lambda: practice.add(study, text, filler, expected, why))


def _confirm_deletion(study: Study) -> None:
    def delete() -> None:
        manage.delete(study)
        page.remember_study(None)
        page.close_dialog()

    items, ratings = manage.size(study)
    st.text(f"{study.name}\nItems: {items:,}\nRatings: {ratings:,}")
    st.write("This cannot be undone. Export first if you may need the ratings.")
    with st.container(horizontal=True):
        if st.button("Keep it", type="primary"):
            page.close_dialog()
            st.rerun()
        pressed = st.button("Delete for good")
    if pressed:
        page.run(delete, "Study deleted.")
