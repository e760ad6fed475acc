"""The examples that the form offers: items with fillers, and plain steps with no blank."""

from functools import cache

from clozeplaus.datasets.examples import examples, plain_steps
from clozeplaus.ui.score.request import Request, Wording


@cache
def starters() -> dict[str, Request]:
    """By label. The page opens with the first."""
    first, *others = ((item.title, Request(Wording.of(item), item.fillers)) for item in examples())
    steps = (
        (f"{title} (a plain step)", Request(Wording(text, title)))
        for title, text in plain_steps().items()
    )
    return dict([first, *steps, *others])
