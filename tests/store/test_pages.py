"""Parts of the Rate and Studies pages that need no browser."""

import pytest
from streamlit.testing.v1 import AppTest

from clozeplaus import site_files
from clozeplaus.models import table
from clozeplaus.studies import manage, scoring_jobs
from tests.store.making import STUDY, study


def opened(page):
    return AppTest.from_file(site_files.page(page), default_timeout=60).run()


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


@pytest.fixture
def settings_tab(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda: ("tfidf-nb",))
    study(1)
    scoring_jobs.score_study(STUDY)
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
