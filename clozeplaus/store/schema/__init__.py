"""The tables. A change needs a new file in db/migrations/versions; a test compares the two.

Times are UTC. Ids are never reused, so a late write cannot land on another study's row.
"""

from clozeplaus.store.schema import (
    item_tables,
    rater_tables,
    score_tables,
    study_tables,
    work_tables,
)
from clozeplaus.store.schema.base import metadata

__all__ = ["item_tables", "metadata", "rater_tables", "score_tables", "study_tables", "work_tables"]
