"""Sharing the machine: who goes first, what stays in memory, and which device is used."""

import gc
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch

import clozeplaus
from clozeplaus import scoring
from clozeplaus.errors import InputError, ModelError
from clozeplaus.items import make_item
from clozeplaus.models import resources
from clozeplaus.models.resources import ComputeLock
from clozeplaus.models.transformer import encoder, hardware
from clozeplaus.models.transformer.encoder import load_encoder

TEXT = "bake the ___ now."


@pytest.fixture(autouse=True)
def nothing_loaded():
    resources.unload_all()
    hardware._fault.cache_clear()
    yield
    hardware._fault.cache_clear()


@pytest.fixture
def bert(tiny_checkpoint):
    return str(tiny_checkpoint("bert"))


def test_a_person_is_answered_in_the_middle_of_a_background_pass(bert, float32):
    names, events = [f"pll:{bert}"], []
    items = [make_item("cut the ___ slowly then eat.", ["bread", "the pie"])]
    expected = scoring.score_items(items, names), clozeplaus.score(TEXT, ["cake"], names)
    answers, first, second = [], *load_encoder(bert).model.base_model.encoder.layer
    person = threading.Thread(
        target=lambda: answers.append(clozeplaus.score(TEXT, ["cake"], names))
    )

    def arrive(*_):
        if person.ident is None:
            person.start()
            with encoder.COMPUTE_LOCK._changed:
                while not encoder.COMPUTE_LOCK._waiting:
                    encoder.COMPUTE_LOCK._changed.wait(0.01)

    first.output.dense.register_forward_hook(arrive)
    second.output.dense.register_forward_hook(lambda *_: events.append(threading.current_thread()))
    found = scoring.score_items(items, names, background=True)
    person.join()
    assert events[0] is person
    for result, undisturbed in zip([*found, *answers], [*expected[0], expected[1]], strict=True):
        raw = [one.to_frame()["raw"].tolist() for one in (result, undisturbed)]
        assert raw[0] == pytest.approx(raw[1], abs=1e-4)


def test_the_lock_is_reentrant_and_admits_one_thread_at_a_time():
    lock, inside, most = ComputeLock(), [], []

    def work(background):
        for _ in range(200):
            with lock.request(background=background), lock, lock:
                lock.give_way()
                inside.append(None)
                threading.Event().wait(0)
                most.append(len(inside))
                inside.pop()

    threads = [threading.Thread(target=work, args=(number % 2 == 0,)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert most == [1] * 1200


def test_the_least_recently_used_is_unloaded_first(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_MEMORY_MB", "2")
    loads = []

    def use(name, size=1_000_000):
        return resources.resident(name, lambda: loads.append(name) or np.zeros(1), lambda _: size)

    for name in "abacab":
        use(name)
    assert loads == list("abcb")
    assert use("huge", 9_000_000) is use("huge")


def test_an_unloaded_model_is_freed_and_comes_back_the_same(bert, tiny_checkpoint, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_MEMORY_MB", "0")
    before = clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"])
    weights = weakref.ref(load_encoder(bert).model)
    load_encoder(str(tiny_checkpoint("electra")))
    gc.collect()
    assert weights() is None
    assert clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"]) == before


def test_a_memory_limit_that_is_no_number(bert, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_MEMORY_MB", "4 GB")
    with pytest.raises(InputError, match="CLOZEPLAUS_MEMORY_MB"):
        load_encoder(bert)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a card")
def test_a_card_that_torch_cannot_use_is_passed_over_with_a_note(bert, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    result = clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"])
    assert "(cuda) failed a test, so the models run on the processor" in result.notes[0]
    monkeypatch.setenv("CLOZEPLAUS_DEVICE", "cuda")
    with pytest.raises(ModelError, match="CLOZEPLAUS_DEVICE is cuda, but it failed a test"):
        clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"])


def test_a_model_too_large_for_the_card_runs_on_the_processor(bert, monkeypatch, float32):
    monkeypatch.setenv("CLOZEPLAUS_DEVICE", "cpu")
    expected = clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"])
    monkeypatch.delenv("CLOZEPLAUS_DEVICE")
    monkeypatch.setattr(hardware, "_is_present", lambda card: card == "cuda")
    monkeypatch.setattr(hardware, "_fault", hardware.cache(lambda _: ""))
    real, tried = encoder.freeze, []

    def freeze(model):
        tried.append(hardware.device().type)
        if tried[-1] == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")
        real(model)

    monkeypatch.setattr(encoder, "freeze", freeze)
    for _ in range(2):
        result = clozeplaus.score(TEXT, ["cake"], [f"pll:{bert}"])
        assert "does not fit in the graphics card's memory" in result.notes[0]
        assert replace(result, notes=()) == expected
    assert tried == ["cuda", "cpu"]


def test_a_checkpoints_own_code_is_never_run(tmp_path):
    config = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    (tmp_path / "config.json").write_text(config)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in ("model.safetensors", "vocab.txt"):
        (tmp_path / name).touch()
    with pytest.raises(ModelError, match="needs code of its own"):
        clozeplaus.score(TEXT, ["cake"], [f"surprisal:{tmp_path}"])
    assert not (tmp_path / "ran").exists()
