"""Files that are too large for a download button, which holds all of its bytes in memory."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from clozeplaus.store.db import backups
from clozeplaus.ui import access


class LargeFile:
    """A file that the lead can fetch while a session holds this object, and nobody is erased."""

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
