from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import nnls
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from clozeplaus.items import Verdict
from clozeplaus.models.calibration import Calibration, terms_of
from clozeplaus.models.heads import Linear, Logistic, NaiveBayes, TfidfBayes
from clozeplaus.models.stack import HeldOut, Stack
from clozeplaus.results import VerdictRule

RNG = np.random.default_rng(0)
GOLD = RNG.uniform(1, 5, 2000)
LABELS = np.digitize(GOLD, [2.5, 4])
VALUES = GOLD[:, None] + RNG.normal(size=(2000, 3)) * [0.8, 1.2, 50]


def labels_of(head, values, rule=VerdictRule.BALANCED):
    return np.array([list(Verdict).index(Verdict.of(one)) for one in head.predict(values, rule)[1]])


@pytest.mark.parametrize(
    ("head", "reference"),
    [(NaiveBayes, GaussianNB()), (Logistic, LogisticRegression(max_iter=2000))],
)
def test_classifiers_agree_with_scikit_learn(head, reference):
    expected = reference.fit(VALUES, LABELS).predict(VALUES)
    assert (labels_of(head.fit(VALUES, LABELS), VALUES) == expected).all()


@pytest.mark.parametrize("head", [NaiveBayes, Logistic])
@pytest.mark.parametrize("sign", [1, -1])
def test_within_a_band_a_classifiers_scores_follow_even_a_skewed_signal(head, sign):
    skewed = np.exp(6 * np.sort(VALUES[:, :1], axis=0) - 60)
    fitted = head.fit(sign * skewed, LABELS[VALUES[:, 0].argsort()])
    scores, bands = (
        fitted.predict(sign * skewed, VerdictRule.BALANCED)[1],
        labels_of(fitted, skewed * sign),
    )
    assert len(set(scores.round(4))) > 1500
    for band in set(bands):
        assert (np.diff(scores[bands == band]) > 0).all()


def test_a_tiny_signal_counts_as_much_as_a_large_one():
    shrunk = VALUES * [1e-12, 1, 1]
    for head in (NaiveBayes, Linear):
        expected = labels_of(head.fit(VALUES, LABELS), VALUES)
        assert (labels_of(head.fit(shrunk, LABELS), shrunk) == expected).all()


def test_tfidf_agrees_with_scikit_learn():
    texts = [" ".join(RNG.choice(list("abcdef")[label:], 6)) for label in LABELS[:200]]
    tfidf = TfidfVectorizer(analyzer=str.split).fit(texts)
    reference = MultinomialNB().fit(tfidf.transform(texts), LABELS[:200])
    texts.append("unseen")
    rows = np.array([[text.replace(" ", "\t")] for text in texts], dtype=object)
    raw, _ = TfidfBayes.fit(rows[:200], LABELS[:200]).predict(rows, VerdictRule.BALANCED)
    assert raw == pytest.approx(reference.predict_proba(tfidf.transform(texts))[:, 2], abs=1e-3)


def test_linear_verdicts_match_the_training_shares_even_for_a_skewed_signal():
    skewed = np.exp(4 * VALUES[:, :1] - 40)
    found = labels_of(Linear.fit(skewed, LABELS), skewed)
    assert np.bincount(found) == pytest.approx(np.bincount(LABELS), abs=1)


def test_an_unseen_ngram_is_implausible():
    counts = np.where(GOLD > 4.5, 10.0, 0.0)[:, None]
    assert labels_of(Linear.fit(counts, LABELS), np.zeros((1, 1))) == [1]
    assert labels_of(Linear.fit(counts, LABELS, zero_is_implausible=True), np.zeros((1, 1))) == [0]


def test_each_rule_gives_its_verdicts():
    values = VALUES[:, :1]
    head = Calibration.fit(values, LABELS)
    likeliest = LogisticRegression(C=1e6).fit(values, LABELS).predict(values)
    assert np.mean(labels_of(head, values, VerdictRule.ACCURACY) == likeliest) > 0.97
    assert np.bincount(labels_of(head, values)) == pytest.approx(np.bincount(LABELS), abs=1)


def held(column, key="dev"):
    return HeldOut.of(key, VALUES[:, column], GOLD, LABELS)


def test_the_stack_is_least_squares_and_drops_noise():
    weights = Stack.fit({"good": held(0), "fair": held(1), "noise": held(2)}).weights
    expected = LinearRegression().fit(VALUES[:, :2], GOLD).coef_
    assert list(weights.values()) == pytest.approx([*expected / expected.sum(), 0], abs=1e-3)


@pytest.mark.parametrize("format_1", [False, True])
def test_odds_from_sums_are_logistic_regression_on_the_labels(format_1, monkeypatch):
    monkeypatch.setattr("clozeplaus.models.calibration._BEND_RIDGE", 0.001)
    members = {"good": held(0), "fair": held(1)}
    if format_1:
        members["fair"] = replace(members["fair"], bend_sums=[])
    stack = Stack.fit(members)
    scores = {"good": VALUES[:, 0], "fair": VALUES[:, 1]}
    terms = sum(share * terms_of(scores[name]) for name, share in stack.weights.items())
    terms = terms[:, :1] if format_1 else terms
    reference = LogisticRegression(C=1e6, tol=1e-8, max_iter=5000).fit(terms, LABELS)
    assert stack.probabilities(scores) == pytest.approx(reference.predict_proba(terms), abs=0.01)


def test_a_member_that_helps_within_noise_has_no_share():
    weak = GOLD + np.random.default_rng(1).normal(size=2000) * 5
    scores = np.column_stack([VALUES[:, 0], weak])
    assert nnls(scores - scores.mean(0), GOLD - GOLD.mean())[0].min() > 0.005
    members = {"good": held(0), "weak": HeldOut.of("dev", weak, GOLD, LABELS)}
    assert Stack.fit(members).weights == {"good": 1, "weak": 0}


def test_a_member_that_helps_only_when_subtracted_has_no_share():
    error = HeldOut.of("dev", VALUES[:, 0] - 0.9 * GOLD, GOLD, LABELS)
    assert Stack.fit({"error": error, "good": held(0)}).weights == {"error": 0, "good": 1}


def test_odds_survive_separated_or_missing_verdicts():
    scores = np.linspace(1, 5, 30)
    for labels in (np.repeat([0, 1, 2], 10), np.repeat([0, 2], 15), np.full(30, 1)):
        stack = Stack.fit({"one": HeldOut.of("dev", scores, scores, labels)})
        assert (stack.probabilities({"one": scores}).argmax(1) == labels).all()


def test_any_subset_gets_weights_and_other_held_out_sets_stay_out():
    assert Stack.fit({"fair": held(1), "noise": held(2)}).weights == {"fair": 1, "noise": 0}
    assert Stack.fit({"good": held(0), "own": held(1, "own")}).weights == {"good": 1}
    constant = HeldOut.of("dev", np.full(2000, 3.0), GOLD, LABELS)
    stack = Stack.fit({"constant": constant})
    assert np.isfinite(stack.probabilities({"constant": np.array([3.0])})).all()
