"""The arguments and the output that the `study` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clozeplaus.cli.console import print_table, printable, say, warn
from clozeplaus.files import write_whole

if TYPE_CHECKING:
    import pandas as pd

    from clozeplaus.store.records import Study

Name = Annotated[str, typer.Argument(help="The study.")]
Out = Annotated[Path | None, typer.Option(help="Write the table to a .csv, .xlsx or .jsonl file.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def named(name: str) -> "Study":
    from clozeplaus.studies import manage

    return manage.find(name)


def show_table(table: "pd.DataFrame", out: Path | None = None, *, if_empty: str = "") -> None:
    if out:
        from clozeplaus.studies.transfer import exports

        write_whole(out, exports.table(table, out.suffix), private=True)
        say(f"Wrote {out}")
        return
    shown = table.copy()
    for name in table.select_dtypes("datetime").columns:
        shown[name] = table[name].dt.strftime("%Y-%m-%d %H:%M")
    for name in table.select_dtypes(["bool", "boolean"]).columns:
        shown[name] = table[name].map({True: "yes", False: "no"})
    cells = shown.round(2).astype(object).where(table.notna(), "-").astype(str)
    print_table(list(table.columns), cells.to_numpy().tolist())
    if table.empty and if_empty:
        warn(if_empty)


def confirm(question: str) -> None:
    typer.confirm(printable(question), abort=True, err=True)
