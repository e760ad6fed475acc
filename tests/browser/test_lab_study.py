"""A study as a lab runs it, with the Studies page open throughout."""

import csv
import json
import re

import krippendorff
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr

from clozeplaus.items import make_item
from clozeplaus.studies import manage, quality
from tests.browser.leading import button, choose, close_dialog, done, tab
from tests.browser.rating import READING_MS, open_card, press, shown
from tests.store.making import STUDY, pilot

ITEMS = [
    make_item(
        "Pour the watter over the ___.", ["leaves", "bicycle"], id="tea", columns={"list": "A"}
    ),
    make_item("Pump up the ___ first.", ["tire", "soup"], id="bike", columns={"list": "B"}),
]
CONSENT = "I take part freely, <b>unpaid</b>."
# What the first and the second rater of each filler answer.
ANSWERS = {"leaves": (7, 6), "bicycle": (1, 3), "tire": (5, 7), "soup": (2, 1)}


def design_the_study(page):
    tab(page, "Settings")
    page.get_by_text("Question and scale").click()
    page.get_by_role("textbox", name="Scale", exact=True).fill("1-7")
    page.get_by_role("textbox", name="Labels").fill("absurd | natural")
    page.get_by_text("Order, Latin square").click()
    page.get_by_text("Latin square: each rater").click()
    page.get_by_text("Consent and questions").click()
    page.get_by_role("textbox", name="Consent text").fill(CONSENT)
    page.get_by_role("textbox", name="Questions for raters").fill("language: Your first language?")
    button(page, "Save settings").click()
    done(page, "Settings saved")
    page.get_by_text("Practice items (0)").click()
    page.get_by_label("Practice sentence").fill("Stir the soup with a ___.")
    page.get_by_label("Its filler").fill("spoon")
    page.get_by_label("Why", exact=True).fill("Spoons are for stirring.")
    button(page, "Add practice item").click()
    done(page, "Practice items added: 1")
    choose(page, "Status", "Open")
    done(page, "Status: open")


def act(card, action):
    card.wait_for_timeout(READING_MS)
    card.locator(f"[data-action={action}]").click()


def begin(card):
    expect(card.locator("#advice")).to_have_text(CONSENT)
    act(card, "agree")
    card.get_by_label("Your first language?").fill("Welsh")
    act(card, "answer")
    expect(card.locator("#filler")).to_have_text("spoon")
    card.wait_for_timeout(READING_MS)
    card.keyboard.press("6")
    expect(card.locator("#feedback")).to_contain_text("Spoons are for stirring.")
    act(card, "practised")
    expect(card.locator("#filler")).to_have_text(re.compile("|".join(ANSWERS)))
    return card


