"""Learning from a study's ratings: a new model, what it gains, and whether more would help."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from clozeplaus.analysis import agreement
from clozeplaus.analysis.intervals import Difference
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Item
from clozeplaus.models import fitted, table
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.fitted import Fitted
from clozeplaus.models.heads import Labels
from clozeplaus.models.learnt import Correction, Learnt
from clozeplaus.models.scale import Floats
from clozeplaus.models.seen import item_hash
from clozeplaus.models.signals.reader import Reader
from clozeplaus.models.table import HeadKind, Model
from clozeplaus.phrases import counted
from clozeplaus.preparation import as_scored
from clozeplaus.progress import Progress, silent
from clozeplaus.store.records import Study
from clozeplaus.studies import data, model_choice, scoring_jobs
from clozeplaus.studies.data import StudyData

LEAST_ITEMS = 10
# A larger study is sampled: by then the curve is flat, and fitting would take minutes.
MOST_ITEMS = 1_000
FOLDS = 10
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)
_LEAST_ON_CURVE = 6
# Doubling the items must add this much to Spearman for more ratings to be worth collecting.
_WORTHWHILE = 0.005


@dataclass(frozen=True)
class Gain:
    """Spearman with people before and after, on items that were not learnt from."""

    before: float
    after: float
    difference: Difference

    @classmethod
    def of(cls, people: Floats, before: Floats, after: Floats, items: Labels) -> "Gain":
        first, second, difference = agreement.gain(people, before, after, items)
        if first.value is None or second.value is None:
            raise InputError(f"There is nothing to learn from: {difference.reason}.")
        return cls(first.value, second.value, difference)

    def __str__(self) -> str:
        change = self.difference
        said = (
            f"On {counted(change.items, 'sentence')} that it had not learnt from, Spearman with "
            f"the ratings went from {self.before:.3f} to {self.after:.3f}"
        )
        if change.low is None or change.high is None:
            return f"{said}; these are too few to tell a gain from noise."
        verdict = "a gain beyond noise" if change.low > 0 else "no gain beyond noise"
        return (
            f"{said}, a difference of {self.after - self.before:+.3f} (95% interval "
            f"{change.low:+.3f} to {change.high:+.3f}): {'a loss' if change.high < 0 else verdict}."
        )


@dataclass(frozen=True)
class Learning:
    """What `learn` made. `curve` has Spearman by the number of items learnt from, from 0 up."""

    model: str
    base: str
    items: int
    gain: Gain
    curve: dict[int, float]
    files: tuple[Path, ...]
    simulated: bool

    @property
    def answer(self) -> str:
        return ("These ratings are simulated. " if self.simulated else "") + str(self.gain)

    @property
    def outlook(self) -> str:
        """Whether more ratings would help, going by the last doubling."""
        (fewer, earlier), (more, latest) = list(self.curve.items())[-2:]
        step = f"Going from {fewer:,} to {more:,} items changed it by {latest - earlier:+.3f}"
        if latest - earlier >= _WORTHWHILE and latest > self.gain.before:
            return f"{step}, so rating more items would probably help."
        if more < 100:
            return f"{step}. These items are too few to say whether more would help."
        return f"{step}, so rating more items would probably not help much."

    def to_dict(self) -> dict[str, Any]:
        """What `clozeplaus study learn --json` prints."""
        change = self.gain.difference
        return {
            "model": self.model,
            "base": self.base,
            "before": self.gain.before,
            "after": self.gain.after,
            "difference": change.value,
            "low": change.low,
            "high": change.high,
            "items": self.items,
            "curve": [{"items": size, "spearman": value} for size, value in self.curve.items()],
            "answer": self.answer,
            "outlook": self.outlook,
            "files": list(map(str, self.files)),
            "simulated": self.simulated,
        }


def learn(study: Study, name: str, progress: Progress = silent) -> Learning:
    """Fit the line-up's tuned model to the study, save it as `name` and add it to the study."""
    snapshot = data.load(study, with_scores=False)
    _check_name(name, snapshot.study)
    rated = _rated_items(snapshot)
    if len(rated) < LEAST_ITEMS:
        raise InputError(
            f"There are too few items to learn from: {len(rated)} with ratings or gold scores, "
            f"and it takes {LEAST_ITEMS}. A clear gain usually needs about 100."
        )
    base = _tuned_model()
    [signal] = base.model.signals
    model = Model(name, (signal, replace(signal, measure="states")), HeadKind.LEARNT)
    items = list(rated.values())
    values = Reader([as_scored(one)[0] for one in items], [model], progress, cached=True).values(
        model
    )
    examples = _Examples.of(items, values)
    corrections, gain = examples.cross_validated(1.0)
    curve = {0: gain.before}
    for share in _CURVE_SHARES:
        progress("Drawing the learning curve", len(curve), len(_CURVE_SHARES) + 1)
        if examples.learnt_from(share) >= _LEAST_ON_CURVE:
            curve[examples.learnt_from(share)] = examples.cross_validated(share)[1].after
    curve[examples.learnt_from(1.0)] = gain.after

    assert isinstance(base.head, Calibration)
    whole = examples.fit(slice(None))
    folds = [examples.hashes[fold::FOLDS] for fold in range(len(corrections))]
    head = Learnt.after(base.head, snapshot.study.name, [whole, *corrections], folds)
    files = _save(replace(base, model=model, head=head))
    scoring_jobs.add_model(snapshot.study, name, list(rated))
    return Learning(name, base.model.name, len(rated), gain, curve, files, snapshot.study.simulated)


