"""Model files. Commit 5f23e92 made and scored released/format-1, and 50506c7 format-2."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file

import clozeplaus
from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import shuffled
from clozeplaus.items import make_item
from clozeplaus.models import fitted, resources
from clozeplaus.models.seen import Overlap
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.training import fitting
from tests import tiny

RELEASED = Path(__file__).parent / "released"
RECORDED = json.loads((RELEASED / "format-1" / "scores.json").read_text())
NAMES = [name for name in RECORDED["models"] if name != "ensemble"]


@pytest.fixture
def checkpoint(home, tmp_path, monkeypatch, float32):
    """Copies the released models into the data folder, and gives the encoder that they read."""
    shutil.copytree(RELEASED / "format-1" / "models", home / "models")
    shutil.copytree(RELEASED / "checkpoints", tmp_path / "checkpoints")
    monkeypatch.setenv("CLOZEPLAUS_CHECKPOINTS_DIR", str(tmp_path / "checkpoints"))
    return tmp_path / "checkpoints" / "tiny-bert"


def score(models):
    return clozeplaus.score(**RECORDED["arguments"], models=models)


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_released_files_give_the_scores_that_they_gave(checkpoint, home, folder):
    shutil.rmtree(home / "models")
    shutil.copytree(RELEASED / folder / "models", home / "models")
    recorded = json.loads((RELEASED / folder / "scores.json").read_text())["models"]
    names = [name for name in recorded if name != "ensemble"]
    result = score(names)
    assert not result.failures
    # No file holds an ensemble: it is stacked when used, by today's rule for shares.
    for name in names:
        for filler, (raw, own) in zip(result.fillers, recorded[name], strict=True):
            assert filler.models[name].raw == pytest.approx(raw, rel=1e-3)
            assert filler.models[name].score == pytest.approx(own, abs=1e-3)


@pytest.mark.parametrize(
    ("precision", "rounding", "padding"),
    [("float32", 1e-5, 0), ("bfloat16", 0.02, 11), ("int8", 0.02, 11)],
    indirect=["precision"],
)
def test_one_more_filler_runs_only_its_own_branch(checkpoint, precision, rounding, padding):
    item, other = (
        make_item("bake the ___ slowly now.", ["cake", "the moon", "rice"]),
        make_item("eat ___.", ["car"]),
    )
    in_batch = scoring.score_items([item, other], ["tuned"])[0]
    resources.unload_all()
    rows = []
    encoder = load_encoder("tiny-bert")
    layer = encoder.model.base_model.encoder.layer[0].output.dense
    with layer.register_forward_hook(lambda _, __, output: rows.append(output[..., 0].numel())):
        scoring.score_items([replace(item, fillers=item.fillers[:2])], ["tuned"])
        [alone] = scoring.score_items([item], ["tuned", "logit"])
    # The trunk of 8 pieces with branches of 6 and 7 in one pass, and then a branch of 6.
    assert rows == [21 + padding, 6]
    assert [one.text for one in alone.alternatives] == [one.text for one in in_batch.alternatives]
    for own, usual in zip(alone.fillers, in_batch.fillers, strict=True):
        assert own.models["tuned"].raw == pytest.approx(usual.models["tuned"].raw, abs=rounding)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"], indirect=True)
def test_below_float32_an_item_gets_the_same_alone_and_among_others(checkpoint, precision):
    items = [make_item(f"bake {'the ' * n}___ now.", ["cake", "the moon"]) for n in range(6)]
    alone = [scoring.score_items([item], ["tuned", "logit"])[0] for item in items]
    resources.unload_all()
    assert scoring.score_items(items, ["tuned", "logit"]) == alone


@pytest.mark.parametrize("rule", ["balanced", "accuracy"])
@pytest.mark.parametrize("name", ["ngram-nb", "tfidf-nb", "tuned"])
def test_one_model_alone_answers_with_its_own_scores(checkpoint, name, rule):
    result = clozeplaus.score("Peel the ___.", ["apple", "cloud", "brick"], [name], rule=rule)
    assert (result.answered_by, result.model_names) == (name, [name])
    for filler in result.fillers:
        own = filler.models[name]
        assert (filler.score, filler.verdict) == (own.score, own.verdict)
        assert filler.models["ensemble"].score == own.score


def test_every_head_on_a_retrained_encoder_is_checked(checkpoint, toy_claire):
    weights = load_file(checkpoint / "model.safetensors")
    changed = {name: value * 1.01 for name, value in weights.items()}
    save_file(changed, checkpoint / "model.safetensors", {"format": "pt"})
    fitting.fit(fitting.own_model("newer", "logit", "tiny-bert", None, None))
    for order in (["newer", "logit"], ["logit", "newer"]):
        result = score(order)
        assert list(result.failures) == ["logit"]
        assert "has changed since the model was fitted" in result.failures["logit"]


def test_a_damaged_adapter_fails_its_own_model_alone(checkpoint, home):
    content = json.loads((home / "models" / "tuned.json").read_text())
    content["signals"][0]["adapter"] = "broken.safetensors"
    (home / "models" / "broken.json").write_text(json.dumps(content))
    (home / "models" / "broken.safetensors").write_bytes(b"half a file")
    result = score(["broken", "tuned", "logit"])
    assert list(result.failures) == ["broken"]
    assert list(result.fillers[0].models) == ["ensemble", "tuned", "logit"]


def test_an_unforeseen_error_while_loading_fails_only_the_models_that_need_it(
    checkpoint, monkeypatch
):
    def fail(*_):
        raise ValueError("cannot open the file")

    monkeypatch.setattr("clozeplaus.models.transformer.encoder.freeze", fail)
    result = score(["logit", "words"])
    assert result.failures == {"logit": "tiny-bert failed: cannot open the file"}
    assert result.weights == {"words": 1}


def test_versions_cover_how_text_is_read(checkpoint, monkeypatch):
    before = scoring.versions(NAMES)
    monkeypatch.setattr(fitted, "READING_VERSION", fitted.READING_VERSION + 1)
    fitted._read.cache_clear()
    after = scoring.versions(NAMES)
    fitted._read.cache_clear()
    assert not set(before.values()) & {*after.values(), *RECORDED["versions"].values()}


def test_a_fitted_model_knows_its_items_by_their_sentences(toy_claire):
    train = [one.item for one in tiny.labelled(60, seed=1)]
    fitting.fit(fitting.own_model("mine", "words", "", None, None))
    retyped = make_item(train[0].sentence.upper().replace(".", "!"), ["other"])
    items = [make_item("Wash the ___.", ["car"]), retyped]
    assert scoring.overlap(items, ["mine", "an uploaded model"])["mine"].training == (1,)
    assert scoring.overlap(items[:1], ["mine"]) == {}


def test_the_shipped_models_know_claire(claire_dir):
    train, dev = shuffled(claire.load("train")), claire.load("dev")
    items = [train[0].item, make_item("Wash the ___.", ["car"]), train[-1].item, dev[0].item]
    found = scoring.overlap(items, ["ensemble", "bert-large-nb"])
    assert found.pop("bert-large-nb") == Overlap((0,), (3,))  # fitted on the first 1,000
    wanted = dict.fromkeys(scoring.members(None), Overlap((0, 2), (3,)))
    assert found == wanted | {"tuned-base": Overlap((0, 2, 3), (3,))}  # trained on dev in folds
