"""`surprisal:`, `logprob:` and `pll:` against direct calls of transformers, and minicons."""

import json
import math
from functools import cache

import pytest
import torch
import transformers

import clozeplaus
from clozeplaus import scoring
from clozeplaus.errors import InputError, ModelError
from clozeplaus.items import make_item
from clozeplaus.models import catalogue
from clozeplaus.models.transformer import checkpoints
from clozeplaus.progress import silent

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("float32")]

GPT2, ROBERTA = "openai-community/gpt2", checkpoints.ROBERTA_BASE.name
SURPRISAL, LOGPROB, PLL = f"surprisal:{GPT2}", f"logprob:{GPT2}", f"pll:{ROBERTA}"
TEXT, FILLERS = "Brush your ___ twice a day.", ["teeth", "pet chinchilla", "volcano"]
# From minicons 0.3.39: IncrementalLMScorer's conditional_score and sequence_score with
# bos_token=True, and MaskedLMScorer's sequence_score with PLL_metric="within_word_l2r"; all summed.
MINICONS = {
    SURPRISAL: [4.1037, 27.4263, 16.9406],
    LOGPROB: [-29.046, -46.4084, -40.2273],
    PLL: [-6.5227, -32.0749, -36.6589],
}


@cache
def stock(name, loader):
    known = checkpoints.KNOWN.get(name)
    folder = checkpoints.locate(name, known.revision if known else "", silent)
    model = loader.from_pretrained(folder).eval().requires_grad_(False)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def log_probability(before, text):
    model, tokenizer = stock(GPT2, transformers.AutoModelForCausalLM)
    given, own = [tokenizer.bos_token_id, *tokenizer.encode(before)], tokenizer.encode(text)
    predicted = model(torch.tensor([given + own])).logits[0].log_softmax(-1)
    return sum(predicted[len(given) - 1 + at, piece].item() for at, piece in enumerate(own))


def raw(result, name):
    return [filler.models[name].raw for filler in result.fillers]


def test_the_values_that_minicons_gives_even_where_other_models_use_bfloat16(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PRECISION", "bfloat16")
    result = clozeplaus.score(TEXT, FILLERS, list(MINICONS))
    for name, expected in MINICONS.items():
        assert raw(result, name) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("text", "context", "before", "spelled"),
    [
        (
            TEXT,
            {"title": "How to Floss", "previous": "Wake up."},
            "How to Floss. Wake up. Brush your",
            " {}",
        ),
        ("___ are useful.", {}, "", "{}"),
        ('Type "___" there.', {}, 'Type "', "{}"),
    ],
)
def test_surprisal_reads_the_whole_filler_after_all_the_text_before_it(
    text, context, before, spelled
):
    fillers = ["Paris", "USB chinchillas 😀", "3 " * 80 + "x"]
    expected = [-log_probability(before, spelled.format(one)) / math.log(2) for one in fillers]
    result = clozeplaus.score(text, fillers, [SURPRISAL], **context)
    assert raw(result, SURPRISAL) == pytest.approx(expected, rel=1e-4)


def test_logprob_is_of_the_filled_sentence_alone():
    expected = [log_probability("", TEXT.replace("___", filler)) for filler in FILLERS]
    result = clozeplaus.score(f"Wake up. {TEXT} Go.", FILLERS, [LOGPROB], title="How to Floss")
    assert raw(result, LOGPROB) == pytest.approx(expected, rel=1e-4)


def test_pll_masks_each_piece_with_the_rest_of_its_word():
    model, tokenizer = stock(ROBERTA, transformers.AutoModelForMaskedLM)
    encoded = tokenizer("Brush your pet chinchilla.")
    ids, words, expected = torch.tensor(encoded.input_ids), encoded.word_ids(), 0.0
    for place in range(1, len(ids) - 1):
        masked = ids.clone()
        masked[[at for at in range(place, len(ids)) if words[at] == words[place]]] = 50264
        expected += model(masked[None]).logits[0, place].log_softmax(-1)[ids[place]].item()
    result = clozeplaus.score("Brush your ___.", ["pet chinchilla"], [PLL])
    assert raw(result, PLL) == pytest.approx([expected], rel=1e-4)


