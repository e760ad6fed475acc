"""A scored file: its summary, its downloads, and rows that open as items."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd
import streamlit as st

from clozeplaus.batches import table
from clozeplaus.batches.jobs import FileJob
from clozeplaus.items import Item, Verdict, split_at_sentence
from clozeplaus.results import Result
from clozeplaus.ui import style
from clozeplaus.ui.links import OPTIONAL_FIELDS
from clozeplaus.ui.score import state
from clozeplaus.ui.studies import tables

_ROWS_SHOWN = 5000
_DOWNLOAD_ONLY = (*OPTIONAL_FIELDS, "kind")
_ALL, _NONE, _SEVERAL = "All items", "No plausible filler", "Several plausible fillers"


def draw(job: FileJob, results: Sequence[Result]) -> None:
    plausible = [
        sum(filler.verdict is Verdict.PLAUSIBLE for filler in result.fillers) for result in results
    ]
    verdicts = Counter(
        filler.verdict for result in results for filler in result.fillers if filler.verdict
    )
    rows = _rows(job)
    st.subheader(
        f"{counted(len(results), 'item')} and {counted(len(rows), 'filler')} scored", anchor=False
    )
    if verdicts:
        _verdict_bar(verdicts)
        st.text(
            f"Items with one plausible filler: {plausible.count(1):,}. With several: "
            f"{sum(count > 1 for count in plausible):,}. With none: {plausible.count(0):,}."
        )
    if said := [*job.notes, *job.warnings]:
        style.notice("\n".join(said), "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = _ALL
        if verdicts:
            shown = st.radio(
                "Show", [_ALL, _NONE, _SEVERAL], horizontal=True, label_visibility="collapsed"
            )
        for suffix in (".csv", ".xlsx"):
            st.download_button(
                f"Download results ({suffix})",
                lambda suffix=suffix: table.to_bytes(rows, suffix),  # type: ignore[misc]
                f"scores{suffix}",
                on_click="ignore",
            )
    if shown != _ALL:
        wanted = [at for at, n in enumerate(plausible) if (n == 0 if shown == _NONE else n > 1)]
        _table(job, rows[rows.index.isin(wanted)])
    else:
        _table(job, rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=2)  # the page runs again for every text that is scored on its other tab
def _rows(job: FileJob) -> pd.DataFrame:
    """Indexed by each row's item."""
    places = [
        (at, place) for at, item in enumerate(job.items) for place in range(len(item.fillers))
    ]
    own = pd.DataFrame(
        [_own_columns(job.items[at], place) for at, place in places], [at for at, _ in places]
    )
    own = own.dropna(axis="columns", how="all")
    return table.beside(own, table.of_results(job.results or []), lambda _: None)


def _own_columns(item: Item, place: int) -> dict[str, object]:
    """All that the file said of the filler, so that a download can be analysed or scored again."""
    known = {name: getattr(item, name) or None for name in ("id", "sentence", *_DOWNLOAD_ONLY)}
    return known | {"gold": item.gold[place] if item.gold else None} | item.columns_of(place)


def _verdict_bar(verdicts: Counter[Verdict]) -> None:
    order = [verdict for verdict in reversed(Verdict) if verdicts[verdict]]
    bar = "".join(
        f'<div style="flex:{verdicts[one]};background:{style.COLOURS[one]}"></div>' for one in order
    )
    legend = " &nbsp; ".join(
        f'<b style="color:{style.COLOURS[one]}">{style.SIGNS[one]}</b> {verdicts[one]:,} '
        f"{one.lower()} ({verdicts[one] / verdicts.total():.0%})"
        for one in order
    )
    st.html(
        '<div aria-hidden="true" style="display:flex;gap:2px;height:.9rem;border-radius:.3rem;'
        f'overflow:hidden;margin-bottom:.4rem">{bar}</div><div>{legend}</div>'
    )


def _table(job: FileJob, rows: pd.DataFrame) -> None:
    if rows.empty:
        st.write("There is no such item in this file.")
        return
    head = rows.head(_ROWS_SHOWN)
    # "open" is the column of buttons.
    hidden = {"open", *_DOWNLOAD_ONLY}
    hidden |= {f"{name}_{part}" for name in rows for part in ("verdict", "raw")}
    number = st.column_config.NumberColumn(format="%.2f")
    columns = {
        name: number if column.dtype == "float64" else {}
        for name, column in ((str(name), rows[name]) for name in rows)
        if name not in hidden and column.replace("", None).notna().any()
    }
    items = [job.items[at] for at in head.index]
    # A cell is too narrow for a whole step, and would cut it off before the blank.
    sentences = {at: split_at_sentence(job.items[at]).sentence for at in head.index.unique()}
    head = head.assign(sentence=head.index.map(sentences))
    tables.with_open_buttons(
        head.reset_index(drop=True), columns, items, state.open_item, "score.upload.rows"
    )
    if len(head) < len(rows):
        st.caption(f"The first {len(head):,} of {len(rows):,} rows. The downloads hold all.")
