# FORWARD: use clozeplaus.phrases.counted
# ruff: noqa: F401
from clozeplaus.phrases import counted
