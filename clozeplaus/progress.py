"""How long work tells a command or a page how far it is."""

from collections.abc import Callable

# What is being done, how much is done, and of how much.
Progress = Callable[[str, int, int], None]


def silent(label: str, done: int, total: int) -> None:
    """Report to nobody."""
