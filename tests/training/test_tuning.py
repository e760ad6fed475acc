import json
from dataclasses import replace
from functools import partial

import pytest
from typer.testing import CliRunner

import clozeplaus
from clozeplaus import scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.cli import app
from clozeplaus.datasets import claire, near_misses
from clozeplaus.datasets.rated import Rated, folds_by_article
from clozeplaus.errors import InputError
from clozeplaus.evaluation import measuring
from clozeplaus.models import fitted
from clozeplaus.training import loop, tuning
from tests import tiny


def in_guides_of_their_own(labelled):
    return [
        replace(one, item=replace(one.item, title=f"{one.item.title} {one.item.id}"))
        for one in labelled
    ]


TRAIN = in_guides_of_their_own(tiny.labelled(80, seed=1))
DEV = in_guides_of_their_own(tiny.labelled(20, seed=2))


def test_training_learns_the_ratings_and_resumes_to_the_same_result(
    tiny_checkpoint, home, monkeypatch
):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)

    def train(name, **options):
        backbone = str(tiny_checkpoint("bert"))
        return tuning.train(name, TRAIN, DEV, backbone=backbone, epochs=8, **options)

    def interrupt(step, label, done, total):
        if "Training" in label and done == step:
            raise KeyboardInterrupt

    whole = train("whole")
    # An untrained adapter is near 0, and a perfect one at 0.96, since the ratings have ties.
    assert spearman(fitted.find("whole").held_out.scores, Rated.of(DEV).gold) > 0.6
    for step in (10, 30):
        with pytest.raises(KeyboardInterrupt):
            train("resumed", progress=partial(interrupt, step))
    resumed = train("resumed")
    assert 0 < len(resumed.losses) < len(whole.losses)
    assert resumed.losses == whole.losses[-len(resumed.losses) :]
    first, second = (path.read_bytes() for path in (home / "models").glob("*.safetensors"))
    assert first == second
    assert not list((home / "training").iterdir())

    good, bad = clozeplaus.score("bake ___ now.", ["cake", "car"], ["resumed"]).fillers
    assert good.score > bad.score


def test_a_team_trains_on_its_own_files_and_uses_the_result_by_name(cli, tiny_checkpoint, tmp_path):
    data = tiny.write_split(tmp_path, "study", TRAIN)
    done = cli("train", "ours", "--data", data, "--backbone", tiny_checkpoint("bert"))
    assert done.returncode == 0, done.stderr
    result = clozeplaus.score("bake ___ now.", ["cake"], ["ours", "ngram-linear"])
    assert result.weights == {"ours": 1}
    assert "ngram-linear is not in the ensemble" in result.notes[0]
    listed = {one["name"]: one for one in json.loads(cli("models", "--json").stdout)}
    assert (listed["ours"]["state"], listed["ours"]["items"]) == ("ready", 64)


@pytest.mark.usefixtures("float32")
def test_a_small_study_goes_on_from_a_tuned_model_and_keeps_what_that_knew(
    tiny_checkpoint, tmp_path, monkeypatch
):
    tuning.train("first", TRAIN, DEV, backbone=str(tiny_checkpoint("bert")), epochs=8)
    monkeypatch.setattr(tuning, "lineup", lambda: ("first",))
    study = [
        replace(one, item=replace(one.item, sentence=f"then {one.item.id} {one.item.sentence}"))
        for one in tiny.labelled(20, seed=3)
    ]
    data = tiny.write_split(tmp_path, "study", study)
    done = CliRunner().invoke(app, ["train", "ours", "--data", str(data)], catch_exceptions=False)

    held = Rated.of(tuning.hold_out(study)[1])
    fillers = [
        one for item in scoring.score_items(held.items, ["first", "ours"]) for one in item.fillers
    ]
    before, after = ([one.models[name].raw for one in fillers] for name in ("first", "ours"))
    assert (
        "On 4 sentences that it had not learnt from, Spearman with the ratings went from "
        f"{spearman(before, held.gold):.3f} to {spearman(after, held.gold):.3f}"
    ) in done.stdout
    assert before != after
    assert spearman(before, after) > 0.8
    assert fitted.find("ours").head == fitted.find("first").head
    assert scoring.overlap([TRAIN[0].item], ["ours"])["ours"].training == (0,)

    again = tuning.train("again", TRAIN[:10], TRAIN[10:15], start="first", epochs=1)
    assert again.quality.startswith("Its quality is unknown")
    with pytest.raises(InputError, match="not a tuned model"):
        tuning.train("other", TRAIN, DEV, start="ngram-nb")


def test_an_articles_items_share_a_fold():
    items = [replace(one.item, title=f"Guide {at // 4}") for at, one in enumerate(TRAIN)]
    folds = folds_by_article(items, 5)
    assert set(folds) == set(range(5))
    assert all(len(set(folds[at : at + 4])) == 1 for at in range(0, len(items), 4))


@pytest.mark.parametrize(
    ("name", "dev", "cause"),
    [("ours", DEV[:2], "at least 5"), ("ngram-nb", DEV, "built-in"), ("A b", DEV, "cannot name")],
)
def test_what_cannot_be_trained(name, dev, cause):
    with pytest.raises(InputError, match=cause):
        tuning.train(name, TRAIN, dev)


def test_items_in_both_splits_are_refused(cli, tmp_path):
    data = tiny.write_split(tmp_path, "study", TRAIN)
    dev = tiny.write_split(tmp_path, "held", [*DEV, TRAIN[33]])
    done = cli("train", "ours", "--data", data, "--dev", dev)
    assert (done.returncode, "1 are in both" in done.stderr) == (2, True)


def test_copies_of_an_item_are_held_out_together():
    training, dev = tuning.hold_out(TRAIN + TRAIN)
    assert len(training) + len(dev) == 2 * len(TRAIN)
    assert not {one.item for one in training} & {one.item for one in dev}


def test_claires_own_splits_are_apart(claire_dir):
    with pytest.raises(InputError, match="cannot name"):  # the check that follows the splits'
        tuning.train("A b", claire.load("train"), claire.load("dev"))


def test_a_model_trained_on_dev_in_folds_is_measured_out_of_fold(tiny_checkpoint):
    tuning.train("ours", TRAIN, DEV, backbone=str(tiny_checkpoint("bert")), dev_folds=True)
    rated, stored = Rated.of(DEV), fitted.find("ours").held_out.scores
    found = measuring.evaluate(["ours"], rated)[0]["ours"]
    assert found.spearman == pytest.approx(spearman(stored, rated.gold), abs=1e-3)
    now = [
        one.models["ours"].score
        for result in scoring.score_items(rated.items, ["ours"])
        for one in result.fillers
    ]
    assert now != pytest.approx(stored, abs=0.01)
    assert len(scoring.overlap(rated.items, ["ours"])["ours"].training) == len(DEV)


def test_a_second_student_reuses_the_teachers_labels(tiny_checkpoint):
    def train(name):
        labels = set()
        tuning.train(
            name,
            TRAIN,
            DEV,
            near_misses=near_misses.load("train")[:20],
            backbone=str(tiny_checkpoint("bert")),
            epochs=3,
            teachers=2,
            progress=lambda label, done, total: labels.add(label),
        )
        return {label for label in labels if "teacher" in label}

    assert train("first") == {"Training teacher 1", "Training teacher 2"}
    assert train("second") == set()
    good, bad = clozeplaus.score("bake ___ now.", ["cake", "car"], ["second"]).fillers
    assert good.score > bad.score
