"""Training a whole encoder on wikiHow: masked words (paper, 3.1.6) or versions (3.1.7)."""

import random
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from clozeplaus.datasets import claire, corpora
from clozeplaus.datasets.corpora import CorpusEntry
from clozeplaus.errors import InputError, ModelError
from clozeplaus.models.table import ADAPTED_ENCODER, VERSION_ENCODER
from clozeplaus.models.transformer import checkpoints, hardware
from clozeplaus.models.transformer.filled_pass import SCORER_FILE, VersionScorer
from clozeplaus.models.transformer.loading import pieces_of, read_checkpoint
from clozeplaus.models.transformer.tokenizer import WindowTokenizer
from clozeplaus.progress import Progress, silent
from clozeplaus.training.loop import SavedRun

_BATCH = 16
_PASSAGE_PIECES = 126
_SHUFFLED_AT_ONCE = 512
_LEARNING_RATE = 3e-5
_WARM_UP_STEPS = 10
_MASKED_SHARE = 0.15
_SMALL_CORPUS = 100_000

PieceRows = tuple[list[int], ...]


@dataclass(frozen=True)
class Adapted:
    """`left_out` counts corpus entries from CLAIRE's dev and test articles."""

    folder: Path
    steps: int
    left_out: int
    losses: list[float]


def adapt(
    corpus: Path,
    source: str,
    *,
    versions: bool = False,
    steps: int | None = None,
    save_every: int = 100,
    seed: int = 0,
    progress: Progress = silent,
) -> Adapted:
    """One pass over the corpus, or its first `steps` batches. The same call resumes."""
    kept_back = _kept_back_titles()
    read = corpora.revisions if versions else corpora.articles
    next(read(corpus), None)  # so that a wrong file is reported before a download
    known = checkpoints.KNOWN.get(source)
    start = checkpoints.locate(source, known.revision if known else "", progress)
    model, tokenizer = read_checkpoint(start)
    pieces = pieces_of(model, tokenizer)
    torch.manual_seed(seed)
    scorer = VersionScorer(model.config.hidden_size)
    weights = nn.ModuleList([model, scorer]).to(hardware.device()).train()
    optimiser = torch.optim.AdamW(weights.parameters(), fused=True)
    target = VERSION_ENCODER if versions else ADAPTED_ENCODER
    folder = checkpoints.local_path(target)
    assert folder is not None
    size = corpus.stat().st_size
    identity = (corpus.resolve(), size, checkpoints.revision_of(source, start), seed, kept_back)
    run = SavedRun(folder.name, identity)

    stream = _Stream(read(corpus), frozenset(kept_back))
    batches = stream.batches(pieces, random.Random(seed))
    done, losses = run.restore(weights, optimiser), []
    for batch in islice(batches, done, steps):
        torch.manual_seed(seed * 1_000_003 + done)
        done += 1
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1, done / _WARM_UP_STEPS)
        half = hardware.precision() is torch.bfloat16
        with torch.autocast(model.device.type, torch.bfloat16, enabled=half):
            loss = (
                _hinge(model, scorer, pieces, batch) if versions else _cloze(model, pieces, batch)
            )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights.parameters(), 1.0)
        optimiser.step()
        losses.append(float(loss.detach()))
        if done % save_every == 0:
            run.save(weights, optimiser, done)
        progress(
            f"Training on {corpus.name}", *((done, steps) if steps else (stream.position, size))
        )
    if not done:
        raise InputError(f"{corpus} holds no text to train on, outside CLAIRE's dev and test.")
    scale = "Small-corpus run" if done * _BATCH < _SMALL_CORPUS else "Run"
    rows = "sentence pairs" if versions else "passages"
    origin = f"{scale}: {Path(source).name} trained on about {done * _BATCH:,} {rows}."
    _write(folder, model, tokenizer, scorer if versions else None, origin)
    run.discard()
    return Adapted(folder, done, stream.left_out, losses)


