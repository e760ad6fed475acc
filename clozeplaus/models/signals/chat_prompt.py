"""What a chat model is asked about one filler, and how its answer is read."""

import re

from clozeplaus.items import Item
from clozeplaus.rating_scale import RatingScale, default_guidelines
from clozeplaus.results import RatingTask

_THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
_NUMBER = r"-?\d+(?:\.\d+)?"


def prompt(task: RatingTask, item: Item, filler: str) -> str:
    """One message, since some chat templates have no system role. Raters also see one filler."""
    scale = RatingScale(task.low, task.high)
    labels = task.labels or tuple(zip(scale.points, scale.point_labels, strict=True))
    # In one line: a small model copies a list of labels in place of answering.
    named = ", ".join(f"{value} is “{label}”" for value, label in labels if label)
    request = f"Answer with one number from {task.low} to {task.high}" + (named and f" ({named})")
    parts = {
        "Title": item.title,
        "Section": item.section,
        "Text before": item.previous,
        "Sentence": item.filled(f"**{filler}**"),
        "Text after": item.following,
    }
    paragraphs = [
        task.guidelines or default_guidelines(scale),
        "\n".join(f"{name}: {text}" for name, text in parts.items() if text),
        f"{task.question.replace('{filler}', filler)} {request} and nothing else.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def read_rating(answer: str, low: int, high: int) -> float | None:
    """The rating that the answer states. None if it states none, several or one off the scale."""
    text = without_thinking(answer).replace("*", "").strip()
    text = re.sub(rf"\b{low}\s*(?:-|–|to|and)\s*{high}\b", "", text)
    text = re.sub(rf"\s*(?:/|out of)\s*{high}\b", "", text)
    first_line = text.partition("\n")[0]
    stated = (
        # A number that stands alone, or is called the rating. Any other may be quoted text.
        re.findall(rf"^\W*?({_NUMBER})\s*(?:[.,]?$|[=:(]|[-–—.,]\s+[^\d\s])", text, re.MULTILINE)
        if re.match(rf"\W*?{_NUMBER}", first_line)
        else re.findall(
            rf"\b(?:rating|rate|score|answer|give|say)\b[^\d\n.]{{0,30}}?({_NUMBER})"
            r"(?!\.?\d|\s*(?:-|–|/|or|to|out of)\s*\d| (?!because|as|since|for|on)[a-z])",
            text,
            re.IGNORECASE,
        )
    )
    values = set(map(float, stated))
    return next((one for one in values if low <= one <= high), None) if len(values) == 1 else None


def without_thinking(answer: str) -> str:
    return _THINKING.sub("", answer).strip()
