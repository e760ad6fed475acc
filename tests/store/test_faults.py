"""Nothing that was acknowledged is lost, and each fault says what to do."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from clozeplaus.errors import InputError, StoreError
from clozeplaus.store.db import backups
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, manage
from tests.servers import ROOT
from tests.store.crowd import rate_during_import
from tests.store.making import (
    STUDY,
    current,
    items,
    pilot,
    rate,
    rater,
    raters_per_item,
    study,
    tab,
)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def stored_ratings():
    return set(data.load(pilot()).ratings[["rater", "filler_id", "rating"]].itertuples(False, None))


def test_fifty_raters_save_during_a_large_import_by_another_process(database, tmp_path):
    study(40, raters_per_item=2)
    saves = rate_during_import(STUDY, tmp_path, raters=50, fillers_each=6, imported=5_000)
    assert len(saves) >= 240
    assert stored_ratings() == {(save.rater, save.filler_id, save.value) for save in saves}
    assert max(raters_per_item()) == 2
    assert len(data.load(pilot()).items) == 5_040


def test_processes_that_start_together_share_one_new_database(database):
    code = """if True:
        import sys
        from tests.store.making import *
        print(flush=True), input()
        manage.add_items(manage.find(manage.DEFAULT_STUDY), items(12))
        rate(rater(sys.argv[1], manage.DEFAULT_STUDY))"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    children = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in "ABCD"]
    for child in children:
        child.stdout.readline()
    for child in children:
        os.write(child.stdin.fileno(), b"\n")
    for child in children:
        child.communicate()
    assert [child.returncode for child in children] == [0] * 4
    counts = (
        data.load(manage.find(manage.DEFAULT_STUDY)).ratings.groupby("filler_id")["rater"].nunique()
    )
    assert counts.tolist() == [3] * 36


def test_twenty_kills_in_the_middle_of_saves_lose_nothing(home):
    # Each victim is forked from a process with no threads, which spares twenty rounds of imports.
    code = """if True:
        import os, sys
        from tests.store.making import *
        while sys.stdin.readline():
            if os.fork():
                os.wait()
                os.write(1, b"dead\\n")
                continue
            opened = Tab.of("Anna")
            while turn := opened.turn:
                opened.rate(1, turn.filler_id % 5 + 1)
                os.write(1, b"%d %d\\n" % (os.getpid(), turn.filler_id))"""
    study(2_000)
    store.close()
    acknowledged, delays = set(), random.Random(0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        for _ in range(20):
            parent.stdin.write(b"\n")
            lines = [parent.stdout.readline()]
            time.sleep(delays.uniform(0, 0.05))
            os.kill(int(lines[0].split()[0]), signal.SIGKILL)
            lines.extend(iter(parent.stdout.readline, b"dead\n"))
            acknowledged |= {int(line.split()[1]) for line in lines}
    assert {("Anna", filler, filler % 5 + 1) for filler in acknowledged} <= stored_ratings()
    assert sql(home / "clozeplaus.db", "PRAGMA integrity_check") == [("ok",)]
    assert sql(home / "clozeplaus.db", "PRAGMA foreign_key_check") == []


@contextmanager
def no_room_to_write():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_refuses_the_write_and_keeps_the_rest():
    study(1)
    anna = rater("Anna")
    rate(anna, 1)
    opened = tab(anna)
    with pytest.raises(StoreError, match="Free some space"), no_room_to_write():
        opened.rate(1, 5)
    with pytest.raises(StoreError, match="Free some space"), no_room_to_write():
        manage.add_items(pilot(), items(500))
    with pytest.raises(StoreError, match="Free some space"), no_room_to_write():
        backups.back_up()
    assert current(anna) == opened.turn
    assert len(rate(anna)) == 2


@pytest.mark.parametrize("has_database", [True, False])
def test_a_read_only_folder_is_named(has_database, monkeypatch):
    # Root may write anywhere, so the process gives that up once its modules are loaded.
    code = """if True:
        import os, sqlalchemy.dialects.sqlite
        from clozeplaus.studies import manage
        if os.geteuid() == 0:
            os.seteuid(65534)
        manage.create("Another")"""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("CLOZEPLAUS_HOME", folder)
        if has_database:
            study(1)
            store.close()
        before = {path: path.read_bytes() for path in Path(folder).iterdir()}
        Path(folder).chmod(0o555)
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True
        )
        assert "StoreError" in (last := done.stderr.splitlines()[-1])
        assert folder in last
        assert "set CLOZEPLAUS_HOME" in last
        assert {path: path.read_bytes() for path in Path(folder).iterdir()} == before


@pytest.mark.parametrize("intact_bytes", [0, 40_000])
def test_a_corrupt_database_is_left_as_it_is(home, intact_bytes):
    study(200)
    store.close()
    path = home / "clozeplaus.db"
    damaged = path.read_bytes()[:intact_bytes].ljust(path.stat().st_size, b"\xaa")
    path.write_bytes(damaged)
    with pytest.raises(StoreError, match=r"is damaged.*clozeplaus restore"):
        data.load(pilot())
    with pytest.raises(StoreError, match=r"clozeplaus\.db is damaged"):
        backups.back_up()
    assert list(home.glob("backups/*")) == []
    store.close()
    assert path.read_bytes() == damaged


def test_a_database_from_a_newer_version_is_refused(database):
    study(1)
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.close()
    with pytest.raises(StoreError, match=r"newer version.*Upgrade clozeplaus"):
        manage.list_studies()


def test_another_programs_database_is_left_alone(home):
    home.mkdir()
    sql(home / "clozeplaus.db", "CREATE TABLE items (price)")
    before = (home / "clozeplaus.db").read_bytes()
    with pytest.raises(StoreError, match="another program"):
        manage.list_studies()
    assert (home / "clozeplaus.db").read_bytes() == before


def test_postgres_goes_away_and_comes_back(postgres, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", postgres.new_database())
    study(1)
    anna = rater("Anna")
    rate(anna, 1)
    opened = tab(anna)
    postgres.stop()
    try:
        with pytest.raises(StoreError, match="Check that the server is running") as caught:
            opened.rate(1, 5)
    finally:
        postgres.start()
    assert "secret" not in str(caught.value)
    assert current(anna) == opened.turn
    assert len(rate(anna)) == 2


@pytest.mark.parametrize("url", ["nonsense", "mysql://u:secret@127.0.0.1/d", "sqlite://"])
def test_an_unusable_url_is_explained_without_its_password(url, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", url)
    with pytest.raises(InputError, match="Write it as postgresql://") as caught:
        manage.list_studies()
    assert "secret" not in str(caught.value)
