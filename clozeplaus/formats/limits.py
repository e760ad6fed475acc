# FORWARD: use formats.rows
from clozeplaus.formats.rows import MAX_COLUMNS

__all__ = ["MAX_COLUMNS"]
