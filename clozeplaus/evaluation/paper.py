"""Figures published by others: the paper's tables, and the best systems of the shared task.

The paper is Hu, Chanumolu, Lin, Ayaz and Chi, "Evaluating NLP Systems On a Novel Cloze Task".
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A row of the paper and the model that implements it. The paper leaves some figures out."""

    system: str
    model: str
    accuracy: float | None = None
    f_scores: tuple[float, float, float] | None = None
    spearman: float | None = None


@dataclass(frozen=True)
class Published:
    """On CLAIRE's test split. The 95% intervals are from a bootstrap over its 500 items."""

    system: str
    accuracy: float
    spearman: float
    accuracy_interval: tuple[float, float] | None = None
    spearman_interval: tuple[float, float] | None = None


_LARGE_NB = ("bert-large-nb", 0.46, (0.60, 0.02, 0.28))
_LARGE_LINEAR = ("bert-large-linear", 0.48, (0.50, 0.28, 0.60), 0.398)
_NGRAM_NB = (0.38, (0.00, 0.25, 0.58), 0.107)
_NGRAM_LINEAR = (0.34, (0.21, 0.28, 0.47), 0.109)
_ELECTRA_NB = Row("ELECTRA + NB", "electra-nb", 0.39, (0.01, 0.25, 0.58), 0.088)

BEST = Row("BERT-large + linear", *_LARGE_LINEAR)
TABLES = {
    "Table 1: results": (
        Row("tf-idf + NB, on characters", "tfidf-chars-nb", 0.38, (0.01, 0.15, 0.56), 0.024),
        Row("tf-idf + NB, on words", "tfidf-nb"),
        Row("GloVe + LR", "glove-embedding-logistic", 0.34, (0.09, 0.22, 0.52), 0.098),
        Row("BERT-base + LR", "bert-base-embedding-logistic", 0.38, (0.33, 0.23, 0.50), 0.074),
        Row("XLNet + LR", "xlnet-embedding-logistic", 0.36, (0.29, 0.25, 0.46), 0.019),
        Row("ELECTRA + LR", "electra-embedding-logistic", 0.40, (0.33, 0.25, 0.53), 0.150),
        Row("BERT-base + NB", "bert-base-nb", 0.45, (0.59, 0.01, 0.26), 0.244),
        Row("Adapted BERT + NB", "bert-base-adapt-nb", 0.45, (0.59, 0.02, 0.27), 0.251),
        Row("BERT-large + NB", *_LARGE_NB, 0.288),
        Row("XLNet + NB", "xlnet-nb", 0.44, (0.04, 0.24, 0.60), 0.095),
        _ELECTRA_NB,
        Row("BERT-base + linear", "bert-base-linear", 0.47, (0.49, 0.27, 0.58), 0.350),
        BEST,
        Row("Google n-gram + NB", "google-ngram-nb", *_NGRAM_NB),
        Row("Google n-gram + linear", "google-ngram-linear", *_NGRAM_LINEAR),
        Row("Offline n-gram + NB", "ngram-nb"),
        Row("Offline n-gram + linear", "ngram-linear"),
        Row("Version distinction + NB", "version-nb", 0.36, (0.18, 0.20, 0.52), 0.164),
    ),
    "Table 2: context": (
        Row("BERT-large + NB, full", *_LARGE_NB, 0.288),
        Row("… neighbours", "bert-large-neighbours-nb", 0.46, (0.60, 0.02, 0.28), 0.267),
        Row("… sentence", "bert-large-sentence-nb", 0.44, (0.59, 0.05, 0.22), 0.216),
        Row("BERT-large + linear, full", *_LARGE_LINEAR),
        Row("… neighbours", "bert-large-neighbours-linear", 0.48, (0.48, 0.29, 0.60), 0.363),
        Row("… sentence", "bert-large-sentence-linear", 0.45, (0.43, 0.28, 0.58), 0.300),
    ),
    "Table 3: ensembles (our n-grams are the offline ones)": (
        Row("BERT-large + NB", *_LARGE_NB, 0.289),
        Row("Offline n-gram + NB", "ngram-nb", *_NGRAM_NB),
        _ELECTRA_NB,
        Row("BERT, n-gram + NB", "bert-ngram-nb", 0.46, (0.60, 0.02, 0.29), 0.290),
        Row("BERT, n-gram, ELECTRA + NB", "bert-ngram-electra-nb", 0.46, (0.60, 0.02, 0.29), 0.295),
        BEST,
        Row("Offline n-gram + linear", "ngram-linear", *_NGRAM_LINEAR),
        Row("ELECTRA + linear", "electra-linear", 0.36, (0.38, 0.22, 0.44), 0.151),
        Row("BERT, n-gram + linear", "bert-ngram-linear", 0.44, (0.44, 0.29, 0.53), 0.334),
        Row(
            "BERT, n-gram, ELECTRA + linear",
            "bert-ngram-electra-linear",
            0.42,
            (0.41, 0.26, 0.52),
            0.339,
        ),
    ),
    "Other scores in the paper's text": (
        Row("BERT-base logit + NB", "bert-base-logit-nb"),
        Row("BERT-base logit + linear", "bert-base-logit-linear"),
        Row("BERT-large logit + NB", "bert-large-logit-nb"),
        Row("BERT-large logit + linear", "bert-large-logit-linear"),
        Row("Top-1 similarity + NB", "bert-base-top1-nb", 0.306),
        Row("Weighted top-5 similarity + NB", "bert-base-top5-weighted-nb", 0.297),
        Row("Maximum top-5 similarity + NB", "bert-base-top5-max-nb", 0.329),
    ),
}

# From arXiv 2211.14734, the SemEval-2022 proceedings and the Nowruz repository.
PUBLISHED = (
    Published("X-PuDu (SemEval winner)", 0.689, 0.807),
    Published("PALI", 0.654, 0.785),
    Published("Nowruz, T5", 0.624, 0.707),
    Published("Nowruz, RoBERTa", 0.610, 0.67),
)
# The default line-up with these weights. Each set of weights is run on the test split once.
TESTED_WEIGHTS = "tuned-large-ca1dbb6b"
OURS_ON_TEST = Published("clozeplaus", 0.651, 0.767, (0.632, 0.670), (0.746, 0.785))
