"""`clozeplaus study report`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clozeplaus.cli.console import print_table, progress_bars, say, warn
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole

if TYPE_CHECKING:
    from clozeplaus.report.files import ReportFiles

_Several = list[str] | None


def report(
    name: Annotated[str, typer.Argument(help="The study.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            help="Also write the report (.html), the fillers’ figures (.csv), LaTeX tables (.tex), "
            "the methods paragraph (.txt), its references (.bib), the chart (.svg, .pdf) or "
            "everything (.zip); repeatable."
        ),
    ] = None,
    rater: Annotated[_Several, typer.Option(help="Only this rater; repeatable.")] = None,
    kind: Annotated[_Several, typer.Option(help="Only this kind; repeatable.")] = None,
    where: Annotated[
        _Several,
        typer.Option(metavar="COLUMN=VALUE", help="Only fillers with this value; repeatable."),
    ] = None,
    answer: Annotated[
        _Several,
        typer.Option(metavar="QUESTION=ANSWER", help="Only raters who answered so; repeatable."),
    ] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Only blind ratings.")] = False,
    z_scores: Annotated[
        bool, typer.Option("--z-scores", help="Standardise each rater’s ratings first.")
    ] = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Means and differences by `kind` or a column."),
    ] = None,
    focus: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Whose scatter and disagreements; else the best’s."),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Also print raters, disagreements, own words and the methods."),
    ] = False,
    score: Annotated[bool, typer.Option(help="First score the items that lack scores.")] = True,
) -> None:
    """Say which model agrees best with the raters, and how surely."""
    from clozeplaus.report import files, selection
    from clozeplaus.report.figures import Report
    from clozeplaus.studies import data, manage

    for path in out or ():
        files.check_name(path)
    filters = selection.Filters(
        tuple(rater or ()), tuple(kind or ()), blind, _pairs(where), _pairs(answer)
    )
    study = manage.find(name)
    with progress_bars() as progress:
        if score:
            files.score_first(study, progress, warn)
        built = Report(data.load(study), filters, z_scores=z_scores)
        saved = files.ReportFiles(
            built,
            built.closer_look(focus),
            selection.grouping(built.data, by),
            ask_model=score,
            progress=progress,
        )
        for path in out or ():
            write_whole(path, saved.named(path))
        if (as_json or everything) and saved.own_words.problem:
            warn(saved.own_words.problem)
    if as_json:
        print(json.dumps(saved.json(), indent=2, allow_nan=False))
    else:
        _print(saved, everything)


def _pairs(given: _Several) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"“{pair}” has no equals sign. Write it as NAME=VALUE.")
        found[name] = (*found.get(name, ()), value)
    return found


def _print(saved: "ReportFiles", everything: bool) -> None:
    from clozeplaus.report import fillers, headline, methods, sections
    from clozeplaus.report.tables import Section

    built, by, model = saved.report, saved.conditions, saved.model
    shown = [
        Section("", [*headline.answer(built), headline.scope(built), *headline.cautions(built)]),
        *(sections.models(built), sections.people(built)),
        *(sections.reliability(built), sections.plan(built)),
        *([by.means(), by.correlations()] if by else []),
        sections.gold(built),
    ]
    if everything:
        shown += [sections.differences(built), sections.raters(built)]
        if model:
            shown.append(Section("Verdicts", [sections.verdict_accuracy(built, model)]))
            shown.append(fillers.Disagreements(built, model).section())
        shown.append(fillers.Disagreements(built).section())
        shown += [
            Section(f"Own words for {one.item.id}", [one.item.sentence], one.table())
            for one in saved.own_words.items
        ]
        shown += [Section("Methods", [methods.as_text(built)]), sections.versions(built)]
    for section in shown:
        findings = list(filter(None, section.findings))
        if findings or section.has_table:
            say("\n".join([f"\n{section.title}"] * bool(section.title) + findings))
        if section.table and section.has_table:
            print_table(section.table.header, [list(map(str, row)) for row in section.table.rows])
