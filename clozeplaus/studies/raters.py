"""Who may rate: personal invites, the open link and exclusion."""

import secrets
from collections.abc import Sequence
from urllib.parse import urlencode

from clozeplaus.errors import InputError
from clozeplaus.store import raters, ratings, studies
from clozeplaus.store.db.database import writing
from clozeplaus.store.records import Rater, Study
from clozeplaus.studies import admission, manage
from clozeplaus.studies.validation import checked_name, checked_note

INVITE = "invite"
OPEN = "open"
PREVIEW = "preview"
# The names under which recruiting sites put a participant's id in the address, and our own.
PARTICIPANT_PARAMETERS = ("PROLIFIC_PID", "workerId", "participantId", "participant")


def list_raters(study: str) -> list[Rater]:
    return raters.of_study(manage.find(study).id)


def link(address: str, kind: str, token: str) -> str:
    """The Rate page of the app at `address`, for an `INVITE`, `OPEN` or `PREVIEW` token."""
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


def invite_notes(study: str, names: Sequence[str]) -> list[str]:
    """What inviting these names will do to open-link participants. Ask before inviting."""
    study_id = manage.find(study).id
    found = (raters.named(study_id, checked_name(name, "rater")) for name in names if name.strip())
    return [
        f"Somebody entered “{one.name}” on the open link. They may be another person, so their "
        f"work is kept apart as “{raters.name_apart(one.name)}”."
        for one in found
        if one and one.by_open_link
    ]


def revoke(study: str, name: str) -> None:
    """End the rater's access. Their ratings still count."""
    raters.revoke(find(study, name))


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
    raters.set_exclusion(find(study, name), checked_note(reason, "reason"))


def include(study: str, name: str) -> None:
    """Undo `exclude`."""
    raters.set_exclusion(find(study, name), None)


def leave_out(study: str, name: str, filler_id: int, reason: str | None) -> None:
    """Leave one rating out of the results for `reason`, or with None count it again."""
    note = None if reason is None else checked_note(reason, "reason")
    if not ratings.leave_out(find(study, name), filler_id, note):
        raise InputError(f"“{name}” has not rated that filler.")


def erase(study: str, name: str) -> None:
    """Delete a participant who withdraws, with all that they gave. It cannot be undone."""
    raters.erase(find(study, name))


def preview_token(study: str) -> str:
    """For a `PREVIEW` link, which stores nothing and works only for the lead."""
    return str(manage.find(study).id)


def invited(token: str) -> tuple[Study, Rater]:
    with writing() as connection:
        return admission.by_invite(connection, token)


def opened(token: str) -> Study:
    with writing() as connection:
        return admission.open_study(connection, token)


def participant(token: str, participant_id: str) -> tuple[Study, Rater]:
    """The rater for an id that came with an open link, added on their first visit."""
    with writing() as connection:
        return admission.by_open_link(connection, token, participant_id, enrol=True)


def find(study: str, name: str) -> Rater:
    found = manage.find(study)
    if rater := raters.named(found.id, checked_name(name, "rater")):
        return rater
    raise InputError(
        f"The study “{found.name}” has no rater “{name}”. `clozeplaus study raters` lists them."
    )


def _new_token() -> str:
    return secrets.token_hex(16)
