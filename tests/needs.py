"""What tests need from outside. Without it they skip, except in CI, where a skip would hide it."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

_BESIDE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared"


def missing(program, remedy):
    report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    report(f"needs {program}: {remedy}")


@dataclass(frozen=True)
class DataSet:
    """Data that is not ours to commit. CI may lack it, but must use it if it is there."""

    name: str
    variable: str
    folder: Path
    marker_file: str

    def require(self):
        if not (self.folder / self.marker_file).exists():
            remedy = f"run `clozeplaus data fetch` and set {self.variable}"
            if self.folder.parent.is_dir():
                missing(f"{self.name} in {self.folder}", remedy)
            pytest.skip(f"needs {self.name}: {remedy}")
        return self.folder


def _data_set(name, variable, default, marker_file):
    return DataSet(
        name, variable, Path(os.environ.get(variable) or default).absolute(), marker_file
    )


# Read on import, because every test starts with the CLOZEPLAUS_ variables removed.
CLAIRE = _data_set("CLAIRE", "CLOZEPLAUS_CLAIRE_DIR", _BESIDE_CHECKOUT / "claire", "dev_data.tsv")
COMMONSENSE = _data_set(
    "ComVE and PIQA",
    "CLOZEPLAUS_COMMONSENSE_DIR",
    CLAIRE.folder.parent / "commonsense",
    "comve_dev.csv",
)
