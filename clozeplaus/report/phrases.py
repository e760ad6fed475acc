# FORWARD: use clozeplaus.report.tables and clozeplaus.phrases
from clozeplaus.phrases import counted, listed
from clozeplaus.report.tables import called, number, opening, with_interval

__all__ = ["called", "counted", "listed", "number", "opening", "with_interval"]
