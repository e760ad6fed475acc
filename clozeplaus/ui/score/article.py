"""A whole article: its marks one after another, each to accept, reword or dismiss."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clozeplaus.clarify.draft import Draft, Finding
from clozeplaus.clarify.review import Mark, Place, Reviewer
from clozeplaus.errors import ClozeplausError
from clozeplaus.items import Item
from clozeplaus.phrases import counted
from clozeplaus.text.steps import Kind
from clozeplaus.ui import style, waiting
from clozeplaus.ui.score import cards, rating, scores, state, widgets
from clozeplaus.ui.score.request import OPTIONAL_FIELDS

CAUTION = (
    "The marks and scores judge how a step reads, **not whether it is true or safe**. "
    "Check that a rewrite says what you mean."
)
_HINTS = {
    Kind.AMOUNT: "The amount",
    Kind.TIME: "A time, or what to wait for",
    Kind.TEMPERATURE: "The temperature",
}


@dataclass
class _Desk:
    """The current place is the first that is open from the offset `at` on."""

    draft: Draft | None = None
    # The article that was last put away, so that doing so by mistake loses nothing.
    closed: Draft | None = None
    at: int = 0
    error: str = ""
    notes: dict[str, None] = field(default_factory=dict)


def load_style() -> None:
    st.html(Path(__file__).with_name("article.css"))


def draw() -> None:
    load_style()
    desk = _desk()
    # The browser keeps a copy, and hands it back to a session that has had no article.
    saved = desk.draft.saved() if desk.draft else "" if desk.closed else None
    with st.container(key="score-article-script"):
        widgets.component("article", "", {"saved": saved}, _receive)
    with st.container():
        if desk.error:
            style.notice(desk.error, "error")
    try:
        if not desk.draft:
            _opening(desk)
        elif waiting.models_ready():
            _editing(desk, desk.draft)
    except ClozeplausError as error:
        style.notice(str(error), "error")


def open_typed() -> None:
    """Go on here with what the first tab's form holds."""
    state.leave_context_behind()
    context = {name: widgets.get(name) for name in OPTIONAL_FIELDS}
    _open(lambda: Draft(state.typed_text().encode(), context=context))
    state.open_tab(state.TABS["article"])


def reason_html(mark: Mark | Place) -> str:
    is_said = mark.kind is Kind.PRONOUN or not mark.two_readings
    return escape(mark.reason) + ("" if is_said else " <b>Two readings fit.</b>")


def rewrites(
    key: str,
    mark: Mark | Place,
    item: Callable[[Sequence[str]], Item],
    apply: Callable[[str], None],
    *,
    with_keys: bool = False,
) -> None:
    """The mark's rewrites and the writer's own, each with its score and a button."""
    rows = st.container(gap="xsmall")
    own = st.text_input(
        "Your own words",
        key=f"score-own-{key}",
        placeholder=f"{_HINTS.get(mark.kind, 'What is meant')}, then Enter",
    ).strip()
    fillers = list(mark.fillers)
    try:
        if own and own not in [one.text for one in fillers]:
            fillers += scores.of(item([own])).fillers
    except ClozeplausError as error:
        style.notice(str(error), "error")
    for number, filler in enumerate(fillers, 1):
        with rows.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.html(cards.plain_html(item([filler.text]), filler), width="stretch")
            st.button(
                "Apply",
                key=f"score.apply.{key}.{widgets.digest(filler.text)}",
                shortcut=str(number) if with_keys else None,
                on_click=apply,
                args=(filler.text,),
            )
    if not fillers:
        with rows:
            st.html(f'<div class="cp-asked">{style.sentence_html(item(["?"]), "?")}</div>')


def _desk() -> _Desk:
    desk: _Desk = st.session_state.setdefault("score.article", _Desk())
    return desk


def _receive(sent: int | str) -> None:
    """From article.js: the offset of a mark that was clicked, or the browser's copy."""
    if isinstance(sent, int):
        _go_to(sent)
    elif not _desk().draft:
        with suppress(ClozeplausError, ValueError, TypeError):
            _desk().draft = Draft.restored(sent)


def _attempt(change: Callable[..., object], *arguments: object) -> None:
    try:
        _desk().error = ""
        change(*arguments)
    except ClozeplausError as error:
        _desk().error = str(error)


def _open(make: Callable[[], Draft | None]) -> None:
    def change(desk: _Desk) -> None:
        desk.draft, desk.closed, desk.at = make(), desk.draft or desk.closed, 0

    _attempt(change, _desk())


def _go_to(offset: int) -> None:
    _desk().at, _desk().error = offset, ""


def _opening(desk: _Desk) -> None:
    def context() -> dict[str, str]:
        return {"title": st.session_state["score.article.title"].strip()}

    def from_box() -> Draft:
        return Draft(st.session_state["score.article.text"].encode(), context=context())

    def from_file() -> Draft | None:
        file = st.session_state["score.article.file"]
        return Draft(file.getvalue(), file.name, context()) if file else None

    pasted, opened = st.columns([3, 2], gap="large")
    pasted.text_area(
        "Paste an article, as plain text or Markdown",
        height=300,
        key="score.article.text",
        persist_state="session",
    )
    pasted.button("Review", type="primary", width="stretch", on_click=_open, args=(from_box,))
    opened.file_uploader(
        "Or open a file",
        type=["txt", "md", "markdown", "mdx", "text"],
        key="score.article.file",
        on_change=_open,
        args=(from_file,),
    )
    opened.text_input(
        "Title, if the text does not open with one",
        key="score.article.title",
        persist_state="session",
    )
    if desk.closed:
        opened.button("Back to the last article", on_click=_open, args=(lambda: desk.closed,))


