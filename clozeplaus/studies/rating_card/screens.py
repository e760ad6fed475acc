"""The screens that come before a rater's ending. They hold nothing that could sway a rating."""

from collections.abc import Sequence

from clozeplaus.items import BLANK, MAX_FILLER_LENGTH, Item
from clozeplaus.store.rater_records import Standing, Turn
from clozeplaus.store.records import PracticeItem, Question, Study
from clozeplaus.studies.rating_card.messages import Screen
from clozeplaus.studies.validation import MAX_NOTE_LENGTH


def consent(study: Study) -> Screen:
    return {
        "kind": "consent",
        "headline": "Welcome",
        "advice": study.consent,
        "actions": ["agree", "decline"],
    }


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
        **_passage(study, one.item),
        **_scale(study),
        "step": step,
        "count": f"Practice {step + 1} of {len(items)}",
        "fillers": [_filler(study, 0, filler)],
        "expected": one.expected,
        "explanation": one.explanation,
        "actions": [],
    }


def turn(study: Study, shown: Turn, *, can_go_back: bool) -> Screen:
    """A filler to rate, with the item's unrated ones to follow; or the blank for an own word."""
    back = ["back"] if can_go_back else []
    screen = {**_passage(study, shown.item), "item": shown.item_id, "edition": shown.edition}
    if shown.needs_word:
        return screen | {
            "kind": "word",
            "question": "What would you write in the blank?",
            "longest_text": MAX_FILLER_LENGTH,
            "actions": [*back, "skip"],
        }
    first = _filler(study, shown.filler_id, shown.filler)
    if shown.given is None:
        fillers, onward = [first, *(_filler(study, *one) for one in shown.others)], "skip"
    else:
        question = f"You rated “{shown.filler}” {shown.given}. Change it?"
        fillers, onward = [first | {"question": question}], "resume"
    size = len(shown.item.fillers)
    return screen | {
        "kind": "rate",
        **_scale(study),
        "fillers": fillers,
        "given": shown.given,
        "place": size - len(shown.others) if shown.given is None else shown.place,
        "size": size,
        "longest_text": MAX_NOTE_LENGTH,
        "actions": [*back, onward, "comment"],
    }


def progress(standing: Standing) -> Screen:
    total = standing.total
    if not total:
        return {}
    skipped = f", {standing.skipped:,} skipped" if standing.skipped else ""
    return {
        "count": f"{standing.done:,} of {counted(total)} done{skipped}",
        "done": standing.done,
        "total": total,
    }


def counted(items: int) -> str:
    return f"{items:,} {'item' if items == 1 else 'items'}"


def _passage(study: Study, item: Item) -> Screen:
    before, _, after = item.sentence.partition(BLANK)
    return {
        "title": item.title,
        "section": item.section,
        "previous": item.previous,
        "before": before,
        "after": after,
        "following": item.following,
        "guidelines": study.guidelines,
    }


def _scale(study: Study) -> Screen:
    return {"scale": list(zip(study.scale.points, study.scale.point_labels, strict=True))}


def _filler(study: Study, filler_id: int, text: str) -> Screen:
    return {"id": filler_id, "text": text, "question": study.question_about(text)}
