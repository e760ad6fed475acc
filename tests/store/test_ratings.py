"""Ratings: their place, history, origin and blindness."""

from dataclasses import replace
from datetime import timedelta

import pytest

from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.store import rater_tallies
from clozeplaus.store import ratings as stored_ratings
from clozeplaus.store.db import database as store
from clozeplaus.store.ratings import NewRating, Origin
from clozeplaus.store.records import Category, Exclusion
from clozeplaus.studies import data, manage, quality, raters, ratings
from clozeplaus.studies.transfer import ratings as rating_files
from tests.store.making import (
    STUDY,
    at_work,
    current,
    items,
    pilot,
    press,
    rate,
    rate_again,
    rater,
    result,
    study,
)

pytestmark = pytest.mark.usefixtures("database")


def test_each_rater_has_an_order_of_their_own_that_outlasts_the_process():
    manage.create(STUDY)
    manage.add_items(pilot(), items(1, fillers=list("abcdefgh")))
    anna = rater("Anna")
    first, place = rate(anna, 3), current(anna)
    store.close()
    assert current(anna) == place
    annas = [turn.filler for turn in first + rate(anna)]
    assert sorted(annas) == list("abcdefgh")
    assert annas != [turn.filler for turn in rate(rater("Ben"))]


def test_a_repeat_changes_nothing_and_a_change_is_kept_in_the_history():
    study(1)
    anna = rater("Anna")
    (turn,) = rate(anna, 1, lambda turn: 4)
    for value in (4, 2, 2, 5):
        rate_again(anna, turn, value)
    assert data.load(pilot()).ratings["rating"].tolist() == [5]
    assert rater_tallies.changes(anna.study_id)["earlier"].tolist() == [2, 4]
    assert current(anna).place == 2


def test_going_back_retraces_the_raters_steps_across_items():
    study(2)
    anna = rater("Anna")
    turns = rate(anna, 4)
    rate_again(anna, turns[1], 5)
    tab = at_work(anna)
    for turn, value in zip(turns[::-1], [3, 3, 5, 3], strict=True):
        tab.press("back")
        assert (tab.turn.filler_id, tab.turn.given) == (turn.filler_id, value)


def test_a_rater_can_touch_only_their_own_items_and_only_on_the_scale():
    study(2, raters_per_item=1)
    anna, bens = rater("Anna"), current(rater("Ben")).filler_id
    with pytest.raises(InputError, match="not among yours"):
        press(anna, "rate", filler=bens, value=3)
    with pytest.raises(InputError, match="not among yours"):
        press(anna, "flag", filler=bens, comment="odd")
    for value in (0, 6):
        with pytest.raises(InputError, match="not a rating"):
            press(anna, "rate", value=value)
    assert data.load(pilot()).ratings.empty


def test_a_rating_is_blind_until_its_rater_has_seen_the_scores():
    study(2)
    anna = rater("Anna")
    (early,) = rate(anna, 1)
    ratings.note_seen(make_item("Boil it. cover pot 0 with a [MASK]", ["plate"]), "anna")
    rate_again(anna, early, 3)
    rate(anna), rate(rater("Ben"))
    blind = data.load(pilot()).ratings.groupby(["rater", "item_id"])["blind"].sum()
    assert blind.tolist() == [1, 3, 3, 3]
    rate_again(anna, early, 4)
    assert data.load(pilot()).ratings["blind"].sum() == 9


def test_the_score_page_replaces_ratings_but_no_score_after_a_filler_is_added():
    (item,) = items(1)
    grown = replace(item, fillers=("plate", *item.fillers))
    ratings.save_seen_ratings(item, result(item), "Anna", {"lid": 5, "moon": 1})
    ratings.save_seen_ratings(grown, result(grown, 2.0, "v2"), "anna", {"lid": 4, "plate": 3})
    loaded = data.load(manage.find(manage.DEFAULT_STUDY))
    rows = loaded.ratings.merge(loaded.fillers).merge(loaded.scores)
    assert len(loaded.items) == 1
    assert rows[["filler", "rating", "blind", "version", "score"]].values.tolist() == [
        ["lid", 4, False, "v1", 4.5],
        ["moon", 1, False, "v1", 4.5],
        ["plate", 3, False, "v2", 2.0],
    ]


def test_the_score_page_reads_and_clears_only_that_raters_ratings():
    (item,) = items(1)
    assert ratings.seen_ratings(item, "Anna") == {}
    assert manage.list_studies() == []
    ratings.save_seen_ratings(item, result(item), "Anna", {"lid": 5, "moon": 1})
    ratings.save_seen_ratings(item, result(item), "Ben", {"lid": 2})
    saved = ratings.save_seen_ratings(item, result(item), "anna", {"lid": None, "cloth": None})
    assert saved == ratings.Saved(stored=0, cleared=1)
    assert [ratings.seen_ratings(item, name) for name in ("Anna", "Ben")] == [
        {"moon": 1},
        {"lid": 2},
    ]
    ratings.save_seen_ratings(item, result(item), "Ben", {"lid": None})
    work = quality.by_rater(manage.find(manage.DEFAULT_STUDY))[["rater", "items", "ratings"]]
    assert work.values.tolist() == [["Anna", 1, 1], ["Ben", 0, 0]]


def test_a_file_replaces_only_an_older_rating_and_counts_none_again():
    study(1, raters_per_item=1)
    anna = rater("Anna")
    lid, cloth, moon = sorted(turn.filler_id for turn in rate(anna))
    later = store.now() + timedelta(days=1)
    given = [
        imported(lid, 3, left_out=Exclusion(note="misread")),
        imported(cloth, 5, rated_at=later),
        imported(moon, 1),  # with no time, so not known to be newer
    ]
    write(anna, given)
    write(anna, [imported(lid, 3)])
    write(rater("Ben"), [imported(moon, 1)])
    assert data.load(pilot()).ratings[["rating", "reason", "origin"]].values.tolist() == [
        [3, "misread", "rate page"],
        [5, "", "import"],
        [3, "", "rate page"],
        [1, "", "import"],
    ]


def test_a_filler_needs_another_rater_while_its_rating_is_left_out():
    study(1, raters_per_item=1)
    turn = rate(rater("Anna"))[0]
    raters.leave_out(pilot(), "Anna", turn.filler_id, Exclusion(Category.MISTAKE))
    assert current(rater("Cleo")) is not None
    raters.leave_out(pilot(), "Anna", turn.filler_id, None)
    assert current(rater("Cleo")) is None


def test_ratings_of_one_filler_leave_the_item_to_be_rated():
    study(1, raters_per_item=2)
    content = b"rater,item,filler,rating\nAnna,0,lid,4\nBen,0,lid,4\n"
    rating_files.add(manage.find(STUDY), content, "ratings.csv")
    assert len(rate(rater("Cleo"))) == 3
    assert sorted(turn.filler for turn in rate(rater("Anna"))) == ["cloth", "moon"]
    assert rate(rater("Dan")) == []


def imported(filler_id, value, **more):
    return NewRating(filler_id, value, origin=Origin.IMPORT, **more)


def write(who, given):
    with store.study_transaction(who.study_id) as (connection, _):
        stored_ratings.write(connection, who, given)
