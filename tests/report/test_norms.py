"""Published norms, from the file to the report, against figures from pandas and SciPy alone."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from clozeplaus import open_study
from clozeplaus.cli import app
from clozeplaus.report.fillers import Disagreements
from clozeplaus.studies import items, manage
from tests import needs
from tests.report.study import built, rho

NORMS = needs.CLAIRE.folder.parent / "norms"

pytestmark = pytest.mark.skipif(
    not NORMS.is_dir(), reason="needs EventsRev and DTFit in a folder `norms` beside CLAIRE's"
)


def run(*arguments):
    done = CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def reported(file, tmp_path):
    """The file's rows; a row a sentence, with a simulated model's score; and the report's JSON."""
    rows = pd.read_csv(NORMS / file)
    means = rows.groupby(["ItemNum", "Plausibility", "Sentence"], as_index=False)["Score"].mean()
    means["model"] = np.random.default_rng(0).normal(means["Score"], 2).round(2)
    scores = means[["ItemNum", "Sentence", "model"]].rename(columns={"model": "score"})
    scores.to_csv(tmp_path / "scores.csv", index=False)
    run("create", "pilot")
    run("add", "pilot", NORMS / file, "--pairs")
    run("add-scores", "pilot", tmp_path / "scores.csv", "--name", "noisy")
    options = ["--no-score", "--json", "--by", "Plausibility", "--out", tmp_path / "tables.tex"]
    return rows, means, json.loads(run("report", "pilot", *options))


@pytest.mark.parametrize("file", ["events-rev.csv", "dtfit.csv"])
def test_the_figures_equal_those_from_outside(file, tmp_path):
    _, means, found = reported(file, tmp_path)
    wide = means.pivot_table(["Score", "model"], "ItemNum", "Plausibility")
    people, model = (wide[one].eval("Plausible - Implausible") for one in ("Score", "model"))
    own, (contrast,) = found["models"]["noisy"], found["contrasts"]
    assert (own["spearman"], own["n"]) == (rho(means["model"], means["Score"]), len(means))
    assert (found["pair_accuracy"], own["pair_accuracy"]) == (
        (people > 0).mean(),
        (model > 0).mean(),
    )
    for group in found["groups"]:
        expected = wide.xs(group["value"], axis=1, level=1).mean()
        assert (group["mean"], group["models"]["noisy"]["mean"]) == pytest.approx(tuple(expected))
    assert contrast["people"]["difference"] == pytest.approx(people.mean())
    gap = contrast["models"]["noisy"]
    interval = stats.ttest_1samp(model, 0).confidence_interval()
    assert (gap["low"], gap["high"]) == pytest.approx(tuple(interval))
    assert f"{people.mean():.2f}" in (tmp_path / "tables.tex").read_text()


def test_single_ratings_give_alpha_and_few_disagreements(tmp_path):
    rows, _, found = reported("events-rev.csv", tmp_path)
    assert (found["pair_accuracy"], found["pair_accuracy_items"]) == (1, 38)
    sheet = rows.pivot_table("Score", "WorkerId", "Sentence")
    assert found["alpha"] == pytest.approx(
        krippendorff.alpha(sheet, level_of_measurement="ordinal")
    )
    disputed = sheet.columns[sheet.std() > 2]
    among_people = Disagreements(built())
    listed = among_people.described(among_people.rows)
    assert {one.item.filled(one.filler) for one in listed} == set(disputed)
    assert 0 < len(disputed) < 20
    assert set(items.disputed(manage.find("pilot"))) == {one.item_id for one in listed}
    assert len(open_study("pilot").ratings()) == rows["Score"].count()
