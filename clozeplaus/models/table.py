"""The built-in models, as rows of signal + head + context."""

from dataclasses import dataclass
from enum import StrEnum

from clozeplaus import settings
from clozeplaus.items import Context
from clozeplaus.models.transformer import checkpoints as known
from clozeplaus.models.transformer.checkpoints import IN_HOME, Checkpoint

OFFLINE_NGRAMS = "offline"
GOOGLE_BOOKS = "https://books.google.com/ngrams/json"
ADAPTED_ENCODER = f"{IN_HOME}adapted"
VERSION_ENCODER = f"{IN_HOME}version"


class Measure(StrEnum):
    TUNED = "tuned"
    PROBABILITY = "probability"
    LOGIT = "logit"
    TOP1_SIMILARITY = "top1-similarity"
    WEIGHTED_SIMILARITY = "weighted-similarity"
    MAX_SIMILARITY = "max-similarity"
    EMBEDDING = "embedding"
    REPLACED = "replaced"
    VERSION = "version"
    GLOVE = "glove"
    NGRAM = "ngram"
    WORDS = "words"
    CHARACTERS = "characters"


class HeadKind(StrEnum):
    NB = "nb"
    LINEAR = "linear"
    LOGISTIC = "logistic"
    TFIDF = "tfidf"
    CALIBRATED = "calibrated"


@dataclass(frozen=True)
class Signal:
    """`source` is a checkpoint, a file or a URL; `adapter` is the path of a tuned model's weights.

    `revision` is empty until a head has been fitted on the source.
    """

    measure: Measure
    source: str = ""
    context: Context = Context.FULL
    revision: str = ""
    adapter: str = ""

    @property
    def is_transformer(self) -> bool:
        return self.measure not in (Measure.GLOVE, Measure.NGRAM, Measure.WORDS, Measure.CHARACTERS)


@dataclass(frozen=True)
class Model:
    """`sample` is how many training items the head is fitted on; None is all."""

    name: str
    signals: tuple[Signal, ...]
    head: HeadKind
    sample: int | None = None

    @property
    def about(self) -> str:
        """What the model looks at, in plain words."""
        looks = " And: ".join(_about(signal) for signal in self.signals)
        return f"{looks} {_HEADS[self.head]}"


_MEASURES = {
    Measure.TUNED: "{source} with small adapters, trained on people's ratings, reads the filler",
    Measure.PROBABILITY: "How likely {source} finds the filler's last word in the blank",
    Measure.LOGIT: "The unnormalised score that {source} gives the filler's last word",
    Measure.TOP1_SIMILARITY: "How near the filler is in meaning to {source}'s best word",
    Measure.WEIGHTED_SIMILARITY: "How near the filler is in meaning to {source}'s five best words",
    Measure.MAX_SIMILARITY: "How near the filler is to the nearest of {source}'s five best words",
    Measure.EMBEDDING: "The mean of {source}'s word vectors for the filled text",
    Measure.REPLACED: "How strongly {source} suspects that the filler was swapped in",
    Measure.VERSION: "How much the filled text resembles an editor's improved version",
    Measure.GLOVE: "The mean of the GloVe word vectors of the filled text",
    Measure.NGRAM: "How common the filler is between the word before it and the word after it",
    Measure.WORDS: "Which words the filled text holds, in any order",
    Measure.CHARACTERS: "Which characters the filled text holds, in any order",
}
_CONTEXTS = {
    Context.FULL: "with title, section and neighbouring text",
    Context.NEIGHBOURS: "with the neighbouring text",
    Context.SENTENCE: "from the sentence alone",
}
_HEADS = {
    HeadKind.NB: "Naive Bayes turns that into a verdict.",
    HeadKind.LINEAR: "A straight line turns that into a score.",
    HeadKind.LOGISTIC: "Logistic regression turns that into a verdict.",
    HeadKind.TFIDF: "Tf-idf weights and Naive Bayes turn that into a verdict.",
    HeadKind.CALIBRATED: "Its scores are calibrated on held-out ratings.",
}


