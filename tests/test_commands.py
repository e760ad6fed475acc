import json
import subprocess
import sys

import pytest

import clozeplaus
from clozeplaus import Verdict

QUICK = ("--model", "ngram-linear")


def test_score_prints_what_the_function_returns(cli):
    text, fillers = "Brush your ___ twice a day.", ["volcano", "teeth"]
    done = cli("score", text, "-f", "volcano", "-f", "teeth", "--title", "Dental care", "--json")
    printed = json.loads(done.stdout)
    expected = clozeplaus.score(text, fillers, title="Dental care").to_dict()
    assert printed == json.loads(json.dumps(expected))
    assert set(printed["fillers"][0]["models"]["bert-base-nb"]) == {
        "raw",
        "score",
        "verdict",
        "rank",
    }
    assert printed["alternatives"][0]["text"] == "teeth"


def test_score_prints_a_ranked_table(cli):
    lines = cli("score", "A cup of ___.", "-f", "[b]car", "-f", "tea", *QUICK).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["filler", "tea", "[b]car"]


@pytest.mark.parametrize("model", ["ensemble", "ngram-linear"])
def test_predict_writes_a_submission(cli, tmp_path, model):
    items = tmp_path / "items.csv"
    items.write_text(
        "id,sentence,filler1,filler2\n42,Drink a cup of ___.,tea,xqzvt\n7,Go ___.,home,\n"
    )
    done = cli("predict", items, "--out", tmp_path / "out", "--model", model, "--rule", "accuracy")
    assert done.returncode == 0, done.stderr
    scores, labels = (
        dict(line.split("\t") for line in (tmp_path / "out" / name).read_text().splitlines())
        for name in ("scores.tsv", "labels.tsv")
    )
    assert list(scores) == ["42_1", "42_2", "7_1"]
    assert labels == {key: Verdict.of(float(score)) for key, score in scores.items()}
    assert (labels["42_1"], labels["42_2"]) == ("PLAUSIBLE", "IMPLAUSIBLE")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("score", "No gap.", "-f", "x"), "Mark the gap"),
        (("score", "A ___."), "Give at least one"),
        (("score", "A ___.", "-f", "x", "--model", "xlnet-nb"), "clozeplaus fit xlnet-nb"),
        (("evaluate",), "clozeplaus data fetch"),
        (("fit", "tuned-base"), "clozeplaus train tuned-base"),
        (("fit", "nothing"), "clozeplaus models"),
    ],
)
def test_a_mistake_exits_2_with_one_message(cli, arguments, remedy):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert remedy in done.stderr


def test_a_wrong_setting_is_named(cli, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_LINEUP", "tiny")
    assert "CLOZEPLAUS_LINEUP is “tiny”" in cli("models").stderr


def test_importing_and_listing_load_no_torch():
    program = (
        "import sys, clozeplaus, clozeplaus.cli; from clozeplaus.models import catalogue;"
        "catalogue.entries(); clozeplaus.score; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
