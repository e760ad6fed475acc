import re
from dataclasses import replace
from itertools import product
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr

from clozeplaus import scoring
from clozeplaus.report.tables import number
from clozeplaus.studies import data, manage, model_choice
from tests.browser.leading import AT_REST, button, choose
from tests.report import study
from tests.report.study import AWKWARD, FILLERS, RATERS, RATINGS, SCORES

FOODS = ("potato", "apple", "pear", "onion", "carrot", "orange")


@pytest.fixture
def app(server, tmp_path):
    """Offline and without checkpoints, because these tests store their own scores."""
    return server.start(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "no checkpoints"))


def scored():
    own = {name: np.roll(SCORES["poor"], at) for at, name in enumerate(scoring.versions(), 1)}
    return own | SCORES


def finding(ratings):
    value = spearmanr(SCORES["good"], ratings.mean(axis=0)).statistic
    return f"good agrees best with these raters (Spearman {number(value)} on 36 fillers)."


def test_from_an_empty_page_to_a_newcomers_first_item(app, page):
    page.goto(f"{app.url}/compare")
    expect(page.get_by_role("button", name="See an example")).to_be_visible()
    page.get_by_role("button", name="Set up a study").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()

    study.create("default", given=[[1, 2, 5]], scores=scored())
    page.goto(f"{app.url}/compare")
    expect(page.locator(".cp-answer")).to_contain_text("Rate 4 more")
    expect(page.locator(".textpoint", has_text="=<img src=x")).to_be_visible()
    page.get_by_text("Blind ratings only").click()
    expect(page.locator(".cp-answer")).to_contain_text("No rating passes these filters")

    study.create("words", given=[], scores=scored(), own_word=True)
    study.rate_in_person("Anna", RATINGS[0], "words", word="flour")
    page.goto(f"{app.url}/compare?study=words")
    page.get_by_role("tab", name="Own words").click()
    expect(page.locator("tr", has_text="flour")).to_contain_text("100% (1 of 1)")
    page.get_by_role("button", name="Make it a filler").click()
    expect(page.locator("tr", has_text="flour")).to_contain_text("yes")
    assert next(iter(data.load(manage.find("words")).items.values())).fillers == (*FILLERS, "flour")


def test_the_page_follows_new_ratings_and_keeps_its_readers_place(app, page):
    study.create(given=[], scores=scored())
    page.goto(f"{app.url}/compare?study=pilot")
    page.get_by_role("tab", name="Disagreements").click()
    expect(page.locator(".cp-case").first).to_be_visible()
    choose(page, "Model", "poor")
    expect(page.locator(".cp-case").first).to_contain_text("poor gives")
    expect(page.get_by_role("tab", name="People")).to_have_count(0)

    study.rate_in_person("Anna", RATINGS[0])
    expect(page.get_by_text("36 ratings by 1 rater")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_role("tab", name="People")).to_be_visible()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Disagreements")
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    current = page.get_by_test_id("stPagination").locator("[aria-current]")
    expect(current).to_have_text("2")
    page.evaluate(AT_REST)
    top = page.locator(".cp-case").first.bounding_box()["y"]

    study.rate_in_person("Ben", RATINGS[1])
    expect(page.get_by_text("72 ratings by 2 raters")).to_be_visible()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Disagreements")
    expect(page.locator(".cp-case").first).to_contain_text(re.compile("poor gives .* 2 raters"))
    expect(current).to_have_text("2")
    page.evaluate(AT_REST)
    assert page.locator(".cp-case").first.bounding_box()["y"] == pytest.approx(top, abs=100)


