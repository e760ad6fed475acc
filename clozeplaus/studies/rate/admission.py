"""Who a link admits."""

import re
import unicodedata

from clozeplaus.errors import InputError
from clozeplaus.names import checked_name
from clozeplaus.store.visit_records import Arrival, Newcomer, Participant, Visit
from clozeplaus.studies.rate.messages import Link, Press
from clozeplaus.study_rules import StudyStatus

ENROLMENTS_A_MINUTE = 1_200

_TOKEN = re.compile("[0-9a-f]{32}")
_PROLIFIC_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
# A tab that was left open enrols nobody by any other press.
_ARRIVING = ("open", "identify", "agree", "decline", "reconsider")


class DeadLinkError(InputError):
    pass


class NotOpenError(InputError):
    """Somebody new came to a study that is a draft or closed."""


class IdError(InputError):
    """Another participant id would do. With no message, none was given."""


class BusyError(InputError):
    """The same request may succeed in a moment."""


def is_token(text: str | None) -> bool:
    return bool(text and _TOKEN.fullmatch(text))


def is_placeholder(participant_id: str) -> bool:
    """Such as `{{%PROLIFIC_PID%}}`, which left unfilled would make one rater of everybody."""
    return "{" in participant_id or "}" in participant_id


def checked_id(text: str) -> str:
    if not text.strip():
        raise IdError
    if is_placeholder(text):
        raise IdError("A participant ID cannot contain { or }. Type your own ID without them.")
    try:
        name = checked_name(text, "participant")
    except InputError as error:
        raise IdError(str(error)) from error
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise IdError("A participant ID cannot contain control characters. Type it again.")
    return name


def admit(visit: Visit, link: Link, press: Press) -> Arrival | None:
    """Raise unless the link lets its visitor in. Returns what to store of their coming.

    Of a newcomer that is nothing until they consent, where the study asks for consent.
    """
    name = ""
    if link.invite is None:
        if visit.link_is_closed and not (visit.rater and visit.rater.by_open_link):
            raise DeadLinkError
        name = checked_id(link.participant)
        if visit.rater:
            _check_is_theirs(visit.rater, name, link, press)
        elif visit.newcomer:
            _check_room(visit, visit.newcomer, name, press)
            if visit.study.consent and (press.action, press.text) != ("agree", visit.study.consent):
                return None
    if press.action not in _ARRIVING or visit.link_is_closed:
        return None
    ids = (link.prolific_study, link.prolific_session)
    study_id, session_id = (one if _PROLIFIC_ID.fullmatch(one) else "" for one in ids)
    open_token = link.open if link.invite is None else None
    return Arrival(name, open_token, link.key if link.typed else None, study_id, session_id)


def _check_is_theirs(rater: Participant, name: str, link: Link, press: Press) -> None:
    """Anybody can type any id, so a typed one opens its work only with its browser's key."""
    if not rater.by_open_link:
        raise IdError(
            f"“{name}” cannot rate through this link. Use your personal link, or ask the "
            "study’s lead for one."
        )
    is_theirs = not link.typed if rater.key is None else bool(link.key) and rater.key == link.key
    if not is_theirs or press.action == "identify":
        raise IdError(
            f"The ID “{name}” is already in use. If that was you, go back to the browser or the "
            "page’s address that you used then, or ask the study’s lead for a personal link. If "
            "not, type another ID."
        )


def _check_room(visit: Visit, newcomer: Newcomer, name: str, press: Press) -> None:
    if newcomer.erased or not (press.action in _ARRIVING or visit.study.consent):
        raise InputError(f"The study has no record of “{name}” any more, and takes no new one.")
    if visit.study.status is not StudyStatus.OPEN:
        raise NotOpenError
    if newcomer.enrolled >= visit.study.max_participants:
        raise InputError("The study has all the participants that it takes.")
    if newcomer.enrolled_this_minute >= ENROLMENTS_A_MINUTE:
        raise BusyError("Many people are joining just now. You will be let in within a minute.")
