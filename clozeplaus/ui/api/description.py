"""What the API takes and returns, its limits, and the OpenAPI document made from them."""

from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from clozeplaus.items import MAX_FILLER_LENGTH, MAX_FILLERS, MAX_TEXT_LENGTH
from clozeplaus.results import Result, VerdictRule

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
    """The arguments of `clozeplaus.score`."""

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


class Error(BaseModel):
    error: str = Field(description="The cause and the remedy, for a person to read.")


def openapi() -> dict[str, Any]:
    references, schemas = TypeAdapter.json_schemas(
        [
            ("request", "validation", TypeAdapter(ScoreRequest)),
            ("result", "serialization", TypeAdapter(Result)),
            ("error", "serialization", TypeAdapter(Error)),
        ],
        ref_template="#/components/schemas/{model}",
    )
    content = {
        name: {"content": {"application/json": {"schema": reference}}}
        for (name, _), reference in references.items()
    }
    responses = {"200": {"description": "What `score --json` prints.", **content["result"]}}
    responses |= {
        str(code): {"description": why, **content["error"]} for code, why in _ERRORS.items()
    }
    score = {
        "operationId": "score",
        "summary": "Score the fillers of one text.",
        "security": [{}, {"password": []}],
        "requestBody": {"required": True, **content["request"]},
        "responses": responses,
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
        "paths": {"/api/score": {"post": score}},
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"password": token}},
    }
