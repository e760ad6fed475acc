"""A whole study, from the lead's import to the report and the export."""

import csv
import json

import krippendorff
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr

from clozeplaus.studies import manage
from tests.browser.leading import button, choose
from tests.browser.rating import press, shown

ITEMS = """id,sentence,filler1,filler2,filler3
tea,Pour the water over the ___.,leaves,cup,bicycle
bike,Pump up the ___ before you ride.,tire,seat,soup
"""
FILLERS = ["leaves", "cup", "bicycle", "tire", "seat", "soup"]
ANSWERS = {"Anna": [5, 3, 1, 5, 2, 1], "Careless": [3] * 6, "Ben": [4, 4, 2, 5, 3, 1]}


def test_a_whole_study(server, page, new_page, cli, tmp_path):
    def rate_all(name):
        rater = new_page()
        rater.goto(links[name])
        expect(rater.locator("#filler")).not_to_be_empty()
        while shown(rater):
            press(rater, ANSWERS[name][FILLERS.index(rater.locator("#filler").text_content())])
        expect(rater.get_by_text("You have finished")).to_be_visible()
        rater.close()

    page.goto(f"{server.start().url}/studies")
    page.get_by_label("Name of the study").fill("Tea & *bikes*")
    page.get_by_role("spinbutton", name="Raters for each item").fill("2")
    button(page, "Create study").click()
    upload = {"name": "items.csv", "mimeType": "text/csv", "buffer": ITEMS.encode()}
    page.get_by_role("tabpanel", name="Items").locator("input[type=file]").set_input_files(upload)
    button(page, "Add 2 items").click()
    expect(page.get_by_text("2 items and no ratings yet")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)  # the models have scored them
    page.get_by_role("tab", name="Links").click()
    page.get_by_label("Raters’ names").fill("\n".join(ANSWERS))
    button(page, "Make links").click()
    shown_links = page.locator("code", has_text="invite=")
    expect(shown_links).to_have_count(3)
    links = dict(zip(ANSWERS, shown_links.all_inner_texts(), strict=True))

    rate_all("Anna")
    rate_all("Careless")
    expect(page.get_by_text("Complete: every item has its 2 raters")).to_be_visible()
    page.get_by_role("tab", name="Raters").click()
    expect(page.get_by_label("Download as CSV")).to_have_css("display", "none")
    choose(page, "Exclude, include or erase a rater", "Careless")
    page.get_by_label("Reason").fill("always 3")
    button(page, "Exclude").click()
    expect(page.get_by_text("50% of the rating is done")).to_be_visible()
    rate_all("Ben")

    page.get_by_role("tab", name="Export and import").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").filter(visible=True).click()
    download.value.save_as(tmp_path / "export.csv")
    rows = list(csv.DictReader((tmp_path / "export.csv").read_text("utf-8-sig").splitlines()))
    for name, answers in ANSWERS.items():
        own = [row for row in rows if row["rater"] == name]
        assert [(row["filler"], int(row["rating"])) for row in own] == [
            *zip(FILLERS, answers, strict=True)
        ]
        assert {row["reason"] for row in own} == {"always 3" if name == "Careless" else ""}
        assert all(row["blind"].lower() == "true" and row["ensemble_version"] for row in own)

    counted = [ANSWERS["Anna"], ANSWERS["Ben"]]
    scores = [float(row["ensemble_score"]) for row in rows if row["rater"] == "Anna"]
    expected = spearmanr(scores, np.mean(counted, axis=0)).statistic
    report = json.loads(cli("study", "report", "Tea & *bikes*", "--json").stdout)
    assert (report["ratings"], report["raters"]) == (12, 2)
    assert report["alpha"] == pytest.approx(
        krippendorff.alpha(counted, level_of_measurement="ordinal")
    )
    assert report["models"]["ensemble"]["spearman"] == pytest.approx(expected)

    page.get_by_role("tab", name="Settings").click()
    page.get_by_role("button", name="Delete this study").click()
    expect(page.get_by_role("dialog")).to_contain_text("Ratings: 18")
    assert len(manage.list_studies()) == 1
    button(page, "Delete for good").click()
    expect(page.get_by_label("Name of the study")).to_be_visible()
    assert manage.list_studies() == []
