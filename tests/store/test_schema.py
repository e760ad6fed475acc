"""Migrations, backups, and the databases of released versions."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, func, select

from clozeplaus import study_rules
from clozeplaus.errors import ClozeplausError, InputError, StoreError
from clozeplaus.items import make_item
from clozeplaus.store import rater_tallies, schema
from clozeplaus.store.db import backups, engines, revisions
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, exports, manage, raters, rating_session
from tests.store.making import STUDY, items, rate, rater, study

RELEASED = Path(__file__).parent / "released"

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
    before, head = exports.export(STUDY, ".csv"), revisions.known()[0]
    assert not (home / "backups").exists()
    a_later_version(monkeypatch, tmp_path)
    assert exports.export(STUDY, ".csv") == before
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
    assert len(data.load(STUDY).items) == 2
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
    copied = data.load(STUDY)
    assert len(copied.ratings) >= len(early)
    assert (copied.assignments["state"] == "done").sum() == len(copied.ratings) // 3
    assert len(rate(rater("Anna"))) == 60 - len(copied.ratings)


@pytest.mark.parametrize("content", [b"", b"rater,item\n" * 100])
def test_only_a_backup_is_restored(content, tmp_path):
    (tmp_path / "other.db").write_bytes(content)
    with pytest.raises(ClozeplausError, match=r"other\.db"):
        manage.restore_backup(tmp_path / "other.db")
    assert (tmp_path / "other.db").read_bytes() == content


def load_unmigrated(path):
    """Fill the PostgreSQL database with the first release's tables and this file's rows."""
    source = create_engine(f"sqlite:///file:{path}?immutable=1&uri=true")
    target, tables = engines.connect(engines.configured_url()), MetaData()
    with source.connect() as old, revisions.migrating(target) as new:
        revisions.migrate(new, "0001")
        tables.reflect(old, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            new.execute(table.insert(), [row._asdict() for row in old.execute(table.select())])
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                new.execute(select(func.setval(sequence, func.max(table.c.id))))
    source.dispose()
    target.dispose()


@pytest.mark.parametrize("way", ["opened", "restored into PostgreSQL", "opened in PostgreSQL"])
def test_the_first_releases_database_still_works(way, home, monkeypatch, request):
    """released/0001.db is never regenerated. Its raters and scores are simulated."""
    if way == "opened":
        home.mkdir()
        shutil.copy(RELEASED / "0001.db", home / "clozeplaus.db")
    else:
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", url)
        (manage.restore_backup if way.startswith("restored") else load_unmigrated)(
            RELEASED / "0001.db"
        )
    released = [json.loads(line) for line in (RELEASED / "0001.jsonl").read_bytes().splitlines()]
    (reserved,) = (row for row in released if row["rater"] == "simulated midway")
    reserved.update(excluded=True, reason=data.UNFINISHED)  # the release counted it already
    exported = [json.loads(line) for line in exports.export(STUDY, ".jsonl").splitlines()]
    assert [{name: row[name] for name in released[0]} for row in exported] == released
    found = manage.find(STUDY)
    assert study_rules.changed(found) == study_rules.changed(
        study_rules.DEFAULT_RULES, completion_code="DONE"
    )
    assert rater_tallies.flagged(found.id)["comment"].tolist() == ["Which pot?"]
    assert rater_tallies.changes(found.id)[["earlier", "now"]].values.tolist() == [[3, 5]]

    # The stored keys of items, names and sightings still match what the code derives.
    assert manage.add_items(STUDY, items(4)).new == 0
    _, midway = raters.invited("0123456789abcdef0123456789abcdef")
    assert midway.id == rater("SIMULATED MIDWAY").id
    assert rating_session.current(midway).place == 2
    manage.add_items(STUDY, [make_item("Seen ___ before.", ["once"])])
    rate(midway)
    own = data.load(STUDY).ratings.query("rater == 'simulated midway'")
    assert own["blind"].tolist() == [True] * 12 + [False]
