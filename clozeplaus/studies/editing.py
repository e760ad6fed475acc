# FORWARD: use clozeplaus.studies.items (pass a Study; find_item -> find, find_items -> find_all)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.studies import items as _new
from clozeplaus.studies import manage


def _named(call):
    return lambda study, *more, **options: call(manage.find(study), *more, **options)


has_items = _named(_new.has_items)
labels = _named(_new.labels)
find_item = _named(_new.find)
find_items = _named(_new.find_all)
stored = _named(_new.stored)
correct = _named(_new.correct)
add_filler = _named(_new.add_filler)
set_gold = _named(_new.set_gold)
retire = _named(_new.retire)
restore = _named(_new.restore)
ask_more = _named(_new.ask_more)
leave_out = _named(_new.leave_out)
disputed = _named(_new.disputed)
adjudicate = _named(_new.adjudicate)
reworded = _new.reworded
