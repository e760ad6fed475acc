"""Who gets which item."""

import random
from collections import Counter
from datetime import timedelta
from itertools import product

import pytest

from clozeplaus.items import Item
from clozeplaus.store import counted
from clozeplaus.store import items as stored_items
from clozeplaus.store.assignment import latin_square, queue
from clozeplaus.store.db import database as store
from clozeplaus.studies import data, manage, quality, raters
from clozeplaus.studies import items as study_items
from tests.store.making import (
    FILLERS,
    STUDY,
    current,
    items,
    pilot,
    press,
    rate,
    rate_again,
    rater,
    raters_per_item,
    study,
    tab,
)
from tests.store.tabs import Tab

pytestmark = pytest.mark.usefixtures("database")


def minutes_pass(monkeypatch, minutes):
    monkeypatch.setattr(queue, "now", lambda: store.now() + timedelta(minutes=minutes))


def test_three_raters_give_each_of_ten_items_exactly_two():
    study(10, raters_per_item=2)
    people = [rater(name) for name in "ABC"]
    while any([rate(who, 1) for who in people]):  # noqa: C419 - all three take their turn
        pass
    assert raters_per_item() == [2] * 10
    assert len(data.load(pilot()).ratings) == 60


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
    left_open = tab(away)
    minutes_pass(monkeypatch, 29)
    assert current(waiting) is None
    assert "will come free later" in tab(waiting).screen["advice"]
    minutes_pass(monkeypatch, 31)
    assert len(rate(waiting)) == 3
    assert "gone back" in left_open.press("rate", value=5).text
    assert raters_per_item() == [1]
    kept = data.load(pilot()).ratings.query("rater == 'Away'")
    assert kept[["excluded", "reason"]].values.tolist() == [[True, counted.UNFINISHED]]


def test_an_expired_reservation_holds_while_there_is_other_work(monkeypatch):
    study(2, raters_per_item=1)
    away = rater("Away")
    place = current(away)
    minutes_pass(monkeypatch, 600)
    assert current(rater("Other")).item != place.item
    assert current(away) == place


def test_a_skipped_item_goes_to_others_and_comes_back_only_on_request():
    study(2, raters_per_item=1)
    anna = rater("Anna")
    rate(anna, 1)
    for one in (tab(anna), tab(anna)):  # pressed twice
        one.press("skip")
    assert len(rate(anna)) == 3
    ben = Tab.of("Ben")
    assert ben.screen["left"] == 1
    ben.press("skip")
    press(anna, "unskip")
    assert [turn.place for turn in rate(anna)] == [2, 3]
    assert not data.load(pilot()).ratings["excluded"].any()


def test_exclusion_requeues_the_items_and_can_be_undone():
    study(3, raters_per_item=1)
    careless, other = rater("Careless"), rater("Other")
    rate(careless)
    gone_back = press(careless, "back")
    assert current(other) is None
    raters.exclude(pilot(), "careless", "always 3")
    assert set(data.load(pilot()).ratings["reason"]) == {"always 3"}
    assert current(careless) is None
    assert "has ended" in gone_back.press("rate", value=1).text
    assert len(rate(other, 4)) == 4
    raters.include(pilot(), "Careless")
    assert current(other) is None
    assert raters_per_item() == [2, 1, 1]


def test_changing_the_number_of_raters_takes_effect_at_once():
    study(2, raters_per_item=1)
    rate(rater("A"))
    manage.change(pilot(), raters_per_item=2)
    assert current(rater("B")) is not None
    manage.change(pilot(), raters_per_item=1)
    assert current(rater("B")) is None


def test_every_rater_gets_each_check_once_and_results_omit_it():
    study(8, raters_per_item=1, cap=4)
    checks = items(2, start=100, fillers=["lid", "moon"], gold=[5, 1])
    stored_items.add(pilot().id, checks, checks=True)
    assert Tab.of("Careful").screen["left"] == 6
    turns = rate(rater("Careful"), value=lambda turn: 4 if turn.filler == "lid" else 2)
    order = [turn.size == 2 for turn in turns if turn.place == 1]
    assert order == [False, False, True, False, False, True]
    last = rate(rater("Careless"))[-1]
    rate_again(rater("Careless"), last, 2)
    assert current(rater("Too late")) is None
    loaded = data.load(pilot())
    assert (len(loaded.items), len(loaded.fillers), len(loaded.ratings)) == (8, 24, 24)
    table = quality.by_rater(pilot())[["items", "checks", "failed_checks"]]
    assert table.values.tolist() == [[4, 2, 0], [4, 2, 2], [0, 0, 0]]


