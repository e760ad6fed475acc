"""Adding items, after a look at them."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from clozeplaus import site_files
from clozeplaus.datasets import claire
from clozeplaus.datasets.examples import examples
from clozeplaus.errors import InputError
from clozeplaus.formats.items import SUFFIXES, read_items, template
from clozeplaus.items import Item
from clozeplaus.store.records import Study
from clozeplaus.studies import imports, manage
from clozeplaus.ui.studies import actions
from clozeplaus.ui.style import notice

PREVIEW_ROWS = 200


def show(study: Study) -> None:
    sources: dict[str, Callable[[], Sequence[Item]]] = {
        "A file": _from_file,
        "The examples": examples,
        "CLAIRE": _from_claire,
    }
    source = st.segmented_control(
        "Add items from",
        list(sources),
        default="A file",
        required=True,
        key=actions.fresh("source"),
    )
    try:
        offered = sources[source]()
    except InputError as error:
        notice(str(error), "error")
    else:
        if offered:
            _offer(study.name, offered)
    st.page_link(
        site_files.page("score"),
        label="Or write one on the Score page",
        icon=":material/edit_note:",
    )


def _from_file() -> Sequence[Item]:
    upload = st.file_uploader(
        "A table with a sentence and its fillers in each row",
        type=list(SUFFIXES),
        key=actions.fresh("items-file"),
    )
    if upload is None:
        st.download_button("Download a template", template, "items.csv", icon=":material/download:")
        return ()
    return _read(upload.getvalue(), upload.name)


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _read(content: bytes, name: str) -> Sequence[Item]:
    return read_items(content, name)


def _from_claire() -> Sequence[Item]:
    splits = claire.available()
    st.caption(
        "Items of SemEval-2022 Task 7, with its crowd workers’ mean ratings as gold scores. They "
        "are for non-commercial use. The models were fitted on train and calibrated on dev."
    )
    if not splits:
        if st.button("Download CLAIRE", type="primary"):
            actions.run(claire.fetch, "CLAIRE is downloaded. Choose it again to draw a sample.")
        return ()
    with st.container(horizontal=True):
        split = st.selectbox("Split", splits, index=len(splits) - 1)
        count = st.number_input("Items", 1, value=50)
        seed = st.number_input("Seed", 0, value=0, help="The same seed gives the same sample.")
    return imports.claire_sample(split, count, seed)


def _offer(study: str, items: Sequence[Item]) -> None:
    st.dataframe(
        _table(items[:PREVIEW_ROWS]), hide_index=True, height=min(38 + 35 * len(items), 250)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(f"Add {len(items):,} item{'s' * (len(items) > 1)}", type="primary")
        checks = st.checkbox(
            "As check items",
            disabled=not all(item.gold for item in items),
            help="Items with known answers in a `gold` column, to catch careless raters.",
            key=actions.fresh("checks"),
        )
    if pressed:
        actions.run(lambda: manage.add_items(study, items, checks=checks))


def _table(items: Sequence[Item]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (item.id, item.sentence, " | ".join(item.fillers), item.title, item.kind)
            for item in items
        ],
        columns=["Id", "Sentence", "Fillers", "Title", "Kind"],
    )
