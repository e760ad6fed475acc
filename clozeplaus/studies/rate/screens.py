"""What a rater's card shows. No screen holds anything that could sway a rating."""

from collections.abc import Sequence

from clozeplaus.errors import InputError
from clozeplaus.items import BLANK, MAX_FILLER_LENGTH, TEXT_FIELDS
from clozeplaus.names import MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from clozeplaus.phrases import counted
from clozeplaus.store.assignment.queue import Standing
from clozeplaus.store.records import PracticeItem, Study
from clozeplaus.store.visit_records import WORD, AssignedItem, Place, Visit
from clozeplaus.studies.rate.admission import IdError, NotOpenError
from clozeplaus.studies.rate.messages import Press, Screen
from clozeplaus.study_rules import Question, StudyStatus

_RETURN = "If you came from Prolific or a similar site, return the task there."
_TELL = (
    "If you came from Prolific or a similar site and have done some of the work, send the "
    "researcher a message with your ID before you return the task."
)


def after(press: Press, visit: Visit, place: Place) -> Screen:
    study, rater = visit.study, visit.rater
    if place.item and place.standing:
        screen = of_item(study, place.item, place.step, place.standing.done > 0)
        return screen | _progress_on(place.item, visit, place.standing)
    if rater and rater.excluded:
        return _excluded()
    if place.standing and visit.is_over:
        code = _completion(study) if place.has_code else {}
        return _not_open(study, place.standing.done, has_code=place.has_code) | code
    if place.standing:
        return at_the_end(study, place.standing, has_code=place.has_code)
    if visit.obstacle:
        refused = rater.consented is False if rater else press.declined or press.action == "decline"
        can_answer = bool(study.consent) and not visit.is_over
        asks = can_answer and (not refused or press.action in ("reconsider", "agree"))
        return consent(study) if asks else declined(can_reconsider=can_answer)
    if visit.questions:
        return questions(visit.questions)
    return practice(study, visit.practice, visit.practice_step or 0)


def not_admitted(error: InputError, study: Study, *, can_type: bool) -> Screen:
    if isinstance(error, NotOpenError):
        return _not_open(study)
    if isinstance(error, IdError) and can_type:
        return {
            "kind": "identify",
            "headline": "Welcome",
            "advice": "Type the ID that you were given, or a name of your choice.",
            "longest_text": MAX_NAME_LENGTH,
            "actions": [],
        }
    return _ending("You cannot rate in this study", str(error), _TELL)


def dead_link() -> Screen:
    return _ending(
        "This link does not work",
        "The study’s lead may have closed it, or part of it may be missing. Ask them for a new "
        "one. Ratings that were shown as saved did reach the study.",
        _TELL,
    )


def consent(study: Study) -> Screen:
    return {
        "kind": "consent",
        "headline": "Welcome",
        "advice": study.consent,
        "actions": ["agree", "decline"],
    }


def declined(*, can_reconsider: bool = True) -> Screen:
    screen = _ending(
        "You chose not to take part",
        "Nothing more is needed, and you can close this page.",
        _RETURN,
        actions=("reconsider",) if can_reconsider else (),
    )
    return screen | {"declined": True}


def questions(asked: Sequence[Question]) -> Screen:
    return {
        "kind": "questions",
        "headline": "About you",
        "advice": "You may leave any question unanswered.",
        "questions": [vars(question) for question in asked],
        "longest_text": MAX_FILLER_LENGTH,
        "actions": ["answer"],
    }


def practice(study: Study, items: Sequence[PracticeItem], step: int) -> Screen:
    one = items[step]
    (filler,) = one.item.fillers
    return {
        "kind": "practice",
        **_passage(study, {name: getattr(one.item, name) for name in TEXT_FIELDS}),
        **_scale(study),
        "step": step,
        "count": f"Practice {step + 1} of {len(items)}",
        "fillers": [_filler(study, 0, filler)],
        "expected": one.expected,
        "explanation": one.explanation,
        "actions": [],
    }


def of_item(study: Study, item: AssignedItem, step: int, has_earlier_items: bool) -> Screen:
    """One step of an item. An unrated filler comes with the other unrated ones, to follow it."""
    answered = item.answered
    goes_back = step in answered
    has_earlier = has_earlier_items or answered[:1] not in ([], [step])
    screen = {
        **_passage(study, item.texts),
        "item": item.id,
        "edition": item.edition,
        "rules": study.rules_version,
        "answers": [_answer(item, one) for one in answered],
        "steps": len(item.fillers) + study.own_word,
        "longest_text": MAX_FILLER_LENGTH,
        "longest_comment": MAX_NOTE_LENGTH,
        "actions": [
            *(["back"] if has_earlier else []),
            "resume" if goes_back else "skip",
            "comment",
        ],
    }
    if step == WORD:
        question = (
            "Correct a slip in your word" if goes_back else "What would you write in the blank?"
        )
        given = WORD if goes_back else None
        return screen | {"kind": "word", "question": question, "word": item.word, "given": given}
    if goes_back:
        text = item.fillers[step]
        question = f"You rated “{text}” {item.given[step]}. Change it?"
        fillers = [{"id": step, "text": text, "question": question}]
        place = [one for one in answered if one != WORD].index(step) + 1
    else:
        fillers = [_filler(study, one, item.fillers[one]) for one in item.unrated]
        place = len(item.given) + 1
    return screen | {
        "kind": "rate",
        **_scale(study),
        "fillers": fillers,
        "given": item.given.get(step),
        "place": place,
        "size": len(item.fillers),
    }


