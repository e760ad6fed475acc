"""The commands `score` and `predict`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.files import write_whole
from clozeplaus.items import typed_item
from clozeplaus.results import ENSEMBLE, Result, VerdictRule, format_score

RuleOption = Annotated[
    VerdictRule, typer.Option(help="Keep each verdict's share, or get the most verdicts right.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def score(
    text: Annotated[str, typer.Argument(help="A sentence or step with one blank: ___.")],
    filler: Annotated[
        list[str] | None, typer.Option("--filler", "-f", help="A candidate; repeat for more.")
    ] = None,
    title: Annotated[str, typer.Option(help="The article's title.")] = "",
    section: Annotated[str, typer.Option(help="The section's heading.")] = "",
    previous: Annotated[str, typer.Option(help="The text before.")] = "",
    following: Annotated[str, typer.Option(help="The text after.")] = "",
    model: Annotated[
        list[str] | None, typer.Option(help="A model in place of the line-up; repeat for more.")
    ] = None,
    rule: RuleOption = VerdictRule.BALANCED,
    as_json: JsonOption = False,
) -> None:
    """Score fillers for the blank in one text."""
    from clozeplaus import scoring

    item = typed_item(
        text, filler or [], title=title, section=section, previous=previous, following=following
    )
    with progress_bars() as progress:
        [result] = scoring.score_items([item], model, rule=rule, progress=progress)
    _warn_of([result])
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    names = [name for name in result.versions if name != ENSEMBLE]
    print_table(
        ["filler", "verdict", ENSEMBLE, *names],
        [
            [
                one.text,
                one.verdict,
                *(format_score(one.models[name].score) for name in (ENSEMBLE, *names)),
            ]
            for one in result.ranked()
        ],
    )
    if result.alternatives:
        words = (f"{one.text} {one.probability:.0%}" for one in result.alternatives)
        print(f"\nAlternatives: {', '.join(words)}")


def predict(
    file: Annotated[Path, typer.Argument(help="Items: TSV, CSV, xlsx, JSON or JSON Lines.")],
    out: Annotated[Path, typer.Option(help="The folder for scores.tsv and labels.tsv.")],
    model: Annotated[str, typer.Option(help="The model that answers.")] = ENSEMBLE,
    rule: RuleOption = VerdictRule.BALANCED,
) -> None:
    """Score a file of items and write a SemEval submission."""
    from clozeplaus import scoring
    from clozeplaus.formats.claire import submission
    from clozeplaus.formats.items import read_items

    items = read_items(file)
    with progress_bars() as progress:
        results = scoring.score_items(items, [model], rule=rule, progress=progress)
    _warn_of(results)
    answers = [[filler.models[model] for filler in result.fillers] for result in results]
    write_whole(out / "scores.tsv", submission(items, [[a.score for a in row] for row in answers]))
    write_whole(
        out / "labels.tsv", submission(items, [[a.verdict for a in row] for row in answers])
    )
    print(f"Wrote scores.tsv and labels.tsv for {len(items):,} items to {out}")


def _warn_of(results: list[Result]) -> None:
    for message in dict.fromkeys(message for result in results for message in result.warnings()):
        warn(message)
