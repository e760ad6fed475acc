"""Where a signal's pretrained resource lies, whichever kind it is."""

from dataclasses import dataclass
from pathlib import Path

from clozeplaus.errors import ModelError
from clozeplaus.models.signals import glove, ngrams
from clozeplaus.models.table import (
    ADAPTED_ENCODER,
    OFFLINE_NGRAMS,
    VERSION_ENCODER,
    Measure,
    Signal,
)
from clozeplaus.models.transformer import checkpoints
from clozeplaus.progress import Progress

TRAINED_BY = {
    ADAPTED_ENCODER: "clozeplaus adapt ARTICLES.csv",
    VERSION_ENCODER: "clozeplaus adapt --task versions REVISIONS.tsv",
}


@dataclass(frozen=True)
class Resource:
    path: Path
    revision: str


def has_files(signal: Signal) -> bool:
    return signal.source not in ("", OFFLINE_NGRAMS) and not ngrams.is_remote(signal.source)


def is_present(signal: Signal) -> bool:
    """Whether the signal can be read without a download or a training run."""
    if not has_files(signal):
        return True
    if signal.measure is Measure.NGRAM:
        return Path(signal.source).is_file()
    on_disk = glove.on_disk if signal.measure is Measure.GLOVE else checkpoints.on_disk
    return on_disk(signal.source, signal.revision) is not None


def obtain(signal: Signal, progress: Progress) -> Resource:
    """Download the signal's files if need be, and check that they are the ones fitted on."""
    if signal.source in TRAINED_BY and not is_present(signal):
        raise ModelError(f"Its encoder is not trained yet. Run `{TRAINED_BY[signal.source]}`.")
    if signal.measure is Measure.NGRAM:
        path = Path(signal.source)
        if not path.is_file():
            raise ModelError(f"There is no counts file {path}. Check the path.")
    else:
        locate = glove.locate if signal.measure is Measure.GLOVE else checkpoints.locate
        path = locate(signal.source, signal.revision, progress)
    revision = checkpoints.revision_of(signal.source, path)
    if signal.revision not in ("", revision):
        raise ModelError(f"{path} has changed since the model was fitted. Fit it again.")
    return Resource(path, revision)
