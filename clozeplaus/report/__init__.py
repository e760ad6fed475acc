"""What a study's ratings say about the models: the Compare page and `clozeplaus study report`.

`figures` computes a Report from the ratings that `selection` keeps. `statistics` declares what each
model is judged by. `headline`, `sections`, `conditions`, `fillers` and `charts` present it, and
`files` writes it, through `markup`, `latex` and `drawing`.
"""

from typing import Any


def summary(study: str, **options: Any) -> dict[str, Any]:  # OLD NAME: tests.report.study.summary
    import clozeplaus

    return clozeplaus.open_study(study).report(score=False, **options)
