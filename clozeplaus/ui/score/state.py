"""The request that the Score page is answering, and the callbacks that change it.

The form holds a draft. Pressing Score, or any button that acts on the text, makes it the request.
The address bar holds the request too, so that links, reloading and Back all work alike.
"""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import streamlit as st

from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.items import Item, join_fillers, split_at_commas, split_fillers
from clozeplaus.models import catalogue, table
from clozeplaus.preparation import with_spaced_blank
from clozeplaus.ui.score import widgets
from clozeplaus.ui.score.request import (
    OPTIONAL_FIELDS,
    Request,
    Wording,
    carried_over,
    encoded,
    from_query,
    is_small_edit,
    linked_models,
    starters,
    to_query,
)

TAB_KEY = "score.tab"
# By their name in the address.
TABS = {"": "One instruction", "article": "An article", "file": "A file"}

# Web servers refuse longer addresses by default.
_LONGEST_LINK = 8000
_STAND_IN = "long"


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
    # Why the answer is not the one that was asked for.
    warning: str = ""
    # Requests that are too long for a link, by the short name that the address holds instead.
    long_requests: dict[str, Request] = field(default_factory=dict)
    # The latest answers, so that a click elsewhere on the page scores nothing again.
    answers: dict[Hashable, object] = field(default_factory=dict)


def page() -> Page:
    if "score.page" not in st.session_state:
        first = next(iter(starters().values()))
        st.session_state["score.page"] = Page(first)
        _show(first)
        page().changed = False  # so that a link comes before the first example
    found: Page = st.session_state["score.page"]
    return found


def follow_address() -> Request:
    """Bring the request and the address bar into step, whichever of the two has changed.

    Each change of address is a step in the browser's history.
    """
    now = page()
    if not now.changed:
        st.session_state[TAB_KEY] = TABS.get(st.query_params.get("tab", ""), TABS[""])
        if (linked := _linked_request()) != now.request:
            _show(linked)
    if _STAND_IN in st.query_params and st.query_params[_STAND_IN] not in now.long_requests:
        now.warning = "That text was too long to keep in a link. Paste it again."
    tab = [name for name, label in TABS.items() if name and label == st.session_state.get(TAB_KEY)]
    st.query_params.from_dict(_address(now.request) | ({"tab": tab} if tab else {}))
    now.changed = False
    return now.request


def is_too_long_for_a_link(request: Request) -> bool:
    return len(encoded(request)) > _LONGEST_LINK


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
        page().answers.clear()
    if request.wording.context:
        page().left_behind = {}
    page().confirmed.update(request.models or ())
    _ask(request)


def open_item(item: Item) -> None:
    """Show `item` on the first tab, with the models that are chosen."""
    _show(replace(Request.of(item), models=page().request.models))
    open_tab(TABS[""])


def open_tab(label: str | None = None) -> None:
    """For a callback. With no `label`, the tab that was just clicked."""
    if label:
        st.session_state[TAB_KEY] = label
    page().changed = True


def typed_text() -> str:
    return str(widgets.get("text"))


def open_example() -> None:
    if label := widgets.get("example"):
        _show(replace(starters()[label], models=page().request.models))


def rewrite(text: str, fillers: Sequence[str] = (), original: str | None = None) -> None:
    """Go on with the answered text in other words. What was typed in the form since then stays."""
    asked, draft = page().request, _draft()
    merged = carried_over(asked.wording.text, text, draft.wording.text)
    if merged is None:
        _ask(draft)
        page().warning = "You had changed the text at that place, so this is the answer for yours."
        return
    # Fillers that were scored in a blank are done with. Any others are still to be tried.
    scored = asked.fillers if asked.wording.has_blank else ()
    waiting = [one for one in draft.fillers if one not in scored]
    wording = replace(draft.wording, text=merged)
    both = tuple(dict.fromkeys([*fillers, *waiting]))
    _show(replace(draft, wording=wording, fillers=both, original=original))


