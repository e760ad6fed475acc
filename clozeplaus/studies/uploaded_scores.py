# FORWARD: use clozeplaus.studies.transfer.scores (pass a Study, and ReadOptions for the columns)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.formats.options import ReadOptions
from clozeplaus.studies.transfer import scores as _new
from clozeplaus.studies import manage


def _named(call):
    return lambda study, *more, **options: call(manage.find(study), *more, **options)


remove = _named(_new.remove)
Upload = _new.Upload


def add(study, model, source, name="", *, columns=(), **more):
    return _new.add(manage.find(study), model, source, name, ReadOptions(columns), **more)
