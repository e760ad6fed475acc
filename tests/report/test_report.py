import csv
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import krippendorff
import numpy as np
import pytest
from scipy import stats

from clozeplaus import scoring
from clozeplaus.datasets import claire
from clozeplaus.errors import InputError
from clozeplaus.items import Verdict
from clozeplaus.models.seen import Overlap
from clozeplaus.rating_scale import RatingScale
from clozeplaus.report import charts, headline, sections
from clozeplaus.report.files import ReportFiles
from clozeplaus.report.fillers import Disagreements
from clozeplaus.report.selection import Filters
from clozeplaus.report.statistics import STATISTICS
from clozeplaus.report.tables import number
from clozeplaus.studies import items as study_items
from clozeplaus.studies import manage, raters
from tests.conftest import ROOT
from tests.report import study
from tests.report.study import (
    AWKWARD,
    GOLD,
    ITEMS,
    RATERS,
    RATINGS,
    SCORES,
    built,
    rho,
    saved,
    summary,
)
from tests.store import making

GOOD, MEAN = SCORES["good"], RATINGS.mean(axis=0)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # from SciPy, for equal ratings
def test_the_figures_match_independent_ones():
    study.create()
    found, mean = summary("pilot"), MEAN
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
    by_item = zip(GOOD.reshape(12, 3), mean.reshape(12, 3), strict=True)
    within, top = np.array(
        [(stats.spearmanr(a, b)[0], b[a.argmax()] == b.max()) for a, b in by_item]
    ).T
    assert (good["within_item"], good["top1"]) == pytest.approx((np.nanmean(within), top.mean()))
    assert found["alpha_low"] < found["alpha"] < found["alpha_high"] < 1
    assert good["accuracy_low"] < good["accuracy"] < good["accuracy_high"]
    assert found["split_half"] < found["reliability"] < found["noise_ceiling"] < 1
    gap = found["yardstick"]["models"]["good"] - found["yardstick"]["people"]
    assert good["minus_human"]["difference"] == pytest.approx(gap)
    assert [one["sd"] for one in found["fillers"]] == pytest.approx(stats.tstd(RATINGS, axis=0))
    assert summary("pilot") == found


def test_z_scores_change_the_correlations_and_not_alpha_or_verdicts():
    study.create()
    plain, found = summary("pilot"), summary("pilot", z_scores=True)
    means = stats.zscore(RATINGS, axis=1, ddof=1).mean(axis=0).round(9)
    assert found["models"]["good"]["spearman"] == rho(GOOD, means) != rho(GOOD, MEAN).expected
    assert found["alpha"] == plain["alpha"]
    assert found["models"]["good"]["confusion"] == plain["models"]["good"]["confusion"]
    narrowed = summary("pilot", z_scores=True, kinds="metonymy")
    assert narrowed["models"]["good"]["spearman"] == rho(GOOD[:18], means[:18])


@pytest.mark.parametrize("scale", [RatingScale(1, 7), RatingScale(0, 4)], ids=str)
def test_verdicts_and_charts_follow_the_scale(scale):
    given = np.random.default_rng(0).integers(scale.low, scale.high + 1, (3, 36))
    means, items = given.mean(axis=0), [replace(one, gold=()) for one in ITEMS]
    study.create(given=given, scores={"exact": scale.to_five(means)}, items=items, scale=scale)
    found = summary("pilot")
    assert found["alpha"] == pytest.approx(
        krippendorff.alpha(given, level_of_measurement="ordinal")
    )
    expected = [sum(scale.verdict(mean) is one for mean in means) for one in Verdict]
    assert found["models"]["exact"]["confusion"] == np.diag(expected).tolist()
    assert Disagreements(built(), "exact").rows == []
    assert charts.scatter(built(), "exact").layout.xaxis.tickvals == tuple(scale.points)


def test_differences_too_small_to_show_are_ties():
    study.create(scores={"flat": 1.6737 + MEAN * 1e-8})
    study.upload("also flat", 1.6737 + MEAN * 1e-8)
    study.upload("tiny", GOOD * 1e-12)
    found = summary("pilot")
    assert [found["models"][name]["spearman"] for name in ("flat", "also flat")] == [None, None]
    assert found["models"]["tiny"]["spearman"] == rho(GOOD, MEAN)
    assert "also flat and flat differ too little to show" in " ".join(found["cautions"])


