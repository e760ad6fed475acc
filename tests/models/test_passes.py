"""Our passes against direct calls of transformers."""

import numpy as np
import pytest
import torch
import transformers

from clozeplaus.errors import ModelError
from clozeplaus.items import Context, make_item
from clozeplaus.models.contract import Signal
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.table import HeadKind, Model
from clozeplaus.models.transformer import checkpoints, hardware, loading
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import Adapter, AdapterConfig
from clozeplaus.progress import silent

pytestmark = pytest.mark.usefixtures("float32")

# The second item is longer, so the first is padded in their batch.
ITEMS = [
    make_item("bake the ___.", ["cake", "the piezz"]),
    make_item("how to cut ___ slowly then serve the rice now.", ["bread"]),
]


def model_of(folder, measure):
    return Model("m", (Signal(measure, str(folder), Context.SENTENCE),), HeadKind.NB)


def read(folder, measure):
    return Reader(ITEMS, []).values(model_of(folder, measure))[:2]


def stock(folder, loader):
    model = loader.from_pretrained(folder).eval().requires_grad_(False)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


@pytest.mark.slow
@pytest.mark.parametrize("known", [checkpoints.ROBERTA_BASE, checkpoints.BERT_BASE])
def test_the_trunk_is_the_stock_model(known):
    folder = checkpoints.locate(known.name, known.revision, silent)
    model, tokenizer = stock(folder, transformers.AutoModelForMaskedLM)
    item = make_item(
        "Slice the ___, then eat.", ["a hot pizza"], title="Lunch", previous="(...) Go."
    )
    inputs = tokenizer(
        f"Lunch. Go. Slice the {tokenizer.mask_token}, then eat.", return_tensors="pt"
    )
    expected = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id][0]

    encoder = load_encoder(known.name, known.revision)
    windows = [encoder.tokenizer.window(Passage.of(one)) for one in (item, *ITEMS)]
    assert torch.allclose(run_trunk(encoder, windows, remember=True).logits[0], expected, atol=1e-3)
    [pizza] = tokenizer.encode(" pizza", add_special_tokens=False)
    probability = Reader([item], []).values(Model("m", (Signal("probability", known.name),), None))[
        0
    ]
    assert probability == pytest.approx([expected.softmax(0)[pizza].item()], rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("known", [checkpoints.ROBERTA_BASE, checkpoints.BERT_BASE])
def test_reading_a_pinned_checkpoint_directly_gives_the_stock_tokenizer(known):
    folder = checkpoints.locate(known.name, known.revision, silent)
    own, usual = (loading.read_masked(folder, pinned=pinned)[1] for pinned in (True, False))
    for text in ("Stir in 1½ tsp. CAFÉ  au-lait (...) 😀 漢字", " </s> [MASK] <mask>\u200b\tdon’t"):
        assert own.encode(text) == usual.encode(text)
    for name in ("mask", "pad", "unknown", "special", "opening", "closing", "max_length", "size"):
        assert getattr(own, name) == getattr(usual, name)


@pytest.mark.slow
def test_an_untrained_branch_over_the_whole_text_is_the_stock_model():
    """With every trunk piece hidden, a branch must compute just what the encoder does."""
    known = checkpoints.ROBERTA_BASE
    encoder = load_encoder(known.name, known.revision)
    passage = Passage.of(ITEMS[0])
    window, filler = (
        encoder.tokenizer.window(passage),
        encoder.tokenizer.filler(passage, "the piezz"),
    )
    trunk = run_trunk(encoder, [window], remember=True)
    trunk.attention_mask[:] = False
    adapter = Adapter(encoder.model.config, AdapterConfig(layers=12, before=9, after=9)).eval()
    seen = []
    adapter.layers[-1].register_forward_hook(lambda _, __, output: seen.append(output))
    adapter(encoder, trunk, [[filler]])
    ids = torch.tensor([window.around(filler)[1:]])
    positions = torch.arange(ids.shape[1])[None] + 3
    expected = encoder.model.base_model(input_ids=ids, position_ids=positions)[0][0]
    assert torch.allclose(seen[0], expected, atol=1e-3)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"], indirect=True)
@pytest.mark.parametrize("architecture", ["bert", "xlnet"])
def test_a_lower_precision_stays_close_to_float32(tiny_checkpoint, architecture, precision):
    rounded = read(tiny_checkpoint(architecture), "logit")
    with hardware.in_float32():
        exact = read(tiny_checkpoint(architecture), "logit")
    assert rounded == pytest.approx(exact, abs=0.1)
    assert not np.array_equal(rounded, exact)


def test_xlnet_probability(tiny_checkpoint):
    model, tokenizer = stock(tiny_checkpoint("xlnet"), transformers.XLNetLMHeadModel)
    ids = tokenizer("bake the cake.", return_tensors="pt").input_ids
    ids[0, 2] = tokenizer.mask_token_id
    hidden, target = torch.zeros(1, ids.shape[1], ids.shape[1]), torch.zeros(1, 1, ids.shape[1])
    hidden[0, :, 2] = target[0, 0, 2] = 1
    expected = model(ids, perm_mask=hidden, target_mapping=target).logits[0, 0].softmax(0)
    wanted = tokenizer.convert_tokens_to_ids(["▁cake", "▁pie"])
    found = read(tiny_checkpoint("xlnet"), "probability")
    assert found[:, 0] == pytest.approx(expected[wanted].numpy(), rel=1e-3)


def test_electra_replaced_token_score(tiny_checkpoint):
    model, tokenizer = stock(tiny_checkpoint("electra"), transformers.ElectraForPreTraining)
    expected = [
        model(**tokenizer(text, return_tensors="pt")).logits[0, place].sigmoid().item()
        for text, place in [("bake the cake.", 3), ("bake the the piezz.", 4)]
    ]
    assert read(tiny_checkpoint("electra"), "replaced")[:, 0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("architecture", "firsts"),
    [("bert", [1, 2, 3, 4, 7]), ("electra", [1, 2, 3, 4, 7]), ("xlnet", [0, 1, 2, 3, 6])],
)
def test_embedding_is_the_mean_of_each_words_first_piece(tiny_checkpoint, architecture, firsts):
    model, tokenizer = stock(tiny_checkpoint(architecture), transformers.AutoModel)
    ids = tokenizer("bake the the piezz.", return_tensors="pt").input_ids
    expected = model(ids).last_hidden_state[0, firsts].mean(0).numpy()
    found = read(tiny_checkpoint(architecture), "embedding")[1]
    assert found == pytest.approx(expected, abs=1e-4)


def test_similarities_compare_filled_sentences(tiny_checkpoint):
    folder = tiny_checkpoint("bert")
    reader = Reader(ITEMS[:1], [])
    top1, weighted, most = (
        reader.values(model_of(folder, measure))[0, 0]
        for measure in (
            "top1-similarity",
            "weighted-similarity",
            "max-similarity",
        )
    )
    best = reader.alternatives(0)
    item = make_item(ITEMS[0].sentence, ["cake", *(one.text for one in best)])
    vectors = torch.tensor(Reader([item], []).values(model_of(folder, "embedding")))
    cosines = torch.cosine_similarity(vectors[:1], vectors[1:]).numpy()
    expected = [cosines[0], cosines @ [one.probability for one in best], cosines.max()]
    assert [top1, weighted, most] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("architecture", "measure", "cause"),
    [("bert", "replaced", "no signal `replaced`"), ("electra", "logit", "no words")],
)
def test_a_signal_that_the_checkpoint_lacks(tiny_checkpoint, architecture, measure, cause):
    with pytest.raises(ModelError, match=cause):
        read(tiny_checkpoint(architecture), measure)


def test_signals_share_a_pass_and_the_disk_cache_spares_the_next(tiny_checkpoint):
    folder = tiny_checkpoint("bert")
    models = [model_of(folder, "logit"), model_of(folder, "probability")]
    calls = []

    def run(items):
        reader = Reader(items, models, cached=True)
        return [reader.values(model).tolist() for model in models]

    stock_model = load_encoder(str(folder)).model
    with stock_model.register_forward_hook(lambda _, __, out: calls.append(len(out[0]))):
        first = run(ITEMS)
        assert run(ITEMS) == first
        run([*ITEMS, make_item("eat ___ now.", ["rice"])])
    assert calls == [2, 1]
