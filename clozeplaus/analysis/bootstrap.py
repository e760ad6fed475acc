# FORWARD: use clozeplaus.analysis.intervals
from clozeplaus.analysis.intervals import resample_count

__all__ = ["resample_count"]
