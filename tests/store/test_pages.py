"""Parts of the Studies page that need no browser."""

from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from clozeplaus import site_files
from clozeplaus.models import table
from clozeplaus.studies import data, manage, prolific, scoring_jobs
from clozeplaus.studies import items as editing
from clozeplaus.ui.studies import page
from tests.store.making import STUDY, pilot, rate, rater, study


def opened(page):
    return AppTest.from_file(site_files.page(page), default_timeout=60).run()


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


@pytest.fixture
def settings_tab(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb",))
    study(1)
    scoring_jobs.score_study(manage.find(STUDY))
    app = opened("studies")
    app.session_state["tab"] = "Settings"
    app.run().number_input[0].set_value(7)
    app.session_state["tab"] = "Settings"
    return app


def test_settings_are_saved(settings_tab):
    click(settings_tab, "Save settings")
    assert manage.find(STUDY).raters_per_item == 7


def test_a_page_that_was_open_before_it_needed_a_password_saves_nothing(settings_tab, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "new")
    click(settings_tab, "Save settings")
    assert settings_tab.title[0].value == "Sign in"
    assert manage.find(STUDY).raters_per_item == 3


def test_the_empty_page_offers_the_example_whose_raters_are_called_simulated(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb",))
    assert "See an example" in [button.label for button in opened("studies").button]
    study(1, simulated=True)
    scoring_jobs.score_study(pilot())
    assert opened("studies").subheader[0].value.startswith("Simulated raters.")


def test_returned_submissions_are_dropped_after_a_preview():
    prolific.set_up(study(2), 2, "C0DE")
    rate(rater("5f3a"), 4)
    app = AppTest.from_string(LINKS_TAB.format(study=STUDY), default_timeout=60).run()
    app.file_uploader[0].upload("prolific.csv", b"Participant id,Status\n5f3a,RETURNED\n").run()
    assert "Participants dropped: 1" in app.text[-1].value
    assert manage.completion(pilot()).ratings == 3
    click(app, "Drop them")
    assert manage.completion(pilot()).ratings == 0


LINKS_TAB = """
from clozeplaus.studies import manage
from clozeplaus.ui.studies import links

links.show(manage.find("{study}"))
"""
ITEM_PAGE = """
import streamlit as st
from clozeplaus.studies import manage
from clozeplaus.ui.studies import item_view, page

if st.button("Open"):
    item_view.open_item(manage.find("{study}"), {item_id})
page.show_dialog()
"""


def test_an_items_dialog_makes_each_change_and_stays_open():
    def field(kind, label):
        return next(one for one in getattr(app, kind) if one.label.startswith(label))

    study(1, own_word=True)
    item_id = editing.find(manage.find(STUDY), "0")
    for name, word in {"A": "plate", "B": "plate", "C": "plat"}.items():
        rate(rater(name), word=word)
    app = AppTest.from_string(ITEM_PAGE.format(study=STUDY, item_id=item_id), default_timeout=60)
    click(app.run(), "Open")
    field("number_input", "Adjudicated value").set_value(4.5)
    click(app, "Record the value")
    field("number_input", "Gold score of filler 2").set_value(2)
    click(app, "Save gold scores")
    field("multiselect", "Its other spellings").select("plat").run()
    click(app, "Merge them")
    click(app, "Make the word a filler")
    click(app, "Ask for more raters")
    loaded = data.load(pilot())
    assert loaded.fillers[["filler", "adjudicated", "gold"]].fillna(0).values.tolist() == [
        ["lid", 4.5, 0],
        ["cloth", 0, 2],
        ["moon", 0, 0],
        ["plate", 0, 0],
    ]
    assert set(loaded.own_words["word"]) == {"plate"}
    field("text_area", "Sentence").set_value("Uncover the ___.")
    app.radio[0].set_value("Have it rated again")
    click(app, "Save the correction")
    click(app, "Retire this item")
    stored = editing.stored(manage.find(STUDY), item_id)
    assert (stored.item.sentence, stored.extra_raters, stored.retired) == (
        "Uncover the ______.",
        2,
        True,
    )
    click(app, "Put it back in use")
    assert data.load(pilot()).ratings.empty


@pytest.mark.parametrize(("seconds", "counts"), [(0.1, [1, 2, 3, 4]), (1, [1, 1, 2, 3])])
def test_only_a_slow_figure_is_reused_and_not_for_ever(monkeypatch, seconds, counts):
    clock = SimpleNamespace(now=100.0, counts=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(page, "time", clock)

    def count():
        clock.now, clock.counts = clock.now + seconds, clock.counts + 1
        return clock.counts

    seen = [page.recent(count), page.recent(count)]
    clock.now += 60
    seen.append(page.recent(count))
    page.forget()
    assert [*seen, page.recent(count)] == counts
