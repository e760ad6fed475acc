"""Gzip for Streamlit's scripts and styles, which are most of a rater's first load.

Streamlit sends them as they are, to spare compressing them for each visitor. Here each is
compressed once.
"""

import asyncio
import gzip
import re
from functools import lru_cache

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_STATIC_TEXT = re.compile(r"/static/(js|css)/[^/]+\.(js|css)$")


class CompressStaticFiles:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _wants_compressed_file(scope):
            await self._app(scope, receive, send)
            return
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        # With no extensions, the file comes as bytes and not as a path for the server to send.
        await self._app({**scope, "extensions": {}}, receive, collect)
        start, *parts = messages
        body = b"".join(part.get("body", b"") for part in parts)
        headers = MutableHeaders(scope=start)
        if start["status"] == 200 and "Content-Encoding" not in headers:
            body = await asyncio.to_thread(_compressed, body)
            headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(body))})
            headers.add_vary_header("Accept-Encoding")
        await send(start)
        await send({"type": "http.response.body", "body": body})


def _wants_compressed_file(scope: Scope) -> bool:
    return (
        scope["type"] == "http"
        and scope["method"] == "GET"
        and _STATIC_TEXT.search(scope["path"]) is not None
        and "gzip" in Headers(scope=scope).get("Accept-Encoding", "")
    )


@lru_cache(maxsize=512)
def _compressed(body: bytes) -> bytes:
    return gzip.compress(body, compresslevel=6, mtime=0)
