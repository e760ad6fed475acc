"""Migrations and backups."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from clozeplaus.errors import ClozeplausError, InputError, StoreError
from clozeplaus.store import schema
from clozeplaus.store.db import backups, revisions
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, manage, quality
from clozeplaus.studies.transfer.exports import export
from tests.store.making import STUDY, pilot, rate, rater, study

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", "{head}"

def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("fillers", recreate=rebuild) as table:
        table.add_column(sa.Column("note", sa.Text))
    {more}
"""


def a_later_version(monkeypatch, tmp_path, more=""):
    folder = shutil.copytree(revisions.FOLDER, tmp_path / "migrations")
    script = NEXT_MIGRATION.format(head=revisions.known()[0], more=more)
    (folder / "versions" / "next.py").write_text(script)
    store.close()
    monkeypatch.setattr(revisions, "FOLDER", folder)


def test_the_migrations_build_the_tables_of_the_schema(database):
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_migration_comes_after_a_backup_and_keeps_the_ratings(
    database, home, monkeypatch, tmp_path
):
    study(2)
    rate(rater("Anna"))
    before, head = export(manage.find(STUDY), ".csv"), revisions.known()[0]
    assert not (home / "backups").exists()
    a_later_version(monkeypatch, tmp_path)
    assert export(manage.find(STUDY), ".csv") == before
    (backup,) = (home / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as copy:
        held = "SELECT version_num, (SELECT count(*) FROM ratings) FROM alembic_version"
        assert copy.execute(held).fetchall() == [(head, 6)]


def test_a_migration_that_fails_changes_nothing(database, monkeypatch, tmp_path):
    study(2)
    with monkeypatch.context() as patch:
        a_later_version(patch, tmp_path, more="op.execute('DELETE FROM items; nonsense')")
        with pytest.raises(StoreError):
            manage.list_studies()
    assert len(data.load(pilot()).items) == 2
    test_the_migrations_build_the_tables_of_the_schema(database)


def test_there_is_no_migration_without_a_backup(home, monkeypatch, tmp_path):
    study(1)
    (home / "backups").write_text("a file in the folder's place")
    with monkeypatch.context() as patch:
        a_later_version(patch, tmp_path)
        with pytest.raises(StoreError, match="backups"):
            manage.list_studies()
    assert len(manage.list_studies()) == 1


def test_a_backup_during_saves_is_one_moment_and_restores(database, monkeypatch, tmp_path):
    study(20)
    early = rate(rater("Anna"), 3)
    saving = threading.Thread(target=rate, args=(rater("Anna"),))
    saving.start()
    path = backups.back_up(tmp_path / "copy.db")
    saving.join()
    with pytest.raises(InputError, match="exists already"):
        backups.back_up(path)
    with pytest.raises(InputError, match="has studies already"):
        manage.restore_backup(path)
    monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", f"sqlite:///{tmp_path}/restored.db")
    manage.restore_backup(path)
    copied = data.load(pilot())
    assert len(copied.ratings) >= len(early)
    assert quality.by_rater(pilot())["items"].sum() == len(copied.ratings) // 3
    assert len(rate(rater("Anna"))) == 60 - len(copied.ratings)


@pytest.mark.parametrize("content", [b"", b"rater,item\n" * 100])
def test_only_a_backup_is_restored(content, tmp_path):
    (tmp_path / "other.db").write_bytes(content)
    with pytest.raises(ClozeplausError, match=r"other\.db"):
        manage.restore_backup(tmp_path / "other.db")
    assert (tmp_path / "other.db").read_bytes() == content
