"""A report's long lists, with a row a filler or a word, for a grid or a CSV file."""

from collections.abc import Sequence

import pandas as pd

from clozeplaus.formats.writing import write_table
from clozeplaus.report.cloze import Cloze
from clozeplaus.report.disagreements import Disagreements
from clozeplaus.report.figures import Report


def fillers(report: Report) -> pd.DataFrame:
    """A row for each rated filler, with all that is needed to recompute the correlations."""
    frame = report.fillers.assign(
        sentence=[report.items[item_id].sentence for item_id in report.item_ids],
        mean_rating=report.fillers["mean"],
        mean_z=report.target,
    )
    own = frame[["item", "kind", "sentence", "filler", "ratings", "mean_rating", "gold"]]
    added = frame[["sd", *["mean_z"] * report.z_scores, "adjudicated"]]
    columns = dict(own.items())
    extra = report.data.columns.loc[frame["filler_id"]].reset_index(drop=True)
    scores = {name: pd.Series(one.shown) for name, one in report.scores.items()}
    # A model or a file's column may have the name of one of ours.
    for name, values in scores.items():
        columns[f"{name} (model)" if name in (*own, *added) else name] = values
    for heading, values in [*added.items(), *extra.items()]:
        columns[f"{heading} (column)" if heading in columns else heading] = values
    return pd.DataFrame(columns).loc[report.rated.index]


def disagreements(report: Report) -> pd.DataFrame:
    """Those among people, and then each model's."""
    rows = []
    for model in [None, *report.models]:
        found = Disagreements(report, model)
        rows += [
            (model or "", one.item.id, one.item.sentence, one.filler, one.account)
            for one in found.described(found.rows)
        ]
    return pd.DataFrame(rows, columns=["model", "item", "sentence", "filler", "disagreement"])


def own_words(found: Sequence[Cloze]) -> pd.DataFrame:
    rows = [
        (
            one.item.id,
            one.item.sentence,
            word.text,
            word.raters,
            one.answers,
            word.people,
            word.model,
        )
        for one in found
        for word in one.words()
    ]
    columns = ["item", "sentence", "word", "raters", "answers", "cloze", "language_model"]
    return pd.DataFrame(rows, columns=columns)


def to_csv(frame: pd.DataFrame) -> bytes:
    columns = list(frame.columns)
    rows = [
        dict(zip(columns, row, strict=True)) for row in frame.itertuples(index=False, name=None)
    ]
    return write_table(rows, ".csv", columns)
