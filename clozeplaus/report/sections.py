"""The parts of a report that are sentences and a table, as the page, file and command show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from clozeplaus.report import groups, headline, methods, planning, tables, wording
from clozeplaus.report.cloze import Cloze
from clozeplaus.report.disagreements import Disagreements
from clozeplaus.report.figures import Report
from clozeplaus.report.phrases import opening
from clozeplaus.report.tables import Cell, TextTable
from clozeplaus.studies import model_choice


@dataclass(frozen=True)
class Section:
    """`note` explains the table. A `table` with no rows is not shown."""

    title: str
    findings: list[str]
    table: TextTable | None = None
    note: str = ""


def models(report: Report) -> Section:
    return Section("Models", [wording.within_item(report)], tables.models(report), wording.MODELS)


def pairs(report: Report, of: str | None = None) -> Section:
    title = f"{opening(of)} against each other model" if of else "Model against model"
    return Section(title, [], tables.differences(report, of), wording.DIFFERENCES)


def people(report: Report) -> Section:
    table = tables.against_people(report)
    return Section("Models and people", [wording.people(report)], table, wording.LEAVE_ONE_OUT)


def raters(report: Report) -> Section:
    """The only one that names raters."""
    return Section("Rater by rater", [], tables.raters(report))


def precision(report: Report) -> Section:
    findings, plan = [wording.reliability(report), wording.ceiling(report)], planning.plan(report)
    if plan is None:
        return Section("Reliability", findings)
    findings.append(wording.plan(report, plan))
    return Section("Reliability", findings, tables.designs(plan), wording.PLAN)


def breakdown(report: Report, column: str) -> Section:
    found = groups.by_column(report, column)
    return Section(f"By {column}", [], tables.breakdown(report, found), wording.breakdown(found))


def gold(report: Report) -> Section:
    title = "Against the gold scores"
    return Section(title, [wording.gold(report)], tables.gold(report), wording.GOLD)


def versions(report: Report) -> Section:
    return Section("Versions", [], tables.versions(report))


def cautions(report: Report) -> list[str]:
    """With the notes on models' versions, which the page shows beside its scoring controls."""
    found = [headline.overlap(report), *headline.cautions(report)]
    return [*filter(None, found), *model_choice.notes(report.study)]


def overview(report: Report, by: str | None) -> list[Section]:
    """What the command prints."""
    found = [Section("", [*headline.answer(report), headline.scope(report), *cautions(report)])]
    if report.raters:
        found += [models(report), people(report), precision(report)]
        found += [breakdown(report, by)] if by else []
    return found + ([gold(report)] if report.gold else [])


def in_detail(report: Report, model: str | None, own_words: Sequence[Cloze]) -> list[Section]:
    """What the command prints on request."""
    found = [pairs(report), raters(report)]
    if model:
        found.append(Section("Verdicts", [wording.verdict_accuracy(report, model)]))
        found.append(_listed(f"Where {model} and people disagree", Disagreements(report, model)))
    found.append(_listed("Where people disagree", Disagreements(report)))
    found += [
        Section(f"Own words for {one.item.id}", [one.item.sentence], tables.words(one))
        for one in own_words
    ]
    return [*found, Section("Methods", [methods.as_text(report)]), versions(report)]


def _listed(title: str, found: Disagreements) -> Section:
    rows: list[list[Cell]] = [
        [one.item.id, one.filler, one.account] for one in found.described(found.rows)
    ]
    return Section(title, [], TextTable(["Item", "Filler", "Disagreement"], rows))
