"""Products in int8 against float32, and when they are chosen."""

import os
import subprocess
import sys

import pytest
import torch
from torch import nn

from clozeplaus.errors import ModelError
from clozeplaus.models.transformer import hardware, int8
from clozeplaus.models.transformer.frozen import FrozenLinear
from clozeplaus.models.transformer.mapped_files import MappedFiles


@pytest.fixture(autouse=True)
def on_processor(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_DEVICE", "cpu")
    torch.manual_seed(0)


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


def layers(width):
    exact = nn.Linear(width, 96).requires_grad_(False)
    return exact, FrozenLinear(exact, torch.int8, MappedFiles(), tied=False)


@pytest.mark.usefixtures("vnni")
@pytest.mark.parametrize("shape", [(1, 256), (2, 9, 256), (5, 48), (5, 7)])
def test_a_product_and_its_gradient_are_close_to_float32(shape):
    exact, rounded = layers(shape[-1])
    inputs, wanted = torch.randn(shape, requires_grad=True), torch.randn(*shape[:-1], 96)
    outputs = [layer(inputs) for layer in (rounded, exact)]
    assert 0 < error(*(one.detach() for one in outputs)) < 0.02
    assert error(*(torch.autograd.grad(one, inputs, wanted)[0] for one in outputs)) < 0.025


@pytest.mark.usefixtures("vnni")
def test_a_huge_channel_or_piece_does_not_drown_the_others():
    exact, rounded = layers(256)
    inputs = torch.randn(8, 256)
    inputs[:, 3], inputs[0], inputs[1] = 100, 1e6, 0
    # What the other channels contribute; scaled by the huge one alone, a fifth of it would be lost.
    others = exact(inputs[2:].index_fill(1, torch.tensor(3), 0))
    assert (rounded(inputs) - exact(inputs))[2:].norm() / others.norm() < 0.08
    torch.testing.assert_close(rounded(inputs)[1], exact.bias)


@pytest.mark.usefixtures("vnni")
@pytest.mark.parametrize(
    ("instructions", "chosen"),
    [
        (["avx512_vnni", "avx512_bf16"], torch.bfloat16),
        (["avx512_vnni"], torch.int8),
        (["avx_vnni"], torch.int8),
        (["avx2"], torch.float32),
    ],
)
def test_auto_takes_int8_only_without_bfloat16(monkeypatch, instructions, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions, True))
    assert hardware.precision() is chosen


def test_asking_for_int8_without_the_instructions_names_the_cause(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    monkeypatch.setenv("CLOZEPLAUS_PRECISION", "int8")
    with pytest.raises(ModelError, match="VNNI"):
        hardware.precision()


@pytest.mark.usefixtures("vnni")
def test_sums_that_overflow_are_noticed():
    program = f"from {int8.__name__} import works; print(works())"
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", program], env=limited).strip() == b"False"