def progress(standing: Standing) -> Screen:
    total = standing.total
    if not total:
        return {}
    skipped = f", {standing.skipped:,} skipped" if standing.skipped else ""
    return {
        "count": f"{standing.done:,} of {counted(total, 'item')} done{skipped}",
        "done": standing.done,
        "left": standing.left,
        "total": total,
    }


def at_the_end(study: Study, standing: Standing, *, has_code: bool) -> Screen:
    """For a rater of an open study who has no item left: what happened, and what to do now."""
    facts = f"You finished {counted(standing.done, 'item')} and skipped {standing.skipped:,}."
    if standing.returnable and has_code:
        advice = "Your ratings are saved. You can stop here, or return to the skipped items."
        screen = _ending("That was the last item. Thank you!", facts, advice, actions=("unskip",))
    elif standing.returnable:
        more = f"Finish {standing.short_of_code(study):,} more to get the completion code."
        screen = _ending(
            "Skipped items remain",
            facts,
            more if study.completion_code or study.completion_url else "",
            "Return to the skipped items, or tell the study’s lead if you cannot rate them.",
            actions=("unskip",),
        )
    elif standing.done:
        taken = "Other raters have taken what you skipped." if standing.skipped else ""
        screen = _ending("You have finished. Thank you!", "Your ratings are saved.", taken)
    else:
        why = "No item in this study needs another rater."
        if standing.waiting:
            why = "Other raters are on the last items. Any that they leave will come free later."
        screen = _ending("There is nothing for you to rate", why, _RETURN, actions=("retry",))
    if standing.done:
        screen["actions"].append("back")
    return screen | progress(standing) | (_completion(study) if has_code else {})


def _progress_on(item: AssignedItem, visit: Visit, standing: Standing) -> Screen:
    """On a finished item the count gives that item's number, so that it never says all is done."""
    if not item.is_finished:
        return progress(standing)
    later = len(visit.finished) - visit.finished.index(item.id) if item.id in visit.finished else 1
    before = standing.done - later
    count = f"Looking back at item {before + 1:,} of {standing.total:,}"
    return {"count": count, "done": before, "total": standing.total}


def _not_open(study: Study, done: int = 0, *, has_code: bool = False) -> Screen:
    saved = f"You finished {counted(done, 'item')}, and your ratings are saved." if done else ""
    if study.status is StudyStatus.DRAFT:
        advice = "Keep this link and come back when its lead has opened it."
        return _ending("This study is not open yet", saved, advice, actions=("retry",))
    advice = "Thank you!" if has_code else _TELL if done else _RETURN
    closed = "This study" if study.status is StudyStatus.CLOSED else "This link"
    return _ending(f"{closed} has closed", "It takes no more ratings.", saved, advice)


def _excluded() -> Screen:
    return _ending(
        "Your part in this study has ended",
        "The study’s lead has stopped it, and your ratings will not be used. Write to them if you "
        "have questions, also about payment.",
    )


def _ending(headline: str, *sentences: str, actions: tuple[str, ...] = ()) -> Screen:
    advice = " ".join(filter(None, sentences))
    return {"kind": "ending", "headline": headline, "advice": advice, "actions": list(actions)}


def _completion(study: Study) -> Screen:
    return {"code": study.completion_code, "url": study.completion_url}


def _passage(study: Study, texts: dict[str, str]) -> Screen:
    before, _, rest = texts["sentence"].partition(BLANK)
    shown = {name: texts[name] for name in ("title", "section", "previous", "following")}
    return shown | {"before": before, "after": rest, "guidelines": study.guidelines}


def _scale(study: Study) -> Screen:
    scale = study.scale
    return {"scale": list(zip(scale.points, scale.point_labels, strict=True)), "points": str(scale)}


def _filler(study: Study, filler_id: int, text: str) -> Screen:
    return {"id": filler_id, "text": text, "question": study.question_about(text)}


def _answer(item: AssignedItem, step: int) -> Screen:
    if step == WORD:
        return {"id": WORD, "text": item.word}
    return {"id": step, "text": item.fillers[step], "value": item.given[step]}
