"""Downloads: keeping a button's file until it is fetched, and files too large for a button."""

import secrets
import threading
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

_SECONDS_KEPT = 20
_HOLDER = "recently shown"


def keep_for_late_clicks(files: MediaFileManager) -> None:
    """Keep a button's file, and its way to make one, for a while after no page shows it.

    Streamlit replaces both at every run and sweeps right after, so on a live page a click, or the
    fetch that follows it, could arrive too late. It has no setting for this. Here a made-up
    session holds on to them.
    """
    sweep, shown = files.remove_orphaned_files, files._files_by_session_and_coord
    unused_since: dict[str, float] = {}
    files._lock = threading.RLock()  # type: ignore[assignment]

    def sweep_older() -> None:
        nonlocal unused_since
        with files._lock:
            now = time.monotonic()
            shown.pop(_HOLDER, None)
            unused = {*files._file_metadata, *files._deferred_callables}.difference(
                *(own.values() for own in shown.values())
            )
            unused_since = {one: unused_since.get(one, now) for one in unused}
            shown[_HOLDER] = {one: one for one in unused if now - unused_since[one] < _SECONDS_KEPT}
            sweep()

    files.remove_orphaned_files = sweep_older  # type: ignore[method-assign]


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
