"""`POST /api/score`: on a real server, and its failures in this process."""

import asyncio
import json
import threading

import httpx
import pytest
from starlette.applications import Starlette

import clozeplaus
from clozeplaus import scoring
from clozeplaus.studies import auth
from clozeplaus.ui import api
from clozeplaus.ui.api import MAX_BODY_BYTES, MAX_WAITING
from tests.servers import Server

ASKED = {
    "text": "Peel it. Brush your ___ twice a day.",
    "fillers": ["teeth", "crème"],
    "models": ["tfidf-nb"],
    "title": "How to Stay Clean",
    "rule": "accuracy",
}


@pytest.fixture
def client(tmp_path):
    server = Server(tmp_path / "server.log").start()
    with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as opened:
        yield opened
    server.stop()


@pytest.mark.slow
def test_the_api_scores_refuses_and_describes_itself(client):
    def post(body=ASKED, **headers):
        content = body if isinstance(body, str) else json.dumps(body)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.post(
            "/api/score", content=content, headers={"Content-Type": "application/json"} | named
        )

    expected = json.loads(json.dumps(clozeplaus.score(**ASKED).to_dict()))
    assert post().json() == expected
    assert post(Origin=str(client.base_url)).json() == expected

    explained = client.post("/api/explain", json=ASKED).json()
    assert explained == json.loads(json.dumps(clozeplaus.explain(**ASKED).to_dict()))
    assert {word["text"] for word in explained["fillers"][0]["explanation"]} >= {"Peel", "Brush"}

    proxied = {"X_Forwarded_For": "127.0.0.1"}
    preflight = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
    refusals = [
        (post("{"), 400, "Invalid JSON"),
        (post(**proxied), 401, "Authorization: Bearer"),
        (post(**proxied, Authorization="Bearer wrong"), 401, "not the password"),
        (post(Origin="https://example.org"), 403, "Another web site"),
        (post(Origin="null"), 403, "Another web site"),
        (post(Sec_Fetch_Site="same-site"), 403, "Another web site"),
        (client.get("/api/score"), 405, "POST"),
        (client.options("/api/score", headers=preflight), 405, "POST"),
        (post(" " * (MAX_BODY_BYTES + 1)), 413, "too large"),
        (post(Content_Type="text/plain"), 415, "application/json"),
        (post([]), 422, "The body"),
        (post(ASKED | {"fillers": "teeth"}), 422, "fillers"),
        (post(ASKED | {"filer": []}), 422, "filer"),
        (post(ASKED | {"text": "No gap."}), 422, "no blank"),
        (post(ASKED | {"models": ["nonsense"]}), 422, "no model “nonsense”"),
    ]
    description = client.get("/api/openapi.json").json()
    described = description["paths"]["/api/score"]["post"]["responses"]
    for response, status, words in refusals:
        assert response.status_code == status, response.text
        assert words in response.json()["error"]
        assert str(status) in described
        assert "access-control-allow-origin" not in response.headers
    assert post(**proxied, Authorization=f"Bearer {auth.password()}").json() == expected
    assert set(description["components"]["schemas"]["Result"]["properties"]) == set(expected)


def in_process():
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(Starlette(routes=api.routes())),
        base_url="http://localhost",
        headers={"Authorization": f"Bearer {auth.password()}"},
    )


def test_a_model_that_cannot_answer_and_a_bug_are_json_errors(monkeypatch, caplog):
    def post(body):
        return asyncio.run(in_process().post("/api/score", json=body))

    unanswered = post(ASKED | {"models": ["chat:judge"]})
    assert unanswered.status_code == 503
    assert "CLOZEPLAUS_CHAT_URL" in unanswered.json()["error"]

    def fail(*_, **__):
        raise RuntimeError("a private detail")

    monkeypatch.setattr(scoring, "score_items", fail)
    failed = post(ASKED)
    assert failed.status_code == 500
    assert "log" in failed.json()["error"]
    assert "a private detail" not in failed.text
    assert "a private detail" in caplog.text


def test_one_request_too_many_is_refused_until_the_others_end(monkeypatch):
    result, may_answer = clozeplaus.score(**ASKED), threading.Event()
    monkeypatch.setattr(scoring, "score_items", lambda *_, **__: may_answer.wait(60) and [result])

    async def crowd():
        client = in_process()
        sent = [client.post("/api/score", json=ASKED) for _ in range(MAX_WAITING + 1)]
        first, *others = asyncio.as_completed(sent)
        refused = await first
        may_answer.set()
        return refused, [
            *[await one for one in others],
            await client.post("/api/score", json=ASKED),
        ]

    refused, answered = asyncio.run(crowd())
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert "fewer" in refused.json()["error"]
    assert [one.status_code for one in answered] == [200] * (MAX_WAITING + 1)
