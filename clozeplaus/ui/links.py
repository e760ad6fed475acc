# FORWARD: use clozeplaus.ui.score.request
from clozeplaus.ui.score.request import OPTIONAL_FIELDS, score_url

__all__ = ["OPTIONAL_FIELDS", "score_url"]
