"""The tables. A change needs a new file in db/migrations/versions; a test compares the two.

Times are UTC. Ids are never reused, so a late write cannot land on another study's row.
"""

import importlib
import pkgutil

from clozeplaus.store.schema.base import metadata

__all__ = ["metadata"]

for _module in pkgutil.iter_modules(__path__):  # so that `metadata` has every table
    importlib.import_module(f"{__name__}.{_module.name}")
