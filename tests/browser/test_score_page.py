"""The Score form in Chromium, on the real light line-up: it holds what is on screen, no more."""

import re

from playwright.sync_api import expect
from scipy.stats import spearmanr

import clozeplaus
from clozeplaus import scoring
from clozeplaus.datasets.examples import examples
from clozeplaus.items import typed_item
from clozeplaus.models import table
from clozeplaus.results import format_score
from clozeplaus.studies import ratings
from tests.browser.leading import type_choice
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

STEP = "Beat the eggs. Pour the batter into a greased [MASK]. Bake for an hour."
RATINGS = {"loaf tin": 5, "bowl": 4, "bicycle": 2, "dish": 3, "xqzvt": 1}
BRUSH = "Brush your ___ twice a day."


def scale(page, number):
    return page.get_by_role("radiogroup", name=f"Rating of filler {number}")


def rate(page, number, rating):
    scale(page, number).get_by_text(str(rating)).click()
    settle(page)


def name_is(page, name):
    page.get_by_role("textbox", name="Your name").fill(name)
    page.keyboard.press("Enter")


def test_paste_score_rate_restart_and_compare(server, page):
    page.goto(server.start().url)
    wait_for_models(page)
    expect(page.locator(".cp-row").first).to_contain_text("into a greased loaf pan")
    submit(page, STEP, ", ".join(RATINGS))
    result = clozeplaus.score(STEP, RATINGS)
    expect_cards(page, *(one.text for one in result.ranked()))
    expect(page.locator(".cp-row").last).to_contain_text("IMPLAUSIBLE")
    item = typed_item(STEP, RATINGS)
    chosen = page.get_by_role("radio", checked=True)

    press(page, "Save ratings")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is rated yet")
    rate(page, 1, 1)
    name_is(page, "rater 1")
    press(page, "Save ratings")
    expect(page.get_by_text("Saved 1 rating by rater 1")).to_be_visible()
    for number, rating in enumerate(RATINGS.values(), 1):
        rate(page, number, rating)
    press(page, "Save ratings")
    expect(page.get_by_text("Saved 5 ratings by rater 1")).to_be_visible()

    name_is(page, "rater 2")
    expect(chosen).to_have_count(0)
    rate(page, 2, 1)
    press(page, "Save ratings")
    expect(page.get_by_text("Saved 1 rating by rater 2")).to_be_visible()
    assert ratings.seen_ratings(item, "rater 2") == {"bowl": 1}
    rate(page, 2, 1)
    press(page, "Save ratings")
    expect(page.get_by_text("Removed 1 rating by rater 2")).to_be_visible()
    assert ratings.seen_ratings(item, "rater 2") == {}

    server.restart()
    page.reload()
    wait_for_models(page)
    name_is(page, "Rater 1")
    expect(chosen).to_have_text([str(rating) for rating in RATINGS.values()])
    page.goto(f"{server.url}/compare")
    page.get_by_role("tab", name="Models").click()
    page.get_by_text("Baselines", exact=True).click()
    for name in (result.answered_by, "ngram-linear"):
        scores = [filler.models[name].score for filler in result.fillers]
        rho = spearmanr(scores, list(RATINGS.values())).statistic
        expect(page.get_by_role("row").filter(has_text=name).first).to_contain_text(f"{rho:.2f}")


def test_the_form_holds_what_is_seen_and_nothing_else(server, page, tmp_path):
    page.goto(server.start().url)
    wait_for_models(page)
    context = page.locator(".cp-context")
    expect(page.locator(".cp-row")).to_have_count(5)
    check_first_screen(page)
    check_context(page, context)
    check_history_and_models(page)
    check_hints(page)
    check_odd_text(page)

    type_choice(page, "Start from an example", "Brew Green")
    expect(page.locator(".cp-row").first).to_contain_text("steep for two minutes")
    page.get_by_role("switch", name="Show how much the context", disabled=False).press("Space")
    expect(page.locator(".legendtext", has_text="Sentence only")).to_be_visible()

    (tmp_path / "items.csv").write_text("sentence,filler 1\nNo blank here.,tea\n")
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "items.csv")
    expect(page.get_by_role("tabpanel", name="A file").get_by_role("alert")).to_be_visible()


def check_first_screen(page):
    page.set_viewport_size({"width": 1366, "height": 900})
    first = examples()[0]
    last = scoring.score_items([first])[0].ranked()[-1]
    dots = card(page, last.text).get_by_role("img")
    expect(dots.locator("i")).to_have_count(len(table.lineup()))
    expect(dots).to_have_attribute(
        "title", re.compile(f"ngram-nb: {format_score(last.models['ngram-nb'].score)}")
    )
    expect(dots).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Each dot is a model")).to_be_in_viewport(ratio=1)


