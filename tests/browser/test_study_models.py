"""A lead brings their own models to a study."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr

import clozeplaus
from clozeplaus.items import make_item
from clozeplaus.models import fitted
from clozeplaus.report.tables import number
from clozeplaus.store import studies
from clozeplaus.studies import manage, model_choice, scoring_jobs
from tests.browser.leading import choose, tab
from tests.store import making
from tests.store.making import STUDY, pilot

GPT2 = "surprisal:openai-community/gpt2"
THINGS = ("pot", "pan", "bowl", "jar", "cake", "box", "bed", "car")
ITEMS = [make_item(f"Cover the {one} with a ___.", making.FILLERS, id=one) for one in THINGS]


def rated_study():
    """Returns each filler's mean rating. The two raters are simulated."""
    manage.create(STUDY, raters_per_item=2)
    manage.add_items(pilot(), ITEMS)
    model_choice.choose(manage.find(STUDY), ["tfidf-nb"])
    noise = np.random.default_rng(0)
    usual = dict(zip(making.FILLERS, (4, 3, 2), strict=True))
    for name in ("first", "second"):
        making.rate(
            making.rater(name), value=lambda turn: usual[turn.filler] + int(noise.integers(-1, 2))
        )
    ratings = clozeplaus.open_study(STUDY).ratings()
    means = ratings.groupby(["item", "filler"])["rating"].mean()
    return [means[item.id, filler] for item in ITEMS for filler in item.fillers]


def test_uploaded_scores_and_gpt2_stand_beside_the_raters(server, page, cli, tmp_path, home):
    means = rated_study()
    study = clozeplaus.open_study(STUDY)
    before, progress = study.report(), cli("study", "list").stdout
    losses = -np.array(means) * 40 + np.random.default_rng(1).normal(0, 30, len(means))
    keys = [f"{item.id},{filler}" for item in ITEMS for filler in item.fillers]
    rows = [f"{key},{loss}" for key, loss in zip(keys, losses, strict=True)]
    (tmp_path / "my_model.csv").write_text("\n".join(["item,filler,loss", *rows, "urn,lid,1"]))

    page.goto(f"{server.start().url}/studies")
    page.get_by_role("tab", name="Models").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "my_model.csv")
    expect(page.get_by_role("alert")).to_contain_text("no column “score”")
    choose(page, "Role of column 3", "score")
    expect(page.get_by_text("my_model covers 24 of the study’s 24 fillers")).to_be_visible()
    expect(page.get_by_text("Row 26: The study has no item “urn”.")).to_be_visible()
    page.get_by_text("Lower is better").click()
    page.get_by_role("button", name="Add scores").click()
    expect(page.get_by_text("Scores added.")).to_be_visible()

    name = page.get_by_role("textbox", name="Add a model by name")
    name.fill("chat:judge")
    page.get_by_role("button", name="Save models").click()
    expect(page.get_by_text("Nothing was saved.")).to_be_visible()
    assert model_choice.chosen(manage.find(STUDY)) == ["tfidf-nb"]

    # Another process's claim holds the scoring back until the dialog is open.
    study_id = manage.find(STUDY).id
    assert studies.claim_scoring(study_id, 600)
    name.fill(GPT2)
    page.get_by_role("button", name="Save models").click()
    page.get_by_role("button", name="Pause scoring").click()
    expect(page.get_by_text("Scoring is paused. Items left to score: 8.")).to_be_visible()
    page.get_by_role("button", name="Resume scoring").click()
    page.get_by_role("tab", name="Settings").click()
    page.get_by_role("button", name="Delete this study").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    studies.renew_scoring(study_id, 0)
    ended = page.locator(".st-key-scoring-ended")
    expect(ended).to_be_visible(timeout=300_000)
    page.wait_for_timeout(1500)  # several turns of the timer that presses the button
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(ended).to_have_count(0)
    assert scoring_jobs.unscored(manage.find(STUDY)) == 0

    records = [{"sentence": item.sentence, "fillers": item.fillers} for item in ITEMS]
    bits = clozeplaus.score_many(records, [GPT2], progress=False)[f"{GPT2}_raw"]
    page.goto(f"{server.url}/compare")
    tab(page, "Models")
    after = study.report()
    for model, lower_is_better in (("my_model", losses), (GPT2, bits)):
        expected = spearmanr(-lower_is_better, means).statistic
        assert abs(after["models"][model]["spearman"] - expected) < 1e-9
        row = page.locator("tr", has_text=model).first
        expect(row).to_contain_text(number(expected))
    assert after["alpha"] == before["alpha"]
    assert cli("study", "list").stdout == progress

    scores = study.scores()
    (home / "models").mkdir(exist_ok=True)
    shutil.copy(fitted.SHIPPED / "tfidf-chars-nb.json", home / "models" / "tfidf-nb.json")
    page.reload()
    out_of_date = page.get_by_text("The stored scores of tfidf-nb are out of date")
    expect(out_of_date).to_be_visible()
    with pytest.warns(UserWarning, match="out of date"):
        assert study.scores().equals(scores)
    page.get_by_role("button", name="Score again").click()
    page.get_by_role("button", name="Replace the scores").click()
    expect(out_of_date).to_have_count(0)
    page.reload()
    page.get_by_text("Baselines", exact=True).click()  # it is there once tfidf-nb has scored again
    tab(page, "Models")
    expect(page.locator("tr", has_text="tfidf-nb").first).to_be_visible()
    assert not study.scores()["version"].equals(scores["version"])
