# FORWARD: use clozeplaus.store.db.backups.upgrade
# ruff: noqa: F401
from clozeplaus.store.db.backups import upgrade as to_latest
