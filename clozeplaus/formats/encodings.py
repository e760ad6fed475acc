# FORWARD: use formats.tables.read_text
from clozeplaus.formats.tables import read_text as decode

__all__ = ["decode"]
