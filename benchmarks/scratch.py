"""What the benchmarks of studies share: a data folder to throw away, an app and a browser."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from clozeplaus.items import Item
from clozeplaus.studies import manage, raters
from tests.servers import Server, launch_chromium


@contextmanager
def data_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            CLOZEPLAUS_HOME=folder, CLOZEPLAUS_DATABASE_URL="", CLOZEPLAUS_PASSWORD=""
        )
        yield Path(folder)


@contextmanager
def app_and_browser() -> Iterator[tuple[Server, Browser]]:
    """The server is yet to be started."""
    with data_folder() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright) or sys.exit("This benchmark needs Chromium.")
        server = Server(folder / "server.log")
        try:
            yield server, browser
        finally:
            server.stop()


def new_study(name: str, size: int, **rules: Any) -> None:
    study = manage.create(name, **rules)
    fillers = tuple(f"filler {place}" for place in range(5))
    manage.add_items(study, [Item(f"Step {n}: fetch the ______.", fillers) for n in range(size)])


def open_card(page: Page, server: Server, study: str, rater: str) -> None:
    page.goto(raters.link(server.url, raters.INVITE, raters.invite(manage.find(study), rater)))
    page.locator("#filler").wait_for(timeout=90_000)


def spread(milliseconds: Sequence[float]) -> str:
    median, high, most = np.percentile(milliseconds, [50, 95, 100])
    return f"median {median:,.0f} ms, 95th percentile {high:,.0f} ms, longest {most:,.0f} ms"
