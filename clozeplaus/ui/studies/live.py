"""The parts of the Studies page that follow the study while it is open."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, cast

import streamlit as st

from clozeplaus.errors import InputError
from clozeplaus.store.records import Study
from clozeplaus.studies import manage
from clozeplaus.ui import access

REFRESH_SECONDS = 3
# A slow figure is reused for this many times as long as it took, so that open pages take a small
# share of the processor from raters however large the study is. A quick one is never reused.
_REUSE = 20
_SLOW_SECONDS = 0.25

Value = TypeVar("Value")


@dataclass
class _Figure:
    value: Any = None
    expires: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)


_figures: dict[Hashable, _Figure] = {}
_listing = threading.Lock()


def part(draw: Callable[[Study], None]) -> Callable[[Study], None]:
    """Have `draw` run again every few seconds, by itself, with the study as it then is."""

    @st.fragment(run_every=REFRESH_SECONDS)
    @wraps(draw)
    def refreshed(study: Study) -> None:
        if not access.is_lead():
            st.rerun()
        try:
            present = manage.with_id(study.id)
        except InputError:
            st.rerun()  # the whole page then says that the study is gone
        draw(present)

    return refreshed


def recent(compute: Callable[..., Value], *arguments: Hashable) -> Value:
    """`compute(*arguments)`, shared by this process's open pages. Do not change what it returns."""
    with _listing:
        for key, old in list(_figures.items()):
            if old.expires < time.monotonic() and not old.lock.locked():
                del _figures[key]
        figure = _figures.setdefault((compute, arguments), _Figure())
    with figure.lock:
        if figure.expires < (start := time.monotonic()):
            figure.value = compute(*arguments)
            took = time.monotonic() - start
            figure.expires = start + _REUSE * took if took > _SLOW_SECONDS else 0.0
        return cast(Value, figure.value)


def forget() -> None:
    """After a change by the lead, who expects to see it at once."""
    with _listing:
        _figures.clear()
