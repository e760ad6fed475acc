# FORWARD: use datasets.corpora
from clozeplaus.datasets.corpora import CorpusEntry, articles, revisions

__all__ = ["CorpusEntry", "articles", "revisions"]
