"""Setting a study up for Prolific."""

from math import ceil
from urllib.parse import urlencode

from clozeplaus.errors import InputError
from clozeplaus.store import completion
from clozeplaus.store.records import Study
from clozeplaus.studies import manage, raters

DEFAULT_CAP = 20
# Prolific fills these in.
_PARAMETERS = "".join(
    f"&{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)
_COMPLETE = "https://app.prolific.com/submissions/complete?"


def set_up(study: Study | str, cap: int, code: str) -> str:
    """Set the cap, the completion code and the redirect, and return the open link's token.

    Without a cap, the first few arrivals would take every item.
    """
    if not code.strip():
        raise InputError("Give the completion code that Prolific shows for your study.")
    redirect = _COMPLETE + urlencode({"cc": code.strip()})
    manage.change(study, cap=cap, completion_code=code, completion_url=redirect)
    return raters.open_link(study)


def is_set_up(study: Study) -> bool:
    return study.completion_url.startswith(_COMPLETE)


def link(address: str, token: str) -> str:
    """The study's address, as Prolific takes it."""
    return raters.link(address, raters.OPEN, token) + _PARAMETERS


def places(study: Study | str) -> int:
    """The fewest participants who can rate the whole study, each within the cap."""
    found = manage.find(study)
    total, for_one_item = completion.turns_wanted(found)
    return max(ceil(total / found.cap) if found.cap else 0, for_one_item)
