"""The kinds of signal. A source's module is imported when the source is first used."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pkgutil import resolve_name

from clozeplaus.errors import InputError
from clozeplaus.items import Context
from clozeplaus.models.contract import Signal, Source
from clozeplaus.progress import Progress, silent


class ValueType(Enum):
    """What a source gives for one filler, which decides the heads that `fit` offers."""

    NUMBER = auto()
    FREQUENCY = auto()  # a number whose zero means “never seen”
    VECTOR = auto()
    TERMS = auto()
    RATING = auto()  # or what lies behind one; `fit` has no head for it


@dataclass(frozen=True)
class Kind:
    """`implementation` is `module:Class` under `signals/`. `about` may hold {source} and {context}.

    With `headless`, the name `KIND:SOURCE` is a model that needs no fitting. A methods paragraph
    calls the signal `method`, if it has one, and cites `references`, keys in report/references.bib.
    `edition` does for this kind alone what `READING_VERSION` does for all.
    """

    implementation: str
    about: str
    values: ValueType = ValueType.NUMBER
    context: Context = Context.FULL
    needs_source: bool = True
    headless: bool = False
    lower_is_better: bool = False
    method: str = ""
    references: tuple[str, ...] = ()
    edition: int = 0


KINDS = {
    "tuned": Kind(
        "tuned:TunedRating",
        "{source} with small adapters, trained on people's ratings, reads the filler, {context}",
        ValueType.RATING,
    ),
    "states": Kind("tuned:TunedRating", "The hidden states behind that rating", ValueType.RATING),
    "probability": Kind(
        "checkpoint:MaskedWord",
        "How likely {source} finds the filler's last word in the blank, {context}",
    ),
    "logit": Kind(
        "checkpoint:MaskedWord",
        "The unnormalised score that {source} gives the filler's last word, {context}",
    ),
    "top1-similarity": Kind(
        "checkpoint:Similarity",
        "How near the filler is in meaning to {source}'s best word, {context}",
    ),
    "weighted-similarity": Kind(
        "checkpoint:Similarity",
        "How near the filler is in meaning to {source}'s five best words, {context}",
    ),
    "max-similarity": Kind(
        "checkpoint:Similarity",
        "How near the filler is to the nearest of {source}'s five best words, {context}",
    ),
    "embedding": Kind(
        "checkpoint:FilledText",
        "The mean of {source}'s word vectors for the filled text, {context}",
        ValueType.VECTOR,
        Context.SENTENCE,
    ),
    "replaced": Kind(
        "checkpoint:FilledText",
        "How strongly {source} suspects that the filler was swapped in, {context}",
    ),
    "version": Kind(
        "checkpoint:FilledText",
        "How much the filled text resembles an editor's improved version, {context}",
        context=Context.SENTENCE,
    ),
    "glove": Kind(
        "glove:Glove",
        "The mean of the GloVe word vectors of the filled text, {context}",
        ValueType.VECTOR,
        Context.SENTENCE,
    ),
    "ngram": Kind(
        "ngrams:Ngrams",
        "How common the filler is between the word before it and the word after it, in {source}",
        ValueType.FREQUENCY,
        Context.SENTENCE,
    ),
    "words": Kind(
        "terms:Words",
        "Which words the filled text holds, in any order, {context}",
        ValueType.TERMS,
        Context.SENTENCE,
        needs_source=False,
    ),
    "characters": Kind(
        "terms:Characters",
        "Which characters the filled text holds, in any order, {context}",
        ValueType.TERMS,
        Context.SENTENCE,
        needs_source=False,
    ),
    "surprisal": Kind(
        "likelihood:Surprisal",
        "How surprised {source} is by the filler, in bits, reading up to it {context}",
        headless=True,
        lower_is_better=True,
        edition=1,
    ),
    "logprob": Kind(
        "likelihood:LogProbability",
        "The log-probability that {source} gives the filled sentence, {context}",
        context=Context.SENTENCE,
        headless=True,
        edition=1,
    ),
    "pll": Kind(
        "likelihood:PseudoLogLikelihood",
        "The pseudo-log-likelihood that {source} gives the filled sentence, {context}",
        context=Context.SENTENCE,
        headless=True,
        method="a pseudo-log-likelihood",
        references=("salazar2020", "kauf2023"),
        edition=1,
    ),
    "chat": Kind(
        "chat:ChatRating",
        "The chat model {source} rates the filler by the raters' guidelines, {context}",
        ValueType.RATING,
        headless=True,
        edition=1,
    ),
}

_CONTEXTS = {
    Context.FULL: "with title, section and neighbouring text",
    Context.NEIGHBOURS: "with the neighbouring text",
    Context.SENTENCE: "from the sentence alone",
}


def kind(measure: str) -> Kind:
    if measure not in KINDS:
        raise InputError(f"There is no signal “{measure}”. Choose one of: {', '.join(KINDS)}.")
    return KINDS[measure]


def source_of(signal: Signal, progress: Progress = silent) -> Source:
    source: type[Source] = resolve_name(
        f"clozeplaus.models.signals.{kind(signal.measure).implementation}"
    )
    return source(signal, progress)


def editions(signals: Iterable[Signal]) -> list[int]:
    """What a model's version takes from its signals' kinds."""
    return [edition for signal in signals if (edition := kind(signal.measure).edition)]


def about(signal: Signal) -> str:
    """What the signal looks at, as a sentence."""
    words = {"source": source_of(signal).label, "context": _CONTEXTS[signal.context]}
    return f"{kind(signal.measure).about.format(**words)}."
