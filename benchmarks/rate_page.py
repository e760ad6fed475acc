"""From key press to the next filler on screen: python -m benchmarks.rate_page alone|crowd

The page's own clock runs from the key event's time stamp until the frame that shows another
filler has been painted. Raters are simulated, and the server and the browser share the machine.
"""

import random
import sys
import time

from playwright.sync_api import Browser, Page

from benchmarks.compare_page import RATERS_PER_ITEM, simulate
from benchmarks.scratch import app_and_browser, new_study, open_card, spread
from clozeplaus.studies import manage
from tests.browser.rating import READING_MS
from tests.browser.score_page import submit
from tests.servers import Server

PRESSES_ALONE = 50
RATERS, SCORERS, CROWD_SECONDS = 20, 2, 30
SECONDS_A_FILLER = 2.0
FILLERS = "the dough, the batter, the tray, the oven, the bicycle"

_STOPWATCH = """(sentence) => {
    window.times = [];
    let text = sentence.textContent;
    addEventListener("keydown", (event) => { window.pressed ??= event.timeStamp; }, true);
    new MutationObserver(() => {
        if (sentence.textContent === text) return;
        text = sentence.textContent;
        requestAnimationFrame(() => setTimeout(() => {
            times.push(performance.now() - pressed);
            window.pressed = undefined;
        }));
    }).observe(sentence, { childList: true, subtree: true });
}"""
_IDLE = "window.pressed === undefined"


def timed_card(page: Page, server: Server, study: str, rater: str) -> Page:
    open_card(page, server, study, rater)
    page.locator("#sentence").evaluate(_STOPWATCH)
    return page


def report(label: str, pages: list[Page]) -> None:
    times = []
    for page in pages:
        page.wait_for_function(_IDLE)
        times += page.evaluate("times")
    print(f"{label}: {spread(times)} ({len(times)} presses)", flush=True)


def alone(server: Server, browser: Browser) -> None:
    page = browser.new_page()
    new_study("new", 200)
    server.start()
    for study, label in ("new", "No stored ratings"), ("large", "100,000 stored ratings"):
        if study == "large":
            simulate(study, 100_000)
            manage.change(manage.find(study), raters_per_item=RATERS_PER_ITEM + 1)
        timed_card(page, server, study, "simulated 0")
        for number in range(PRESSES_ALONE):
            page.wait_for_timeout(READING_MS)
            page.keyboard.press(str(number % 5 + 1))
            page.wait_for_function(_IDLE, polling=100)
        report(label, [page])


def crowd(server: Server, browser: Browser) -> None:
    new_study("crowd", 200)
    server.start()
    # One profile spares each page its own download and compilation of Streamlit's scripts.
    profile = browser.new_context()
    scorers = [profile.new_page() for _ in range(SCORERS)]
    for page in scorers:
        page.goto(server.url)
    pages = [
        timed_card(profile.new_page(), server, "crowd", f"simulated {n}") for n in range(RATERS)
    ]
    for page in scorers:
        page.locator(".cp-headline").wait_for(timeout=300_000)
    chance, start = random.Random(0), time.monotonic()
    due = {page: start + chance.uniform(0, SECONDS_A_FILLER) for page in pages + scorers}
    asked: dict[Page, str] = {}
    scored = 0
    while time.monotonic() < start + CROWD_SECONDS:
        page = min(due, key=due.__getitem__)
        time.sleep(max(due[page] - time.monotonic(), 0))
        if page in pages:
            if page.evaluate(_IDLE):
                page.keyboard.press(str(chance.randint(1, 5)))
        elif page not in asked or page.locator("span:has(> mark)", has_text=asked[page]).count():
            scored += page in asked
            asked[page] = f"for {chance.randrange(10**6)} minutes"
            submit(page, f"Leave ___ in a warm place {asked[page]}.", FILLERS)
        due[page] = time.monotonic() + SECONDS_A_FILLER * chance.uniform(0.5, 1.5)
    report(f"{RATERS} pages rating while {SCORERS} scored {scored} new items", pages)


if __name__ == "__main__":
    run = {"alone": alone, "crowd": crowd}.get(sys.argv[-1]) or sys.exit(__doc__)
    with app_and_browser() as parts:
        run(*parts)