def space_the_blank() -> None:
    widgets.put("text", with_spaced_blank(widgets.get("text")))
    submit()


def split_fillers_at_commas() -> None:
    widgets.put("fillers", join_fillers(split_at_commas(widgets.get("fillers"))))
    submit()


def add_fillers(shown: Sequence[str], more: Sequence[str]) -> None:
    """Suggested fillers are not in the form yet, so `shown` names those on the cards."""
    request = _draft()
    fillers = shown if request.needs_suggestions else request.fillers
    _ask(replace(request, fillers=tuple(dict.fromkeys([*fillers, *more]))))


def pin(shown: Sequence[str]) -> None:
    """Keep the wording on the cards, and its fillers, for comparing with the next."""
    now = page()
    now.request = replace(now.request, pinned=now.request.wording)
    # The next wording may be in the form already, and have left this one's context behind.
    for name in now.left_behind.keys() & now.request.wording.context.keys():
        widgets.put(name, widgets.get(name) or now.request.wording.context[name])
    add_fillers(shown, ())


def unpin() -> None:
    _ask(replace(_draft(), pinned=None))


def choose_models(models: Sequence[str]) -> None:
    widgets.put("models", list(models))
    submit()


def change_context(shown: dict[str, str], wanted: dict[str, str]) -> None:
    """From that `shown` above the cards to that `wanted`. A field typed in since then stays."""
    page().carried = page().left_behind = {}
    for name in OPTIONAL_FIELDS:
        if widgets.get(name) in ("", shown.get(name)):
            widgets.put(name, wanted.get(name, ""))
    _ask(_draft())


def leave_context_behind() -> None:
    """Empty the context fields that came with another text. Those typed since then stay.

    While a wording is pinned they all stay, or their loss would pass for the new words' effect.
    """
    now, text = page(), widgets.get("text")
    if now.request.pinned or not text.strip() or is_small_edit(now.request.wording.text, text):
        return
    if stale := {name: old for name, old in now.carried.items() if widgets.get(name) == old}:
        now.left_behind = stale
    elif not now.request.wording.context:
        now.left_behind = {}  # it belonged to the text before the last
    now.carried = {}
    for name in stale:
        widgets.put(name, "")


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
    wording = Wording(*(widgets.get(name) for name in ("text", *OPTIONAL_FIELDS)))
    fillers = tuple(split_fillers(widgets.get("fillers")))
    models = tuple(widgets.get("models"))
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
        widgets.put(name, getattr(request.wording, name))
    widgets.put("models", list(table.lineup() if request.models is None else request.models))
    widgets.put("fillers", join_fillers(request.fillers))
    _ask(request)


def _ask(request: Request) -> None:
    now = page()
    if request != now.request:
        now.open_card = None
    now.request, now.carried = request, request.wording.context
    now.changed, now.warning = True, ""
    # Left as typed if they read the same, so that commas stay commas.
    if split_fillers(widgets.get("fillers")) != list(request.fillers):
        widgets.put("fillers", join_fillers(request.fillers))
    examples = (label for label, one in starters().items() if one.wording == request.wording)
    widgets.put("example", next(examples, None))


def _linked_request() -> Request:
    """The request that the address asks for. What it leaves open is taken from the present one."""
    now = page()
    query = {name: st.query_params.get_all(name) for name in st.query_params if name != "tab"}
    if query == _address(now.request):
        return now.request
    if linked := from_query(query) or now.long_requests.get(st.query_params.get(_STAND_IN, "")):
        return linked
    return replace(now.request, models=linked_models(query)) if "model" in query else now.request


def _address(request: Request) -> dict[str, list[str]]:
    if not is_too_long_for_a_link(request):
        return to_query(request)
    name = hashlib.sha256(encoded(request).encode()).hexdigest()[:12]
    page().long_requests[name] = request
    models = {key: names for key, names in to_query(request).items() if key == "model"}
    return {_STAND_IN: [name], **models}
