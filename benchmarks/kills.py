"""SIGKILL the server while 20 simulated raters save: python -m benchmarks.kills [KILLS]

A rating is acknowledged when the server calls it saved. Each rater presses again at once, and
sends an unanswered press again, as the card does.
"""

import random
import sqlite3
import sys
import time
from contextlib import closing

from benchmarks.scratch import data_folder, new_study
from benchmarks.simulated_raters import Rater, lost, rating
from clozeplaus import settings
from clozeplaus.store.db import database
from clozeplaus.studies import manage, raters
from tests.servers import Server

KILLS, RATERS = 100, 20


def main(kills: int) -> None:
    chance = random.Random(0)
    with data_folder() as folder:
        new_study("killed", 40 * kills)
        token, study_id = raters.open_link(manage.find("killed")), manage.find("killed").id
        database.close()  # so that recovery is up to the next server
        server = Server(folder / "server.log").start()
        try:
            crowd = [Rater(server, token, f"simulated-{number}") for number in range(RATERS)]
            with rating(crowd, every=0):
                for _ in range(kills):
                    enough = sum(len(rater.saves) for rater in crowd) + chance.randint(20, 60)
                    while sum(len(rater.saves) for rater in crowd) < enough:
                        time.sleep(0.01)
                    server.restart()
        finally:
            server.stop()
        with closing(sqlite3.connect(settings.current().home / "clozeplaus.db")) as file:
            (integrity,) = file.execute("PRAGMA integrity_check").fetchone()
        saves = [save for rater in crowd for save in rater.saves]
        refused = sum(rater.refused for rater in crowd)
        print(
            f"{kills} kills, {RATERS} raters: {len(saves):,} ratings acknowledged, "
            f"{lost(study_id, saves)} of them lost, {refused} presses refused; "
            f"integrity check: {integrity}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else KILLS)
