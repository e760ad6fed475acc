"""Opening one room to the local network, while the app itself listens on this machine alone.

Each such room has a second, small server with that room's routes and no others. The database says
which rooms these are, so their servers come back after a restart and stop when the room ends.
"""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import IPv4Address

import psutil
import uvicorn
from starlette.types import ASGIApp

from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.store import rooms as stored
from clozeplaus.store.rooms import Room

_AppOf = Callable[[Room], ASGIApp]
_Place = tuple[str | None, int | None]

_PORTS = range(8600, 8700)
_CHECK_SECONDS = 0.5
# Containers' and virtual machines' networks and tunnels, which no phone in the room is on.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "wg", "tailscale")

_servers: dict[str, "_Server"] = {}  # by the room's code
_in_use = threading.Event()  # unless it is set, the database is left alone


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
    """Note a free port on `host` for the room. Its server starts within a second."""
    if not room.is_open:
        raise InputError("This room has ended. Open a new one.")
    if room.host == host and address(room):
        return  # a second click must not move it from where phones have joined
    stored.set_address(room, host, _free_port(host))
    _in_use.set()


def _free_port(host: str) -> int:
    with suppress(ValueError):
        if not IPv4Address(host).is_unspecified:
            for port in _PORTS:
                with suppress(OSError), socket.create_server((host, port)):
                    return port
    raise InputError(
        f"Cannot listen on “{host}”. Connect this computer to the room’s network, and give its "
        "address there, such as 192.168.1.20."
    )


def address(room: Room) -> str | None:
    """Where the room's own server listens, if it does."""
    return f"http://{room.host}:{room.port}/" if room.code in _servers and room.is_open else None


@asynccontextmanager
async def kept_running(app_of: _AppOf) -> AsyncIterator[None]:
    _in_use.set()  # rooms may be open from before a restart
    keeper = asyncio.create_task(_keep(app_of))
    yield
    keeper.cancel()
    await _stop(*_servers)


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, place: _Place) -> None:
        listening = socket.create_server(place)
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
            log_config=None,
            access_log=False,
        )
        super().__init__(config)
        self.place, self.task = place, asyncio.create_task(self.serve([listening]))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl+C is for the app's own server


async def _keep(app_of: _AppOf) -> None:
    """It goes by the database, since a command can close or delete a room's study too."""
    while True:
        if _in_use.is_set():
            _in_use.clear()
            try:
                if await _serve_open_rooms(app_of):
                    _in_use.set()
            except ClozeplausError:  # the database may come back
                _in_use.set()
        await asyncio.sleep(_CHECK_SECONDS)


async def _serve_open_rooms(app_of: _AppOf) -> bool:
    """Returns whether there are any."""
    wanted = [room for room in await asyncio.to_thread(stored.presented) if room.host]
    places = {room.code: (room.host, room.port) for room in wanted}
    await _stop(*(code for code, server in _servers.items() if server.place != places.get(code)))
    for room in wanted:
        if room.code not in _servers:
            with suppress(OSError):  # the machine may be off that network for now
                _servers[room.code] = _Server(app_of(room), places[room.code])
    return bool(wanted)


async def _stop(*codes: str) -> None:
    for code in codes:
        server = _servers.pop(code)
        server.should_exit = True
        await server.task
