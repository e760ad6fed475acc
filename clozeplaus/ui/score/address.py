"""The address bar, which holds the request, so that links, reloading and Back all work alike."""

import hashlib
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from clozeplaus.ui.score.request import Request, from_query, linked_models, to_query

# Web servers refuse longer addresses by default.
_LONGEST_LINK = 8000
_STAND_IN = "long"


def read(current: Request) -> Request:
    """The request that the address asks for. What it leaves open is taken from `current`."""
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    if query == _query(current):
        return current
    if linked := from_query(query) or _long_requests().get(st.query_params.get(_STAND_IN, "")):
        return linked
    return replace(current, models=linked_models(query)) if "model" in query else current


def write(request: Request) -> None:
    """Each change of address is a step in the browser's history."""
    st.query_params.from_dict(_query(request))


def is_too_long(request: Request) -> bool:
    return len(_encoded(request)) > _LONGEST_LINK


def is_lost() -> bool:
    """Whether the address stands for a long request that another visit to the page made."""
    return _STAND_IN in st.query_params and st.query_params[_STAND_IN] not in _long_requests()


def _query(request: Request) -> dict[str, list[str]]:
    """A request that is too long for a link is kept in the session, under a short name."""
    if not is_too_long(request):
        return to_query(request)
    name = hashlib.sha256(_encoded(request).encode()).hexdigest()[:12]
    _long_requests()[name] = request
    models = {key: names for key, names in to_query(request).items() if key == "model"}
    return {_STAND_IN: [name], **models}


def _encoded(request: Request) -> str:
    return urlencode(to_query(request), doseq=True, errors="replace")


def _long_requests() -> dict[str, Request]:
    kept: dict[str, Request] = st.session_state.setdefault("score.long_requests", {})
    return kept
