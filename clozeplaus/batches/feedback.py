# FORWARD: use batches.many
from clozeplaus.batches.many import bars, warn

__all__ = ["bars", "warn"]
