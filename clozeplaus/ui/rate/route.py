"""`POST /api/rate`, where the rating card sends each press. A press reruns no page."""

import asyncio
from collections.abc import Awaitable, Callable

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from clozeplaus.errors import ClozeplausError
from clozeplaus.studies.rate import messages, preview, replies
from clozeplaus.studies.rate.admission import BusyError
from clozeplaus.ui import access, server

MAX_BYTES = 200_000  # room for the longest consent text, which comes back with the answer


def endpoint(study_id: int | None = None) -> Callable[[Request], Awaitable[Response]]:
    """With `study_id` it serves that study's raters alone, and no preview."""

    async def post(request: Request) -> Response:
        try:
            sent = messages.Request.model_validate_json(await server.json_body(request, MAX_BYTES))
        except HTTPException as error:
            return _refusal(error.status_code, error.detail)
        except ValidationError:
            return _refusal(400, "The server did not understand this page. Reload it.")
        return await _respond(request, sent, study_id)

    return post


async def _respond(request: Request, sent: messages.Request, study_id: int | None) -> Response:
    try:
        if sent.link.preview is None:
            reply = await asyncio.wrap_future(replies.reply_to(sent.link, sent.press, study_id))
        elif study_id is None and await asyncio.to_thread(access.is_from_lead, request):
            reply = await asyncio.to_thread(preview.reply_to, sent.link.preview, sent.press)
        else:
            return _refusal(403, "A preview is for the study’s lead. Reload the page to sign in.")
    except ClozeplausError as error:
        status = 429 if isinstance(error, BusyError) else 503
        return _refusal(status, await asyncio.to_thread(access.message_for, error, request))
    return _json(200, {"status": vars(reply.status), "screen": reply.screen})


def _refusal(status: int, message: str) -> Response:
    return _json(status, {"error": message})


def _json(status: int, content: object) -> Response:
    return JSONResponse(content, status, headers={"Cache-Control": "no-store"})


ROUTE = Route("/api/rate", endpoint(), methods=["POST"])
