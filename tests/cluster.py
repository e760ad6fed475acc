"""A real Dask scheduler and workers on loopback, started by the commands that the docs give."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.servers import ROOT, free_port

_ON_LOOPBACK = "--no-dashboard --dashboard-address 127.0.0.1:0"


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: "subprocess.Popen[bytes]"
    workers: list["subprocess.Popen[bytes]"]
    client: Any


def kill(process: "subprocess.Popen[bytes]") -> None:
    """With its children, so that no nanny starts the worker again."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def documented(command: str) -> str:
    """The line of the docs that runs `dask COMMAND`, for this machine."""
    [line] = re.findall(rf"^.*\bdask {command} .*$", (ROOT / "docs/batches.md").read_text(), re.M)
    return str(line).replace("10.0.0.1", "127.0.0.1")


@contextmanager
def running(workers: int, threads: int = 1, **worker_env: str) -> Iterator[Cluster]:
    import distributed

    inherited = {name: one for name, one in os.environ.items() if "_NUM_THREADS" not in name}
    inherited["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{inherited['PATH']}"

    def start(line: str, **env: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            ["sh", "-c", f"{line} {_ON_LOOPBACK}"],
            cwd=ROOT,
            env=inherited | env,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = documented("worker").replace(":8786", f":{port}").replace("=8 ", f"={threads} ")
    processes = [start(f"{documented('scheduler')} --port {port}")]
    try:
        processes += [start(f"{worker} --host 127.0.0.1", **worker_env) for _ in range(workers)]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            yield Cluster(address, processes[0], processes[1:], client)
    finally:
        for process in processes:
            kill(process)
