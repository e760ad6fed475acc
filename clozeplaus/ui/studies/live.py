# FORWARD: use ui.studies.page
# ruff: noqa: F401
from clozeplaus.ui.studies.page import REFRESH_SECONDS, forget, recent
from clozeplaus.ui.studies.page import live as part
