"""The contract between a source of signals and the rest of the package.

A source works on batches of plain text and hides its tokenization. `signals.reader.Reader` adds
batching, caching, locking and the check of its revision from outside.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from clozeplaus.items import Context, Item
from clozeplaus.progress import Progress, silent
from clozeplaus.results import Alternative, RatingTask

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Values: TypeAlias = NDArray[Any]
else:
    Values = Any  # so that `--help` does not wait for NumPy

# Part of every model's version and of every cache key. Raise it when the same item starts to give
# other values: a change to `as_scored`, to `Passage`, to tokenization or to a source.
READING_VERSION = 2


@dataclass(frozen=True)
class Signal:
    """What to read from where. `measure` is a key of `registry.KINDS`.

    `source` is a checkpoint, a file, a URL or a chat model's name. `revision` is empty until a head
    has been fitted on it. `adapter` is the path of a tuned model's weights, and `task` is what a
    source that follows instructions is asked.
    """

    measure: str
    source: str = ""
    context: Context = Context.FULL
    revision: str = ""
    adapter: str = ""
    task: RatingTask | None = None


@dataclass(frozen=True)
class Reading:
    """What a source found in one item.

    `values` holds, under the name of each measure that the same work gives, a row for each filler:
    a number, a vector, or terms joined by tabs. NaN is a missing answer. `notes` go to the user.
    """

    values: Mapping[str, Values]
    alternatives: tuple[Alternative, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Status:
    """Whether a source can be read now. If not, `obtain` downloads it, unless it needs the user.

    `command` makes it, and `problem` says what else is wrong. `megabytes` is 0 when unknown.
    """

    ready: bool = True
    command: str = ""
    problem: str = ""
    megabytes: int = 0


class Source(ABC):
    """Made anew for each request, so it keeps what is slow to load in `resources.resident`."""

    # Items in one call of `read`. Progress moves, and other requests get a turn, between calls.
    batch_size = 256

    def __init__(self, signal: Signal, progress: Progress = silent) -> None:
        self.signal, self.progress = signal, progress

    def status(self) -> Status:
        """Quick: it neither loads weights nor uses the network."""
        return Status()

    def obtain(self) -> None:
        """Download what is missing, or raise a ModelError that says what the user must do."""
        return

    def revision(self) -> str:
        """Changes whenever the resource does. Empty if it is not obtained, or cannot change."""
        return ""

    @abstractmethod
    def read(self, items: Sequence[Item]) -> list[Reading]:
        """One for each item. Items come without the text that the signal's context leaves out."""

    @property
    def label(self) -> str:
        """The resource's name in descriptions and progress bars."""
        return self.signal.source.rsplit("/", 1)[-1]

    @property
    def is_remote(self) -> bool:
        """Whether it sends text to a server. It then runs outside the compute lock."""
        return False

    def cache_key(self) -> str | None:
        """What else than revision and item its values depend on. None if too cheap to cache."""
        return None