def check_context(page, context):
    page.emulate_media(color_scheme="dark")
    page.reload()
    expect(page.get_by_role("tab", selected=True)).to_have_css("color", "rgb(232, 237, 239)")
    expect(context).to_contain_text("How to Bake Banana Bread")
    fillers_box(page).fill("the batter")
    text_box(page).fill("Pour ___ into a loaf pan.")
    page.keyboard.press("Control+Enter")
    expect_cards(page, "the batter")
    expect(context).to_contain_text("Mash three ripe bananas")

    page.get_by_role("link", name="Models").click()
    page.wait_for_url(re.compile("/models"))
    page.get_by_role("link", name="Score", exact=True).click()
    expect(context).to_contain_text("How to Bake Banana Bread")
    submit(page, BRUSH, "hair")
    expect_cards(page, "hair")
    expect(context).to_have_count(0)
    alone = format_score(clozeplaus.score(BRUSH, ["hair"]).fillers[0].score)
    expect(page.locator(".cp-score")).to_have_text(alone)
    assert "Banana" not in page.url

    press(page, "Keep it")
    expect(context).to_contain_text(examples()[0].following)
    expect(page.locator(".cp-score")).not_to_have_text(alone)
    press(page, "Clear context")
    expect(context).to_have_count(0)
    expect(page.locator(".cp-score")).to_have_text(alone)


def check_history_and_models(page):
    fillers_box(page).fill("volcano")
    page.get_by_role("button", name="teeth").click()
    expect_cards(page, "teeth", "volcano")
    page.go_back()
    expect_cards(page, "hair")
    expect(fillers_box(page)).to_have_value("hair")
    page.go_forward()
    expect_cards(page, "teeth", "volcano")

    models = page.locator(".cp-models")
    expect(models).to_contain_text("The paper’s baselines, not counted")
    page.get_by_test_id("stExpander").get_by_text("Models", exact=True).click()
    page.get_by_role("button", name="Remove tfidf-nb").click()
    expect(models).not_to_contain_text("tfidf-nb")
    page.reload()
    expect_cards(page, "teeth", "volcano")
    expect(models).to_contain_text("ngram-nb")
    expect(models).not_to_contain_text("tfidf-nb")

    long = f"{'Wait a little longer. ' * 400}Eat the ___."
    submit(page, long, "cake")
    expect(page.get_by_text("too long for a link")).to_be_visible()
    submit(page, BRUSH, "hair")
    expect_cards(page, "hair")
    page.go_back()
    expect(text_box(page)).to_have_value(long)


def check_hints(page):
    far = "working from the far corner toward the door, " * 2
    submit(page, f"Slowly, {far}spread ___ over the floor, {far}and leave.", "paint")
    # As a list, so that it waits while the earlier answer still stands beside the new one.
    expect(page.locator(".cp-text")).to_have_text(
        ["… corner toward the door, spread paint over the floor, working from …"]
    )

    submit(page, BRUSH, "teeth, hair\ndog, tongue")
    expect(page.get_by_text("“teeth, hair” is read as one")).to_be_visible()
    press(page, "Split at the commas")
    expect(page.locator(".cp-row")).to_have_count(4)

    submit(page, "Go out and eat a___.", "Pizza")
    expect(page.get_by_text("The blank touches a word")).to_be_visible()
    press(page, "Add the space")
    expect(text_box(page)).to_have_value("Go out and eat a ___.")
    expect(card(page, "Pizza")).to_contain_text("✓ PLAUSIBLE")
    expect(page.get_by_text("read “Pizza” as “pizza”")).to_be_visible()


def check_odd_text(page):
    submit(page, "Two ___ gaps ___.", "a")
    expect(page.get_by_role("alert")).to_contain_text("The text has 2 blanks")
    expect(text_box(page)).to_have_value("Two ___ gaps ___.")

    odd = ["**$8-$15**", "<s>x</s>", ":red[😀]", "![a](b)"]
    submit(page, "It costs $5 <b>or</b> _more_ ___ $.", "\n".join(odd))
    page.get_by_text("The scores as a chart").click()
    for filler in odd:
        expect(page.locator(".cp-text", has_text=filler)).to_have_text(
            f"It costs $5 <b>or</b> _more_ {filler} $."
        )
        expect(page.get_by_role("rowheader", name=filler)).to_have_text(filler)
        expect(page.locator(".ytick", has_text=filler)).to_have_count(1)
    card(page, "<s>x</s>").click()
    expect(page.locator(".cp-shaded")).to_have_text("It costs $5 <b>or</b> _more_ <s>x</s> $.")


def test_the_page_answers_without_the_weights(server, page, tmp_path):
    page.goto(server.start(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty")).url)
    wait_for_models(page)
    expect(page.get_by_text("tuned-base could not answer")).to_be_visible()
    expect(page.get_by_text("The ensemble used")).to_contain_text("ngram-nb, tfidf-nb")
