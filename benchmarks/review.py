"""How well `review` and `suggest` find what CLAIRE's editors wrote, beside simple baselines.

    python -m benchmarks.review marks|proposals|time [--model NAME] [--items N]

It reads a seeded sample of dev, without metonymy. Each sentence comes with its guide's title.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from statistics import fmean, median

from clozeplaus import scoring
from clozeplaus.clarify.review import MOST_PLACES, marks, review
from clozeplaus.clarify.suggestions import suggest
from clozeplaus.datasets import claire, near_misses
from clozeplaus.datasets.edits import edit_of
from clozeplaus.datasets.rated import shuffled
from clozeplaus.items import PLAUSIBLE_FROM, Item
from clozeplaus.models.tuned.gaps import gap_offsets
from clozeplaus.models.tuned.tagger import PLACE_KINDS
from clozeplaus.text.sentences import sentence_spans


def items_of(split: str) -> list[Item]:
    return [one.item for one in shuffled(claire.load(split)) if one.item.kind in PLACE_KINDS]


def report(label: str, hits: Sequence[bool]) -> None:
    print(f"{label}: {fmean(hits):.0%} of {len(hits)}", flush=True)


def commonest(key: Callable[[str, int], object]) -> Callable[[str], list[int]]:
    """The three gaps whose key most often went with an edit in the train split."""
    edits = [edit_of(item) for item in items_of("train")]
    edited = Counter(key(edit.before, edit.gap) for edit in edits)
    met = Counter(key(edit.before, at) for edit in edits for at in gap_offsets(edit.before))

    def best(text: str) -> list[int]:
        rates = {at: edited[key(text, at)] / (met[key(text, at)] + 5) for at in gap_offsets(text)}
        return sorted(rates, key=lambda at: -rates[at])[:MOST_PLACES]

    return best


def measure_marks(items: Sequence[Item], model: str) -> None:
    def offsets(text: str, title: str) -> list[int]:
        return [mark.offset for mark in marks(text, title, [model])]

    edits = [edit_of(item) for item in items]
    baselines = {
        "the commonest positions": commonest(lambda text, at: len(text[:at].split())),
        "the commonest words before a gap": commonest(lambda text, at: (*text[:at].split()[-1:],)),
    }
    for name, baseline in baselines.items():
        report(name, [edit.gap in baseline(edit.before) for edit in edits])
    pairs = list(zip(items, edits, strict=True))
    hits = [edit.gap in offsets(edit.before, item.title) for item, edit in pairs]
    report("the editor's place is marked", hits)
    for kind in PLACE_KINDS:
        report(
            f"  {kind}", [hit for hit, item in zip(hits, items, strict=True) if item.kind == kind]
        )
    after = [(edit.span, offsets(edit.after, item.title)) for item, edit in pairs]
    again = [any(start <= at <= end + 1 for at in own) for (start, end), own in after]
    report("clarified, and marked at that place", again)
    report("clarified, and marked anywhere", [bool(own) for _, own in after])
    clear = [one.item.filled(one.item.fillers[0]) for one in near_misses.load("dev")]
    report("model-labelled steps with any mark", [bool(offsets(text, "")) for text in clear])


def measure_proposals(items: Sequence[Item], model: str) -> None:
    found, baseline = [], []
    for item in items:
        rated = zip(item.fillers, item.gold, strict=True)
        plausible = {filler.lower() for filler, gold in rated if gold >= PLAUSIBLE_FROM}
        context = {"section": item.section, "previous": item.previous, "following": item.following}
        result = suggest(item.sentence, title=item.title, models=[model], **context)  # type: ignore[arg-type]
        found.append(any(one.text.lower() in plausible for one in result.fillers))
        baseline.append(any(one.text.lower() in plausible for one in result.alternatives))
    report("the five alternatives hold a plausible filler", baseline)
    report("five proposals hold a plausible filler", found)
    possible = [max(item.gold) >= PLAUSIBLE_FROM for item in items]
    report("  where any rated filler is plausible", list(compress(found, possible)))
    for kind in PLACE_KINDS:
        report(
            f"  {kind}", [hit for hit, item in zip(found, items, strict=True) if item.kind == kind]
        )


def measure_time(items: Sequence[Item], model: str) -> None:
    """A step is the item's closed sentence with the two sentences before it and the one after."""

    def sentences(text: str) -> list[str]:
        own = [text[start:end].strip() for start, end in sentence_spans(text)]
        return [one.replace("(...)", "").strip() for one in own if len(one) > 15]

    reviews, scores = [], []
    for item in items:
        step = [
            *sentences(item.previous)[-2:],
            edit_of(item).before,
            *sentences(item.following)[:1],
        ]
        if len(step) == 4:
            start = time.perf_counter()
            scoring.score_items([item], [model])
            middle = time.perf_counter()
            review(" ".join(step), title=item.title, models=[model])
            scores.append(middle - start)
            reviews.append(time.perf_counter() - middle)
    one, whole = median(scores[1:]), median(reviews[1:])  # the first loads the model
    print(f"{len(scores) - 1} steps: review {whole:.2f} s, score {one:.2f} s, {whole / one:.1f}×")


if __name__ == "__main__":
    measures = {"marks": measure_marks, "proposals": measure_proposals, "time": measure_time}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--model", default="tuned-large")
    parser.add_argument("--items", type=int)
    options = parser.parse_args()
    measures[options.measure](items_of("dev")[: options.items], options.model)
