# FORWARD: use clozeplaus.report.tables
from clozeplaus.report.tables import number

__all__ = ["number"]
