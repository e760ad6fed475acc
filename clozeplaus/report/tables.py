"""A report as tables of text, as JSON and as a CSV file."""

from dataclasses import asdict, dataclass
from typing import Any

from clozeplaus.analysis import verdicts
from clozeplaus.analysis.agreement import Estimate
from clozeplaus.formats.tables import write_table
from clozeplaus.report.figures import Report
from clozeplaus.report.wording import bounds, number

UNDEFINED = "undefined"

_ESTIMATE = ["Spearman", "95% interval", "n"]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


def models(report: Report) -> Table:
    rows = [
        [name, *_cells(one), f"{verdicts.accuracy(report.confusions[name]):.0%}" if one.n else "–"]
        for name, one in report.agreement.estimates.items()
    ]
    return Table(["Model", *_ESTIMATE, "Verdict accuracy"], rows)


def differences(report: Report) -> Table:
    rows = [
        [a, b, *_cells(gap), "–" if gap.low is None else "yes" if gap.is_clear else "no"]
        for (a, b), gap in report.agreement.differences.items()
    ]
    return Table(["Model", "Against", "Difference", *_ESTIMATE[1:], "More than noise"], rows)


def seats(report: Report) -> Table:
    names = list(report.yardstick.models)
    rows = [
        [
            report.raters[seat.rater],
            f"{seat.n:,}",
            f"{UNDEFINED}: {seat.reason}" if seat.own is None else number(seat.own),
            *(number(seat.models[name]) if seat.models else "–" for name in names),
        ]
        for seat in report.yardstick.seats
    ]
    return Table(["Rater", "n", "Their own", *names], rows)


def gold(report: Report) -> Table:
    rows = [[name, *_cells(one)] for name, one in report.gold.items()]
    return Table(["Against gold", *_ESTIMATE], rows)


def versions(report: Report) -> Table:
    rows = [[name, ", ".join(known)] for name, known in report.versions.items()]
    return Table(["Model", "Version"], rows)


def to_json(report: Report) -> dict[str, Any]:
    """What `clozeplaus study report --json` prints."""
    yardstick = report.yardstick
    return {
        "study": report.study,
        "filters": asdict(report.filters),
        "ratings": report.ratings,
        "raters": len(report.raters),
        "not_blind": report.not_blind,
        "excluded": report.excluded,
        "alpha": report.alpha.value,
        "alpha_reason": report.alpha.reason or None,
        "models": {
            name: _fields("spearman", one)
            | {
                "accuracy": verdicts.accuracy(report.confusions[name]) if one.n else None,
                "confusion": report.confusions[name].tolist(),
                "versions": report.versions[name],
            }
            for name, one in report.agreement.estimates.items()
        },
        "differences": [
            {"model": a, "against": b} | _fields("difference", gap)
            for (a, b), gap in report.agreement.differences.items()
        ],
        "yardstick": {
            "people": yardstick.people,
            "models": yardstick.models,
            "raters": {
                report.raters[seat.rater]: {
                    "spearman": seat.own,
                    "n": seat.n,
                    "models": seat.models,
                    "reason": seat.reason or None,
                }
                for seat in yardstick.seats
            },
        },
        "gold": {name: _fields("spearman", one) for name, one in report.gold.items()},
    }


def to_csv(report: Report) -> bytes:
    """A row for each rated filler, with all that is needed to recompute the correlations."""
    rated = report.rated
    frame = rated.assign(
        sentence=[report.items[item_id].sentence for item_id in rated["item_id"]],
        mean_rating=rated["mean"],
        **{name: scores[rated.index] for name, scores in report.scores.items()},
    )
    columns = ["item", "kind", "sentence", "filler", "ratings", "mean_rating", "gold"]
    columns += report.scores
    rows = frame[columns].itertuples(index=False)
    return write_table([dict(zip(columns, row, strict=True)) for row in rows], ".csv", columns)


def _cells(one: Estimate) -> list[str]:
    return [UNDEFINED if one.value is None else number(one.value), bounds(one), f"{one.n:,}"]


def _fields(name: str, one: Estimate) -> dict[str, Any]:
    fields = asdict(one)
    return {name: fields.pop("value")} | fields | {"reason": one.reason or None}
