# FORWARD: use formats.options
from clozeplaus.formats.options import IGNORE

__all__ = ["IGNORE"]
