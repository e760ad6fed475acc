"""An editor goes through an article, in Chromium, on the real light line-up."""

from playwright.sync_api import expect

from clozeplaus.studies import data, manage
from tests.browser.score_page import press, settle, wait_for_models

ARTICLE = (
    "# How to Bake a Cake\r\n\r\n"
    "1. Preheat the oven.\r\n"
    "2. Stir in some <b>sugar</b>.\r\n"
    "3. Take the cake out of the oven. Let cool for ten minutes.\r\n"
    "4. Chill the cream for a while.\r\n"
)


def test_an_article_is_edited_by_keyboard_and_outlasts_a_reload(server, page):
    headline, place = page.locator(".cp-headline"), page.locator(".st-key-score-article-place")

    def key(name, then):
        settle(page)
        page.keyboard.press(name)
        expect(place).to_contain_text(then)

    page.goto(server.start().url)
    wait_for_models(page)
    page.get_by_role("tab", name="An article").click()
    file = {"name": "cake.md", "mimeType": "text/markdown", "buffer": ARTICLE.encode("utf-8-sig")}
    page.get_by_role("tabpanel", name="An article").locator("[type=file]").set_input_files(file)
    expect(headline).to_have_text("4 places could be clearer, in 4 steps.")
    expect(place).to_contain_text("How hot?")

    page.keyboard.press("e")
    page.keyboard.type("to 180 °C")
    key("Enter", "Preheat the oven to 180 °C.")
    key("1", "How much?")
    key("d", "Let the cake cool")
    key("d", "How long?")
    key("u", "Let the cake cool")
    key("1", "How long?")

    page.reload()
    expect(headline).to_have_text("1 place could be clearer, in 4 steps.")
    page.get_by_role("link", name="Studies").click()
    expect(headline).to_have_count(0)
    page.get_by_role("link", name="Score").click()
    page.get_by_role("tab", name="An article").click()
    expect(place).to_contain_text("How long?")

    page.get_by_text("What changed").click()
    expect(page.locator(".cp-change ins")).to_contain_text(["to 180 °C", "the cake"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    edited = ARTICLE.replace("oven.\r", "oven to 180 °C.\r").replace("Let ", "Let the cake ")
    assert download.value.suggested_filename == "cake.md"
    assert download.value.path().read_bytes() == edited.encode("utf-8-sig")

    page.get_by_text("Send the open places to a study").click()
    press(page, "Send 1 place")
    expect(page.get_by_text("The item is added")).to_be_visible()
    [sent] = data.load(manage.find("default")).items.values()
    assert (sent.sentence, sent.title) == ("Chill the cream for ______.", "How to Bake a Cake")
