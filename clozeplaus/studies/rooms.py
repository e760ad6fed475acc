"""Rooms: ordinary studies that guests join with no typing, and whose scores are then revealed.

A presenter's room gives everybody the same items. "You against the model" is a standing room with
no presenter, in which each guest gets three of the bundled items and a reveal of their own.
"""

import hashlib
import secrets
import threading
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from clozeplaus.datasets.examples import examples
from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.store import rooms as stored
from clozeplaus.store.assignment.queue import EVERYBODY
from clozeplaus.store.db.database import now
from clozeplaus.store.rooms import Room
from clozeplaus.studies import manage, scoring_jobs
from clozeplaus.studies.examples import add_shipped_scores, free_name
from clozeplaus.study_rules import StudyStatus

ALONE = "you"  # the standing room's code
ITEMS_ALONE = 3
MAX_ITEMS = 10
MAX_GUESTS = 2000
# A room that its presenter forgot must not listen on the local network at every later start.
LIFETIME = timedelta(hours=12)

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that can be taken for another
_GUIDELINES = (
    "Does the highlighted word make sense in this step? Judge each one by itself: several, or "
    "none, may fit. Go by your first impression."
)
_creating = threading.Lock()


class NoRoomError(InputError):
    def __init__(self) -> None:
        super().__init__("There is no such room. Check the address on the presenter’s screen.")


def suggested_items() -> tuple[Item, ...]:
    """Not the first example, whose scores anybody who opened the app has seen."""
    return tuple(examples()[at] for at in (2, 14, 16))


def create(items: Sequence[Item], name: str = "") -> Room:
    """A new study of these items, open to guests. The models start on it at once."""
    if not 1 <= len(items) <= MAX_ITEMS:
        raise InputError(f"A room takes 1 to {MAX_ITEMS} items. Three take a minute to rate.")
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
    name = name.strip() or free_name(f"{date.today()} room")
    return _create(code, name, items, now() + LIFETIME, max_participants=MAX_GUESTS)


def find(code: str) -> Room:
    """The standing room is made when first asked for."""
    code = code.lower()
    if code.isalnum() and (room := stored.with_code(code)):
        return room
    if code != ALONE:
        raise NoRoomError
    with _creating:
        # It leaves out the suggested items, so that a visitor is still blind to those.
        items, name = examples()[1::2], free_name("You against the model")
        return stored.with_code(code) or _create(code, name, items, None, cap=ITEMS_ALONE)


def can_play_alone() -> bool:
    """Unless the lead has closed its study."""
    room = stored.with_code(ALONE)
    return room is None or room.is_open


def join(room: Room, secret: str) -> str:
    """The invite token of the guest whose browser holds `secret`.

    The guest has one name in every room, so that scores they saw in one are not news in the next.
    """
    name = f"guest-{hashlib.sha256(secret.encode()).hexdigest()[:12]}"
    token = stored.join(room, name, secrets.token_hex(16)).token
    if token is None:
        raise InputError("The study’s lead has ended your access.")
    return token


def go_to(room: Room, step: int) -> None:
    if not 0 <= step <= room.last_step:
        raise InputError("The room has no such step.")
    stored.go_to(room, step)


def end(room: Room) -> None:
    """For good. The study is closed too, and its lead can open it again for other raters."""
    stored.end(room)
    manage.change(room.study, status=StudyStatus.CLOSED)


def _create(
    code: str, name: str, items: Sequence[Item], ends_at: datetime | None, **rules: Any
) -> Room:
    study = manage.create(name, guidelines=_GUIDELINES, raters_per_item=EVERYBODY, **rules)
    # Gold scores may be on another study's scale, and ids may repeat between sources.
    manage.add_items(study, [replace(item, gold=(), id="") for item in items])
    if stored.create(study, code, ends_at):
        add_shipped_scores(study)
        scoring_jobs.start(study)
    else:  # another process has just made the standing room
        manage.delete(study)
    return find(code)
