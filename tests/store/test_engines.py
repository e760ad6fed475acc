"""Databases other than the tested machine's own: a pooled PostgreSQL, and an old SQLite."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from clozeplaus.errors import StoreError
from clozeplaus.store.db import backups
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, manage
from tests.proxies import pgbouncer
from tests.store.making import STUDY, pilot, rate, rater, raters_per_item, study


def prepares_statements():
    with store.reading() as connection:
        return connection.connection.driver_connection.prepare_threshold is not None


def test_a_direct_connection_prepares_statements(postgres, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", postgres.new_database())
    assert prepares_statements()


def test_a_study_runs_through_pgbouncer_in_transaction_mode(postgres, monkeypatch, tmp_path):
    with pgbouncer(postgres.new_database()) as url:
        monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", url)
        assert not prepares_statements()
        study(8)
        people = [rater(name) for name in ("Anna", "Ben", "Cleo")]
        with ThreadPoolExecutor(len(people)) as pool:
            list(pool.map(rate, people))
        assert raters_per_item() == [3] * 8
        backup = backups.back_up(tmp_path / "backup.db")
        store.close()
    monkeypatch.delenv("CLOZEPLAUS_DATABASE_URL")
    manage.restore_backup(backup)
    assert len(data.load(pilot()).ratings) == 3 * 8 * 3


def test_a_sqlite_without_returning_is_named_before_anything_is_written(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(
        StoreError, match=r"need SQLite 3\.35 or later, and this Python has 3\.34\.1"
    ):
        manage.create(STUDY)
    assert not home.exists()
