"""Real proxies on loopback: nginx in front of the app, and PgBouncer in front of PostgreSQL."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tests.needs import missing
from tests.servers import ROOT, free_port


@contextmanager
def nginx(app_port, base_path):
    """With the configuration that docs/serving.md gives. Yields the app's public address."""
    program, port = _program("nginx"), free_port()
    with tempfile.TemporaryDirectory(prefix="clozeplaus-nginx-") as folder:
        certificate = (
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout tls.key -out tls.pem"
        )
        subprocess.run(
            [_program("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True
        )
        [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/serving.md").read_text(), re.S)
        for documented, here in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/example.org": f"{folder}/tls",
            "127.0.0.1:8501": f"127.0.0.1:{app_port}",
            "location /cloze/": f"location {base_path}/",
        }.items():
            assert documented in block
            block = block.replace(documented, here)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
            f"http {{ access_log off; {scratch}\n{block} }}"
        )
        with _running([program, "-p", folder, "-c", "nginx.conf"], port):
            yield f"https://study.localhost:{port}{base_path}"


@contextmanager
def pgbouncer(database_url):
    """In transaction mode, with two connections for all clients. Yields the URL through it."""
    program, port, direct = _program("pgbouncer"), free_port(), urlsplit(database_url)
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\n* = host=127.0.0.1 port={direct.port} user={direct.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        settings.flush()
        as_user = ["--user", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        with _running([program, "--quiet", *as_user, settings.name], port):
            yield database_url.replace(f":{direct.port}/", f":{port}/")


def _program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or missing(name, f"install it, as with `apt install {name}`")


@contextmanager
def _running(command, port):
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            assert process.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            process.kill()
