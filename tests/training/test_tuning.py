import json
from functools import partial
from statistics import fmean

import pytest

import clozeplaus
from clozeplaus.errors import InputError
from clozeplaus.training import tuning
from tests import tiny

TRAIN, DEV = tiny.labelled(80, seed=1), tiny.labelled(20, seed=2)


def test_training_lowers_the_loss_and_resumes_to_the_same_result(tiny_checkpoint, home):
    def train(name, **options):
        backbone = str(tiny_checkpoint("bert"))
        return tuning.train(name, TRAIN, DEV, backbone=backbone, epochs=8, **options)

    def interrupt(stage, step, label, done, total):
        if stage in label and done == step:
            raise KeyboardInterrupt

    whole = train("whole")
    assert fmean(whole.losses[80:100]) < 0.8 * fmean(whole.losses[:20])
    for stage, step in (("stage 1", 30), ("stage 2", 5)):
        with pytest.raises(KeyboardInterrupt):
            train("resumed", progress=partial(interrupt, stage, step))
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


@pytest.mark.parametrize(
    ("name", "dev", "cause"),
    [("ours", DEV[:2], "at least 5"), ("ngram-nb", DEV, "built-in"), ("A b", DEV, "cannot name")],
)
def test_what_cannot_be_trained(name, dev, cause):
    with pytest.raises(InputError, match=cause):
        tuning.train(name, TRAIN, dev)
