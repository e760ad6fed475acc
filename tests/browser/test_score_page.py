"""The main job in Chromium, on the real light line-up."""

import csv

from playwright.sync_api import expect
from scipy.stats import spearmanr

import clozeplaus

STEP = "Beat the eggs. Pour the batter into a greased [MASK]. Bake for an hour."
RATINGS = {"loaf tin": 5, "bowl": 4, "bicycle": 2, "dish": 3, "xqzvt": 1}


def submit(page, text, fillers):
    page.get_by_role("textbox", name="Instruction with one blank").fill(text)
    page.get_by_role("textbox", name="Fillers").fill(fillers)
    page.get_by_role("button", name="Score", exact=True).click()


def rate(page, number, rating):
    scale = page.get_by_role("radiogroup", name=f"Rating of filler {number}")
    scale.get_by_text(str(rating)).click()


def test_paste_score_rate_restart_and_compare(server, page):
    page.goto(server.start().url)
    expect(page.locator(".cp-row").first).to_contain_text("into a greased loaf pan")
    submit(page, STEP, ", ".join(RATINGS))
    result = clozeplaus.score(STEP, RATINGS)
    expect(page.locator(".cp-row mark")).to_have_text([one.text for one in result.ranked()])
    expect(page.locator(".cp-row").last).to_contain_text("IMPLAUSIBLE")

    page.get_by_role("button", name="Save ratings").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing is rated yet")
    page.get_by_role("textbox", name="Your name").fill("rater 1")
    rate(page, 1, 1)
    page.get_by_role("button", name="Save ratings").click()
    expect(page.get_by_text("Saved 1 rating by rater 1")).to_be_visible()
    for number, rating in enumerate(RATINGS.values(), 1):
        rate(page, number, rating)
    page.get_by_role("button", name="Save ratings").click()
    expect(page.get_by_text("Saved 5 ratings by rater 1")).to_be_visible()

    server.restart()
    page.goto(f"{server.url}/compare")
    for name in ("ensemble", "ngram-linear"):
        scores = [filler.models[name].score for filler in result.fillers]
        rho = spearmanr(scores, list(RATINGS.values())).statistic
        expect(page.get_by_role("row").filter(has_text=name).first).to_contain_text(f"{rho:.2f}")


def test_links_alternatives_bad_input_and_files(server, page, tmp_path):
    page.goto(server.start().url)
    expect(page.locator(".cp-row")).to_have_count(5)
    submit(page, "Brush your ___ twice a day.", "volcano")
    page.get_by_role("button", name="teeth").click()
    expect(page.locator(".cp-row mark")).to_have_text(["teeth", "volcano"])
    page.goto(page.url)
    expect(page.locator(".cp-row mark")).to_have_text(["teeth", "volcano"])
    expect(page.get_by_label("Title", exact=True)).to_have_value("")

    submit(page, "Two ___ gaps ___.", "a")
    expect(page.get_by_role("alert")).to_contain_text("The text has 2 blanks")
    expect(page.get_by_role("textbox", name="Instruction with")).to_have_value("Two ___ gaps ___.")

    odd = ["**$8-$15**", "<s>x</s>", ":red[😀]", "![a](b)"]
    submit(page, "It costs $5 <b>or</b> _more_ ___ $.", "\n".join(odd))
    for filler in odd:
        expect(page.locator(".cp-text", has_text=filler)).to_have_text(
            f"It costs $5 <b>or</b> _more_ {filler} $."
        )
        expect(page.locator(".ytick", has_text=filler)).to_have_count(1)

    page.get_by_role("combobox", name="Start from an example").fill("Brew Green")
    page.keyboard.press("Enter")
    expect(page.locator(".cp-row").first).to_contain_text("steep for two minutes")
    page.get_by_role("switch", name="Show how much the context", disabled=False).press("Space")
    expect(page.locator(".legendtext", has_text="Sentence only")).to_be_visible()

    (tmp_path / "items.csv").write_text(
        "sentence;filler 1;filler 2\nDrink a cup of ___.;tea;xqzvt\n"
    )
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "items.csv")
    page.get_by_role("button", name="Score 1 item").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download results (.csv)").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["filler"]: row["verdict"] for row in rows} == {
        "tea": "PLAUSIBLE",
        "xqzvt": "IMPLAUSIBLE",
    }


def test_the_models_page_works_without_data_or_weights(server, page, tmp_path):
    server.start(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    page.goto(f"{server.url}/models")
    expect(page.locator(".ytick", has_text="Default ensemble · dev")).to_be_visible()
    expect(page.locator(".ytick", has_text="X-PuDu")).to_contain_text("test")
    page.get_by_role("button", name="Download (up to 1,420 MB)").click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot download FacebookAI/roberta-large")
    page.get_by_role("tab", name="The paper’s tables").click()
    expect(page.get_by_text("Table 2: context")).to_be_visible()
    page.get_by_role("tab", name="CLAIRE").click()
    expect(page.get_by_role("button", name="Fetch CLAIRE")).to_be_visible()

    page.goto(server.url)
    expect(page.get_by_text("tuned-base could not answer")).to_be_visible()
    expect(page.get_by_text("The ensemble used")).to_contain_text("ngram-linear")
