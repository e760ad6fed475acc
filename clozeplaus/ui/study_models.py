# FORWARD: use clozeplaus.ui.studies.models.show(study)
from clozeplaus.ui.studies.models import show as draw

__all__ = ["draw"]
