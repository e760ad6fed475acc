"""The Score page's file tab."""

import csv
import re

import pytest
from playwright.sync_api import expect

import clozeplaus

COUNT = 40


@pytest.mark.filterwarnings("ignore:.*filer3")
def test_a_file_is_scored_by_the_chosen_models_and_outlives_other_use(server, page, tmp_path):
    bad, good = tmp_path / "bad.csv", tmp_path / "steps.csv"
    bad.write_text("sentence,filler1\nNo gap.,cake\n")
    rows = [f"Cover pot {number} with a ___.,lid,moon,spare,Soup" for number in range(COUNT)]
    rows[-1] += ",lid"  # a repeated filler, which the summary counts once
    good.write_text("\n".join(["sentence,filler1,filler2,filer3,title,filler4", *rows]))

    page.goto(f"{server.start().url}/?text=Bake+the+___.&filler=cake&model=tuned-base")
    file_tab, tab = page.get_by_role("tab", name="A file"), page.get_by_role("tabpanel")
    expect(page.get_by_text("plausible").first).to_be_visible(timeout=180_000)
    file_tab.click()
    expect(tab.get_by_role("button", name="Upload", exact=True)).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    tab.locator("input[type=file]").set_input_files(bad)
    expect(tab.get_by_role("alert")).to_contain_text("Row 2")
    tab.locator("input[type=file]").set_input_files(good)
    expect(tab).to_contain_text("not used: “filer3”")
    page.get_by_role("button", name=f"Score {COUNT} items").click()
    expect(tab).to_contain_text("steps.csv, with tuned-base")

    page.get_by_role("tab").first.click()
    page.get_by_role("textbox").first.fill("Slice the ___.")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page).to_have_url(re.compile("Slice"))
    file_tab.click()
    summary = page.get_by_role("heading", name=f"{COUNT} items and {2 * COUNT} fillers scored")
    expect(summary).to_be_visible(timeout=180_000)

    page.reload()
    file_tab.click()
    page.get_by_role("button", name="Open", exact=True).click()
    expect(summary).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download results (.csv)").click()
    with started.value.path().open(encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    expected = clozeplaus.score_many(good, ["tuned-base"], progress=False)
    for column in ("score", "tuned-base"):
        scores = [float(row[column]) for row in written]
        assert scores == pytest.approx(expected[column].tolist(), abs=0.01)
    assert "tfidf-nb" not in written[0]
    assert list(written[0])[:5] == ["id", "sentence", "title", "filer3", "filler"]

    grid = tab.get_by_test_id("stDataFrame")
    third_row = {"x": 32, "y": 35 * 3.5}  # it is the second item's
    grid.hover(position=third_row)
    grid.click(position=third_row, delay=100)
    expect(page.get_by_role("textbox").first).to_have_value(re.compile("Cover pot 1 "))


def test_columns_are_asked_about_and_can_be_changed_and_an_old_encoding_is_shown(
    server, page, tmp_path
):
    file = tmp_path / "steps.csv"
    file.write_text("sentence,target,word,Titel\nWhip the ___.,crème,moon,Soufflé\n", "cp1252")
    page.goto(server.start().url)
    page.get_by_role("tab", name="A file").click()
    tab = page.get_by_role("tabpanel")
    expect(tab.get_by_role("button", name="Upload", exact=True)).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    tab.locator("input[type=file]").set_input_files(file)
    expect(tab).to_contain_text("“target” and “word” could each be the filler.")
    expect(tab.get_by_role("button", name="Score 1 item")).to_have_count(0)
    expect(tab.get_by_role("combobox", name="Role of column 4")).to_be_visible()
    expect(tab).not_to_contain_text("→")

    tab.get_by_role("button", name="Choose").first.click()
    expect(tab).to_contain_text("read as Windows-1252, which gives “crème”, “Soufflé”")
    expect(tab).to_contain_text("not used: “word”, “Titel”")
    tab.get_by_role("combobox", name="Role of column 4").click()
    page.get_by_role("option", name="title", exact=True).click()
    expect(tab).to_contain_text("not used: “word”.")
    expect(tab).to_contain_text("→ title")
    expect(tab.get_by_role("button", name="Score 1 item")).to_be_visible()
