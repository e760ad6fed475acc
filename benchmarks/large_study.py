"""A lead's view of a large study: python -m benchmarks.large_study [--checkout CHECKOUT]

The study is written in the first release's schema, so that an older checkout can be measured on
the same data. Its ratings and scores are simulated.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.scratch import data_folder, new_study, spread
from benchmarks.simulated_raters import Rater, open_page, processor_seconds, rating
from clozeplaus.store.db import database, engines, revisions
from clozeplaus.studies import manage, raters
from tests.servers import ROOT, Server

FILLERS, RATERS_PER_ITEM, RATERS = 5, 3, 1_000
_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
_NOW = "'2026-01-01 00:00:00.000000'"
_VERSIONS = "import json; from clozeplaus import scoring; print(json.dumps(scoring.versions()))"
# In a small process of its own, since a child's peak memory starts at its parent's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{time.monotonic() - start:.1f} s ({used.ru_utime + used.ru_stime:.1f} s of processor "
      f"time), {used.ru_maxrss / 1024:,.0f} MB")
"""


def write_study(path: Path, ratings: int, versions: dict[str, str]) -> None:
    """Complete and fully scored, so that opening it starts no scoring. One rater in 20 is out."""
    engine = engines.connect(engines.sqlite_url(path))
    with revisions.migrating(engine) as connection:
        revisions.migrate(connection, "0001")
    engine.dispose()
    items = ratings // (FILLERS * RATERS_PER_ITEM)
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(f"""BEGIN;
        INSERT INTO studies (id, name, name_key, guidelines, raters_per_item, reservation_minutes,
            completion_code, created_at)
        VALUES (1, 'large', 'large', '', {RATERS_PER_ITEM}, 30, '', {_NOW});
        {_NUMBERS.format(items)} INSERT INTO items SELECT i, 1, i, i, i, '', '', '',
            'Step ' || i || ': fetch the ______.', '', '', 0, {RATERS_PER_ITEM}, {_NOW} FROM n;
        {_NUMBERS.format(FILLERS)} INSERT INTO fillers (item_id, text)
            SELECT id, 'filler ' || i FROM items CROSS JOIN n;
        {_NUMBERS.format(RATERS)} INSERT INTO raters (study_id, name, name_key, by_open_link,
            created_at) SELECT 1, 'simulated ' || i, 'simulated ' || i, 1, {_NOW} FROM n;
        UPDATE raters SET excluded_at = {_NOW}, exclusion_reason = 'simulated' WHERE id % 20 = 0;
        {_NUMBERS.format(RATERS_PER_ITEM)} INSERT INTO assignments (rater_id, item_id, state,
            active_at) SELECT (id * 7 + i * 101) % {RATERS} + 1, id, 'done', {_NOW} FROM items, n;
        INSERT INTO ratings (rater_id, filler_id, value, blind, seconds, rated_at)
            SELECT rater_id, fillers.id, 1 + (fillers.id + (abs(random()) % 3 = 0)) % 5, 1,
            1 + abs(random()) % 5000 / 1000.0, {_NOW}
            FROM fillers CROSS JOIN assignments USING (item_id);""")
        raw.execute(
            "INSERT INTO scores (filler_id, model, version, score, scored_at) SELECT fillers.id, "
            f"key, value, 3, {_NOW} FROM fillers CROSS JOIN json_each(?)",
            [json.dumps(versions)],
        )
        raw.commit()


def run(checkout: Path, *arguments: str) -> str:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "clozeplaus", *arguments]
    return subprocess.check_output(command, cwd=checkout, text=True).strip()


def seconds_to_open(server: Server, until: bytes | None = None) -> float:
    start = time.monotonic()
    with open_page(server, "studies", "study=large", until):
        return time.monotonic() - start


def presses_while_it_opens(server: Server) -> None:
    new_study("busy", 2_000)
    rater = Rater(server, raters.open_link(manage.find("busy")), "simulated")
    with rating([rater], every=0.1):
        time.sleep(5)
        start = time.monotonic()
        seconds_to_open(server)
    quiet = [1000 * one.seconds for one in rater.saves[10:] if one.sent_at < start]
    during = [1000 * one.seconds for one in rater.saves if one.sent_at >= start]
    print(f"  a quiet press: {spread(quiet)}\n  while Studies opens: {spread(during)}")
    print(f"  the worst is {max(during) / np.median(quiet):.1f} times the quiet median")
    database.close()


def measure(checkout: Path, ratings: int) -> None:
    os.environ["PYTHONPATH"] = str(checkout)
    with data_folder() as folder:
        versions = subprocess.check_output([sys.executable, "-c", _VERSIONS], cwd=checkout)
        write_study(folder / "clozeplaus.db", ratings, json.loads(versions))
        print(f"{checkout}, {ratings:,} ratings")
        print(f"  first use, with any migration: {run(checkout, 'study', 'create', 'small')}")
        print(f"  study list: {run(checkout, 'study', 'list')}")
        print(f"  study raters: {run(checkout, 'study', 'raters', 'large')}", flush=True)
        server = Server(folder / "server.log")
        server.folder = checkout
        try:
            for measurement in (
                _overview,
                _whole_page,
                *[presses_while_it_opens] * (checkout == ROOT),
            ):
                _start_warm(server)  # anew, so that nothing of the large study is remembered
                measurement(server)
        finally:
            server.stop()


def _start_warm(server: Server) -> None:
    """Wait until the app is idle: the first release loads its models after a page has run."""
    with open_page(server.start(), "studies", "study=small"):
        spent = -1.0
        while (now := processor_seconds(server)) - spent > 0.1:
            spent = now
            time.sleep(1)


def _overview(server: Server) -> None:
    print(f"  Studies, to its overview: {seconds_to_open(server, b'of the rating is done'):.1f} s")


def _whole_page(server: Server) -> None:
    print(f"  Studies, with the raters' table: {seconds_to_open(server):.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=1_000_000)
    parser.add_argument("--checkout", type=Path, help="measure this one instead")
    options = parser.parse_args()
    os.environ["CLOZEPLAUS_LINEUP"] = "light"
    measure((options.checkout or ROOT).resolve(), options.ratings)


if __name__ == "__main__":
    main()
