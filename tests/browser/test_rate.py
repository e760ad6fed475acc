"""The Rate page in a real browser."""

import resource
from pathlib import Path

from playwright.sync_api import expect

from clozeplaus.items import make_item
from clozeplaus.store import items as stored_items
from clozeplaus.store import scores, snapshots
from clozeplaus.studies import data, manage, raters
from tests.browser.rating import READING_MS, given, open_card, press, shown
from tests.store.making import STUDY, items, rate, rater, result, study


def stored():
    return given(data.load(STUDY))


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
    assert snapshots.flagged(manage.find(STUDY).id)["comment"].tolist() == ["step 5 is odd"]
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

    server.restart()
    place = shown(page)
    page.reload()
    expect(page.locator("#sentence")).to_have_text(place)
    for key in (1, "s", "s"):
        press(page, key)
    expect(page.get_by_text("You have finished")).to_be_visible()
    expect(page.get_by_text("C0DE")).to_be_visible()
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


def test_a_participant_on_a_phone_gets_plain_text_and_nothing_that_could_sway_them(
    server, new_page
):
    found = manage.create(STUDY, guidelines="<i>Mind</i> $8-$15")
    sentence = "Pay $8-$15 for *a* <b>___</b> :red[now]."
    manage.add_items(STUDY, [make_item(sentence, ["<s>_x_</s>"], id="secret-id", gold=[1.2345])])
    (one,) = stored_items.of_study(found.id)
    scores.save(found.id, [one], [result(one.item, 4.3219, "secret-version")])
    rate(rater("secret-rater"))
    phone = new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    frames = []
    phone.on("websocket", lambda s: s.on("framereceived", lambda frame: frames.append(frame)))
    link = raters.link(server.start(CLOZEPLAUS_PASSWORD="x").url, "open", raters.open_link(STUDY))
    phone.goto(f"{link}&PROLIFIC_PID=5f3a")
    expect(phone.locator("#sentence")).to_have_text(sentence.replace("___", "<s>_x_</s>"))
    expect(phone.locator("#guidelines")).to_have_text("<i>Mind</i> $8-$15")
    for button in phone.locator("#scale button").all():
        expect(button).to_be_in_viewport(ratio=1)
    phone.get_by_role("button", name="5 Very plausible").tap()
    expect(phone.get_by_text(manage.find(STUDY).completion_code)).to_be_visible()
    assert data.load(STUDY).ratings["rater"].tolist() == ["secret-rater", "5f3a"]

    received = b"".join(frames)
    assert b"_x_" in received
    assert not any(secret in received for secret in (b"secret-", b"4.3219", b"1.2345"))
    if (libraries := Path(f"/proc/{server.process.pid}/maps")).exists():
        assert "torch" not in libraries.read_text()

    phone.goto(link + "&PROLIFIC_PID={{%PROLIFIC_PID%}}")
    phone.get_by_label("Your participant ID", exact=True).fill("5F3A")
    phone.get_by_role("button", name="Start rating").tap()
    expect(phone.get_by_text("You have finished")).to_be_visible()


def test_saved_is_never_shown_for_what_was_not(server, page):
    manage.create(STUDY)
    manage.add_items(STUDY, items(2))
    open_card(page, server.start(), "Anna")
    press(page, 1)
    place, status = shown(page), page.locator("#status")

    limit = server.process.pid, resource.RLIMIT_FSIZE
    usual = resource.prlimit(*limit)
    resource.prlimit(*limit, (1, usual[1]))  # as on a full disk
    page.keyboard.press("2")
    expect(status).to_contain_text("Not saved")
    expect(status).to_contain_text("Free some space")
    assert (shown(page), stored()) == (place, [1])
    resource.prlimit(*limit, usual)
    press(page, 3)

    server.stop()
    page.keyboard.press("4")
    expect(status).to_contain_text("No answer from the server")
    assert stored() == [1, 3]
