"""Driving the Score page."""

from playwright.sync_api import expect


def wait_for_models(page):
    """A new server loads the line-up, and on its first start downloads it."""
    expect(page.locator(".cp-headline")).to_be_visible(timeout=600_000)


def text_box(page):
    return page.get_by_role("textbox", name="Instruction with one blank")


def fillers_box(page):
    return page.get_by_role("textbox", name="Fillers")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def submit(page, text, fillers):
    text_box(page).fill(text)
    fillers_box(page).fill(fillers)
    press(page, "Score")


def expect_cards(page, *fillers):
    expect(page.locator(".cp-row mark")).to_have_text(fillers)
    settle(page)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def card(page, filler):
    return page.locator(".cp-row").filter(has=page.get_by_text(filler, exact=True))
