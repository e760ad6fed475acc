"""The words that raters typed for a blank, beside the language model's alternatives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from clozeplaus import scoring
from clozeplaus.errors import ModelError
from clozeplaus.items import Item
from clozeplaus.progress import Progress, silent
from clozeplaus.report import selection
from clozeplaus.report.figures import Report
from clozeplaus.results import Alternative
from clozeplaus.studies.own_words import spelling

NO_ALTERNATIVES = "The language model gave no alternatives."


@dataclass(frozen=True)
class Word:
    """`people` is the cloze probability. `model` is None unless it is among the alternatives."""

    text: str
    raters: int
    people: float
    model: float | None
    is_filler: bool


@dataclass(frozen=True)
class Cloze:
    """`typed` counts the raters by word. `alternatives` is empty until the model has been asked."""

    item_id: int
    item: Item
    typed: Mapping[str, int]
    alternatives: tuple[Alternative, ...] = ()

    @property
    def answers(self) -> int:
        return sum(self.typed.values())

    def words(self) -> list[Word]:
        """People's words, the commonest first, and then the model's that nobody typed."""
        model: dict[str, float] = {}
        for one in self.alternatives:
            model[spelling(one.text)] = model.get(spelling(one.text), 0) + one.probability
        fillers = set(map(spelling, self.item.fillers))
        counts = {**dict.fromkeys(model, 0), **self.typed}
        return [
            Word(text, counts[text], counts[text] / self.answers, model.get(text), text in fillers)
            for text in sorted(counts, key=lambda text: (-counts[text], -model.get(text, 0), text))
        ]


@dataclass(frozen=True)
class OwnWords:
    """A report's items with typed words. `problem` says why they lack alternatives, if they do."""

    items: list[Cloze]
    problem: str = ""

    @classmethod
    def of(cls, report: Report, ask_model: bool, progress: Progress) -> "OwnWords":
        found = of_report(report)
        try:
            return cls(with_alternatives(found, progress) if ask_model else found)
        except ModelError as error:
            return cls(found, f"{NO_ALTERNATIVES} {error}")


def of_report(report: Report) -> list[Cloze]:
    """For each item with a word from a rater who counts and passes the filters."""
    rows = selection.of_raters(report.data, report.filters, report.data.own_words)
    rows = rows[~rows["excluded"] & rows["item_id"].isin(report.item_ids)]
    typed: dict[int, dict[str, int]] = {}
    for item_id, word, count in rows[["item_id", "word"]].value_counts().reset_index().to_numpy():
        typed.setdefault(item_id, {})[word] = count
    return [Cloze(item_id, report.items[item_id], typed[item_id]) for item_id in sorted(typed)]


def with_alternatives(found: Sequence[Cloze], progress: Progress = silent) -> list[Cloze]:
    """Runs the language model, and raises a ModelError if it cannot answer."""
    asked = scoring.alternatives([one.item for one in found], progress) if found else []
    return [replace(one, alternatives=own) for one, own in zip(found, asked, strict=True)]
