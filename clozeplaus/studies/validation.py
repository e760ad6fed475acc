# FORWARD: use clozeplaus.names
# ruff: noqa: F401
from clozeplaus.names import MAX_NAME_LENGTH, MAX_NOTE_LENGTH, checked_name, checked_note
