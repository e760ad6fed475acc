"""Raters without browsers, who make the requests that the Rate page makes. Linux only."""

import gzip
import http.client
import json
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from clozeplaus.store.db import database
from clozeplaus.store.schema import raters, ratings
from tests.servers import Server
from tests.store.tabs import press_on, screen_after

_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Save:
    """A rating that the server called saved, when it was sent, and how long that took."""

    rater: str
    filler_id: int
    value: int
    sent_at: float
    seconds: float


class Rater:
    def __init__(self, server: Server, open_token: str, name: str) -> None:
        self.name = name
        self.saves: list[Save] = []
        self.refused = 0
        self.screen: dict[str, Any] = {}
        self._link = {"open": open_token, "participant": name}
        self._connection = http.client.HTTPConnection(server.host, server.port, timeout=120)
        self._send({"action": "open"})

    def rate(self) -> None:
        press = press_on(self.screen, "rate", value=random.randint(1, 5), seconds=2.0)
        start = time.monotonic()
        if self._send(press) == "saved":
            wait = time.monotonic() - start
            self.saves.append(Save(self.name, press["filler"], press["value"], start, wait))
        else:
            self.refused += 1

    def rate_until(self, stop: Callable[[], bool], every: float) -> None:
        """A press every `every` seconds, or as soon as the last is answered if that is later."""
        due = time.monotonic() + random.uniform(0, every)
        while self.screen["kind"] == "rate":
            time.sleep(max(due - time.monotonic(), 0))
            if stop():
                return
            self.rate()
            due = max(due + every, time.monotonic())

    def _send(self, press: dict[str, Any]) -> str:
        """Like the card, it sends the press again until the server answers it."""
        body = json.dumps({"link": self._link, "press": press}).encode()
        for attempt in range(3_000):
            try:
                self._connection.request("POST", "/api/rate", body, _HEADERS)
                response = self._connection.getresponse()
                reply = json.loads(_body(response))
                if response.status == 200:
                    self.screen = screen_after(self.screen, reply["screen"])
                    return str(reply["status"]["kind"])
            except (OSError, http.client.HTTPException):
                self._connection.close()
            time.sleep(0.1 if attempt else 0)  # the first failure may be an idle connection's end
        raise RuntimeError("The server did not answer.")


def _body(response: http.client.HTTPResponse) -> bytes:
    body = response.read()
    return gzip.decompress(body) if response.getheader("Content-Encoding") else body


@contextmanager
def rating(crowd: Sequence[Rater], every: float) -> Iterator[None]:
    """All of them rate for as long as the block runs."""
    stopped = False
    with ThreadPoolExecutor(len(crowd)) as pool:
        running = [pool.submit(rater.rate_until, lambda: stopped, every) for rater in crowd]
        try:
            yield
        finally:
            stopped = True
    for one in running:
        one.result()


@contextmanager
def open_page(server: Server, page: str, query: str, until: bytes | None = None) -> Iterator[None]:
    """Run a Streamlit page to its end, and keep its connection as an open tab does.

    With `until`, wait only for the first message that holds those bytes.
    """
    address = f"ws://{server.host}:{server.port}/_stcore/stream"
    options: dict[str, Any] = {"subprotocols": ["streamlit"], "origin": server.url, "proxy": None}
    with connect(address, max_size=None, ping_interval=None, **options) as socket:
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        request.rerun_script.context_info.url = f"{server.url}/{page}"
        socket.send(request.SerializeToString())
        while True:
            raw = socket.recv(timeout=600, decode=False)
            if until and until in raw:
                break
            got = ForwardMsg.FromString(raw)
            if got.HasField("script_finished") and got.script_finished == got.FINISHED_SUCCESSFULLY:
                break
        yield


def lost(study_id: int, saves: Sequence[Save]) -> int:
    query = select(raters.c.name, ratings.c.filler_id, ratings.c.value).join_from(ratings, raters)
    with database.reading() as connection:
        stored = set(map(tuple, connection.execute(query.where(raters.c.study_id == study_id))))
    return sum((save.rater, save.filler_id, save.value) not in stored for save in saves)


def processor_seconds(server: Server) -> float:
    assert server.process is not None
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
