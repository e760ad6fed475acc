"""A study's exports and its archive."""

import csv
import gzip
import io
import json
import re
import sqlite3
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from clozeplaus.cli import app
from clozeplaus.errors import InputError
from clozeplaus.formats import export_columns
from clozeplaus.formats.claire import read_labelled
from clozeplaus.items import MAX_TEXT_LENGTH, Verdict, make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import archives as stored_archives
from clozeplaus.store import items as stored_items
from clozeplaus.store import schema, scores, spellings
from clozeplaus.store import studies as stored_studies
from clozeplaus.store.db.database import reading, study_transaction, writing
from clozeplaus.store.records import Category, PracticeItem
from clozeplaus.store.schema import metadata
from clozeplaus.studies import data, manage, model_choice, raters, ratings
from clozeplaus.studies import items as study_items
from clozeplaus.studies.transfer import archives, exports
from clozeplaus.studies.transfer import items as adding
from clozeplaus.studies.transfer import ratings as imports
from clozeplaus.studies.transfer.exports import Rows
from clozeplaus.study_rules import Question
from tests.store import files
from tests.store.files import add_scores, correct, counting, pilot
from tests.store.making import STUDY, current, items, press, rate, rate_again, rater, result, study
from tests.store.tabs import Tab

RELEASED = Path(__file__).parent / "released"
# Written by the release with the schema 0004, and never made again. The raters are simulated.
CORRECTED = RELEASED / "corrected"
SEVEN = RatingScale(1, 7)


def add_ratings(rows):
    return imports.add(pilot(), f"rater,item,filler,rating\n{rows}".encode())


def exported(name=STUDY, rows=Rows.RATINGS, **options):
    return list(
        map(json.loads, exports.export(manage.find(name), ".jsonl", rows, **options).splitlines())
    )


def without_origin(rows):
    return [{key: cell for key, cell in row.items() if key != "rating_origin"} for row in rows]


def copy_through(content, name="export", **rules):
    copy = manage.create("Copy", **rules)
    adding.apply(adding.plan(copy, adding.read(copy, content, name)), adding.Choices())
    return imports.add(copy, content, name)


def work(name, count=10**6, value=7):
    """Returns the rater, and the turns that they rated."""
    who = rater(name)
    press(who, "agree")
    press(who, "answer", answers={"time": name.lower()[::-1]})
    with writing() as connection:
        prolific = {"prolific_study": "st1", "prolific_session": f"se-{who.id}"}
        connection.execute(schema.raters.update().filter_by(id=who.id), prolific)
    return who, rate(who, count, lambda turn: value, 1.5, "Lids" if name == "Ann" else "lid")


@pytest.fixture
def lab():
    """A running study with something in every table."""
    question = Question("time", "How long have you spoken English?")
    rules = {"consent": "Agree?", "own_word": True, "participant_questions": (question,)}
    found = manage.create(STUDY, scale=SEVEN, **rules)
    manage.add_items(pilot(), items(4, columns={"condition": "A", "rating": "old"}))
    stored_items.add(pilot().id, items(1, start=9, gold=[7, 4, 1]), checks=True)
    first = study_items.find(pilot(), "0")
    ann, turns = work("Ann", 6)
    press(work("Bob", 4, value=2)[0], "flag", comment="Which pot?")
    press(rater("Declined"), "decline")
    raters.exclude(pilot(), "Bob", "Bob was quick")
    ratings.note_seen(items(1)[0], "Ann")
    rate_again(ann, turns[2], 1)
    study_items.adjudicate(pilot(), first, "lid", 6.5, "agreed")
    spellings.merge(found, first, ["lids"], "lid")
    correct("1", keep=False, sentence="Shut pan 1: ___.")
    work("Cem", 1)
    add_scores("item,filler,score\n0,lid,-2.5\n", lower_is_better=True)
    stored_studies.set_practice(
        pilot().id, [PracticeItem(make_item("Try ___.", ["it"]), 7, "It fits.")]
    )
    scores.set_paused(found.id, True)
    raters.open_link(pilot())
    return found


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_export_imports_again_unchanged(suffix):
    found = manage.create(STUDY)
    awkward = ["=1+1", "None", "007", 'salt, "coarse" café', "-x"]
    first = make_item("@Add ___;\nstir.", awkward, id="0", title="NA", gold=[1, 2, 3, 4, 4.5])
    manage.add_items(pilot(), [first, *items(1, kind="metonymy", columns={"list": "B"})])
    ratings.note_seen(first, "+Seen")
    for name in ("+Seen", "Out"):
        rate(rater(name), value=lambda turn: turn.filler_id % 5 + 1, seconds=1.23456)
    rate(rater("Left"), 1)
    press(rater("Left"), "skip")
    raters.exclude(pilot(), "Out", "=too quick")
    stored = stored_items.of_study(found.id)
    scores.save(found.id, stored, [result(one.item, 10 / 3, "0012e5") for one in stored])

    content = exports.export(pilot(), suffix)
    assert copy_through(content).added == 17
    again = imports.add(pilot(), content)
    assert str(again) == "Ratings added: 0. Already in the study: 17."
    assert without_origin(exported("Copy")) == exported()
    assert [row["ensemble_version"] for row in exported()] == ["0012e5"] * 17


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_the_first_releases_exports_still_import(suffix):
    """The files in released/ are never regenerated. Their raters and scores are simulated."""
    copy_through((RELEASED / f"0001{suffix}").read_bytes())
    released = list(map(json.loads, (RELEASED / "0001.jsonl").read_bytes().splitlines()))
    assert [{key: row[key] for key in released[0]} for row in exported("Copy")] == released


