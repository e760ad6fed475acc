# FORWARD: use cli.study_output
# ruff: noqa: F401
from clozeplaus.cli.study_output import Name
