"""Rooms and "you against the model", through their routes, on models that load at once."""

import json
import time
from datetime import timedelta

import pytest
from scipy.stats import spearmanr
from starlette.applications import Starlette
from starlette.testclient import TestClient

import clozeplaus
from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.items import Item
from clozeplaus.models import table
from clozeplaus.results import format_score
from clozeplaus.store import rooms as stored
from clozeplaus.studies import data, examples, manage, raters, rooms, scoring_jobs
from clozeplaus.study_rules import StudyStatus
from clozeplaus.ui import main
from clozeplaus.ui.room import routes
from tests.store.tabs import Tab

MODELS = ("tfidf-nb", "ngram-nb")
ITEMS = [
    Item("Peel the ______.", ("apple", "cloud", "potato")),
    Item("Drink some ______.", ("water", "sand", "juice")),
]
FILLERS = [filler for item in ITEMS for filler in item.fillers]
OUTSIDE = {"X-Forwarded-For": "a phone"}


@pytest.fixture(autouse=True)
def small_models(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda name="": MODELS)


def scored(room):
    while (job := scoring_jobs.start(room.study)) and job.running:
        time.sleep(0.02)
    return room


@pytest.fixture
def room():
    return scored(rooms.create(ITEMS))


def browser(app=None, **headers):
    return TestClient(app or Starlette(routes=main.routes()), "http://localhost", headers=headers)


def screen(room, **change):
    path = f"/r/{room.code}/screen.json"
    return (browser().post(path, json=change) if change else browser().get(path)).json()


class Phone:
    def __init__(self, code, client=None):
        self.client, self.path = client or browser(**OUTSIDE), f"/r/{code}"
        self.token = self.client.post(f"{self.path}/join", json={}).json()["token"]
        self.card, self.values = Tab(invite=self.token), ()

    def rate(self, *values):
        """Values in the order of the items' fillers, which each guest meets in their own."""
        self.values += values
        for _ in values:
            self.card.rate(1, self.values[FILLERS.index(self.card.turn.filler)])
        return self

    def results(self):
        return self.client.post(f"{self.path}/results", json={"token": self.token}).json()


def blind(room):
    return data.load(room.study).ratings.sort_values("time")["blind"].tolist()


def test_a_room_from_joining_to_the_summary(database, room):
    ann, bob = Phone(room.code).rate(5, 1, 4), Phone(room.code)
    assert bob.card.turn.item.sentence == ITEMS[0].sentence
    assert Phone(room.code, ann.client).token == ann.token
    shown = screen(room)
    assert (shown["joined"], [one["answered"] for one in shown["items"]]) == (2, [1, 0])
    ann.rate(5, 2, 3)
    bob.rate(4, 1, 5, 3, 1, 5)

    spread = screen(room, step=1)["shown"]["item"]
    assert [one["counts"] for one in spread["fillers"]][:2] == [[0, 0, 0, 1, 1], [2, 0, 0, 0, 0]]
    assert [one["room"] for one in spread["fillers"]] == [4.5, 1, 4.5]
    assert [one["model"] for one in spread["fillers"]] == [None] * 3
    assert ann.results()["items"] == []

    results = [clozeplaus.score(one.sentence, one.fillers) for one in ITEMS]
    screen(room, step=2)
    [first] = ann.results()["items"]
    expected = [float(format_score(one.score)) for one in results[0].fillers]
    assert [one["model"] for one in first["fillers"]] == pytest.approx(expected)
    assert [one["you"] for one in first["fillers"]] == [5, 1, 4]
    assert "water" not in json.dumps(ann.results())

    rows = {row["name"]: row["spearman"] for row in screen(room, step=5)["shown"]["rows"]}
    own, others = [5, 1, 4, 5, 2, 3], [4, 1, 5, 3, 1, 5]
    means = [(a + b) / 2 for a, b in zip(own, others, strict=True)]
    for name in MODELS:
        scores = [one.models[name].score for result in results for one in result.fillers]
        assert rows[name] == pytest.approx(spearmanr(scores, means).statistic)
    with_model, with_room = (row["spearman"] for row in ann.results()["summary"]["rows"])
    scores = [one.score for result in results for one in result.fillers]
    assert with_model == pytest.approx(spearmanr(own, scores).statistic)
    assert with_room == pytest.approx(spearmanr(own, others).statistic)
    assert blind(room) == [True] * 12


def test_a_member_with_the_whole_share_is_the_model_and_stands_once(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda name="": ("tfidf-chars-nb", "tfidf-nb"))
    room = scored(rooms.create(ITEMS))
    Phone(room.code).rate(5, 1, 4, 5, 2, 3)
    assert screen(room, step=2)["shown"]["item"]["model"] == "tfidf-nb"
    rows = screen(room, step=5)["shown"]["rows"]
    assert {one["who"]: one["name"] for one in rows} == {
        "model": "tfidf-nb",
        "other": "tfidf-chars-nb",
    }
    assert len(rows) == 2


