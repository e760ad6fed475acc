# FORWARD: use clozeplaus.store.items (live, log_change)
# ruff: noqa
# mypy: ignore-errors
from clozeplaus.store.items import live as live_item
from clozeplaus.store.items import log_change as record
