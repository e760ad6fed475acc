"""Within-item figures, intervals, corrections and the noise ceiling, against SciPy or by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import interval_coverage
from clozeplaus.analysis import correlation, intervals, ratings, reliability, within_item
from clozeplaus.analysis.intervals import Difference

RANDOM = np.random.default_rng(0)


def crossed(sheet):
    """From a row a rater, with one filler an item."""
    raters, fillers = np.indices(sheet.shape).reshape(2, -1)
    return ratings.Ratings(raters, fillers, sheet.ravel() * 1.0, np.arange(sheet.shape[1]))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 4), st.integers(1, 4)), min_size=1))
def test_within_item_spearman_is_the_mean_of_scipys_where_defined(rows):
    items, people, model = np.array(rows).T
    pairs = [(people[items == item], model[items == item]) for item in set(items)]
    defined = [stats.spearmanr(a, b).statistic for a, b in pairs if np.ptp(a) and np.ptp(b)]
    found = within_item.measure(people * 1.0, model * 1.0, items).spearman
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
    found = within_item.measure(people, model, np.arange(5).repeat(3))
    assert (found.top1.value, found.top1.items) == (2.5 / 4, 4)
    assert found.chance == pytest.approx((1 + 1 + 2 + 1) / 3 / 4)


def test_a_top1_gap_is_scipys_paired_t_test():
    people, a, b = RANDOM.normal(size=(3, 60))
    first, second = (within_item.measure(people, one, np.arange(60) // 3).hits for one in (a, b))
    gap, expected = first.less(second), stats.ttest_rel(first.values, second.values)
    assert (gap.low, gap.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert gap.p == pytest.approx(expected.pvalue)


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


def test_z_scores_and_deviations_are_scipys():
    sheet = np.vstack([RANDOM.integers(1, 8, (3, 9)), np.full(9, 4)])
    given = crossed(sheet)
    expected = [*stats.zscore(sheet[:3], axis=1, ddof=1).ravel(), *[0] * 9]
    assert ratings.z_scores(given.raters, given.values) == pytest.approx(expected)
    assert given.deviations() == pytest.approx(stats.tstd(sheet, axis=0))


def test_the_ceiling_of_two_raters_is_the_root_of_spearman_brown():
    sheet = np.random.default_rng(1).normal(np.linspace(1, 5, 40), 1, (2, 40)).round()
    halves, found = stats.spearmanr(*sheet).statistic, reliability.noise_ceiling(crossed(sheet))
    assert found.value == pytest.approx(np.sqrt(2 * halves / (1 + halves)))
    assert found.with_raters(6) == pytest.approx(np.sqrt(6 * halves / (1 + 5 * halves)))
    needed = found.raters_for(0.95)
    assert found.with_raters(needed - 1) < 0.95 <= found.with_raters(needed)


def test_the_ceiling_is_what_the_true_values_reach_however_lenient_the_raters():
    random = np.random.default_rng(1)
    truth = random.normal(size=4_000)
    sheet = random.normal(truth, 1, (7, len(truth))) + np.arange(7)[:, None]
    found = reliability.noise_ceiling(crossed(sheet[:3]))
    for raters in (3, 7):
        reached = stats.spearmanr(truth, sheet[:raters].mean(axis=0)).statistic
        assert found.with_raters(raters) == pytest.approx(reached, abs=0.015)


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ([range(9)], "rated by two"),
        ([[3] * 9] * 2, "too alike"),
        ([range(9), range(9, 0, -1)], "do not agree"),
    ],
)
def test_an_undefined_ceiling_has_its_reason(sheet, reason):
    found = reliability.noise_ceiling(crossed(np.array(sheet)))
    assert (found.value, reason in found.reason) == (None, True)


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


@pytest.mark.slow
def test_the_intervals_hold_the_truth_in_simulated_studies():
    found = interval_coverage.coverage(20, None, studies=120, large=5_000)
    assert found.pop("after Holm") < 0.08 < found.pop("a pair differs")
    assert len(found) == 7
    assert all(0.88 <= share <= 0.995 for share in found.values()), found
