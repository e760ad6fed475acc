"""The options of every command that reads a table."""

from typing import Annotated

import typer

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
