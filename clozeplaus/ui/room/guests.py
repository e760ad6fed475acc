"""The routes of a guest's phone, which need no sign-in, and what the room's routes share."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from string import Template

from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.studies import reveal, rooms
from clozeplaus.ui import access, server
from clozeplaus.ui.rate import card

Endpoint = Callable[[Request], Awaitable[Response]]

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


def routes(only: str | None = None) -> list[Route]:
    """For every room, or with the code `only` for that room alone."""
    room = "/r/{code}" if only is None else f"/r/{only}"

    def route(path: str, method: str, answer: Callable[[Request, str, bytes], Response]) -> Route:
        def of_room(request: Request, body: bytes) -> Response:
            return answer(request, only or request.path_params["code"], body)

        return Route(room + path, endpoint(of_room, _threads), methods=[method])

    return [
        route("", "GET", _page),
        route("/join", "POST", _join),
        route("/reached", "GET", _reached),
        route("/results", "POST", _results),
    ]


def endpoint(
    answer: Callable[[Request, bytes], Response], threads: Executor | None = None
) -> Endpoint:
    """Runs `answer` in a thread, with the request's body, and turns its errors into JSON."""

    def respond(request: Request, body: bytes) -> Response:
        try:
            return answer(request, body)
        except ValidationError:
            return refusal(400, "The server did not understand this page. Reload it.")
        except rooms.NoRoomError as error:
            return refusal(404, str(error))
        except ClozeplausError as error:
            status = 409 if isinstance(error, InputError) else 503
            return refusal(status, access.message_for(error, request))

    async def handle(request: Request) -> Response:
        try:
            body = await server.json_body(request, _MAX_BYTES) if request.method == "POST" else b""
        except HTTPException as error:
            return refusal(error.status_code, error.detail)
        response = await asyncio.get_running_loop().run_in_executor(threads, respond, request, body)
        response.headers["Cache-Control"] = "no-store"
        return response

    return handle


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


@cache
def html(kind: str) -> str:
    """The page of a "phone" or the "screen", whole, so that it loads in one request."""

    def read(name: str) -> str:
        return (_FOLDER / name).read_text("utf-8")

    sources = json.dumps(card.sources()).replace("<", "\\u003c") if kind == "phone" else "null"
    script = f"const CARD = {sources};\n{read('reveal.js')}{read(f'{kind}.js')}"
    return Template(read("page.html")).substitute(kind=kind, style=read("room.css"), script=script)


def _page(request: Request, code: str, body: bytes) -> Response:
    """It sets the cookie, so that a join that is sent again makes no second guest."""
    return _remember(HTMLResponse(html("phone")), _secret(request))


def _join(request: Request, code: str, body: bytes) -> Response:
    fresh = _Joining.model_validate_json(body).fresh
    room, secret = rooms.find(code), secrets.token_hex(16) if fresh else _secret(request)
    joined = {"token": rooms.join(room, secret), "alone": room.code == rooms.ALONE}
    return _remember(JSONResponse(joined), secret)


def _reached(request: Request, code: str, body: bytes) -> Response:
    """A number that rises whenever there is more for the phones to show."""
    room = rooms.find(code)
    more = (room.reached == room.last_step) + (not room.is_open)
    return JSONResponse({"reached": len(room.scored) + more})


def _results(request: Request, code: str, body: bytes) -> Response:
    return JSONResponse(reveal.on_phone(rooms.find(code), _Guest.model_validate_json(body).token))


def _secret(request: Request) -> str:
    return request.cookies.get(_GUEST) or secrets.token_hex(16)


def _remember(response: Response, secret: str) -> Response:
    response.set_cookie(_GUEST, secret, _REMEMBERED_SECONDS, httponly=True)
    return response
