# FORWARD: use clozeplaus.store.wordings
# ruff: noqa
from clozeplaus.store.wordings import fingerprint as fingerprint, sentence_key as sentence_key
