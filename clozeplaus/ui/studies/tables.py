# FORWARD: use ui.studies.page
# ruff: noqa: F401
from clozeplaus.ui.studies.page import download_table as download
from clozeplaus.ui.studies.page import plain_table as plain
from clozeplaus.ui.studies.page import table_with_buttons as with_open_buttons
