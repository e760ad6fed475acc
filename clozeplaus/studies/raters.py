"""Who may rate: personal invites, the open link and exclusion."""

import re
import secrets
from collections.abc import Sequence
from urllib.parse import urlencode

from clozeplaus.errors import InputError
from clozeplaus.store import raters, studies
from clozeplaus.store.records import Rater, Study
from clozeplaus.studies import manage
from clozeplaus.studies.validation import checked_name, checked_note

INVITE = "invite"
OPEN = "open"
# Prolific's, Mechanical Turk's and CloudResearch Connect's names for it, and our own.
PARTICIPANT_PARAMETERS = ("PROLIFIC_PID", "workerId", "participantId", "participant")

_TOKEN = re.compile("[0-9a-f]{32}")
_DEAD_LINK = "This link does not work, or no longer does. Ask the study’s lead for a new one."


def list_raters(study: str) -> list[Rater]:
    return raters.of_study(manage.find(study).id)


def link(address: str, kind: str, token: str) -> str:
    """The Rate page of the app at `address`, for an `INVITE` or `OPEN` token."""
    return f"{address.rstrip('/')}/rate?{urlencode({kind: token})}"


def invite(study: str, name: str) -> str:
    """This rater's token; a new one if they have none or it was revoked."""
    return raters.invite(manage.find(study).id, checked_name(name, "rater"), _new_token())


def invite_all(study: str, names: Sequence[str]) -> dict[str, str]:
    """Tokens by name. Empty names are passed over, and a bad one stops all of them."""
    checked = [checked_name(name, "rater") for name in names if name.strip()]
    if not checked:
        raise InputError("There is no name. Give at least one.")
    return {name: invite(study, name) for name in checked}


def revoke(study: str, name: str) -> None:
    """End the rater's access. Their ratings still count."""
    raters.revoke(_find(study, name))


def open_link(study: str) -> str:
    """The token of the study's open link, which is made if need be, as is a completion code."""
    found = manage.find(study)
    token = found.open_token or _new_token()
    if not found.completion_code:
        manage.change(study, completion_code=secrets.token_hex(4).upper())
    studies.set_open_token(found.id, token)
    return token


def close_link(study: str) -> None:
    studies.set_open_token(manage.find(study).id, None)


def exclude(study: str, name: str, reason: str) -> None:
    """Leave the rater's ratings out of the results, and offer their items to others."""
    raters.set_exclusion(_find(study, name), checked_note(reason, "reason"))


def include(study: str, name: str) -> None:
    """Undo `exclude`."""
    raters.set_exclusion(_find(study, name), None)


def invited(token: str) -> tuple[Study, Rater]:
    rater = raters.with_token(token) if _TOKEN.fullmatch(token) else None
    if rater is None:
        raise InputError(_DEAD_LINK)
    return studies.with_id(rater.study_id), rater


def opened(token: str) -> Study:
    study = studies.with_open_token(token) if _TOKEN.fullmatch(token) else None
    if study is None:
        raise InputError(_DEAD_LINK)
    return study


def participant(token: str, participant_id: str) -> tuple[Study, Rater]:
    """The rater for an id that came with an open link, added on their first visit."""
    study = opened(token)
    name = checked_name(participant_id, "participant")
    rater = raters.named(study.id, name) or raters.join_by_open_link(study.id, name)
    if not rater.by_open_link:
        # Otherwise anyone with the open link could act as an invited rater by typing their name.
        raise InputError(
            f"“{name}” cannot rate through this link. Use your personal link, or ask the "
            "study’s lead for one."
        )
    return study, rater


def _find(study: str, name: str) -> Rater:
    found = manage.find(study)
    if rater := raters.named(found.id, checked_name(name, "rater")):
        return rater
    raise InputError(
        f"The study “{found.name}” has no rater “{name}”. `clozeplaus study raters` lists them."
    )


def _new_token() -> str:
    return secrets.token_hex(16)
