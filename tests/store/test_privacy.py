"""What the lead writes about people stays with the lead, and erased people stay erased."""

import os
import sqlite3
from contextlib import closing

import pytest

from clozeplaus.errors import InputError
from clozeplaus.report import files, methods
from clozeplaus.report.figures import Report
from clozeplaus.store import spellings
from clozeplaus.store.db import backups
from clozeplaus.store.records import Category, Exclusion
from clozeplaus.studies import data, items, manage, raters, ratings
from clozeplaus.studies.transfer import archives, exports
from clozeplaus.studies.transfer import ratings as rating_files
from clozeplaus.ui.downloads import LargeFile
from tests.store import making
from tests.store.making import STUDY, pilot, rate, rater, study
from tests.store.tabs import Tab


def test_reports_and_pseudonymised_exports_have_the_category_but_not_the_note():
    study(2)
    for name in ("Anna", "Tommy", "Cleo"):
        rate(rater(name))
    found = manage.find(STUDY)
    raters.exclude(found, "Tommy", "Tommy is not a native speaker", Category.NOT_ELIGIBLE)
    items.leave_out(found, items.find(found, "0"), "lid", "Cleo", Exclusion(note="Her cat did it"))
    report = Report(data.load(found))
    text = methods.as_text(report)
    assert "1 further rater, with 6 ratings (not eligible)" in text
    assert "1 further rating (other reasons)" in text
    published = [exports.export(found, ".csv", rows, pseudonyms=True) for rows in exports.Rows]
    written = [write() for write in files.ReportFiles(report, None, None).writers().values()]
    for content in map(str, (text, *written, *published)):
        assert not [
            secret for secret in ("Tommy", "native speaker", "Her cat") if secret in content
        ]
    assert b"Tommy is not" in exports.export(found, ".csv")
    history = items.detail(found, items.find(found, "0")).history
    assert history["action"].tolist() == ["rating left out"]


def test_no_way_in_admits_an_erased_participant(database):
    found = manage.find(manage.DEFAULT_STUDY)
    (item,) = making.items(1)
    manage.add_items(found, [item])
    link = {"open": raters.open_link(found), "participant": "Zofia"}
    Tab(**link).rate(3)
    earlier = [exports.export(found, ".csv", pseudonyms=choice) for choice in (False, True)]
    raters.erase(found, "Zofia")
    assert Tab(**link | {"participant": " ZOFIA"}).turn is None
    assert not any(rating_files.add(found, content, "old.csv").changes for content in earlier)
    with pytest.raises(InputError, match="was erased"):
        raters.invite_all(found, ["Anna", "zofia"])
    with pytest.raises(InputError, match="was erased"):
        ratings.save_seen_ratings(item, making.result(item), "Zofia", {"lid": 5})
    assert raters.list_raters(found) == []

    # Another study is not affected, and neither is a name that was invited by mistake.
    raters.invite(manage.create(STUDY), "Zofia")
    raters.erase(pilot(), "Zofia")
    raters.invite(pilot(), "Zofia")
    assert manage.find(STUDY).withdrawals == 0


def test_a_participant_who_was_renamed_and_then_erased_does_not_come_back_with_an_archive():
    found = manage.create(STUDY)
    manage.add_items(found, making.items(1))
    Tab(open=raters.open_link(found), participant="Zofia").rate(3)
    archive = exports.export(found, ".study")
    raters.invite(found, "Zofia")
    raters.erase(found, "Zofia (open link)")
    archives.restore("Copy", archive)
    assert raters.list_raters(manage.find("Copy")) == []


def test_erasure_leaves_no_byte_in_the_data_folder_or_says_where(home):
    study(1, own_word=True, raters_per_item=4)
    for name, word in {"Zofia": "zebrafish", "Anna": "zebra", "Ben": "zebras", "Cy": "lid"}.items():
        rate(rater(name), word=word)
    found = manage.find(STUDY)
    item_id = items.find(found, "0")
    spellings.merge(found, item_id, ["zebra", "zebras"], "zebrafish")
    raters.exclude(found, "Cy", "Sat beside ZOFIA")
    items.adjudicate(found, item_id, "lid", 4, "Zofia misread it")
    own_backup = backups.back_up()
    prepared = LargeFile("large.csv")
    prepared.path.write_bytes(exports.export(found, ".csv"))
    own_backup.with_name(".restoring-1.db").write_bytes(own_backup.read_bytes())
    assert str(own_backup) in " ".join(raters.erase(found, "Zofia"))
    for path in home.rglob("*"):
        if path.is_file():
            content = path.read_bytes().lower()
            assert (b"zofia" in content or b"zebrafish" in content) == (path == own_backup)
    assert data.load(found).own_words["word"].tolist() == ["zebra", "zebra", "lid"]
    assert raters.find(found, "Cy").exclusion_reason == "Sat beside [erased]"

    manage.delete(found)
    manage.restore_backup(own_backup)
    assert [one.name for one in raters.list_raters(pilot())] == ["Anna", "Ben", "Cy"]
    assert backups.kept() == list(own_backup.parent.iterdir())


def test_erasure_says_so_while_a_long_read_keeps_the_log_and_of_other_studies(home):
    study(1)
    rate(rater("Zofia"))
    raters.invite(manage.create("Second wave"), "zofia")
    with closing(sqlite3.connect(home / "clozeplaus.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM raters").fetchall()
        remains = " ".join(raters.erase(pilot(), "Zofia"))
    assert "SQLite’s log holds" in remains
    assert "also in “Second wave”" in remains


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_owner_can_read_the_database_and_its_backups(home):
    study(1)
    stored = [backups.back_up(), *home.glob("clozeplaus.db"), *home.glob("clozeplaus.db-*")]
    assert [path.stat().st_mode & 0o077 for path in stored] == [0] * 4
