"""A real Dask scheduler and worker processes on loopback, for tests and benchmarks."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tests.servers import ROOT, free_port


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: "subprocess.Popen[bytes]"
    workers: list["subprocess.Popen[bytes]"]
    client: Any


@contextmanager
def running(workers: int, **worker_env: str) -> Iterator[Cluster]:
    """The workers have no nanny, so a killed one stays dead."""
    import distributed

    def start(*arguments: str, **env: str) -> "subprocess.Popen[bytes]":
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *quiet]
        return subprocess.Popen(command, cwd=ROOT, env=os.environ | env, stderr=subprocess.DEVNULL)

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    processes = [start("scheduler", "--port", str(port))]
    try:
        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
        processes += [start("worker", address, *options, **worker_env) for _ in range(workers)]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            yield Cluster(address, processes[0], processes[1:], client)
    finally:
        for process in processes:
            process.kill()
            process.wait()
