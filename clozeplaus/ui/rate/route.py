"""`POST /api/rate`, where the rating card sends each press. A press reruns no page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from clozeplaus.errors import ClozeplausError
from clozeplaus.studies.admission import BusyError
from clozeplaus.studies.rating_card import messages, preview, replies
from clozeplaus.ui import access

MAX_BYTES = 200_000  # room for the longest consent text, which comes back with the answer

# Threads of their own, so that presses that wait for the database hold up no other request.
_threads = ThreadPoolExecutor(8, thread_name_prefix="press")


async def _post(request: Request) -> Response:
    # A browser sends this type from another site only if that site is allowed, and none is.
    if request.headers.get("Content-Type", "").partition(";")[0].strip() != "application/json":
        return _refusal(415, "Send JSON, with the Content-Type application/json.")
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                return _refusal(413, "The request is too long.")
        sent = messages.Request.model_validate_json(body)
    except (ValidationError, ClientDisconnect):
        return _refusal(400, "The server did not understand this page. Reload it.")
    return await asyncio.get_running_loop().run_in_executor(_threads, _respond, request, sent)


def _respond(request: Request, sent: messages.Request) -> Response:
    try:
        if sent.link.preview is None:
            reply = replies.reply_to(sent.link, sent.press)
        elif access.is_from_lead(request):
            reply = preview.reply_to(sent.link.preview, sent.press)
        else:
            return _refusal(403, "A preview is for the study’s lead. Reload the page to sign in.")
    except ClozeplausError as error:
        status = 429 if isinstance(error, BusyError) else 503
        return _refusal(status, access.message_for(error, request))
    return _json(200, {"status": vars(reply.status), "screen": reply.screen})


def _refusal(status: int, message: str) -> Response:
    return _json(status, {"error": message})


def _json(status: int, content: object) -> Response:
    return JSONResponse(content, status, headers={"Cache-Control": "no-store"})


ROUTE = Route("/api/rate", _post, methods=["POST"])
