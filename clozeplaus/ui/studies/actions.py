# FORWARD: use ui.studies.page
# ruff: noqa: F401
from clozeplaus.ui.studies.page import fresh, run, show_outcome