def test_a_latin_square_with_consent_and_practice(server, page, new_page, cli, tmp_path):
    given = {filler: {} for filler in ANSWERS}

    def finish(card, name):
        while shown(card):
            filler = card.locator("#filler").text_content()
            given[filler][name] = ANSWERS[filler][len(given[filler])]
            press(card, given[filler][name])
        expect(card.get_by_text("You have finished")).to_be_visible()
        card.close()

    def arrive(name):
        return open_card(new_page(), server, name)

    manage.create(STUDY, raters_per_item=2, status="draft")
    manage.add_items(pilot(), ITEMS)
    page.goto(f"{server.start().url}/studies")
    expect(page.get_by_text("Draft. 2 items and no ratings yet")).to_be_visible()
    design_the_study(page)

    declining = arrive("Declines")
    act(declining, "decline")
    expect(declining.locator("[data-action=reconsider]")).to_be_visible()
    declining.close()
    withdrawing = begin(arrive("Withdraws"))
    press(withdrawing, 4)
    press(withdrawing, 4)
    expect(page.get_by_text("2 ratings from 1 rater")).to_be_visible()
    tab(page, "Raters")
    choose(page, "Exclude, include or erase a rater", "Withdraws")
    page.get_by_text("Erase a participant who withdraws").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("dialog")).to_contain_text("still hold their data")
    close_dialog(page)
    expect(page.get_by_text("2 items and no ratings yet")).to_be_visible()

    tab(page, "Items")
    page.get_by_role("textbox", name="Search").fill("watter")
    page.keyboard.press("Enter")
    button(page, "Open this item").click()
    finish(begin(arrive("Ann")), "Ann")
    midway = begin(arrive("Bo"))
    assert "watter" in shown(midway)
    expect(page.get_by_text("2 ratings from 1 rater")).to_be_visible()  # behind the open dialog
    tab(page, "Correct")
    page.get_by_role("textbox", name="Sentence").fill("Pour the water over the ___.")
    button(page, "Save the correction").click()  # the form was drawn before the item had ratings
    expect(page.get_by_text("Choose whether the item keeps its ratings.")).to_be_visible()
    page.get_by_text("Keep its ratings", exact=True).click()
    button(page, "Save the correction").click()
    done(page, "Item corrected. Ratings kept: 1.")
    expect(page.get_by_role("dialog")).to_contain_text("corrected 1 time")
    close_dialog(page)
    press(midway, 4)  # given for the old wording, so it is not stored
    assert "Pour the water" in shown(midway)
    finish(midway, "Bo")
    for name in ("Cy", "Di"):
        finish(begin(arrive(name)), name)

    choose(page, "Status", "Closed")
    expect(page.get_by_text("Closed. Complete: every filler has its 2 raters")).to_be_visible()
    expect(arrive("Late").locator("#message")).to_contain_text("closed")

    people = quality.participants(pilot()).set_index("rater")
    assert people["consented"].dropna().to_dict() == {"Declines": False} | dict.fromkeys(
        ["Ann", "Bo", "Cy", "Di"], True
    )
    assert set(people["consent_text"].dropna()) == {CONSENT}
    check_results(cli, tmp_path / "export.csv", given)


def check_results(cli, path, given):
    report = json.loads(cli("study", "report", STUDY, "--json").stdout)
    cli("study", "export", STUDY, "--out", str(path))
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert {(row["filler"], row["rater"], int(row["rating"])) for row in rows} == {
        (filler, name, value) for filler, own in given.items() for name, value in own.items()
    }
    assert len({(row["rater"], row["item"]) for row in rows}) == len(rows) == 8
    assert {(row["item"], row["sentence"], row["list"], row["language"]) for row in rows} == {
        ("tea", "Pour the water over the ______.", "A", "Welsh"),
        ("bike", "Pump up the ______ first.", "B", "Welsh"),
    }
    pairs = np.array(list(ANSWERS.values()))
    scores = {row["filler"]: float(row["ensemble_score"]) for row in rows}
    assert (report["ratings"], report["raters"]) == (8, 4)
    assert "1 participant declined consent. 1 participant withdrew" in report["methods"]
    assert report["alpha"] == pytest.approx(
        krippendorff.alpha(pairs.T, level_of_measurement="ordinal")
    )
    assert report["models"]["ensemble"]["spearman"] == pytest.approx(
        spearmanr([scores[filler] for filler in ANSWERS], pairs.mean(axis=1)).statistic
    )


def test_the_chosen_study_stays_between_pages_and_a_deleted_one_is_not_replaced(server, page):
    for name in ("Older", "Doomed", "Newest"):
        manage.create(name)
    picker = page.get_by_role("combobox", name="Study")
    page.goto(f"{server.start().url}/studies")
    choose(page, "Study", "Older")
    expect(page).to_have_url(re.compile("study=Older"))
    for name in ("Compare", "Studies"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page).to_have_url(re.compile(rf"/{name.lower()}\?study=Older"))
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        expect(picker).to_have_value("Older")
    choose(page, "Study", "Doomed")
    expect(page).to_have_url(re.compile("study=Doomed"))
    manage.delete(manage.find("Doomed"))
    expect(page.get_by_text("There is no study “Doomed”")).to_be_visible()
    page.goto(f"{server.url}/compare?study=Doomed")
    expect(page.get_by_text("There is no study “Doomed”")).to_be_visible()
    expect(picker).to_have_value("")
