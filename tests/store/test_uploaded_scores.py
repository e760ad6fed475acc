"""Scores from elsewhere."""

import json

import pytest

from clozeplaus.errors import InputError
from clozeplaus.studies import data, model_choice
from clozeplaus.studies.transfer import scores
from tests.store.files import add_scores, pilot, score_values
from tests.store.making import STUDY, study


@pytest.mark.parametrize(
    "text",
    [
        "item,filler,score\n0,lid,-1.5\n0,moon,-1200\n1,cloth,2e-3\n",
        "Id;Filler;Prediction\n0;Lid;−1,5\n0;moon;-1200\n1;cloth;0,002\n",
        "item,word,logprob\n0,lid,-1.5\n0,moon,-1200\n1,cloth,0.002\n",
        "0_1\t-1.5\n0_3\t-1200\n1_2\t.002\n",
        "key,score\r\n0_1,-1.5\r\n0_3,-1200\r\n1_2,0.002\r\n",
        '{"item": 0, "filler": "lid", "score": -1.5}\n{"item": 0, "filler": "moon", "score": -1200}'
        '\n{"item": 1, "filler": "cloth", "score": 0.002}',
    ],
)
def test_every_layout_gives_the_same_values(text):
    study(2)
    assert (
        "covers 3 of the study’s 6 fillers (50%). Unmatched rows: 0." in add_scores(text).summary()
    )
    assert score_values() == {("0", "lid"): -1.5, ("0", "moon"): -1200, ("1", "cloth"): 0.002}


def test_unmatched_and_empty_rows_are_reported_and_a_second_file_replaces_the_first(database):
    study(2)
    text = "item,filler,score,fold\n0,lid,7,a\n0,hat,1,a\n9,lid,2,a\n1,lid,NA,a\n1,moon,9,a\n"
    preview = add_scores(text, lower_is_better=True, dry_run=True)
    assert score_values() == {}
    upload = add_scores(text, lower_is_better=True)
    assert upload == preview
    assert (upload.covered, upload.empty) == (2, 1)
    assert upload.details() == [
        "Row 3: Item “0” has no filler “hat”. It has “lid”, “cloth”, “moon”.",
        "Row 4: The study has no item “9”. Mend the id, or add the items first.",
        "These columns are not used: “fold”.",
    ]
    assert score_values() == {("0", "lid"): -7, ("1", "moon"): -9}
    assert score_values("raw") == {("0", "lid"): 7, ("1", "moon"): 9}
    assert data.load(pilot()).raters.empty

    assert "its 2 earlier scores" in add_scores("1_1\tPLAUSIBLE\n1_2\tNEUTRAL\n").summary()
    assert score_values("score") == {("1", "lid"): 5, ("1", "cloth"): 3}
    model_choice.choose(pilot(), ["tfidf-nb"])
    assert model_choice.status(pilot()).models["mine"].scored == 2
    scores.remove(pilot(), "mine")
    assert "mine" not in model_choice.status(pilot()).models


@pytest.mark.parametrize(
    ("text", "model", "words"),
    [
        ("0_1\t1\n0_2\thigh\n", "mine", "Row 2.*“high” is not a finite number"),
        ("0_1\t1\n0_2\t-inf\n", "mine", "not a finite number"),
        ("0_1\t1\n0_1\t2\n", "mine", "another score in row 1"),
        ("0_1\t0.5\n0_2\t1,234\n", "mine", "decimal point"),
        ("0_1\t0.5\n0_2\tNEUTRAL\n", "mine", "This is a verdict"),
        ("7_1\t1\n", "mine", "nothing was added.\nRow 1: The study has no item “7”"),
        ("item,filler\n0,lid\n", "mine", "no column “score”"),
        ("0_1\t1\n", "tfidf-nb", "already names a model"),
        ("0_1\t1\n", "Ensemble", "already names a model"),
    ],
)
def test_a_bad_file_or_name_changes_nothing(text, model, words):
    study(1)
    add_scores("0_3\t4\n")
    with pytest.raises(InputError, match=words):
        add_scores(text, model)
    assert score_values() == {("0", "moon"): 4}


@pytest.mark.slow
def test_the_commands(cli, tmp_path):
    study(2)
    (tmp_path / "mine.tsv").write_text("0_1\t3\n0_2\t8\n5_1\t1\n")
    added = cli("study", "add-scores", STUDY, tmp_path / "mine.tsv", "--name", "mine")
    assert "covers 2 of the study’s 6 fillers" in added.stdout
    assert "Row 3" in added.stderr
    assert cli("study", "set", STUDY, "--model", "tfidf-nb").returncode == 0
    assert cli("study", "score", STUDY).stdout == "Items scored: 2.\n"
    report = json.loads(cli("study", "report", STUDY, "--json").stdout)
    assert {"mine", "tfidf-nb"} <= set(report["models"])
