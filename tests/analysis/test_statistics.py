"""Each statistic against an independent implementation."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn import metrics

from clozeplaus.analysis import reliability, verdicts, yardstick
from clozeplaus.analysis.correlation import spearman
from clozeplaus.items import Verdict

scores = st.sampled_from([1, 2.5, 3, 4, 5]) | st.floats(1, 5)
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


def alpha(sheet):
    raters, fillers = np.nonzero(sheet)
    return reliability.ordinal_alpha(
        reliability.tally(fillers, sheet.shape[1], sheet[raters, fillers])
    )


@given(st.lists(st.tuples(scores, scores), max_size=30))
def test_spearman_is_scipys(pairs):
    a, b = [one for one, _ in pairs], [one for _, one in pairs]
    defined = len(set(a)) > 1 and len(set(b)) > 1
    assert spearman(a, b) == (pytest.approx(spearmanr(a, b).statistic) if defined else None)


def test_a_known_alpha():
    assert round(alpha(np.array([[1, 2, 3, 4, 5], [2, 2, 4, 4, 5]])).value, 3) == 0.908


@given(sheets)
def test_alpha_is_the_krippendorff_packages(sheet):
    shared = sheet[:, np.count_nonzero(sheet, axis=0) > 1]
    assume(len(set(shared.flat) - {0}) > 1)
    expected = krippendorff.alpha(np.where(sheet, sheet, np.nan), level_of_measurement="ordinal")
    assert alpha(sheet).value == pytest.approx(expected, abs=1e-9)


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


@given(st.lists(st.tuples(scores, scores), min_size=1))
def test_verdict_figures_are_scikit_learns(pairs):
    gold, predicted = ([Verdict.of(pair[side]) for pair in pairs] for side in (0, 1))
    matrix, labels = verdicts.confusion(gold, predicted), list(Verdict)
    assert (matrix == metrics.confusion_matrix(gold, predicted, labels=labels)).all()
    assert (matrix == verdicts.confusion_of_scores(*np.array([*pairs, (np.nan, 1)]).T)).all()
    assert verdicts.accuracy(matrix) == pytest.approx(metrics.accuracy_score(gold, predicted))
    expected = metrics.f1_score(gold, predicted, labels=labels, average=None, zero_division=0)
    assert verdicts.f_scores(matrix) == pytest.approx(expected)


@given(sheets)
def test_a_rater_and_a_model_face_the_same_mean_on_the_same_fillers(sheet):
    model = np.random.default_rng(0).uniform(1, 5, sheet.shape[1])
    model[0] = np.nan
    raters, fillers = np.nonzero(sheet)
    measured = yardstick.measure(raters, fillers, sheet[raters, fillers], {"model": model})
    figures = []
    for seat in measured.seats:
        own, others = sheet[seat.rater], np.delete(sheet, seat.rater, axis=0)
        shared = [at for at in range(1, len(own)) if own[at] and others[:, at].any()]
        rest = [others[:, at].sum() / np.count_nonzero(others[:, at]) for at in shared]
        assert seat.n == len(shared)
        if len(shared) < 3 or len(set(rest)) < 2 or len(set(own[shared])) < 2:
            assert seat.own is None
            assert seat.reason
        else:
            expected = [spearmanr(one[shared], rest).statistic for one in (own, model)]
            assert [seat.own, seat.models["model"]] == pytest.approx(expected)
            figures += [expected] * len(shared)
    if figures:
        assert [measured.people, measured.models["model"]] == pytest.approx(np.mean(figures, 0))
    else:
        assert measured.people is None