def test_scores_that_were_added_in_the_wrong_direction_are_pointed_out():
    study.create()
    study.upload("surprisal", -GOOD)
    study.upload("loss", -GOOD, lower_is_better=True)
    (caution,) = [one for one in summary("pilot")["cautions"] if "backwards" in one]
    assert re.match("surprisal ranks .* with “lower is better”", caution)


def test_uploaded_models_stand_everywhere_and_change_nothing_about_the_people():
    study.create()
    before = summary("pilot")
    study.upload(AWKWARD, 100 - GOOD**2, lower_is_better=True)
    study.upload("begun", MEAN[:15])
    found = summary("pilot")
    for figure in ("raters", "ratings", "alpha", "noise_ceiling"):
        assert found[figure] == before[figure]
    assert found["yardstick"]["people"] == before["yardstick"]["people"]
    own, begun = found["models"][AWKWARD], found["models"]["begun"]
    assert (own["spearman"], own["accuracy"], own["confusion"]) == (rho(GOOD, MEAN), None, None)
    assert (begun["spearman"], begun["n"], begun["minus_human"]["n"]) == (1, 15, 15)
    assert "begun scored 15 of the 36 rated fillers, too few to lead." in found["cautions"]
    for table in (found["yardstick"]["models"], found["gold"], found["groups"][1]["models"]):
        assert {AWKWARD, "begun"} <= set(table)
    assert len(charts.agreement(built()).layout.yaxis.ticktext) == 5
    disagreements = Disagreements(built(), AWKWARD)
    assert "ranks it above 9" in disagreements.described(disagreements.rows)[0].account
    assert Disagreements(built(), "begun").rows == []


def test_a_study_of_a_models_own_items_is_pointed_out(claire_dir):
    seen = [one.item for one in claire.load("dev")[:2]]
    items = [*ITEMS, *(replace(one, id=f"dev{one.id}") for one in seen)]
    study.create(
        items=items, scores={"ensemble": GOOD, "ngram-linear": GOOD / 2 + 1, "good": GOOD / 3 + 1}
    )
    found = summary("pilot")
    assert (
        "2 of the 14 items are among the calibration items of the ensemble and ngram-linear."
        in found["cautions"][0]
    )
    assert [one["calibration_overlap"] for one in found["models"].values()] == [2, 0, 2]
    assert not summary("pilot", where={"list": "A"})["models"]["ensemble"]["calibration_overlap"]


def test_a_pooled_lead_that_is_a_tie_on_top1_is_said():
    offsets = np.random.default_rng(0).normal(0, 9, 12).repeat(3)
    study.create(scores={"good": GOOD})
    study.upload("shifted", GOOD + offsets)
    assert "lead is more than noise" in headline.answer(built())[1]
    assert "cannot be told apart" in sections.models(built()).findings[0]


def test_a_careless_rater_is_said_to_lower_peoples_average():
    study.create(given=[*RATINGS, 6 - RATINGS[0], *RATINGS])
    assert "That includes 1 rater under 0.2" in sections.people(built()).findings[0]
    assert "careless" not in sections.people(built(Filters(raters=RATERS))).findings[0]


def test_the_plan_follows_from_the_ceiling_and_the_interval():
    study.create()
    found = summary("pilot")
    now, more_raters, *_, more_items = found["plan"]["designs"]
    assert (now["noise_ceiling"], now["new_ratings"]) == (found["noise_ceiling"], 0)
    assert (more_raters["raters"], more_raters["new_ratings"]) == (4, 36)
    reliability = found["reliability"] * 4 / 3 / (1 + found["reliability"] / 3)
    assert more_raters["noise_ceiling"] == pytest.approx(np.sqrt(reliability))
    assert (more_items["items"], more_items["new_ratings"]) == (48, 324)
    assert more_items["margin"] == pytest.approx(now["margin"] / 2)


