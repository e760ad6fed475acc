"""The Rate page in a real browser."""

import re
import resource
from pathlib import Path

import pytest
from playwright.sync_api import expect

from clozeplaus.items import make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import items as stored_items
from clozeplaus.store import rater_tallies, scores
from clozeplaus.store import studies as stored_studies
from clozeplaus.store.records import PracticeItem
from clozeplaus.studies import data, manage, raters
from clozeplaus.study_rules import Question
from tests.browser.rating import READING_MS, given, open_card, press, press_only, shown
from tests.store.making import STUDY, items, pilot, rate, rater, result, study

_WATCH_FOR_DIALOGS = """() => new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    window.dialogs ||= added.some((node) => node.dataset?.testid === "stDialog");
}).observe(document.body, { childList: true })"""


def stored():
    return given(data.load(pilot()))


def test_a_rater_corrects_flags_skips_and_always_finds_their_place(server, page, new_page):
    study(3, completion_code="C0DE")
    open_card(page, server.start(), "Anna")
    expect(page.locator("#scale button")).to_have_count(5)
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    first = shown(page)
    press(page, 4)
    expect(page.locator("#status")).to_contain_text("Saved: 4")
    assert stored() == [4]

    second = shown(page)
    press(page, "ArrowLeft")
    assert shown(page) == first
    expect(page.locator("[aria-pressed=true]")).to_have_text("4 Plausible")
    press(page, 2)
    assert (shown(page), stored()) == (second, [2])

    page.keyboard.press("f")
    page.keyboard.type("step 5 is odd")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Comment saved")
    assert rater_tallies.flagged(pilot().id)["comment"].tolist() == ["step 5 is odd"]
    assert (shown(page), stored()) == (second, [2])

    page.reload()
    expect(page.locator("#sentence")).to_have_text(second)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#sentence")).to_have_text(second)
    other_tab = open_card(new_page(), server, "anna ")
    assert shown(other_tab) == second
    press(page, 5)
    press(other_tab, 5)  # still on the filler that the first tab has rated
    assert (shown(other_tab), stored()) == (shown(page), [2, 5])
    other_tab.close()

    page.keyboard.press("f")
    page.keyboard.type("typed, not sent")
    page.get_by_role("button", name="1 Very implausible").click()
    expect(page.locator("#status")).to_contain_text(re.compile("Saved: 1 .* and your comment"))
    assert rater_tallies.flagged(pilot().id)["comment"].tolist()[0] == "typed, not sent"
    for key in ("s", "s"):
        press(page, key)
    expect(page.get_by_text("You finished 1 item and skipped 2")).to_be_visible()
    expect(page.get_by_text("C0DE")).to_have_count(0)
    page.get_by_role("button", name="Return to skipped items").click()
    expect(page.locator("#count")).to_have_text("1 of 3 items done")
    assert stored() == [2, 5, 1]


def test_a_double_press_or_a_held_key_rates_one_filler(server, page):
    study(3)
    open_card(page, server.start(), "Anna")

    def rates_one(gesture, then):
        before = shown(page)
        page.wait_for_timeout(READING_MS)
        gesture()
        expect(page.locator("#sentence")).not_to_have_text(before)
        then()
        page.wait_for_timeout(READING_MS)

    def key_at(key, moment):
        """With a time stamp of its own, so that a busy machine cannot stretch the gap."""
        event = {"type": "keyDown", "key": key, "timestamp": moment}
        page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", event)

    rates_one(lambda: page.keyboard.down("1"), lambda: page.keyboard.down("1"))
    page.keyboard.up("1")
    moment = page.evaluate("Date.now() / 1000") + READING_MS / 1000
    rates_one(lambda: key_at("2", moment), lambda: key_at("2", moment + 0.2))
    rates_one(lambda: page.locator("#scale button").nth(2).dblclick(), lambda: None)
    press(page, 5)
    assert stored() == [1, 2, 3, 5]


def test_typing_1_and_0_gives_one_filler_a_10(server, page):
    study(2, scale=RatingScale(0, 10))
    open_card(page, server.start(), "Anna")
    # In one task of the browser, so that a busy machine cannot stretch the gap.
    page.evaluate(
        "for (const key of '10') document.body.dispatchEvent("
        "new KeyboardEvent('keydown', {key, bubbles: true}))"
    )
    expect(page.locator("#status")).to_contain_text("Saved: 10")
    for key in (1, 0):
        press(page, key)
    assert stored() == [10, 1, 0]