@dataclass(frozen=True)
class _Examples:
    """The rated fillers. Items with one sentence share a number, its place in `hashes`."""

    values: Floats
    people: Floats
    items: Labels
    hashes: list[bytes]

    @classmethod
    def of(cls, items: Sequence[Item], values: Floats) -> "_Examples":
        """Sorting by hash shuffles the items, in the same way every time."""
        own = [item_hash(item) for item in items for _ in item.fillers]
        place = {one: at for at, one in enumerate(sorted(set(own)))}
        if len(place) < LEAST_ITEMS:
            raise InputError(f"There are too few different sentences: it takes {LEAST_ITEMS}.")
        people = np.concatenate([item.gold for item in items])
        known = ~np.isnan(people)
        numbers = np.array([place[one] for one in own])
        return cls(values[known], people[known], numbers[known], list(place))

    def learnt_from(self, share: float) -> int:
        """How many items a fold learns from, given this share of those that it may."""
        return round(share * len(self.hashes) * (FOLDS - 1) / FOLDS)

    def fit(self, used: NDArray[np.bool_] | slice) -> Correction:
        # On matrices this small, NumPy's and SciPy's threads only wait for each other.
        with threadpool_limits(1, "blas"):
            return Correction.fit(self.values[used], self.people[used], self.items[used])

    def cross_validated(self, share: float) -> tuple[list[Correction], Gain]:
        corrections, predicted = [], np.empty(len(self.people))
        for fold in range(FOLDS):
            held = self.items % FOLDS == fold
            others = np.random.default_rng(fold).permutation(np.unique(self.items[~held]))
            used = np.isin(self.items, others[: round(share * len(others))])
            one = self.fit(used)
            predicted[held] = one.rating(self.values[held])
            corrections.append(one)
        return corrections, Gain.of(self.people, self.values[:, 0], predicted, self.items)


def _rated_items(study: StudyData) -> dict[int, Item]:
    """By id. An item's `gold` is each filler's mean rating, else its gold score, else NaN."""
    means = study.ratings[~study.ratings["excluded"]].groupby("filler_id")["rating"].mean()
    people = study.fillers["filler_id"].map(means).fillna(study.fillers["gold"])
    by_item = people.groupby(study.fillers["item_id"])
    rated = by_item.count().loc[lambda count: count > 0]
    chosen = rated.sample(min(len(rated), MOST_ITEMS), random_state=0).index.sort_values()
    return {one: replace(study.items[one], gold=tuple(by_item.get_group(one))) for one in chosen}


def _check_name(name: str, study: Study) -> None:
    fitted.check_new_name(name)
    model_choice.check_not_uploaded(study, [name])
    if name in fitted.names():
        found = None if name in table.BUILT_IN else fitted.find(name)
        if not (found and isinstance(found.head, Learnt) and found.head.study == study.name):
            raise InputError(f"There is a model “{name}” already. Choose another name.")


def _tuned_model() -> Fitted:
    loaded, failures = fitted.load_each(table.lineup()[:1])
    for name, why in failures.items():
        raise ModelError(f"{name} cannot answer. {why}")
    return next(iter(loaded.values()))


def _save(new: Fitted) -> tuple[Path, ...]:
    """With a copy of the adapter, so that the model outlasts the shipped weights."""
    shipped = Path(new.model.signals[0].adapter)
    digest = shipped.stem.rpartition("-")[2]
    adapter = fitted.own_folder() / f"{new.model.name}-{digest}.safetensors"
    write_whole(adapter, shipped.read_bytes())
    signals = tuple(replace(one, adapter=str(adapter)) for one in new.model.signals)
    # The tuned model's odds hold at its scores too, but it must not be blended as if it were that.
    key = hashlib.sha256(repr(asdict(new.head)).encode()).hexdigest()[:16]
    model, held_out = replace(new.model, signals=signals), replace(new.held_out, key=key)
    return fitted.save(replace(new, model=model, held_out=held_out)), adapter
