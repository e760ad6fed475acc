"""Simulated raters on a real server, with no browsers: python -m benchmarks.load --help"""

import argparse
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.scratch import data_folder, new_study, spread
from benchmarks.simulated_raters import Rater, lost, open_page, processor_seconds, rating
from clozeplaus.store import counted, schema
from clozeplaus.store.db import database
from clozeplaus.studies import manage, raters
from tests.servers import Postgres, Server, postgres_folder


def measure(servers: list[Server], people: int, items: int, options: argparse.Namespace) -> None:
    name = f"{people} raters, {items:,} items"
    new_study(name, items, latin_square=options.latin_square, random_order=options.latin_square)
    study = manage.find(name)
    token = raters.open_link(study)
    with ExitStack() as tabs:
        crowd = []
        for number in range(people):
            server, rater = servers[number % len(servers)], f"simulated-{number}"
            tabs.enter_context(open_page(server, "rate", f"open={token}&participant={rater}"))
            crowd.append(Rater(server, token, rater))
        spent, start = -sum(map(processor_seconds, servers)), time.monotonic()
        with rating(crowd, options.every):
            while time.monotonic() < start + options.seconds and _at_work(crowd):
                time.sleep(0.05)
            seconds = time.monotonic() - start
        spent += sum(map(processor_seconds, servers))
    saves = [save for rater in crowd for save in rater.saves]
    asked = f" of {people / options.every:.0f}" if options.every else ""
    print(
        f"{name}: {len(saves) / seconds:.0f}{asked} presses a second; "
        f"{1000 * spent / len(saves):.1f} ms of the app's processor time a press; "
        f"wait {spread([1000 * save.seconds for save in saves])}; {len(saves):,} saved, "
        f"{lost(study.id, saves)} lost, {sum(rater.refused for rater in crowd)} refused; at most "
        f"{_most_raters(study.id)} raters for a filler (k = {study.raters_per_item})",
        flush=True,
    )


def _at_work(crowd: list[Rater]) -> bool:
    return any(rater.screen["kind"] == "rate" for rater in crowd)


def _most_raters(study_id: int) -> int:
    given = schema.ratings
    counts = select(func.count()).select_from(given.join(schema.raters))
    query = counts.where(schema.raters.c.study_id == study_id, counted.usable(study_id))
    with database.reading() as connection:
        return max(connection.scalars(query.group_by(given.c.filler_id)), default=0)


def start_servers(stack: ExitStack, folder: Path, options: argparse.Namespace) -> list[Server]:
    if options.postgres:
        cluster = Postgres(postgres_folder() or sys.exit("This needs PostgreSQL."))
        stack.callback(cluster.remove)
        stack.callback(database.close)
        os.environ["CLOZEPLAUS_DATABASE_URL"] = cluster.new_database()
    new_study("warm-up", 100)
    token = raters.open_link(manage.find("warm-up"))
    servers = [Server(folder / f"server-{number}.log") for number in range(options.processes)]
    for number, server in enumerate(servers):
        stack.callback(server.stop)
        rater = Rater(server.start(), token, f"simulated-{number}")
        for _ in range(20):
            rater.rate()
    return servers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, nargs="+", default=[200])
    parser.add_argument("--items", type=int, nargs="+", default=[4000])
    parser.add_argument("--every", type=float, default=3, help="seconds between a rater's presses")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--latin-square", action="store_true", help="and in a random order")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--processes", type=int, default=1, help="of the app")
    options = parser.parse_args()
    with data_folder() as folder, ExitStack() as stack:
        servers = start_servers(stack, folder, options)
        for people in options.raters:
            for items in options.items:
                measure(servers, people, items, options)


if __name__ == "__main__":
    main()
