"""The works that a methods paragraph can cite, which `references.bib` lists."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clozeplaus.models import catalogue, table
from clozeplaus.studies import model_choice

# By the start of a checkpoint's own name, or by the kind of a model with no head.
_CHECKPOINTS = {
    "bert-": "devlin2019",
    "electra-": "clark2020",
    "glove": "pennington2014",
    "gpt2": "radford2019",
    "roberta-": "liu2019",
    "xlnet-": "yang2019",
}
_KINDS = {"pll": ("salazar2020", "kauf2023")}


@dataclass(frozen=True)
class Citation:
    keys: tuple[str, ...]

    def __str__(self) -> str:
        return f" ({'; '.join(map(_author_and_year, self.keys))})" if self.keys else ""


def cite(*keys: str) -> Citation:
    return Citation(tuple(dict.fromkeys(keys)))


def of_model(name: str) -> Citation:
    """The pretrained resources and the methods that a model of this installation rests on."""
    if not model_choice.is_model(name):
        return cite()
    names = [Path(source).name.lower() for source in catalogue.entry(name).sources]
    keys = [key for start, key in _CHECKPOINTS.items() for one in names if one.startswith(start)]
    return cite(*keys, *_KINDS.get(name.partition(":")[0], ()))


def of_built_in(names: Iterable[str]) -> Citation:
    """The data that built-in models were fitted on, and the paper that most of them are from."""
    built_in = [name for name in names if name in table.BUILT_IN]
    from_paper = any(not name.startswith(("tuned-", "tfidf-chars")) for name in built_in)
    return cite(*["roth2022"] * bool(built_in), *["hu2021"] * from_paper)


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
