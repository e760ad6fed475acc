"""One press, in one transaction: check the link, carry it out, and choose the next screen."""

import re
from dataclasses import replace

from clozeplaus.errors import InputError
from clozeplaus.store import participants, practice
from clozeplaus.store.db.database import writing
from clozeplaus.store.rater_records import Turn
from clozeplaus.store.records import StudyStatus
from clozeplaus.store.turns import Turns
from clozeplaus.studies import admission
from clozeplaus.studies.rating_card import endings, presses, screens
from clozeplaus.studies.rating_card.messages import Link, Press, Reply, Screen, Status

_PROLIFIC_ID = re.compile(r"[\w-]{1,100}", re.ASCII)


def reply_to(link: Link, press: Press) -> Reply:
    """Committed on return. After a `StoreError` or a `BusyError`, send the same press again."""
    with writing() as connection:
        try:
            turns = _admit(connection, link, arriving=press.action == "open")
        except admission.BusyError:
            raise
        except InputError as error:
            lost = press.action in ("rate", "word", "flag")
            status = Status("problem", "Not saved.") if lost else Status()
            return Reply(status, endings.not_admitted(error))
        status, earlier = presses.carry_out(turns, press)
        turn = earlier or turns.reserved()
        if (
            turn
            and status.kind == "saved"
            and (turn.filler_id, turn.edition) == (press.next, press.edition)
        ):
            return Reply(status, None)
        screen = _turn(turns, turn, press) if turn else _between_items(turns, press)
        return Reply(status, screen | {"study": turns.study.name, "rater": turns.rater.name})


def _admit(connection: participants.Transaction, link: Link, *, arriving: bool) -> Turns:
    if link.invite is not None:
        study, rater = admission.by_invite(connection, link.invite)
    else:
        # Only on arriving, or a tab that was left open would enrol an erased participant again.
        study, rater = admission.by_open_link(
            connection, link.open or "", link.participant, enrol=arriving
        )
    if arriving:
        ids = (link.prolific_study, link.prolific_session)
        usable = [one if _PROLIFIC_ID.fullmatch(one) else "" for one in ids]
        participants.keep_prolific_ids(connection, rater.id, *usable)
    return Turns(connection, study, rater)


def _between_items(turns: Turns, press: Press) -> Screen:
    study, rater = turns.study, turns.rater
    if rater.excluded:
        return endings.excluded()
    if study.status is not StudyStatus.OPEN:
        return _ending(turns)
    if study.consent and not rater.consented:
        asked = rater.consented is None or press.action in ("reconsider", "agree")
        return screens.consent(study) if asked else endings.declined()
    if screen := _questions(turns) or _practice(turns):
        return screen
    turn = turns.reserve()
    return _turn(turns, turn, press) if turn else _ending(turns)


def _questions(turns: Turns) -> Screen | None:
    if not (questions := turns.study.participant_questions):
        return None
    answered = participants.answered(turns.connection, turns.rater.id)
    unanswered = [question for question in questions if question.name not in answered]
    return screens.questions(unanswered) if unanswered else None


def _practice(turns: Turns) -> Screen | None:
    """Practice that is added later is not put to those who have begun."""
    if turns.has_rated():
        return None
    items, step = practice.read(turns.connection, turns.study.id), turns.rater.practice_done
    return screens.practice(turns.study, items, step) if step < len(items) else None


def _turn(turns: Turns, turn: Turn, press: Press) -> Screen:
    can_go_back = turns.filler_before(None if turn.given is None else turn.filler_id) is not None
    screen = screens.turn(turns.study, turn, can_go_back=can_go_back)
    return screen | screens.progress(turns.standing(press.total))


def _ending(turns: Turns) -> Screen:
    study, standing = turns.study, turns.standing()
    earned = turns.rater.completed_at is not None
    if (
        not earned
        and study.status is not StudyStatus.DRAFT
        and standing.done >= endings.items_needed(study, standing)
    ):
        participants.set_completed(turns.connection, turns.rater)
        earned = True
    screen = endings.after_work(study, standing, earned=earned)
    if study.status is not StudyStatus.OPEN:
        return screen
    if turns.filler_before(None):
        screen["actions"].append("back")
    return screen | screens.progress(replace(standing, left=0))
