"""Spearman from predicted labels on the earlier dev labels, with ties averaged and left unshared.

python -m benchmarks.ties
"""

from scipy.stats import rankdata

from clozeplaus.analysis.correlation import spearman
from clozeplaus.datasets import claire
from clozeplaus.datasets.rated import Rated
from clozeplaus.evaluation import paper
from clozeplaus.items import Verdict
from clozeplaus.models import fitted

MODELS = ("bert-base-nb", "bert-large-nb", "bert-base-linear", "bert-large-linear")


def main() -> None:
    gold = Rated.of(claire.load(claire.EARLIER_DEV)).gold
    published = {row.model: row.spearman for row in paper.TABLES["Table 1: results"]}
    for name, model in fitted.load_each(MODELS)[0].items():
        labels = [list(Verdict).index(Verdict.of(score)) for score in model.held_out.scores]
        unshared = spearman(rankdata(labels, "ordinal"), gold)
        print(f"{name}: {spearman(labels, gold):.3f}, {unshared:.3f}; paper {published[name]}")


if __name__ == "__main__":
    main()