def test_a_model_with_no_head_ranks_and_stays_out_of_the_ensemble():
    alone = clozeplaus.score(TEXT, FILLERS[::-1], [SURPRISAL])
    assert alone.ranked()[0].text == "teeth"
    assert (alone.weights, alone.lower_is_better) == ({}, (SURPRISAL,))
    assert alone.versions == scoring.versions([SURPRISAL])
    best = json.loads(json.dumps(alone.to_dict(), allow_nan=False))["fillers"][2]
    assert (best["score"], best["verdict"], list(best["models"])) == (None, None, [SURPRISAL])
    assert best["models"][SURPRISAL] | {"raw": 0} == {
        "raw": 0,
        "score": None,
        "verdict": None,
        "rank": 1,
    }
    assert len(alone.to_frame()) == 3

    beside, without = (
        clozeplaus.score(TEXT, FILLERS, [*extra, "ngram-linear"]) for extra in ([SURPRISAL], [])
    )
    assert [one.score for one in beside.fillers] == [one.score for one in without.fillers]
    assert beside.weights == {"ngram-linear": 1}
    assert beside.versions["ensemble"] == without.versions["ensemble"]


@pytest.fixture(scope="module")
def tiny_gpt2(tmp_path_factory):
    """With a window of 100 pieces, saved in several shards."""
    folder = tmp_path_factory.mktemp("tiny-gpt2")
    torch.manual_seed(0)
    config = transformers.GPT2Config(n_embd=16, n_layer=2, n_head=2, n_positions=100)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder, max_shard_size="20KB")
    stock(GPT2, transformers.AutoModelForCausalLM)[1].save_pretrained(folder)
    assert not (folder / "model.safetensors").exists()
    return folder


def test_a_sharded_folder_and_a_text_longer_than_its_window(tiny_gpt2):
    names = [f"surprisal:{tiny_gpt2}", f"logprob:{tiny_gpt2}"]
    assert catalogue.entry(names[0]).state is catalogue.Readiness.READY
    items = [
        make_item(
            f"{opening} {'and wait ' * 80}for the ___ {'and wait ' * 80}now.", ["cake", "😀" * 200]
        )
        for opening in ("Stop", "Sit down there")
    ]
    first, second = scoring.score_items(items, names)
    assert "around the blank" in first.notes[0]
    for name in names:
        assert raw(first, name) == pytest.approx(raw(second, name))
        assert all(map(math.isfinite, raw(first, name)))


def test_fit_gives_a_baseline_a_head(tiny_gpt2, toy_claire, cli):
    done = cli("fit", f"surprisal:{tiny_gpt2}")
    name = f"surprisal-{tiny_gpt2.name}"
    assert done.stdout.startswith(f"Fitted {name}:"), done.stderr
    result = clozeplaus.score(TEXT, FILLERS, [name, f"surprisal:{tiny_gpt2}"])
    assert raw(result, name) == raw(result, f"surprisal:{tiny_gpt2}")
    assert result.weights == {name: 1}
    assert all(1 <= filler.models[name].score <= 5 for filler in result.fillers)


@pytest.mark.parametrize("architecture", ["Llama", "OPT"])
def test_other_causal_architectures(architecture, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = getattr(transformers, f"{architecture}Config")(vocab_size=50257, **sizes)
    model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    tokenizer = stock(GPT2, transformers.AutoModelForCausalLM)[1]
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    rows = [tokenizer.encode(f"<|endoftext|>{TEXT.replace('___', one)}") for one in FILLERS]
    expected = [
        -model(ids, labels=ids).loss.item() * (ids.numel() - 1)
        for ids in (torch.tensor([row]) for row in rows)
    ]
    name = f"logprob:{tmp_path}"
    assert raw(clozeplaus.score(TEXT, FILLERS, [name]), name) == pytest.approx(expected, rel=1e-5)


def test_a_checkpoint_of_the_wrong_kind_is_refused(tiny_gpt2, tiny_checkpoint, tmp_path):
    for name, cause in [
        (f"surprisal:{tiny_checkpoint('bert')}", "Use `pll:`"),
        (f"pll:{tiny_gpt2}", "Use `surprisal:`"),
        (f"pll:{tmp_path}", "holds no checkpoint"),
    ]:
        with pytest.raises(ModelError, match=cause):
            clozeplaus.score(TEXT, FILLERS, [name])


@pytest.mark.parametrize("name", ["surprisal:", "pll:a\nb", "logit:gpt2", "logprob:" + "x" * 300])
def test_a_malformed_name_is_refused(name):
    with pytest.raises(InputError):
        scoring.members([name])
