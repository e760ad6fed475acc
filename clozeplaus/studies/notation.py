"""How a scale's labels and the lead's questions are typed, on the page and in commands."""

from collections.abc import Iterable

from clozeplaus.errors import InputError
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store.records import Question


def scale(old: RatingScale, points: str | None, labels: str | None) -> RatingScale:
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


def labels_text(of: RatingScale) -> str:
    return " | ".join(of.labels)


def questions(lines: Iterable[str]) -> tuple[Question, ...]:
    """From lines such as `age: How old are you? | under 30 | 30 or more`. Empty ones are passed."""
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


def questions_text(asked: Iterable[Question]) -> str:
    return "\n".join(" | ".join([f"{one.name}: {one.text}", *one.options]) for one in asked)
