"""A room's phones on a real server, with no browsers: python -m benchmarks.room --help

The phones join through the room's own listener, answer within a few seconds of each other, and
then wait for a reveal. They and the projector ask for news all the while, as their scripts do.
"""

import argparse
import asyncio
import json
import random
import time
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.scratch import data_folder, spread
from clozeplaus.store import rooms as stored
from clozeplaus.studies import rooms, scoring_jobs
from tests.servers import Server
from tests.store.tabs import press_on, screen_after

HOST = "127.0.0.2"


class Client:
    """One kept connection. An HTTP library would use more of the two cores than the app does."""

    def __init__(self, address: str) -> None:
        self._address = urlsplit(address)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, sent: object = None) -> Any:
        body = "" if sent is None else json.dumps(sent)
        request = (
            f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: {self._address.netloc}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        )
        try:
            return await self._exchange(request)
        except (asyncio.IncompleteReadError, ConnectionError):  # the server ends idle connections
            self._streams = None
            return await self._exchange(request)

    async def _exchange(self, request: str) -> Any:
        place = self._address.hostname, self._address.port
        reader, writer = self._streams = self._streams or await asyncio.open_connection(*place)
        writer.write(request.encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if head.split()[1] != b"200":
            raise RuntimeError(body.decode())
        return json.loads(body)


class Phone(Client):
    async def join(self, code: str) -> None:
        self.room, self.screen = f"/r/{code}", dict[str, Any]()
        self.token = (await self.ask(f"{self.room}/join", {}))["token"]
        await self._press({"action": "open"})

    async def answer(self, presses: int, seconds: float) -> list[float]:
        """At random moments. Each wait runs from the tap, also if an earlier press held it up."""
        start, waits = time.monotonic(), []
        for tap in sorted(start + random.uniform(0, seconds) for _ in range(presses)):
            await asyncio.sleep(tap - time.monotonic())
            press = press_on(self.screen, "rate", value=random.randint(1, 5), seconds=1.0)
            if await self._press(press) != "saved":
                raise RuntimeError("A rating was refused.")
            waits.append(1000 * (time.monotonic() - tap))
        return waits

    async def ask_while_rating(self) -> None:
        beside = Client(self._address.geturl())
        await asyncio.sleep(random.uniform(0, 7))
        while True:
            await beside.ask(f"{self.room}/reached")
            await asyncio.sleep(random.uniform(4.5, 9))

    async def await_reveal(self) -> float:
        """When its results came."""
        await asyncio.sleep(random.uniform(0, 2))
        while not (await self.ask(f"{self.room}/reached"))["reached"]:
            await asyncio.sleep(random.uniform(1, 2))
        if not (await self.ask(f"{self.room}/results", {"token": self.token}))["items"]:
            raise RuntimeError("The reveal was empty.")
        return time.monotonic()

    async def _press(self, press: dict[str, Any]) -> str:
        reply = await self.ask("/api/rate", {"link": {"invite": self.token}, "press": press})
        self.screen = screen_after(self.screen, reply["screen"])
        return str(reply["status"]["kind"])


def processor_seconds(server: Server) -> float:
    assert server.process
    return float(sum(psutil.Process(server.process.pid).cpu_times()[:2]))


async def measure(server: Server, code: str, options: argparse.Namespace) -> int:
    """Returns how many ratings were called saved."""
    presenter, path = Client(server.url), f"/r/{code}/screen.json"
    await presenter.ask(path, {"host": HOST})
    while not (address := (await presenter.ask(path)).get("address")):
        await asyncio.sleep(0.1)
    counts: list[float] = []

    async def project() -> None:
        projector = Client(server.url)
        while True:
            start = time.monotonic()
            await projector.ask(path)
            counts.append(1000 * (time.monotonic() - start))
            await asyncio.sleep(0.7)

    projecting, start = asyncio.create_task(project()), time.monotonic()
    phones = [Phone(address) for _ in range(options.phones)]
    await asyncio.gather(*(phone.join(code) for phone in phones))
    print(f"{len(phones)} phones joined at once in {time.monotonic() - start:.1f} s")
    saved, asking = 0, [asyncio.create_task(phone.ask_while_rating()) for phone in phones]
    for label, presses in (("one answer each", 1), ("the item's other four fillers", 4)):
        before = processor_seconds(server)
        each = await asyncio.gather(*(one.answer(presses, options.seconds) for one in phones))
        waits = [wait for own in each for wait in own]
        saved += len(waits)
        print(f"{label} within {options.seconds:g} s: “Saved” after {spread(waits)}")
        print(f"    the app used {processor_seconds(server) - before:.1f} s of processor time")
    for task in asking:
        task.cancel()
    following = [asyncio.create_task(phone.await_reveal()) for phone in phones]
    await asyncio.sleep(2)
    start = time.monotonic()
    await presenter.ask(path, {"step": 2})
    arrivals = [1000 * (at - start) for at in await asyncio.gather(*following)]
    print(f"a reveal reached the phones after {spread(arrivals)}")
    projecting.cancel()
    print(f"the projector, which asks every 700 ms, got its counts after {spread(counts)}")
    return saved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    with data_folder() as folder:
        room = rooms.create(rooms.suggested_items())
        while (job := scoring_jobs.start(room.study)) and job.running:
            time.sleep(0.2)
        server = Server(folder / "server.log").start()
        try:
            saved = asyncio.run(measure(server, room.code, options))
        finally:
            server.stop()
        kept = sum(one.total() for one in stored.tally(room, room.item_ids).given.values())
        print(f"{saved:,} saved, {saved - kept} lost")


if __name__ == "__main__":
    main()
