"""`POST /api/score`, and its description."""

import asyncio
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from clozeplaus import scoring
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.studies import auth
from clozeplaus.ui import server
from clozeplaus.ui.api import description
from clozeplaus.ui.api.description import MAX_BODY_BYTES, MAX_WAITING, ScoreRequest

_log = logging.getLogger(__name__)
# Threads of its own, so that requests that wait for a model never hold up raters' presses.
_threads = ThreadPoolExecutor(2, thread_name_prefix="api")
_places = threading.Semaphore(MAX_WAITING)


def routes() -> list[Route]:
    # Every method, so that a wrong one gets a JSON error too, not the app's page.
    methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
    return [Route("/api/score", _score, methods=methods), Route("/api/openapi.json", _describe)]


def _describe(_: Request) -> Response:
    return _json(description.openapi())


async def _score(request: Request) -> Response:
    try:
        if request.method != "POST":
            advice = "Send a POST with a JSON body. /api/openapi.json describes it."
            raise HTTPException(405, advice, {"Allow": "POST"})
        _refuse_other_sites(request)
        await run_in_threadpool(_require_token, request)
        return _json(await _scored(_arguments(await _body(request))))
    except HTTPException as refusal:
        response = _json({"error": refusal.detail}, refusal.status_code)
        response.headers.update(refusal.headers or {})
        return response
    except ClozeplausError as error:
        return _json({"error": str(error)}, 422 if isinstance(error, InputError) else 503)
    except ClientDisconnect:
        return _json({"error": "The body was cut off."}, 400)
    except Exception:
        _log.exception("A request to /api/score failed")
        return _json({"error": "Something went wrong. The server’s log has the details."}, 500)


def _refuse_other_sites(request: Request) -> None:
    """Browsers say where a request comes from; other programs send neither header."""
    host = request.headers.get("Host", "")
    origin = request.headers.get("Origin")
    try:
        foreign = origin is not None and urlsplit(origin).netloc.lower() != host.lower()
    except ValueError:
        foreign = True
    if foreign or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise HTTPException(403, "Another web site cannot call this API. Call it from a program.")


def _require_token(request: Request) -> None:
    """The pages' cookie does not count, since a browser would send it unasked."""
    if not server.needs_password(request.headers):
        return
    challenge = {"WWW-Authenticate": "Bearer"}
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        advice = "Send the lead’s password in the header “Authorization: Bearer PASSWORD”."
        raise HTTPException(401, advice, challenge)
    guess = token.strip().encode("latin-1").decode(errors="replace")  # headers arrive as Latin-1
    try:
        auth.gate.check(guess, request.client.host if request.client else "")
    except InputError as error:
        raise HTTPException(401, str(error), challenge) from error


async def _body(request: Request) -> bytes:
    if request.headers.get("Content-Type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the header “Content-Type: application/json”.")
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is too large. Keep to {MAX_BODY_BYTES:,} bytes.")
    return bytes(body)


def _arguments(body: bytes) -> ScoreRequest:
    try:
        return ScoreRequest.model_validate_json(body)
    except ValidationError as error:
        faults = error.errors()[:10]
        said = [f"{'.'.join(map(str, one['loc'])) or 'The body'}: {one['msg']}." for one in faults]
        status = 400 if faults[0]["type"] == "json_invalid" else 422
        raise HTTPException(status, " ".join(said)) from error


async def _scored(arguments: ScoreRequest) -> object:
    if not _places.acquire(blocking=False):
        advice = f"{MAX_WAITING} requests are under way already. Send fewer at once."
        raise HTTPException(429, advice, {"Retry-After": "5"})
    try:
        future = _threads.submit(scoring.score, **arguments.model_dump())
        return (await asyncio.wrap_future(future)).to_dict()
    finally:
        _places.release()


def _json(content: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(json.dumps(content), status, headers, "application/json")
