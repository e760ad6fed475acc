"""The Items tab: every filler in a table that opens its item, and adding items after a preview."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit import column_config as column
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clozeplaus import site_files
from clozeplaus.datasets import claire
from clozeplaus.datasets.examples import examples
from clozeplaus.formats.items import template
from clozeplaus.formats.options import ReadOptions
from clozeplaus.formats.tables import SUFFIXES
from clozeplaus.items import Item
from clozeplaus.phrases import counted
from clozeplaus.store.item_summaries import Selection
from clozeplaus.store.records import Study
from clozeplaus.store.wordings import has_only_typos
from clozeplaus.studies import items
from clozeplaus.studies.transfer import items as adding
from clozeplaus.studies.transfer.items import Change, Choices, Offer, OnCorrection, Plan
from clozeplaus.ui import file_reading
from clozeplaus.ui.studies import item_view, page

SHOWN_AT_MOST = 5_000
_SELECTIONS = {
    Selection.ALL: "All fillers",
    Selection.DISPUTED: "Disputed",
    Selection.INCOMPLETE: "Lacking ratings",
    Selection.COMMENTED: "With comments",
    Selection.ADJUDICATED: "Adjudicated",
    Selection.RETIRED: "Retired",
    Selection.CHECKS: "Check items",
}
_ALWAYS = {
    "item": column.TextColumn("Id"),
    "sentence": column.TextColumn("Sentence"),
    "filler": column.TextColumn("Filler"),
    "ratings": column.NumberColumn("Ratings", help="Those that count in the results."),
    "wanted": column.NumberColumn("Wanted"),
    "mean": column.NumberColumn("Mean", format="%.2f"),
    "sd": column.NumberColumn("SD", format="%.2f"),
}
_IF_ANY = {
    "gold": column.NumberColumn("Gold", format="%.2f"),
    "adjudicated": column.NumberColumn("Adjudicated"),
    "state": column.TextColumn("Note"),
}
PREVIEW_ROWS = 1_000
_ON_CORRECTION = {
    OnCorrection.KEEP_RATINGS: "Correct them, and keep the ratings of what is only respelled",
    OnCorrection.RATE_AGAIN: "Correct them and have them rated again",
    OnCorrection.ADD: "Add them as new items",
    OnCorrection.SKIP: "Leave them out",
}


def show(study: Study) -> None:
    if not items.has_items(study):
        _adding(study)
        return
    with st.expander("Add items", icon=":material/add:", key=page.fresh("adding")):
        _adding(study)
    _fillers(study)


@page.live
def _fillers(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search", placeholder="Words, or an id", icon=":material/search:", width=320
        )
        selection = st.selectbox(
            "Show", list(_SELECTIONS), format_func=_SELECTIONS.__getitem__, width=190
        )
        if st.button(
            "More raters on disputed items…", type="tertiary", icon=":material/group_add:"
        ):
            page.open_dialog("More raters on disputed items", partial(_ask_more, study))
    table = page.recent(items.fillers, study, selection, search, SHOWN_AT_MOST + 1)
    if table.empty:
        st.write("No filler fits this search." if search.strip() else "There are none.")
        return
    shown = table.head(SHOWN_AT_MOST)
    used = {name: one for name, one in _IF_ANY.items() if shown[name].notna().any()}
    open_one = partial(item_view.open_item, study)
    page.table_with_buttons(shown, _ALWAYS | used, shown["item_id"].tolist(), open_one, "fillers")
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(table) > SHOWN_AT_MOST:
            st.caption(f"The first {SHOWN_AT_MOST:,} fillers. Search to reach the others.")
        else:
            of = counted(shown["item_id"].nunique(), "item")
            st.caption(f"{counted(len(shown), 'filler')} of {of}. Click a heading to sort.")
        every = partial(items.fillers, study, selection, search)
        page.download_table(
            "Download this table", lambda: items.for_file(study, every()), "fillers.csv"
        )
        if study.own_word:
            words = partial(items.words, study)
            page.download_table("Download cloze probabilities", words, "words.csv")
        if "gold" in used or shown["ratings"].any():
            compare, icon = site_files.page("compare"), ":material/insights:"
            st.page_link(compare, label="See which model agrees", icon=icon)
    _open_single(study, shown["item_id"].unique().tolist())


def _open_single(study: Study, item_ids: list[int]) -> None:
    """The table's own buttons are drawn on a canvas, which a screen reader cannot press."""
    if len(item_ids) == 1 and st.button("Open this item"):
        item_view.open_item(study, item_ids[0])


def _ask_more(study: Study) -> None:
    def ask() -> str:
        changed = items.ask_more(study, disputed, more)
        page.close_dialog()
        return f"{counted(more, 'more rater')} asked for on {counted(changed, 'item')}."

    disputed = page.recent(items.disputed, study)
    st.write(
        f"Disputed now: {counted(len(disputed), 'item')}. A filler is disputed if its ratings "
        "vary more than random answers would, and you have not adjudicated it."
    )
    more = st.number_input("More raters for each", 1, items.MAX_MORE_RATERS, 2)
    if st.button("Ask for them", type="primary", disabled=not disputed):
        page.run(ask)


def _adding(study: Study) -> None:
    sources: dict[str, Callable[[Study], Offer | None]] = {
        "A file": _from_file,
        "The examples": lambda study: adding.rescaled(examples(), study.scale),
        "CLAIRE": _from_claire,
    }
    source = st.segmented_control(
        "Add items from",
        list(sources),
        default="A file",
        required=True,
        key=page.fresh("source"),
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
        "A table of sentences and their fillers, or of sentence pairs, with any ratings",
        type=list(SUFFIXES),
        key=page.fresh(f"items-file-{study.id}"),
    )
    if upload is None:
        st.download_button("Download a template", template, "items.csv", icon=":material/download:")
        return None
    read = partial(_read, study, items.has_items(study), upload.file_id, upload)
    return file_reading.read_items(upload, read)[0]


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Reading the file…")
def _read(
    study: Study, has_items: bool, file_id: str, _upload: UploadedFile, options: ReadOptions
) -> Offer:
    return adding.read(study, _upload.getvalue(), _upload.name, options)


