import csv
import io
import json
import re

import krippendorff
import numpy as np
import pytest
from scipy.stats import spearmanr

from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.report import disagreements, document, figures, tables, wording
from clozeplaus.report.figures import Filters
from clozeplaus.studies import data, raters
from tests.report import study
from tests.report.study import AWKWARD, GOLD, ITEMS, RATERS, RATINGS, SCORES

GOOD = SCORES["good"]


def built(filters=None):
    return figures.build(data.load("pilot"), filters)


def rho(a, b):
    return pytest.approx(spearmanr(a, b).statistic)


def test_the_figures_match_independent_ones():
    study.create()
    found, mean = tables.to_json(built()), RATINGS.mean(axis=0)
    assert (found["ratings"], found["raters"], found["not_blind"]) == (108, 3, 36)
    assert found["alpha"] == pytest.approx(
        krippendorff.alpha(RATINGS, level_of_measurement="ordinal")
    )
    good = found["models"]["good"]
    assert (good["spearman"], good["n"], good["items"]) == (rho(GOOD, mean), 36, 12)
    assert good["low"] < good["spearman"] < good["high"]
    assert sum(good["confusion"][2]) == (mean >= 4).sum()
    ben, rest = found["yardstick"]["raters"]["Ben"], RATINGS[[0, 2]].mean(axis=0)
    assert (ben["spearman"], ben["models"]["good"]) == (rho(RATINGS[1], rest), rho(GOOD, rest))
    assert found["gold"]["mean rating"]["spearman"] == rho(GOLD, mean)
    assert found["gold"]["good"]["spearman"] == rho(GOLD, GOOD)
    assert tables.to_json(built()) == found


@pytest.mark.parametrize(
    ("filters", "rows", "columns"),
    [
        (Filters(raters=(" anna", "BEN")), slice(0, 2), slice(None)),
        (Filters(blind_only=True), slice(1, 3), slice(None)),
        (Filters(kinds=("Fused head",)), slice(None), slice(18, None)),
    ],
)
def test_filters(filters, rows, columns):
    study.create()
    report, kept = built(filters), RATINGS[rows, columns]
    assert report.ratings == kept.size
    assert report.agreement.estimates["good"].value == rho(GOOD[columns], kept.mean(axis=0))
    assert "Narrowed to" in wording.scope(report)


def test_an_unknown_rater_is_refused():
    study.create()
    with pytest.raises(InputError, match=r"rater “Ann”\. Choose from: .*Anna"):
        built(Filters(raters=("Ann",)))


def test_an_excluded_rater_counts_nowhere():
    study.create()
    raters.exclude("pilot", RATERS[2], "too fast")
    report = built()
    assert (report.raters, report.excluded) == (RATERS[:2], 36)
    assert report.agreement.estimates["good"].value == rho(GOOD, RATINGS[:2].mean(axis=0))


@pytest.mark.parametrize(
    ("given", "scores", "words"),
    [
        (RATINGS, SCORES, "good agrees best with these raters .* Its lead is more than noise"),
        (RATINGS, SCORES | {"near": GOOD.round(1)}, "is within noise. Its lead over poor is more"),
        (RATINGS, {"a": GOOD, "ensemble": GOOD}, "The ensemble and a agree equally well"),
        (RATINGS, {"good": GOOD}, "no other model"),
        (RATINGS, {"upside-down": 6 - GOOD}, "No model agrees"),
        (RATINGS, {"poor": SCORES["poor"]}, "cannot be told from no agreement"),
        (RATINGS, {"flat": np.full(36, 3)}, "every filler the same score"),
        (RATINGS, {}, "No model has scored"),
        ([[5, 1, 4]], {"a": [4, 2, 3]}, "this rater .Spearman 1.00 on 3 fillers.*Rate 4 more"),
        ([[5, 1]], SCORES, "at least 3 rated fillers, and there are 2"),
        (np.full((3, 36), 4), SCORES, "same mean rating"),
        ([[0]], SCORES, "Nobody has rated"),
    ],
)
def test_every_state_has_a_sentence_and_no_nan(given, scores, words):
    study.create(given=given, scores=scores)
    report = built()
    assert re.search(words, " ".join(wording.headline(report)))
    json.dumps(tables.to_json(report), allow_nan=False)
    body = document.to_html(report).rpartition("</head>")[2]
    assert not re.search(r"\b(nan|NaN|None)\b", body + tables.to_csv(report).decode())


def test_partial_scoring_is_pointed_out():
    study.create(scores={"good": GOOD, "begun": RATINGS.mean(axis=0)[:6]})
    report = built()
    assert wording.headline(report)[0].startswith("good agrees best")
    assert "no score from begun" in " ".join(wording.cautions(report))


def test_the_widest_disagreements_come_first():
    study.create()
    report = built()
    first = disagreements.with_model(report, "good")[0]
    assert (first.item.id, first.filler) == ("i0", AWKWARD)
    assert first.account == "good gives 5.0, but 3 raters gave 1, 1, 5 (mean 2.3)."
    assert disagreements.among_people(report)[0].account == "3 raters gave 1, 1, 5 (mean 2.3)."


def test_the_csv_is_enough_to_recompute_a_correlation():
    study.create()
    rows = list(csv.DictReader(io.StringIO(tables.to_csv(built()).decode("utf-8-sig"))))
    assert rows[2]["filler"] == f"'{AWKWARD}"
    means, scores = ([float(row[name]) for row in rows] for name in ("mean_rating", "good"))
    assert built().agreement.estimates["good"].value == rho(means, scores)


def test_the_command_scores_what_is_unscored_and_reports(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no checkpoints"))
    study.create(scores={})
    done = cli("study", "report", "pilot", "--json", "--blind", "--out", tmp_path / "a.html")
    results = scoring.score_items(ITEMS, ["ngram-linear"])
    scores = [one.models["ngram-linear"].score for result in results for one in result.fillers]
    found = json.loads(done.stdout)["models"]["ngram-linear"]
    assert found["spearman"] == rho(scores, RATINGS[1:].mean(axis=0))
    assert f"<td>{wording.number(found['spearman'])}</td>" in (tmp_path / "a.html").read_text()


def test_the_command_prints_the_answer_first(cli):
    study.create()
    assert cli("study", "report", "pilot", "--no-score").stdout.startswith("good agrees best")
    refused = cli("study", "report", "pilot", "--out", "report.pdf")
    assert (refused.returncode, ".html or .csv" in refused.stderr) == (2, True)
