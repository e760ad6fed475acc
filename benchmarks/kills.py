"""SIGKILL the server while a browser saves ratings, 20 times: python -m benchmarks.kills

A rating is acknowledged when the page says “Saved”. The browser presses its next key at once.
"""

import random
import sqlite3
import time
from contextlib import closing

from benchmarks.scratch import app_and_browser, new_study, open_card
from clozeplaus import settings
from clozeplaus.store.db import database
from clozeplaus.studies import data

KILLS = 20

_RATER = """(status) => {
    const sentence = status.getRootNode().getElementById("sentence");
    let sent;
    const press = () => {
        sent = [sentence.textContent, saved.length % 5 + 1];
        document.dispatchEvent(new KeyboardEvent("keydown", { key: `${sent[1]}` }));
    };
    window.saved = [];
    new MutationObserver(() => {
        if (!status.textContent.includes("Saved") || sentence.textContent === sent[0]) return;
        saved.push(sent);
        press();
    }).observe(status, { childList: true });
    press();
}"""


def main() -> None:
    chance = random.Random(0)
    acknowledged: set[tuple[str, int]] = set()
    intact = 0
    with app_and_browser() as (server, browser):
        new_study("killed", 500)
        page = browser.new_page()
        for _ in range(KILLS):
            open_card(page, server.start(), "killed", "simulated")
            database.close()  # so that recovery is up to whoever opens the file next
            page.locator("#status").evaluate(_RATER)
            page.wait_for_function("saved.length > 1")
            time.sleep(chance.uniform(0, 0.2))
            server.stop()
            acknowledged |= set(map(tuple, page.evaluate("saved")))
            page.goto("about:blank")
            with closing(sqlite3.connect(settings.current().home / "clozeplaus.db")) as file:
                intact += file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        study = data.load("killed")
    rows = study.ratings.merge(study.fillers)[["item_id", "filler", "rating"]].to_numpy()
    stored = {(study.items[item].filled(filler), rating) for item, filler, rating in rows}
    print(
        f"{KILLS} kills: {len(acknowledged)} ratings acknowledged, {len(acknowledged - stored)} "
        f"of them lost; the database was intact {intact} times"
    )


if __name__ == "__main__":
    main()
