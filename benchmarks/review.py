"""How far the marks of `review` can be trusted, how fast they come, and how well `suggest` does.

    python -m benchmarks.review [steps] [claire] [time] [proposals] [--model NAME] [--items N]

With no measure named, the first three run. `steps` reads the model-labelled steps_measure.txt, or
with --choose the steps that the thresholds were chosen on. `claire` and `proposals` read a seeded
sample of CLAIRE's dev items, without metonymy.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from pathlib import Path
from statistics import fmean

from clozeplaus.clarify.review import Mark, Reviewer
from clozeplaus.clarify.suggestions import suggest
from clozeplaus.datasets import claire
from clozeplaus.datasets.edits import edit_of
from clozeplaus.datasets.rated import shuffled
from clozeplaus.items import KINDS, PLAUSIBLE_FROM, Item
from clozeplaus.models.tuned.tagger import Tag
from clozeplaus.text.sentences import sentence_spans
from clozeplaus.text.steps import Kind, Step, steps
from clozeplaus.training.tagging import Example

EDITED = KINDS[:3]


def report(label: str, hits: Sequence[bool]) -> None:
    print(f"{label}: {sum(hits)} of {len(hits)} ({fmean(hits or [0]):.0%})", flush=True)


def labelled(name: str) -> Iterator[tuple[Step, Sequence[Tag]]]:
    """Each step, with its unclear places."""
    title = ""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if line.startswith("="):
            title = line[1:].strip()
        elif not line.startswith("#"):
            example = Example.of(line)
            [step] = steps(example.text, title=title)
            yield step, example.places


def is_at(step: Step, mark: Mark, place: Tag) -> bool:
    """Of the same kind, and at most a word away."""
    between = step.text[min(mark.end, place.end) : max(mark.start, place.start)]
    return mark.kind is place.kind and len(between.split()) < 2


def measure_steps(reviewer: Reviewer, name: str, *, show: bool) -> None:
    found: list[tuple[Kind, bool]] = []
    needless: list[tuple[Kind, bool]] = []
    clear = []
    for step, places in labelled(name):
        marks = reviewer.marks(step)
        hits = [(one.kind, any(is_at(step, mark, one) for mark in marks)) for one in places]
        wrong = [(mark.kind, not any(is_at(step, mark, one) for one in places)) for mark in marks]
        found, needless = found + hits, needless + wrong
        clear += [bool(marks)] * (not places)
        if show and (marks or places):
            faults = ["MISSED"] * (not all(hit for _, hit in hits))
            faults += ["NEEDLESS"] * any(fault for _, fault in wrong)
            said = [[mark.reason, *(one.text for one in mark.fillers)] for mark in marks]
            print(*faults, step.text, *said)
    for name, rows in {"unclear places marked": found, "marks needless": needless}.items():
        report(name, [hit for _, hit in rows])
        for kind in Kind:
            report(f"  {kind}", [hit for own, hit in rows if own is kind])
    report("clear steps marked", clear)


def measure_claire(reviewer: Reviewer, items: Sequence[Item]) -> None:
    """The editors' places in the items, and all marks in the text before them."""

    def is_marked(item: Item) -> bool:
        edit = edit_of(item)
        found = reviewer.each(steps(edit.before, title=item.title))
        return (edit.gap, edit.gap) in [step.span(mark.start, mark.end) for step, mark in found]

    hits = [is_marked(item) for item in items]
    report("the editor's place is marked", hits)
    for kind in EDITED:
        report(f"  {kind}", list(compress(hits, (item.kind == kind for item in items))))
    texts = ((item.previous.replace("(...)", "\n\n"), item.title) for item in items)
    context = [step for text, title in texts for step in steps(text, title=title)]
    sentences = sum(len(sentence_spans(step.text)) for step in context)
    marks = sum(1 for _ in reviewer.each(context))
    print(f"marks for each 100 of {sentences} context sentences: {100 * marks / sentences:.1f}")


def measure_time(reviewer: Reviewer) -> None:
    """The first 20 measuring steps as one article, after another has loaded the models."""
    for name in ("steps_choose.txt", "steps_measure.txt"):
        own = [step for step, _ in islice(labelled(name), 20)]
        text = "\n".join(f"{number}. {step.text}" for number, step in enumerate(own, 1))
        start = time.perf_counter()
        times = [
            time.perf_counter() - start for _ in reviewer.each(steps(text, title=own[0].title))
        ]
    whole = time.perf_counter() - start
    print(f"20 steps, {len(times)} marks: {whole:.1f} s, the first after {times[0]:.1f} s")


def measure_proposals(items: Sequence[Item], models: Sequence[str] | None) -> None:
    found, baseline = [], []
    for item in items:
        rated = zip(item.fillers, item.gold, strict=True)
        plausible = {filler.lower() for filler, gold in rated if gold >= PLAUSIBLE_FROM}
        context = {"section": item.section, "previous": item.previous, "following": item.following}
        result = suggest(item.sentence, title=item.title, models=models, **context)  # type: ignore[arg-type]
        found.append(any(one.text.lower() in plausible for one in result.fillers))
        baseline.append(any(one.text.lower() in plausible for one in result.alternatives))
    report("the five alternatives hold a plausible filler", baseline)
    report("five proposals hold a plausible filler", found)
    possible = [max(item.gold) >= PLAUSIBLE_FROM for item in items]
    report("  where any rated filler is plausible", list(compress(found, possible)))
    for kind in EDITED:
        report(
            f"  {kind}", [hit for hit, item in zip(found, items, strict=True) if item.kind == kind]
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", default=["steps", "claire", "time"])
    parser.add_argument("--model", action="append", help="by default, the line-up")
    parser.add_argument("--items", type=int, help="of CLAIRE; by default, all")
    parser.add_argument("--choose", action="store_true", help="and print each marked step")
    options = parser.parse_args()
    asked = Reviewer(options.model)
    if "steps" in options.measures:
        name = "steps_choose.txt" if options.choose else "steps_measure.txt"
        measure_steps(asked, name, show=options.choose)
    if "time" in options.measures:
        measure_time(asked)
    if {"claire", "proposals"} & set(options.measures):
        dev = (one.item for one in shuffled(claire.load("dev")))
        sample = [item for item in dev if item.kind in EDITED][: options.items]
        if "claire" in options.measures:
            measure_claire(asked, sample)
        if "proposals" in options.measures:
            measure_proposals(sample, options.model)
