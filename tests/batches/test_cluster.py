"""A real Dask scheduler and workers, started as the docs say."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import clozeplaus
from clozeplaus.batches import cluster, parts, run
from clozeplaus.errors import InputError, ModelError
from clozeplaus.models import fitted, resources
from clozeplaus.training import fitting
from tests import tiny
from tests.cluster import kill, running
from tests.servers import free_port

ITEMS = [one.item for one in tiny.labelled(12 * parts.PART_ITEMS, seed=3)]


@pytest.mark.slow
def test_workers_give_a_local_runs_results_and_a_killed_one_loses_nothing(
    tiny_checkpoint, float32, home, tmp_path, cli
):
    models = ["tfidf-nb", f"pll:{tiny_checkpoint('bert')}"]
    with run.scored(ITEMS, models) as results:
        local = results
    with running(2, CLOZEPLAUS_HOME=str(tmp_path / "worker")) as dask:
        busy_when_killed = []

        def kill_one_midway(label, done, total):
            if done >= 2 * parts.PART_ITEMS and not busy_when_killed:
                busy_when_killed.append(total - done)
                kill(dask.workers[0])

        with run.scored(ITEMS, models, scheduler=dask.address, progress=kill_one_midway) as results:
            assert results == local
        assert busy_when_killed[0] > 0
        assert len(dask.client.nthreads()) == 1

        file, table = tmp_path / "items.csv", tmp_path / "table.csv"
        file.write_text("sentence,filler1,filler2\nBake the ___.,cake,car\n")
        arguments = ["--table", table, "--model", "tfidf-nb", "--scheduler", dask.address]
        assert cli("predict", file, *arguments).returncode == 0
        here = clozeplaus.score_many(file, ["tfidf-nb"], progress=False)
        assert pd.read_csv(table)["score"].tolist() == pytest.approx(here["score"].tolist())

        (home / "models").mkdir(parents=True)
        refitted = (fitted.SHIPPED / "tfidf-chars-nb.json").read_bytes()
        (home / "models" / "tfidf-nb.json").write_bytes(refitted)
        with pytest.raises(ModelError, match="A worker has another version of tfidf-nb"):
            clozeplaus.score_many(file, ["tfidf-nb"], scheduler=dask.address, progress=False)

        said = []

        def kill_the_scheduler(message):
            said.append(message)
            kill(dask.scheduler)

        kill(dask.workers[1])
        job = run.scored(ITEMS, models, scheduler=dask.address, warn=kill_the_scheduler)
        with pytest.raises(ModelError, match="run this again to go on"), job:
            pass
        assert said[0].startswith("Waiting for a worker")


@pytest.mark.slow
def test_a_worker_loads_a_model_once_for_all_parts_and_jobs(toy_claire, tmp_path):
    """A counts file stays in memory in the same way as a checkpoint, and needs no torch."""
    counts = tmp_path / "counts.tsv"
    counts.write_text("".join(f"the {filler} now\t90\n" for filler in tiny.GOOD))
    fitting.fit(fitting.own_model("counts", "ngram", str(counts), None, None))

    def count_loads(dask_worker):
        resident, dask_worker.loads = resources.resident, []

        def counted(key, load, *sizes):
            return resident(key, lambda: dask_worker.loads.append(key) or load(), *sizes)

        resources.resident = counted

    def limits(dask_worker):
        threads = [os.environ[f"{name}_NUM_THREADS"] for name in ("OMP", "MKL")]
        return dask_worker.memory_manager.memory_limit, threads

    with running(1, threads=2) as dask:
        assert list(dask.client.run(limits).values()) == [(None, ["2", "2"])]
        dask.client.run(count_loads)
        for items in (ITEMS[: 3 * parts.PART_ITEMS], ITEMS[-1:]):
            with run.scored(items, ["counts"], scheduler=dask.address) as results:
                assert len(results) == len(items)
        [loads] = dask.client.run(lambda dask_worker: dask_worker.loads).values()
    assert [path for _, path, _ in loads] == [counts]


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    records = [{"sentence": "Bake the ___.", "fillers": ["cake"]}]
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        clozeplaus.score_many(records, ["tfidf-nb"], scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_nothing_of_dask_is_needed_without_a_scheduler():
    script = """
import sys
sys.modules["dask"] = sys.modules["distributed"] = None
import clozeplaus
records = [{"sentence": "Bake the ___.", "fillers": ["cake"]}]
print(len(clozeplaus.score_many(records, ["tfidf-nb"])))
try:
    clozeplaus.score_many(records, ["tfidf-nb"], scheduler="tcp://127.0.0.1:1")
except clozeplaus.ClozeplausError as error:
    print(error)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.startswith("1\nScoring on a scheduler needs Dask")
