# FORWARD: use clozeplaus.formats.export_columns
from clozeplaus.formats.export_columns import ExportedScore, ScoreColumns

__all__ = ["ExportedScore", "ScoreColumns"]
