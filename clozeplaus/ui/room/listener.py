"""Opening one room to the local network, while the app itself listens on this machine alone.

Each such room has a second, small server with that room's routes and no others. The database says
which rooms these are, so their servers come back after a restart and stop when the room ends.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import IPv4Address

import psutil
import uvicorn
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.store import rooms as stored
from clozeplaus.store.rooms import Room
from clozeplaus.ui.rate import route as rate
from clozeplaus.ui.room import guests

_PORTS = range(8600, 8700)
_CHECK_SECONDS = 1
# Containers' and virtual machines' networks and tunnels, which no phone in the room is on.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "wg", "tailscale")

_servers: dict[str, "_Server"] = {}  # by the room's code
_changed = asyncio.Event()


def own_hosts() -> list[str]:
    """This machine's addresses on its networks, the likeliest first. Nothing is sent."""
    is_up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), IPv4Address(one.address))
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in is_up and one.family == socket.AF_INET
    ]
    found.sort(key=lambda one: (one[0], not one[1].is_private))
    return [str(host) for _, host in found if not host.is_loopback and not host.is_link_local]


def open_to_network(room: Room, host: str) -> None:
    """Note a free port on `host` for the room. `changed` then starts its server."""
    if not room.is_open:
        raise InputError("This room has ended. Open a new one.")
    with suppress(ValueError):
        if not IPv4Address(host).is_unspecified:
            for port in _PORTS:
                with suppress(OSError), socket.create_server((host, port)):
                    return stored.set_address(room, host, port)
    raise InputError(
        f"Cannot listen on “{host}”. Connect this computer to the room’s network, and give its "
        "address there, such as 192.168.1.20."
    )


def address(room: Room) -> str | None:
    """Where the room's own server listens, if it does."""
    return f"http://{room.host}:{room.port}/" if room.code in _servers and room.is_open else None


def changed() -> None:
    """Call it on the app's event loop."""
    _changed.set()


def room_app(room: Room) -> ASGIApp:
    app = Starlette(
        routes=[
            Route("/", RedirectResponse(f"/r/{room.code}")),
            Route("/api/rate", rate.endpoint(room.study.id), methods=["POST"]),
            *guests.routes(only=room.code),
        ]
    )

    async def from_outside(scope: Scope, receive: Receive, send: Send) -> None:
        """Marked as forwarded, so that no Host header can pass for this machine's user."""
        await app(scope | {"headers": [*scope["headers"], (b"forwarded", b"")]}, receive, send)

    return from_outside


@asynccontextmanager
async def kept_running() -> AsyncIterator[None]:
    keeper = asyncio.create_task(_keep())
    yield
    keeper.cancel()
    await _stop(*_servers)


class _Server(uvicorn.Server):
    def __init__(self, room: Room, listening: socket.socket) -> None:
        quiet = {"log_config": None, "access_log": False}
        config = uvicorn.Config(
            room_app(room), lifespan="off", ws="none", timeout_graceful_shutdown=2, **quiet
        )
        super().__init__(config)
        self.place = room.host, room.port
        self.task = asyncio.create_task(self.serve([listening]))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl+C is for the app's own server


async def _keep() -> None:
    """A study can also be closed or deleted by a command, so open rooms are checked for that."""
    while True:
        _changed.clear()
        idle = False
        with suppress(ClozeplausError):  # the database may come back
            wanted = [room for room in await asyncio.to_thread(stored.presented) if room.host]
            await _serve_only(wanted)
            idle = not wanted
        with suppress(TimeoutError):
            await asyncio.wait_for(_changed.wait(), None if idle else _CHECK_SECONDS)


async def _serve_only(wanted: list[Room]) -> None:
    places = {room.code: (room.host, room.port) for room in wanted}
    await _stop(*(code for code, server in _servers.items() if server.place != places.get(code)))
    for room in wanted:
        if room.code not in _servers:
            with suppress(OSError):  # the machine may be off that network for now
                _servers[room.code] = _Server(room, socket.create_server(places[room.code]))


async def _stop(*codes: str) -> None:
    for code in codes:
        server = _servers.pop(code)
        server.should_exit = True
        await server.task
