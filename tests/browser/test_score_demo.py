"""From a plain step to a clearer one, in Chromium, on the real light line-up."""

import re

from playwright.sync_api import expect

import clozeplaus
from clozeplaus.results import format_score
from clozeplaus.studies import data, manage
from tests.browser.score_page import (
    card,
    expect_cards,
    fillers_box,
    press,
    settle,
    submit,
    text_box,
    wait_for_models,
)

STEP = "Take the cake out of the oven. Let cool for ten minutes."
BLANKED = "Take the cake out of the oven. Let ___ cool for ten minutes."
REWORDED = BLANKED.replace("cake", "bread")


def test_a_plain_step_becomes_a_clearer_one_and_goes_to_a_study(server, page, new_page):
    page.goto(server.start().url)
    wait_for_models(page)
    text_box(page).fill(STEP)
    press(page, "Score")
    place = page.locator(".st-key-score-place-1")
    expect(place).to_contain_text("Let the cake cool for ten minutes.")
    expect(page.get_by_role("button", name="Gap before “cool”")).to_have_attribute(
        "data-number", "1"
    )
    expect(fillers_box(page)).to_have_value("")
    check_sending_and_applying(page, place)
    check_choosing_words(page)
    check_typing_stays(page, place)

    place.get_by_role("button", name="Try other words here").click()
    expect(text_box(page)).to_have_value(BLANKED)
    expect(card(page, "the cake")).to_contain_text("✓ PLAUSIBLE")
    expect(card(page, "the cake")).not_to_contain_text("%")
    submit(page, BLANKED, "the cake\nthe bread")
    expect_cards(page, "the cake", "the bread")

    card(page, "the bread").click()
    expect(page.locator(".cp-summary")).to_contain_text("the score most")
    expect(page.locator(".cp-lowers", has_text="cake")).to_be_visible()
    expect(page.get_by_text("The odds of what people would say")).to_be_visible()

    press(page, "Pin this wording")
    expect(page.get_by_text("This wording is pinned")).to_be_visible()
    text_box(page).fill(REWORDED)
    press(page, "Score")
    expect_cards(page, "the bread", "the cake")
    pinned, now = (
        format_score(clozeplaus.score(text, ["the bread"]).fillers[0].score)
        for text in (BLANKED, REWORDED)
    )
    other = new_page()
    other.goto(page.url)
    wait_for_models(other)
    for one in (page, other):
        row = one.locator(".cp-wordings tr", has_text="the bread").locator("td")
        expect(row).to_contain_text([pinned, now, f"+{float(now) - float(pinned):.1f}"])

    submit(page, "Brush your ___ twice a day.", "")
    expect(card(page, "teeth")).to_contain_text("✓ PLAUSIBLE")
    expect(page.get_by_text("The language model suggested these fillers")).to_be_visible()

    page.set_viewport_size({"width": 375, "height": 667})
    submit(page, "Comb your ___ twice a day.", "hair")
    expect(page.locator(".cp-headline", has_text="hair")).to_be_in_viewport()


def check_sending_and_applying(page, place):
    page.get_by_role("textbox", name="Or a new study").fill("Unclear steps")
    place.get_by_role("button", name="Send to a study").click()
    expect(page.get_by_text("“Unclear steps”: The item is added")).to_be_visible()
    [sent] = data.load(manage.find("Unclear steps")).items.values()
    assert sent.sentence == "Let ______ cool for ten minutes."
    assert "the cake" in sent.fillers

    first = place.locator("mark").first.inner_text()
    place.get_by_role("button", name="Apply").first.click()
    expect(text_box(page)).to_have_value(BLANKED.replace("___", first))
    settle(page)
    page.go_back()
    expect(text_box(page)).to_have_value(STEP)


def check_typing_stays(page, place):
    """The last field is still being typed in when the answer is clicked."""
    title, address = page.get_by_role("textbox", name="Title", exact=True), page.url
    first = place.locator("mark").first.inner_text()
    for control, rewritten in (
        (page.get_by_role("button", name="oven", exact=True), STEP.replace("oven", "___")),
        (place.get_by_role("button", name="Try other words here"), BLANKED),
        (place.get_by_role("button", name="Apply").first, BLANKED.replace("___", first)),
    ):
        page.get_by_text("Title, section and neighbouring text").click()
        title.fill("How to Bake")
        fillers_box(page).fill("the tin")
        text_box(page).fill(f"{STEP} Serve.")
        control.click()
        expect(text_box(page)).to_have_value(f"{rewritten} Serve.")
        expect(fillers_box(page)).to_have_value(re.compile("the tin"))
        expect(page.locator(".cp-context")).to_have_text("How to Bake")
        page.goto(address)
        expect(place).to_be_visible()
        settle(page)


def check_choosing_words(page):
    step = page.get_by_role("toolbar", name="The step")

    def expect_blank_for(original):
        expect(text_box(page)).to_have_value(STEP.replace(original, "___"))
        expect(card(page, original)).to_contain_text("original")
        expect(page.locator(".cp-row").nth(2)).to_be_visible()
        press(page, "Choose another place")
        expect(text_box(page)).to_have_value(STEP)
        settle(page)

    settle(page)
    step.get_by_role("button", name="oven", exact=True).click()
    expect_blank_for("oven")

    step.get_by_role("button", name="ten", exact=True).hover()
    page.mouse.down()
    step.get_by_role("button", name="minutes", exact=True).hover()
    page.mouse.up()
    expect_blank_for("ten minutes")

    step.locator("[tabindex='0']").focus()
    for key in (*["ArrowRight"] * 3, *["Shift+ArrowRight"] * 2, "Enter"):
        page.keyboard.press(key)
    expect_blank_for("the cake")