def test_an_export_has_what_the_study_has(database, lab):
    [row] = [one for one in exported() if one["rater"] == "Ann" and one["adjudicated"]]
    assert row.pop("consent_time").endswith("Z")
    assert row.pop("mine_version").startswith("upload-")
    assert dict(list(row.items())[16:]) == {
        "mine_raw": -2.5,
        "mine_lower_is_better": True,
        "scale": "1 to 7",
        "adjudicated": 6.5,
        "adjudication_note": "agreed",
        "condition": "A",
        "item.rating": "old",
        "own_word": "Lids",
        "consent": True,
        "prolific_study": "st1",
        "prolific_session": f"se-{rater('Ann').id}",
        "reason_category": "",
        "rater_excluded": False,
        "rater.time": "nna",
    }
    consents = [(one["consent"], one["consent_text"]) for one in exported(rows=Rows.RATERS)]
    assert consents == [(True, "Agree?"), (True, "Agree?"), (False, "Agree?"), (True, "Agree?")]
    word = exported(rows=Rows.WORDS)[0]
    assert (word["rater"], word["own_word"], word["counted_as"]) == ("Ann", "Lids", "lid")


def test_an_export_brings_its_scale_and_uploaded_scores_along(lab):
    content = exports.export(pilot(), ".csv")
    manage.add_items(manage.create("Five"), items(1))
    with pytest.raises(InputError, match="on the scale 1–7, but the study’s is 1–5"):
        imports.add(manage.find("Five"), content)
    copy_through(content, scale=SEVEN)
    assert model_choice.status(manage.find("Copy")).models["mine"].uploaded
    counted = [[row["excluded"] for row in exported(name)] for name in (STUDY, "Copy")]
    assert counted[0] == counted[1]


@pytest.mark.parametrize("rows", Rows)
def test_pseudonyms_leave_no_name_or_prolific_id(lab, rows):
    text = exports.export(pilot(), ".csv", rows, pseudonyms=True).decode("utf-8-sig")
    assert not any(secret in text for secret in ("Ann", "Bob", "Cem", "se-", "st1"))
    key = {one["pseudonym"]: one["rater"] for one in exported(rows=Rows.RATERS)}
    names = [key[one["rater"]] for one in csv.DictReader(io.StringIO(text))]
    assert names == [one["rater"] for one in exported(rows=rows)]


@pytest.mark.parametrize("rows", Rows)
def test_with_pseudonyms_a_reason_is_its_category_and_no_note_is_left(lab, rows):
    raters.exclude(pilot(), "Bob", "the tall one copied", Category.CARELESS)
    study_items.adjudicate(
        pilot(), study_items.find(pilot(), "0"), "lid", 6, "the tall one slipped"
    )
    public = exported(rows=rows, pseudonyms=True)
    assert "tall" not in str(public)
    if rows is not Rows.WORDS:
        assert "tall" in str(exported(rows=rows))
        assert "careless" in {row["reason"] for row in public}


def test_an_imported_rating_has_its_origin_and_no_invented_time(database):
    study(1)
    files.add_ratings("rater,item,filler,rating,seconds\nA,0,lid,5,2.5\n")
    rate(rater("B"), 1)
    first, second = exported()
    assert (first["time"], first["seconds"], first["rating_origin"]) == (None, 2.5, "import")
    assert (second["time"][-1], second["rating_origin"]) == ("Z", "rate page")


