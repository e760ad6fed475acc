# FORWARD: use clozeplaus.store.spellings (pass a Study)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.store import spellings
from clozeplaus.studies import manage


def merge(study, *more):
    spellings.merge(manage.find(study), *more)
