import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
CLAIRE_DIR = os.environ.get("CLOZEPLAUS_CLAIRE_DIR", "")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty data folder, the light line-up and no other setting."""
    for name in list(os.environ):
        if name.startswith("CLOZEPLAUS_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLOZEPLAUS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLOZEPLAUS_LINEUP", "light")
    return tmp_path / "home"


@pytest.fixture
def claire_dir(home, monkeypatch):
    folder = Path(CLAIRE_DIR).absolute()
    if not CLAIRE_DIR or not (folder / "dev_data.tsv").exists():
        pytest.skip("needs CLAIRE: run `clozeplaus data fetch` and set CLOZEPLAUS_CLAIRE_DIR")
    monkeypatch.setenv("CLOZEPLAUS_CLAIRE_DIR", str(folder))
    return folder


@pytest.fixture
def cli():
    """Run the real command in its own process."""

    def run(*arguments):
        command = [sys.executable, "-m", "clozeplaus", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)

    return run