def test_a_simulated_studys_files_say_so_and_never_pass_for_peoples():
    study(1, simulated=True, own_word=True)
    rate(rater("A"))
    for rows in Rows:
        assert {row["simulated"] for row in exported(rows=rows)} == {"simulated"}
    assert set(study_items.for_file(pilot(), study_items.fillers(pilot()))["simulated"]) == {
        "simulated"
    }
    names = zipfile.ZipFile(io.BytesIO(exports.export(pilot(), ".zip"))).namelist()
    assert all(name.startswith("simulated_") for name in names)
    with pytest.raises(InputError, match="would pass for people’s"):
        copy_through(exports.export(pilot(), ".xlsx", pseudonyms=True))
    archives.restore("Whole", exports.export(pilot(), ".study"))
    assert manage.find("Whole").simulated


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_a_huge_extra_column_is_cut(suffix):
    manage.create(STUDY)
    manage.add_items(pilot(), items(1, columns={"notes": "x" * 3_000_000}))
    add_ratings("A,0,lid,5\n")
    assert copy_through(exports.export(pilot(), suffix)).added == 1
    assert len(exported("Copy")[0]["notes"]) == MAX_TEXT_LENGTH


@pytest.mark.parametrize("suffix", [".csv", ".zip", ".study"])
def test_a_file_is_private_and_a_full_disk_is_not_the_databases_fault(suffix, tmp_path):
    class Full(io.RawIOBase):
        def writable(self):
            return True

        def write(self, content):
            raise OSError(28, "No space left on device")

    study(1)
    add_ratings("A,0,lid,5\n")
    out = tmp_path / f"out{suffix}"
    CliRunner().invoke(app, ["study", "export", STUDY, "--out", str(out)], catch_exceptions=False)
    assert out.stat().st_mode & 0o777 == 0o600
    with pytest.raises((InputError, OSError), match="No space left"):
        exports.write(pilot(), Full(), suffix)


def test_the_column_in_the_developers_guide(monkeypatch):
    guide = (Path(__file__).parents[2] / "docs" / "development.md").read_text()
    [row] = re.findall(r'^[( ]*(Column\("letters".*?\)\)),\)?$', guide, re.MULTILINE)
    column = eval(row, vars(export_columns))
    monkeypatch.setattr(export_columns, "COLUMNS", [*export_columns.COLUMNS, column])
    study(1)
    add_ratings("A,0,lid,5\n")
    assert exported()[0]["letters"] == 3
    copy_through(exports.export(pilot(), ".csv"))
    assert data.load(manage.find("Copy")).columns.empty


def test_an_erased_participant_is_in_no_file_of_the_database(lab, home):
    def stored():
        return b"".join(path.read_bytes() for path in home.glob("clozeplaus.db*"))

    traces = (b"se-2", b"Bob was quick", b"Which pot?")
    assert all(trace in stored() for trace in traces)
    raters.erase(pilot(), "Bob")
    assert [trace for trace in traces if trace in stored()] == []


def test_an_archive_restores_every_table_exactly(database, lab):
    def tables():
        with reading() as connection:
            return {
                name: [row._asdict() for row in connection.execute(select(one).order_by(*one.c))]
                for name, one in metadata.tables.items()
                if name not in ("sign_outs", "sightings", "visitors", "rooms")
            }

    def plain(rows):
        own = ("id", "token", "open_token", "replaced_by")
        cells = ({k: v for k, v in row.items() if k not in own and k[-3:] != "_id"} for row in rows)
        return sorted(map(repr, cells))

    raters.erase(pilot(), "Declined")
    token, before, rows = rater("Ann").token, tables(), exported()
    assert [name for name, held in before.items() if not held] == []
    archive = exports.export(pilot(), ".study")
    assert token.encode() not in gzip.decompress(archive)
    with pytest.raises(InputError, match="already"):
        archives.restore(STUDY, archive)
    archives.restore("Dry", archive, dry_run=True)
    manage.delete(pilot())
    archives.restore(STUDY, archive)

    after = tables()
    assert {name: plain(after[name]) for name in after} == {n: plain(before[n]) for n in before}
    assert exported() == rows
    [earlier] = [one for one in after["items"] if one["replaced_by"]]
    assert earlier["replaced_by"] == study_items.find(pilot(), "1")
    assert current(rater("Cem")).place == 2


