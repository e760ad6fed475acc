"""A report's main figures for each clarification kind, or each value of an extra column."""

from dataclasses import dataclass

import numpy as np

from clozeplaus.analysis import agreement, reliability
from clozeplaus.analysis.intervals import Estimate
from clozeplaus.report import selection
from clozeplaus.report.figures import Report
from clozeplaus.store.keys import name_key

MAX_GROUPS = 40


@dataclass(frozen=True)
class Group:
    """`value` is empty for the fillers that have none. `mean` and `sd` are of fillers' means."""

    value: str
    fillers: int
    mean: float
    sd: float | None
    alpha: Estimate
    models: dict[str, Estimate]


@dataclass(frozen=True)
class Breakdown:
    """The MAX_GROUPS largest groups of rated fillers; `omitted` counts the others."""

    column: str
    groups: list[Group]
    omitted: int


def by_column(report: Report, column: str) -> Breakdown:
    cells = selection.columns(report.data).loc[report.rated["filler_id"], column]
    spelled = {name_key(value): value for value in selection.values(cells)}
    keys = cells.map({cell: name_key(cell) for cell in cells.unique()})
    rows = report.rated.groupby(keys.to_numpy()).groups
    largest = sorted(rows, key=lambda key: -len(rows[key]))[:MAX_GROUPS]
    groups = [_group(report, spelled.get(str(key), ""), list(rows[key])) for key in largest]
    return Breakdown(column, sorted(groups, key=_order), len(rows) - len(groups))


def _group(report: Report, value: str, rows: list[int]) -> Group:
    means, items = report.fillers["mean"].to_numpy()[rows], report.item_ids[rows]
    scores = {name: report.values[name][rows] for name in report.models}
    return Group(
        value,
        len(rows),
        float(means.mean()),
        float(np.std(means, ddof=1)) if len(rows) > 1 else None,
        reliability.ordinal_alpha(report.tallies[rows], items),
        agreement.correlations(report.target[rows], scores, items),
    )


def _order(group: Group) -> tuple[bool, int, str]:
    """List 2 before list 10, and the fillers with no value last."""
    digits = len(group.value) if group.value.isdecimal() else 0
    return not group.value, digits, name_key(group.value)