def _editing(desk: _Desk, draft: Draft) -> None:
    findings, unreviewed = draft.findings(), draft.unreviewed()
    current = next((one for one in findings if one.span[0] >= desk.at), None)
    # A step that was just edited may have the next place, so no later one is offered meanwhile.
    next_up = next((step.span()[0] for step in unreviewed if step.span()[1] >= desk.at), None)
    if next_up is None:
        current = current or next(iter(findings), None)
    elif current and next_up < current.span[0]:
        current = None
    with st.container(horizontal=True, vertical_alignment="center"):
        style.headline(_standing(draft, len(findings)))
        _actions(draft)
    bar = st.empty()
    acting, reading = st.columns([1, 1], gap="medium")
    with reading:
        st.html(_article_html(draft, findings, current))
    with acting:
        with st.container(border=bool(current), gap="xsmall", key="score-article-place"):
            if current:
                _place(draft, findings, current)
        _outcome(draft, findings)
        for note in desk.notes:
            style.notice(note, "warning")
        st.caption(CAUTION)
    if unreviewed:
        _review_some(desk, draft, bar)


def _review_some(desk: _Desk, draft: Draft, bar: DeltaGenerator) -> None:
    """Up to the next step that has a mark. A click or a key comes in at each step."""

    def show_progress() -> int:
        left, steps = len(draft.unreviewed()), len(draft.steps)
        bar.progress(1 - left / steps, f"{steps - left} of {counted(steps, 'step')} reviewed")
        return left

    reviewer = Reviewer(state.chosen_models())
    while show_progress() and not draft.review_next(reviewer):
        pass
    desk.notes |= reviewer.notes
    st.rerun()


def _standing(draft: Draft, places: int) -> str:
    steps = counted(len(draft.steps), "step")
    if draft.unreviewed():
        return f"{counted(places, 'place')} so far …" if places else f"Reading {steps} …"
    if places:
        return f"{counted(places, 'place')} could be clearer, in {steps}."
    return (
        f"No place is left open in {steps}."
        if draft.can_undo
        else f"Nothing stands out in {steps}."
    )


def _actions(draft: Draft) -> None:
    def undo() -> None:
        if draft.can_undo:
            _go_to(draft.undo())

    st.button("Undo", shortcut="U", disabled=not draft.can_undo, on_click=undo)
    with st.popover("Copy"):
        st.code(draft.text, language=None, wrap_lines=True, height=300)
    st.download_button("Download", draft.to_bytes(), draft.name, "text/plain", on_click="ignore")
    st.button("Another article", type="tertiary", on_click=_open, args=(lambda: None,))


def _place(draft: Draft, findings: list[Finding], finding: Finding) -> None:
    """Its widgets' keys hold the whole text, so that a doubled key cannot reach the next place."""
    at, step = findings.index(finding), finding.step
    key = widgets.digest((draft.text, finding.span, finding.mark.kind))

    def act(change: Callable[..., None], *arguments: object) -> None:
        _go_to(finding.span[0])
        _attempt(change, *arguments)

    def reword() -> None:
        act(draft.reword, step, st.session_state[f"score.step.{key}"])
        _desk().at = step.span()[0]

    st.caption(f"Place {at + 1} of {len(findings)}")
    st.html(reason_html(finding.mark))
    rewrites(
        key,
        finding.mark,
        lambda fillers: finding.mark.item(step, fillers),
        lambda words: act(draft.accept, finding, words),
        with_keys=True,
    )
    with st.container(horizontal=True):
        dismissal = (draft.dismiss, finding)
        st.button("Dismiss", key=f"score.dismiss.{key}", shortcut="D", on_click=act, args=dismissal)
        for label, offset in (("Previous", -1), ("Next", 1)):
            other = findings[(at + offset) % len(findings)].span[0]
            st.button(
                label, shortcut=label[0], disabled=len(findings) < 2, on_click=_go_to, args=(other,)
            )
    st.caption("Press E to type your own words, and Esc to leave the field.")
    with st.expander("Reword the whole step"):
        source = draft.source(step)
        st.text_area("The step", source, key=f"score.step.{key}", label_visibility="collapsed")
        st.button("Use this wording", key=f"score.reword.{key}", on_click=reword)


def _outcome(draft: Draft, findings: list[Finding]) -> None:
    with st.expander("What changed", expanded=not findings and draft.can_undo):
        lines = ["".join(_change_html(*pair) for pair in line) for line in draft.changes()]
        st.html("".join(f'<p class="cp-change">{one}</p>' for one in lines) or "Nothing yet.")
        if draft.dismissals:
            st.caption(f"You dismissed {counted(draft.dismissals, 'mark')}.")
    if findings and not draft.unreviewed():
        with st.expander("Send the open places to a study"):
            items = [item for one in findings if (item := one.item)]
            if unworded := len(findings) - len(items):
                st.caption(f"{counted(unworded, 'place')} with no words to rate will be left out.")
            if items:
                rating.choose_study()
                rating.send_button(f"Send {counted(len(items), 'place')}", *items)


def _change_html(old: str, new: str) -> str:
    if old == new:
        return escape(old)
    return f"<del>{escape(old)}</del>" * bool(old) + f"<ins>{escape(new)}</ins>" * bool(new)


def _article_html(draft: Draft, findings: list[Finding], current: Finding | None) -> str:
    def marked(finding: Finding) -> tuple[int, int, str]:
        start, end = finding.span
        attributes = f'data-at="{start}" title="{escape(finding.mark.reason)}"'
        is_current = ' aria-current="true"' * (finding is current)
        return start, end, f"<mark {attributes}{is_current}>{escape(draft.text[start:end])}</mark>"

    return f'<div class="cp-article">{style.with_markup(draft.text, map(marked, findings))}</div>'
