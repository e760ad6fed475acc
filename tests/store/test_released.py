"""What the releases stored opens whole.

The files in released/ were written by those releases and are never regenerated. Their raters and
ratings are simulated. 0004.db has a row in every table.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, create_engine, func, select

from clozeplaus import study_rules
from clozeplaus.items import make_item
from clozeplaus.report import methods
from clozeplaus.report.figures import Report
from clozeplaus.store.counted import UNFINISHED
from clozeplaus.store.db import backups, engines, revisions
from clozeplaus.studies import data, manage, quality, raters
from clozeplaus.studies.transfer import archives, exports
from clozeplaus.studies.transfer import ratings as rating_files
from tests.store.making import STUDY, items, pilot, rate, rater
from tests.store.tabs import Tab

RELEASED = Path(__file__).parent / "released"
OWN_TABLES = ("alembic_version", "sqlite_sequence")
WAYS = [
    "opened",
    pytest.param("restored into PostgreSQL", marks=pytest.mark.slow),
    pytest.param("opened in PostgreSQL", marks=pytest.mark.slow),
]


@pytest.fixture
def install(home, monkeypatch, request):
    def database(revision, way="opened"):
        path = RELEASED / f"{revision}.db"
        if way == "opened":
            home.mkdir()
            shutil.copy(path, home / "clozeplaus.db")
            return
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", url)
        if way.startswith("restored"):
            manage.restore_backup(path)
        else:
            load_unmigrated(path, revision)

    return database


def load_unmigrated(path, revision):
    """Fill the PostgreSQL database with that release's tables and this file's rows."""
    source = create_engine(f"sqlite:///file:{path}?immutable=1&uri=true")
    target, tables = engines.connect(engines.configured_url()), MetaData()
    with source.connect() as old, revisions.migrating(target) as new:
        revisions.migrate(new, revision)
        tables.reflect(old, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            new.execute(table.insert(), [row._asdict() for row in old.execute(table.select())])
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                new.execute(select(func.setval(sequence, func.max(table.c.id))))
    source.dispose()
    target.dispose()


def released(name):
    return [json.loads(line) for line in (RELEASED / name).read_bytes().splitlines()]


def exported(study, like, rows=exports.Rows.RATINGS):
    """With the columns of the released rows `like`."""
    lines = exports.export(manage.find(study), ".jsonl", rows).splitlines()
    return [{name: row[name] for name in like[0]} for row in map(json.loads, lines)]


def assert_is_the_pilot(study, but=()):
    for name, rows in ("0004", "ratings"), ("0004-raters", "raters"), ("0004-words", "words"):
        # Its ensemble had one member, so it is no model of its own now. Its scores stay stored.
        then = [
            {name: cell for name, cell in row.items() if not name.startswith(("ensemble_", *but))}
            for row in released(f"{name}.jsonl")
        ]
        assert exported(study, then, exports.Rows(rows)) == then
    found = manage.find(study)
    assert (str(found.scale), found.cap, found.withdrawals) == ("1–7", 9, 1)
    assert found.participant_questions[0].options == ("under 30", "30 or more")
    assert quality.comments(found)["comment"].tolist() == ["Which pot?"]
    assert quality.changes(found)[["earlier", "now"]].values.tolist() == [[4, 5]]


@pytest.mark.parametrize("way", WAYS)
def test_a_database_of_schema_0001(way, install):
    install("0001", way)
    then = released("0001.jsonl")
    (reserved,) = (row for row in then if row["rater"] == "simulated midway")
    reserved.update(excluded=True, reason=UNFINISHED)  # the release counted it already
    assert exported(STUDY, then) == then
    found = manage.find(STUDY)
    assert study_rules.rules_of(found) == study_rules.StudyRules(completion_code="DONE")
    assert quality.comments(found)["comment"].tolist() == ["Which pot?"]
    assert quality.changes(found)[["earlier", "now"]].values.tolist() == [[3, 5]]

    # The stored keys of items, names and sightings still match what the code derives.
    assert manage.add_items(found, items(4)).new == 0
    midway = rater("SIMULATED MIDWAY")
    assert midway.token == "0123456789abcdef0123456789abcdef"
    assert Tab(invite=midway.token).turn.place == 2
    manage.add_items(found, [make_item("Seen ___ before.", ["once"])])
    rate(midway)
    own = data.load(found).ratings.query("rater == 'simulated midway'")
    assert own["blind"].tolist() == [True] * 12 + [False]


@pytest.mark.parametrize("way", WAYS)
def test_a_database_of_schema_0004(way, install):
    install("0004", way)
    assert_is_the_pilot(STUDY)
    for study in ("square", "default"):
        then = released(f"0004-{study}.jsonl")
        assert exported(study, then) == then

    text = methods.as_text(Report(data.load(pilot(), with_scores=False)))
    assert "All were stored with no record of the procedure." in text
    claims = ("were asked", "gave their consent", "practice", "random", "own word", "were given")
    assert not [one for one in (*claims, "simulated", "a slip") if one in text]
    assert "We excluded 1 further rater, with 15 ratings (other reasons)" in text

    assert len(rate(rater("simulated midway"), 2)) == 2


def test_the_upgrade_keeps_every_cell(install, home):
    install("0004")
    manage.list_studies()
    with closing(sqlite3.connect(home / "clozeplaus.db")) as both:
        both.execute("ATTACH ? AS old", [str(*backups.kept())])
        tables = "SELECT name FROM old.sqlite_master WHERE type = 'table'"
        for (table,) in both.execute(f"{tables} AND name NOT IN {OWN_TABLES}").fetchall():
            names = [row[1] for row in both.execute(f"PRAGMA old.table_info({table})")]
            cells = "SELECT " + ", ".join(f'"{name}"' for name in names)
            assert both.execute(f"{cells} FROM old.{table}").fetchall()
            lost = both.execute(f"{cells} FROM old.{table} EXCEPT {cells} FROM main.{table}")
            assert (table, lost.fetchall()) == (table, [])


def test_an_archive_of_schema_0004(database):
    archives.restore("Copy", RELEASED / "0004.study")
    assert_is_the_pilot("Copy", but=["pseudonym"])  # that release numbered an archive's raters anew


def test_the_released_exports_change_nothing_in_their_study(install):
    install("0004")
    for name in ("0004.csv", "0004.xlsx", "0004.jsonl", "0004-pseudonyms.csv"):
        report = rating_files.add(manage.find(STUDY), RELEASED / name)
        assert (name, report.unchanged) == (name, len(released("0004.jsonl")))
    assert_is_the_pilot(STUDY)


@pytest.mark.parametrize(
    ("revision", "name"), [("0001", "simulated careful"), ("0004", "simulated bob")]
)
def test_erasure_reaches_the_backup_from_before_the_upgrade(revision, name, install, home):
    install(revision)
    raters.erase(pilot(), name)
    (backup,) = backups.kept()
    for path in backup, home / "clozeplaus.db":
        assert not [one for one in (name, "platte") if one.encode() in path.read_bytes()]
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("SELECT * FROM alembic_version").fetchall() == [(revision,)]
        assert old.execute("SELECT count(*) FROM ratings").fetchone()[0] > 0


def test_erasure_names_a_backup_in_which_the_study_had_another_name(install):
    install("0004")
    archives.restore("Renamed", RELEASED / "0004.study")
    manage.delete(pilot())
    assert str(*backups.kept()) in " ".join(raters.erase(manage.find("Renamed"), "simulated bob"))


def test_restoring_a_released_archive_erases_nobody_in_anothers_place(install):
    install("0004")
    # In the archive, another rater has the pseudonym that this one has in the database.
    raters.erase(pilot(), "simulated-no")
    archives.restore("Copy", RELEASED / "0004.study")
    names = [
        [one.name for one in raters.list_raters(manage.find(name))] for name in (STUDY, "Copy")
    ]
    assert names[0] == names[1]


def test_a_released_archive_and_export_bring_back_nobody_who_was_erased_since(install):
    install("0004")
    raters.erase(pilot(), "simulated bob")
    archives.restore("Copy", RELEASED / "0004.study")
    assert not rating_files.add(manage.find(STUDY), RELEASED / "0004-pseudonyms.csv").changes
    assert b"simulated bob" not in exports.export(manage.find("Copy"), ".csv")
    assert len(raters.list_raters(manage.find("Copy"))) == len(raters.list_raters(pilot()))
