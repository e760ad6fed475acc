"""From the values that models read to each filler's scores, ranks and ensemble verdict."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from clozeplaus.items import Item, Verdict
from clozeplaus.models import fitted, headless
from clozeplaus.models.contract import Values
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.learnt import Learnt
from clozeplaus.models.stack import Stack
from clozeplaus.models.table import Model
from clozeplaus.results import ENSEMBLE, FillerResult, ModelScore, RatingTask, VerdictRule


@dataclass(frozen=True)
class Headless:
    model: Model

    @property
    def version(self) -> str:
        return headless.version(self.model)


Member = Fitted | Headless


def load_members(
    names: Sequence[str], task: RatingTask | None
) -> tuple[list[Member], dict[str, str]]:
    """The models that can be asked, in order, and for each of the others why it cannot."""
    named = {name: Headless(model) for name in names if (model := headless.model(name, task))}
    loaded, failures = fitted.load_each(name for name in names if name not in named)
    both: dict[str, Member] = {**loaded, **named}
    return [both[name] for name in names if name in both], failures


def versions(members: Sequence[Member]) -> dict[str, str]:
    """The ensemble's covers its members and their shares. It is absent if none has a head."""
    own = {one.model.name: one.version for one in members}
    if not (headed := _with_heads(members)):
        return own
    blend = sorted((name, own[name], f"{share:.2f}") for name, share in shares(headed).items())
    return {ENSEMBLE: hashlib.sha256(repr(blend).encode()).hexdigest()[:12]} | own


def shares(models: dict[str, Fitted]) -> dict[str, float]:
    """Of those that the ensemble can blend, which were calibrated on the first one's items."""
    return _stack(models).weights if models else {}


def _with_heads(members: Sequence[Member]) -> dict[str, Fitted]:
    return {one.model.name: one for one in members if isinstance(one, Fitted)}


@dataclass(frozen=True)
class _Column:
    """One model on every filler. A higher `merit` is a better rank."""

    raw: list[float]
    scores: list[float] | None
    merit: list[float]

    def part(self, rows: range) -> list[ModelScore]:
        merits = self.merit[rows.start : rows.stop]
        return [self._one(row, 1 + sum(one > self.merit[row] for one in merits)) for row in rows]

    def _one(self, row: int, rank: int) -> ModelScore:
        if not math.isfinite(self.raw[row]):
            return ModelScore(None, None, None)
        if self.scores is None:
            return ModelScore(self.raw[row], None, None, rank)
        return ModelScore(self.raw[row], self.scores[row], Verdict.of(self.scores[row]), rank)


class Answers:
    """What `members` make of their `values`, which have a row for every filler of every item.

    Given those items as `out_of_fold`, a model that learnt from one scores it as if it had not.
    """

    def __init__(
        self,
        members: Sequence[Member],
        values: Mapping[str, Values],
        rule: VerdictRule,
        out_of_fold: Sequence[Item] = (),
    ) -> None:
        headed = _with_heads(members)
        self.versions = versions(members)
        self.lower_is_better = tuple(filter(headless.lower_is_better, self.versions))
        self.weights: dict[str, float] = {}
        self._columns: dict[str, _Column] = {}
        self._probabilities: list[list[float]] = []
        if headed:
            self._blend(headed, values, rule)
        for name in (one.model.name for one in members):
            if name in headed:
                head = headed[name].head
                if out_of_fold and isinstance(head, Learnt):
                    predicted = head.predict_out_of_fold(values[name], rule, out_of_fold)
                else:
                    predicted = head.predict(values[name], rule)
                raw, scores = (one.tolist() for one in predicted)
                self._columns[name] = _Column(raw, scores, scores)
            else:
                merit = values[name][:, 0] * (-1 if name in self.lower_is_better else 1)
                self._columns[name] = _Column(values[name][:, 0].tolist(), None, merit.tolist())
        self.notes = tuple(
            f"{name} is not in the ensemble: it was calibrated on other items than the first model."
            for name in headed
            if name not in self.weights
        )

    def by_item(self, items: Sequence[Item]) -> Iterator[tuple[FillerResult, ...]]:
        for item, end in zip(items, accumulate(len(one.fillers) for one in items), strict=True):
            rows = range(end - len(item.fillers), end)
            parts = {name: column.part(rows) for name, column in self._columns.items()}
            yield tuple(
                self._filler(text, row, {name: part[at] for name, part in parts.items()})
                for at, (text, row) in enumerate(zip(item.fillers, rows, strict=True))
            )

    def _filler(self, text: str, row: int, models: dict[str, ModelScore]) -> FillerResult:
        if ENSEMBLE not in models:
            return FillerResult(text, None, None, {}, models)
        own, probabilities = models[ENSEMBLE], zip(Verdict, self._probabilities[row], strict=True)
        return FillerResult(text, own.score, own.verdict, dict(probabilities), models)

    def _blend(
        self, headed: dict[str, Fitted], values: Mapping[str, Values], rule: VerdictRule
    ) -> None:
        stack = _stack(headed)
        # Held-out scores, which the stack is fitted on, follow the balanced rule.
        balanced = {
            name: headed[name].head.predict(values[name], VerdictRule.BALANCED)[1]
            for name in stack.weights
        }
        raw, scores = (one.tolist() for one in stack.predict(balanced, rule))
        if len(sharing := [name for name, share in stack.weights.items() if share]) == 1:
            # Nothing is blended, so a second calibration would only contradict the model.
            scores = headed[sharing[0]].head.predict(values[sharing[0]], rule)[1].tolist()
        # Ranked by the blend, since scores stop at 1 and 5.
        self._columns[ENSEMBLE] = _Column(raw, scores, raw)
        self._probabilities = stack.probabilities(balanced).tolist()
        self.weights = stack.weights


_stacks: dict[tuple[tuple[str, str], ...], Stack] = {}


def _stack(models: dict[str, Fitted]) -> Stack:
    key = tuple((name, one.version) for name, one in models.items())
    if key not in _stacks:
        _stacks[key] = Stack.fit({name: one.held_out for name, one in models.items()})
    return _stacks[key]
