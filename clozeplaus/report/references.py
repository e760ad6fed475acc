"""The works that a methods paragraph can cite, which `references.bib` lists."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clozeplaus.models import catalogue, registry
from clozeplaus.studies import model_choice

# By the start of a checkpoint's own name.
_CHECKPOINTS = {
    "bert-": "devlin2019",
    "electra-": "clark2020",
    "glove": "pennington2014",
    "gpt2": "radford2019",
    "roberta-": "liu2019",
    "xlnet-": "yang2019",
}


@dataclass(frozen=True)
class Citation:
    keys: tuple[str, ...]

    def __str__(self) -> str:
        return f" ({'; '.join(map(_author_and_year, self.keys))})"


def cite(*keys: str) -> Citation:
    return Citation(keys)


def methods(model: str) -> dict[str, Citation]:
    """By name, the published methods behind a model's signals."""
    signals = catalogue.entry(model).signals if model_choice.is_model(model) else ()
    kinds = map(registry.kind, signals)
    return {kind.method: cite(*kind.references) for kind in kinds if kind.method}


def checkpoints(model: str) -> dict[str, Citation]:
    """By name, the pretrained resources with a known reference that a model reads."""
    sources = catalogue.entry(model).sources if model_choice.is_model(model) else ()
    return {
        name: cite(key)
        for name in (Path(source).name for source in sources)
        for start, key in _CHECKPOINTS.items()
        if name.lower().startswith(start)
    }


def bibtex(keys: Iterable[str]) -> str:
    return "\n\n".join(_entries()[key] for key in sorted(set(keys))) + "\n"


@cache
def _entries() -> dict[str, str]:
    entries = Path(__file__).with_suffix(".bib").read_text("ascii").strip().split("\n\n")
    return {re.split("[{,]", entry)[1]: entry for entry in entries}


def _author_and_year(key: str) -> str:
    fields = dict(re.findall(r"(\w+) = \{(.*)\}", _entries()[key]))
    names = [author.partition(",")[0] for author in fields["author"].split(" and ")]
    return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'}, {fields['year']}"