def test_norms_go_from_their_file_to_a_latex_table(app, page):
    lines = ["WorkerId,Score,Plausibility,ItemNum,Sentence"]
    for rater, (at, food) in product(range(3), enumerate(FOODS)):
        lines.append(f"w{rater},{7 - rater},Plausible,{at},The cook peels the {food}.")
        lines.append(f"w{rater},{1 + at % 2},Implausible,{at},The {food} peels the cook.")
    model_choice.choose(manage.create("norms"), ["ngram-linear"])
    page.goto(f"{app.url}/studies")
    file = {"name": "norms.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}
    page.locator("input[type=file]").last.set_input_files(file)
    page.get_by_role("button", name="Choose", exact=True).first.click()
    page.get_by_role("button", name="Add 6 items").click()
    expect(page.get_by_text("What this will do")).to_have_count(0)
    page.get_by_role("link", name="Compare").first.click()
    expect(page.locator(".cp-table").first).to_contain_text("ngram-linear")
    page.get_by_role("tab", name="Models").click()
    expect(page.get_by_text("rated higher in 6 of 6 pairs")).to_be_visible()
    page.get_by_role("tab", name="Groups").click()
    expect(page.get_by_text(re.compile(r"is 4\.50 .* paired within 6 items"))).to_be_visible()
    page.get_by_role("tab", name="For a paper").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Tables (LaTeX)").click()
    assert all(part in started.value.path().read_text() for part in ("Pair accuracy", "4.50"))


def test_a_model_is_learnt_joins_the_comparison_and_opens_on_score(server, page):
    study.create(scores={}, items=[replace(one, fillers=FOODS[:3]) for one in study.ITEMS])
    model_choice.choose(manage.find("pilot"), ["ngram-linear"])
    page.goto(f"{server.start().url}/compare")
    page.get_by_role("tab", name="Learn").click()
    name, learn = page.get_by_label("Name of the new model"), button(page, "Learn from this study")
    name.fill("ngram-nb")
    learn.click()
    expect(page.get_by_role("alert").filter(has_text="ngram-nb")).to_be_visible()
    name.fill("ours")
    learn.click()
    expect(page.get_by_text("that it had not learnt from")).to_be_visible(timeout=180_000)
    expect(page.get_by_text("the scores of ours are out of fold")).to_be_visible()
    expect(page.locator(".ytick", has_text="ours")).to_be_visible()
    with page.expect_download() as started:
        button(page, "Download the model").click()
    assert "ours.json" in ZipFile(started.value.path()).namelist()
    button(page, "Try it on Score").click()
    expect(page).to_have_url(re.compile("model=ours"))


def test_a_lead_filters_explores_and_sends_the_report(app, page, new_page, tmp_path):
    study.create(scores=scored())
    study.create("newer", given=[], scores=scored())
    page.goto(f"{app.url}/compare?study=deleted")
    expect(page.get_by_text("There is no study “deleted”")).to_be_visible()
    expect(page.locator(".cp-answer")).to_have_count(0)
    page.goto(f"{app.url}/studies?study=pilot")
    expect(page.get_by_role("tab", name="Items")).to_be_visible()
    page.get_by_role("link", name="Compare").first.click()
    answer = page.locator(".cp-answer")
    expect(answer).to_contain_text(finding(RATINGS))
    expect(page.locator(".ytick", has_text="people")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(1)

    table = page.locator(".cp-table").first
    expect(table).to_contain_text("tuned-base")
    expect(table).not_to_contain_text("ngram-nb")
    page.get_by_text("Baselines", exact=True).click()
    expect(table).to_contain_text("ngram-nb")

    for tab, words in [
        ("Gold", "The gold scores agree"),
        ("People", "Model minus human is"),
        ("Groups", "The mean rating of"),
        ("For a paper", "We analysed 108 ratings"),
    ]:
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(words).first).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Main chart (SVG)").click()
    assert ">people<" in started.value.path().read_text()

    page.get_by_role("tab", name="Disagreements").click()
    case = page.locator(".cp-case").first
    expect(case).to_contain_text(f"Step 0: add <i>the</i> {AWKWARD}.")
    link = case.get_by_role("link", name="Open in Score").get_attribute("href")
    assert parse_qs(urlsplit(link).query)["filler"] == list(FILLERS)

    page.get_by_role("button", name="Open item").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Adjudicate")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("button", name="Filters").click()
    choose(page, "Raters", RATERS[0], RATERS[2])
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(answer).to_contain_text(finding(RATINGS[[0, 2]]))
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Disagreements")

    files = {}
    for label in ("Report (HTML)", "Ratings and scores (CSV)"):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        files[label] = tmp_path / started.value.suggested_filename
        started.value.save_as(files[label])
    assert len(files["Ratings and scores (CSV)"].read_text().splitlines()) == 37

    reader, requests = new_page(offline=True), []
    reader.on("request", lambda request: requests.append(request.url.partition(":")[0]))
    reader.goto(files["Report (HTML)"].as_uri())
    expect(reader.locator(".cp-answer")).to_contain_text(finding(RATINGS[[0, 2]]))
    expect(reader.locator(".js-plotly-plot:has(.xtick)")).to_have_count(4)
    expect(reader.locator("mark").first).to_have_text(AWKWARD)
    assert set(requests) <= {"file", "data"}
    assert "Anna" not in reader.locator("body").inner_html()
    assert [one.evaluate("window.hit") for one in (page, reader)] == [None, None]
