"""Who counts as the lead. Fragments and callbacks skip the router, so each write asks again."""

import json

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clozeplaus.errors import ClozeplausError, InputError, StoreError
from clozeplaus.studies import auth
from clozeplaus.ui import server
from clozeplaus.ui.style import notice

_PASS = "clozeplaus_lead"
SIGN_IN_FIRST = PlainTextResponse("Sign in as the study’s lead first.", 403)


def needs_password() -> bool:
    return server.needs_password(st.context.headers)


def is_lead() -> bool:
    return not needs_password() or auth.is_valid(_pass())


def is_from_lead(request: Request) -> bool:
    """`is_lead` for a route."""
    cookie = request.cookies.get(_PASS, "")
    return not server.needs_password(request.headers) or auth.is_valid(cookie)


class LeadOnlyMedia:
    """Streamlit serves the file of every download button to whoever has its address."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        if scope["type"] != "http" or not _is_media(scope):
            await self._app(scope, receive, send)
        elif await run_in_threadpool(is_from_lead, Request(scope)):
            await self._app(scope, receive, send_uncached)
        else:
            await SIGN_IN_FIRST(scope, receive, send)


def _is_media(scope: Scope) -> bool:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    media = f"/{base}/media/" if base else "/media/"
    return bool(scope["path"].startswith((media, scope.get("root_path", "") + media)))


def _pass() -> str:
    return str(st.session_state.get(_PASS, st.context.cookies.get(_PASS, "")))


def require_lead() -> None:
    """Go on for the lead. Anybody else gets the sign-in form, and the script stops."""
    if not is_lead():
        _sign_in_form()
        st.stop()


def message_for(error: ClozeplausError, request: Request | None = None) -> str:
    """A fault of the database is the lead's to mend, and names paths and hosts."""
    if not isinstance(error, StoreError) or (is_from_lead(request) if request else is_lead()):
        return str(error)
    server.say(f"clozeplaus: {error}")
    return "The study’s database is out of order. Try again shortly; if it lasts, tell the lead."


def sign_out() -> None:
    """End this sign-in on the server, so in the lead's other tabs too."""
    for lead_pass in {_pass(), str(st.context.cookies.get(_PASS, ""))}:
        auth.sign_out(lead_pass)
    st.session_state[_PASS] = ""


def keep_pass() -> None:
    """Copy this session's signing in or out to a cookie, so that it holds after a refresh."""
    if (lead_pass := st.session_state.get(_PASS)) is None:
        return
    if lead_pass and not auth.is_valid(lead_pass):
        return  # signed out in another tab, which may have signed in again since
    seconds = auth.PASS_SECONDS if lead_pass else 0
    cookie = json.dumps(f"{_PASS}={lead_pass}; Max-Age={seconds}; Path=/; SameSite=Strict")
    secure = "(location.protocol === 'https:' ? '; Secure' : '')"
    st.html(f"<script>document.cookie = {cookie} + {secure}</script>", unsafe_allow_javascript=True)


def _sign_in_form() -> None:
    auth.password()  # so that it is printed by now, if it has to be made
    st.title("Sign in")
    st.write("This page is for the study’s lead. To rate, open the link that you were sent.")
    with st.form("sign-in", width=420):
        guess = st.text_input("Password", type="password", autocomplete="current-password")
        submitted = st.form_submit_button("Sign in", type="primary")
    st.caption(
        "The password is `CLOZEPLAUS_PASSWORD`. If that is not set, the server printed one and "
        "keeps it in the file `lead-password` in its data folder."
    )
    if submitted:
        try:
            st.session_state[_PASS] = auth.gate.sign_in(guess, st.context.ip_address or "")
        except InputError as error:
            notice(str(error), "error")
        else:
            st.rerun()
