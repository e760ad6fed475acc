"""Files going into a study through their previews, and a whole study out and in again."""

import httpx
from playwright.sync_api import expect

from clozeplaus.items import make_item
from clozeplaus.studies import data, manage, model_choice
from clozeplaus.studies.transfer import ratings
from clozeplaus.ui.studies.transfer import AT_ONCE_UP_TO
from tests.browser.leading import choose

ITEMS = """id,Satz,filler1,filer2,list
tea,Pour the watr over the ___.,leaves,cup,A
rude,Drop this ___.,item,line,B
"""
CORRECTED = "id,sentence,fillers\ntea,Pour the water over the ___.,leaves|cup\n"


def test_files_in_and_out(server, page):
    def upload(name, content, within=page):
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        within.locator("input[type=file]").last.set_input_files(file)

    def press(name):
        page.get_by_role("button", name=name).click()

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible()

    manage.create("Pilot")
    model_choice.choose(manage.find("Pilot"), ["tfidf-nb"])
    page.goto(f"{server.start().url}/studies")
    upload("items.csv", ITEMS.encode())
    sees("It has no column “sentence”")
    choose(page, "Role of column 2", "sentence")
    sees("These columns are not used: “filer2”, “list”")
    choose(page, "Role of column 4", "a filler")
    sees("These columns are not used: “list”")
    choose(page, "Items to leave out", "rude: Drop this ______.")
    page.keyboard.press("Escape")
    sees("Items added: 1. Left out by you: 1.")
    assert not data.load(manage.find("Pilot")).items
    press("Add 1 item")
    sees("2 fillers of 1 item")

    page.get_by_role("tab", name="Export and import").click()
    sees("Import ratings")
    ratings.add(manage.find("Pilot"), b"rater,item,filler,rating\nAnn,tea,leaves,2\n")
    upload("survey.csv", b"Name,Q1,cup\nAnn,5 - very plausible,NA\nBob,4,1\n")
    sees("These columns are not used: “Q1”")
    page.get_by_text("Columns, and how they are read").click()
    choose(page, "Role of column 2", "tea:leaves")
    sees("Ratings added: 2. Replaced: 1. Empty or NA, passed over: 1. New raters: 1.")
    press("Import ratings")
    expect(page.get_by_text("What this will do")).to_have_count(0)

    page.get_by_role("tab", name="Items").click()
    page.get_by_text("Add items", exact=True).click()
    upload("items.csv", CORRECTED.encode())
    sees("Corrected, keeping their ratings: 1.")
    press("Change 1 item")
    expect(page.get_by_text("What this will do")).to_have_count(0)

    page.get_by_role("tab", name="Export and import").click()
    with page.expect_download() as download:
        press("The whole study")
    press("New study")
    page.get_by_text("Or restore a study from its file").click()
    upload("Pilot.study", download.value.path().read_bytes(), page.get_by_role("dialog"))
    page.get_by_label("Name of the restored study").fill("Copy")
    page.keyboard.press("Tab")
    sees("Items: 1. Raters: 2. Ratings: 3.")
    press("Restore study")
    sees("Study restored.")
    copy = data.load(manage.find("Copy"))
    [item] = copy.items.values()
    assert (item.sentence, item.columns) == ("Pour the water over the ______.", (("list", "A"),))
    assert copy.ratings["rating"].tolist() == [5, 4, 1]

    many = [f"Add ___ {n}." for n in range(AT_ONCE_UP_TO // 200)]
    fillers = list("abcdefghij")
    manage.create("Large")
    model_choice.choose(manage.find("Large"), ["tfidf-nb"])
    manage.add_items(manage.find("Large"), [make_item(text, fillers) for text in many])
    keys = [f"{n}_{at}" for n in range(1, len(many) + 1) for at in range(1, 11)]
    rows = [["rater", *keys], *([f"R{n}", *"3" * len(keys)] for n in range(21))]
    ratings.add(manage.find("Large"), "\n".join(map(",".join, rows)).encode())
    page.goto(f"{server.url}/studies?study=Large")
    page.get_by_role("tab", name="Export and import").click()
    page.get_by_role("button", name="CSV").filter(visible=True).click()
    sees("Save the .csv file")
    address = page.get_by_role("link", name="Save the .csv file").get_attribute("href")
    assert httpx.get(address, trust_env=False).text.count("\n") == 1 + 21 * len(keys)
    through_a_proxy = {"X-Forwarded-For": "127.0.0.2"}
    assert httpx.get(address, headers=through_a_proxy, trust_env=False).status_code == 403
