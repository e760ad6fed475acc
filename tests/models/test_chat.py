"""`chat:` against a stand-in for the faults, and against a real `transformers serve`."""

import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import httpx
import pytest

import clozeplaus
from clozeplaus import network, scoring
from clozeplaus.errors import ModelError
from clozeplaus.items import make_item
from clozeplaus.models import catalogue
from clozeplaus.models.signals.chat import prompt, read_rating
from clozeplaus.models.transformer import checkpoints
from clozeplaus.progress import silent
from clozeplaus.results import RatingTask
from tests import needs

TEXT, KEY, NAME = "Brush your ___ twice a day.", "sk-not-a-real-key", "chat:org/judge:7b"


class StandIn(ThreadingHTTPServer):
    """Gives the `answers` in turn: a text, a status, a body, both, or None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.waits = [], [], []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        answer = self.server.answers.pop(0)
        if answer is None:
            return
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(answer if isinstance(answer, int) else status)
        if answer == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        if isinstance(answer, int):
            answer = {"error": f"Refused {self.headers['Authorization']}"}
        elif isinstance(answer, str):
            answer = {"choices": [{"message": {"content": answer}}]}
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("CLOZEPLAUS_CHAT_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("CLOZEPLAUS_CHAT_KEY", KEY)
        monkeypatch.setattr(network.time, "sleep", server.waits.append)
        yield server
        server.shutdown()


def ratings(fillers, name=NAME):
    return [one.models[name].raw for one in clozeplaus.score(TEXT, fillers, [name]).fillers]


@pytest.mark.parametrize(
    ("answer", "rating"),
    [
        ("4", 4),
        (" **5**.\n", 5),
        ("4.5", 4.5),
        ("2/5", 2),
        ("4 = Plausible", 4),
        ("1: they make no sense here.", 1),
        ("2. Nobody brushes 3 volcanoes.", 2),
        ("4\nIt takes 2 minutes.", 4),
        ('{"rating": 2}', 2),
        ("On a scale of 1 to 5, I would rate it a 4 out of 5.", 4),
        ("<think>Perhaps 2.</think>5", 5),
        ("<think>The answer is 2", None),
        ("The score could be 2.</think>\n4", 4),
        ("I would say 2.</think>", None),
        ("So: $\\boxed{4}$", 4),
        ('"4"', 4),
        ("5 Very plausible", 5),
        ("2 implausible", 2),
        ("", None),
        ("I cannot say.", None),
        ("7", None),
        ("0", None),
        ("-1", None),
        ("4/10", None),
        ("Rating: 4/10", None),
        ("3 or 4", None),
        ("3-4", None),
        ("I would say 3 or 4.", None),
        ("Answer with one number from 1 to 5 and nothing else.", None),
        ("Brush your teeth 2 times a day.", None),
        ("3 eggs are enough.", None),
        ("1 = Very implausible\n2 = Implausible", None),
    ],
)
def test_reading_an_answer(answer, rating):
    assert read_rating(answer, 1, 5) == rating


def test_nothing_is_sent_until_an_endpoint_is_named():
    entry = catalogue.entry(NAME)
    assert entry.sends_text
    assert "CLOZEPLAUS_CHAT_URL" in entry.remedy
    result = clozeplaus.score(TEXT, ["teeth"], [NAME, "ngram-nb"])
    assert "CLOZEPLAUS_CHAT_URL" in result.failures[NAME]


def test_answers_are_cached_and_an_unreadable_one_is_missing(endpoint, home):
    endpoint.answers = [f"Who is {KEY}?", "1", "5", "2"]
    result = clozeplaus.score(TEXT, ["dog", "volcano", "teeth"], [NAME])
    found = [(one.text, one.models[NAME].raw, one.models[NAME].rank) for one in result.ranked()]
    assert found == [("teeth", 5, 1), ("volcano", 1, 2), ("dog", None, None)]
    assert result.notes == (f"{NAME} gave no readable rating for “dog”.",)
    assert ratings(["teeth", "hair", "dog"]) == [5, 2, None]
    path, authorization, body = endpoint.requests[0]
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"], len(endpoint.requests)) == ("org/judge:7b", 0, 4)
    assert KEY not in json.dumps(result.to_dict(), allow_nan=False)
    assert all(KEY.encode() not in one.read_bytes() for one in home.rglob("*") if one.is_file())


def test_a_study_gives_its_own_guidelines_question_and_scale(endpoint):
    task = RatingTask("Think of a child.", "Is {filler} natural?", 1, 7, ((7, "Wholly"),))
    endpoint.answers = ["7", "7"]
    items = [make_item(TEXT, ["teeth"], title="How to Floss")]
    [own], [usual] = (scoring.score_items(items, [NAME], task=one) for one in (task, None))
    asked = endpoint.requests[0][2]["messages"][0]["content"]
    for part in (
        "Think of a child.",
        "Is teeth natural?",
        "7 is “Wholly”",
        "1 to 7",
        "How to Floss",
    ):
        assert part in asked
    assert [one.fillers[0].models[NAME].raw for one in (own, usual)] == [7, None]
    assert own.versions == scoring.versions([NAME], task=task) != usual.versions


def test_a_busy_server_or_a_broken_connection_is_tried_again(endpoint):
    endpoint.answers = [429, 503, None, "4"]
    assert ratings(["teeth"]) == [4]
    assert endpoint.waits == [7, 5, 15]


def reply(content, end="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": end}]}


MID_THOUGHT = reply("Okay, at first I would say 2. But", "length")


@pytest.mark.parametrize("opening", ["4\n", '4: "teeth" fits.', "**4** (plausible)", "4 - it fits"])
def test_a_cut_reply_that_opens_with_its_rating_is_not_asked_again(endpoint, opening):
    endpoint.answers = [reply(f"{opening} The text is clear and", "length"), "1"]
    assert ratings(["teeth"]) == [4]


@pytest.mark.parametrize(
    "first", [400, reply(None, "length"), MID_THOUGHT, reply("1. Read the text. 2.", "length")]
)
def test_a_reasoning_model_gets_more_tokens_and_keeps_its_temperature(endpoint, first):
    endpoint.answers = [first, "4"]
    assert ratings(["teeth"]) == [4]
    asked = endpoint.requests[1][2]
    assert ("max_tokens" in asked, asked["temperature"]) == (False, 0)


def test_a_model_that_takes_no_temperature_is_asked_without(endpoint):
    parts = [{"type": "thinking", "thinking": "2"}, {"type": "text", "text": "4"}]
    endpoint.answers = [400, 400, reply(parts)]
    assert ratings(["teeth"]) == [4]
    assert "temperature" not in endpoint.requests[2][2]


@pytest.mark.parametrize(
    ("answers", "note"),
    [
        ([MID_THOUGHT, MID_THOUGHT], "ran out of tokens"),
        ([(400, {"error": {"code": "content_filter"}})], "content filter"),
        ([reply("3", "content_filter")], "content filter"),
    ],
)
def test_an_unfinished_answer_costs_one_filler_and_is_not_cached(endpoint, answers, note):
    endpoint.answers = [*answers, "5", "1"]
    result = clozeplaus.score(TEXT, ["dog", "teeth"], [NAME])
    assert [one.models[NAME].raw for one in result.fillers] == [None, 5]
    assert note in result.notes[0]
    assert ratings(["dog", "teeth"]) == [1, 5]


@pytest.mark.parametrize("failed", [{"error": {"code": 502}}, reply("2", "error")])
def test_a_failure_behind_status_200_is_tried_again(endpoint, failed):
    endpoint.answers = [failed, "4"]
    assert ratings(["teeth"]) == [4]


@pytest.mark.parametrize(
    ("troubles", "cause"),
    [
        ([401], "CLOZEPLAUS_CHAT_KEY"),
        ([404], "serves “org/judge:7b”"),
        ([400, 400, 400], "answered 400"),
        ([(429, {"error": {"code": "insufficient_quota"}})], "no credit"),
        ([(400, [{"error": {"message": "API key not valid."}}])], "CLOZEPLAUS_CHAT_KEY"),
        ([{"error": {"code": 402, "message": "Insufficient credits"}}], "no credit"),
        ([500] * 6, "Try again later"),
        ([None] * 3, "Cannot reach"),
        ([{"choices": []}], "did not answer with a chat completion"),
    ],
)
def test_a_failure_names_its_cause_hides_the_key_and_keeps_earlier_answers(
    endpoint, troubles, cause
):
    endpoint.answers = ["5", *troubles, "2"]
    with pytest.raises(ModelError, match=cause) as raised:
        ratings(["teeth", "dog"])
    assert KEY not in str(raised.value)
    assert ratings(["teeth", "dog"]) == [5, 2]


@pytest.fixture
def real_server(tmp_path):
    """The address of `transformers serve`, and the folder of the model that it is to load."""
    if not all(map(find_spec, ("fastapi", "openai", "accelerate"))):
        needs.missing("transformers serve", "pip install fastapi openai accelerate")
    folder = checkpoints.locate("HuggingFaceTB/SmolLM2-135M-Instruct", "", silent)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    log = tmp_path / "serve.log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            while "running on" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", folder
        finally:
            process.kill()


@pytest.mark.slow
def test_a_real_server(real_server, monkeypatch):
    address, folder = real_server
    monkeypatch.setenv("CLOZEPLAUS_CHAT_URL", address)
    name, task = f"chat:{folder}", RatingTask()
    item = make_item(TEXT, ["teeth"])
    [result] = scoring.score_items([item], [name], task=task)
    message = {"role": "user", "content": prompt(task, item, "teeth")}
    body = {"model": str(folder), "messages": [message], "temperature": 0, "max_tokens": 64}
    direct = httpx.post(f"{address}/v1/chat/completions", json=body, timeout=120).json()
    answer = direct["choices"][0]["message"]["content"]
    assert result.fillers[0].models[name].raw == int(answer[0])
