"""Finding pretrained weights: in a folder, in the hub's cache, or by downloading them.

A source is a hub name or a path. `home:NAME` is an encoder trained into the data folder.
"""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.progress import Progress

IN_HOME = "home:"
# In an encoder trained here: a sentence on what it started from and how much it read.
ORIGIN_FILE = "origin.txt"
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "spiece.model", "spm.model")
_SMALL_FILES = ("config.json", "tokenizer_config.json", "special_tokens_map.json", "merges.txt")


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
        config = cached_file(source, "config.json", revision)
        folder = config.parent if config else None
    if folder and all(_has(folder, names) for names in (_WEIGHTS, _VOCABULARIES)):
        return folder
    return None


def locate(source: str, revision: str, progress: Progress) -> Path:
    if folder := on_disk(source, revision):
        return folder
    if place := local_path(source):
        raise ModelError(
            f"{place} holds no checkpoint. It needs config.json, a tokenizer and model.safetensors."
        )
    from huggingface_hub import model_info

    try:
        info = model_info(source, revision=revision or None, timeout=20)
    except Exception as error:
        raise _download_error(source, error) from error
    offered = {file.rfilename for file in info.siblings or ()}
    weights = [name for name in _WEIGHTS if name in offered]
    if not weights:
        raise ModelError(f"{source} has no single file of PyTorch weights. Name another model.")
    # The weights come last, so a folder that has them is whole.
    for name in [name for name in (*_SMALL_FILES, *_VOCABULARIES) if name in offered] + weights[:1]:
        folder = download(source, name, revision, progress).parent
    assert folder is not None
    return folder


def revision_of(source: str, path: Path) -> str:
    """The hub's commit, or a digest of a local file's or checkpoint's weights."""
    if source in KNOWN and KNOWN[source].revision:
        return KNOWN[source].revision
    if local_path(source) is None:
        return path.name if path.is_dir() else path.parent.name
    if path.is_dir():
        path = next(path / name for name in _WEIGHTS if (path / name).exists())
    # Sampled, since reading gigabytes at every start would be slow.
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for start in range(0, size, max(size // 64, 1 << 16)):
            file.seek(start)
            digest.update(file.read(1 << 16))
    return digest.hexdigest()[:40]


def cached_file(source: str, name: str, revision: str = "") -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(source, name, revision=revision or None)
    except ValueError:  # not a possible hub name, which the download will report
        return None
    return Path(found) if isinstance(found, str) else None


def download(source: str, name: str, revision: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: int = 1) -> None:
            self.n += n
            if self.total and self.total > 10_000_000:
                progress(f"Downloading {source} ({self.total / 1e6:,.0f} MB)", self.n, self.total)

        def update_transfer(self, n: int) -> None:
            """Having this method keeps the hub's client from opening a second bar."""

        def set_transfer_postfix_str(self, *_: object, **__: object) -> None:
            """Called on bars that have `update_transfer`."""

    try:
        return Path(hf_hub_download(source, name, revision=revision or None, tqdm_class=Reporter))
    except Exception as error:
        raise _download_error(source, error) from error


def _has(folder: Path, names: tuple[str, ...]) -> bool:
    return any((folder / name).exists() for name in names)


def _download_error(source: str, error: BaseException) -> ModelError:
    status = next(
        (
            response.status_code
            for one in (error, error.__cause__)
            if (response := getattr(one, "response", None)) is not None
        ),
        None,
    )
    if status:
        cause = f"the hub answered {status}. Check the name and your access"
    elif isinstance(error, ValueError) and not isinstance(error, OSError):
        cause = "it is neither a hub name nor an existing path. Check the spelling"
    elif isinstance(error, OSError) and error.filename:
        cause = f"{error.strerror} at {error.filename}. Free some space or set HF_HOME"
    else:
        cause = "the hub cannot be reached or the download broke off. Check the network and retry"
    return ModelError(
        f"Cannot download {source}: {cause}, or put its files under CLOZEPLAUS_CHECKPOINTS_DIR."
    )
