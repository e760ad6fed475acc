"""Ratings: their place, history and blindness, and who may give them."""

from dataclasses import replace

import pytest

from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.store import rater_tallies
from clozeplaus.store import ratings as stored_ratings
from clozeplaus.store.db import database as store
from clozeplaus.store.rater_records import ImportedRating, NewRating
from clozeplaus.store.ratings import Written
from clozeplaus.studies import data, manage, raters, rating_session, ratings
from tests.store.making import STUDY, items, rate, rater, result, study

pytestmark = pytest.mark.usefixtures("database")


def test_each_rater_has_an_order_of_their_own_that_outlasts_the_process():
    manage.create(STUDY)
    manage.add_items(STUDY, items(1, fillers=list("abcdefgh")))
    anna = rater("Anna")
    first, place = rate(anna, 3), rating_session.current(anna)
    store.close()
    assert rating_session.current(anna) == place
    annas = [turn.filler for turn in first + rate(anna)]
    assert sorted(annas) == list("abcdefgh")
    assert annas != [turn.filler for turn in rate(rater("Ben"))]


def test_a_repeat_changes_nothing_and_a_change_is_kept_in_the_history():
    study(1)
    anna = rater("Anna")
    filler = rating_session.current(anna).filler_id
    for value in (4, 4, 2, 2, 5):
        rating_session.rate(anna, filler, value)
    assert data.load(STUDY).ratings["rating"].tolist() == [5]
    assert rater_tallies.changes(anna.study_id)["earlier"].tolist() == [2, 4]
    assert rating_session.current(anna).place == 2


def test_going_back_retraces_the_raters_steps_across_items():
    study(2)
    anna = rater("Anna")
    given = [turn.filler_id for turn in rate(anna, 4)]
    rating_session.rate(anna, given[1], 5)
    steps, turn = [], rating_session.current(anna)
    while turn := rating_session.before(anna, turn.filler_id):
        steps.append((turn.filler_id, turn.given))
    assert steps[::-1] == list(zip(given, [3, 5, 3, 3], strict=True))


def test_a_rater_can_touch_only_their_own_items_and_only_on_the_scale():
    study(2, raters_per_item=1)
    anna, bens = rater("Anna"), rating_session.current(rater("Ben")).filler_id
    with pytest.raises(InputError, match="not among your items"):
        rating_session.rate(anna, bens, 3)
    with pytest.raises(InputError, match="not among your items"):
        rating_session.flag(anna, bens, "odd")
    for value in (0, 6, 2.5, True):
        with pytest.raises(InputError, match="not a rating"):
            rating_session.rate(anna, rating_session.current(anna).filler_id, value)
    assert data.load(STUDY).ratings.empty


def test_spellings_of_a_name_are_one_rater():
    study(1)
    assert len({raters.invite(STUDY, name) for name in ("Anna", "anna", "anna ", "ＡNNA")}) == 1
    assert [one.name for one in raters.list_raters(STUDY)] == ["Anna"]
    for name in (" ", "a\x00", "a" * 101):
        with pytest.raises(InputError, match="name"):
            raters.invite(STUDY, name)


def test_a_revoked_link_stays_dead_and_a_new_one_finds_the_same_work():
    study(1)
    old = raters.invite(STUDY, "Anna")
    rate(rater("Anna"), 1)
    raters.revoke(STUDY, "Anna")
    assert rating_session.current(rater("Anna")).place == 2
    for token in (old, "", "\x00", "' OR 1=1 --"):
        with pytest.raises(InputError, match="link does not work"):
            raters.invited(token)


def test_the_open_link_admits_participants_but_not_as_invited_raters():
    study(1)
    rater("Anna")
    token = raters.open_link(STUDY)
    found, first = raters.participant(token, "5f3A")
    assert found.completion_code
    assert raters.participant(token, "5F3a ")[1] == first
    raters.revoke(STUDY, "5f3a")
    for name in ("anna", "5f3a"):
        with pytest.raises(InputError, match="cannot rate through this link"):
            raters.participant(token, name)
    raters.close_link(STUDY)
    with pytest.raises(InputError, match="link does not work"):
        raters.participant(token, "new")


def test_a_rating_is_blind_until_its_rater_has_seen_the_scores():
    study(2)
    anna = rater("Anna")
    (early,) = rate(anna, 1)
    ratings.note_seen(make_item("Boil it. cover pot 0 with a [MASK]", ["plate"]), "anna")
    rating_session.rate(anna, early.filler_id, 3)
    rate(anna), rate(rater("Ben"))
    blind = data.load(STUDY).ratings.groupby(["rater", "item_id"])["blind"].sum()
    assert blind.tolist() == [1, 3, 3, 3]
    rating_session.rate(anna, early.filler_id, 4)
    assert data.load(STUDY).ratings["blind"].sum() == 9


def test_the_score_page_replaces_ratings_but_no_score_after_a_filler_is_added():
    (item,) = items(1)
    grown = replace(item, fillers=("plate", *item.fillers))
    ratings.save_seen_ratings(item, result(item), "Anna", {"lid": 5, "moon": 1})
    ratings.save_seen_ratings(grown, result(grown, 2.0, "v2"), "anna", {"lid": 4, "plate": 3})
    loaded = data.load(manage.DEFAULT_STUDY)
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
    loaded = data.load(manage.DEFAULT_STUDY)
    assert loaded.ratings["rater"].tolist() == loaded.assignments["rater"].tolist() == ["Anna"]


def test_an_import_counts_what_it_adds_replaces_and_leaves_out():
    study(1, raters_per_item=1)
    lid, cloth, moon = sorted(turn.filler_id for turn in rate(rater("Anna")))
    rows = [
        ("anna", NewRating(lid, 3, True, left_out="misread")),
        ("anna", NewRating(cloth, 5, True)),
        ("Ben", NewRating(moon, 1, True)),
    ]
    assert import_ratings(rows, dry_run=True) == Written(1, 1, 1, left_out=1)
    assert len(raters.list_raters(STUDY)) == 1
    assert import_ratings(rows) == Written(1, 1, 1, left_out=1)
    assert import_ratings([("Anna", NewRating(lid, 3, True))]) == Written(unchanged=1)
    assert data.load(STUDY).ratings["reason"].tolist() == ["misread", "", "", ""]
    assert not any(one.excluded for one in raters.list_raters(STUDY))

    # The filler whose rating is left out needs another rater, until that rating counts again.
    assert rating_session.current(rater("Cleo")) is not None
    raters.leave_out(STUDY, "Anna", lid, None)
    assert rating_session.current(rater("Cleo")) is None


def test_ratings_of_one_filler_leave_the_item_to_be_rated():
    study(1, raters_per_item=2)
    lid = data.load(STUDY).fillers["filler_id"].tolist()[0]
    import_ratings([(name, NewRating(lid, 4, True)) for name in ("Anna", "Ben")])
    assert len(rate(rater("Cleo"))) == 3
    assert sorted(turn.filler for turn in rate(rater("Anna"))) == ["cloth", "moon"]
    assert rate(rater("Dan")) == []


def import_ratings(rows, **options):
    (item_id,) = data.load(STUDY).items
    imported = [ImportedRating(name, item_id, rating) for name, rating in rows]
    with store.study_transaction(manage.find(STUDY).id) as (connection, found):
        return stored_ratings.import_ratings(connection, found, imported, **options)