def test_a_restored_study_sends_nothing_to_a_chat_model():
    found = manage.create(STUDY)
    with study_transaction(found.id) as (connection, _):
        scores.set_role(connection, found.id, ["chat:x", "tfidf-nb"], scores.Role.CHOSEN)
    restored = archives.restore("Copy", exports.export(pilot(), ".study"))
    assert model_choice.chosen(manage.find("Copy")) == ["tfidf-nb"]
    assert "chat:x" in restored.notes[-1]


def test_a_damaged_archive_restores_nothing():
    study(1)
    whole = exports.export(pilot(), ".study")
    hollow = gzip.compress(gzip.decompress(whole)[:5000])
    for content in (b"", b"rater,item", gzip.compress(b"text"), whole[:-99], hollow):
        with pytest.raises(InputError, match=r"damaged, or is not a \.study file"):
            archives.restore("Copy", content)
    assert len(manage.list_studies()) == 1


def test_an_archive_without_one_of_its_tables_is_damaged(tmp_path):
    study(1)
    (path := tmp_path / "study.db").write_bytes(gzip.decompress(exports.export(pilot(), ".study")))
    connection = sqlite3.connect(path)
    connection.execute("DROP TABLE flags")
    connection.close()
    with pytest.raises(InputError, match="damaged"):
        archives.restore("Copy", gzip.compress(path.read_bytes()))


def test_a_bug_of_ours_is_not_called_a_damaged_file(monkeypatch):
    study(1)
    whole = exports.export(pilot(), ".study")
    monkeypatch.setattr(stored_archives, "_relink_earlier_wordings", lambda: None)
    with pytest.raises(TypeError):
        archives.restore("Copy", whole)


def test_a_released_archive_restores_with_its_earlier_wordings(database):
    archives.restore(STUDY, CORRECTED / "0004.study")
    released = list(map(json.loads, (CORRECTED / "0004.jsonl").read_bytes().splitlines()))
    assert [{key: row[key] for key in released[0]} for row in exported()] == released
    for name in "0004-before.csv", "0004-before-pseudonyms.csv", "0004.jsonl":
        report = imports.add(pilot(), CORRECTED / name)
        assert (report.changes, report.left_out, report.new_raters) == (0, 0, [])
    files.add_ratings("rater,tea_3,Pour the watr over the leavs.\nDi,1,5\n")
    assert (counting()["Di", "tea", "cup"], counting()["Di", "tea", "leaves"]) == (1, 5)


def test_a_released_pseudonym_means_the_rater_who_gave_its_ratings():
    """Restoring that release's archive numbers the raters anew, and so does another database."""
    archives.restore(STUDY, RELEASED / "0004.study")
    before, content = exported(), (RELEASED / "0004-pseudonyms.csv").read_bytes()
    assert (imports.add(pilot(), content).new_raters, exported()) == ([], before)
    another_day = content.replace(b"2026-12-30T", b"2026-12-29T")
    assert "P0001" in imports.add(pilot(), another_day, dry_run=True).new_raters


def test_a_restored_latin_square_goes_on_with_the_same_lists():
    manage.add_items(manage.create("First"), items(1))
    study(6, latin_square=True)
    rate(rater("A"), 2)
    archives.restore("Copy", exports.export(pilot(), ".study"))
    rest = [[turn.filler for turn in rate(rater("A", name))] for name in (STUDY, "Copy")]
    assert rest[0] == rest[1]


def test_claires_layout_holds_the_means_of_the_ratings_that_count(database, tmp_path):
    study(2, scale=SEVEN)
    with pytest.raises(InputError, match="none yet"):
        exports.export(pilot(), ".zip")
    add_ratings("A,1,lid,7\nB,1,lid,4\nC,1,lid,1\nA,1,moon,2\nB,1,moon,3\n")
    raters.exclude(pilot(), "C", "careless")
    zipfile.ZipFile(io.BytesIO(exports.export(pilot(), ".zip"))).extractall(tmp_path)
    (labelled,) = read_labelled(tmp_path / "study_data.tsv")
    assert labelled.item == replace(items(2)[1], fillers=("lid", "moon"), gold=(4.0, 2.0))
    assert labelled.labels == (Verdict.PLAUSIBLE, Verdict.IMPLAUSIBLE)


def test_deleting_a_study_leaves_the_others(database):
    study(1)
    token = raters.invite(pilot(), "Anna")
    rate(rater("Anna"))
    manage.create("Other")
    manage.add_items(manage.find("Other"), items(1))
    manage.delete(pilot())
    assert "link does not work" in str(Tab(invite=token).screen)
    assert [len(data.load(one).items) for one in manage.list_studies()] == [1]
