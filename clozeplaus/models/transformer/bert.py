"""BERT and RoBERTa for inference, with the attribute names that transformers gives them.

Importing transformers takes longer than all the rest of a first score. This also hands out each
layer's keys and values, and skips the work of the last layer that no prediction needs.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
Weights = Mapping[str, Tensor]

# BERT's names and those of its earliest checkpoints, then RoBERTa's, each with the one used here.
_RENAMED = {
    "bert.": "",
    "cls.predictions.transform.": "head.",
    "cls.predictions.": "head.",
    ".gamma": ".weight",
    ".beta": ".bias",
    "lm_head.layer_norm.": "head.LayerNorm.",
    "lm_head.": "head.",
}


class LayerKV(NamedTuple):
    """What branches attend to in one layer, each of shape (items, pieces, width)."""

    keys: Tensor
    values: Tensor


class States(NamedTuple):
    last_hidden_state: Tensor


def is_supported(config: Any) -> bool:
    return (
        config.model_type in MODEL_TYPES
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


class _Embeddings(nn.Module):
    def __init__(self, config: Any, weights: Weights) -> None:
        super().__init__()
        self.word_embeddings, self.position_embeddings, self.token_type_embeddings = (
            nn.Embedding.from_pretrained(weights[f"embeddings.{name}_embeddings.weight"])
            for name in ("word", "position", "token_type")
        )
        self.LayerNorm = _norm(config, weights, "embeddings")
        # RoBERTa numbers its positions from just past the padding id, BERT from 0.
        self.padding_idx: int = -1 if config.model_type == "bert" else config.pad_token_id

    def forward(
        self,
        input_ids: Tensor,
        position_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
    ) -> Tensor:
        """Padding must be on the right."""
        if position_ids is None:
            places = torch.arange(input_ids.shape[1], device=input_ids.device)
            position_ids = places + self.padding_idx + 1
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        summed = self.word_embeddings(input_ids) + self.token_type_embeddings(types)
        states: Tensor = self.LayerNorm(summed + self.position_embeddings(position_ids))
        return states


class _Layer(nn.Module):
    def __init__(self, config: Any, weights: Weights, name: str) -> None:
        super().__init__()

        def output(part: str) -> nn.Module:
            return _group(
                dense=_linear(weights, f"{part}.dense"), LayerNorm=_norm(config, weights, part)
            )

        own = {
            one: _linear(weights, f"{name}.attention.self.{one}")
            for one in ("query", "key", "value")
        }
        self.attention: Any = _group(self=_group(**own), output=output(f"{name}.attention.output"))
        self.intermediate: Any = _group(
            dense=_linear(weights, f"{name}.intermediate.dense"), intermediate_act_fn=nn.GELU()
        )
        self.output: Any = output(f"{name}.output")
        self.heads: int = config.num_attention_heads

    def forward(self, states: Tensor, attention_mask: Tensor | None = None) -> Tensor:
        return self.advance(states, self.keys_and_values(states), attention_mask)

    def keys_and_values(self, states: Tensor) -> LayerKV:
        return LayerKV(self.attention.self.key(states), self.attention.self.value(states))

    def attend(self, query: Tensor, memory: LayerKV, attention_mask: Tensor | None) -> Tensor:
        query, keys, values = (
            one.unflatten(2, (self.heads, -1)).transpose(1, 2) for one in (query, *memory)
        )
        mixed = functional.scaled_dot_product_attention(query, keys, values, attention_mask)
        return mixed.transpose(1, 2).flatten(2)

    def advance(self, states: Tensor, memory: LayerKV, attention_mask: Tensor | None) -> Tensor:
        """The next states of any of the pieces, from the keys and values of all of them."""
        mixed = self.attend(self.attention.self.query(states), memory, attention_mask)
        attended = self.attention.output.dense(mixed)
        states = self.attention.output.LayerNorm(states + attended)
        wide = self.intermediate.intermediate_act_fn(self.intermediate.dense(states))
        result: Tensor = self.output.LayerNorm(states + self.output.dense(wide))
        return result


class _BaseModel(nn.Module):
    def __init__(self, config: Any, weights: Weights) -> None:
        super().__init__()
        names = [f"encoder.layer.{index}" for index in range(config.num_hidden_layers)]
        self.embeddings = _Embeddings(config, weights)
        self.encoder: Any = _group(
            layer=nn.ModuleList(_Layer(config, weights, one) for one in names)
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
    ) -> States:
        states, visible = self.embeddings(input_ids, position_ids), _visible(attention_mask)
        for layer in self.encoder.layer:
            states = layer(states, visible)
        return States(states)


class Bert(nn.Module):
    """It shares the tensors of `weights`, a stock masked language model's, and copies none."""

    def __init__(self, config: Any, weights: Weights) -> None:
        super().__init__()
        own = {_own_name(name): value.float() for name, value in weights.items()}
        own.setdefault("head.decoder.weight", own["embeddings.word_embeddings.weight"])
        own.setdefault("head.decoder.bias", own["head.bias"])
        self.config = config
        self.base_model = _BaseModel(config, own)
        self.transform = nn.Sequential(
            _linear(own, "head.dense"), nn.GELU(), _norm(config, own, "head")
        )
        self.decoder = _linear(own, "head.decoder")

    @property
    def device(self) -> torch.device:
        return torch.device(self.base_model.embeddings.word_embeddings.weight.device)

    def get_output_embeddings(self) -> nn.Module:
        return self.decoder

    def forward(
        self, ids: Tensor, attention_mask: Tensor, places: list[int], *, remember: bool = False
    ) -> tuple[Tensor, list[LayerKV]]:
        """The logits at one place in each row and, with `remember`, every layer's memory."""
        states, visible = self.base_model.embeddings(ids), _visible(attention_mask)
        layers, memory = self.base_model.encoder.layer, []
        for layer in layers:
            own = layer.keys_and_values(states)
            if remember:
                memory.append(own)
            if layer is layers[-1]:
                states = states[range(len(places)), places][:, None]
            states = layer.advance(states, own, visible)
        return self.predict(states[:, 0]), memory

    def predict(self, states: Tensor) -> Tensor:
        logits: Tensor = self.decoder(self.transform(states))
        return logits


def _visible(attention_mask: Tensor | None) -> Tensor | None:
    if attention_mask is None or attention_mask.all():
        return None
    return attention_mask.bool()[:, None, None]


def _own_name(name: str) -> str:
    name = name.removeprefix("roberta.")
    for stock, own in _RENAMED.items():
        name = name.replace(stock, own)
    return name


def _group(**modules: nn.Module) -> nn.Module:
    return nn.ModuleDict(modules)


def _linear(weights: Weights, name: str) -> nn.Linear:
    # Its initial numbers are thrown away, and drawing them must not disturb a seeded run.
    with torch.random.fork_rng(devices=[]):
        layer = nn.Linear(1, 1)
    layer.out_features, layer.in_features = weights[f"{name}.weight"].shape
    _assign(layer, weights, name)
    return layer


def _norm(config: Any, weights: Weights, name: str) -> nn.LayerNorm:
    layer = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
    _assign(layer, weights, f"{name}.LayerNorm")
    return layer


def _assign(layer: nn.Module, weights: Weights, name: str) -> None:
    layer.weight = nn.Parameter(weights[f"{name}.weight"], requires_grad=False)
    layer.bias = nn.Parameter(weights[f"{name}.bias"], requires_grad=False)
