"""The card stores only what its rater meant, and loses none of it."""

import time

from playwright.sync_api import expect

from clozeplaus.store.db import database
from clozeplaus.studies import data, quality, raters
from clozeplaus.study_rules import Question
from tests.browser.rating import given, open_card, press, press_only, shown
from tests.store.making import pilot, study

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


class Hand:
    """Taps and keys with time stamps of their own, so that a busy machine stretches no gap."""

    def __init__(self, page):
        self._page, self._input = page, page.context.new_cdp_session(page)
        self._moment = time.time() + 3600

    def tap(self, locator, after=2.0):
        expect(locator).to_be_visible()
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        self.spot = {"x": box["x"] + min(box["width"] / 2, 40), "y": box["y"] + box["height"] / 2}
        self._click(after)

    def tap_again_on(self, locator):
        """The second tap of a double tap, with that control moved under the finger."""
        expect(locator).to_be_visible()
        at = f"position: fixed; z-index: 9; margin: 0; left: {self.spot['x'] - 9}px;"
        locator.evaluate("(one, at) => one.style = at", f"{at} top: {self.spot['y'] - 9}px")
        self._click(0.3)
        locator.evaluate("(one) => one.style = ''")

    def key(self, key, after=2.0, *, held=False):
        text = {"Enter": "\r"}.get(key, key)
        code = {"Enter": 13}.get(key, 0)
        event = {"key": key, "text": text, "autoRepeat": held, "windowsVirtualKeyCode": code}
        self._send("Input.dispatchKeyEvent", event | {"type": "keyDown"}, after)

    def type(self, text):
        for letter in text:
            self.key(letter, 0.6)

    def _click(self, after):
        event = self.spot | {"button": "left", "clickCount": 1}
        self._send("Input.dispatchMouseEvent", event | {"type": "mousePressed"}, after)
        self._send("Input.dispatchMouseEvent", event | {"type": "mouseReleased"}, 0)

    def _send(self, method, event, after):
        self._moment += after
        self._input.send(method, event | {"timestamp": self._moment})


def button(page, name):
    return page.get_by_role("button", name=name)


def actions_sent(page):
    sent = []
    page.on(
        "request",
        lambda one: (
            one.url.endswith("/api/rate") and sent.append(one.post_data_json["press"]["action"])
        ),
    )
    return sent


def test_the_second_tap_of_a_double_tap_presses_nothing(server, new_page):
    study(2, consent="I agree to rate.", participant_questions=(Question("age", "Age?"),))
    page = new_page(**PHONE)
    sent, hand = actions_sent(page), Hand(open_card(page, server.start(), "Anna"))
    hand.tap(button(page, "I do not agree"))
    hand.tap(button(page, "Read the consent text again"))
    hand.tap_again_on(button(page, "I agree"))
    hand.tap(button(page, "I agree"))
    hand.tap_again_on(button(page, "Continue"))
    hand.tap(button(page, "Continue"))
    hand.tap_again_on(button(page, "4 Plausible"))
    hand.tap(button(page, "5 Very plausible"))
    expect(page.locator("#status")).to_contain_text("Saved: 5")
    hand.tap(button(page, "Back"))
    hand.tap(button(page, "Continue"))
    hand.tap_again_on(button(page, "Skip item"))
    hand.tap(button(page, "1 Very implausible"))
    expect(page.locator("#status")).to_contain_text("Saved: 1")
    assert " ".join(sent) == "open decline reconsider agree answer rate back resume rate"


