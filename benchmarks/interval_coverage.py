"""How often the 95% intervals hold the truth: python -m benchmarks.interval_coverage [STUDIES]

Simulated studies with five fillers an item, three ratings a filler and four equally good models.
The truth is each figure's value in one very large study of the same design. Studies of two
conditions, whose effect varies by item and by rater, follow.
"""

import sys
from collections import Counter

import numpy as np

from clozeplaus.analysis import agreement, by_item, conditions, leave_one_out, noise
from clozeplaus.analysis.correlation import Floats, spearman
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.analysis.ratings import Ratings, ordinal_alpha

FILLERS, RATINGS_A_FILLER, MODELS = 5, 3, "abcd"
POINTS = range(1, 6)
LARGE = 60_000
# Items in the study, and how many of them one rater does; None is all.
DESIGNS = ((5, None), (10, None), (20, None), (50, None), (200, None), (48, 4))
# How two conditions are given out, the items and the raters.
CONTRASTS = (
    ("crossed", 10, 3),
    ("crossed", 40, 10),
    ("Latin square", 24, 8),
    ("Latin square", 40, 40),
    ("three raters an item", 50, 15),
    ("between items", 40, 10),
    ("between raters", 20, 20),
)


def simulate(
    random: np.random.Generator, items: int, items_a_rater: int | None = None
) -> tuple[Ratings, dict[str, Floats], Floats]:
    """Ratings, scores and true values. Truth and models' errors are partly shared in an item."""

    def errors() -> Floats:
        shared = random.normal(0, 0.6, items).repeat(FILLERS)
        return shared + random.normal(0, 1, items * FILLERS)

    truth, item_of = 3 + errors(), np.arange(items).repeat(FILLERS)
    fillers = np.arange(len(truth)).repeat(RATINGS_A_FILLER)
    team = item_of[fillers] // (items_a_rater or items)
    raters = team * RATINGS_A_FILLER + np.arange(len(fillers)) % RATINGS_A_FILLER
    values = np.clip(np.round(random.normal(truth[fillers], 0.8)), POINTS[0], POINTS[-1])
    scores = {name: truth + errors() for name in MODELS}
    return Ratings(raters, fillers, values, item_of), scores, truth


def figures(ratings: Ratings, scores: dict[str, Floats]) -> dict[str, Estimate]:
    """The figures of one model that need no bootstrap."""
    mean, items, own = ratings.means(), ratings.items, scores["a"]
    within, other = (by_item.within_item(mean, scores[name], items) for name in "ab")
    return {
        "alpha": ordinal_alpha(ratings.tallies(POINTS), items),
        "accuracy": by_item.verdict_accuracy(by_item.verdicts(mean), by_item.verdicts(own), items),
        "within item": within.spearman,
        "top-1": within.top1,
        "top-1 gap": within.hits.less(other.hits),
        "minus human": leave_one_out.measure(ratings, {"a": own}).models["a"].difference,
    }


def coverage(
    items: int, items_a_rater: int | None, studies: int, large: int = LARGE
) -> dict[str, float]:
    """The share of intervals that hold the truth, and of studies with a false finding."""
    random = np.random.default_rng(0)
    ratings, scores, _ = simulate(random, large, items_a_rater)
    truths = {name: one.value for name, one in figures(ratings, scores).items()}
    truths |= {"Spearman": spearman(ratings.means(), scores["a"]), "top-1 gap": 0}
    given: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for _ in range(studies):
        ratings, scores, _ = simulate(random, items, items_a_rater)
        compared = agreement.compare(ratings.means(), scores, ratings.items)
        found = {
            name: one.low <= (truths[name] or 0) <= one.high
            for name, one in (
                {"Spearman": compared.estimates["a"]} | figures(ratings, scores)
            ).items()
            if one.low is not None and one.high is not None
        }
        found["a pair differs"] = any(one.is_clear for one in compared.differences.values())
        found["after Holm"] = any(one.is_significant for one in compared.differences.values())
        given.update(list(found))
        hits.update(name for name, hit in found.items() if hit)
    return {name: hits[name] / given[name] for name in given}


def two_conditions(random: np.random.Generator, design: str, items: int, raters: int) -> Ratings:
    """Filler 2i is item i's first condition, and 2i + 1 its second."""
    item, condition, rater = np.indices((items, 2, raters)).reshape(3, -1)
    given = {
        "crossed": np.ones(len(item), dtype=bool),
        "Latin square": (item + rater) % 2 == condition,
        "three raters an item": random.random((items, raters)).argsort()[item, rater] < 3,
        "between items": item % 2 == condition,
        "between raters": rater % 2 == condition,
    }[design]
    effect = 1 + random.normal(0, 0.5, items)[item] + random.normal(0, 0.4, raters)[rater]
    level = 3 + random.normal(0, 0.5, items)[item] + random.normal(0, 0.5, raters)[rater]
    values = random.normal(level + effect * (0.5 - condition), 0.8).round().clip(1, 5)
    fillers = 2 * item + condition
    return Ratings(rater[given], fillers[given], values[given], np.arange(items).repeat(2))


def contrast_coverage(design: str, items: int, raters: int, studies: int) -> tuple[float, float]:
    """The share of intervals that hold the true difference; and if they allowed for items alone."""
    random = np.random.default_rng(0)
    # The truth is the difference over a million ratings, each of a new item by a new rater.
    spread = np.sqrt(0.5**2 + 0.5**2 + (0.5**2 + 0.4**2) / 4 + 0.8**2)
    high, low = random.normal([[3.5], [2.5]], spread, (2, 1_000_000)).round().clip(1, 5)
    truth, held = high.mean() - low.mean(), np.zeros(2)
    first, second = np.arange(2 * items).reshape(-1, 2).T
    for _ in range(studies):
        ratings = two_conditions(random, design, items, raters)
        for at, single in enumerate((ratings, None)):
            gap = conditions.difference(ratings.means(), ratings.items, first, second, single)
            held[at] += abs((gap.value or 0) - truth) <= gap.margin
    return held[0] / studies, held[1] / studies


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else 1_000
    print(f"{studies:,} studies a row")
    for items, items_a_rater in DESIGNS:
        found = coverage(items, items_a_rater, studies)
        shares = ", ".join(f"{name} {share:.1%}" for name, share in found.items())
        print(f"{items} items, {items_a_rater or 'all'} a rater: {shares}", flush=True)
    for design, items, raters in CONTRASTS:
        both, by_items = contrast_coverage(design, items, raters, studies)
        print(f"{design}, {items} items, {raters} raters: {both:.1%}; items alone {by_items:.1%}")
    random = np.random.default_rng(0)
    ratings, _, truth = simulate(random, LARGE)
    found_ceilings = [noise.ceiling(simulate(random, 50)[0]).value or 0 for _ in range(100)]
    print(
        f"The true values reach {spearman(truth, ratings.means()):.3f}. The noise ceiling from 50 "
        f"items is {np.mean(found_ceilings):.3f}, with an SD of {np.std(found_ceilings):.3f}."
    )


if __name__ == "__main__":
    main()
