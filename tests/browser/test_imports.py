"""Files going into a study through their previews, and a whole study out and in again."""

import httpx
from playwright.sync_api import expect

import clozeplaus
from clozeplaus.items import make_item
from clozeplaus.studies import data, manage, model_choice
from clozeplaus.studies.transfer import ratings
from clozeplaus.ui.studies.transfer import AT_ONCE_UP_TO
from tests.browser.leading import button, choose, tab

ITEMS = """id,Satz,filler1,filer2,list
tea,Pour the watr over the ___.,leaves,cup,A
rude,Drop this ___.,item,line,B
"""
CORRECTED = "id,sentence,fillers\ntea,Pour the water over the ___.,leaves|cup\n"


def upload(within, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    within.locator("input[type=file]").last.set_input_files(file)


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_files_in_and_out(server, page):
    def press(name):
        page.get_by_role("button", name=name).click()

    manage.create("Pilot")
    model_choice.choose(manage.find("Pilot"), ["tfidf-nb"])
    page.goto(f"{server.start().url}/studies")
    upload(page, "items.csv", ITEMS.encode())
    sees(page, "It has no column “sentence”")
    choose(page, "Role of column 2", "sentence")
    sees(page, "These columns are not used: “filer2”, “list”")
    choose(page, "Role of column 4", "a filler")
    sees(page, "These columns are not used: “list”")
    choose(page, "Items to leave out", "rude: Drop this ______. item, line")
    page.keyboard.press("Escape")
    sees(page, "Items added: 1. Left out by you: 1.")
    assert not data.load(manage.find("Pilot")).items
    press("Add 1 item")
    sees(page, "2 fillers of 1 item")

    page.get_by_role("tab", name="Export and import").click()
    sees(page, "Import ratings")
    ratings.add(manage.find("Pilot"), b"rater,item,filler,rating\nAnn,tea,leaves,2\n")
    upload(page, "survey.csv", b"Name,Q1,cup\nAnn,5 - very plausible,NA\nBob,4,1\n")
    sees(page, "These columns are not used: “Q1”")
    page.get_by_text("Columns, and how they are read").click()
    choose(page, "Role of column 2", "tea:leaves")
    sees(page, "Ratings added: 2. Replaced: 1. Empty or NA, passed over: 1. New raters: 1.")
    press("Import ratings")
    expect(page.get_by_text("What this will do")).to_have_count(0)

    page.get_by_role("tab", name="Items").click()
    page.get_by_text("Add items", exact=True).click()
    upload(page, "items.csv", CORRECTED.encode())
    sees(page, "Corrected, keeping their ratings: 1.")
    press("Change 1 item")
    expect(page.get_by_text("What this will do")).to_have_count(0)

    page.get_by_role("tab", name="Export and import").click()
    with page.expect_download() as download:
        press("The whole study")
    press("New study")
    page.get_by_text("Or restore a study from its file").click()
    upload(page.get_by_role("dialog"), "Pilot.study", download.value.path().read_bytes())
    page.get_by_label("Name of the restored study").fill("Copy")
    page.keyboard.press("Tab")
    sees(page, "Items: 1. Raters: 2. Ratings: 3.")
    press("Restore study")
    sees(page, "Study restored.")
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
    sees(page, "Save the .csv file")
    address = page.get_by_role("link", name="Save the .csv file").get_attribute("href")
    assert httpx.get(address, trust_env=False).text.count("\n") == 1 + 21 * len(keys)
    through_a_proxy = {"X-Forwarded-For": "127.0.0.2"}
    assert httpx.get(address, headers=through_a_proxy, trust_env=False).status_code == 403


PAIRS = [
    ("The cook is peeling the potato.", "The potato is peeling the cook."),
    ("She drank the tea.", "She drank the brick."),
    ("A dog chased the ball.", "A dog chased the opinion."),
    ("He wiped the table with a cloth.", "He wiped the table with a moon."),
    ("The pilot flew the plane.", "The pilot flew the carpet."),
    ("They baked some bread.", "They baked some thunder."),
]
# By pair, the ratings of its two sentences. They are made up, and the last pair goes the wrong way.
RATINGS = [(7, 1), (6, 2), (7, 3), (6, 1), (5, 4), (3, 4)]
SENTENCES = [
    (number, condition, sentence, rating)
    for number, (pair, given) in enumerate(zip(PAIRS, RATINGS, strict=True), 1)
    for condition, sentence, rating in zip(("Plausible", "Implausible"), pair, given, strict=True)
]
WITH_RATERS = "WorkerId,Score,Plausibility,ItemNum,Sentence\n" + "".join(
    f"w{rater},{max(rating - (rater == number % 3), 1)},{condition},{number},{sentence}\n"
    for number, condition, sentence, rating in SENTENCES
    for rater in range(3)
)
WITH_MEANS = "Sentence,Plausibility,Score,ItemNum\n" + "".join(
    f"{sentence},{condition},{max(rating - 0.3, 1.2):.1f},{number}\n"
    for number, condition, sentence, rating in SENTENCES
)


def test_published_norms_go_from_upload_to_latex(server, page):
    url = server.start().url
    for name, norms, action in (
        ("Events", WITH_RATERS, "Add 6 items and import 36 ratings"),
        ("Means", WITH_MEANS, "Add 6 items"),
    ):
        model_choice.choose(manage.create(name), ["tfidf-nb"])
        page.goto(f"{url}/studies?study={name}")
        upload(page, "norms.csv", norms.encode())
        sees(page, "It holds pairs of whole sentences")
        button(page, "Choose").click()
        sees(page, "The file is on the scale 1–7, which becomes the study’s.")
        button(page, action).click()
        sees(page, "12 fillers of 6 items")

        page.get_by_role("link", name="See which model agrees").click()
        expect(page.locator("tr", has_text="tfidf-nb").first).to_be_visible()
        sees(page, "5 of 6")
        tab(page, "For a paper")
        with page.expect_download() as download:
            page.get_by_role("button", name="Tables (LaTeX)").click()
        latex = download.value.path().read_text()
        spearman = clozeplaus.open_study(name).report()["models"]["tfidf-nb"]["spearman"]
        assert f"{abs(spearman):.2f}".lstrip("0") in latex.partition("tfidf-nb")[2].splitlines()[0]
