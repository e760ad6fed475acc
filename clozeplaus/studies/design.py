# FORWARD: use clozeplaus.study_rules
# ruff: noqa: F401
from clozeplaus.study_rules import DEFAULT_RULES, MAX_NUMBER, changed
