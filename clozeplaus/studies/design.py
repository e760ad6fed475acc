"""A study's rules: their defaults, and the checks on what a lead sets."""

from dataclasses import fields, replace
from typing import Any
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from clozeplaus.errors import InputError
from clozeplaus.items import MAX_TEXT_LENGTH, check_text
from clozeplaus.rating_scale import FIVE_POINTS, default_guidelines
from clozeplaus.store.keys import name_key
from clozeplaus.store.records import Question, StudyRules, StudyStatus
from clozeplaus.studies.validation import (
    MAX_NAME_LENGTH,
    MAX_NOTE_LENGTH,
    checked_name,
    checked_note,
)

MAX_NUMBER = 1_000_000
MAX_QUESTIONS = 12


DEFAULT_RULES = StudyRules(guidelines=default_guidelines(FIVE_POINTS))


def changed(rules: StudyRules, **changes: Any) -> StudyRules:
    """`rules` with these fields set and checked. Default guidelines follow the scale."""
    new = StudyRules(**_fields(rules) | changes)
    if new.guidelines.strip() == default_guidelines(rules.scale):
        new = replace(new, guidelines=default_guidelines(new.scale))
    _check_numbers(new)
    return replace(
        new,
        status=StudyStatus(new.status),
        guidelines=_text(new.guidelines, "text of the guidelines", MAX_TEXT_LENGTH),
        consent=_text(new.consent, "consent text", MAX_TEXT_LENGTH),
        question=_text(new.question, "question", MAX_NOTE_LENGTH) or DEFAULT_RULES.question,
        completion_code=_text(new.completion_code, "completion code", MAX_NAME_LENGTH),
        completion_url=_url(new.completion_url),
        participant_questions=_questions(new.participant_questions),
    )


def as_json(rules: StudyRules) -> dict[str, Any]:
    """The rules as plain values, which `from_json` reads."""
    return dict(TypeAdapter(StudyRules).dump_python(StudyRules(**_fields(rules)), mode="json"))


def from_json(values: object) -> StudyRules:
    try:
        return changed(TypeAdapter(StudyRules).validate_python(values))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"The study’s rules cannot be read: {where}: {first['msg']}.") from error


def _fields(rules: StudyRules) -> dict[str, Any]:
    return {field.name: getattr(rules, field.name) for field in fields(StudyRules)}


def _check_numbers(rules: StudyRules) -> None:
    numbers = {
        "number of raters for each item": rules.raters_per_item,
        "cap on a rater’s items": 1 if rules.cap is None else rules.cap,
        "length of a reservation in minutes": rules.reservation_minutes,
        "most participants by the open link": rules.max_participants,
    }
    for name, number in numbers.items():
        if not 1 <= number <= MAX_NUMBER:
            raise InputError(f"The {name} is {number}. Give a number from 1 to {MAX_NUMBER:,}.")
    if not 0 <= rules.required_percent <= 100:
        raise InputError(
            f"The share of work that earns the code is {rules.required_percent}%. "
            "Give a number from 0 to 100."
        )


def _text(text: str, what: str, limit: int) -> str:
    check_text(what, text, limit)
    return text.strip()


def _url(text: str) -> str:
    url = _text(text, "completion address", MAX_NOTE_LENGTH)
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and len(url.split()) == 1
    except ValueError:
        usable = False
    if url and not usable:
        raise InputError(f"“{url}” is not a web address. Give one that starts with https://.")
    return url


def _questions(questions: tuple[Question, ...]) -> tuple[Question, ...]:
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"There are {len(questions)} questions. Ask at most {MAX_QUESTIONS}.")
    found: dict[str, Question] = {}
    for one in questions:
        name = checked_name(one.name, "question")
        if name_key(name) in found:
            raise InputError(f"Two questions are named “{name}”. Rename one of them.")
        options = (_text(option, "option", MAX_NAME_LENGTH) for option in one.options)
        text = checked_note(one.text, f"text of the question “{name}”")
        found[name_key(name)] = Question(name, text, tuple(dict.fromkeys(filter(None, options))))
    return tuple(found.values())
