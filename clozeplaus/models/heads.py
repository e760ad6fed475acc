"""The fitted maps from a signal to a score. They hold plain numbers and run on NumPy alone.

`predict` takes a row a filler and returns each one's raw value and 1-5 score. Labels are 0, 1, 2
in the order of `Verdict`. The paper's heads keep the paper's rules whatever `rule` says.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clozeplaus.items import IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM
from clozeplaus.models.scale import Floats, Scale, share_cuts
from clozeplaus.results import VerdictRule

Labels = NDArray[np.int64]
Prediction = tuple[Floats, Floats]
_LABEL_VALUES = np.array([1.0, 3.0, 5.0])
_VOCABULARY_SIZE = 5000
# With more columns than this the signal is a vector, which has no order of its own.
_MOST_ORDERED_COLUMNS = 3
# Keeps a score off its band's borders, of which one belongs to the next verdict.
_MARGIN = 0.001


@dataclass(frozen=True, kw_only=True)
class _Classifier:
    """The likeliest verdict picks the band, and the signal the place inside it.

    The place is the rank among training fillers on the regression line `line`. The posterior would
    not do: on a skewed signal it is the same for nearly every filler. A head on a vector, or from a
    file in format 1, has no line and uses the expected rating.
    """

    line: list[float] = field(default_factory=list)
    points: list[float] = field(default_factory=list)
    levels: list[float] = field(default_factory=list)

    @staticmethod
    def _order(values: Floats, labels: Labels) -> dict[str, list[float]]:
        if values.shape[1] > _MOST_ORDERED_COLUMNS:
            return {}
        fitted = Linear.fit(values, labels)
        return {"line": fitted.weights, "points": fitted.points, "levels": fitted.levels}

    def _classified(self, values: Floats | None, logits: Floats) -> Prediction:
        """The raw value is the signal where that is one number, and otherwise P(PLAUSIBLE)."""
        posterior = softmax(logits)
        if self.line and values is not None:
            place = Scale(self.points, self.levels).level(values @ self.line)
            place = _MARGIN + place * (1 - 2 * _MARGIN)
        else:
            place = np.clip((posterior @ _LABEL_VALUES - 1) / 4, 0, 1)
        borders = np.array([1, IMPLAUSIBLE_UP_TO, PLAUSIBLE_FROM, 5])
        band = logits.argmax(1)
        raw = values[:, 0] if values is not None and values.shape[1] == 1 else posterior[:, 2]
        return raw, borders[band] + place * np.diff(borders)[band]


@dataclass(frozen=True)
class NaiveBayes(_Classifier):
    """Gaussian Naive Bayes (paper, 3.1.2)."""

    priors: list[float]
    means: list[list[float]]
    variances: list[list[float]]

    @classmethod
    def fit(cls, values: Floats, labels: Labels) -> "NaiveBayes":
        from sklearn.naive_bayes import GaussianNB

        # Standardised, or the smoothing that suits a probability would drown a tiny frequency.
        spread = _spread(values)
        model = GaussianNB().fit(values / spread, labels)
        variances = np.maximum(model.var_, 1e-12) * spread**2
        means = (model.theta_ * spread).tolist()
        order = cls._order(values, labels)
        return cls(model.class_prior_.tolist(), means, variances.tolist(), **order)

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        distances = (values[:, None] - np.array(self.means)) ** 2 / self.variances
        logits = np.log(self.priors) - (np.log(self.variances) + distances).sum(2) / 2
        return self._classified(values, logits)


@dataclass(frozen=True)
class Linear:
    """Regression on 1/3/5, cut so that verdicts get their training shares (paper, 3.1.3)."""

    weights: list[float]
    intercept: float
    points: list[float]
    levels: list[float]
    cuts: list[float]
    zero_is_implausible: bool

    @classmethod
    def fit(cls, values: Floats, labels: Labels, zero_is_implausible: bool = False) -> "Linear":
        from sklearn.linear_model import LinearRegression

        spread = _spread(values)
        model = LinearRegression().fit(values / spread, _LABEL_VALUES[labels])
        weights = model.coef_ / spread
        cuts = share_cuts(np.bincount(labels, minlength=3).astype(float))
        # The intercept moves no filler past another, and adding it would round tiny values away.
        scale = Scale.of(values @ weights, cuts)
        return cls(
            weights.tolist(),
            float(model.intercept_),
            scale.points,
            scale.levels,
            cuts.tolist(),
            zero_is_implausible,
        )

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        line = values @ self.weights
        scores = Scale(self.points, self.levels).score(line, self.cuts)
        if self.zero_is_implausible:
            scores[values[:, 0] == 0] = 1.0
        return values[:, 0] if values.shape[1] == 1 else line + self.intercept, scores


@dataclass(frozen=True)
class Logistic(_Classifier):
    """Multinomial logistic regression on an embedding (paper, 3.1.1)."""

    weights: list[list[float]]
    intercepts: list[float]

    @classmethod
    def fit(cls, values: Floats, labels: Labels) -> "Logistic":
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(max_iter=2000).fit(values, labels)
        order = cls._order(values, labels)
        return cls(model.coef_.round(6).tolist(), model.intercept_.tolist(), **order)

    def predict(self, values: Floats, rule: VerdictRule) -> Prediction:
        return self._classified(values, values @ np.array(self.weights).T + self.intercepts)


@dataclass(frozen=True)
class TfidfBayes(_Classifier):
    """Tf-idf and multinomial Naive Bayes (paper, 3.1.8). A row is its terms, joined by tabs."""

    terms: list[str]
    idf: list[float]
    log_priors: list[float]
    log_likelihoods: list[list[float]]

    @classmethod
    def fit(cls, values: NDArray[Any], labels: Labels) -> "TfidfBayes":
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.naive_bayes import MultinomialNB

        tfidf = TfidfVectorizer(analyzer=_terms, max_features=_VOCABULARY_SIZE)
        model = MultinomialNB().fit(tfidf.fit_transform(values[:, 0].tolist()), labels)
        return cls(
            tfidf.get_feature_names_out().tolist(),
            tfidf.idf_.round(4).tolist(),
            model.class_log_prior_.tolist(),
            model.feature_log_prob_.T.round(4).tolist(),
        )

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def predict(self, values: NDArray[Any], rule: VerdictRule) -> Prediction:
        logits = np.tile(self.log_priors, (len(values), 1))
        for row, text in zip(logits, values[:, 0], strict=True):
            counts = Counter(self._columns[term] for term in _terms(text) if term in self._columns)
            if counts:
                weights = np.array([count * self.idf[at] for at, count in counts.items()])
                likelihoods = np.array([self.log_likelihoods[at] for at in counts])
                row += weights @ likelihoods / np.linalg.norm(weights)
        return self._classified(None, logits)


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(1, keepdims=True))
    shares: Floats = raised / raised.sum(1, keepdims=True)
    return shares


def _terms(text: str) -> list[str]:
    return text.split("\t")


def _spread(values: Floats) -> Floats:
    spread = values.std(0)
    return np.where(spread > 0, spread, 1.0)
