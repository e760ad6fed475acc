"""A scored file: its summary, its downloads, and rows that open as items."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd
import streamlit as st

from clozeplaus.batches import table
from clozeplaus.batches.jobs import FileJob
from clozeplaus.items import Item, Verdict
from clozeplaus.results import Result
from clozeplaus.ui import style
from clozeplaus.ui.score import state

_ROWS_SHOWN = 5000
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
        _table(job, rows[rows.index.isin(wanted)], shown)
    else:
        _table(job, rows, shown)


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
    return table.beside(own, table.of_results(job.results or []), lambda _: None).round(4)


def _own_columns(item: Item, place: int) -> dict[str, str]:
    return {"id": item.id, "sentence": item.sentence} | item.columns_of(place)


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


def _table(job: FileJob, rows: pd.DataFrame, shown: str) -> None:
    if rows.empty:
        st.write("There is no such item in this file.")
        return
    key, head = f"score.upload.rows.{job.id}.{shown}", rows.head(_ROWS_SHOWN)

    def open_row() -> None:
        if cells := st.session_state[key].selection.cells:
            state.open_item(job.items[head.index[cells[0][0]]])

    beside_a_score = [f"{name}_{part}" for name in rows for part in ("verdict", "raw")]
    columns = [name for name in rows if name not in beside_a_score and rows[name].notna().any()]
    if not rows["notes"].any():
        columns.remove("notes")
    cut = f" These are the first {len(head):,} of {len(rows):,} rows." * (len(head) < len(rows))
    st.caption(f"Click a row to open its item.{cut}")
    st.dataframe(
        head[columns].round(2).reset_index(drop=True),
        hide_index=True,
        key=key,
        on_select=open_row,
        selection_mode="single-cell",
    )
