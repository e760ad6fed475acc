"""Fifty simulated raters save while a large file is imported: python -m benchmarks.saves"""

import os
import sys
from pathlib import Path

from benchmarks.scratch import data_folder, new_study, spread
from clozeplaus.store.db import database
from clozeplaus.studies import data, manage
from tests.servers import Postgres, postgres_folder
from tests.store.crowd import rate_during_import

RATERS, FILLERS_EACH, SECONDS_A_FILLER, IMPORTED = 50, 10, 1.0, 40_000


def measure(label: str, folder: Path) -> None:
    new_study("busy", 200)
    saves = rate_during_import(
        "busy",
        folder,
        raters=RATERS,
        fillers_each=FILLERS_EACH,
        imported=IMPORTED,
        pause=SECONDS_A_FILLER,
    )
    ratings = data.load(manage.find("busy")).ratings
    stored = set(zip(ratings["rater"], ratings["filler_id"], ratings["rating"], strict=True))
    lost = sum((save.rater, save.filler_id, save.value) not in stored for save in saves)
    most = ratings.groupby("item_id")["rater"].nunique().max()
    print(
        f"{label}: {len(saves)} saves, {lost} lost, at most {most} raters for an item "
        f"(k = {manage.find('busy').raters_per_item}); {spread([1000 * s.seconds for s in saves])}"
    )
    database.close()


def main() -> None:
    with data_folder() as folder:
        measure("SQLite", folder)
        cluster = Postgres(postgres_folder() or sys.exit("The other half needs PostgreSQL."))
        try:
            os.environ["CLOZEPLAUS_DATABASE_URL"] = cluster.new_database()
            measure("PostgreSQL", folder)
        finally:
            cluster.remove()


if __name__ == "__main__":
    main()
