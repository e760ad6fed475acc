import numpy as np
import pytest
from scipy.stats import spearmanr

from clozeplaus.analysis import intervals
from clozeplaus.analysis.agreement import compare

RANDOM = np.random.default_rng(1)
ITEMS = np.repeat(np.arange(40), 5)
PEOPLE = RANDOM.integers(2, 11, 200) / 2
GOOD, POOR = (PEOPLE + RANDOM.normal(0, noise, 200) for noise in (1, 5))


def test_each_draw_is_spearman_on_a_resample_of_whole_items():
    draws = intervals.bootstrap_draws(PEOPLE, [GOOD.round()], ITEMS * 7)[0]
    drawn = np.random.default_rng(intervals.SEED).integers(40, size=(20, 40))
    rows = [np.concatenate([np.flatnonzero(item == ITEMS) for item in one]) for one in drawn]
    expected = [spearmanr(PEOPLE[some], GOOD.round()[some]).statistic for some in rows]
    assert draws[:20] == pytest.approx(expected)


def test_repeating_an_items_fillers_does_not_narrow_the_interval():
    once = compare(PEOPLE, {"a": GOOD}, ITEMS).estimates["a"]
    thrice = compare(PEOPLE.repeat(3), {"a": GOOD.repeat(3)}, ITEMS.repeat(3)).estimates["a"]
    assert once.low < once.value < once.high
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))


def test_pairing_shows_a_small_steady_lead_that_overlapping_intervals_hide():
    found = compare(PEOPLE, {"poor": POOR, "nudged": POOR + PEOPLE / 10, "twin": POOR * 2}, ITEMS)
    assert found.contenders == ("nudged", "poor", "twin")
    assert found.estimates["nudged"].low < found.estimates["poor"].value
    assert found.differences["nudged", "poor"].is_clear
    assert not found.differences["poor", "twin"].is_clear


def test_a_model_that_scored_little_cannot_lead_and_is_paired_on_what_it_scored():
    found = compare(PEOPLE, {"part": np.where(ITEMS < 8, PEOPLE, np.nan), "good": GOOD}, ITEMS)
    assert found.contenders == ("good",)
    gap = found.differences["good", "part"]
    assert (gap.n, gap.items) == (40, 8)
    assert gap.value == pytest.approx(spearmanr(PEOPLE[:40], GOOD[:40]).statistic - 1)


@pytest.mark.parametrize(
    ("people", "model", "has_value", "reason"),
    [
        ([1, 2], [1, 2], False, "needs 3 fillers"),
        ([1, 2, 3], [np.nan] * 3, False, "needs 3 fillers"),
        ([3, 3, 3], [1, 2, 3], False, "same mean rating"),
        ([1, 2, 3], [2, 2, 2], False, "same score"),
        ([1, 2, 3, 4], [1, 2, 3, 4], True, "needs 5 items"),
        ([1, 1, 1, 1, 1, 2], [1, 2, 3, 4, 5, 6], True, "too little variation"),
    ],
)
def test_what_is_undefined_has_its_reason(people, model, has_value, reason):
    found = compare(np.array(people, float), {"a": np.array(model, float)}, np.arange(len(people)))
    estimate = found.estimates["a"]
    assert (estimate.value is not None, estimate.low, estimate.high) == (has_value, None, None)
    assert reason in estimate.reason