@pytest.mark.parametrize(
    ("filters", "rows", "columns"),
    [
        (Filters(raters=(" anna", "BEN")), slice(0, 2), slice(None)),
        (Filters(blind_only=True), slice(1, 3), slice(None)),
        (Filters(kinds=("Fused head",)), slice(None), slice(18, None)),
        (Filters(where={"CONDITION": ("Number",)}), slice(None), slice(1, None, 3)),
    ],
)
def test_filters(filters, rows, columns):
    study.create()
    report, kept = built(filters), RATINGS[rows, columns]
    assert len(report.ratings) == kept.size
    assert report.agreement.estimates["good"].value == rho(GOOD[columns], kept.mean(axis=0))
    assert "Narrowed to" in headline.scope(report)


def test_an_unknown_rater_is_refused():
    study.create()
    with pytest.raises(InputError, match=r"rater “Ann”\. Choose from: .*Anna"):
        built(Filters(raters=("Ann",)))


def test_an_item_counts_only_once_its_rater_has_finished_it():
    study.create(raters_per_item=4)
    rater = making.rater("Dee", "pilot")
    counts = []
    for _ in range(3):
        making.rate(rater, 1)
        counts.append(summary("pilot")["ratings"])
    assert counts == [108, 108, 111]


def test_an_excluded_rater_counts_nowhere():
    study.create()
    raters.exclude(manage.find("pilot"), RATERS[2], "Tom is too fast")
    for name in ("report.html", "methods.txt", "tables.tex", "fillers.csv", "disagreements.csv"):
        assert not re.search("Tom is|Anna", str(saved()[name]()).rpartition("</head>")[2])
    report = built()
    assert (report.raters, len(report.left_out)) == (RATERS[:2], 36)
    assert report.agreement.estimates["good"].value == rho(GOOD, RATINGS[:2].mean(axis=0))


@pytest.mark.parametrize(
    ("given", "scores", "words"),
    [
        (RATINGS, SCORES, "good agrees best with these raters .* Its lead is more than noise"),
        (RATINGS, SCORES | {"near": GOOD.round(1)}, "is within noise. Its lead over poor is more"),
        (RATINGS, {"a": GOOD + 1e-3, "ensemble": GOOD}, "The ensemble and a agree equally well"),
        (RATINGS, {"a": GOOD, "ensemble": GOOD}, "^a agrees best.* no other model"),
        (RATINGS, {"good": GOOD}, "no other model"),
        (RATINGS, {"upside-down": 6 - GOOD}, "No model agrees"),
        (RATINGS, {"poor": SCORES["poor"]}, "cannot be told from no agreement"),
        (RATINGS, {"flat": np.full(36, 3)}, "every filler the same score"),
        (RATINGS, {}, "No model has scored"),
        ([[5, 1, 4]], {"a": [4, 2, 3]}, "this rater .Spearman 1.00 on 3 fillers.*Rate 4 more"),
        ([[5, 1]], SCORES, "at least 3 rated fillers, and there are 2"),
        (np.full((3, 36), 4), SCORES, "same mean rating"),
        ([], SCORES, "good agrees best with the mean ratings"),
    ],
)
def test_every_state_has_a_sentence_and_no_nan(given, scores, words):
    study.create(given=given, scores=scores)
    report = built()
    assert re.search(words, " ".join(headline.answer(report)))
    json.dumps(summary("pilot"), allow_nan=False)
    for name, write in saved(report).items():
        if not name.endswith((".pdf", ".zip", ".svg")):
            text = content if isinstance(content := write(), str) else content.decode()
            assert not re.search(r"\b(nan|NaN|None)\b", text.rpartition("</head>")[2]), name


def test_all_disagreements_are_listed_with_the_widest_first():
    study.create()
    pilot = manage.find("pilot")
    study_items.adjudicate(pilot, study_items.find(pilot, "i0"), AWKWARD, 2)
    report = built()
    with_model, among_people = Disagreements(report, "good"), Disagreements(report)
    first = with_model.described(with_model.rows)[0]
    assert (first.item.id, first.filler) == ("i0", AWKWARD)
    given = "3 raters gave 1, 1, 5 (mean 2.3). Adjudicated: 2."
    assert first.account == f"good gives 5.0, but {given}"
    assert among_people.described(among_people.rows)[0].account == given
    assert set(among_people.rows) == set(
        np.flatnonzero(RATINGS.var(axis=0, ddof=1) > np.var(range(1, 6)))
    )
    far = np.flatnonzero(abs(SCORES["poor"] - MEAN) >= 1)
    assert len(far) > 8
    assert set(Disagreements(report, "poor").rows) == set(far)