def _about(signal: Signal) -> str:
    source = signal.source.removeprefix(IN_HOME).rsplit("/", 1)[-1]
    if signal.source == ADAPTED_ENCODER:
        source = "the wikiHow-adapted encoder"
    looks = _MEASURES[signal.measure].format(source=source)
    if signal.measure is Measure.NGRAM:
        where = {OFFLINE_NGRAMS: "CMU's offline trigram model", GOOGLE_BOOKS: "Google Books"}
        return f"{looks}, in {where.get(signal.source, source)}."
    return f"{looks}, {_CONTEXTS[signal.context]}."


def _of(measure: Measure, checkpoint: Checkpoint, context: Context = Context.FULL) -> Signal:
    return Signal(measure, checkpoint.name, context, checkpoint.revision)


def _rows() -> list[Model]:
    # A head with a handful of parameters gains nothing from more than this, and the pass is slow.
    sample = 1000
    sentence = Context.SENTENCE
    large = _of(Measure.PROBABILITY, known.BERT_LARGE)
    ngram = Signal(Measure.NGRAM, OFFLINE_NGRAMS, sentence)
    electra = _of(Measure.REPLACED, known.ELECTRA)
    with_both_heads: dict[str, tuple[tuple[Signal, ...], int | None]] = {
        "bert-base": ((_of(Measure.PROBABILITY, known.BERT_BASE),), None),
        "bert-large": ((large,), sample),
        "ngram": ((ngram,), None),
        "bert-base-logit": ((_of(Measure.LOGIT, known.BERT_BASE),), None),
        "bert-large-logit": ((_of(Measure.LOGIT, known.BERT_LARGE),), sample),
        "bert-large-neighbours": (
            (_of(Measure.PROBABILITY, known.BERT_LARGE, Context.NEIGHBOURS),),
            sample,
        ),
        "bert-large-sentence": ((_of(Measure.PROBABILITY, known.BERT_LARGE, sentence),), sample),
        "bert-ngram": ((large, ngram), sample),
        "bert-ngram-electra": ((large, ngram, electra), sample),
        "electra": ((electra,), sample),
        "google-ngram": ((Signal(Measure.NGRAM, GOOGLE_BOOKS, sentence),), 250),
    }
    with_naive_bayes = {
        "bert-base-top1": _of(Measure.TOP1_SIMILARITY, known.BERT_BASE),
        "bert-base-top5-weighted": _of(Measure.WEIGHTED_SIMILARITY, known.BERT_BASE),
        "bert-base-top5-max": _of(Measure.MAX_SIMILARITY, known.BERT_BASE),
        "xlnet": _of(Measure.PROBABILITY, known.XLNET),
        "bert-base-adapt": Signal(Measure.PROBABILITY, ADAPTED_ENCODER),
        "version": Signal(Measure.VERSION, VERSION_ENCODER, sentence),
    }
    embeddings = {
        "glove": _of(Measure.GLOVE, known.GLOVE, sentence),
        "bert-base": _of(Measure.EMBEDDING, known.BERT_BASE, sentence),
        "xlnet": _of(Measure.EMBEDDING, known.XLNET, sentence),
        "electra": _of(Measure.EMBEDDING, known.ELECTRA, sentence),
    }
    return [
        Model("tuned-large", (_of(Measure.TUNED, known.ROBERTA_LARGE),), HeadKind.CALIBRATED),
        Model("tuned-base", (_of(Measure.TUNED, known.ROBERTA_BASE),), HeadKind.CALIBRATED),
        Model("tfidf-nb", (Signal(Measure.WORDS, context=sentence),), HeadKind.TFIDF),
        Model("tfidf-chars-nb", (Signal(Measure.CHARACTERS, context=sentence),), HeadKind.TFIDF),
        *(
            Model(f"{name}-{head}", signals, head, size)
            for name, (signals, size) in with_both_heads.items()
            for head in (HeadKind.LINEAR, HeadKind.NB)
        ),
        *(
            Model(f"{name}-nb", (signal,), HeadKind.NB, sample)
            for name, signal in with_naive_bayes.items()
        ),
        *(
            Model(f"{name}-embedding-logistic", (signal,), HeadKind.LOGISTIC)
            for name, signal in embeddings.items()
        ),
    ]


BUILT_IN = {model.name: model for model in _rows()}


def lineup() -> tuple[str, ...]:
    """The members of the ensemble when none are named."""
    tuned = "tuned-base" if settings.current().lineup == "light" else "tuned-large"
    return (tuned, "bert-base-linear", "bert-base-nb", "ngram-linear", "ngram-nb", "tfidf-nb")
