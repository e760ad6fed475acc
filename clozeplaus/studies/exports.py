# FORWARD: use clozeplaus.studies.transfer.exports (pass a Study)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.studies.transfer import exports as _new
from clozeplaus.studies import manage


def _named(call):
    return lambda study, *more, **options: call(manage.find(study), *more, **options)


export = _named(_new.export)
write = _named(_new.write)
table, Rows = _new.table, _new.Rows
