# FORWARD: use clozeplaus.evaluation.measuring
from clozeplaus.evaluation.measuring import ContrastFigures as ContrastFigures
