"""What `predict --scheduler` costs over a local run: python -m benchmarks.cluster [ITEMS] [MODEL]

All runs use this machine's cores, so the difference is overhead, not what more machines gain. Each
run scores CLAIRE dev items that are new to it, after a first job has loaded the model.
"""

import os
import sys
import time

from benchmarks.scratch import data_folder
from clozeplaus.batches import parts, run
from clozeplaus.datasets import claire
from clozeplaus.items import Item
from clozeplaus.results import Result
from tests.cluster import running


def timed(items: list[Item], model: str, scheduler: str | None) -> tuple[float, list[Result]]:
    start = time.perf_counter()
    with run.scored(items, [model], scheduler=scheduler) as results:
        return time.perf_counter() - start, results


def largest_difference(first: list[Result], second: list[Result]) -> float:
    return max(
        abs((one.score or 0) - (other.score or 0))
        for pair in zip(first, second, strict=True)
        for one, other in zip(pair[0].fillers, pair[1].fillers, strict=True)
    )


def main(count: int = 160, model: str = "tuned-base") -> None:
    dev = [one.item for one in claire.load("dev")]
    items, warm_up = dev[:count], dev[-2 * parts.PART_ITEMS :]
    cores = os.cpu_count() or 1
    with data_folder():
        timed(warm_up, model, None)
        local_seconds, local = timed(items, model, None)
        print(f"{model}, {len(items)} items, {cores} cores. Local: {local_seconds:.1f} s")
        for workers in (1, 2):
            with running(workers, threads=max(cores // workers, 1)) as cluster:
                loading, _ = timed(warm_up, model, cluster.address)
                seconds, results = timed(items, model, cluster.address)
            print(
                f"Workers: {workers}. {seconds:.1f} s ({seconds / local_seconds - 1:+.0%}); first "
                f"job, with loading, {loading:.1f} s; scores differ by at most "
                f"{largest_difference(local, results):.1g}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:3])  # type: ignore[arg-type]
