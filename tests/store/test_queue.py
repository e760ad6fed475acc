"""Who gets which item."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from clozeplaus.errors import InputError
from clozeplaus.store import vacancies
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, editing, manage, quality, raters, rating_session
from tests.store.making import FILLERS, STUDY, items, rate, rater, raters_per_item, study

pytestmark = pytest.mark.usefixtures("database")


def minutes_pass(monkeypatch, minutes):
    monkeypatch.setattr(vacancies, "now", lambda: store.now() + timedelta(minutes=minutes))


def test_three_raters_give_each_of_ten_items_exactly_two():
    study(10, raters_per_item=2)
    people = [rater(name) for name in "ABC"]
    while any([rate(who, 1) for who in people]):  # noqa: C419 - all three take their turn
        pass
    assert raters_per_item() == [2] * 10
    assert len(data.load(STUDY).ratings) == 60


def test_raters_overlap_from_the_start():
    study(10, raters_per_item=2)
    rate(rater("A"), 6), rate(rater("B"), 6)
    assert raters_per_item() == [2, 2]


def test_a_cap_leaves_no_item_stranded_when_raters_come_one_after_another():
    study(10, raters_per_item=2, cap=7)
    assert [len(rate(rater(name))) for name in "ABC"] == [21, 21, 18]
    assert raters_per_item() == [2] * 10


def test_an_abandoned_item_returns_once_its_reservation_expires(monkeypatch):
    study(1, raters_per_item=1)
    away, waiting = rater("Away"), rater("Waiting")
    rate(away, 1)
    left_open = rating_session.current(away)
    minutes_pass(monkeypatch, 29)
    assert rating_session.current(waiting) is None
    assert rating_session.standing(waiting).waiting == 1
    minutes_pass(monkeypatch, 31)
    assert len(rate(waiting)) == 3
    with pytest.raises(InputError, match="gone back"):
        rating_session.rate(away, left_open.filler_id, 5)
    assert raters_per_item() == [1]
    kept = data.load(STUDY).ratings.query("rater == 'Away'")
    assert kept[["excluded", "reason"]].values.tolist() == [[True, data.UNFINISHED]]


def test_an_expired_reservation_holds_while_there_is_other_work(monkeypatch):
    study(2, raters_per_item=1)
    away = rater("Away")
    place = rating_session.current(away)
    minutes_pass(monkeypatch, 600)
    assert rating_session.current(rater("Other")).item != place.item
    assert rating_session.current(away) == place


def test_a_skipped_item_goes_to_others_and_comes_back_only_on_request():
    study(2, raters_per_item=1)
    anna = rater("Anna")
    (begun,) = rate(anna, 1)
    rating_session.skip(anna, begun.filler_id)
    rating_session.skip(anna, begun.filler_id)  # pressed twice
    assert len(rate(anna)) == 3
    assert rating_session.standing(rater("Ben")).left == 1
    rating_session.unskip(anna)
    assert [turn.place for turn in rate(anna)] == [2, 3]
    assert not data.load(STUDY).ratings["excluded"].any()


def test_exclusion_requeues_the_items_and_can_be_undone():
    study(3, raters_per_item=1)
    careless, other = rater("Careless"), rater("Other")
    turns = rate(careless)
    assert rating_session.current(other) is None
    raters.exclude(STUDY, "careless", "always 3")
    assert set(data.load(STUDY).ratings["reason"]) == {"always 3"}
    assert rating_session.current(careless) is None
    with pytest.raises(InputError, match="has ended"):
        rating_session.rate(careless, turns[0].filler_id, 1)
    assert len(rate(other, 4)) == 4
    raters.include(STUDY, "Careless")
    assert rating_session.current(other) is None
    assert raters_per_item() == [2, 1, 1]


def test_changing_the_number_of_raters_takes_effect_at_once():
    study(2, raters_per_item=1)
    rate(rater("A"))
    manage.change(STUDY, raters_per_item=2)
    assert rating_session.current(rater("B")) is not None
    manage.change(STUDY, raters_per_item=1)
    assert rating_session.current(rater("B")) is None


def test_every_rater_gets_each_check_once_and_results_omit_it():
    study(8, raters_per_item=1, cap=4)
    checks = items(2, start=100, fillers=["lid", "moon"], gold=[5, 1])
    manage.add_items(STUDY, checks, checks=True)
    assert rating_session.standing(rater("Careful")).left == 6
    turns = rate(rater("Careful"), value=lambda turn: 4 if turn.filler == "lid" else 2)
    order = [len(turn.item.fillers) == 2 for turn in turns if turn.place == 1]
    assert order == [False, False, True, False, False, True]
    assert not any(turn.item.gold for turn in turns)
    last = rate(rater("Careless"))[-1]
    rating_session.rate(rater("Careless"), last.filler_id, 2)
    assert rating_session.current(rater("Too late")) is None
    loaded = data.load(STUDY)
    assert (len(loaded.items), len(loaded.fillers), len(loaded.ratings)) == (8, 24, 24)
    table = quality.by_rater(STUDY)[["items", "checks", "failed_checks"]]
    assert table.values.tolist() == [[4, 2, 0], [4, 2, 2], [0, 0, 0]]


def test_an_unfinished_item_never_counts():
    study(1)
    anna = rater("Anna")
    rate(anna, 2)
    assert set(data.load(STUDY).ratings["reason"]) == {data.UNFINISHED}
    rate(anna)
    assert raters_per_item() == [1]


def test_visitors_who_only_look_hold_up_nobody():
    study(2, raters_per_item=2)
    visitors = [rater(f"visitor {n}") for n in range(4)]
    seen = [rating_session.current(who) for who in visitors]
    assert rating_session.standing(rater("Anna")).left == 2
    assert len(rate(rater("Anna"))) == 6
    # The first visitor lost their place to Anna, and on pressing takes that of another visitor.
    rating_session.rate(visitors[0], seen[0].filler_id, 4)
    with pytest.raises(InputError, match="gone back"):
        rating_session.rate(visitors[1], seen[1].filler_id, 4)
    assert len(rate(visitors[0])) == 5
    assert raters_per_item() == [2, 2]


def test_a_retired_item_goes_to_nobody_and_extra_raters_are_found():
    study(3, raters_per_item=1)
    anna = rater("Anna")
    (begun,) = rate(anna, 1)
    editing.retire(STUDY, [begun.item_id])
    with pytest.raises(InputError, match="taken that item out"):
        rating_session.rate(anna, begun.others[0][0], 3)
    last = rate(anna)[-1]
    assert rating_session.standing(anna).total == 2
    editing.ask_more(STUDY, [last.item_id], 2)
    assert [len(rate(rater(name))) for name in ("Ben", "Cleo", "Dan")] == [3, 3, 0]


def test_each_rater_gets_the_items_in_a_random_order():
    study(12, raters_per_item=3, random_order=True)
    orders = [[turn.item_id for turn in rate(rater(name)) if turn.place == 1] for name in "ABC"]
    assert len({*map(tuple, orders), tuple(sorted(orders[0]))}) == 4
    assert raters_per_item() == [3] * 12


def test_a_latin_square_shows_one_filler_of_an_item_and_fills_every_filler():
    study(6, raters_per_item=2, latin_square=True)
    rating_session.current(rater("Only looks"))
    people = [rater(name) for name in "ABCDEF"]
    while any([rate(who, 1) for who in people]):  # noqa: C419 - all take their turn
        pass
    assert rate(rater("Too late")) == []
    loaded = data.load(STUDY)
    rows = loaded.ratings.merge(loaded.fillers)
    assert rows.groupby("filler_id").size().tolist() == [2] * 18
    assert rows.groupby(["rater", "item_id"]).size().tolist() == [1] * 36


def test_a_latin_square_gives_each_rater_each_position_equally_often():
    study(6, raters_per_item=1, latin_square=True)
    for name in "ABC":
        assert sorted(turn.filler for turn in rate(rater(name))) == sorted(FILLERS * 2)
    raters.exclude(STUDY, "B", "careless")
    assert sorted(turn.filler for turn in rate(rater("In B's place"))) == sorted(FILLERS * 2)


def test_a_latin_square_under_a_cap_needs_no_more_raters_than_its_places():
    study(10, raters_per_item=3, latin_square=True, cap=4)
    assert sum(len(rate(rater(str(number)))) for number in range(23)) == 90


@pytest.mark.parametrize("design", [{}, {"latin_square": True}, {"random_order": True, "cap": 3}])
def test_whatever_raters_do_no_filler_gets_too_many_and_all_can_be_completed(design, monkeypatch):
    chance = random.Random(0)
    study(4, raters_per_item=2, **design)
    people, on_screen = [rater(name) for name in "ABCDE"], {}
    for step in range(90):
        minutes_pass(monkeypatch, chance.choice([0, 0, 0, 60]))
        who, value = chance.choice(people), step % 5 + 1
        with suppress(InputError):
            if (turn := on_screen.pop(who, None)) is None:
                on_screen[who] = rating_session.current(who)
            elif chance.random() < 0.15:
                rating_session.skip(who, turn.filler_id)
            elif chance.random() < 0.1:
                rating_session.unskip(who)
            else:
                rating_session.rate(who, turn.filler_id, value)
    minutes_pass(monkeypatch, 60)
    for number in range(7):
        rate(rater(f"late {number}"))
    counted = data.load(STUDY).ratings.query("not excluded")
    assert counted.groupby("filler_id").size().tolist() == [2] * 12
