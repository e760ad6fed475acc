# FORWARD: use clozeplaus.models.table
from clozeplaus.models.table import TUNED as TUNED
from clozeplaus.models.table import tuned_encoder as tuned_encoder