def test_disagreement_does_not_grow_with_the_number_of_raters():
    nearly_all, split = [7] * 46 + [1, 4], [1, 7] * 24
    items = [replace(ITEMS[0], gold=())]
    given = np.array([nearly_all, split, [6, 7] * 24]).T
    study.create(given=given, items=items, scale=RatingScale(1, 7))
    assert Disagreements(built()).rows == [1]


def test_a_study_with_no_ratings_or_gold_says_so():
    study.create(given=[], items=[replace(one, gold=()) for one in ITEMS])
    assert headline.answer(built()) == ("There is no figure yet.", "Nobody has rated anything.")
    assert summary("pilot")["groups"] == []
    assert set(saved()) == {"report.html", "fillers.csv"}


def test_gold_scores_alone_give_the_whole_report():
    study.create(given=[])
    found = summary("pilot", by="condition", blind=True, z_scores=True)
    assert (found["from_means"], found["raters"], found["alpha"]) == (True, 0, None)
    good = found["models"]["good"]
    assert (good["spearman"], good["minus_human"]) == (rho(GOOD, GOLD), None)
    assert None not in (good["low"], good["top1"], good["within_item"], good["accuracy"])
    assert found["differences"][0]["significant"]
    assert (len(found["groups"]), len(found["contrasts"])) == (3, 3)
    assert "Narrowed" not in headline.scope(built(Filters(blind_only=True)))
    assert set(Disagreements(built(), "poor").rows) == set(
        np.flatnonzero(abs(SCORES["poor"] - GOLD) >= 1)
    )
    tables = saved()["tables.tex"]()
    assert re.findall(r"label\{tab:(\w+)\}", tables) == ["models", "pairs", "conditions", "groups"]
    assert not re.search("Alpha|Human", tables)


def test_an_ensemble_that_is_one_member_counts_once():
    study.create(scores=SCORES | {"ensemble": GOOD + 6e-5 * (GOOD < 2)})
    found = summary("pilot")
    assert [(one["model"], one["against"]) for one in found["differences"]] == [("good", "poor")]
    assert found["models"]["ensemble"] == found["models"]["good"] | {"same_as": "good"}
    tables = (found["yardstick"]["models"], found["gold"], found["groups"][0]["models"])
    for table in (*tables, found["contrasts"][0]["models"]):
        assert table["ensemble"] == table["good"]
    assert built().closer_look("ensemble") == "good"
    assert b",ensemble," in saved()["fillers.csv"]()
    for name in ("tables.tex", "methods.txt"):
        assert "ensemble" not in saved()[name]()
    assert "ensemble" not in charts.agreement(built()).layout.yaxis.ticktext


def test_a_model_that_was_fitted_on_the_items_cannot_lead(monkeypatch):
    study.create()
    seen = {"good": Overlap((0, 1), ())}
    monkeypatch.setattr(scoring, "overlap", lambda items, models: seen)
    assert "good" not in " ".join(headline.answer(built()))
    assert [row[0] for row in sections.models(built()).table.rows] == ["poor", "good (in-sample)"]
    seen["poor"] = seen["good"]
    assert headline.answer(built())[0] == "No model can be named the best."
    seen["good"] = Overlap((), (), out_of_fold=(0,))
    assert headline.answer(built())[0].startswith("good agrees best")
    assert "the scores of good are out of fold" in " ".join(summary("pilot")["cautions"])


def test_a_stray_training_item_is_left_out_of_a_models_figures(monkeypatch):
    study.create()
    monkeypatch.setattr(scoring, "overlap", lambda items, models: {"good": Overlap((0,), ())})
    found = summary("pilot")
    good, poor = found["models"]["good"], found["models"]["poor"]
    assert (good["spearman"], good["n"], poor["n"]) == (rho(GOOD[3:], MEAN[3:]), 33, 36)
    assert (good["accuracy_items"], found["differences"][0]["n"]) == (11, 33)
    assert headline.answer(built())[0].startswith("good agrees best")
    assert found["cautions"][0].startswith("The figures of good leave out 1 item")
    assert "scored 33" not in " ".join(found["cautions"])


