"""How soon the Compare page is ready in Chromium: python -m benchmarks.compare_page

Ratings and stored scores are simulated, in a temporary data folder. A visit is timed from the
request until the chart is drawn and the downloads are offered. Each visit is a new session,
which computes every figure again. The server is kept offline, so it downloads no model.
The medians are taken after it has finished loading the models in the background.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from clozeplaus import scoring
from clozeplaus.items import KINDS, Item
from clozeplaus.store import items as stored_items
from clozeplaus.store import raters, ratings, scores
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.ratings import NewRating, Origin
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import manage
from tests.servers import Server, launch_chromium

SIZES = (10_000, 100_000)
FILLERS, RATERS_PER_ITEM, RATERS, MODELS = 5, 4, 40, 8
VISITS = 5

_READY = """() => document.querySelectorAll('.js-plotly-plot:has(.xtick)').length == 1
    && document.querySelector('[data-testid=stDownloadButton]')"""
_LOADED = ".cp-headline"  # Score answers once the models have loaded, or failed to


def simulate(name: str, size: int) -> None:
    random = np.random.default_rng(0)
    fillers = tuple(f"filler {place}" for place in range(FILLERS))
    items = [
        Item(f"Step {n}: put the ______ in its place.", fillers, id=str(n), kind=KINDS[n % 4])
        for n in range(size // (FILLERS * RATERS_PER_ITEM))
    ]
    study = manage.create(name, raters_per_item=RATERS_PER_ITEM, simulated=True)
    manage.add_items(study, items)
    # Under the line-up's own versions, so that the page finds nothing left to score.
    versions = scoring.versions()
    versions |= {f"simulated-{n}": "0" for n in range(MODELS - len(versions))}
    given: list[list[NewRating]] = [[] for _ in range(RATERS)]
    scored = []
    for stored in stored_items.of_study(study.id):
        chosen = random.choice(RATERS, RATERS_PER_ITEM, replace=False)
        for filler_id in stored.filler_ids:
            truth = random.uniform(1, 5)
            for rater in chosen:
                value = min(max(round(random.normal(truth)), 1), 5)
                given[rater].append(NewRating(filler_id, value, origin=Origin.SIMULATED))
            for rank, (model, version) in enumerate(versions.items()):
                score = 3 + 2 * float(np.tanh(random.normal(truth - 3, 1 + rank / 3) / 2))
                scored.append(NewScore(filler_id, model, version, score, score))
    with study_transaction(study.id) as (connection, _):
        for number, own in enumerate(given):
            ratings.write(connection, raters.enrol(connection, study.id, f"r{number}"), own)
        scores.write(connection, scored)


def visit(page: Page, url: str) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function(_READY, timeout=60_000, polling=20)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ.update(
            CLOZEPLAUS_HOME=folder, CLOZEPLAUS_DATABASE_URL="", CLOZEPLAUS_PASSWORD=""
        )
        for size in SIZES:
            simulate(str(size), size)
        browser = launch_chromium(playwright) or sys.exit("This benchmark needs Chromium.")
        server = Server(Path(folder, "server.log")).start(HF_HUB_OFFLINE="1")
        try:
            page = browser.new_page()
            first = visit(page, f"{server.url}/compare?study={SIZES[0]}")
            print(f"{SIZES[0]:,} ratings, new server and empty browser cache: {first:.2f} s")
            page.goto(server.url)
            page.locator(_LOADED).first.wait_for(timeout=300_000)
            for size in SIZES:
                times = [visit(page, f"{server.url}/compare?study={size}") for _ in range(VISITS)]
                print(
                    f"{size:,} ratings: median {statistics.median(times):.2f} s of {VISITS} visits"
                )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
