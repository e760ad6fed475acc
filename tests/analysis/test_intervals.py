"""Intervals and corrections, against SciPy, by hand or in simulated studies."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import interval_coverage
from clozeplaus.analysis import (
    conditions,
    intervals,
)
from clozeplaus.analysis.intervals import Difference

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_wilsons_interval_is_scipys(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert intervals.wilson(hits / 20, 20, stats.norm.ppf(0.975)) == pytest.approx(tuple(expected))


def test_repeating_an_items_trials_does_not_narrow_a_share():
    hits, trials = np.array([1.0, 0, 2, 2, 1, 0]), np.full(6, 2.0)
    once, thrice = intervals.share(hits, trials, 12), intervals.share(3 * hits, 3 * trials, 36)
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))


def test_holms_correction_by_hand():
    given = {"a": 0.01, "b": 0.04, "untested": None, "c": 0.03, "d": 0.005}
    found = intervals.with_holm({key: Difference(1, 0.5, 2, 9, 9, p=p) for key, p in given.items()})
    expected = {"a": 0.03, "b": 0.06, "untested": None, "c": 0.06, "d": 0.02}
    assert {key: one.p_holm for key, one in found.items()} == pytest.approx(expected)
    assert [key for key, one in found.items() if one.is_significant] == ["a", "d"]


@pytest.mark.slow
def test_the_intervals_hold_the_truth_in_simulated_studies():
    found = interval_coverage.coverage(20, None, studies=120, large=5_000)
    assert found.pop("after Holm") < 0.08 < found.pop("a pair differs")
    assert len(found) == 7
    assert all(0.88 <= share <= 0.995 for share in found.values()), found


def test_a_difference_of_means_alone_is_the_paired_t_test_or_welchs():
    values, first, second = RANDOM.normal(size=24), np.arange(0, 24, 2), np.arange(1, 24, 2)
    paired = conditions.difference(values, np.arange(24) // 2, first, second)
    apart = conditions.difference(values, np.arange(24), first, second[:7])
    for gap, expected in [
        (paired, stats.ttest_rel(values[first], values[second])),
        (apart, stats.ttest_ind(values[first], values[second[:7]], equal_var=False)),
    ]:
        assert (gap.low, gap.high, gap.p) == pytest.approx(
            (*expected.confidence_interval(), expected.pvalue)
        )


def test_an_item_that_lacks_a_condition_is_left_out_of_a_paired_difference():
    values = np.array([5, 1, 4, 2, 9, np.nan])
    gap = conditions.difference(values, np.arange(6) // 2, np.array([0, 2, 4]), np.array([1, 3, 5]))
    assert (gap.value, gap.items, gap.reason) == (3, 2, "needs 5 items")


def test_a_crossed_difference_has_the_variance_that_an_anova_gives():
    given = interval_coverage.two_conditions(np.random.default_rng(0), "crossed", 30, 12)
    gaps = -np.diff(given.values.reshape(30, 2, 12), axis=1)[:, 0]
    by_item, by_rater = gaps.mean(axis=1), gaps.mean(axis=0)
    noise = ((gaps - by_item[:, None] - by_rater + gaps.mean()) ** 2).sum() / (29 * 11 * 30 * 12)
    parts = np.array([by_item.var(ddof=1) / 30, by_rater.var(ddof=1) / 12])
    variance = parts.sum() - noise
    freedom = variance**2 / (parts**2 / [29, 11]).sum()
    rows = np.arange(60).reshape(-1, 2).T
    gap = conditions.difference(given.means(), given.items, *rows, given)
    assert (gap.low, gap.high) == pytest.approx(
        stats.t.interval(0.95, freedom, gaps.mean(), np.sqrt(variance))
    )


@pytest.mark.parametrize("design", [("Latin square", 24, 8), ("between raters", 20, 20)])
def test_a_differences_interval_holds_the_truth_only_if_it_allows_for_raters(design):
    both, items_alone = interval_coverage.contrast_coverage(*design, studies=300)
    assert items_alone < 0.92 < both < 0.985
