"""The `app` command, which is also what `clozeplaus` alone does."""

import errno
import socket
from typing import Annotated

import typer

from clozeplaus import settings, site_files
from clozeplaus.cli.console import warn
from clozeplaus.errors import InputError, StoreError

Host = Annotated[
    str,
    typer.Option(help="Address to listen on. On any other, all pages but Rate need a password."),
]
Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, help="Port to listen on.", show_default="first free from 8501"),
]
LOCAL = "127.0.0.1"


def serve(host: Host = LOCAL, port: Port = None) -> None:
    """Start the app."""
    from streamlit.web import cli as streamlit_cli

    settings.current()
    _check_address(host, port or 0)
    _warn_of_old_sqlite()
    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    streamlit_cli.main(["run", str(site_files.FOLDER / "app.py"), *options], prog_name="streamlit")


def serve_by_default(context: typer.Context, host: Host = LOCAL, port: Port = None) -> None:
    if context.invoked_subcommand is None:
        serve(host, port)
    elif (host, port) != (LOCAL, None):
        raise InputError("--host and --port are options of `app`. Write: clozeplaus app --port N")


def _warn_of_old_sqlite() -> None:
    """Only a warning, since Score and Models need no database."""
    from clozeplaus.store.db import engines

    try:
        engines.check_library(engines.configured_url())
    except StoreError as error:
        warn(str(error))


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
