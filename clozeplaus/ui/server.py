"""The app's process: what it does on starting, who can reach it, and what they may send."""

import gc
import os
import socket
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import streamlit as st
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from streamlit import config

from clozeplaus import settings
from clozeplaus.errors import ClozeplausError
from clozeplaus.store.db import database
from clozeplaus.studies import auth

LOCAL_HOSTS = ("127.0.0.1", "::1", "localhost")
EVERY_ADDRESS = ("0.0.0.0", "::")

_OWN_SERVER_MODES = ("starlette-app", "starlette-app-direct", "starlette-managed")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")


def needs_password(headers: Mapping[str, str]) -> bool:
    """A request through a proxy, a tunnel or a foreign host name is not from this machine's user.

    `headers` must ignore case, as Streamlit's and Starlette's do.
    """
    try:
        host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    except ValueError:
        return True
    return is_shared() or host not in LOCAL_HOSTS or any(name in headers for name in _PROXY_HEADERS)


def is_shared() -> bool:
    """Whether a password is set, or others may be able to connect."""
    return (
        bool(settings.current().password)
        or _is_run_by_another_server()
        or st.get_option("server.address") not in LOCAL_HOSTS
    )


async def json_body(request: Request, max_bytes: int) -> bytes:
    """A browser sends this type from another site only if that site is allowed, and none is."""
    if request.headers.get("Content-Type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the header “Content-Type: application/json”.")
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > max_bytes:
                raise HTTPException(413, f"The body is too large. Keep to {max_bytes:,} bytes.")
    except ClientDisconnect as error:
        raise HTTPException(400, "The request was cut off.") from error
    return bytes(body)


def _is_run_by_another_server() -> bool:
    """Such as uvicorn, whose address Streamlit does not know.

    There is no public way to ask. If the private one is gone or says something new, the answer is
    yes, so the password is asked for. It is None only where no server runs at all.
    """
    return getattr(config, "_server_mode", "gone") not in (None, *_OWN_SERVER_MODES)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # A key press gives up the interpreter at each of its queries, and by default waits 5 ms to
    # get it back from a thread that scores or draws.
    sys.setswitchinterval(0.00025)
    # By default torch's idle threads spin 60 times as long, on cores that raters are waiting for.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    try:
        if is_shared() and not settings.current().password:
            auth.password()
            say(f"All pages but Rate need the password in {auth.password_file()}")
        database.engine()
    except ClozeplausError as error:
        # Score works without a database, and one that is away may come back.
        say(f"clozeplaus: {error}")
    # A full collection stops every thread. Leave out of it the modules that are loaded for good.
    gc.freeze()
    if not _is_run_by_another_server():
        say(f"clozeplaus is at {_address()} (Ctrl+C stops it)")
    yield
    database.close()


def _address() -> str:
    host = st.get_option("server.address")
    if not host or host in EVERY_ADDRESS:
        host = socket.gethostname()
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    place = f"{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
    return f"{scheme}://{place}/{st.get_option('server.baseUrlPath').strip('/')}"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
