"""What a press means, decided from the rater's state with no database."""

from difflib import SequenceMatcher

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_FILLER_LENGTH, check_text
from clozeplaus.names import checked_note, name_key
from clozeplaus.store.records import AssignmentState
from clozeplaus.store.visit_records import WORD, AssignedItem, Changes, Rating, Visit
from clozeplaus.studies.rate.messages import Press, Status

_CORRECTED = "The study’s lead has just corrected that item."
_SLIP = 0.6  # a word that is so alike to another can be a slip for it


def decide(visit: Visit, press: Press) -> tuple[Changes, Status]:
    """A press that is refused changes nothing, except that its comment is kept."""
    kept = Changes(shown_total=press.total)
    try:
        if press.comment.strip() or press.action == "flag":
            comment = checked_note(press.comment, "comment")
            _pressed_item(visit, press)
            kept.flag = press.filler, comment
        changes = Changes(**vars(kept))
        return changes, _decide(visit, press, changes)
    except InputError as error:
        if isinstance(error, _NotReplacedError):
            kept.back_to = press.item, press.filler
        return kept, Status("problem", f"Not saved. {error}")


class _NotReplacedError(InputError):
    """The stored answer stays, and is shown."""


def _decide(visit: Visit, press: Press, changes: Changes) -> Status:
    """Fills in `changes`."""
    item = visit.item
    match press.action:
        case "rate":
            return _rate(visit, press, changes)
        case "word":
            return _give_word(visit, press, changes)
        case "skip":
            _refuse_if_stopped(visit)
            changes.skip = _pressed_item(visit, press).state is AssignmentState.OPEN
            return Status("", "Item skipped, comment saved" if changes.flag else "Item skipped")
        case "unskip":
            _refuse_if_stopped(visit)
            changes.unskip = True
        case "agree" | "decline":
            _answer_consent(visit, press, changes)
        case "answer":
            _refuse_if_stopped(visit)
            changes.answers = _checked_answers(visit, press.answers)
        case "practised":
            _refuse_if_stopped(visit)
            changes.practised = press.step == visit.practice_step
        case "back":
            changes.back_to = _step_before(visit, press)
        case "show" | "flag" if item and item.is_held:
            step = press.filler if press.action == "flag" else press.next
            changes.back_to = (item.id, step) if step in item.answered else None
    return Status("saved", "✓ Comment saved") if changes.flag else Status()


def _rate(visit: Visit, press: Press, changes: Changes) -> Status:
    study, item = visit.study, _pressed_item(visit, press)
    if press.value is None or press.filler == WORD:
        raise InputError("No rating was chosen.")
    if press.points not in (None, str(study.scale)):
        raise InputError("The scale has just changed. Please rate again.")
    value, stored = study.scale.checked(press.value), item.given.get(press.filler)
    if value != stored or not item.is_held:  # otherwise it is a press that was sent again
        changes.retake = _must_retake(visit, item, press)
        if stored not in (press.given, value):
            raise _NotReplacedError(f"You rated that filler {stored} in another window.")
        rules = study.rules_version if press.rules is None else press.rules
        changes.rating = Rating(press.filler, value, press.seconds, min(rules, study.rules_version))
    upcoming = next((one for one in item.unrated if one != press.filler), None)
    changes.moved_on = (
        upcoming is not None
        and item.state is AssignmentState.OPEN
        and not visit.obstacle
        and (press.next, press.edition, press.rules)
        == (upcoming, item.edition, study.rules_version)
    )
    also = ", and your comment" if changes.flag else ""
    return Status("saved", f"✓ Saved: {value} for “{item.fillers[press.filler]}”{also}")


def _give_word(visit: Visit, press: Press, changes: Changes) -> Status:
    """`press.given` is set where the screen showed an earlier word, to be corrected."""
    item, word = _pressed_item(visit, press), " ".join(press.text.split())
    if not word:
        raise InputError("Type a word or a short phrase for the blank.")
    check_text("word", word, MAX_FILLER_LENGTH)
    changes.retake = _must_retake(visit, item, press)
    if item.word is None:
        if item.given or not visit.study.own_word:
            raise InputError("This item no longer asks for a word of your own.")
    elif word != item.word:
        if press.given is None:
            raise InputError(f"You typed “{item.word}” in another window.")
        _refuse_if_copied(item, item.word, word)
    changes.word = None if word == item.word else word
    return Status("saved", f"✓ Saved your word “{word}”")


def _refuse_if_copied(item: AssignedItem, first: str, corrected: str) -> None:
    """The word is to be what the rater thought of before they saw any filler."""
    seen = {name_key(item.fillers[one]) for one in [*item.given, *item.unrated[:1]]}
    alike = SequenceMatcher(None, name_key(first), name_key(corrected)).ratio()
    if name_key(corrected) in seen and alike < _SLIP:
        raise _NotReplacedError("You have since been shown that word. Correct only a slip.")


def _answer_consent(visit: Visit, press: Press, changes: Changes) -> None:
    """Consent that was given stays as it is. Of a newcomer who declines, only that is counted."""
    agrees, rater = press.action == "agree", visit.rater
    if not visit.study.consent or (rater and rater.consented):
        return
    if agrees and press.text != visit.study.consent:
        raise InputError("The text has just changed. Please read it again.")
    changes.consented = agrees
    if rater is None:
        changes.refusals = (not agrees) - (press.declined and visit.study.refusals > 0)


def _checked_answers(visit: Visit, given: dict[str, str]) -> dict[str, str]:
    """An answer that is stored already stays."""
    answers = {}
    for question in visit.questions:
        if question.name in given:
            answer = given[question.name]
            if answer and question.options and answer not in question.options:
                raise InputError("The questions have just changed. Please answer them again.")
            check_text("answer", answer, MAX_FILLER_LENGTH)
            answers[question.name] = answer if question.options else " ".join(answer.split())
    return answers


def _step_before(visit: Visit, press: Press) -> tuple[int, int | None] | None:
    """Before the first answer of all there is that answer itself."""
    item, finished = visit.item, visit.finished
    if item and item.is_held:
        answered = item.answered
        on_answer = press.filler in answered
        if earlier := answered[: answered.index(press.filler)] if on_answer else answered:
            return item.id, earlier[-1]
        if item.id in finished:
            finished = finished[: finished.index(item.id)]
        if on_answer and not finished:
            return item.id, press.filler
    return (finished[-1], None) if finished else None


def _pressed_item(visit: Visit, press: Press) -> AssignedItem:
    item = visit.item
    if item is None or press.filler not in (WORD, *item.fillers):
        # A correction that has an item rated again moves the work on it to a copy.
        raise InputError("That item is not among yours, or the study’s lead has just corrected it.")
    return item


def _must_retake(visit: Visit, item: AssignedItem, press: Press) -> bool:
    """Raise unless the item is the rater's, or can be again, and reads as they saw it."""
    _refuse_if_stopped(visit)
    if item.replaced:
        raise InputError(_CORRECTED)
    if item.retired:
        raise InputError("The study’s lead has taken that item out of the study.")
    if press.edition != item.edition:
        raise InputError(f"{_CORRECTED} Please read it again.")
    if item.state is AssignmentState.SKIPPED:
        raise InputError("You skipped that item in another window.")
    if item.state is AssignmentState.LAPSED and not visit.can_retake:
        raise InputError("That item has gone back to the other raters.")
    return item.state is AssignmentState.LAPSED


def _refuse_if_stopped(visit: Visit) -> None:
    if obstacle := visit.obstacle:
        raise InputError(obstacle)
