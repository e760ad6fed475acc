"""Fitting, evaluating and reproducing, on toy data."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import clozeplaus
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated
from clozeplaus.errors import InputError
from clozeplaus.evaluation import measuring, paper
from clozeplaus.evaluation.reproduce import reproduce
from clozeplaus.evaluation.scoreboard import Scoreboard
from clozeplaus.models import catalogue, fitted, table
from clozeplaus.models.table import HeadKind
from clozeplaus.training import fitting
from tests import tiny

pytestmark = pytest.mark.usefixtures("toy_claire")
UNFITTED = [name for name in table.BUILT_IN if not (fitted.SHIPPED / f"{name}.json").exists()]


def test_any_hub_checkpoint_becomes_a_model(cli):
    done = cli("fit", "modernbert", "--source", "answerdotai/ModernBERT-base", "--sample", 20)
    assert done.returncode == 0, done.stderr
    assert catalogue.entry("modernbert").state is catalogue.Readiness.READY
    assert len(fitted.definition("modernbert").signals[0].revision) == 40
    result = clozeplaus.score("Brush your ___ twice a day.", ["teeth", "car"], ["modernbert"])
    assert result.alternatives[0].text == "teeth"
    assert result.fillers[0].models["modernbert"].raw > 0.5


def test_the_rows_without_shipped_heads_fit_once_their_weights_are_there(
    tiny_checkpoint, tmp_path, monkeypatch
):
    folder = tmp_path / "checkpoints"
    shutil.copytree(tiny_checkpoint("electra"), folder / "electra-base-discriminator")
    shutil.copytree(tiny_checkpoint("xlnet"), folder / "xlnet" / "xlnet-base-cased")
    shutil.copytree(tiny_checkpoint("bert"), folder / "bert-large-uncased")
    (folder / "glove").mkdir()
    vectors = [f"{word} {at} {word in tiny.GOOD:d}\n" for at, word in enumerate(tiny.WORDS)]
    (folder / "glove" / "glove.6B.300d.txt").write_text("".join(vectors))
    monkeypatch.setenv("CLOZEPLAUS_CHECKPOINTS_DIR", str(folder))
    board = reproduce(UNFITTED)
    assert set(board.not_run) == {"google-ngram-nb", "google-ngram-linear"}
    assert "only with --google" in board.not_run["google-ngram-nb"]
    assert len(board.results["dev"]) == len(UNFITTED) - 2 + 1
    assert "| google-ngram-nb | not run (0.38) |" in board.to_markdown()


def test_a_counts_file_that_knows_the_answers_gets_them_right(tmp_path, cli):
    path = tmp_path / "counts.tsv"
    path.write_text(
        "".join(
            f"{verb} {filler} {after}\t{count}\n"
            for group, count in ((tiny.GOOD, 90), (tiny.FAIR, 40))
            for filler in group
            for verb in tiny.VERBS
            for after in ("now", "slowly", "then")
        )
    )
    assert cli("fit", "counts", "--signal", "ngram", "--source", path).returncode == 0
    found = json.loads(cli("evaluate", "--model", "counts", "--json").stdout)["counts"]
    assert found["confusion"] == [[30, 0, 0], [0, 30, 0], [0, 0, 30]]
    assert found["spearman_both_labels"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ngram-nb", "logit", "x", None), "built-in"),
        (("mine", "logit", "", None), "needs a --source"),
        (("mine", "logit", "x", HeadKind.TFIDF), "takes the heads"),
        (("../mine", "logit", "x", None), "cannot name"),
    ],
)
def test_a_wrong_definition_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        fitting.own_model(*arguments, None)


def test_cross_validation_keeps_an_items_own_labels_from_its_scores():
    rated = Rated.of(claire.load("dev"))
    labels = np.where(rated.item_index == 0, 0, rated.labels)
    relabelled = replace(
        rated, labels=labels, gold=np.where(rated.item_index == 0, 1.0, rated.gold)
    )
    values = np.random.default_rng(0).normal(rated.gold)[:, None]
    members = {"tuned-base": (fitted.find("tuned-base"), values)}
    before, after = (
        measuring.cross_validated(members, one, clozeplaus.results.VerdictRule.BALANCED)[0]
        for one in (rated, relabelled)
    )
    assert (before[:3] == after[:3]).all()
    assert (before[3:] != after[3:]).any()


def test_calibration_error():
    confidence, right = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, True, False, False])
    assert measuring.calibration_error(confidence, right) == pytest.approx((0.05 + 0.55) / 2)


def test_the_shipped_scoreboard_covers_every_row_of_the_paper():
    board = Scoreboard.shipped()
    assert set(board.not_run) == set(UNFITTED)
    for name in {row.model for rows in paper.TABLES.values() for row in rows} - set(UNFITTED):
        assert board.results["dev"][name].n == board.results[claire.EARLIER_DEV][name].n == 2500
