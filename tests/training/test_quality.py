"""The shipped weights on real CLAIRE."""

import pytest

from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated, shuffled
from clozeplaus.evaluation import measuring
from clozeplaus.models import fitted

pytestmark = pytest.mark.usefixtures("claire_dir")


def test_bert_base_matches_the_paper():
    rated = Rated.of(claire.load(claire.EARLIER_DEV))
    found, _ = measuring.evaluate(["bert-base-linear", "bert-base-nb"], rated)
    assert found["bert-base-linear"].accuracy == pytest.approx(0.47, abs=0.03)
    assert found["bert-base-nb"].accuracy == pytest.approx(0.45, abs=0.03)


@pytest.mark.parametrize(("name", "least"), [("tuned-base", 0.70), ("tuned-large", 0.74)])
def test_the_shipped_adapters_hold_their_quality(name, least):
    rated = Rated.of(shuffled(claire.load("dev"))[:100])
    assert measuring.evaluate([name], rated)[0][name].spearman >= least
    [adapter] = fitted.SHIPPED.glob(f"{name}-*.safetensors")
    assert adapter.stat().st_size < 15_000_000
