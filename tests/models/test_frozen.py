"""The fast linear layers under versions of torch other than the tested one."""

import mmap
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from clozeplaus.models.transformer import frozen
from clozeplaus.models.transformer.mapped_files import MappedFiles

PIECES = torch.tensor([[2, 7, 4, 9, 3]])
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux releases pages")


@pytest.fixture
def model(float32, monkeypatch):
    """Wide enough for a weight to span whole pages of memory."""
    monkeypatch.setenv("CLOZEPLAUS_DEVICE", "cpu")
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2}
    frozen._onednn_calls_work.cache_clear()
    yield transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=20, **sizes)).eval()
    frozen._onednn_calls_work.cache_clear()


def gone(*_):
    raise AttributeError("'_OpNamespace' 'mkldnn' object has no attribute")


@pytest.mark.parametrize(
    ("call", "replacement"),
    [
        ("_reorder_linear_weight", gone),
        ("_linear_pointwise", gone),
        ("_linear_pointwise", lambda inputs, matrix, *_: inputs @ matrix.to_dense().T),
    ],
)
def test_a_private_call_that_is_gone_or_changed_is_not_used(model, monkeypatch, call, replacement):
    expected = model(PIECES).logits
    monkeypatch.setattr(torch.ops.mkldnn, call, replacement, raising=False)
    frozen.freeze(model)
    assert not any(getattr(module, "onednn", False) for module in model.modules())
    torch.testing.assert_close(model(PIECES).logits, expected)


def test_weights_that_something_else_still_holds_keep_their_values(model):
    shared = model.state_dict()
    before = {name: weight.clone() for name, weight in shared.items()}
    frozen.freeze(model)
    torch.testing.assert_close(dict(shared), before, rtol=0, atol=0)


@linux_only
@pytest.mark.parametrize("changed", [False, True])
def test_only_a_files_unchanged_pages_are_released(tmp_path, changed):
    path = tmp_path / "weights"
    path.write_bytes(b"\1" * 64 * mmap.PAGESIZE)
    values = np.memmap(path, mode="c")
    if changed:
        values[:] = 2
    total = values.sum()

    def resident_kilobytes():
        listing = Path("/proc/self/smaps").read_text()
        return int(listing.partition(str(path))[2].partition("Rss:")[2].split()[0])

    assert resident_kilobytes() > 0
    MappedFiles().release(values.ctypes.data, values.nbytes)
    assert (resident_kilobytes() > 0) == changed
    assert values.sum() == total
