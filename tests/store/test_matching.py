"""Which filler a row means: by all that it says, in the wording that it was written for."""

import pytest

from clozeplaus.errors import InputError
from clozeplaus.studies import manage
from tests.store.files import (
    add_items,
    add_ratings,
    add_scores,
    correct,
    counting,
    export,
    score_values,
)
from tests.store.making import STUDY

SURVEY = "rater,tea:leavs,tea:cup\nAnn,5,2\n"


@pytest.fixture(autouse=True)
def tea():
    manage.create(STUDY)
    add_items("id,sentence,fillers\ntea,Pour the watr over the ___.,leavs|stove|cup\n")


def fix_typos():
    correct("tea", ["leaves", "stove", "cup"], keep=True, sentence="Pour the water over the ___.")


def test_an_earlier_spelling_still_names_its_filler():
    fix_typos()
    add_ratings("rater,id,sentence,filler,rating\nAnn,tea,Pour the watr over the ___.,leavs,5\n")
    add_ratings("rater,sentence,rating\nBob,Pour the watr over the leavs.,4\n")
    add_scores("item,filler,score\ntea,leavs,9\n")
    assert counting() == {("Ann", "tea", "leaves"): 5, ("Bob", "tea", "leaves"): 4}
    assert score_values() == {("tea", "leaves"): 9}


@pytest.mark.parametrize(
    "sentence", ["Never pour the oil over the ___.", "Pour the wine over the ___."]
)
def test_a_sentence_that_the_item_never_had_is_not_its_own(sentence):
    fix_typos()
    with pytest.raises(InputError, match="has another sentence"):
        add_ratings(f"rater,id,sentence,filler,rating\nAnn,tea,{sentence},cup,5\n")
    with pytest.raises(InputError, match="has another sentence"):
        add_scores(f"item,sentence,filler,score\ntea,{sentence},cup,5\n")


def test_a_number_counts_a_repeated_filler_as_its_file_did():
    add_items("id,sentence,fillers\n7,Brush your ___.,teeth|teeth|volcano|hair\n")
    add_scores("7_1\t5\n7_2\t4.9\n7_3\t1\n7_4\t4\n")
    assert score_values() == {("7", "teeth"): 5, ("7", "volcano"): 1, ("7", "hair"): 4}
    add_ratings("rater,7_3,7_4\nAnn,1,4\n")
    assert counting() == {("Ann", "7", "volcano"): 1, ("Ann", "7", "hair"): 4}


def test_a_number_keeps_its_filler_when_another_is_removed_or_added():
    correct("tea", ["leaves", "cup"], keep=True)
    upload = add_scores("tea_1\t5\ntea_2\t1\ntea_3\t2\n")
    assert [row for row, _ in upload.unmatched] == [2]
    assert score_values() == {("tea", "leaves"): 5, ("tea", "cup"): 2}
    add_ratings("rater,tea_2,tea_3\nAnn,1,2\n")
    assert counting() == {("Ann", "tea", "cup"): 2}
    [(row, why)] = add_scores("tea_1\t5\ntea_2\t2\n").unmatched
    assert (row, "by their text" in why) == (2, True)


def test_a_survey_does_not_put_its_ratings_on_the_new_wording():
    add_ratings(SURVEY)
    add_scores("item,filler,score\ntea,cup,9\n")
    correct("tea", keep=False, sentence="Never pour oil over the ___.")
    assert (add_ratings(SURVEY).unchanged, counting()) == (2, {})
    assert (add_ratings(SURVEY + "Bob,4,1\n").added, counting()) == (2, {})
    with pytest.raises(InputError, match="in its earlier wording"):
        add_scores("item,filler,score\ntea,cup,9\n")
    assert "present one is assumed" in add_ratings("rater,tea:cup\nCem,1\n").notes[-2]
    add_ratings("rater,tea:leavs,tea:cup\nAnn,1,2\n")
    assert set(counting()) == {
        ("Cem", "tea", "cup"),
        ("Ann", "tea", "leavs"),
        ("Ann", "tea", "cup"),
    }
    assert add_ratings(export()).changes == add_ratings(SURVEY).changes == 0


def test_a_sentence_a_time_or_an_id_names_the_earlier_wording_of_an_unrated_item():
    correct("tea", keep=True, sentence="Never pour oil over the ___.")
    add_ratings(
        "rater,item,sentence,filler,rating,time\nAnn,tea,Pour the watr over the ___.,cup,2,\n"
        "Bob,tea,,cup,2,2020-01-01\nCem,tea@1,,cup,2,\nDi,tea,Never pour oil over the ___.,cup,5,\n"
    )
    assert counting() == {("Di", "tea", "cup"): 5}
    assert export().count("tea@1") == 3
