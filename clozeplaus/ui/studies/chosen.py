# FORWARD: use ui.studies.page
# ruff: noqa: F401
from clozeplaus.ui.studies.page import choose_study as choose
from clozeplaus.ui.studies.page import remember_study as remember
