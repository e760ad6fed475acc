"""The two forward passes from which every transformer signal is read.

Each gives, for every item, all that can be read from it: a row a filler under each measure's name.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor

from clozeplaus.items import Item
from clozeplaus.models.table import Measure
from clozeplaus.models.transformer.alternatives import best_words
from clozeplaus.models.transformer.encoder import Encoder
from clozeplaus.models.transformer.passage import Passage
from clozeplaus.models.transformer.tokenizer import WindowTokenizer, batches_by_length
from clozeplaus.models.transformer.trunk import run_trunk
from clozeplaus.models.transformer.version_scorer import SCORER_FILE, VersionScorer
from clozeplaus.models.tuned.adapter_file import load_adapter

Reading = dict[str, NDArray[Any]]


@torch.no_grad()
def masked(encoder: Encoder, items: Sequence[Item], adapters: Sequence[str]) -> list[Reading]:
    """A mask in the blank. Each adapter's ratings stand under its file name."""
    pieces = encoder.tokenizer
    passages = [Passage.of(item) for item in items]
    windows = [pieces.window(passage) for passage in passages]
    readings: list[Reading] = [{} for _ in items]
    for batch in batches_by_length([len(window.around([])) for window in windows]):
        trunk = run_trunk(encoder, [windows[at] for at in batch], remember=bool(adapters))
        for at, logits in zip(batch, trunk.logits.cpu(), strict=True):
            probabilities = logits.softmax(-1)
            heads = [_head_piece(pieces, passages[at], filler)[1] for filler in items[at].fillers]
            words = best_words(pieces, passages[at], probabilities)
            readings[at] = {
                Measure.LOGIT: logits[heads].numpy(),
                Measure.PROBABILITY: probabilities[heads].numpy(),
                "alternatives": np.array(list(words)),
                "alternative_probabilities": np.array(list(words.values())),
                "shortened": np.array(windows[at].shortened),
            }
        fillers = [[pieces.filler(passages[at], one) for one in items[at].fillers] for at in batch]
        for path in adapters:
            ratings = load_adapter(Path(path), encoder)(encoder, trunk, fillers).cpu()
            for at, own in zip(batch, ratings.split([len(one) for one in fillers]), strict=True):
                readings[at][Path(path).name] = own.numpy()
    return readings


@torch.no_grad()
def filled(encoder: Encoder, items: Sequence[Item], folder: Path) -> list[Reading]:
    """Each filler written into its own copy of the text."""
    pieces, model = encoder.tokenizer, encoder.model
    rows: list[list[int]] = []
    places: list[int] = []
    shortened: list[bool] = []
    for item in items:
        passage = Passage.of(item)
        window = pieces.window(passage)
        shortened.append(window.shortened)
        for filler in item.fillers:
            rows.append(window.around(pieces.filler(passage, filler)))
            places.append(len(window.left) + _head_piece(pieces, passage, filler)[0])
    scorer = _version_scorer(folder, model)
    columns: dict[str, dict[int, Tensor]] = {}
    for batch in batches_by_length([len(row) for row in rows]):
        ids, real = pieces.padded([rows[at] for at in batch], model.device)
        with encoder.lock:
            states = model.base_model(input_ids=ids, attention_mask=real.long())[0]
        firsts = torch.tensor([pieces.starts_word(row) for row in ids.tolist()]).to(states)
        total = (states * firsts[..., None]).sum(1)
        found = {Measure.EMBEDDING: total / firsts.sum(1, keepdim=True).clamp(min=1)}
        if hasattr(model, "discriminator_predictions"):
            at_filler = states[range(len(batch)), [places[at] for at in batch]]
            found[Measure.REPLACED] = model.discriminator_predictions(at_filler).sigmoid()
        if scorer:
            found[Measure.VERSION] = scorer(states, real)
        for measure, values in found.items():
            columns.setdefault(measure, {}).update(zip(batch, values.cpu(), strict=True))
    ends = np.cumsum([len(item.fillers) for item in items])
    return [
        {
            measure: np.stack([values[at] for at in range(end - len(item.fillers), end)])
            for measure, values in columns.items()
        }
        | {"shortened": np.array(cut)}
        for item, end, cut in zip(items, ends, shortened, strict=True)
    ]


def _head_piece(pieces: WindowTokenizer, passage: Passage, filler: str) -> tuple[int, int]:
    """The place in the filler, and the id, of its last word's first piece (paper, 2.1)."""
    own = pieces.filler(passage, filler)
    leading = " ".join(filler.split()[:-1])
    place = min(len(pieces.filler(passage, leading)), len(own) - 1) if leading else 0
    return place, own[place]


def _version_scorer(folder: Path, model: Any) -> VersionScorer | None:
    if not (folder / SCORER_FILE).exists():
        return None
    scorer = VersionScorer(model.config.hidden_size)
    scorer.load_state_dict(load_file(folder / SCORER_FILE))
    return scorer.to(model.device).eval()