def test_bundled_items_are_revealed_without_loading_a_model(monkeypatch, tmp_path):
    """Each shipped score here is its filler's place among all the bundled ones, in thousandths."""
    rows = [[0, 1 + place / 1000] for place in range(150)]
    shipped = {model: {version: rows} for model, version in scoring.versions().items()}
    monkeypatch.setattr(examples, "SCORES_FILE", tmp_path / "scores.json")
    examples.SCORES_FILE.write_text(json.dumps(shipped))
    room = rooms.create([rooms.suggested_items()[1], rooms.suggested_items()[0]])
    assert scoring_jobs.start(room.study) is None
    by_filler = stored.tally(room, room.item_ids).scores["tfidf-nb"]
    places = [round(1000 * (by_filler[id] - 1)) for id in sorted(by_filler)]
    assert places == [*range(70, 75), *range(10, 15)]


def test_a_rating_after_its_reveal_is_not_blind_whoever_gives_it(room):
    early = Phone(room.code)
    early.card.rate(1)
    screen(room, step=2)
    screen(room, step=0)
    early.card.rate(5)
    Phone(room.code).rate(5, 1, 4, 5, 1, 4)
    assert blind(room) == [True, False, False, *[True] * 3, *[False] * 3, *[True] * 3]
    assert screen(room, step=1)["shown"]["item"]["late"] == "5 ratings"

    again = scored(rooms.create(ITEMS))
    assert again.study.name == f"{room.study.name} 2"
    Phone(again.code, early.client).rate(5, 1, 4, 5, 1, 4)
    assert blind(again) == [*[False] * 3, *[True] * 3]


def test_the_rooms_listener_serves_that_room_and_nothing_else(room):
    other = scored(rooms.create(ITEMS))
    client = browser(routes.only(room))
    assert client.get("/").url.path == f"/r/{room.code}"
    own, stranger = Phone(room.code, client), Phone(other.code)

    def press(**link):
        return client.post("/api/rate", json={"link": link, "press": {"action": "open"}}).text

    assert "Peel the" in press(invite=own.token)
    assert "Peel the" not in press(invite=stranger.token)
    assert "Peel the" not in press(preview=raters.preview_token(room.study))
    for path in (f"/r/{room.code}/screen.json", f"/r/{other.code}", "/r/you", "/api/score"):
        assert client.get(path).status_code == 404
    assert client.post(f"/r/{room.code}/results", json={"token": stranger.token}).status_code == 409


def test_only_the_lead_presents_and_a_served_instance_gives_its_own_address(room):
    path = f"/r/{room.code}/screen.json"
    assert browser(**OUTSIDE).get(path).status_code == 403
    assert browser(**OUTSIDE).post(path, json={"step": 2}).status_code == 403
    assert browser().post(path, content='{"step": 2}').status_code == 415
    assert rooms.find(room.code).reached == 0
    assert "address" not in browser().get(path, params={"app": "http://localhost:8501"}).json()
    served = browser().get(path, params={"app": "https://example.org/cloze"}).json()
    assert served["address"] == f"https://example.org/cloze/r/{room.code}"
    assert "Cannot listen" in screen(room, host="not an address")["error"]


def test_a_room_ends_when_told_or_forgotten(room, monkeypatch):
    phone = Phone(room.code).rate(5, 1, 4)
    assert not screen(room, end=True)["open"]
    assert phone.card.press("rate", value=3).kind == "problem"
    manage.change(room.study, status=room.study.status)
    assert "has ended" in browser().post(f"/r/{room.code}/join", json={}).json()["error"]
    assert len(data.load(room.study).ratings) == 3

    monkeypatch.setattr(rooms, "LIFETIME", timedelta())
    assert not scored(rooms.create(ITEMS)).is_open
    assert stored.presented() == []
    with pytest.raises(InputError, match="1 to 10 items"):
        rooms.create([])


def test_a_visitor_alone_sees_the_scores_of_what_they_finished(database):
    phone = Phone(rooms.ALONE)
    room = scored(rooms.find(rooms.ALONE))
    phone.card.rate(2, 5)
    assert phone.results()["items"] == []
    phone.card.rate(13, 2)
    assert phone.card.screen["kind"] == "ending"
    shown = phone.results()
    assert len(shown["items"]) == 3
    assert shown["summary"]["headline"].startswith("You and the model")
    assert blind(room) == [True] * 15
    phone.card.press("back")
    phone.card.rate(1, 4)
    assert blind(room).count(False) == 1

    manage.change(room.study, max_participants=1)
    assert "no place" in browser().post("/r/you/join", json={}).json()["error"]
    assert browser().get("/r/you/screen.json").status_code == 404

    assert rooms.can_play_alone()
    manage.change(room.study, status=StudyStatus.CLOSED)
    assert not rooms.can_play_alone()
