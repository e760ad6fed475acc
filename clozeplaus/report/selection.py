"""Which of a study's fillers and ratings a report uses, and how their columns group them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from clozeplaus.analysis.correlation import Floats, Integers
from clozeplaus.errors import InputError
from clozeplaus.names import name_key
from clozeplaus.studies.data import StudyData

KIND = "kind"

_FEW_GROUPS = 12
# Words in the labels of a pair's better and worse sentence.
_BETTER = (
    "good|plaus(ible)?|gram(matical)?|acceptable|typical|possible|likely|congruent|expected|"
    "sensible|correct|natural|felicitous|coherent"
)
_WORSE = f"bad|wrong|anomalous|violation|(im|in|un|a|non ?|not |less )({_BETTER})"
_ANSWERS = {"1": 1, "true": 1, "yes": 1, "0": -1, "false": -1, "no": -1}


@dataclass(frozen=True)
class Filters:
    """What to keep; an empty field keeps everything.

    `where` has values by the heading of an item file's extra column, and `answers` by the name of a
    question that the lead asked the raters.
    """

    raters: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    blind_only: bool = False
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    answers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pairs:
    """The rows of each pair's better and worse filler.

    `by_people` names the better condition where no label says which it is, so that people's mean
    ratings decided.
    """

    better: Integers
    worse: Integers
    by_people: str = ""


def raters(data: StudyData) -> list[str]:
    """Those with a rating that counts."""
    return sorted(data.ratings.loc[~data.ratings["excluded"], "rater"].unique(), key=name_key)


def columns(data: StudyData) -> pd.DataFrame:
    """By `filler_id`, what fillers can be grouped by: their kind and the extra columns."""
    kinds = data.fillers.set_index("filler_id")[[KIND]]
    return kinds.join(data.columns.drop(columns=KIND, errors="ignore"))


def values(cells: "pd.Series[str]") -> list[str]:
    """The distinct cells that are not empty. Those that differ only in case count as one."""
    by_key = {name_key(cell): cell for cell in cells.unique()[::-1] if cell}
    return [by_key[key] for key in sorted(by_key)]


def groupings(data: StudyData) -> list[str]:
    """The columns that divide the fillers: the kind, then those with the fewest values."""
    sizes = columns(data).nunique()
    return sorted(sizes.index[sizes > 1], key=lambda name: (name != KIND, sizes[name]))


def grouping(data: StudyData, asked: str | None) -> str | None:
    """The column that was asked for, or else the first that divides the fillers into few groups."""
    if asked is None:
        sizes = columns(data).nunique()
        return next((name for name in groupings(data) if sizes[name] <= _FEW_GROUPS), None)
    return known("column", [asked], list(columns(data).columns))[0]


def pairs(table: pd.DataFrame, items: Integers, means: Floats) -> Pairs | None:
    """The items with two fillers, of which a column of `table` marks one as the better.

    The arguments go by filler, with an item's fillers together.
    """
    _, numbers, sizes = np.unique(items, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(sizes[numbers] == 2).reshape(-1, 2)
    for heading, cells in table.iloc[rows.ravel()].items():
        sides = cells.map({cell: _side(cell, str(heading)) for cell in cells.unique()})
        both = sides.to_numpy(int).reshape(-1, 2)
        if (opposed := both[:, 0] * both[:, 1] < 0).any():
            return Pairs(rows[opposed][both[opposed] > 0], rows[opposed][both[opposed] < 0])
    for _, cells in table.iloc[rows.ravel()].items():
        both = cells.to_numpy().reshape(-1, 2)
        if cells.nunique() == 2 and cells.ne("").all() and (both[:, 0] != both[:, 1]).all():
            by_value = pd.Series(means[rows.ravel()]).groupby(both.ravel()).mean()
            if by_value.notna().all():
                better = by_value.idxmax()
                return Pairs(rows[both == better], rows[both != better], str(better))
    return None


def _side(label: str, heading: str = "") -> int:
    """1 for the label of a better sentence, -1 for that of a worse one, else 0."""
    words = " ".join(re.findall("[a-z0-9]+", label.lower()))
    if heading and words in _ANSWERS:
        return _ANSWERS[words] * _side(heading)
    if re.search(rf"\b({_WORSE})\b", words):
        return -1
    return 1 if re.search(rf"\b({_BETTER})\b", words) else 0


def fillers(data: StudyData, filters: Filters) -> pd.DataFrame:
    wanted = {KIND: filters.kinds, **filters.where}
    return data.fillers[_matching(columns(data), wanted, "column").to_numpy()]


def of_raters(data: StudyData, filters: Filters, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `rater` passes the filters."""
    if filters.raters:
        rows = rows[rows["rater"].isin(known("rater", filters.raters, raters(data)))]
    if filters.answers:
        answered = data.answers[_matching(data.answers, filters.answers, "question")]
        rows = rows[rows["rater"].isin(answered.index)]
    return rows


def known(what: str, asked: Sequence[str], names: Sequence[str]) -> list[str]:
    """The `names` that were asked for, whatever their case."""
    by_key = {name_key(name): name for name in names}
    for name in asked:
        if name_key(name) not in by_key:
            remedy = f"Choose from: {', '.join(names[:20])}." if names else "Leave the option out."
            raise InputError(f"This study’s results have no {what} “{name}”. {remedy}")
    return [name if name in names else by_key[name_key(name)] for name in asked]


def _matching(
    table: pd.DataFrame, wanted: Mapping[str, Sequence[str]], what: str
) -> "pd.Series[bool]":
    keep = pd.Series(True, index=table.index)
    for name, asked in wanted.items():
        if asked:
            (heading,) = known(what, [name], list(table.columns))
            keys = set(map(name_key, known(heading, asked, values(table[heading]))))
            keep &= table[heading].isin(
                [cell for cell in table[heading].unique() if name_key(cell) in keys]
            )
    return keep
