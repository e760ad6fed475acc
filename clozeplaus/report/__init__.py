"""What a study's ratings say about the models: the Compare page and `clozeplaus study report`.

`figures` computes a Report from the ratings that `selection` keeps. `statistics` declares what each
model is judged by. `headline`, `sections`, `conditions`, `fillers` and `charts` present it, and
`files` writes it, through `markup`, `latex` and `drawing`.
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
    from clozeplaus.report import figures, files, selection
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
    return files.ReportFiles(
        report, None, selection.grouping(report.data, by), ask_model=False
    ).json()
