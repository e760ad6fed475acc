# FORWARD: use cli.study
# ruff: noqa: F401
from clozeplaus.cli.study import backup, restore
