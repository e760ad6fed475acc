"""What ratings say of their raters, against independent implementations."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import spearmanr

from clozeplaus.analysis import leave_one_out, noise, ratings
from clozeplaus.analysis.ratings import Ratings

RANDOM = np.random.default_rng(0)
# A row a rater and a column a filler, with 0 where there is no rating.
sheets = (
    st.integers(1, 12)
    .flatmap(
        lambda width: st.lists(
            st.lists(st.integers(0, 5), min_size=width, max_size=width), min_size=1, max_size=5
        )
    )
    .map(np.array)
)


def alpha(sheet, points=range(1, 6)):
    raters, fillers = np.nonzero(sheet)
    given = Ratings(raters, fillers, sheet[raters, fillers] * 1.0, np.arange(sheet.shape[1]))
    return ratings.ordinal_alpha(given.tallies(points), given.items)


def test_a_known_alpha():
    assert round(alpha(np.array([[1, 2, 3, 4, 5], [2, 2, 4, 4, 5]])).value, 3) == 0.908


@given(sheets)
def test_alpha_is_the_krippendorff_packages(sheet):
    shared = sheet[:, np.count_nonzero(sheet, axis=0) > 1]
    assume(len(set(shared.flat) - {0}) > 1)
    expected = krippendorff.alpha(np.where(sheet, sheet, np.nan), level_of_measurement="ordinal")
    assert alpha(sheet).value == pytest.approx(expected, abs=1e-9)
    assert alpha(sheet, range(10)).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ([[1, 0], [0, 5]], "rated by two"),
        ([[0]], "rated by two"),
        ([[3, 3, 1], [3, 3, 0]], "equal"),
    ],
)
def test_an_undefined_alpha_has_its_reason(sheet, reason):
    found = alpha(np.array(sheet))
    assert found.value is None
    assert reason in found.reason


def left_out(sheet, model):
    """By rater: their fillers, and their own and the model's Spearman with the others' mean."""
    found = {}
    for rater, own in enumerate(sheet):
        others = np.delete(sheet, rater, axis=0)
        shared = [at for at in np.flatnonzero(own * ~np.isnan(model)) if others[:, at].any()]
        rest = [others[:, at].sum() / np.count_nonzero(others[:, at]) for at in shared]
        if len(shared) >= 3 and len(set(rest)) > 1 and len(set(own[shared])) > 1:
            found[rater] = (len(shared), *(spearmanr(one[shared], rest)[0] for one in (own, model)))
    return found


def averages(found):
    sizes, *figures = np.array(list(found.values())).T
    return np.average(figures, axis=1, weights=sizes)


def measured(sheet, scores, items=None):
    raters, fillers = np.nonzero(sheet)
    items = np.arange(sheet.shape[1]) if items is None else items
    return leave_one_out.measure(
        Ratings(raters, fillers, sheet[raters, fillers] * 1.0, items), scores
    )


@given(sheets)
def test_a_rater_and_a_model_face_the_same_mean_on_the_same_fillers(sheet):
    whole = np.random.default_rng(0).uniform(1, 5, sheet.shape[1])
    scores = {"whole": whole, "part": np.concatenate([[np.nan], whole[1:]])}
    found, expected = measured(sheet, scores), left_out(sheet, whole)
    for one in found.raters:
        if one.rater in expected:
            assert (one.n, one.own, one.models["whole"]) == pytest.approx(expected[one.rater])
        else:
            assert (one.own, bool(one.reason)) == (None, True)
    assert found.people == (pytest.approx(averages(expected)[0]) if expected else None)
    for name, model in scores.items():
        if expected := left_out(sheet, model):
            one, (people, own) = found.models[name], averages(expected)
            assert (one.people, one.model) == pytest.approx((people, own))
            assert one.difference.value == pytest.approx(own - people)
        else:
            assert name not in found.models


def test_model_minus_human_has_the_jackknifes_interval():
    random = np.random.default_rng(2)
    truth, items = random.uniform(1, 5, 30), np.arange(10).repeat(3)
    sheet = random.normal(truth, 1, (4, 30)).round().clip(1, 5) * (random.random((4, 30)) < 0.8)
    model = random.normal(truth)
    gap = measured(sheet, {"a": model}, items).models["a"].difference
    rounds = [
        np.diff(averages(left_out(sheet[:, items != item], model[items != item])))[0]
        for item in range(10)
    ]
    error = np.sqrt(9 * np.var(rounds))
    assert (gap.low, gap.high) == pytest.approx(stats.t.interval(0.95, 9, gap.value, error))
    assert gap.p == pytest.approx(2 * stats.t.sf(abs(gap.value) / error, 9))


def test_only_raters_with_twenty_fillers_can_be_beaten():
    truth = np.tile([1, 2, 3, 4, 5], 4)
    sheet = np.array([truth, truth, np.roll(truth, 1), *[np.pad([3, 2, 1], (0, 17))] * 2])
    found = measured(sheet, {"a": truth * 1.0})
    assert [one.own is not None for one in found.raters] == [True] * 5
    assert (found.models["a"].beats, found.models["a"].compared) == (1, 3)


def crossed(sheet):
    """From a row a rater, with one filler an item."""
    raters, fillers = np.indices(sheet.shape).reshape(2, -1)
    return ratings.Ratings(raters, fillers, sheet.ravel() * 1.0, np.arange(sheet.shape[1]))


def test_z_scores_and_deviations_are_scipys():
    sheet = np.vstack([RANDOM.integers(1, 8, (3, 9)), np.full(9, 4)])
    given = crossed(sheet)
    expected = [*stats.zscore(sheet[:3], axis=1, ddof=1).ravel(), *[0] * 9]
    assert ratings.z_scores(given.raters, given.values) == pytest.approx(expected)
    assert given.deviations() == pytest.approx(stats.tstd(sheet, axis=0))


def test_the_ceiling_of_two_raters_is_the_root_of_spearman_brown():
    sheet = np.random.default_rng(1).normal(np.linspace(1, 5, 40), 1, (2, 40)).round()
    halves, found = stats.spearmanr(*sheet).statistic, noise.ceiling(crossed(sheet))
    assert found.value == pytest.approx(np.sqrt(2 * halves / (1 + halves)))
    assert found.with_raters(6) == pytest.approx(np.sqrt(6 * halves / (1 + 5 * halves)))
    needed = found.raters_for(0.95)
    assert found.with_raters(needed - 1) < 0.95 <= found.with_raters(needed)


def test_the_ceiling_is_what_the_true_values_reach_however_lenient_the_raters():
    random = np.random.default_rng(1)
    truth = random.normal(size=4_000)
    sheet = random.normal(truth, 1, (7, len(truth))) + np.arange(7)[:, None]
    found = noise.ceiling(crossed(sheet[:3]))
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
    found = noise.ceiling(crossed(np.array(sheet)))
    assert (found.value, reason in found.reason) == (None, True)
