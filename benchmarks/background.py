"""How much a study's background scoring slows one text on Score: python -m benchmarks.background"""

import sys
import time
from collections.abc import Sequence

from benchmarks.scratch import data_folder, spread
from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.items import Item
from clozeplaus.studies import manage, scoring_jobs

TEXTS = 15  # more than an encoder keeps trunks for, so a second round finds none


def milliseconds(items: Sequence[Item]) -> list[float]:
    times = []
    for item in items:
        time.sleep(0.5)  # so that the background job is at work when the text arrives
        start = time.perf_counter()
        scoring.score_items([item])
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    dev = [one.item for one in claire.load("dev")]
    with data_folder():
        scoring.WarmUp().run()  # as the app does, or the first round would include slow passes
        print(f"Alone: {spread(milliseconds(dev[:TEXTS]))}")
        study = manage.create("long")
        manage.add_items(study, dev[TEXTS:])
        job = scoring_jobs.start(study)
        assert job
        while job.running and job.progress.done < 2 * scoring_jobs.BATCH:
            time.sleep(0.2)
        beside = milliseconds(dev[:TEXTS])
        if not job.running:
            sys.exit(" ".join(["The background job ended before the timing did.", *job.problems]))
        print(f"Beside background scoring: {spread(beside)}")
        print(job.progress)
        scoring_jobs.set_paused(study, True)
        while job.running:
            time.sleep(0.2)


if __name__ == "__main__":
    main()
