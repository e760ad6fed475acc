"""Score how plausible fillers are in a how-to instruction.

The names here are the public interface; the modules below them may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clozeplaus.errors import ClozeplausError
from clozeplaus.items import Verdict
from clozeplaus.results import Result

if TYPE_CHECKING:
    from clozeplaus.batches.many import score_many
    from clozeplaus.clarify.review import review
    from clozeplaus.clarify.suggestions import suggest
    from clozeplaus.explanation import explain
    from clozeplaus.notebook import open_study
    from clozeplaus.scoring import score

__all__ = [
    "ClozeplausError",
    "Result",
    "Verdict",
    "explain",
    "open_study",
    "review",
    "score",
    "score_many",
    "suggest",
]

# Imported on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "explain": "explanation",
    "open_study": "notebook",
    "score": "scoring",
    "score_many": "batches.many",
    "review": "clarify.review",
    "suggest": "clarify.suggestions",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"clozeplaus.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'clozeplaus' has no attribute {name!r}")


def __dir__() -> list[str]:
    """So that a notebook completes the names that are not imported yet."""
    return sorted({*globals(), *__all__})
