"""Downloads: keeping a button's file until it is fetched, and files too large for a button."""

import secrets
import time
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route
from streamlit.runtime.media_file_manager import MediaFileManager

from clozeplaus.store.db import backups
from clozeplaus.ui import access

_SECONDS_BETWEEN_SWEEPS = 10


def sweep_seldom(files: MediaFileManager) -> None:
    """Streamlit deletes a file made on a click at its second sweep, and sweeps after every run.

    A live page's fragments run together, so the file could be gone before the browser asked for it.
    """
    sweep, last = files.remove_orphaned_files, time.monotonic()

    def seldom() -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_SWEEPS:
            last = time.monotonic()
            sweep()

    files.remove_orphaned_files = seldom  # type: ignore[method-assign]


class LargeFile:
    """A file on disk that the lead can fetch while a session holds this, and nobody is erased."""

    def __init__(self, name: str) -> None:
        self._folder = backups.scratch_folder()
        self.name, self.path = name, Path(self._folder.name) / "download"
        self.made_at = datetime.now(UTC)
        token = secrets.token_hex(16)
        self.route = f"api/download/{token}"
        _offered[token] = self


_offered: WeakValueDictionary[str, LargeFile] = WeakValueDictionary()


def _download(request: Request) -> Response:
    if not access.is_from_lead(request):
        return access.SIGN_IN_FIRST
    file = _offered.get(request.path_params["token"])
    if file is None or not file.path.exists():
        return PlainTextResponse("This download has expired. Prepare it again on Studies.", 404)
    return FileResponse(file.path, filename=file.name, headers={"Cache-Control": "no-store"})


ROUTE = Route("/api/download/{token}", _download, methods=["GET"])
