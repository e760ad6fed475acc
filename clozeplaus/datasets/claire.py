"""CLAIRE, the data of SemEval-2022 Task 7, by Roth, Anthonio and Sauer and their crowd workers."""

from collections.abc import Mapping
from pathlib import Path

from clozeplaus import settings
from clozeplaus.datasets.download import RemoteFile, download
from clozeplaus.errors import InputError
from clozeplaus.formats.claire import read_labelled
from clozeplaus.items import LabelledItem
from clozeplaus.progress import Progress, silent

SPLITS = ("train", "dev", "test")
# Dev with the labels and scores that it had when the paper was written.
EARLIER_DEV = "dev-2021-10"
URL = (
    "https://raw.githubusercontent.com/acidAnn/claire/acd3e0fae3b75bf06c1bc9a58dcad94deb22bc9e/data"
)
CHECKSUMS = {
    "train_data.tsv": "b6e4befb932a55087fe8cdc3fa2bbfbbc2899b6ff0624c5d7c9c3f916758ff1a",
    "train_labels.tsv": "ec10679e6337e53b4c807bf1aebe59d996f83e3318e49bfd2b1c2a1e25e4b8c4",
    "train_scores.tsv": "ee8c50c4acd954415f30017fd174ce17dafeae52561e25669d6faceb3465bf34",
    "dev_data.tsv": "6853e04aa06fe8a52c23be907812701704a52abf73929a071372351d20922cc7",
    "dev_labels.tsv": "e6034dd45903584d04cfb598fe2cebf8def01f8fbc72d542553c4965035c8377",
    "dev_scores.tsv": "9a3ad1689fd4a31b750cc287395130c6e537ed78273165fc0d303137f1ed9af0",
    "test_data.tsv": "405dbea2dc065f0a4db28d07e3515b9f293e18655512410903d9a772049861a2",
    "test_labels.tsv": "87709845d9aa62cdb55cbf0413d518f68947967eb2c4740967ad2649501afc52",
    "test_scores.tsv": "ddc18321947518c2cb0e6644417b99b78b4687202a088d8b75ea903aa4265a27",
}


def available() -> list[str]:
    return [split for split in SPLITS if has(split)]


def has(split: str) -> bool:
    return all(path.is_file() for path in _files(split))


def load(split: str) -> list[LabelledItem]:
    if split not in (*SPLITS, EARLIER_DEV):
        raise InputError(
            f"There is no split “{split}”. Choose {', '.join(SPLITS)} or {EARLIER_DEV}."
        )
    files = _files(split)
    if not has(split):
        remedy = "Run `clozeplaus data fetch`, or set CLOZEPLAUS_CLAIRE_DIR."
        if split == EARLIER_DEV:
            remedy = f"Put {files[1].name} and {files[2].name} there: see docs/paper.md."
        raise InputError(f"CLAIRE's {split} split is not in {files[0].parent}. {remedy}")
    return read_labelled(*files)


def fetch(
    url: str = URL, progress: Progress = silent, checksums: Mapping[str, str] = CHECKSUMS
) -> Path:
    folder = settings.current().claire_dir
    files = [
        RemoteFile(f"{url.rstrip('/')}/{name}", folder / name, checksum)
        for name, checksum in checksums.items()
    ]
    download("Fetching CLAIRE", files, progress)
    return folder


def _files(split: str) -> tuple[Path, Path, Path]:
    folder = settings.current().claire_dir
    name, edition = ("dev", "_2021-10") if split == EARLIER_DEV else (split, "")
    return (
        folder / f"{name}_data.tsv",
        folder / f"{name}_labels{edition}.tsv",
        folder / f"{name}_scores{edition}.tsv",
    )
