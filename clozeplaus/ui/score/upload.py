"""Scoring an uploaded file and handing back the results."""

import streamlit as st

from clozeplaus import scoring
from clozeplaus.formats import items as item_files
from clozeplaus.formats.tables import write_table
from clozeplaus.items import Item
from clozeplaus.results import ENSEMBLE, Result
from clozeplaus.ui import style
from clozeplaus.ui.waiting import progress_bar

_PREVIEW_ROWS = 1000


def draw() -> None:
    file = st.file_uploader(
        "A file with a sentence and fillers for each item",
        type=list(item_files.SUFFIXES),
        key="score.file",
    )
    st.download_button("Download a template", item_files.template(), "items.csv", on_click="ignore")
    if file is None:
        return
    kept = st.session_state.get("score.upload", {})
    if kept.get("id") != file.file_id:
        kept = {"id": file.file_id, "items": item_files.read_items(file.getvalue(), file.name)}
        st.session_state["score.upload"] = kept
    items = kept["items"]
    label = f"Score {len(items):,} item{'' if len(items) == 1 else 's'}"
    if "rows" not in kept and st.button(label, type="primary"):
        with progress_bar() as progress:
            results = scoring.score_items(items, progress=progress)
        kept["rows"] = _rows(items, results)
        kept["warnings"] = dict.fromkeys(text for one in results for text in one.warnings())
    if "rows" not in kept:
        return
    rows = kept["rows"]
    for warning in kept["warnings"]:
        style.notice(warning, "warning")
    with st.container(horizontal=True):
        for suffix in (".csv", ".xlsx"):
            st.download_button(
                f"Download results ({suffix})",
                lambda suffix=suffix: write_table(rows, suffix),  # type: ignore[misc]
                f"scores{suffix}",
                on_click="ignore",
            )
    st.dataframe(rows[:_PREVIEW_ROWS], hide_index=True)
    if len(rows) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS:,} of {len(rows):,} rows. The downloads hold all.")


def _rows(items: list[Item], results: list[Result]) -> list[dict[str, object]]:
    return [
        {
            "id": item.id,
            "sentence": item.sentence,
            "filler": filler.text,
            "verdict": filler.verdict.value,
            "score": round(filler.score, 4),
            **{
                name: round(one.score, 4) for name, one in filler.models.items() if name != ENSEMBLE
            },
        }
        for item, result in zip(items, results, strict=True)
        for filler in result.fillers
    ]
