"""Models against a target, checked against SciPy, scikit-learn or by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import spearmanr
from sklearn import metrics

from clozeplaus.analysis import by_item, correlation, intervals
from clozeplaus.analysis.agreement import compare, gain
from clozeplaus.analysis.correlation import spearman
from clozeplaus.items import Verdict

RANDOM = np.random.default_rng(1)
ITEMS = np.repeat(np.arange(40), 5)
PEOPLE = RANDOM.integers(2, 11, 200) / 2
GOOD, POOR = (PEOPLE + RANDOM.normal(0, noise, 200) for noise in (1, 5))
scores = st.sampled_from([1, 2.5, 3, 4, 5]) | st.floats(1, 5)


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


def test_a_barred_model_is_measured_and_cannot_lead():
    found = compare(PEOPLE, {"seen": PEOPLE, "poor": POOR}, ITEMS, barred=["seen"])
    assert (found.contenders, found.estimates["seen"].value) == (("poor",), 1)


def test_a_gain_is_after_less_before():
    before, after, gap = gain(PEOPLE, GOOD, POOR, ITEMS)
    assert gap.low < gap.value == pytest.approx(after.value - before.value)
    assert gap.high < 0


def test_a_spearman_from_counts_is_that_of_the_repeated_rows():
    counts, groups = RANDOM.integers(1, 4, 200), ITEMS % 2
    found = correlation.spearman_by_group(groups, 2, PEOPLE, GOOD, counts)
    rows = np.arange(200).repeat(counts * groups)
    assert found[1] == pytest.approx(spearmanr(PEOPLE[rows], GOOD[rows]).statistic)


@given(st.lists(st.tuples(scores, scores), max_size=30))
def test_spearman_is_scipys(pairs):
    a, b = [one for one, _ in pairs], [one for _, one in pairs]
    defined = len(set(a)) > 1 and len(set(b)) > 1
    assert spearman(a, b) == (pytest.approx(spearmanr(a, b).statistic) if defined else None)


@given(st.lists(st.tuples(scores, scores), min_size=1))
def test_verdict_figures_are_scikit_learns(pairs):
    gold, predicted = ([Verdict.of(pair[side]) for pair in pairs] for side in (0, 1))
    found = [by_item.verdicts(side) for side in np.array([*pairs, (np.nan, 1)]).T]
    expected = metrics.confusion_matrix(gold, predicted, labels=list(Verdict))
    assert (by_item.confusion(*found) == expected).all()
    accuracy = by_item.verdict_accuracy(*found, np.arange(len(pairs) + 1))
    assert accuracy.value == pytest.approx(metrics.accuracy_score(gold, predicted))


@pytest.mark.parametrize(
    ("values", "distinct"),
    [
        ([1.6737, 1.67370001, 1.67369999], 1),
        ([1e-12, 1e-9, 1.0000000001e-9], 2),
        ([1e9 + 0.1, 1e9 + 0.2], 2),
        ([-123.4567, -123.4568, 0], 3),
    ],
)
def test_raw_values_tie_only_past_what_shows_on_their_scale(values, distinct):
    assert len(set(correlation.round_raw(np.array(values)))) == distinct


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 4), st.integers(1, 4)), min_size=1))
def test_within_item_spearman_is_the_mean_of_scipys_where_defined(rows):
    items, people, model = np.array(rows).T
    pairs = [(people[items == item], model[items == item]) for item in set(items)]
    defined = [stats.spearmanr(a, b).statistic for a, b in pairs if np.ptp(a) and np.ptp(b)]
    found = by_item.within_item(people * 1.0, model * 1.0, items).spearman
    assert found.value == (pytest.approx(np.mean(defined), abs=1e-12) if defined else None)
    assert found.items == len(defined)


def test_top1_by_hand():
    items = {
        "a hit": ([5, 3, 1], [9, 2, 1]),
        "a miss": ([5, 3, 1], [2, 9, 1]),
        "either of people's two best is a hit": ([4, 4, 1], [1, 9, 2]),
        "half of the model's two best are hits": ([5, 3, 1], [9, 9, 1]),
        "one filler with both does not count": ([5, np.nan, 1], [9, 2, np.nan]),
    }
    people, model = np.array(list(items.values())).transpose(1, 0, 2).reshape(2, -1)
    found = by_item.within_item(people, model, np.arange(5).repeat(3))
    assert (found.top1.value, found.top1.items) == (2.5 / 4, 4)
    assert found.chance == pytest.approx((1 + 1 + 2 + 1) / 3 / 4)


def test_a_top1_gap_is_scipys_paired_t_test():
    people, a, b = RANDOM.normal(size=(3, 60))
    first, second = (by_item.within_item(people, one, np.arange(60) // 3).hits for one in (a, b))
    gap, expected = first.less(second), stats.ttest_rel(first.values, second.values)
    assert (gap.low, gap.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert gap.p == pytest.approx(expected.pvalue)
