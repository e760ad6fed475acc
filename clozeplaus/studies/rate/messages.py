"""What the card in a rater's browser sends, and what it gets back."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Id = Annotated[int, Field(ge=0, lt=2**31)]
# A screen's `kind`, its texts and the names of its buttons, as card.js draws them.
Screen = dict[str, Any]


class Link(BaseModel):
    """The parts of the page's address that say who is rating. One of the first three is set."""

    model_config = ConfigDict(strict=True, frozen=True)

    invite: str | None = None
    open: str | None = None
    preview: str | None = None
    participant: str = ""
    typed: bool = False  # the participant typed their id, and no recruiting site gave it
    key: Annotated[str, Field(pattern="^[0-9a-f]{0,32}$")] = ""  # a secret of their browser
    prolific_study: str = ""
    prolific_session: str = ""


class Press(BaseModel):
    """An action, with what was on screen when it was taken. Sending one twice does no harm."""

    model_config = ConfigDict(strict=True, frozen=True)

    action: Literal[
        "open",
        "identify",
        "agree",
        "decline",
        "reconsider",
        "answer",
        "practised",
        "word",
        "rate",
        "flag",
        "skip",
        "unskip",
        "back",
        "show",
        "resume",
    ]
    item: Id = 0
    edition: Id = 0
    rules: Id | None = None  # the version of the study's rules that the screen was drawn with
    points: str | None = None  # the range of the scale that it showed
    filler: Id = 0  # 0 on the screen for the rater's own word
    given: Id | None = None  # the earlier rating that the screen showed
    total: Id = 0  # the number of items that the screen showed
    step: Id = 0  # of the practice or the preview
    next: Id | None = None  # the filler that the card has moved on to by itself, or is to show
    value: Id | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    comment: str = ""
    text: str = ""  # the rater's own word, or the consent text that they read
    answers: dict[str, str] = {}
    declined: bool = False  # this browser's refusal of consent has been counted


class Request(BaseModel):
    link: Link
    press: Press


@dataclass(frozen=True)
class Status:
    """A problem means that the press was not carried out."""

    kind: Literal["", "saved", "problem"] = ""
    text: str = ""


@dataclass(frozen=True)
class Reply:
    """`screen` is None if the card already shows the right one."""

    status: Status
    screen: Screen | None