def test_a_participant_on_a_phone_gets_plain_text_and_nothing_that_could_sway_them(
    server, new_page
):
    found = manage.create(STUDY, guidelines="<i>Mind</i> $8-$15")
    sentence = "Pay $8-$15 for *a* <b>___</b> :red[now]."
    manage.add_items(pilot(), [make_item(sentence, ["<s>_x_</s>"], id="secret-id", gold=[1.2345])])
    (one,) = stored_items.of_study(found.id)
    scores.save(found.id, [one], [result(one.item, 4.3219, "secret-version")])
    rate(rater("secret-rater"))
    phone = new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    frames = []
    phone.on("websocket", lambda s: s.on("framereceived", lambda frame: frames.append(frame)))
    responses = []
    phone.on("requestfinished", responses.append)
    link = raters.link(server.start(CLOZEPLAUS_PASSWORD="x").url, "open", raters.open_link(pilot()))
    phone.goto(f"{link}&workerId=5f3a")
    expect(phone.locator("#sentence")).to_have_text(sentence.replace("___", "<s>_x_</s>"))
    expect(phone.locator("#guidelines")).to_have_text("<i>Mind</i> $8-$15")
    for button in phone.locator("#scale button").all():
        expect(button).to_be_in_viewport(ratio=1)
    phone.get_by_role("button", name="5 Very plausible").tap()
    expect(phone.get_by_text(pilot().completion_code)).to_be_visible()
    assert data.load(pilot()).ratings["rater"].tolist() == ["secret-rater", "5f3a"]

    replies = [one.response().body() for one in responses if one.url.endswith("/api/rate")]
    assert sum(one.sizes()["responseBodySize"] for one in responses) < 1_500_000
    received = b"".join(frames + replies)
    assert b"_x_" in received
    assert not any(secret in received for secret in (b"secret-", b"4.3219", b"1.2345"))
    if (libraries := Path(f"/proc/{server.process.pid}/maps")).exists():
        assert "torch" not in libraries.read_text()

    phone.goto(link + "&PROLIFIC_PID={{%PROLIFIC_PID%}}")
    phone.get_by_label("Your participant ID", exact=True).fill("{5F3A}")
    phone.get_by_role("button", name="Start rating").tap()
    expect(phone.get_by_text("cannot contain { or }")).to_be_visible()
    phone.get_by_label("Your participant ID", exact=True).fill("5F3A")
    phone.get_by_label("Your participant ID", exact=True).press("Enter")
    expect(phone.get_by_text("“5F3A” is already in use")).to_be_visible()
    expect(phone.get_by_test_id("stHeaderLogo")).to_have_count(0)


def test_on_a_phone_the_scale_stays_in_place_and_the_status_in_sight(server, new_page):
    manage.create(STUDY)
    long = make_item("Use a ___.", ["lid", "very long filler " * 5], previous="Stir well. " * 300)
    manage.add_items(pilot(), [long, *items(2)])
    phone = new_page(viewport={"width": 375, "height": 667}, is_mobile=True, has_touch=True)
    open_card(phone, server.start(), "Anna")
    place = phone.locator("#scale").bounding_box()
    for value in (1, 2, 3):
        phone.wait_for_timeout(READING_MS)
        phone.locator(f"#scale [value='{value}']").tap()
        expect(phone.locator("#status")).to_contain_text(f"Saved: {value}")
        for part in ("#status", "#filler"):
            expect(phone.locator(part)).to_be_in_viewport(ratio=0.9)
        assert phone.locator("#scale").bounding_box() == pytest.approx(place, abs=0.5)
        assert phone.locator("#status").bounding_box()["y"] > place["y"]


def test_a_press_is_saved_once_the_disk_or_the_server_is_back_and_not_called_saved_before(
    server, page
):
    study(2)
    open_card(page, server.start(), "Anna")
    status = page.locator("#status")
    server.restart()
    press(page, 1)

    limit = server.process.pid, resource.RLIMIT_FSIZE
    usual = resource.prlimit(*limit)
    resource.prlimit(*limit, (1, usual[1]))  # as on a full disk
    press_only(page, 2)
    expect(status).to_contain_text(re.compile("Not saved yet.*Free some space"))
    assert stored() == [1]
    resource.prlimit(*limit, usual)
    expect(status).to_contain_text("Saved: 2")
    press(page, 3)

    page.evaluate(_WATCH_FOR_DIALOGS)
    server.stop()
    press_only(page, 4)
    page.wait_for_function("window.dialogs")  # Streamlit's own, which must not block the card
    page.get_by_role("button", name="5 Very plausible").click()
    expect(status).to_contain_text("Not saved yet (2 answers). No connection")
    page.goto("about:blank")
    assert stored() == [1, 2, 3]
    server.restart()
    open_card(page, server, "Anna")
    expect(page.locator("#place")).to_have_text("Filler 3 of 3")
    assert stored() == [1, 2, 3, 4, 5]


def test_a_participant_goes_from_consent_to_the_redirect(server, page):
    questions = (Question("language", "First language?"), Question("age", "Age?", ("18-30", "31+")))
    study(1, consent="<b>Unpaid</b>", participant_questions=questions, own_word=True)
    done = f"{server.url}/_stcore/health"
    manage.change(pilot(), scale=RatingScale(1, 7), latin_square=True, completion_url=done)
    practice = PracticeItem(make_item("Drink some ___.", ["sand"]), 1, "Nobody drinks sand.")
    stored_studies.set_practice(pilot().id, [practice])
    link = raters.link(server.start().url, raters.OPEN, raters.open_link(pilot()))

    page.goto(raters.link(server.url, raters.PREVIEW, raters.preview_token(pilot())))
    page.get_by_role("button", name="I agree").click()
    expect(page.locator("#status")).to_have_text("Preview: nothing was stored")

    page.goto(f"{link}&PROLIFIC_PID=p1&STUDY_ID=s1&SESSION_ID=x1")
    expect(page.locator("#advice")).to_have_text("<b>Unpaid</b>")
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("First language?").fill("Welsh")
    page.get_by_label("Age?", exact=True).select_option("31+")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#count")).to_have_text("Practice 1 of 1")
    page.keyboard.press("6")
    expect(page.locator("#feedback")).to_have_text("You gave 6. We expect 1. Nobody drinks sand.")
    press(page, "Enter")
    page.keyboard.type("sieve 5")
    press(page, "Enter")
    press(page, 7)
    page.wait_for_url(done)

    loaded = data.load(pilot())
    assert (stored(), loaded.own_words["typed"].tolist()) == ([7], ["sieve 5"])
    assert loaded.answers.loc["p1"].to_dict() == {"language": "Welsh", "age": "31+"}
    assert loaded.raters[["prolific_study", "prolific_session"]].values.tolist() == [["s1", "x1"]]