def title_key(title: str) -> str:
    """The same for an article's title in CLAIRE and in either corpus.

    Corpus titles can end in a digit, and CLAIRE's have lost any final t or x ("Their Weigh").
    """
    words = re.sub(r"^how to ", "", title.lower().replace("_", " ").strip())
    return re.sub(r"[\W_]", "", words).rstrip("0123456789").rstrip("tx")


def _kept_back_titles() -> list[str]:
    """One filler of each CLAIRE item is what its article really says."""
    items = claire.load("dev") + (claire.load("test") if claire.has("test") else [])
    return sorted({title_key(one.item.title) for one in items})


@dataclass
class _Stream:
    entries: Iterable[CorpusEntry]
    kept_back: frozenset[str]
    position: int = 0
    left_out: int = 0

    def batches(self, pieces: WindowTokenizer, rng: random.Random) -> Iterator[list[PieceRows]]:
        """Rows of like length, shuffled within a bounded stretch of the corpus."""
        rows = self._rows(pieces)
        while stretch := list(islice(rows, _SHUFFLED_AT_ONCE)):
            stretch.sort(key=lambda row: len(row[0]))
            batches = [stretch[at : at + _BATCH] for at in range(0, len(stretch), _BATCH)]
            yield from rng.sample(batches, len(batches))

    def _rows(self, pieces: WindowTokenizer) -> Iterator[PieceRows]:
        for entry in self.entries:
            self.position = entry.position
            if title_key(entry.title) in self.kept_back:
                self.left_out += 1
            elif len(entry.texts) == 2:
                yield tuple(pieces.sentence(text) for text in entry.texts)
            else:
                ids = pieces.encode(f"{entry.title}. {entry.texts[0]}")
                for at in range(0, len(ids), _PASSAGE_PIECES):
                    yield ([*pieces.opening, *ids[at : at + _PASSAGE_PIECES], *pieces.closing],)


def _cloze(model: Any, pieces: WindowTokenizer, batch: Sequence[PieceRows]) -> Tensor:
    """BERT's objective: of the chosen pieces, 80% are masked, 10% swapped and 10% kept."""
    if not type(model).__name__.endswith("ForMaskedLM"):
        raise ModelError("Domain adaptation needs a masked language model, such as BERT.")
    ids, real = pieces.padded([row[0] for row in batch], torch.device("cpu"))
    draws = torch.rand(ids.shape).masked_fill(torch.isin(ids, torch.tensor([*pieces.special])), 1)
    chosen = draws <= max(_MASKED_SHARE, float(draws.min()))
    corrupted = torch.where(draws < 0.9 * _MASKED_SHARE, torch.randint_like(ids, pieces.size), ids)
    corrupted[draws < 0.8 * _MASKED_SHARE] = pieces.mask

    def keep_chosen(_module: Any, _inputs: Any, output: Any) -> None:
        output["last_hidden_state"] = output[0][chosen.to(model.device)][None]

    with model.base_model.register_forward_hook(keep_chosen):
        output = model(corrupted.to(model.device), attention_mask=real.long().to(model.device))
    return nn.functional.cross_entropy(output.logits[0].float(), ids[chosen].to(model.device))


def _hinge(
    model: Any, scorer: VersionScorer, pieces: WindowTokenizer, batch: Sequence[PieceRows]
) -> Tensor:
    ids, real = pieces.padded([sentence for pair in batch for sentence in pair], model.device)
    states = model.base_model(input_ids=ids, attention_mask=real.long())[0]
    older, newer = scorer(states, real).float().view(-1, 2).unbind(1)
    loss: Tensor = (older - newer + 1).clamp(min=0).mean()
    return loss


def _write(
    folder: Path, model: Any, tokenizer: Any, scorer: VersionScorer | None, origin: str
) -> None:
    """An earlier encoder is replaced only once the new one is whole."""
    partial = folder.with_suffix(".partial")
    try:
        model.save_pretrained(partial)
        tokenizer.save_pretrained(partial)
        (partial / checkpoints.ORIGIN_FILE).write_text(origin, "utf-8")
        if scorer:
            save_file(scorer.state_dict(), partial / SCORER_FILE)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error}. Free some space and run again."
        ) from error
