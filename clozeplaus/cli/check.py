"""`clozeplaus check`, whose flags every command that reads a table shares."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import warn

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADING",
        help="Say what a column holds, as in sentence=Stem or ignore=Notes. Repeat it for more.",
    ),
]
LastWord = Annotated[
    bool,
    typer.Option(
        "--last-word",
        help="A sentence with no blank has it at its end, or where its filler stands.",
    ),
]
NaEmpty = Annotated[
    bool, typer.Option("--na-empty", help="Read every cell NA as empty, wherever it stands.")
]
Pairs = Annotated[
    bool,
    typer.Option(
        "--pairs",
        help="Whole sentences that share an id or a row are one item, blank where they differ.",
    ),
]
InOrder = Annotated[
    bool,
    typer.Option(
        "--in-order", help="A survey’s columns of ratings follow the order of the study’s fillers."
    ),
]

_FIELDS = ("id", "title", "section", "previous", "sentence", "following", "fillers")


def check(
    file: Annotated[Path, typer.Argument(help="Items as CSV, TSV, xlsx, JSON or JSON Lines.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Add kind, gold scores and extra columns.")
    ] = False,
    column: Columns = None,
    last_word: LastWord = False,
    na_empty: NaEmpty = False,
    pairs: Pairs = False,
    own_word: Annotated[
        bool, typer.Option("--own-word", help="As for a study whose raters write their own word.")
    ] = False,
    scale: Annotated[
        str | None,
        typer.Option(metavar="LOW-HIGH", help="Of the gold scores: 1-5, or any with --pairs."),
    ] = None,
) -> None:
    """Read an items file and print each item as a line of JSON. Loads no model."""
    from clozeplaus.formats.items import read_item_file
    from clozeplaus.formats.options import ANY_SCALE, ReadOptions, parse_columns
    from clozeplaus.rating_scale import RatingScale

    gold_scale = ANY_SCALE if pairs and not scale else RatingScale.parse(scale or "1-5")
    options = ReadOptions(
        parse_columns(column), last_word, na_empty, gold_scale, pairs=pairs, own_word=own_word
    )
    found = read_item_file(file, options=options)
    for note in found.notes:
        warn(note)
    fields = (*_FIELDS, "kind", "gold") if everything else _FIELDS
    for item in found.items:
        printed = {name: getattr(item, name) for name in fields}
        if everything and (item.columns or item.filler_columns):
            printed["columns"] = dict(item.columns + item.filler_columns)
        print(json.dumps(printed))
