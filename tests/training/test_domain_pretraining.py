import bz2
import csv
import random
from statistics import fmean

import pytest

import clozeplaus
from clozeplaus.datasets import corpora
from clozeplaus.errors import InputError, ModelError
from clozeplaus.models import catalogue
from clozeplaus.training import domain_pretraining, fitting
from tests import tiny

pytestmark = pytest.mark.usefixtures("toy_claire", "float32")


@pytest.fixture
def articles(tmp_path):
    path = tmp_path / "wikihowSep.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["overview", "headline", "text", "sectionLabel", "title"])
        writer.writerow(["", "", "", "", "How to Say Nothing"])
        writer.writerow(["", "bake", "a dev article", "", "How to Bake C2"])
        writer.writerows([["", "bake\nnow", "serve the rice. " * 5, "", "How to eat"]] * 800)
    return path


@pytest.fixture
def revisions(tmp_path):
    rng = random.Random(0)
    lines = [
        f"Cook.txt\tBegin_Revision\teat {rng.choice(tiny.BAD)} .\teat {rng.choice(tiny.GOOD)} .\n"
        for _ in range(800)
    ]
    path = tmp_path / "revisions.txt.bz2"
    path.write_bytes(bz2.compress("".join(['Bake_C.txt\tx\t"a\tb\n', *lines]).encode()))
    return path


@pytest.mark.parametrize(
    ("corpus", "architecture"), [("articles", "bert"), ("revisions", "electra")]
)
def test_training_learns_leaves_dev_out_and_resumes(
    request, tiny_checkpoint, corpus, architecture, monkeypatch
):
    # At a pretrained model's rate, a random one's loss falls by about what its batches differ.
    monkeypatch.setattr(domain_pretraining, "_LEARNING_RATE", 2e-3)

    def adapt(**options):
        path, source = request.getfixturevalue(corpus), str(tiny_checkpoint(architecture))
        return domain_pretraining.adapt(
            path, source, versions=corpus == "revisions", save_every=10, **options
        )

    def interrupt(label, done, total, steps=iter(range(99))):  # noqa: B008
        if next(steps) == 25:
            raise KeyboardInterrupt

    whole = adapt()
    weights = (whole.folder / "model.safetensors").read_bytes()
    assert (whole.steps, whole.left_out) == (50, 1)
    assert fmean(whole.losses[-10:]) < fmean(whole.losses[:10]) - 0.3
    with pytest.raises(KeyboardInterrupt):
        adapt(progress=interrupt)
    assert adapt().losses == whole.losses[20:]
    assert (whole.folder / "model.safetensors").read_bytes() == weights


def test_the_command_leaves_a_usable_model(cli, revisions, tiny_checkpoint):
    assert catalogue.entry("version-nb").state is catalogue.Readiness.TRAIN
    done = cli("adapt", revisions, "--task", "versions", "--encoder", tiny_checkpoint("bert"))
    assert done.returncode == 0, done.stderr
    assert "only dev's articles" in done.stderr
    assert clozeplaus.score("eat ___.", ["cake"], ["version-nb"]).weights == {"version-nb": 1}


def test_a_head_is_never_used_on_another_encoder(articles, tiny_checkpoint):
    domain_pretraining.adapt(articles, str(tiny_checkpoint("bert")), steps=1)
    fitting.fit(fitting.known_model("bert-base-adapt-nb"))
    domain_pretraining.adapt(articles, str(tiny_checkpoint("bert")), steps=2)
    with pytest.raises(ModelError, match="has changed"):
        clozeplaus.score("eat ___.", ["cake"], ["bert-base-adapt-nb"])


def test_titles_match_across_the_three_sources():
    titles = ["How to Lose Weigh", "Lose_Weight", "How to Lose Weight2", "How to Lose-Weight"]
    assert len(set(map(domain_pretraining.title_key, titles))) == 1
    assert domain_pretraining.title_key("How to Lose Keys") != domain_pretraining.title_key(
        titles[0]
    )


def test_revisions_pass_over_padding_and_pairs_with_one_sentence(tmp_path):
    (tmp_path / "pairs.tsv").write_text("A.txt\tx\t\tnew\n Bake_C.TXT \tx\told \tnew\t\r\n")
    [entry] = corpora.revisions(tmp_path / "pairs.tsv")
    assert (entry.title, entry.texts) == ("Bake_C", ("old", "new"))


def test_the_wrong_corpus_is_named(articles, revisions, tmp_path):
    with pytest.raises(InputError, match="line 1: found 1 tab-separated"):
        next(corpora.revisions(articles))
    with pytest.raises(InputError, match="--task versions"):
        next(corpora.articles(revisions))
    with pytest.raises(InputError, match="Cannot read"):
        next(corpora.articles(tmp_path / "absent.csv"))
