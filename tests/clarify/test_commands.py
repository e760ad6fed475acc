import json

import pytest
from typer.testing import CliRunner

from clozeplaus.cli import app
from clozeplaus.errors import InputError

STEP = "Take the cake out of the oven. Let cool for ten minutes."


def printed(*arguments):
    done = CliRunner().invoke(app, [*arguments, "--model", "tuned-base"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.slow
def test_suggest_prints_scored_fillers_best_first():
    arguments = ("suggest", "Brush your ___ twice a day.", "--count", "3")
    fillers = json.loads(printed(*arguments, "--json"))["fillers"]
    scores = [filler["score"] for filler in fillers]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)
    assert "teeth" in [filler["text"] for filler in fillers]
    assert printed(*arguments).splitlines()[1].startswith(fillers[0]["text"])


@pytest.mark.slow
def test_review_prints_places_with_their_offsets_and_fillers():
    first = json.loads(printed("review", STEP, "--json"))["places"][0]
    assert first["start"] == first["end"] == STEP.index("cool")
    lines = printed("review", STEP).splitlines()
    assert lines[0] == "1. Let ___ cool for ten minutes."
    assert lines[3].startswith(first["fillers"][0]["text"])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "soup.md").write_bytes(b"# Soup\r\n\r\n1. Simmer the stock for a while.\r\n")
    (tmp_path / "clear.txt").write_text("Simmer the stock for 20 minutes.")
    return lambda *arguments, **more: CliRunner().invoke(app, ["review", *arguments], **more)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [["--file", "soup.md"], ["soup.md"], ["--file", "clear.txt", "soup.md"]]
)
def test_a_file_with_marks_gets_lines_and_fails_a_build(run, arguments):
    done = run(*arguments)
    assert done.stdout == "soup.md:3:25: time: How long? “a while” leaves it to the reader.\n"
    assert done.exit_code == 1
    assert run(*arguments, "--exit-zero").exit_code == 0


@pytest.mark.slow
def test_a_clear_file_passes_in_silence(run):
    done = run("--file", "clear.txt")
    assert (done.stdout, done.exit_code) == ("", 0)


@pytest.mark.slow
def test_a_file_can_come_from_a_pipe_and_go_to_json(run):
    found = json.loads(run("--file", "-", "--json", input="Preheat the oven.").stdout)
    assert (found["file"], found["places"][0]["column"]) == ("-", 17)


@pytest.mark.parametrize(
    ("name", "cause"), [("lost.txt", "Cannot read lost.txt"), ("long.txt", "long.txt: .* 30,000")]
)
def test_a_file_that_cannot_be_reviewed_is_refused_before_any_work(run, tmp_path, name, cause):
    (tmp_path / "long.txt").write_text("Let cool. " * 3001)
    with pytest.raises(InputError, match=cause):
        run("soup.md", name, catch_exceptions=False)
