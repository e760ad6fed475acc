"""The command `score`."""

import json
from typing import Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, warn
from clozeplaus.errors import InputError
from clozeplaus.items import Item, typed_item
from clozeplaus.results import Result, VerdictRule, summary_rows
from clozeplaus.text.blanks import BLANK_SPELLINGS

RuleOption = Annotated[
    VerdictRule, typer.Option(help="Keep each verdict's share, or get the most verdicts right.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TitleOption = Annotated[str, typer.Option(help="The article's title.")]
SectionOption = Annotated[str, typer.Option(help="The section's heading.")]
PreviousOption = Annotated[str, typer.Option(help="The text before.")]
FollowingOption = Annotated[str, typer.Option(help="The text after.")]
ModelOption = Annotated[
    list[str] | None, typer.Option(help="A model in place of the line-up; repeat for more.")
]


def score(
    text: Annotated[str, typer.Argument(help="A sentence or step with one blank: ___.")],
    filler: Annotated[
        list[str] | None, typer.Option("--filler", "-f", help="A candidate; repeat for more.")
    ] = None,
    title: TitleOption = "",
    section: SectionOption = "",
    previous: PreviousOption = "",
    following: FollowingOption = "",
    model: ModelOption = None,
    rule: RuleOption = VerdictRule.BALANCED,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also say which words moved each score.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score fillers for the blank in one text."""
    from clozeplaus import explanation, scoring

    context = {"title": title, "section": section, "previous": previous, "following": following}
    item = _item(text, filler or [], context)
    explained = None
    with progress_bars() as progress:
        [result] = scoring.score_items([item], model, rule=rule, progress=progress)
        if explain:
            texts = {"text": text} | context
            explained = explanation.explain_result(texts, result, rule=rule, progress=progress)
    for message in result.warnings():
        warn(message)
    if as_json:
        print(json.dumps((explained or result).to_dict()))
        return
    print_result(result)
    if explained:
        print()
        whys = explained.explanations
        print_table(["filler", "why"], [[f.text, whys[f.text].summary()] for f in result.ranked()])


def _item(text: str, fillers: list[str], context: dict[str, str]) -> Item:
    try:
        return typed_item(text, fillers, **context)
    except InputError as error:
        if not BLANK_SPELLINGS.search(text):
            raise InputError(f"{error} For a plain step, use `clozeplaus review`.") from error
        if not fillers and len(BLANK_SPELLINGS.findall(text)) == 1:
            raise InputError(f"{error} Use -f for each, or `clozeplaus suggest`.") from error
        raise


def print_result(result: Result) -> None:
    """Best first. A model with no head shows its rank and raw value in place of a score."""
    header, *rows = summary_rows(result)
    print_table(header, rows)
    if result.alternatives:
        words = (f"{one.text} {one.probability:.0%}" for one in result.alternatives)
        print(f"\nAlternatives: {', '.join(words)}")
