"""The Rate page as a rater uses it."""

import re

from playwright.sync_api import expect

from clozeplaus.studies import raters
from tests.store.making import pilot

# Somewhat more than the time within which card.js takes a second press for a slip.
READING_MS = 300


def open_card(page, server, name):
    page.goto(raters.link(server.url, raters.INVITE, raters.invite(pilot(), name)))
    expect(page.locator("#study")).not_to_be_empty()
    return page


def shown(page):
    """The sentence with its filler, or None at the end."""
    return page.locator("#sentence").text_content() or None


def press(page, key):
    """Read the filler, press a key, and wait for the next screen and the server's answer."""
    press_only(page, key)
    expect(page.locator("#status")).not_to_contain_text(re.compile("Saving|Not saved yet"))


def press_only(page, key):
    before = page.locator("#sentence").text_content()
    page.wait_for_timeout(READING_MS)
    page.keyboard.press(str(key))
    page.wait_for_function(
        "([sentence, before]) => sentence.textContent !== before",
        arg=[page.locator("#sentence").element_handle(), before],
    )


def given(study_data):
    return study_data.ratings.merge(study_data.fillers).sort_values("time")["rating"].tolist()
