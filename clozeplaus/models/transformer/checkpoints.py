"""Finding pretrained weights: in a folder, in the hub's cache, or by downloading them.

A source is a hub name or a path. `home:NAME` is an encoder trained into the data folder.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.models.transformer import hub
from clozeplaus.progress import Progress

IN_HOME = "home:"
# In an encoder trained here: a sentence on what it started from and how much it read.
ORIGIN_FILE = "origin.txt"
# In the order in which transformers looks for them. An index lists a sharded checkpoint's files.
_INDEX = ".index.json"
_WEIGHTS = [
    name + end for name in ("model.safetensors", "pytorch_model.bin") for end in ("", _INDEX)
]
_VOCABULARIES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "spiece.model",
    "spm.model",
    "tokenizer.model",
    "sentencepiece.bpe.model",
)
_SMALL_FILES = (
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
)


@dataclass(frozen=True)
class Checkpoint:
    """`revision` pins the weights that the shipped heads were fitted on."""

    name: str
    megabytes: int
    revision: str = ""


ROBERTA_BASE = Checkpoint(
    "FacebookAI/roberta-base", 500, "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
)
ROBERTA_LARGE = Checkpoint(
    "FacebookAI/roberta-large", 1420, "722cf37b1afa9454edce342e7895e588b6ff1d59"
)
BERT_BASE = Checkpoint(
    "google-bert/bert-base-uncased", 440, "86b5e0934494bd15c9632b12f734a8a67f723594"
)
BERT_LARGE = Checkpoint(
    "google-bert/bert-large-uncased", 1340, "6da4b6a26a1877e173fca3225479512db81a5e5b"
)
ELECTRA = Checkpoint("google/electra-base-discriminator", 440)
XLNET = Checkpoint("xlnet/xlnet-base-cased", 470)
GLOVE = Checkpoint("stanfordnlp/glove", 860)
KNOWN = {
    one.name: one
    for one in (ROBERTA_BASE, ROBERTA_LARGE, BERT_BASE, BERT_LARGE, ELECTRA, XLNET, GLOVE)
}


def local_path(source: str) -> Path | None:
    """Where a source lies if it is not to come from the hub."""
    current = settings.current()
    if source.startswith(IN_HOME):
        return current.home / "encoders" / source.removeprefix(IN_HOME)
    if Path(source).is_absolute():
        return Path(source)
    if current.checkpoints_dir:
        places = (current.checkpoints_dir / source, current.checkpoints_dir / Path(source).name)
        return next((place for place in places if place.exists()), None)
    return None


def on_disk(source: str, revision: str = "") -> Path | None:
    """The checkpoint's folder if it is whole, without touching the network."""
    folder = local_path(source)
    if folder is None:
        config = hub.cached_file(source, "config.json", revision)
        folder = config.parent if config else None
    if folder is None or not any((folder / name).exists() for name in _VOCABULARIES):
        return None
    weights = weight_files(folder)
    return folder if weights and all(file.exists() for file in weights) else None


def weight_files(folder: Path) -> list[Path]:
    """The one file of weights, or the shards that the index lists, present or not."""
    first = next((folder / name for name in _WEIGHTS if (folder / name).exists()), None)
    if first is None:
        return []
    return [folder / name for name in _shards(first)] if first.name.endswith(_INDEX) else [first]


def locate(source: str, revision: str, progress: Progress) -> Path:
    """The checkpoint's folder, downloaded if need be."""
    if folder := on_disk(source, revision):
        return folder
    if place := local_path(source):
        if absent := [file.name for file in weight_files(place) if not file.exists()]:
            raise ModelError(f"{place} lacks {absent[0]}, which its index lists. Copy it there.")
        raise ModelError(
            f"{place} holds no checkpoint. It needs config.json, a tokenizer and "
            "model.safetensors, or shards with their index."
        )
    offered = hub.file_names(source, revision)
    weights = next((name for name in _WEIGHTS if name in offered), None)
    if weights is None:
        raise ModelError(f"{source} has no PyTorch weights. Name another model.")
    # The weights come last, so a folder that has them is whole.
    for name in (*_SMALL_FILES, *_VOCABULARIES):
        if name in offered:
            hub.download(source, name, revision, progress)
    first = hub.download(source, weights, revision, progress)
    if weights.endswith(_INDEX):
        if not (shards := _shards(first)):
            raise ModelError(f"{source} has an unreadable {weights}. Name another model.")
        for number, name in enumerate(shards, 1):
            hub.download(source, name, revision, progress, f", part {number} of {len(shards)}")
    return first.parent


def revision_of(source: str, path: Path) -> str:
    """The hub's commit, or a digest of a local file's or checkpoint's weights."""
    if source in KNOWN and KNOWN[source].revision:
        return KNOWN[source].revision
    if local_path(source) is None:
        return path.name if path.is_dir() else path.parent.name
    digest = hashlib.sha256()
    for one in weight_files(path) if path.is_dir() else [path]:
        # Sampled, since reading gigabytes at every start would be slow.
        size = one.stat().st_size
        digest.update(str(size).encode())
        with one.open("rb") as file:
            for start in range(0, size, max(size // 64, 1 << 16)):
                file.seek(start)
                digest.update(file.read(1 << 16))
    return digest.hexdigest()[:40]


def _shards(index: Path) -> list[str]:
    """Empty if the index is damaged, or names a file outside its own folder."""
    try:
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        return names if all(Path(name).name == name for name in names) else []
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
