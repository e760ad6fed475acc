"""What the app serves: the router that runs at the start of every page, and the HTTP routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

# Before any thread starts: Plotly takes pandas from sys.modules even while another is importing it.
import pandas  # noqa: F401
import streamlit as st
from starlette.routing import Route
from streamlit import runtime

from clozeplaus import scoring, site_files
from clozeplaus.errors import ClozeplausError
from clozeplaus.ui import access, api, downloads, server
from clozeplaus.ui.rate import route as rate
from clozeplaus.ui.room import listener
from clozeplaus.ui.room import routes as room
from clozeplaus.ui.style import notice

_PAGES = ("score", "rate", "compare", "studies", "models", "room")
_STUDY_PAGES = ("rate", "compare", "studies", "room")
_NARROW = ("rate", "compare", "room")
# A table's own download is hidden: it would let users' text run as a spreadsheet formula.
# The open tab takes the text's colour: the primary one is too dim on the dark theme.
_STYLE = """<style>
.stMainBlockContainer { padding-top: 4rem; padding-bottom: 3rem }
[aria-label="Download as CSV"] { display: none !important }
[role="tab"][aria-selected="true"] { color: inherit !important; font-weight: 600 }
</style>"""


def main() -> None:
    assets = site_files.FOLDER / "assets"
    is_lead = access.is_lead()
    if is_lead:  # it links to the first page, where anybody else would be asked for the password
        st.logo(str(assets / "logo.svg"), size="large")
    # With no icons: Streamlit would fetch a page's icon from Google, as the favicon.
    pages = [
        st.Page(
            site_files.page(name),
            title=name.capitalize(),
            default=name == "score",
            visibility="hidden" if name == "room" else "visible",
        )
        for name in _PAGES
    ]
    page = st.navigation(pages, position="top" if is_lead else "hidden")
    # Set once a run: a page that set another layout would make the browser switch between the two.
    layout: Literal["centered", "wide"] = "centered" if page.url_path in _NARROW else "wide"
    st.set_page_config(f"{page.title} · clozeplaus", str(assets / "icon.svg"), layout)
    st.html(_STYLE)
    access.keep_pass()
    try:
        if page.url_path != "rate":
            access.require_lead()
        page.run()
    except ClozeplausError as error:
        show_error(error)
    # Last, so that loading holds up no page. A study's pages leave the processor to its raters.
    if page.url_path not in _STUDY_PAGES:
        scoring.warm_up()


def show_error(error: Exception) -> bool:
    """Also the app's last resort, for callbacks and fragments, which run outside `main`."""
    if isinstance(error, ClozeplausError):
        notice(access.message_for(error), "error")
    else:
        notice("Something went wrong. Reload the page; the server’s log has the details.", "error")
    return True


def routes() -> list[Route]:
    """Each checks access for itself.

    Streamlit leaves `server.baseUrlPath` off added routes, and may not have read it yet.
    """
    return [
        Route(prefix + route.path, route.endpoint, methods=route.methods)
        for route in (rate.ROUTE, downloads.ROUTE, *api.routes(), *room.every())
        for prefix in ("", "/{base_path:path}")
    ]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    downloads.keep_for_late_clicks(runtime.get_instance().media_file_mgr)
    async with server.lifespan(app), listener.kept_running(room.only):
        yield