def test_an_unfinished_item_never_counts():
    study(1)
    anna = rater("Anna")
    rate(anna, 2)
    assert set(data.load(pilot()).ratings["reason"]) == {counted.UNFINISHED}
    rate(anna)
    assert raters_per_item() == [1]


def test_visitors_who_only_look_hold_up_nobody():
    study(2, raters_per_item=2)
    visitors = [Tab.of(f"visitor {n}") for n in range(4)]
    assert Tab.of("Anna").screen["left"] == 2
    assert len(rate(rater("Anna"))) == 6
    # The first visitor lost their place to Anna, and on pressing takes that of another visitor.
    visitors[0].rate(1, 4)
    assert "gone back" in visitors[1].press("rate", value=4).text
    assert len(rate(rater("visitor 0"))) == 5
    assert raters_per_item() == [2, 2]


def test_a_retired_item_goes_to_nobody_and_extra_raters_are_found():
    study(3, raters_per_item=1)
    anna = rater("Anna")
    (begun,) = rate(anna, 1)
    left_open = tab(anna)
    study_items.retire(pilot(), [begun.item_id])
    assert "taken that item out" in left_open.press("rate", value=3).text
    last = rate(anna)[-1]
    assert tab(anna).screen["total"] == 2
    study_items.ask_more(pilot(), [last.item_id], 2)
    assert [len(rate(rater(name))) for name in ("Ben", "Cleo", "Dan")] == [3, 3, 0]


def test_each_rater_gets_the_items_in_a_random_order():
    study(12, raters_per_item=3, random_order=True)
    orders = [[turn.item_id for turn in rate(rater(name)) if turn.place == 1] for name in "ABC"]
    assert len({*map(tuple, orders), tuple(sorted(orders[0]))}) == 4
    assert raters_per_item() == [3] * 12


def test_a_latin_square_shows_one_filler_of_an_item_and_fills_every_filler():
    study(6, raters_per_item=2, latin_square=True)
    current(rater("Only looks"))
    people = [rater(name) for name in "ABCDEF"]
    while any([rate(who, 1) for who in people]):  # noqa: C419 - all take their turn
        pass
    assert rate(rater("Too late")) == []
    loaded = data.load(pilot())
    rows = loaded.ratings.merge(loaded.fillers)
    assert rows.groupby("filler_id").size().tolist() == [2] * 18
    assert rows.groupby(["rater", "item_id"]).size().tolist() == [1] * 36


def test_a_latin_square_gives_each_rater_each_position_equally_often():
    study(6, raters_per_item=1, latin_square=True)
    for name in "ABC":
        assert sorted(turn.filler for turn in rate(rater(name))) == sorted(FILLERS * 2)
    raters.exclude(pilot(), "B", "careless")
    assert sorted(turn.filler for turn in rate(rater("In B's place"))) == sorted(FILLERS * 2)


def test_a_latin_square_under_a_cap_needs_no_more_raters_than_its_places():
    study(10, raters_per_item=3, latin_square=True, cap=4)
    assert sum(len(rate(rater(str(number)))) for number in range(23)) == 90


def at_their_own_pace(people, fillers=FILLERS):
    """How often each saw each filler. They come one after another, and some are far faster."""
    chance, at_work, seen = random.Random(0), {}, {}
    while len(seen) < people or at_work:
        if len(seen) < people and (not at_work or chance.random() < 0.5):
            newcomer = Tab.of(f"rater {len(seen)}")
            at_work[newcomer], seen[newcomer] = chance.uniform(1, 10), Counter()
        (one,) = chance.choices(list(at_work), list(at_work.values()))
        if turn := one.turn:  # one who has only looked may have lost their item
            seen[one][turn.filler] += one.press("rate", value=3).kind == "saved"
        if not one.turn:
            del at_work[one]
    return [[own[filler] for filler in fillers] for own in seen.values()]