def _from_claire(study: Study) -> Offer | None:
    splits = claire.available()
    st.caption(
        "Items of SemEval-2022 Task 7, with its crowd workers’ mean ratings as gold scores. They "
        "are for non-commercial use. The models were fitted on train and calibrated on dev. Some "
        "guides are on subjects that you may not want to show, so read the sample first."
    )
    if not splits:
        if st.button("Download CLAIRE", type="primary"):
            page.run(claire.fetch, "CLAIRE is downloaded. Choose it again to draw a sample.")
        return None
    with st.container(horizontal=True):
        split = st.selectbox("Split", splits, index=len(splits) - 1)
        count = st.number_input("Items", 1, value=50)
        seed = st.number_input("Seed", 0, value=0, help="The same seed gives the same sample.")
    sample = file_reading.attempt(lambda: adding.claire_sample(split, count, seed))
    return adding.rescaled(sample, study.scale) if sample else None


def _preview(study: Study, offer: Offer) -> None:
    has_gold = all(item.gold for item in offer.items)
    checks = has_gold and st.session_state.get(page.fresh("checks"), False)
    plan = adding.plan(study, offer, checks=checks)
    file_reading.show_notes(plan.notes)
    if plan.new:
        plan = plan.without(_dropped(plan.new))
    on_correction = _on_correction(plan) if plan.corrections else OnCorrection.SKIP
    undo = bool(plan.undoing) and _undo(plan.undoing)
    with_ratings = offer.has_ratings and st.checkbox(
        "Import the file’s ratings too", offer.brings_ratings
    )
    choices = Choices(on_correction or OnCorrection.SKIP, undo, with_ratings)
    report = file_reading.attempt(lambda: adding.preview_ratings(plan, choices))
    file_reading.show_notes(report.notes if report else ())
    st.text(f"What this will do: {plan.summary(choices)} {report or ''}")
    counts = {
        ("add", "item"): len(plan.added(choices)),
        ("change", "item"): len([*plan.updates, *plan.grown, *plan.reworded(choices)]),
        ("import", "rating"): report.changes if report else 0,
    }
    steps = [f"{verb} {counted(count, noun)}" for (verb, noun), count in counts.items() if count]
    is_ready = steps and on_correction and (report or not with_ratings)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = " and ".join(steps).capitalize() or "Nothing to add"
        pressed = st.button(label, type="primary", disabled=not is_ready)
        st.checkbox(
            "As check items",
            disabled=not has_gold,
            help="Items with known answers in a `gold` column, to catch careless raters.",
            key=page.fresh("checks"),
        )
    if pressed:
        page.run(lambda: adding.apply(plan, choices))


def _dropped(new: Sequence[Item]) -> list[Item]:
    """Show the new items, and return those that the lead leaves out."""
    shown = new[:PREVIEW_ROWS]
    table = pd.DataFrame(
        {
            "Id": one.id,
            "Title": one.title,
            "Sentence": one.sentence,
            "Fillers": " | ".join(one.fillers),
            "Gold": " | ".join(f"{gold:.3g}" for gold in one.gold),
            "Before": one.previous,
            "After": one.following,
        }
        for one in shown
    )
    table = table.loc[:, (table != "").any()]
    with st.container():
        st.dataframe(table, hide_index=True, height=min(38 + 35 * len(shown), 320))
        if len(new) > len(shown):
            st.caption(f"The first {len(shown):,} of {len(new):,} new items.")
    labels = [
        f"{one.id}: {one.title or one.sentence} {', '.join(one.fillers)}"[:120] for one in shown
    ]
    dropped = st.multiselect(
        "Items to leave out",
        range(len(shown)),
        format_func=labels.__getitem__,
        placeholder="None. Type an id or some words to find one.",
        key=page.fresh(f"dropped-{hash(tuple(shown))}"),
    )
    return [shown[at] for at in dropped]


def _on_correction(plan: Plan) -> OnCorrection | None:
    """Where a text changes by more than a typo, the lead has to choose."""
    st.write(f"The file has another version of **{counted(len(plan.corrections), 'item')}**.")
    _changes(plan.corrections)
    are_typos = all(has_only_typos(one.stored.item, one.item) for one in plan.corrections)
    likely = OnCorrection.KEEP_RATINGS if are_typos else None
    likely = OnCorrection.ADD if plan.is_another_list else likely
    options = list(_ON_CORRECTION)
    index: int | None = options.index(likely) if likely else None
    return st.radio(
        "What to do with them",
        options,
        index,
        format_func=_ON_CORRECTION.__getitem__,
        key=page.fresh(f"on-correction-{likely}"),
    )


def _undo(undoing: Sequence[Change]) -> bool:
    st.write(f"The file has **{counted(len(undoing), 'item')}** as before your last changes.")
    _changes(undoing)
    return st.checkbox("Undo those changes", key=page.fresh("undo"))


def _changes(changes: Sequence[Change]) -> None:
    rows = [(one.stored.item.id, line) for one in changes[:PREVIEW_ROWS] for line in one.lines]
    table = pd.DataFrame(rows, columns=["Id", "Change"])
    st.dataframe(table, hide_index=True, height=min(38 + 35 * len(rows), 250))
