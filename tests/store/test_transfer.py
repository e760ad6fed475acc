"""A study's exports and its archive."""

import csv
import gzip
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import func, select

from clozeplaus.errors import InputError
from clozeplaus.formats.claire import read_labelled
from clozeplaus.formats.items import read_items
from clozeplaus.items import Verdict, make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import items as stored_items
from clozeplaus.store import scores, study_models
from clozeplaus.store.db.database import reading, study_transaction, writing
from clozeplaus.store.records import PracticeItem, Question
from clozeplaus.store.schema import metadata, rater_tables
from clozeplaus.studies import (
    data,
    editing,
    exports,
    imports,
    manage,
    model_choice,
    own_words,
    raters,
    rating_session,
    ratings,
    restoring,
    uploaded_scores,
)
from clozeplaus.studies.exports import Rows
from tests.store.making import STUDY, items, rate, rater, result, study

RELEASED = Path(__file__).parent / "released"
SEVEN = RatingScale(1, 7)


def add_ratings(rows):
    return imports.add_ratings(STUDY, f"rater,item,filler,rating\n{rows}".encode())


def exported(name=STUDY, rows=Rows.RATINGS, **options):
    return list(map(json.loads, exports.export(name, ".jsonl", rows, **options).splitlines()))


def copy_through(content, name="export", **rules):
    manage.create("Copy", **rules)
    manage.add_items("Copy", read_items(content, name))
    return imports.add_ratings("Copy", content, name)


def work(name, count=10**6, value=7):
    who = rater(name)
    rating_session.consent(who)
    with writing() as connection:
        answer = {"rater_id": who.id, "question": "time", "answer": name.lower()[::-1]}
        connection.execute(rater_tables.answers.insert().values(answered_at=func.now(), **answer))
        prolific = {"prolific_study": "st1", "prolific_session": f"se-{who.id}"}
        connection.execute(rater_tables.raters.update().filter_by(id=who.id), prolific)
    while count and (turn := rating_session.current(who)):
        if turn.needs_word:
            rating_session.give_word(who, turn.item_id, "Lids" if name == "Ann" else "lid")
        else:
            rating_session.rate(who, turn.filler_id, value, 1.5)
            count -= 1
    return who


@pytest.fixture
def lab():
    """A running study with something in every table."""
    question = Question("time", "How long have you spoken English?")
    rules = {"consent": "Agree?", "own_word": True, "participant_questions": (question,)}
    found = manage.create(STUDY, scale=SEVEN, **rules)
    manage.add_items(STUDY, items(4, columns={"condition": "A", "rating": "old"}))
    manage.add_items(STUDY, items(1, start=9, gold=[7, 4, 1]), checks=True)
    first, second, *_ = (editing.find_item(STUDY, str(n)) for n in range(4))
    work("Ann", 6)
    left = work("Bob", 4, value=2)
    rating_session.flag(left, rating_session.current(left).filler_id, "Which pot?")
    rating_session.consent(rater("Declined"), False)
    raters.exclude(STUDY, "Bob", "Bob was quick")
    ratings.note_seen(items(1)[0], "Ann")
    add_ratings("Ann,0,moon,1\n")
    editing.adjudicate(STUDY, first, "lid", 6.5, "agreed")
    own_words.merge(STUDY, first, ["lids"], "lid")
    reworded = editing.reworded(editing.stored(STUDY, second).item, sentence="Shut pan 1: ___.")
    editing.correct(STUDY, second, reworded, keep_ratings=False)
    work("Cem", 1)
    uploaded_scores.add(STUDY, "mine", b"item,filler,score\n0,lid,-2.5\n", lower_is_better=True)
    manage.set_practice(STUDY, [PracticeItem(make_item("Try ___.", ["it"]), 7, "It fits.")])
    study_models.set_paused(found.id, True)
    raters.open_link(STUDY)
    return found


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_export_imports_again_unchanged(suffix):
    found = manage.create(STUDY)
    awkward = ["=1+1", "None", "007", 'salt, "coarse" café', "-x"]
    first = make_item("@Add ___;\nstir.", awkward, id="0", title="NA", gold=[1, 2, 3, 4, 4.5])
    manage.add_items(STUDY, [first, *items(1, kind="metonymy", columns={"list": "B"})])
    ratings.note_seen(first, "+Seen")
    for name in ("+Seen", "Out"):
        rate(rater(name), value=lambda turn: turn.filler_id % 5 + 1, seconds=1.23456)
    rating_session.skip(rater("Left"), rate(rater("Left"), 1)[0].filler_id)
    raters.exclude(STUDY, "Out", "=too quick")
    stored = stored_items.of_study(found.id)
    scores.save(found.id, stored, [result(one.item, 10 / 3, "0012e5") for one in stored])

    content = exports.export(STUDY, suffix)
    assert copy_through(content).added == 17
    again = imports.add_ratings(STUDY, content)
    assert str(again) == "Ratings added: 0. Already in the study: 17."
    assert exported("Copy") == exported()
    assert [row["ensemble_version"] for row in exported()] == ["0012e5"] * 17


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_the_first_releases_exports_still_import(suffix):
    """The files in released/ are never regenerated. Their raters and scores are simulated."""
    copy_through((RELEASED / f"0001{suffix}").read_bytes())
    assert exports.export("Copy", ".jsonl") == (RELEASED / "0001.jsonl").read_bytes()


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
        "rater.time": "nna",
    }
    consents = [(one["consent"], one["consent_text"]) for one in exported(rows=Rows.RATERS)]
    assert consents == [(True, "Agree?"), (True, "Agree?"), (False, "Agree?"), (True, "Agree?")]
    word = exported(rows=Rows.WORDS)[0]
    assert (word["rater"], word["own_word"], word["counted_as"]) == ("Ann", "Lids", "lid")


