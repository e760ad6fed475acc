"""The shipped weights: on real CLAIRE and ComVE, and on the model-labelled near misses."""

import numpy as np
import pytest

from clozeplaus import Verdict, scoring
from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire, comve, near_misses
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.evaluation import measuring
from clozeplaus.evaluation.measuring import contrast_figures
from clozeplaus.models import fitted

pytestmark = pytest.mark.slow


def on_contrasts(contrasts, model):
    results = scoring.score_items([one.item for one in contrasts], [model])
    fillers = [filler for result in results for filler in result.fillers]
    plausible = np.array([filler.verdict is Verdict.PLAUSIBLE for filler in fillers])
    return contrast_figures(contrasts, np.array([filler.score for filler in fillers]), plausible)


def test_bert_base_matches_the_paper(claire_dir):
    rated = Rated.of(claire.load(claire.EARLIER_DEV))
    found, _ = measuring.evaluate(["bert-base-linear", "bert-base-nb"], rated)
    assert found["bert-base-linear"].accuracy == pytest.approx(0.47, abs=0.03)
    assert found["bert-base-nb"].accuracy == pytest.approx(0.45, abs=0.03)


@pytest.mark.parametrize(("name", "least"), [("tuned-base", 0.75), ("tuned-large", 0.78)])
def test_the_shipped_adapters_agree_with_their_out_of_fold_scores(claire_dir, name, least):
    dev = claire.load("dev")
    assert measuring.evaluate([name], Rated.of(dev), on_dev=True)[0][name].spearman >= least
    sample = [dev.index(one) for one in shuffled(dev)[:40]]
    results = scoring.score_items([dev[at].item for at in sample], [name])
    now = [filler.models[name].score for result in results for filler in result.fillers]
    stored = np.reshape(fitted.find(name).held_out.scores, (-1, 5))[sample].ravel()
    assert spearman(now, stored) > 0.93
    [adapter] = fitted.SHIPPED.glob(f"{name}-*.safetensors")
    assert adapter.stat().st_size < 15_000_000


def test_close_but_wrong_fillers_are_seldom_plausible():
    found = on_contrasts(near_misses.load("dev")[::4], "tuned-large")
    assert found.right_plausible > 0.8
    assert found.wrong_plausible < 0.2


def test_the_sensible_sentence_of_a_comve_pair_comes_first(commonsense_dir):
    assert on_contrasts(comve.load("dev")[::8], "tuned-large").right_first > 0.88


@pytest.mark.parametrize("name", ["tuned-base", "tuned-large"])
def test_the_odds_are_calibrated_on_dev(claire_dir, name):
    found, _ = measuring.evaluate([name], Rated.of(claire.load("dev")), on_dev=True)
    assert found[name].calibration_error < 0.028
