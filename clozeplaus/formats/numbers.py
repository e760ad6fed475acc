# FORWARD: use formats.rows
from clozeplaus.formats.rows import number

__all__ = ["number"]
