"""The `app` command, which is also what `clozeplaus` alone does."""

import errno
import socket
from typing import Annotated

import typer

from clozeplaus import settings, site_files
from clozeplaus.errors import InputError

Host = Annotated[
    str,
    typer.Option(help="Address to listen on. On any other, all pages but Rate need a password."),
]
Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, help="Port to listen on.", show_default="first free from 8501"),
]
BasePath = Annotated[
    str, typer.Option(help="Serve under this path, such as /cloze, behind a reverse proxy.")
]
LOCAL = "127.0.0.1"


def serve(host: Host = LOCAL, port: Port = None, base_path: BasePath = "") -> None:
    """Start the app."""
    from streamlit.web import cli as streamlit_cli

    settings.current()
    _check_address(host, port or 0)
    given = {"address": host, "port": port, "baseUrlPath": base_path.strip("/") or None}
    options = [f"--server.{name}={value}" for name, value in given.items() if value is not None]
    streamlit_cli.main(["run", str(site_files.FOLDER / "app.py"), *options], prog_name="streamlit")


def serve_by_default(
    context: typer.Context, host: Host = LOCAL, port: Port = None, base_path: BasePath = ""
) -> None:
    if context.invoked_subcommand is None:
        serve(host, port, base_path)
    elif (host, port, base_path) != (LOCAL, None, ""):
        raise InputError(
            "--host, --port and --base-path are options of `app`. Write: clozeplaus app --port N"
        )


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            message = f"Port {port} is in use. Stop what is using it, or give another --port."
        elif code == errno.EACCES:
            message = f"Port {port} is not open to this user. Give a --port above 1023."
        else:
            message = f"Cannot listen on “{host}”. Give --host one of this machine’s addresses."
        raise InputError(message) from error
