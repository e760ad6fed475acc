# FORWARD: use clozeplaus.analysis.intervals
from clozeplaus.analysis.intervals import MIN_ITEMS, Difference, Estimate

__all__ = ["MIN_ITEMS", "Difference", "Estimate"]
