"""The built-in models, as rows of signal + head + context."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from clozeplaus import settings
from clozeplaus.items import Context
from clozeplaus.models import registry
from clozeplaus.models.contract import Signal
from clozeplaus.models.transformer import checkpoints as known
from clozeplaus.models.transformer.checkpoints import IN_HOME, Checkpoint
from clozeplaus.progress import Progress

if TYPE_CHECKING:
    from clozeplaus.models.transformer.encoder import Encoder

TUNED = ("tuned-large", "tuned-base")
OFFLINE_NGRAMS = "offline"
GOOGLE_BOOKS = "https://books.google.com/ngrams/json"
ADAPTED_ENCODER = f"{IN_HOME}adapted"
VERSION_ENCODER = f"{IN_HOME}version"


class HeadKind(StrEnum):
    NB = "nb"
    LINEAR = "linear"
    LOGISTIC = "logistic"
    TFIDF = "tfidf"
    CALIBRATED = "calibrated"
    LEARNT = "learnt"


@dataclass(frozen=True)
class Model:
    """`sample` is how many training items the head is fitted on; None is all."""

    name: str
    signals: tuple[Signal, ...]
    head: HeadKind | None
    sample: int | None = None

    @property
    def about(self) -> str:
        """What the model looks at, in plain words."""
        looks = " And: ".join(registry.about(signal) for signal in self.signals)
        return f"{looks} {_HEADS[self.head]}"


_HEADS = {
    HeadKind.NB: "Naive Bayes turns that into a verdict.",
    HeadKind.LINEAR: "A straight line turns that into a score.",
    HeadKind.LOGISTIC: "Logistic regression turns that into a verdict.",
    HeadKind.TFIDF: "Tf-idf weights and Naive Bayes turn that into a verdict.",
    HeadKind.CALIBRATED: "Its scores are calibrated on held-out ratings.",
    HeadKind.LEARNT: "A study’s ratings correct its order on text like that study’s.",
    None: "It has no head, so it ranks fillers and gives no score.",
}


def _of(measure: str, checkpoint: Checkpoint, context: Context = Context.FULL) -> Signal:
    return Signal(measure, checkpoint.name, context, checkpoint.revision)


def _rows() -> list[Model]:
    # A head with a handful of parameters gains nothing from more than this, and the pass is slow.
    sample = 1000
    sentence = Context.SENTENCE
    large = _of("probability", known.BERT_LARGE)
    ngram = Signal("ngram", OFFLINE_NGRAMS, sentence)
    electra = _of("replaced", known.ELECTRA)
    with_both_heads: dict[str, tuple[tuple[Signal, ...], int | None]] = {
        "bert-base": ((_of("probability", known.BERT_BASE),), None),
        "bert-large": ((large,), sample),
        "ngram": ((ngram,), None),
        "bert-base-logit": ((_of("logit", known.BERT_BASE),), None),
        "bert-large-logit": ((_of("logit", known.BERT_LARGE),), sample),
        "bert-large-neighbours": (
            (_of("probability", known.BERT_LARGE, Context.NEIGHBOURS),),
            sample,
        ),
        "bert-large-sentence": ((_of("probability", known.BERT_LARGE, sentence),), sample),
        "bert-ngram": ((large, ngram), sample),
        "bert-ngram-electra": ((large, ngram, electra), sample),
        "electra": ((electra,), sample),
        "google-ngram": ((Signal("ngram", GOOGLE_BOOKS, sentence),), 250),
    }
    with_naive_bayes = {
        "bert-base-top1": _of("top1-similarity", known.BERT_BASE),
        "bert-base-top5-weighted": _of("weighted-similarity", known.BERT_BASE),
        "bert-base-top5-max": _of("max-similarity", known.BERT_BASE),
        "xlnet": _of("probability", known.XLNET),
        "bert-base-adapt": Signal("probability", ADAPTED_ENCODER),
        "version": Signal("version", VERSION_ENCODER, sentence),
    }
    embeddings = {
        "glove": _of("glove", known.GLOVE, sentence),
        "bert-base": _of("embedding", known.BERT_BASE, sentence),
        "xlnet": _of("embedding", known.XLNET, sentence),
        "electra": _of("embedding", known.ELECTRA, sentence),
    }
    return [
        Model("tuned-large", (_of("tuned", known.ROBERTA_LARGE),), HeadKind.CALIBRATED),
        Model("tuned-base", (_of("tuned", known.ROBERTA_BASE),), HeadKind.CALIBRATED),
        Model("tfidf-nb", (Signal("words", context=sentence),), HeadKind.TFIDF),
        Model("tfidf-chars-nb", (Signal("characters", context=sentence),), HeadKind.TFIDF),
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


def lineup(name: str = "") -> tuple[str, ...]:
    """The members of the line-up "default" or "light"; with no name, of the one in force."""
    tuned = "tuned-base" if (name or settings.current().lineup) == "light" else "tuned-large"
    return (tuned, "bert-base-linear", "bert-base-nb", "ngram-linear", "ngram-nb", "tfidf-nb")


def tuned_encoder(name: str, progress: Progress) -> "Encoder":
    """The backbone of a built-in tuned model, which also proposes fillers and tags gaps."""
    from clozeplaus.models.transformer.encoder import load_encoder

    [signal] = BUILT_IN[name].signals
    return load_encoder(signal.source, signal.revision, progress)
