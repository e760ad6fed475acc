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
    bool, typer.Option("--last-word", help="A sentence with no blank has it as its last word.")
]
NaEmpty = Annotated[bool, typer.Option("--na-empty", help="Read a cell NA as empty, as R does.")]
