"""Carrying out a press."""

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLER_LENGTH, check_text
from clozeplaus.store import participants, practice
from clozeplaus.store.rater_records import Turn
from clozeplaus.store.turns import AlreadyRatedError, Turns
from clozeplaus.studies.rating_card.messages import Press, Status
from clozeplaus.studies.validation import checked_note


def carry_out(turns: Turns, press: Press) -> tuple[Status, Turn | None]:
    """What to say, and the rated filler to show, if the press leads back to one."""
    try:
        if press.comment.strip() or press.action == "flag":
            turns.flag(press.filler, checked_note(press.comment, "comment"))
        return _status_after(turns, press), _earlier_turn(turns, press)
    except AlreadyRatedError as error:
        return Status("problem", f"Not saved. {error}"), turns.rated(press.filler)
    except InputError as error:
        return Status("problem", f"Not saved. {error}"), None


def checked_word(text: str) -> str:
    word = " ".join(text.split())
    if not word:
        raise InputError("Type a word or a short phrase for the blank.")
    check_text("word", word, MAX_FILLER_LENGTH)
    return word


def _status_after(turns: Turns, press: Press) -> Status:
    commented = bool(press.comment.strip())
    match press.action:
        case "rate":
            return _rate(turns, press, " and your comment" if commented else "")
        case "word":
            turns.give_word(press.item, checked_word(press.text), press.edition)
            return Status("saved", "✓ Saved your word")
        case "skip":
            turns.skip(press.item)
            return Status("", "Item skipped, comment saved" if commented else "Item skipped")
        case "unskip" if not turns.unskip():
            return Status("problem", "Other raters have taken the items that you skipped.")
        case "agree" | "decline":
            if press.action == "agree" and press.text != turns.study.consent:
                raise InputError("The text has just changed. Please read it again.")
            turns.answer_consent(press.action == "agree")
        case "answer":
            _answer(turns, press.answers)
        case "practised":
            _practised(turns, press.step)
    return Status("saved", "✓ Comment saved") if commented else Status()


def _earlier_turn(turns: Turns, press: Press) -> Turn | None:
    if press.action == "back":
        return turns.before(press.filler or None)
    return turns.rated(press.filler) if press.action == "flag" else None


def _rate(turns: Turns, press: Press, also: str) -> Status:
    scale = turns.study.scale
    if press.value is None:
        raise InputError("No rating was chosen.")
    value = scale.checked(press.value)
    turns.rate(press.filler, value, press.seconds, (press.edition, press.given))
    label = scale.point_labels[value - scale.low]
    words = f", {label[0].lower()}{label[1:]}" if label and not also else ""
    return Status("saved", f"✓ Saved: {value}{words}{also}")


def _answer(turns: Turns, given: dict[str, str]) -> None:
    turns.refuse_if_stopped()
    answers = {}
    for question in turns.study.participant_questions:
        if question.name in given:
            answer = given[question.name]
            if answer and question.options and answer not in question.options:
                raise InputError("The questions have just changed. Please answer them again.")
            check_text("answer", answer, MAX_FILLER_LENGTH)
            answers[question.name] = answer if question.options else " ".join(answer.split())
    participants.add_answers(turns.connection, turns.rater.id, answers)


def _practised(turns: Turns, step: int) -> None:
    turns.refuse_if_stopped()
    if step == turns.rater.practice_done < len(practice.read(turns.connection, turns.study.id)):
        turns.rater = participants.set_practice_done(turns.connection, turns.rater, step + 1)