def test_keys_type_only_what_was_meant_and_a_sent_word_can_be_corrected(server, page):
    questions = (Question("language", "First language?"), Question("town", "Town?"))
    study(3, participant_questions=questions, own_word=True, latin_square=True)
    hand, word = Hand(open_card(page, server.start(), "Anna")), page.locator("#own-word")
    page.get_by_label("First language?").fill("Welsh")
    hand.key("Enter"), hand.key("Enter", 0.1)
    expect(page.get_by_label("Town?")).to_be_focused()
    hand.type("Bala"), hand.key("Enter")

    expect(word).to_be_focused()
    expect(page.locator(".actions kbd:visible")).to_have_count(0)
    hand.tap(button(page, "Flag"))
    hand.type("odd"), hand.key("Enter")
    expect(page.locator("#status")).to_contain_text("Comment saved")
    for typed, slip in ("bwol", {"after": 0.2}), ("pan", {"after": 0.9, "held": True}):
        expect(word).to_be_focused()
        hand.type(typed), hand.key("Enter")
        expect(page.locator("#status")).to_have_text(f"✓ Saved your word “{typed}”")
        hand.key("4")
        expect(word).to_be_focused()
        hand.key("4", **slip)
        expect(word).to_have_value("")

    for question in ("Change it?", "Correct a slip", "Change it?"):
        hand.tap(button(page, "Back"))
        expect(page.locator("#question")).to_contain_text(question)
    hand.tap(button(page, "Your word bwol"))
    expect(word).to_have_value("bwol")
    word.fill("bowl"), hand.key("Enter")
    expect(page.locator("#status")).to_have_text("✓ Saved your word “bowl”")

    loaded = data.load(pilot())
    assert loaded.answers.loc["Anna"].to_dict() == {"language": "Welsh", "town": "Bala"}
    assert sorted(loaded.own_words["typed"]) == ["bowl", "pan"]
    assert quality.comments(pilot())["comment"].tolist() == ["odd"]


def test_a_closed_tab_loses_no_answer_and_a_busy_database_is_explained(server, page):
    study(2)
    open_card(page, server.start(), "Anna")
    assert page.locator("#sentence").evaluate("(one) => one.translate") is False
    page.route("**/api/rate", lambda route: route.abort())
    press_only(page, 4), press_only(page, 2)
    expect(page.locator("#status")).to_contain_text("Not saved yet (2 answers)")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    with page.expect_event("close"):
        warning.value.accept()

    again = page.context.new_page()
    with database.study_transaction(pilot().id):
        again.goto(raters.link(server.url, raters.INVITE, raters.find(pilot(), "Anna").token))
        expect(again.get_by_text("Loading…")).to_be_visible()
        expect(again.locator("#status")).to_contain_text("The server is slow to answer")
    expect(again.locator("#place")).to_have_text("Filler 3 of 3")
    assert sorted(given(data.load(pilot()))) == [2, 4]


def test_a_typed_id_goes_on_only_in_its_own_browser(server, page, new_page):
    study(2)
    link = raters.link(server.start().url, raters.OPEN, raters.open_link(pilot()))

    def enter(tab, name):
        tab.goto(link)
        tab.get_by_label("Your participant ID").fill(name)
        tab.keyboard.press("Enter")

    def lose_the_reply(route):
        if route.request.post_data_json["link"].get("typed") and not lost:
            lost.append(route.fetch())
            return route.abort()
        return route.continue_()

    lost = []
    page.route("**/api/rate", lose_the_reply)
    enter(page, "Anna")
    expect(page.locator("#who")).to_contain_text("Anna")
    press(page, 4)
    second, address = shown(page), page.url
    other = new_page()
    for tab in other, page:
        enter(tab, "anna")
        expect(tab.locator("#status")).to_contain_text("already in use")
    button(page, "Continue as Anna").click()
    expect(page.locator("#sentence")).to_have_text(second)
    other.goto(address)
    expect(other.locator("#sentence")).to_have_text(second)
    assert (len(lost), len(raters.list_raters(pilot()))) == (1, 1)


def test_a_rater_sees_an_items_ratings_goes_to_any_and_knows_the_time_left(server, new_page):
    study(2)
    page = open_card(new_page(**PHONE), server.start(), "Anna")
    fillers = []
    for value in (1, 2, 3, 4, 5):
        fillers.append(page.locator("#filler").inner_text())
        expect(page.locator("#time")).to_be_empty()
        press(page, value)
    expect(page.locator("#time")).to_contain_text("left")
    expect(page.locator("#answers button")).to_have_text([f"{fillers[3]} 4", f"{fillers[4]} 5"])
    press(page, 3)
    expect(page.locator("#count")).to_have_text("2 of 2 items done")
    press(page, "ArrowLeft")
    expect(page.locator("#count")).to_have_text("Looking back at item 2 of 2")
    button(page, f"{fillers[3]} 4").tap()
    expect(page.locator("#question")).to_have_text(f"You rated “{fillers[3]}” 4. Change it?")
    press(page, 1)
    assert given(data.load(pilot())) == [1, 2, 3, 5, 3, 1]
