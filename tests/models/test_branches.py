"""The packed branches against the stock model, given one long row and an explicit mask."""

import pytest
import torch

from clozeplaus.items import make_item
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.transformer.loading import read_checkpoint
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.tuned.adapter import Adapter, AdapterConfig
from clozeplaus.training.loop import encode

ITEMS = [
    make_item("bake the ___ slowly then eat now.", ["cake", "the pie", "xyz"], title="how to bake"),
    make_item("___ now.", ["serve rice", "eat"]),
    make_item("then cut the ___", ["bread"]),
]
PROJECTIONS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}


def reference_states(stock, adapter, mask_id, window, filler):
    """The trunk, then one branch. The branch sees itself, and the trunk but for what it repeats."""
    trunk, blank = window.around([mask_id]), len(window.left)
    left, right = window.left[1:][-2:], window.right[:3]
    branch, size = [*left, *filler, *right], len(trunk)
    first = getattr(stock.embeddings, "padding_idx", -1) + 1
    positions = [*range(size), *range(blank - len(left), blank - len(left) + len(branch))]
    sees = torch.ones(len(positions), len(positions), dtype=torch.bool)
    sees[:size, size:] = False
    sees[size:, blank - len(left) : blank] = False
    sees[size:, blank + 1 : blank + 1 + len(right)] = False

    def updating(update):
        def hook(_, inputs, output):
            output[:, size:] += 2 * inputs[0][:, size:] @ update.down @ update.up

        return hook

    hooks = [
        layer.get_submodule(PROJECTIONS[name]).register_forward_hook(updating(update))
        for layer, own in zip(stock.encoder.layer, adapter.layers, strict=True)
        for name, update in own.updates.items()
    ]
    states = stock(
        input_ids=torch.tensor([trunk + branch]),
        position_ids=torch.tensor([positions]) + first,
        attention_mask=torch.zeros(sees.shape).masked_fill(~sees, -1e9)[None, None],
    )[0][0, size:]
    for hook in hooks:
        hook.remove()
    return torch.cat([states[len(left) : len(left) + len(filler)].mean(0), states.mean(0)])


@torch.no_grad()
@pytest.mark.usefixtures("float32")
@pytest.mark.parametrize(
    "source", ["tiny", pytest.param("FacebookAI/roberta-base", marks=pytest.mark.slow)]
)
def test_branches_attend_as_the_stock_model_does_under_an_explicit_mask(source, tiny_checkpoint):
    encoder = load_encoder(str(tiny_checkpoint("bert")) if source == "tiny" else source)
    stock = read_checkpoint(encoder.folder)[0].base_model.eval()
    torch.manual_seed(0)
    adapter = Adapter(stock.config, AdapterConfig(layers=stock.config.num_hidden_layers - 1)).eval()
    for name, weight in adapter.named_parameters():
        if name.endswith(".up"):
            weight.normal_(std=0.05)
    encoded = [encode(encoder.tokenizer, item) for item in ITEMS]
    pooled = []
    adapter.from_states.register_forward_pre_hook(lambda _, inputs: pooled.extend(inputs[0]))
    trunk = run_trunk(encoder, [one.window for one in encoded], remember=True)
    adapter(encoder, trunk, [one.fillers for one in encoded])

    wanted = [
        reference_states(stock, adapter, encoder.tokenizer.mask, one.window, filler)
        for one in encoded
        for filler in one.fillers
    ]
    torch.testing.assert_close(torch.stack(pooled), torch.stack(wanted), atol=5e-4, rtol=1e-3)
