"""The rating card: one element that holds the text and its buttons.

As separate Streamlit elements they would reach a busy browser at different moments, and a key
could then rate a filler other than the one on screen. card.js sets all text as text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from clozeplaus.errors import InputError, StoreError
from clozeplaus.items import BLANK
from clozeplaus.store.records import Rater, Standing, Study, Turn
from clozeplaus.studies import rating_session
from clozeplaus.studies.validation import MAX_NOTE_LENGTH
from clozeplaus.ui import access
from clozeplaus.ui.style import SCALE, notice

_KEY = "rating-card"
_PRESS = "rating-press"
_VIEW = "rating-view"


@dataclass(frozen=True)
class _Press:
    """What card.js sends. `filler` is the id of the one that was on screen."""

    id: str
    action: str
    filler: int | None
    value: int = 0
    seconds: float | None = None
    comment: str = ""


@st.fragment
def show(identify: Callable[[], tuple[Study, Rater]]) -> None:
    """`identify` runs at every press, so that a revoked link stops working at once."""
    press: _Press | None = st.session_state.pop(_PRESS, None)
    try:
        study, rater = identify()
        view = _view(study, rater, press)
    except InputError as error:
        notice(str(error), "error")
        return
    except StoreError as error:
        if _VIEW not in st.session_state:
            raise
        cause = access.message_for(error)
        view = st.session_state[_VIEW] | {"status": _status("problem", f"Not saved. {cause}")}
    st.session_state[_VIEW] = view
    card = st.components.v2.component("rating_card", **_sources())
    card(key=_KEY, data=view | {"answers": press and press.id}, on_press_change=_keep_press)
    if view["code"]:
        st.write("Your completion code:")
        st.code(view["code"], language=None)


def _keep_press() -> None:
    if sent := st.session_state[_KEY].get("press"):
        st.session_state[_PRESS] = _Press(**sent)


def _view(study: Study, rater: Rater, press: _Press | None) -> dict[str, Any]:
    earlier, status = None, _status("", "")
    if press:
        try:
            earlier, status = _act(rater, press)
        except InputError as error:
            status = _status("problem", f"Not saved. {error}")
    unrated = rating_session.current(rater)
    turn = earlier or unrated
    standing = rating_session.standing(rater)
    total = standing.done + standing.left
    begun = (unrated.place - 1) / len(unrated.item.fillers) if unrated else 0
    actions = {
        "back": not rater.excluded
        and rating_session.before(rater, turn.filler_id if turn else None) is not None,
        "resume": earlier is not None or (turn is None and standing.waiting > 0),
        "skip": turn is not None and earlier is None,
        "unskip": turn is None and standing.skipped > 0,
        "comment": turn is not None,
    }
    return {
        "turn": turn and _turn(turn),
        "ending": None if turn else _ending(standing),
        "code": study.completion_code if turn is None and standing.done else "",
        "count": f"{standing.done:,} of {total:,} {'item' if total == 1 else 'items'} done",
        "share": (standing.done + begun) / max(total, 1),
        "actions": [action for action, possible in actions.items() if possible],
        "status": status,
        "guidelines": study.guidelines,
        "scale": list(SCALE.values()),
        "longest_comment": MAX_NOTE_LENGTH,
    }


def _act(rater: Rater, press: _Press) -> tuple[Turn | None, dict[str, str]]:
    """Do what was pressed. Returns the rated filler to show, if any, and what to say."""
    match press.action, press.filler:
        case "rate", int(filler):
            rating_session.rate(rater, filler, press.value, press.seconds)
            return None, _status("saved", f"✓ Saved: {press.value}, {SCALE[press.value].lower()}")
        case "flag", int(filler):
            rating_session.flag(rater, filler, press.comment)
            return rating_session.rated(rater, filler), _status("saved", "✓ Comment saved")
        case "skip", int(filler):
            rating_session.skip(rater, filler)
            return None, _status("", "Item skipped")
        case "back", filler:
            return rating_session.before(rater, filler), _status("", "")
        case "unskip", _:
            rating_session.unskip(rater)
    return None, _status("", "")


def _turn(turn: Turn) -> dict[str, object]:
    before, _, after = turn.item.sentence.partition(BLANK)
    asked = f"How plausible is “{turn.filler}” here?"
    return {
        "id": turn.filler_id,
        "title": turn.item.title,
        "section": turn.item.section,
        "previous": turn.item.previous,
        "before": before,
        "filler": turn.filler,
        "after": after,
        "following": turn.item.following,
        "question": f"You gave “{turn.filler}” a {turn.given}. Change it?" if turn.given else asked,
        "place": f"Filler {turn.place} of {len(turn.item.fillers)}",
        "given": turn.given,
    }


def _ending(standing: Standing) -> dict[str, str]:
    if standing.done:
        headline, advice = "You have finished. Thank you!", "Your ratings are saved."
    else:
        headline, advice = "There is nothing for you to rate", "No item needs you right now."
    if standing.waiting:
        advice += " Other raters are on the last items; any that they leave will come free later."
    return {"headline": headline, "advice": advice}


def _status(kind: str, text: str) -> dict[str, str]:
    return {"kind": kind, "text": text}


@cache
def _sources() -> dict[str, Any]:
    here = Path(__file__)
    return {kind: here.with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}
