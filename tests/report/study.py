"""A small study of simulated ratings and scores, whose figures SciPy can recompute."""

import numpy as np

from clozeplaus import scoring
from clozeplaus.formats.tables import write_table
from clozeplaus.items import Item
from clozeplaus.store import items as stored_items
from clozeplaus.store import ratings
from clozeplaus.store.records import NewScore
from clozeplaus.studies import imports, manage

AWKWARD = '=<img src=x onerror="window.hit=1"> $5-$6 **b** </script>'
RATERS = ("Anna", "Ben", "<s>Cy</s> **C**")
FILLERS = ("salt", "10", AWKWARD)

_random = np.random.default_rng(0)
GOLD = _random.uniform(1, 5, 36).round(2)
RATINGS = np.clip(_random.normal(GOLD, 0.8, (3, 36)).round(), 1, 5).astype(int)
RATINGS[:, 2] = [1, 5, 1]
SCORES = {"good": np.clip(_random.normal(GOLD, 0.4), 1, 5), "poor": _random.uniform(1, 5, 36)}
SCORES["good"][2] = 5
ITEMS = [
    Item(
        f"Step {n}: add <i>the</i> ______.",
        FILLERS,
        id=f"i{n}",
        kind="metonymy" if n < 6 else "fused head",
        gold=tuple(GOLD[3 * n : 3 * n + 3].tolist()),
    )
    for n in range(12)
]


def create(name="pilot", given=RATINGS, scores=SCORES):
    """`given` has a row a rater, with 0 for no rating. Anna's ratings are not blind."""
    study_id = manage.create(name).id
    manage.add_items(name, ITEMS)
    rows = [
        {"rater": RATERS[rater], "item": f"i{at // 3}", "filler": FILLERS[at % 3]}
        | {"rating": rating, "blind": rater > 0}
        for (rater, at), rating in np.ndenumerate(given)
        if rating
    ]
    if rows:
        imports.add_ratings(name, write_table(rows, ".csv"))
    ids = [id for one in stored_items.of_study(study_id) for id in one.filler_ids]
    versions = scoring.versions()
    new = [
        NewScore(id, model, versions.get(model, "1"), None, float(score))
        for model, values in scores.items()
        for id, score in zip(ids, values, strict=False)
    ]
    ratings.add_imported(study_id, [], new)
