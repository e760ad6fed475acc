"""The routes of a room's projector screen, which are the lead's."""

from functools import lru_cache
from urllib.parse import urlsplit

import segno
import streamlit as st
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from clozeplaus.store.rooms import Room
from clozeplaus.studies import reveal, rooms
from clozeplaus.ui import access, server
from clozeplaus.ui.room import guests, listener


class _Change(BaseModel):
    step: int | None = None
    host: str | None = None
    end: bool = False


def routes() -> list[Route]:
    answer = guests.endpoint(_state)

    async def state(request: Request) -> Response:
        response = await answer(request)
        if request.method == "POST":
            listener.changed()
        return response

    return [
        Route("/r/{code}/screen", lambda _: HTMLResponse(guests.html("screen"))),
        Route("/r/{code}/screen.json", state, methods=["GET", "POST"]),
    ]


def _state(request: Request, body: bytes) -> Response:
    if not access.is_from_lead(request):
        return guests.refusal(403, "This screen is the presenter’s. Sign in to the app first.")
    room = rooms.find(request.path_params["code"])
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
