"""Real processes on loopback, for tests and benchmarks: the app, PostgreSQL and Chromium."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import httpx
from playwright.sync_api import Browser, Playwright

ROOT = Path(__file__).parent.parent


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Server:
    """The app in its own process, with this process's environment."""

    def __init__(self, log: Path, host: str = "127.0.0.1") -> None:
        self.host, self.port = host, free_port()
        self.url = f"http://{host}:{self.port}"
        self.command: Sequence[str] = [
            *(sys.executable, "-m", "clozeplaus", "--host", host, "--port", str(self.port))
        ]
        self.folder = ROOT
        self.base_path = ""
        self.process: subprocess.Popen[bytes] | None = None
        self._log = log
        self._env: dict[str, str] = {}

    def start(self, **env: str) -> "Server":
        """Start with these variables added, ending a process that runs already."""
        self.stop()
        self._env = env
        command = [*self.command, *(["--base-path", self.base_path] if self.base_path else [])]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | env, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 90
        with httpx.Client(trust_env=False) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    if client.get(f"{self.url}{self.base_path}/_stcore/health").is_success:
                        return self
                except httpx.TransportError:
                    time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"The app did not start:\n{self.log()}")

    def restart(self) -> None:
        self.start(**self._env)

    def stop(self) -> None:
        """With SIGKILL, so that nothing can depend on a tidy shutdown."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def log(self) -> str:
        return self._log.read_text()


def launch_chromium(playwright: Playwright) -> Browser | None:
    """The system's, or else the one from `playwright install`."""
    names = ("chromium", "chromium-browser", playwright.chromium.executable_path)
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        return None
    off = ("background-networking", "component-update", "sync", "quic")
    loopback_only = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost, EXCLUDE *.localhost"
    options = ["--no-proxy-server", f"--host-resolver-rules={loopback_only}"]
    options += [f"--disable-{feature}" for feature in off]
    return playwright.chromium.launch(executable_path=path, args=options)


def postgres_folder() -> Path | None:
    on_path = [Path(found)] if (found := shutil.which("initdb")) else []
    programs = on_path + sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return programs[0].resolve().parent if programs else None


class Postgres:
    """A throwaway cluster."""

    def __init__(self, programs: Path) -> None:
        self._programs, self._port, self._count = programs, free_port(), 0
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = Path(tempfile.mkdtemp(prefix="clozeplaus-postgres-"))
        self._process: subprocess.Popen[bytes] | None = None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-D", "data", "-U", "lead", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def start(self) -> None:
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        self._process = subprocess.Popen(
            [self._programs / "postgres", *options],
            cwd=self._folder,
            user=self._user,
            stderr=subprocess.DEVNULL,
        )
        while self._process.poll() is None:
            if self._run("pg_isready", *self._client(), check=False) == 0:
                return
            time.sleep(0.05)
        raise RuntimeError("PostgreSQL did not start")

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None

    def new_database(self) -> str:
        self._count += 1
        self._run("createdb", *self._client(), f"study{self._count}")
        return f"postgresql://lead:secret@127.0.0.1:{self._port}/study{self._count}"

    def remove(self) -> None:
        self.stop(signal.SIGQUIT)  # with no last checkpoint
        shutil.rmtree(self._folder)

    def _client(self) -> list[str]:
        return ["-h", "127.0.0.1", "-p", str(self._port), "-U", "lead"]

    def _run(self, program: str, *arguments: str, check: bool = True) -> int:
        command = [str(self._programs / program), *arguments]
        return subprocess.run(
            command, cwd=self._folder, user=self._user, check=check, capture_output=True
        ).returncode
