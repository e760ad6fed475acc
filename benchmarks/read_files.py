"""Processor time and memory of reading items: python -m benchmarks.read_files [ITEMS]

Each reading runs in a fresh process. The items are made up, at about the length of CLAIRE's.
"""

import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from clozeplaus.formats import workbooks  # noqa: F401  (so that importing it is not timed)
from clozeplaus.formats.items import read_items
from clozeplaus.formats.writing import write_table

WORDS = ("stir", "the", "sauce,", "slowly", "café", "until", "it", "thickens.", 'a 5" pan', "and")


def made_up(count: int) -> list[dict[str, str]]:
    chance = random.Random(0)

    def words(length: int) -> str:
        return " ".join(chance.choices(WORDS, k=length))

    return [
        {
            "id": str(number),
            "title": words(6),
            "section": words(3),
            "previous": words(24),
            "sentence": f"{words(7)} ______ {words(7)}",
            "following": words(12),
            **{f"filler{place}": f"{words(1)} {place}" for place in range(1, 6)},
        }
        for number in range(count)
    ]


def write(path: Path, count: int) -> None:
    rows = made_up(count)
    if path.suffix == ".tsv":
        lines = ["\t".join(rows[0]), *("\t".join(row.values()) for row in rows)]
        path.write_text("\n".join(lines), "utf-8")
    else:
        path.write_bytes(write_table(rows, path.suffix))


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def read(path: Path) -> tuple[int, float, float]:
    before, start = peak_megabytes(), time.process_time()
    count = len(read_items(path))
    return count, time.process_time() - start, peak_megabytes() - before


def main(size: int = 20_000) -> None:
    print("format  items   file MB  seconds  added peak MB")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for suffix in (".tsv", ".csv", ".jsonl", ".xlsx"):
            path = Path(folder, f"items{suffix}")
            # Written elsewhere too, because a new process starts with its parent's peak.
            fresh.submit(write, path, size).result()
            count, seconds, megabytes = fresh.submit(read, path).result()
            on_disk = path.stat().st_size / 1e6
            print(f"{suffix:6}  {count:6}  {on_disk:7.1f}  {seconds:7.2f}  {megabytes:13.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
