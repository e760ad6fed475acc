"""The pass over items with each filler written into its own copy of the text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from clozeplaus.items import Item
from clozeplaus.models.contract import Values
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import batches_by_length

SCORER_FILE = "version_scorer.safetensors"


class VersionScorer(nn.Module):
    """Tells a newer version of a sentence from an older one (paper, 3.1.7)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, 128), nn.GELU(), nn.Linear(128, 1))

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        mean = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        scores: Tensor = self.layers(mean)
        return scores[:, 0]


@dataclass(frozen=True)
class FilledItem:
    """A row a filler. `replaced` needs ELECTRA's discriminator, and `version` a version scorer."""

    embedding: Values
    replaced: Values | None
    version: Values | None
    notes: tuple[str, ...]


@torch.no_grad()
def filled_pass(encoder: Encoder, items: Sequence[Item]) -> list[FilledItem]:
    tokenizer, model = encoder.tokenizer, encoder.model
    rows: list[list[int]] = []
    places: list[int] = []
    notes = []
    for item in items:
        passage = Passage.of(item)
        window = tokenizer.window(passage)
        notes.append(encoder.notes(shortened=window.shortened))
        for filler in item.fillers:
            rows.append(window.around(tokenizer.filler(passage, filler)))
            places.append(len(window.left) + tokenizer.last_word(passage, filler)[0])
    scorer = _version_scorer(encoder)
    order, embeddings, replaced, versions = [], [], [], []
    for batch in batches_by_length([len(row) for row in rows]):
        order += batch
        ids, real = tokenizer.padded([rows[at] for at in batch], model.device)
        states = model.base_model(input_ids=ids, attention_mask=real.long())[0]
        firsts = torch.tensor([tokenizer.starts_word(row) for row in ids.tolist()]).to(states)
        total = (states * firsts[..., None]).sum(1)
        embeddings.append(total / firsts.sum(1, keepdim=True).clamp(min=1))
        if hasattr(model, "discriminator_predictions"):
            at_filler = states[range(len(batch)), [places[at] for at in batch]]
            replaced.append(model.discriminator_predictions(at_filler).sigmoid())
        if scorer:
            versions.append(scorer(states, real))

    def by_item(batches: list[Tensor]) -> Sequence[Values | None]:
        if not batches:
            return [None] * len(items)
        ends = np.cumsum([len(item.fillers) for item in items])
        return np.split(torch.cat(batches).cpu().numpy()[np.argsort(order)], ends[:-1])

    vectors = map(np.asarray, by_item(embeddings))
    return list(map(FilledItem, vectors, by_item(replaced), by_item(versions), notes))


def _version_scorer(encoder: Encoder) -> VersionScorer | None:
    if not (encoder.folder / SCORER_FILE).exists():
        return None
    scorer = VersionScorer(encoder.model.config.hidden_size)
    scorer.load_state_dict(load_file(encoder.folder / SCORER_FILE))
    return scorer.to(encoder.model.device).eval()
