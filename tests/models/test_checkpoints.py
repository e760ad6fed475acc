"""Sharded checkpoints, and downloads as the real hub and users' networks make them."""

import hashlib
import json
import shutil
import socket
import threading
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
import transformers

from clozeplaus import network
from clozeplaus.errors import InputError, ModelError
from clozeplaus.models.transformer import checkpoints, hub
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.transformer.trunk import masked_logits
from clozeplaus.progress import silent

INDEX = "model.safetensors.index.json"
SCORE = ("score", "bake ___ now.", "-f", "cake", "--json", "--model")


@pytest.fixture
def sharded(tiny_checkpoint, tmp_path):
    whole = tiny_checkpoint("bert")
    folder = shutil.copytree(whole, tmp_path / "sharded", ignore=lambda *_: ["model.safetensors"])
    model = transformers.BertForMaskedLM.from_pretrained(whole)
    model.save_pretrained(folder, max_shard_size="30KB")
    assert len(checkpoints.weight_files(folder)) > 2
    return folder


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


def test_shards_load_as_the_whole_file_does(sharded, tiny_checkpoint):
    pieces = torch.tensor([[2, 7, 4, 9, 3]])
    one, other = (
        masked_logits(load_encoder(str(folder)).model, pieces, pieces > 0, [2])
        for folder in (sharded, tiny_checkpoint("bert"))
    )
    torch.testing.assert_close(one, other)


def test_every_shard_counts_for_the_revision_and_a_lost_one_is_named(sharded):
    source, last = str(sharded), checkpoints.weight_files(sharded)[-1]
    before = checkpoints.revision_of(source, sharded)
    last.write_bytes(last.read_bytes()[:-1] + b"\1")
    assert checkpoints.revision_of(source, sharded) != before
    last.unlink()
    with pytest.raises(ModelError, match=f"lacks {last.name}"):
        checkpoints.locate(source, "", silent)


@pytest.mark.parametrize("index", ["", "[]", '{"weight_map": {"a": "../outside.safetensors"}}'])
def test_a_damaged_index_is_refused(sharded, index):
    (sharded.parent / "outside.safetensors").touch()
    (sharded / INDEX).write_text(index)
    with pytest.raises(ModelError, match="holds no checkpoint"):
        checkpoints.locate(str(sharded), "", silent)


@pytest.mark.slow
def test_shards_come_from_the_hub_and_one_that_failed_is_fetched_later(
    sharded, serve, cli, tmp_path, monkeypatch
):
    refused = {checkpoints.weight_files(sharded)[-1].name}

    def answer(path):
        name = path.rsplit("/")[-1]
        if path.startswith("/api/models/owner/tiny"):
            files = [{"rfilename": file.name} for file in sharded.iterdir()]
            return 200, {}, json.dumps({"id": "owner/tiny", "siblings": files}).encode()
        if name in refused or not (sharded / name).is_file():
            return 404, {}, b""
        body = (sharded / name).read_bytes()
        return 200, {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(body).hexdigest()}, body

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("HF_ENDPOINT", serve(answer))
    assert "the hub answered 404" in cli(*SCORE, "pll:owner/tiny").stderr
    refused.clear()
    [filler] = json.loads(cli(*SCORE, "pll:owner/tiny").stdout)["fillers"]
    assert filler["models"]["pll:owner/tiny"]["raw"] < 0


def test_progress_from_xets_thread_reaches_the_callers_and_outlives_a_caller(monkeypatch):
    pytest.importorskip("huggingface_hub", minversion="2.8")
    from huggingface_hub.utils import _xet_progress_reporting as xet

    size, may_finish, starts, heard = 40_000_000, threading.Event(), [], []

    def transfer(source, name, revision, tqdm_class):
        starts.append(name)
        received = SimpleNamespace(
            total_bytes=size,
            total_bytes_completed=0,
            total_transfer_bytes_completed=size // 4,
            total_transfer_bytes_completion_rate=1.0,
        )
        with xet.XetDownloadProgressReporter(
            reconstruction_desc=name, total=size, log_level=30, tqdm_class=tqdm_class
        ) as reporter:
            threading.Thread(target=reporter.update_progress, args=(received,)).start()
            assert may_finish.wait(60)
        return name

    def leave(*_):
        raise KeyboardInterrupt

    def listen(label, done, total):
        heard.append((threading.current_thread(), label, done / total))
        if done:
            may_finish.set()

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", transfer)
    with pytest.raises(KeyboardInterrupt):
        hub.download("owner/big", "weights", "", leave)
    hub.download("owner/big", "weights", "", listen)
    assert starts == ["weights"]
    assert heard[-1] == (threading.current_thread(), "Downloading owner/big (40 MB)", 0.25)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "message"), [("socks5", "cannot be reached"), ("socks", "must start with http://")]
)
def test_a_socks_proxy_is_used_or_named(cli, closed_port, tmp_path, monkeypatch, scheme, message):
    for name in ("all_proxy", "http_proxy", "https_proxy"):
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{closed_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed_port}")
    done = cli(*SCORE, "tuned-base")
    assert done.returncode == 2
    assert message in done.stderr


def test_our_own_clients_take_socks_and_name_an_unusable_proxy(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1080")
    network.client().close()
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:1080")
    with pytest.raises(InputError, match="ALL_PROXY"):
        network.client()
