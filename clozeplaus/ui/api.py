"""The HTTP API on the app's own port: its routes, its limits and its OpenAPI description."""

import asyncio
import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from clozeplaus import scoring
from clozeplaus.errors import ClozeplausError, InputError
from clozeplaus.explanation import Explained, Word, explain
from clozeplaus.items import MAX_FILLER_LENGTH, MAX_FILLERS, MAX_TEXT_LENGTH
from clozeplaus.results import FillerResult, Result, VerdictRule
from clozeplaus.studies import auth
from clozeplaus.ui import server

MAX_BODY_BYTES = 1_000_000
MAX_MODELS = 40
MAX_WAITING = 64

_ERRORS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    403: "The request came from another web site.",
    405: "The method is not POST.",
    413: f"The body has more than {MAX_BODY_BYTES:,} bytes.",
    415: "The Content-Type is not application/json.",
    422: "An argument cannot be used.",
    429: f"{MAX_WAITING} requests are under way already.",
    500: "An unexpected error; the server's log has the details.",
    503: "No model can answer.",
}


def _text(description: str, **options: Any) -> Any:
    """The limit is only stated here: `score` checks it, with the same message as everywhere."""
    limit = {"maxLength": MAX_TEXT_LENGTH}
    return Field(description=description, json_schema_extra=dict(limit), **options)


class ScoreRequest(BaseModel):
    """The arguments of `clozeplaus.score` and `clozeplaus.explain`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    text: str = _text("A sentence or step with one blank.", examples=["Brush your ___ daily."])
    fillers: list[str] = Field(
        description="Different candidates for the blank.",
        examples=[["teeth", "volcano"]],
        json_schema_extra={
            "minItems": 1,
            "maxItems": MAX_FILLERS,
            "items": {"type": "string", "maxLength": MAX_FILLER_LENGTH},
        },
    )
    models: list[str] | None = Field(
        None, max_length=MAX_MODELS, description="In place of the line-up."
    )
    title: str = _text("The article's title.", default="")
    section: str = _text("The section's heading.", default="")
    previous: str = _text("The text before.", default="")
    following: str = _text("The text after.", default="")
    rule: VerdictRule = VerdictRule.BALANCED


@dataclass(frozen=True)
class WordEffect(Word):
    """The filler's score less its score without this word."""

    effect: float


@dataclass(frozen=True)
class ExplainedFiller(FillerResult):
    explanation: list[WordEffect]
    context_explanation: list[WordEffect]


@dataclass(frozen=True)
class ExplainedResult(Result):
    fillers: tuple[ExplainedFiller, ...]


@dataclass(frozen=True)
class _Operation:
    """`answer` describes what the function's result gives as `to_dict`."""

    function: Callable[..., Result | Explained]
    summary: str
    answer: type[Result]


_OPERATIONS = {
    "score": _Operation(scoring.score, "Score the fillers of one text.", Result),
    "explain": _Operation(explain, "Score them, and say which words count.", ExplainedResult),
}


class Error(BaseModel):
    error: str = Field(description="The cause and the remedy, for a person to read.")


def openapi() -> dict[str, Any]:
    references, schemas = TypeAdapter.json_schemas(
        [
            ("request", "validation", TypeAdapter(ScoreRequest)),
            *((name, "serialization", TypeAdapter(op.answer)) for name, op in _OPERATIONS.items()),
            ("error", "serialization", TypeAdapter(Error)),
        ],
        ref_template="#/components/schemas/{model}",
    )
    content = {
        name: {"content": {"application/json": {"schema": reference}}}
        for (name, _), reference in references.items()
    }
    errors = {str(code): {"description": why, **content["error"]} for code, why in _ERRORS.items()}
    paths = {
        f"/api/{name}": {
            "post": {
                "operationId": name,
                "summary": operation.summary,
                "security": [{}, {"password": []}],
                "requestBody": {"required": True, **content["request"]},
                "responses": {"200": {"description": "The answer.", **content[name]}} | errors,
            }
        }
        for name, operation in _OPERATIONS.items()
    }
    token = {
        "type": "http",
        "scheme": "bearer",
        "description": "The lead's password, needed wherever the pages ask for it.",
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "clozeplaus", "version": version("clozeplaus")},
        "servers": [{"url": ".."}],  # relative to this document, so it holds under a base path
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"password": token}},
    }


_log = logging.getLogger(__name__)
# Threads of its own, so that requests that wait for a model never hold up raters' presses.
_threads = ThreadPoolExecutor(2, thread_name_prefix="api")
_places = threading.Semaphore(MAX_WAITING)


def routes() -> list[Route]:
    # Every method, so that a wrong one gets a JSON error too, not the app's page.
    methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
    posts = [Route(f"/api/{name}", partial(_post, name), methods=methods) for name in _OPERATIONS]
    return [*posts, Route("/api/openapi.json", _describe)]


def _describe(_: Request) -> Response:
    return _json(openapi())


async def _post(name: str, request: Request) -> Response:
    try:
        if request.method != "POST":
            advice = "Send a POST with a JSON body. /api/openapi.json describes it."
            raise HTTPException(405, advice, {"Allow": "POST"})
        _refuse_other_sites(request)
        await run_in_threadpool(_require_token, request)
        return _json(
            await _answer(name, _arguments(await server.json_body(request, MAX_BODY_BYTES)))
        )
    except HTTPException as refusal:
        response = _json({"error": refusal.detail}, refusal.status_code)
        response.headers.update(refusal.headers or {})
        return response
    except ClozeplausError as error:
        return _json({"error": str(error)}, 422 if isinstance(error, InputError) else 503)
    except Exception:
        _log.exception("A request to /api/%s failed", name)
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


def _arguments(body: bytes) -> ScoreRequest:
    try:
        return ScoreRequest.model_validate_json(body)
    except ValidationError as error:
        faults = error.errors()[:10]
        said = [f"{'.'.join(map(str, one['loc'])) or 'The body'}: {one['msg']}." for one in faults]
        status = 400 if faults[0]["type"] == "json_invalid" else 422
        raise HTTPException(status, " ".join(said)) from error


async def _answer(name: str, arguments: ScoreRequest) -> object:
    if not _places.acquire(blocking=False):
        advice = f"{MAX_WAITING} requests are under way already. Send fewer at once."
        raise HTTPException(429, advice, {"Retry-After": "5"})
    try:
        future = _threads.submit(_OPERATIONS[name].function, **arguments.model_dump())
        return (await asyncio.wrap_future(future)).to_dict()
    finally:
        _places.release()


def _json(content: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(json.dumps(content), status, headers, "application/json")
