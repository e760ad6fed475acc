"""Adding items, after a look at what that will do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from clozeplaus import site_files
from clozeplaus.datasets import claire
from clozeplaus.datasets.examples import examples
from clozeplaus.formats.items import SUFFIXES, template
from clozeplaus.items import Item
from clozeplaus.store.records import Study
from clozeplaus.studies import item_imports
from clozeplaus.studies.item_imports import ItemPlan, Offer, OnCorrection
from clozeplaus.studies.standing import counted
from clozeplaus.ui import file_reading
from clozeplaus.ui.studies import actions

PREVIEW_ROWS = 1_000
_ON_CORRECTION = {
    OnCorrection.KEEP_RATINGS: "Correct them and keep their ratings",
    OnCorrection.RATE_AGAIN: "Correct them and have them rated again",
    OnCorrection.ADD: "Add them as new items",
    OnCorrection.SKIP: "Leave them out",
}


def show(study: Study) -> None:
    sources: dict[str, Callable[[Study], Offer | None]] = {
        "A file": _from_file,
        "The examples": lambda study: item_imports.rescaled(examples(), study.scale),
        "CLAIRE": _from_claire,
    }
    source = st.segmented_control(
        "Add items from",
        list(sources),
        default="A file",
        required=True,
        key=actions.fresh("source"),
    )
    with st.container():
        if offer := sources[source](study):
            _preview(study, offer)
    st.page_link(
        site_files.page("score"),
        label="Or write one on the Score page",
        icon=":material/edit_note:",
    )


def _from_file(study: Study) -> Offer | None:
    upload = st.file_uploader(
        "A table with a sentence and its fillers in each row",
        type=list(SUFFIXES),
        key=actions.fresh(f"items-file-{study.id}"),
    )
    if upload is None:
        st.download_button("Download a template", template, "items.csv", icon=":material/download:")
        return None
    found = file_reading.read_items(upload, study.scale)
    return item_imports.of_file(found) if found else None


def _from_claire(study: Study) -> Offer | None:
    splits = claire.available()
    st.caption(
        "Items of SemEval-2022 Task 7, with its crowd workers’ mean ratings as gold scores. They "
        "are for non-commercial use. The models were fitted on train and calibrated on dev. Some "
        "guides are on subjects that you may not want to show, so read the sample first."
    )
    if not splits:
        if st.button("Download CLAIRE", type="primary"):
            actions.run(claire.fetch, "CLAIRE is downloaded. Choose it again to draw a sample.")
        return None
    with st.container(horizontal=True):
        split = st.selectbox("Split", splits, index=len(splits) - 1)
        count = st.number_input("Items", 1, value=50)
        seed = st.number_input("Seed", 0, value=0, help="The same seed gives the same sample.")
    sample = file_reading.attempt(lambda: item_imports.claire_sample(split, count, seed))
    return item_imports.rescaled(sample, study.scale) if sample else None


def _preview(study: Study, offer: Offer) -> None:
    has_gold = all(item.gold for item in offer.items)
    checks = has_gold and st.session_state.get(actions.fresh("checks"), False)
    plan = item_imports.plan(study.name, offer, checks=checks)
    file_reading.show_notes(plan.notes)
    dropped = 0
    if plan.new:
        kept = _kept(plan.new)
        plan, dropped = replace(plan, new=kept), len(plan.new) - len(kept)
    choice = _on_correction(plan) if plan.corrections else OnCorrection.SKIP
    left_out = f" Left out by you: {dropped:,}." if dropped else ""
    st.text(f"What this will do: {plan.summary(choice)}{left_out}")
    with st.container(horizontal=True, vertical_alignment="center"):
        label = _action(plan, choice)
        pressed = st.button(label or "Nothing to add", type="primary", disabled=not label)
        st.checkbox(
            "As check items",
            disabled=not has_gold,
            help="Items with known answers in a `gold` column, to catch careless raters.",
            key=actions.fresh("checks"),
        )
    if pressed:
        actions.run(lambda: item_imports.apply(plan, choice))


def _kept(new: Sequence[Item]) -> list[Item]:
    """The new items that the lead has not dropped."""
    shown = new[:PREVIEW_ROWS]
    table = pd.DataFrame(
        [
            (one.id, one.title, one.sentence, " | ".join(one.fillers), one.previous, one.following)
            for one in shown
        ],
        columns=["Id", "Title", "Sentence", "Fillers", "Before", "After"],
    )
    table = table.loc[:, (table != "").any()]
    with st.container():
        st.dataframe(table, hide_index=True, height=min(38 + 35 * len(shown), 320))
        if len(new) > len(shown):
            st.caption(f"The first {len(shown):,} of {len(new):,} new items.")
    labels = [f"{one.id}: {one.title or one.sentence}"[:120] for one in shown]
    dropped = st.multiselect(
        "Items to leave out",
        range(len(shown)),
        format_func=labels.__getitem__,
        placeholder="None. Type an id or some words to find one.",
        key=actions.fresh(f"dropped-{hash(tuple(shown))}"),
    )
    return [one for at, one in enumerate(new) if at not in dropped]


def _on_correction(plan: ItemPlan) -> OnCorrection:
    corrections, choices = plan.corrections, list(_ON_CORRECTION)
    rows = [(one.stored.item.id, line) for one in corrections[:PREVIEW_ROWS] for line in one.lines]
    st.write(f"The file has another version of **{counted(len(corrections), 'item')}**.")
    table = pd.DataFrame(rows, columns=["Id", "Change"])
    st.dataframe(table, hide_index=True, height=min(38 + 35 * len(rows), 250))
    return st.radio(
        "What to do with them",
        choices,
        choices.index(OnCorrection.ADD if plan.is_another_list else OnCorrection.KEEP_RATINGS),
        format_func=_ON_CORRECTION.__getitem__,
        key=actions.fresh(f"on-correction-{plan.is_another_list}"),
    )


def _action(plan: ItemPlan, choice: OnCorrection) -> str:
    added, changed = len(plan.new), len(plan.updates)
    if choice is OnCorrection.ADD:
        added += len(plan.corrections)
    elif choice is not OnCorrection.SKIP:
        changed += len(plan.corrections)
    counts = {"add": added, "change": changed}
    parts = [f"{verb} {counted(count, 'item')}" for verb, count in counts.items() if count]
    return " and ".join(parts).capitalize()
