"""The package as a user installs it, away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.servers import ROOT, Server


@pytest.mark.slow
def test_the_wheel_scores_and_serves_from_any_folder(tmp_path, monkeypatch):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        assert "clozeplaus/py.typed" in wheel.namelist()
        metadata = next(name for name in wheel.namelist() if name.endswith("/METADATA"))
        assert b"License-Expression: MIT AND CC-BY-NC-SA-3.0" in wheel.read(metadata)
    venv.create(tmp_path / "José")
    programs = tmp_path / "José" / ("Scripts" if os.name == "nt" else "bin")
    install = ("install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "pip", "--python", programs / "python", *install)
    # Borrow the dependencies. A folder named in a .pth file brings no editable install with it.
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "José"}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run(programs / "python", "-c", "from clozeplaus.site_files import *; print(FOLDER)")
    site = Path(where.strip())
    assert site.is_relative_to(packages)
    assert tomllib.loads((site / ".streamlit" / "config.toml").read_text())["theme"]["dark"]
    assert (site / "assets" / "logo.svg").exists()

    asked = ("score", "Brush your ___ twice a day.", "-f", "teeth", "-f", "volcano", "--json")
    result = json.loads(run(programs / "clozeplaus", *asked))
    assert [one["verdict"] for one in result["fillers"]] == ["PLAUSIBLE", "IMPLAUSIBLE"]
    assert result["failures"] == {}

    server = Server(tmp_path / "server.log")
    server.command, server.folder = [programs / "clozeplaus", "--port", str(server.port)], tmp_path
    try:
        assert httpx.get(server.start().url, trust_env=False).is_success
    finally:
        server.stop()
