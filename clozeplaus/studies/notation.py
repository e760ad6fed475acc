"""A study's rules as they are typed, on the page and in commands."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store.records import Question, StudyRules


def typed(of: StudyRules) -> dict[str, Any]:
    """The fields of `StudyRules` and `labels`, as texts, numbers and flags."""
    questions = (" | ".join([f"{q.name}: {q.text}", *q.options]) for q in of.participant_questions)
    return {field.name: getattr(of, field.name) for field in fields(StudyRules)} | {
        "scale": f"{of.scale.low}-{of.scale.high}",
        "labels": " | ".join(of.scale.labels),
        "participant_questions": "\n".join(questions),
    }


def rules(old: StudyRules, given: Mapping[str, Any]) -> dict[str, Any]:
    """Some of what `typed` gives, as changes to `old` for `manage.change`. A cap of 0 is none."""
    changes = dict(given)
    if "scale" in given or "labels" in given:
        changes["scale"] = _scale(old.scale, given.get("scale"), changes.pop("labels", None))
    if "participant_questions" in given:
        changes["participant_questions"] = _questions(given["participant_questions"].splitlines())
    if "cap" in given:
        changes["cap"] = given["cap"] or None
    return changes


def _scale(old: RatingScale, points: str | None, labels: str | None) -> RatingScale:
    """`old` with the range and labels that are given. Labels are separated by | or by commas.

    If only the number of points changes, the labels of the ends stay.
    """
    new = RatingScale.parse(points) if points is not None else old
    if labels is None:
        fits = len(new.points) == len(old.points)
        words = old.labels if fits else old.labels[:1] + old.labels[-1:]
    else:
        words = tuple(one.strip() for one in labels.split("|" if "|" in labels else ","))
    return RatingScale(new.low, new.high, words if any(words) else ())


def _questions(lines: Iterable[str]) -> tuple[Question, ...]:
    """From lines such as `age: How old are you? | under 30 | 30 or more`."""
    found = []
    for line in filter(str.strip, lines):
        name, colon, rest = line.partition(":")
        if not colon or "|" in name:
            raise InputError(
                f"The question “{line.strip()}” has no name for its column. Put one before a "
                "colon, as in “language: What is your first language?”."
            )
        text, *options = rest.split("|")
        found.append(Question(name.strip(), text.strip(), tuple(map(str.strip, options))))
    return tuple(found)