@pytest.mark.parametrize("random_order", [False, True])
def test_a_capped_latin_square_is_exact_when_raters_overlap(random_order):
    study(12, raters_per_item=2, latin_square=True, cap=6, random_order=random_order)
    assert at_their_own_pace(12) == [[2, 2, 2]] * 12
    assert data.load(pilot()).ratings.groupby("filler_id").size().tolist() == [2] * 36


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_48_raters_at_their_own_pace_each_see_four_conditions_three_times():
    made = manage.create(STUDY, raters_per_item=3, latin_square=True, cap=12)
    manage.add_items(made, items(48, fillers=list("abcd")))
    assert at_their_own_pace(48, "abcd") == [[3, 3, 3, 3]] * 48


def test_a_latin_square_stays_balanced_with_more_raters_than_it_needs():
    study(12, raters_per_item=2, latin_square=True, cap=6)
    seen = at_their_own_pace(16)
    assert all(min(own) for own in seen if sum(own) > len(own))
    assert sum(max(own) - min(own) > 1 for own in seen) <= 2
    assert sum(map(sum, seen)) == 72


def test_the_lists_of_any_latin_square_are_balanced_and_give_each_filler_once():
    for count, size in product(range(1, 30), range(1, 7)):
        places = [
            (t % count, latin_square.position_at(t, count, size)) for t in range(count * size)
        ]
        assert len(set(places)) == count * size
        for start in range(0, len(places), size):
            assert len({position for _, position in places[start : start + size]}) == size


def test_lists_do_not_go_by_ids():
    """Restoring an archive closes the gaps between ids."""
    manage.create(STUDY, latin_square=True), manage.create("Other")
    for number in range(3):
        manage.add_items(pilot(), items(1, start=number))
        manage.add_items(manage.find("Other"), items(number + 1, start=10 * number))
    assert [turn.filler for turn in rate(rater("A"))] == list(FILLERS)


def test_a_dropped_raters_half_done_list_goes_to_their_replacement():
    study(6, raters_per_item=1, latin_square=True, cap=3)
    rate(rater("Returned"), 2)
    for number in range(5):
        rate(rater(str(number)))
    raters.exclude(pilot(), "Returned", "returned")
    assert sorted(turn.filler for turn in rate(rater("Replacement"))) == sorted(FILLERS)
    assert len(data.load(pilot()).ratings.query("not excluded")) == 18


def test_where_everybody_rates_everything_all_get_the_same_order():
    study(3, raters_per_item=queue.EVERYBODY)
    press(rater("Skipper"), "skip")
    assert [turn.item_id for turn in rate(rater("A")) if turn.place == 1] == [1, 2, 3]


@pytest.mark.parametrize("latin", [False, True])
def test_an_item_with_no_fillers_gets_a_word_from_each_of_its_raters(latin):
    manage.create(STUDY, own_word=True, raters_per_item=2, latin_square=latin)
    manage.add_items(
        pilot(), [Item("She stirred the ______", ()), Item("He peeled the ______", ())]
    )
    for name in "ABC":
        rate(rater(name), word=name)
    assert sorted(data.load(pilot()).own_words["typed"]) == ["A", "A", "B", "B"]
    assert Tab.of("A").screen["count"] == "2 of 2 items done"
    assert press(rater("A"), "back").screen["word"] == "A"
    raters.exclude(pilot(), "B", "careless")
    assert current(rater("C")).needs_word
    manage.change(pilot(), own_word=False)
    assert current(rater("C")) is None


@pytest.mark.parametrize("design", [{}, {"latin_square": True}, {"random_order": True, "cap": 3}])
def test_whatever_raters_do_no_filler_gets_too_many_and_all_can_be_completed(design, monkeypatch):
    chance = random.Random(0)
    study(4, raters_per_item=2, **design)
    people, on_screen = [rater(name) for name in "ABCDE"], {}
    for step in range(90):
        minutes_pass(monkeypatch, chance.choice([0, 0, 0, 60]))
        who, value = chance.choice(people), step % 5 + 1
        if (opened := on_screen.get(who)) is None or not opened.turn:
            on_screen[who] = tab(who)
            on_screen[who].press("unskip")
        elif chance.random() < 0.15:
            opened.press("skip")
        else:
            opened.press("rate", value=value)
    minutes_pass(monkeypatch, 60)
    for number in range(7):
        rate(rater(f"late {number}"))
    counting = data.load(pilot()).ratings.query("not excluded")
    assert counting.groupby("filler_id").size().tolist() == [2] * 12