def test_an_export_brings_its_scale_and_uploaded_scores_along(lab):
    content = exports.export(STUDY, ".csv")
    manage.create("Five")
    with pytest.raises(InputError, match="on the scale 1–7, but the study’s is 1–5"):
        imports.add_ratings("Five", content)
    copy_through(content, scale=SEVEN)
    assert model_choice.status("Copy").models["mine"].uploaded
    counted = [[row["excluded"] for row in exported(name)] for name in (STUDY, "Copy")]
    assert counted[0] == counted[1]


@pytest.mark.parametrize("rows", Rows)
def test_pseudonyms_leave_no_name_or_prolific_id(lab, rows):
    text = exports.export(STUDY, ".csv", rows, pseudonyms=True).decode("utf-8-sig")
    assert not any(secret in text for secret in ("Ann", "Bob", "Cem", "se-", "st1"))
    key = {one["pseudonym"]: one["rater"] for one in exported(rows=Rows.RATERS)}
    names = [key[one["rater"]] for one in csv.DictReader(io.StringIO(text))]
    assert names == [one["rater"] for one in exported(rows=rows)]


def test_pseudonyms_reach_the_names_in_a_leads_notes(lab):
    raters.exclude(STUDY, "Bob", "BOB copied from ann in se-2")
    editing.adjudicate(STUDY, editing.find_item(STUDY, "0"), "lid", 6, "Cem’s 2 is a slip")
    rater("2"), rater("Item")
    key = {one["rater"]: one["pseudonym"] for one in exported(rows=Rows.RATERS)}
    text = exports.export(STUDY, ".csv", pseudonyms=True).decode()
    assert f"{key['Bob']} copied from {key['Ann']} in {key['Bob']}," in text
    assert f"{key['Cem']}’s 2 is a slip" in text
    assert "item corrected and rated again" in text


def test_an_erased_participant_is_in_no_file_of_the_database(lab, home):
    def stored():
        return b"".join(path.read_bytes() for path in home.glob("clozeplaus.db*"))

    traces = (b"se-2", b"Bob was quick", b"Which pot?")
    assert all(trace in stored() for trace in traces)
    raters.erase(STUDY, "Bob")
    assert [trace for trace in traces if trace in stored()] == []


def test_an_archive_restores_every_table_exactly(database, lab):
    def tables():
        with reading() as connection:
            return {
                name: [row._asdict() for row in connection.execute(select(one).order_by(*one.c))]
                for name, one in metadata.tables.items()
                if name not in ("sign_outs", "sightings")
            }

    def plain(rows):
        own = ("id", "token", "open_token", "replaced_by")
        cells = ({k: v for k, v in row.items() if k not in own and k[-3:] != "_id"} for row in rows)
        return sorted(map(repr, cells))

    token, before, rows = rater("Ann").token, tables(), exported()
    assert [name for name, held in before.items() if not held] == []
    archive = exports.export(STUDY, ".study")
    assert token.encode() not in gzip.decompress(archive)
    with pytest.raises(InputError, match="already"):
        restoring.restore(STUDY, archive)
    restoring.restore("Dry", archive, dry_run=True)
    manage.delete(STUDY)
    restoring.restore(STUDY, archive)

    after = tables()
    assert {name: plain(after[name]) for name in after} == {n: plain(before[n]) for n in before}
    assert exported() == rows
    [earlier] = [one for one in after["items"] if one["replaced_by"]]
    assert earlier["replaced_by"] == editing.find_item(STUDY, "1")
    assert rating_session.current(rater("Cem")).place == 2


def test_a_restored_study_sends_nothing_to_a_chat_model():
    found = manage.create(STUDY)
    with study_transaction(found.id) as (connection, _):
        study_models.set_role(
            connection, found.id, ["chat:x", "tfidf-nb"], study_models.Role.CHOSEN
        )
    restored = restoring.restore("Copy", exports.export(STUDY, ".study"))
    assert model_choice.chosen("Copy") == ["tfidf-nb"]
    assert "chat:x" in restored.notes[-1]


def test_a_damaged_archive_restores_nothing():
    study(1)
    whole = exports.export(STUDY, ".study")
    hollow = gzip.compress(gzip.decompress(whole)[:5000])
    for content in (b"", b"rater,item", gzip.compress(b"text"), whole[:-99], hollow):
        with pytest.raises(InputError, match=r"damaged, or is not a \.study file"):
            restoring.restore("Copy", content)
    assert len(manage.list_studies()) == 1


def test_claires_layout_holds_the_means_of_the_ratings_that_count(database, tmp_path):
    study(2, scale=SEVEN)
    with pytest.raises(InputError, match="none yet"):
        exports.export(STUDY, ".zip")
    add_ratings("A,1,lid,7\nB,1,lid,4\nC,1,lid,1\nA,1,moon,2\nB,1,moon,3\n")
    raters.exclude(STUDY, "C", "careless")
    zipfile.ZipFile(io.BytesIO(exports.export(STUDY, ".zip"))).extractall(tmp_path)
    (labelled,) = read_labelled(tmp_path / "study_data.tsv")
    assert labelled.item == replace(items(2)[1], fillers=("lid", "moon"), gold=(4.0, 2.0))
    assert labelled.labels == (Verdict.PLAUSIBLE, Verdict.IMPLAUSIBLE)


def test_deleting_a_study_leaves_the_others(database):
    study(1)
    token = raters.invite(STUDY, "Anna")
    rate(rater("Anna"))
    manage.create("Other")
    manage.add_items("Other", items(1))
    manage.delete(STUDY)
    with pytest.raises(InputError, match="link does not work"):
        raters.invited(token)
    assert [len(data.load(one.name).items) for one in manage.list_studies()] == [1]
