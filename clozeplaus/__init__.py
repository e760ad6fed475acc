"""Score how plausible fillers are in a how-to instruction.

The names here are the public interface; the modules below them may change.
"""

from typing import TYPE_CHECKING, Any

from clozeplaus.errors import ClozeplausError
from clozeplaus.items import Verdict
from clozeplaus.results import Result

if TYPE_CHECKING:
    from clozeplaus.scoring import score

__all__ = ["ClozeplausError", "Result", "Verdict", "score"]


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` does not wait for NumPy.
    if name == "score":
        from clozeplaus.scoring import score

        return score
    raise AttributeError(f"module 'clozeplaus' has no attribute {name!r}")
