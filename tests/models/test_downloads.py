"""First use, against a loopback server that speaks as the hub does."""

import errno
import hashlib
import json
import shutil
import socket
import ssl

import pytest

from clozeplaus import network
from clozeplaus.datasets import claire
from clozeplaus.errors import InputError

COMMIT = "a" * 40
FIT = ("fit", "mine", "--source", "owner/tiny")
SCORE = ("score", "bake ___ now.", "-f", "cake", "--json", "--model")


@pytest.fixture
def no_network(tmp_path, monkeypatch):
    """An empty cache, and a hub at a port of ours where nothing listens."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


def test_a_first_start_without_network_says_what_to_do(cli, no_network):
    done = cli(*SCORE, "ensemble")
    assert done.returncode == 0
    assert "Cannot download FacebookAI/roberta-base" in done.stderr
    assert "Check the network" in done.stderr
    assert list(json.loads(done.stdout)["weights"]) == ["ngram-linear", "ngram-nb", "tfidf-nb"]


@pytest.mark.parametrize(
    ("status", "remedy"), [(403, "refused"), (404, "spelling"), (429, "Wait"), (503, "its side")]
)
def test_a_refused_download_names_its_own_remedy(serve, status, remedy):
    with pytest.raises(InputError, match=f"answered {status}.*{remedy}"):
        claire.fetch(serve(lambda _: (status, {}, b"")))


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
        (PermissionError(errno.EACCES, "Permission denied", "hub"), "can be written"),
        (ssl.SSLCertVerificationError(), "SSL_CERT_FILE"),
        (socket.gaierror(), "is not found"),
    ],
)
def test_the_cause_beneath_a_librarys_error_is_named(cause, remedy):
    error = RuntimeError("The download failed")
    error.__cause__ = cause
    assert remedy in network.cause(error)


def test_an_interrupted_download_is_retried_and_later_starts_are_offline(
    cli, no_network, serve, tiny_checkpoint, toy_claire, tmp_path, monkeypatch
):
    folder = shutil.copytree(tiny_checkpoint("bert"), tmp_path / "served")
    with (folder / "tokenizer.json").open("a") as file:
        file.write(" " * 11_000_000)  # large enough to be announced
    state = {"breaks": True, "requests": 0}

    def hub(path):
        state["requests"] += 1
        if path.startswith("/api/models/owner/tiny"):
            files = [{"rfilename": file.name} for file in folder.iterdir()]
            return (
                200,
                {},
                json.dumps({"id": "owner/tiny", "sha": COMMIT, "siblings": files}).encode(),
            )
        if not path.startswith("/owner/tiny/resolve/"):
            return 404, {}, b""
        body = (folder / path.rsplit("/")[-1]).read_bytes()
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(body).hexdigest()}
        cut = state["breaks"] and path.endswith(".safetensors")
        return 200, headers | {"Content-Length": len(body)}, body[:100] if cut else body

    monkeypatch.setenv("HF_ENDPOINT", serve(hub))
    broken = cli(*FIT)
    assert broken.returncode == 2
    assert "Downloading owner/tiny (11 MB): 100%" in broken.stderr
    assert "broke off" in broken.stderr
    assert "the hub answered 404" in cli("fit", "other", "--source", "owner/absent").stderr

    state["breaks"] = False
    assert cli(*FIT).returncode == 0
    state["requests"] = 0
    assert json.loads(cli(*SCORE, "mine").stdout)["weights"] == {"mine": 1}
    assert state["requests"] == 0
