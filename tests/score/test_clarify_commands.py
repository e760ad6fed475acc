import json

import pytest
from typer.testing import CliRunner

from clozeplaus.cli import app

pytestmark = pytest.mark.slow

STEP = "Take the cake out of the oven. Let cool for ten minutes."


def printed(*arguments):
    done = CliRunner().invoke(app, [*arguments, "--model", "tuned-base"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_suggest_prints_scored_fillers_best_first():
    arguments = ("suggest", "Brush your ___ twice a day.", "--count", "3")
    fillers = json.loads(printed(*arguments, "--json"))["fillers"]
    scores = [filler["score"] for filler in fillers]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)
    assert "teeth" in [filler["text"] for filler in fillers]
    assert printed(*arguments).splitlines()[1].startswith(fillers[0]["text"])


def test_review_prints_places_with_their_offsets_and_fillers():
    first = json.loads(printed("review", STEP, "--json"))["places"][0]
    assert first["start"] == first["end"] == STEP.index("cool")
    lines = printed("review", STEP).splitlines()
    assert lines[0] == "1. Let ___ cool for ten minutes."
    assert lines[3].startswith(first["fillers"][0]["text"])
