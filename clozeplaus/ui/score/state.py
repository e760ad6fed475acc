"""The request that the Score page is answering, and the callbacks that change it.

The form holds a draft. Pressing Score, or any button that acts on the text, makes it the request.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import streamlit as st

from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.items import Item, join_fillers, split_at_commas, split_fillers
from clozeplaus.models import catalogue, table
from clozeplaus.preparation import with_spaced_blank
from clozeplaus.ui.links import OPTIONAL_FIELDS
from clozeplaus.ui.score import address, fields, memory
from clozeplaus.ui.score.request import Request, Wording, is_small_edit
from clozeplaus.ui.score.starters import starters

TAB_KEY = "score.tab"
TABS = ("One instruction", "A file")


@dataclass
class Page:
    request: Request
    # True from a change on the page until the address bar has been given it.
    changed: bool = False
    # The request's context, until a new text in the form leaves it behind.
    carried: dict[str, str] = field(default_factory=dict)
    left_behind: dict[str, str] = field(default_factory=dict)
    # Models that the person chose on this page, as opposed to those that a link named.
    confirmed: set[str] = field(default_factory=set)
    open_card: str | None = None
    slow_models: list[str] | None = None
    # The address named a long text that only another visit to the page knew.
    link_was_lost: bool = False


def page() -> Page:
    if "score.page" not in st.session_state:
        first = next(iter(starters().values()))
        st.session_state["score.page"] = Page(first)
        _show(first)
        page().changed = False  # so that a link comes before the first example
    found: Page = st.session_state["score.page"]
    return found


def follow_address() -> Request:
    """Bring the request and the address bar into step, whichever of the two has changed."""
    now = page()
    if not now.changed and (linked := address.read(now.request)) != now.request:
        _show(linked)
    now.link_was_lost |= address.is_lost()
    address.write(now.request)
    now.changed = False
    return now.request


def chosen_models() -> list[str]:
    """With the ensemble spelled out.

    Anybody can write a link, so a model that fetches files or sends text waits for a press.
    """
    if page().request.models == ():
        raise InputError("No model is chosen. Choose at least one under Models.")
    models = scoring.members(page().request.models)
    unconfirmed = [name for name in models if name not in page().confirmed and _reaches_out(name)]
    if unconfirmed:
        raise InputError(
            f"The link asks for {', '.join(unconfirmed)}, which may download files or send your "
            "text to another machine. Press Score to go on, or remove it under Models."
        )
    return models


def submit() -> None:
    """Answer what the form holds. Asking the same again tries failed models again."""
    request = _draft()
    if request == page().request:
        memory.forget()
    if request.wording.context:
        page().left_behind = {}
    page().confirmed.update(request.models or ())
    _ask(request)


def open_item(item: Item) -> None:
    """Show `item` on the first tab, with the models that are chosen."""
    _show(Request(Wording.of(item), tuple(dict.fromkeys(item.fillers)), page().request.models))
    st.session_state[TAB_KEY] = TABS[0]


def open_example() -> None:
    if label := fields.get("example"):
        _show(replace(starters()[label], models=page().request.models))


def rewrite(text: str, fillers: Sequence[str] = (), original: str | None = None) -> None:
    """Go on with the same step in other words, and so with the same context."""
    request = page().request
    wording = replace(request.wording, text=text)
    _show(replace(request, wording=wording, fillers=tuple(fillers), original=original))


def space_the_blank() -> None:
    fields.put("text", with_spaced_blank(fields.get("text")))
    submit()


def split_fillers_at_commas() -> None:
    fields.put("fillers", join_fillers(split_at_commas(fields.get("fillers"))))
    submit()


def add_fillers(shown: Sequence[str], more: Sequence[str]) -> None:
    """Suggested fillers are not in the form yet, so `shown` names those on the cards."""
    request = _draft()
    fillers = shown if request.needs_suggestions else request.fillers
    _ask(replace(request, fillers=tuple(dict.fromkeys([*fillers, *more]))))


def pin(shown: Sequence[str]) -> None:
    """Keep the wording on the cards, and its fillers, for comparing with the next."""
    pinned = page().request.wording
    add_fillers(shown, ())
    _ask(replace(page().request, pinned=pinned))


def unpin() -> None:
    _ask(replace(_draft(), pinned=None))


def choose_models(models: Sequence[str]) -> None:
    fields.put("models", list(models))
    submit()


def set_context(context: dict[str, str]) -> None:
    page().carried = page().left_behind = {}
    for name in OPTIONAL_FIELDS:
        fields.put(name, context.get(name, ""))
    _ask(_draft())


def leave_context_behind() -> None:
    """Empty the context fields that came with another text. Those typed since then stay."""
    now, text = page(), fields.get("text")
    if not text.strip() or is_small_edit(now.request.wording.text, text):
        return
    if stale := {name: old for name, old in now.carried.items() if fields.get(name) == old}:
        now.left_behind = stale
    elif not now.request.wording.context:
        now.left_behind = {}  # it belonged to the text before the last
    now.carried = {}
    for name in stale:
        fields.put(name, "")


def toggle_card(filler: str) -> None:
    page().open_card = None if page().open_card == filler else filler


def _reaches_out(model: str) -> bool:
    if scoring.sends_text(model):
        return True
    is_ready = catalogue.entry(model).state is catalogue.Readiness.READY
    return scoring.reads_own_source(model) and not is_ready


def _draft() -> Request:
    leave_context_behind()
    asked = page().request
    wording = Wording(*(fields.get(name) for name in ("text", *OPTIONAL_FIELDS)))
    fillers = tuple(split_fillers(fields.get("fillers")))
    models = tuple(fields.get("models"))
    same_step = is_small_edit(asked.wording.text, wording.text)
    if not same_step and fillers == asked.fillers and not _keeps_fillers(asked, wording):
        fillers = ()
    return Request(
        wording,
        fillers,
        None if models == table.lineup() else models,
        asked.original if same_step and asked.original in ("", *fillers) else None,
        asked.pinned,
    )


def _keeps_fillers(asked: Request, new: Wording) -> bool:
    """The user's fillers may be meant for a new blank too. An example's are only if pinned."""
    of_example = any(one.fillers == asked.fillers for one in starters().values())
    return new.has_blank and not (of_example and asked.pinned is None)


def _show(request: Request) -> None:
    """Answer a request that did not come from the form."""
    page().left_behind = {}
    for name in ("text", *OPTIONAL_FIELDS):
        fields.put(name, getattr(request.wording, name))
    fields.put("models", list(table.lineup() if request.models is None else request.models))
    fields.put("fillers", join_fillers(request.fillers))
    _ask(request)


def _ask(request: Request) -> None:
    now = page()
    if request != now.request:
        now.open_card = None
    now.request, now.carried = request, request.wording.context
    now.changed, now.link_was_lost = True, False
    # Left as typed if they read the same, so that commas stay commas.
    if split_fillers(fields.get("fillers")) != list(request.fillers):
        fields.put("fillers", join_fillers(request.fillers))
    examples = (label for label, one in starters().items() if one.wording == request.wording)
    fields.put("example", next(examples, None))
