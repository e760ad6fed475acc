"""Studies to look at before anybody has rated: simulated raters, and a sample of CLAIRE."""

import json
import random
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from clozeplaus import scoring
from clozeplaus.datasets import claire, examples
from clozeplaus.items import Item
from clozeplaus.progress import Progress, silent
from clozeplaus.store import imports, items, studies
from clozeplaus.store.imports import RaterRatings
from clozeplaus.store.ratings import NewRating, Origin
from clozeplaus.store.records import StoredItem, Study
from clozeplaus.store.scores import NewScore
from clozeplaus.studies import manage
from clozeplaus.study_rules import StudyStatus

RATERS = 6
CARELESS = "simulated-4"
CLAIRE_ITEMS = 50
# By model and version, the raw value and the score of each filler of the bundled items.
SCORES_FILE = Path(examples.__file__).with_name("example_scores.json")

_CLAIRE_CREDIT = (
    "A sample of the test split of CLAIRE, made by Michael Roth, Talita Anthonio and Anna Sauer "
    "for SemEval-2022 Task 7 from wikiHow (CC BY-NC-SA 3.0). The gold scores are the mean ratings "
    "of their crowd workers."
)


def simulated(name: str = "") -> Study:
    """The bundled items, rated by raters who are simulated from model-labelled judgments.

    It is closed, so that no real rating joins them.
    """
    study = manage.create(
        name or free_name("Simulated example"),
        simulated=True,
        raters_per_item=RATERS,
        status=StudyStatus.CLOSED,
    )
    manage.add_items(study, examples.examples())
    imports.add(study, _simulated_ratings(items.of_study(study.id)), (), ())
    add_shipped_scores(study)
    return study


def claire_sample(name: str = "", progress: Progress = silent) -> Study:
    """Always the same items of the test split, which no shipped model was trained on."""
    if not claire.has("test"):
        claire.fetch(progress=progress)
    every = [one.item for one in claire.load("test")]
    sample = random.Random(0).sample(every, min(CLAIRE_ITEMS, len(every)))
    name = name or free_name("CLAIRE test sample")
    study = manage.create(name, guidelines=_CLAIRE_CREDIT, status=StudyStatus.CLOSED)
    manage.add_items(study, sample)
    return study


def add_shipped_scores(study: Study) -> None:
    """Those of the bundled items in the study, so that a demo waits for no download.

    With another version of any model there are none, and the study is scored as usual.
    """
    shipped, versions = json.loads(SCORES_FILE.read_bytes()), scoring.versions()
    if any(version not in shipped.get(model, ()) for model, version in versions.items()):
        return
    every = [(_wording(item), filler) for item in examples.examples() for filler in item.fillers]
    rows = {key: row for row, key in enumerate(every)}
    found = [
        NewScore(filler_id, model, version, *shipped[model][version][rows[key]])
        for one in items.of_study(study.id)
        for filler_id, filler in zip(one.filler_ids, one.item.fillers, strict=True)
        if (key := (_wording(one.item), filler)) in rows
        for model, version in versions.items()
    ]
    imports.add(study, (), found, ())


def free_name(wanted: str) -> str:
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if studies.named(name) is None)


def _wording(item: Item) -> Item:
    return Item(
        item.sentence, item.fillers, item.title, item.section, item.previous, item.following
    )


def _simulated_ratings(stored: Sequence[StoredItem]) -> list[RaterRatings]:
    """A careful rater has a bias and some noise. The careless one presses any key, quickly."""
    chance, judgments, made = random.Random(0), examples.judgments(), []
    for rater in (f"simulated-{number}" for number in range(1, RATERS + 1)):
        bias, given = chance.gauss(0, 0.25), []
        for one in stored:
            for filler_id, judgment in zip(one.filler_ids, judgments[one.item.id], strict=True):
                if rater == CARELESS:
                    value, seconds = chance.randint(1, 5), chance.uniform(0.3, 0.8)
                else:
                    value = min(max(round(judgment + chance.gauss(bias, 0.6)), 1), 5)
                    seconds = chance.uniform(2, 7)
                rating = NewRating(
                    filler_id, value, origin=Origin.SIMULATED, seconds=round(seconds, 1)
                )
                given.append(rating)
        made.append(RaterRatings(rater, given, None))
    return made
