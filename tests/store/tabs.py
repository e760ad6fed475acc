"""A rater's tab without a browser: it makes the presses that card.js would make."""

from dataclasses import dataclass
from typing import Any

from clozeplaus.items import BLANK, Item
from clozeplaus.studies import manage, raters
from clozeplaus.studies.rate import preview, replies
from clozeplaus.studies.rate.messages import Link, Press, Status

Json = dict[str, Any]
STUDY = "Pilot"

_ECHOED = ("item", "edition", "rules", "points", "step", "given", "total")


def press_on(screen: Json, action: str, **more: Any) -> Json:
    press = {name: screen[name] for name in _ECHOED if name in screen}
    ids = [filler["id"] for filler in screen.get("fillers", [])]
    if ids:
        press["filler"] = ids[0]
    if action == "rate" and len(ids) > 1:
        press["next"] = ids[1]
    if screen.get("kind") == "consent":
        press["text"] = screen["advice"]
    return {"action": action, **press, **more}


def screen_after(screen: Json, sent: Json | None) -> Json:
    """`sent` is the reply's screen, which is None where the card moves on by itself."""
    return sent or screen | {"fillers": screen["fillers"][1:], "place": screen["place"] + 1}


@dataclass(frozen=True)
class Turn:
    """What a tab shows of an item. `item` has only the fillers that were sent to it."""

    item: Item
    item_id: int
    needs_word: bool
    filler_id: int | None = None
    filler: str | None = None
    place: int | None = None
    size: int | None = None
    given: int | None = None


class Tab:
    def __init__(self, first: str = "open", **link: Any) -> None:
        self.link = Link(**link)
        self.screen: Json = {}
        self.status = self.press(first)

    @classmethod
    def of(cls, name: str, study: str = STUDY) -> "Tab":
        return cls(invite=raters.invite(manage.find(study), name))

    @property
    def turn(self) -> Turn | None:
        screen = self.screen
        if screen["kind"] not in ("rate", "word"):
            return None
        fillers = screen.get("fillers", [])
        item = Item(
            screen["before"] + BLANK + screen["after"],
            tuple(filler["text"] for filler in fillers),
            **{name: screen[name] for name in ("title", "section", "previous", "following")},
        )
        if not fillers:
            return Turn(item, screen["item"], needs_word=True)
        shown = (screen[name] for name in ("place", "size", "given"))
        return Turn(item, screen["item"], False, fillers[0]["id"], fillers[0]["text"], *shown)

    def press(self, action: str, **more: Any) -> Status:
        press = Press(**press_on(self.screen, action, **more))
        token = self.link.preview
        reply = (
            preview.reply_to(token, press) if token else replies.reply_to(self.link, press).result()
        )
        self.screen = screen_after(self.screen, reply.screen)
        return reply.status

    def rate(self, count: int, value: int = 3, seconds: float | None = None) -> None:
        for _ in range(count):
            status = self.press("rate", value=value, seconds=seconds)
            assert status.kind == "saved", status
