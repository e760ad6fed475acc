# FORWARD: use ui.studies.page
# ruff: noqa: F401
from clozeplaus.ui.studies.page import close_dialog as close
from clozeplaus.ui.studies.page import open_dialog
from clozeplaus.ui.studies.page import show_dialog as show
