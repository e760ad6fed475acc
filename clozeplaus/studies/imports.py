# FORWARD: use clozeplaus.studies.transfer.ratings.add (pass a Study)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.studies.transfer import ratings as _new
from clozeplaus.studies import manage


def _named(call):
    return lambda study, *more, **options: call(manage.find(study), *more, **options)


add_ratings = _named(_new.add)
