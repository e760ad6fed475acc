"""A room's routes: a guest's, which need no sign-in, and the projector's, which are the lead's."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

import segno
import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.store.rooms import Room
from clozeplaus.studies import reveal, rooms
from clozeplaus.ui import access, server
from clozeplaus.ui.rate import card
from clozeplaus.ui.rate import route as rate
from clozeplaus.ui.room import listener

# Given the request, the room's code and the request's body.
_Answer = Callable[[Request, str, bytes], Response]

_FOLDER = Path(__file__).parent
_GUEST = "clozeplaus_guest"
_REMEMBERED_SECONDS = 30 * 24 * 3600
_MAX_BYTES = 1000

# Few threads of their own, so that a room's phones hold up neither presses nor the projector.
_threads = ThreadPoolExecutor(3, thread_name_prefix="guest")


class _Joining(BaseModel):
    fresh: bool = False  # somebody else is at this browser now


class _Guest(BaseModel):
    token: str = Field(pattern="^[0-9a-f]{32}$")


class _Change(BaseModel):
    step: int | None = None
    host: str | None = None
    end: bool = False


def every() -> list[Route]:
    """For the app's own server."""
    return [
        *_of_guests("{code}"),
        Route("/r/{code}/screen", lambda _: HTMLResponse(_html("screen"))),
        Route("/r/{code}/screen.json", _endpoint(_screen, "{code}"), methods=["GET", "POST"]),
    ]


def only(room: Room) -> ASGIApp:
    """All that the local network can reach: this room's guests, and their ratings."""
    app = Starlette(
        routes=[
            Route("/", RedirectResponse(f"/r/{room.code}")),
            Route("/api/rate", rate.endpoint(room.study.id), methods=["POST"]),
            *_of_guests(room.code),
        ]
    )

    async def from_outside(scope: Scope, receive: Receive, send: Send) -> None:
        """Marked as forwarded, so that no Host header can pass for this machine's user."""
        await app({**scope, "headers": [*scope["headers"], (b"forwarded", b"")]}, receive, send)

    return from_outside


def _of_guests(code: str) -> list[Route]:
    return [
        Route(f"/r/{code}{path}", _endpoint(answer, code, _threads), methods=[method])
        for path, method, answer in (
            ("", "GET", _page),
            ("/join", "POST", _join),
            ("/reached", "GET", _reached),
            ("/results", "POST", _results),
        )
    ]


def _endpoint(
    answer: _Answer, code: str, threads: Executor | None = None
) -> Callable[[Request], Awaitable[Response]]:
    """Runs `answer` in a thread, and turns its errors into JSON. A path's own code comes first."""

    def respond(request: Request, body: bytes) -> Response:
        try:
            return answer(request, request.path_params.get("code", code), body)
        except ValidationError:
            return _refusal(400, "The server did not understand this page. Reload it.")
        except rooms.NoRoomError as error:
            return _refusal(404, str(error))
        except ClozeplausError as error:
            status = 409 if isinstance(error, InputError) else 503
            return _refusal(status, access.message_for(error, request))

    async def handle(request: Request) -> Response:
        try:
            body = await server.json_body(request, _MAX_BYTES) if request.method == "POST" else b""
        except HTTPException as error:
            return _refusal(error.status_code, error.detail)
        response = await asyncio.get_running_loop().run_in_executor(threads, respond, request, body)
        response.headers["Cache-Control"] = "no-store"
        return response

    return handle


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


@cache
def _html(kind: str) -> str:
    """The page of a "phone" or the "screen", whole, so that it loads in one request."""

    def read(name: str) -> str:
        return (_FOLDER / name).read_text("utf-8")

    sources = json.dumps(card.sources()).replace("<", "\\u003c") if kind == "phone" else "null"
    script = f"const CARD = {sources};\n{read('reveal.js')}{read(f'{kind}.js')}"
    return Template(read("page.html")).substitute(kind=kind, style=read("room.css"), script=script)


def _page(request: Request, code: str, body: bytes) -> Response:
    """It sets the cookie, so that a join that is sent again makes no second guest."""
    return _remember(HTMLResponse(_html("phone")), _secret(request))


def _join(request: Request, code: str, body: bytes) -> Response:
    fresh = _Joining.model_validate_json(body).fresh
    room, secret = rooms.find(code), secrets.token_hex(16) if fresh else _secret(request)
    joined = {"token": rooms.join(room, secret), "alone": room.code == rooms.ALONE}
    return _remember(JSONResponse(joined), secret)


def _reached(request: Request, code: str, body: bytes) -> Response:
    """Every phone keeps asking, so one reading of the database serves a quarter of a second."""
    return JSONResponse({"reached": _news(code, int(4 * time.monotonic()))})


@lru_cache(maxsize=32)
def _news(code: str, moment: int) -> int:
    """A number that rises whenever there is more for the phones to show."""
    room = rooms.find(code)
    return len(room.scored) + (room.reached == room.last_step) + (not room.is_open)


def _results(request: Request, code: str, body: bytes) -> Response:
    return JSONResponse(reveal.on_phone(rooms.find(code), _Guest.model_validate_json(body).token))


def _secret(request: Request) -> str:
    return request.cookies.get(_GUEST) or secrets.token_hex(16)


def _remember(response: Response, secret: str) -> Response:
    response.set_cookie(_GUEST, secret, _REMEMBERED_SECONDS, httponly=True)
    return response


def _screen(request: Request, code: str, body: bytes) -> Response:
    if not access.is_from_lead(request):
        return _refusal(403, "This screen is the presenter’s. Sign in to the app first.")
    room = rooms.find(code)
    if room.code == rooms.ALONE:
        raise rooms.NoRoomError
    if request.method == "POST":
        change = _Change.model_validate_json(body)
        if change.step is not None:
            rooms.go_to(room, change.step)
        if change.host is not None:
            listener.open_to_network(room, change.host)
        if change.end:
            rooms.end(room)
        room = rooms.find(room.code)
    address = listener.address(room) or _public_address(room, request.query_params.get("app", ""))
    reach = {"address": address, "qr": _qr(address)} if address else {"hosts": listener.own_hosts()}
    return JSONResponse(reveal.on_screen(room) | reach)


def _public_address(room: Room, app: str) -> str | None:
    """`app` is the app's address in the presenter's browser, which knows of any proxy."""
    parts = urlsplit(app)
    if parts.hostname in (None, *server.LOCAL_HOSTS, *server.EVERY_ADDRESS):
        hosts = st.get_option("server.address") in server.EVERY_ADDRESS and listener.own_hosts()
        if not hosts:
            return None
        app = parts._replace(netloc=f"{hosts[0]}:{st.get_option('server.port')}").geturl()
    return f"{app}/r/{room.code}"


@lru_cache(maxsize=8)
def _qr(address: str) -> str:
    return str(
        segno.make_qr(address, error="m").svg_data_uri(border=3, light="#fff", omitsize=True)
    )
