"""`POST /api/score`, on a real server."""

import json

import httpx
import pytest

import clozeplaus
from clozeplaus.studies import auth
from clozeplaus.ui.api.description import MAX_BODY_BYTES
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
