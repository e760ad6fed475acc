"""Who a link admits. The page, its route and Python all ask here."""

import re
import unicodedata

from clozeplaus.errors import InputError
from clozeplaus.store import participants, raters
from clozeplaus.store.rater_records import Participant
from clozeplaus.store.records import Study, StudyStatus
from clozeplaus.studies.validation import checked_name

ENROLMENTS_A_MINUTE = 300

_TOKEN = re.compile("[0-9a-f]{32}")
_PLACEHOLDER = re.compile(r"[{}]")


class DeadLinkError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This link does not work, or no longer does. Ask the study’s lead for a new one."
        )


class NotOpenError(InputError):
    """Somebody new came to a study that is a draft or closed."""

    def __init__(self, study: Study) -> None:
        super().__init__("The study is not open. Ask its lead when it will be.")
        self.study = study


class BusyError(InputError):
    """The same request may succeed in a moment."""


def by_invite(connection: participants.Transaction, token: str) -> tuple[Study, Participant]:
    found = participants.invited(connection, token) if _TOKEN.fullmatch(token) else None
    if found is None:
        raise DeadLinkError
    return found


def open_study(connection: participants.Transaction, token: str) -> Study:
    study = participants.study_of_open_link(connection, token) if _TOKEN.fullmatch(token) else None
    if study is None:
        raise DeadLinkError
    return study


def by_open_link(
    connection: participants.Transaction, token: str, participant_id: str, *, enrol: bool
) -> tuple[Study, Participant]:
    """With `enrol`, an id that is new to the study is added to it."""
    study, name = open_study(connection, token), checked_participant_id(participant_id)
    rater = participants.named(connection, study.id, name)
    if rater is None:
        if not enrol:
            raise InputError(f"The study has no record of “{name}” any more.")
        _check_room(connection, study)
        raters.enrol(connection, study.id, name, by_open_link=True)
        rater = participants.named(connection, study.id, name)
    elif not rater.by_open_link:
        rater = participants.named(connection, study.id, raters.name_apart(name))
    if rater is None or not rater.by_open_link:
        # Otherwise anyone with the open link could act as an invited rater by typing their name.
        raise InputError(
            f"“{name}” cannot rate through this link. Use your personal link, or ask the "
            "study’s lead for one."
        )
    return study, rater


def is_placeholder(participant_id: str) -> bool:
    """Such as `{{%PROLIFIC_PID%}}`, which left unfilled would make one rater of everybody."""
    return bool(_PLACEHOLDER.search(participant_id))


def checked_participant_id(text: str) -> str:
    if not text.strip():
        raise InputError("The participant ID is empty. Type yours.")
    if is_placeholder(text):
        raise InputError("A participant ID cannot contain { or }. Type your own ID without them.")
    name = checked_name(text, "participant")
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise InputError("A participant ID cannot contain control characters. Type it again.")
    return name


def _check_room(connection: participants.Transaction, study: Study) -> None:
    if study.status is not StudyStatus.OPEN:
        raise NotOpenError(study)
    total, in_last_minute = participants.enrolled(connection, study.id)
    if total >= study.max_participants:
        raise InputError(
            "The study has all the participants that it takes. If you have been here before, use "
            "the same ID as then."
        )
    if in_last_minute >= ENROLMENTS_A_MINUTE:
        raise BusyError("Many people are joining just now. You will be let in within a minute.")
