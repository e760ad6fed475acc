"""The Models page on a machine with no weights, no network and no data."""

import re
import shutil

from playwright.sync_api import expect

from clozeplaus.evaluation import paper
from clozeplaus.models import fitted
from tests import tiny

CUT_OFF = """[...document.querySelectorAll('.stMain *')].filter(one => one instanceof HTMLElement
    && one.checkVisibility() && one.innerText && one.clientWidth > 1
    && one.scrollWidth > one.clientWidth + 1).map(one => one.innerText.slice(0, 40))"""


def test_the_models_page_shows_only_what_holds_for_this_machine(server, page, home, tmp_path):
    def row(name):
        return page.locator(f".st-key-model-{name}")

    server.start(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    page.goto(f"{server.url}/models")
    expect(page.get_by_text("SemEval-2022 Task 7")).to_contain_text("Hu, Chanumolu")
    dev, test = page.locator(".st-key-dev-split"), page.locator(".st-key-test-split")
    expect(test.locator(".ytick").last).to_contain_text("X-PuDu")
    expect(page.get_by_text("On the shared task’s test split")).to_contain_text(
        f"{paper.OURS_ON_TEST.accuracy:.1%}"
    )
    page.get_by_text("On the dev split, beside the paper").click()
    expect(dev.locator(".ytick").last).to_contain_text("Ours")
    expect(dev).not_to_contain_text("X-PuDu")
    row("tuned-large").get_by_role("button", name="Download now").click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot download FacebookAI/roberta-large")
    assert page.evaluate(CUT_OFF) == []

    page.get_by_role("tab", name="The CLAIRE data").click()
    expect(page.get_by_role("button", name="Fetch CLAIRE")).to_be_visible()
    page.get_by_role("tab", name="Replicating the paper").click()
    expect(page.get_by_text("Other scores in the paper")).to_be_visible()
    page.get_by_text("The paper’s systems, to use or fit").click()
    expect(row("xlnet-nb")).to_contain_text("never been run on its real weights")
    expect(row("tfidf-nb")).to_contain_text("% on dev")
    expect(page.locator(".stMain")).not_to_contain_text("hub answered")
    assert page.evaluate(CUT_OFF) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert max(one.bounding_box()["height"] for one in page.get_by_role("row").all()) < 50
    page.set_viewport_size({"width": 1280, "height": 900})

    fitted.own_folder().mkdir(parents=True)
    shutil.copy(fitted.SHIPPED / "tfidf-nb.json", fitted.own_folder())
    tiny.write_split(home / "claire", "dev", tiny.labelled(30, seed=2))
    page.reload()
    for name in ("tfidf-nb", "ensemble"):
        expect(row(name)).to_contain_text("no shipped figures apply")
        expect(row(name)).not_to_contain_text("% on dev")
    expect(page.get_by_text("The default ensemble has changed here")).to_be_visible()
    row("tfidf-nb").get_by_role("button", name="Measure on dev").click()
    expect(row("tfidf-nb")).to_contain_text("measured on this machine")
    expect(row("tfidf-nb")).to_contain_text("% on dev")

    page.get_by_role("tab", name="The CLAIRE data").click()
    expect(page.get_by_role("link", name="Score it")).to_have_count(10)
    page.get_by_role("tab", name="Choose a model").click()
    row("tfidf-nb").get_by_role("button", name="Use this model").click()
    expect(page).to_have_url(re.compile(r"/\?.*model=tfidf-nb"))
    expect(page.get_by_role("textbox").first).to_be_visible()
