"""An item as running text: what stands before the blank, and after it.

The shipped heads and adapters were fitted on text joined in exactly this way.
"""

import re
from dataclasses import dataclass

from clozeplaus.items import BLANK, Item

_OMISSION = "(...)"
_ONLY_A_STEP_NUMBER = re.compile(r"\W*(\d+\.\s*)?")


@dataclass(frozen=True)
class Passage:
    """`left` and `right` own the spaces on either side of the blank."""

    left: str
    right: str
    opens_sentence: bool

    @classmethod
    def of(cls, item: Item) -> "Passage":
        before, _, after = item.sentence.partition(BLANK)
        headings = [as_sentence(text) for text in (item.title, item.section) if text]
        return cls(
            left=tidy(" ".join([*headings, item.previous, before])).lstrip(),
            right=tidy(f"{after} {item.following}").rstrip(),
            opens_sentence=bool(_ONLY_A_STEP_NUMBER.fullmatch(before)),
        )

    def spelled(self, filler: str) -> str:
        """The filler as it would be written here, with its leading space."""
        filler = " ".join(filler.split())
        if self.opens_sentence:
            filler = filler[:1].upper() + filler[1:]
        return f" {filler}" if self.left.endswith(" ") else filler


def as_sentence(heading: str) -> str:
    return heading if heading[-1] in ".?!:" else f"{heading}."


def tidy(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace(_OMISSION, " "))
