import os
import subprocess
import sys
import tempfile
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from tests import tiny
from tests.needs import CLAIRE, COMMONSENSE

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
_SLOW_FIXTURES = {"browser", "cli", "postgres", "claire_dir", "commonsense_dir"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow tests; download nothing")


def pytest_configure(config):
    if config.getoption("quick"):
        # With no pretrained weights in reach, a test that needs them cannot slip in.
        empty = tempfile.TemporaryDirectory(prefix="clozeplaus-no-weights-")
        config.add_cleanup(empty.cleanup)
        os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=empty.name)
        config.option.markexpr = "not slow"
    if workers := getattr(config.option, "numprocesses", None):
        # Threads of torch and NumPy that outnumber the cores spend their time waiting.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // workers)))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if _SLOW_FIXTURES & {*item.fixturenames} or parameters.get("database") == "postgres":
            item.add_marker("slow")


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
    return _use_data(CLAIRE, monkeypatch)


@pytest.fixture
def commonsense_dir(home, monkeypatch):
    return _use_data(COMMONSENSE, monkeypatch)


def _use_data(data, monkeypatch):
    folder = data.require()
    monkeypatch.setenv(data.variable, str(folder))
    return folder


@pytest.fixture
def cli():
    """Run the real command in its own process."""

    def run(*arguments):
        command = [sys.executable, "-m", "clozeplaus", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)

    return run


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """The folder of a tiny "bert", "electra" or "xlnet"."""
    return cache(lambda kind: tiny.checkpoint(tmp_path_factory.mktemp(kind), kind))


@pytest.fixture
def toy_claire(home):
    """Made-up train and dev splits where the commands look for CLAIRE."""
    tiny.write_split(home / "claire", "train", tiny.labelled(60, seed=1))
    tiny.write_split(home / "claire", "dev", tiny.labelled(30, seed=2))
    return home / "claire"


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PRECISION", "float32")


@pytest.fixture
def vnni():
    import torch

    from clozeplaus.models.transformer import hardware

    if not hardware.has_onednn(torch.int8):
        pytest.skip("int8 needs the models to run on a processor with VNNI")


@pytest.fixture
def precision(request, monkeypatch):
    """Parametrised indirectly, with the setting's value."""
    if request.param == "int8":
        request.getfixturevalue("vnni")
    monkeypatch.setenv("CLOZEPLAUS_PRECISION", request.param)


@pytest.fixture
def serve():
    """Start a loopback server whose `answer(path)` gives a status, headers and a body."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self.path)
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body)

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
