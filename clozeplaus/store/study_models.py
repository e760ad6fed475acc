# FORWARD: use clozeplaus.store.scores
# ruff: noqa
from clozeplaus.store.scores import Role as Role, unlist as unlist
