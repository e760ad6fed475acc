"""Items and ratings going into a study and coming out."""

import io
import zipfile
from dataclasses import replace

import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats.claire import read_labelled
from clozeplaus.formats.items import read_items
from clozeplaus.items import Verdict, make_item
from clozeplaus.store import items as stored_items
from clozeplaus.store import scores
from clozeplaus.studies import data, exports, imports, manage, raters, rating_session, ratings
from tests.store.making import STUDY, items, rate, rater, result, study

HEADER = "rater,item,filler,rating\n"


def add_ratings(rows):
    return imports.add_ratings(STUDY, (HEADER + rows).encode(), "ratings.csv")


def test_adding_twice_adds_nothing_and_items_that_share_an_id_both_survive(database):
    study(2)
    assert manage.add_items(STUDY, items(3)) == manage.Added("Items", 1, 2)
    manage.add_items(STUDY, [make_item("Shut the ___.", ["lid", "door"], id="1")])
    assert [item.id for item in data.load(STUDY).items.values()] == ["0", "1~1", "2", "1~2"]
    assert add_ratings("A,1,door,5\nA,1~1,lid,2\n").new == 2
    with pytest.raises(InputError, match=r"Several items.*1~1.*1~2"):
        add_ratings("A,1,lid,5\n")


def test_a_repeated_filler_is_rated_once():
    manage.create(STUDY)
    manage.add_items(STUDY, items(1, fillers=["a", "b", "a"], gold=[1, 5, 2]))
    (item,) = data.load(STUDY).items.values()
    assert (item.fillers, item.gold) == (("a", "b"), (1.5, 5))


def test_a_file_with_faults_names_them_all_and_adds_nothing(database):
    study(1)
    with pytest.raises(InputError) as caught:
        add_ratings("A,0,lid,5\nA,7,lid,5\nA,0,hat,5\na,0,lid,4\n")
    assert [line.partition(":")[0] for line in str(caught.value).splitlines()[1:]] == [
        "Row 3, column “item”",
        "Row 4, column “filler”",
        "Row 5, column “rating”",
    ]
    assert data.load(STUDY).raters.empty


def test_imported_ratings_fill_places_and_importing_again_adds_nothing(database):
    study(2, raters_per_item=1)
    assert add_ratings("A,0,lid,5\nA,0,moon,1\n") == manage.Added("Ratings", 2, 0)
    assert add_ratings("a,0,lid,5\nA,0,moon,2\n") == manage.Added("Ratings", 1, 1)
    assert {turn.item.sentence for turn in rate(rater("B"))} == {"Cover pot 1 with a ______."}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_export_imports_again_unchanged(database, suffix):
    found = manage.create(STUDY)
    awkward = ["=1+1", "None", "007", 'salt, "coarse" café', "-x"]
    first = make_item("@Add ___;\nstir.", awkward, id="0", title="NA", gold=[1, 2, 3, 4, 4.5])
    manage.add_items(STUDY, [first, *items(1, kind="metonymy")])
    ratings.note_seen(first, "+Seen")
    for name in ("+Seen", "Out"):
        rate(rater(name), value=lambda turn: turn.filler_id % 5 + 1, seconds=1.23456)
    rating_session.skip(rater("Left"), rate(rater("Left"), 1)[0].filler_id)
    raters.exclude(STUDY, "Out", "=too quick")
    stored = stored_items.of_study(found.id)
    scores.save(found.id, stored, [result(one.item, 10 / 3, "0012e5") for one in stored])

    exported = exports.export(STUDY, suffix)
    manage.create("Copy")
    manage.add_items("Copy", read_items(exported, "export" + suffix))
    assert imports.add_ratings("Copy", exported, "export" + suffix).new == 17
    assert imports.add_ratings(STUDY, exported, "export" + suffix).new == 0
    again = exports.export("Copy", ".jsonl")
    assert again == exports.export(STUDY, ".jsonl")
    assert again.count(b"0012e5") == 17


def test_claires_layout_holds_the_means_of_the_ratings_that_count(tmp_path):
    study(2)
    with pytest.raises(InputError, match="none yet"):
        exports.export(STUDY, ".zip")
    add_ratings("A,1,lid,5\nB,1,lid,4\nC,1,lid,1\nA,1,moon,2\nB,1,moon,3\n")
    raters.exclude(STUDY, "C", "careless")
    zipfile.ZipFile(io.BytesIO(exports.export(STUDY, ".zip"))).extractall(tmp_path)
    (labelled,) = read_labelled(tmp_path / "study_data.tsv")
    assert labelled.item == replace(items(2)[1], fillers=("lid", "moon"), gold=(4.5, 2.5))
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


def test_samples_of_two_splits_of_claire_go_into_one_study(claire_dir):
    manage.create(STUDY)
    assert manage.add_items(STUDY, imports.claire_sample("dev", 20)).new == 20
    assert manage.add_items(STUDY, imports.claire_sample("dev", 30)).new == 10
    assert manage.add_items(STUDY, imports.claire_sample("train", 30)).new == 30
    assert data.load(STUDY).fillers["gold"].notna().all()