def test_the_baselines_are_the_papers_systems_but_for_a_leader():
    scores = {"ngram-nb": GOOD, "tfidf-nb": GOLD[::-1], "tuned-base": SCORES["poor"]}
    study.create(scores=scores)
    report = built()
    assert report.baselines == ["tfidf-nb"]
    rows = sections.models(report, report.baselines).table.rows
    assert [row[0] for row in rows] == ["ngram-nb", "tuned-base"]


def test_a_column_that_is_wholly_undefined_is_left_out():
    study.create(scores={})
    study.upload("raw", GOOD)
    found = sections.models(built(Filters(where={"condition": ("word",)})))
    assert found.table.header == ["Model", "Spearman", "n"]
    assert "Top-1" not in found.note


def test_the_report_reads_only_its_snapshot():
    study.create()
    before, report = summary("pilot"), built()
    manage.delete(manage.find("pilot"))
    assert ReportFiles(report, None, "kind", ask_model=False).json() == before


def test_everything_of_a_simulated_study_says_so():
    study.create(simulated=True)
    found = summary("pilot")
    assert (found["simulated"], found["methods"]) == (True, "")
    files = {name: write for name, write in saved().items() if name[-3:] not in ("pdf", "zip")}
    assert not [name for name in files if name.startswith(("methods", "references"))]
    for name, write in files.items():
        assert "simulated" in str(write()).rpartition("</head>")[2], name
    assert all("simulated" in one for one in files["tables.tex"]().split(r"\caption")[1:])
    with pytest.raises(InputError, match="simulated"):
        ReportFiles(built(), None, None).named(Path("methods.tex"))


def test_the_statistic_in_the_docs_is_on_the_page_and_in_json_and_latex():
    study.create()
    docs = (ROOT / "docs" / "development.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n([^`]*@statistic\(.*?)```", docs, re.DOTALL)
    exec(example, {})
    try:
        found, files = summary("pilot")["models"]["good"], saved()
        assert found["bias"] == pytest.approx((GOOD - MEAN).mean())
        assert found["bias_low"] < found["bias"] < found["bias_high"]
        assert "Bias" in sections.models(built()).table.header
        assert all("Bias is" in files[name]() for name in ("report.html", "tables.tex"))
    finally:
        STATISTICS.pop()


def test_the_csv_is_enough_to_recompute_a_correlation():
    study.create()
    rows = list(csv.DictReader(io.StringIO(saved()["fillers.csv"]().decode("utf-8-sig"))))
    assert rows[2]["filler"] == f"'{AWKWARD}"
    means, scores = ([float(row[name]) for row in rows] for name in ("mean_rating", "good"))
    assert built().agreement.estimates["good"].value == rho(means, scores)
    assert (rows[1]["condition"], float(rows[2]["sd"])) == ("number", pytest.approx(2.3094, 1e-4))


@pytest.mark.slow
def test_the_command_scores_what_is_unscored_and_reports(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no checkpoints"))
    study.create(scores={})
    done = cli("study", "report", "pilot", "--json", "--blind", "--out", tmp_path / "a.html")
    results = scoring.score_items(ITEMS, ["ngram-linear"])
    scores = [one.models["ngram-linear"].score for result in results for one in result.fillers]
    found = json.loads(done.stdout)["models"]["ngram-linear"]
    assert found["spearman"] == rho(np.round(scores, 4), RATINGS[1:].mean(axis=0))
    assert f"<td>{number(found['spearman'])}<small>" in (tmp_path / "a.html").read_text()


@pytest.mark.slow
def test_the_command_prints_the_answer_first_and_writes_each_file(cli, tmp_path):
    study.create()
    names = ("a.tex", "a.svg", "methods.tex")
    options = [part for name in names for part in ("--out", tmp_path / name)]
    options += ["--where", "list=a", "--by", "condition", "--focus", "poor", "--z-scores"]
    printed = cli("study", "report", "pilot", "--no-score", "--all", *options).stdout
    assert printed.startswith("good agrees best")
    for words in ("on 18 fillers", "By condition", "Where poor and people", "raters’ z-scores"):
        assert words in printed
    for name, words in zip(names, (r"\toprule", "<svg", r"\citep"), strict=True):
        assert words in (tmp_path / name).read_text()
    refused = cli("study", "report", "pilot", "--out", "report.docx")
    assert (refused.returncode, ".html or .csv" in refused.stderr) == (2, True)
