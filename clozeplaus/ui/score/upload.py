# FORWARD: use ui.score.files
from clozeplaus.ui.score.files import draw

__all__ = ["draw"]
