"""What a study's ratings say about the models: the Compare page and `clozeplaus study report`.

`figures` computes a Report from the ratings that `selection` keeps. `headline`, `wording`, `tables`
and `charts` present it, and `files` writes it for a reader or a paper.
"""

from collections.abc import Mapping, Sequence
from typing import Any

Values = str | Sequence[str]


def summary(
    study: str,
    *,
    raters: Values = (),
    kinds: Values = (),
    blind: bool = False,
    where: Mapping[str, Values] | None = None,
    answers: Mapping[str, Values] | None = None,
    z_scores: bool = False,
    by: str | None = None,
) -> dict[str, Any]:
    """What `clozeplaus study report --json --no-score` prints."""
    from clozeplaus.report import as_json, cloze, figures, selection
    from clozeplaus.studies import data

    def listed(values: Values) -> tuple[str, ...]:
        return tuple(map(str, [values] if isinstance(values, str | int) else values))

    filters = selection.Filters(
        listed(raters),
        listed(kinds),
        blind,
        {name: listed(values) for name, values in (where or {}).items()},
        {name: listed(values) for name, values in (answers or {}).items()},
    )
    report = figures.Report(data.load(study), filters, z_scores=z_scores)
    return as_json.to_json(report, selection.grouping(report.data, by), cloze.of_report(report))
