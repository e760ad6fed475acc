"""A rater's tab without a browser: it makes the presses that card.js would make."""

from typing import Any

from clozeplaus.studies import raters
from clozeplaus.studies.rating_card import preview, replies
from clozeplaus.studies.rating_card.messages import Link, Press, Status
from tests.store.making import STUDY

Json = dict[str, Any]


def press_on(screen: Json, action: str, **more: Any) -> Json:
    press = {
        name: screen[name]
        for name in ("item", "edition", "step", "given", "total")
        if name in screen
    }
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
    return sent or screen | {"fillers": screen["fillers"][1:]}


class Tab:
    def __init__(self, **link: str) -> None:
        self.link = Link(**link)
        self.screen: Json = {}
        self.press("open")

    @classmethod
    def of(cls, name: str) -> "Tab":
        return cls(invite=raters.invite(STUDY, name))

    def press(self, action: str, **more: Any) -> Status:
        press = Press(**press_on(self.screen, action, **more))
        token = self.link.preview
        reply = preview.reply_to(token, press) if token else replies.reply_to(self.link, press)
        self.screen = screen_after(self.screen, reply.screen)
        return reply.status

    def rate(self, count: int, value: int = 3) -> None:
        for _ in range(count):
            status = self.press("rate", value=value)
            assert status.kind == "saved", status
