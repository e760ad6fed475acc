"""Who may rate: personal invites, the open link, exclusion and erasure."""

import secrets
from collections.abc import Sequence
from urllib.parse import urlencode

from clozeplaus.errors import InputError
from clozeplaus.names import checked_name, checked_note
from clozeplaus.phrases import listed
from clozeplaus.store import erasure, raters, ratings, studies
from clozeplaus.store.records import Category, Exclusion, Rater, Study
from clozeplaus.studies import manage

INVITE = "invite"
OPEN = "open"
PREVIEW = "preview"
# The names under which recruiting sites put a participant's id in the address, and our own.
PARTICIPANT_PARAMETERS = ("PROLIFIC_PID", "workerId", "participantId", "participant")


def list_raters(study: Study) -> list[Rater]:
    return raters.of_study(study.id)


def link(address: str, kind: str, token: str) -> str:
    """The Rate page of the app at `address`, for an `INVITE`, `OPEN` or `PREVIEW` token."""
    return f"{address.rstrip('/')}/rate?{urlencode({kind: token})}"


def invite(study: Study, name: str) -> str:
    """This rater's token; a new one if they have none or it was revoked."""
    [token] = invite_all(study, [checked_name(name, "rater")]).values()
    return token


def invite_all(study: Study, names: Sequence[str]) -> dict[str, str]:
    """Tokens by name. Empty names are passed over, and a bad one stops all of them."""
    checked = [checked_name(name, "rater") for name in names if name.strip()]
    if not checked:
        raise InputError("There is no name. Give at least one.")
    return raters.invite(study.id, {name: _new_token() for name in checked})


def invite_notes(study: Study, names: Sequence[str]) -> list[str]:
    """What inviting these names will do to open-link participants. Ask before inviting."""
    found = (raters.named(study.id, checked_name(name, "rater")) for name in names if name.strip())
    return [
        f"Somebody entered “{one.name}” on the open link. They may be another person, so their "
        f"work is kept apart as “{raters.name_apart(one.name)}”."
        for one in found
        if one and one.by_open_link
    ]


def revoke(study: Study, name: str) -> None:
    """End the rater's access. Their ratings still count."""
    raters.revoke(find(study, name))


def open_link(study: Study) -> str:
    """The token of the study's open link, which is made if need be, as is a completion code."""
    found = manage.with_id(study.id)
    token = found.open_token or _new_token()
    if not found.completion_code:
        manage.change(found, completion_code=secrets.token_hex(4).upper())
    studies.set_open_token(found.id, token)
    return token


def close_link(study: Study) -> None:
    studies.set_open_token(study.id, None)


def exclude(study: Study, name: str, note: str = "", category: Category = Category.OTHER) -> None:
    """Leave the rater's ratings out of the results, and offer their items to others."""
    rater = find(study, name)
    raters.set_exclusions(rater.study_id, {rater.id: _checked(Exclusion(category, note))})


def include(study: Study, name: str) -> None:
    """Undo `exclude`."""
    rater = find(study, name)
    raters.set_exclusions(rater.study_id, {rater.id: None})


def leave_out(study: Study, name: str, filler_id: int, why: Exclusion | None) -> None:
    """Leave one rating out of the results, or with None count it again."""
    if not ratings.leave_out(find(study, name), filler_id, why and _checked(why)):
        raise InputError(f"“{name}” has not rated that filler.")


def _checked(why: Exclusion) -> Exclusion:
    """A note that is just a category's name stands for that category."""
    if why.category is Category.OTHER:
        return Exclusion.of(checked_note(why.note, "reason"))
    return Exclusion(why.category, why.note.strip() and checked_note(why.note, "reason"))


def erase(study: Study, name: str) -> list[str]:
    """Delete a participant with all that they gave, for good. Returns where their data remain."""
    remains = erasure.erase(find(study, name))
    notes = ["Exports, archives and backups that you have saved still hold their data."]
    if remains.backups:
        notes.append(f"So may these backups: {', '.join(map(str, remains.backups))}.")
    if remains.studies:
        others = listed([f"“{one}”" for one in remains.studies])
        notes.append(f"A rater of that name is also in {others}, and was not erased there.")
    if remains.in_log:
        notes.append(
            "A long read is under way, so SQLite’s log holds the data until the app stops."
        )
    if remains.in_postgres:
        notes.append("PostgreSQL keeps deleted rows on its disk until it reuses the space.")
    return notes


def preview_token(study: Study) -> str:
    """For a `PREVIEW` link, which stores nothing and works only for the lead."""
    return str(study.id)


def find(study: Study, name: str) -> Rater:
    if rater := raters.named(study.id, checked_name(name, "rater")):
        return rater
    raise InputError(
        f"The study “{study.name}” has no rater “{name}”. `clozeplaus study raters` lists them."
    )


def _new_token() -> str:
    return secrets.token_hex(16)
