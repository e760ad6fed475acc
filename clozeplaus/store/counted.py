"""Which ratings count in results, and why the others do not, as parts of SQL queries."""

from sqlalchemy import ColumnElement, case, func, select

from clozeplaus.store.records import Study
from clozeplaus.store.schema.item_tables import fillers, items
from clozeplaus.store.schema.rater_tables import raters, ratings

UNFINISHED = "item left unfinished"
RETIRED = "item retired"
CORRECTED = "item corrected and rated again"

# Ratings with their raters, fillers and items.
RATINGS = ratings.join(raters).join(fillers).join(items, items.c.id == fillers.c.item_id)

# The items that are rated for results.
IN_USE = ~items.c.is_check & ~items.c.retired

# Why a row of `RATINGS` does not count; empty if it does.
REASON = func.coalesce(
    raters.c.exclusion_reason,
    ratings.c.left_out,
    case(
        (items.c.replaced_by.is_not(None), CORRECTED),
        (items.c.retired, RETIRED),
        (~ratings.c.finished, UNFINISHED),
        else_="",
    ),
)


def usable(study_id: int) -> ColumnElement[bool]:
    """Whether a row of `ratings` counts, given that its item is `IN_USE`. It needs no join."""
    people = raters.alias()
    excluded = select(people.c.id).where(
        people.c.study_id == study_id, people.c.excluded_at.is_not(None)
    )
    return ratings.c.finished & ratings.c.left_out.is_(None) & ratings.c.rater_id.not_in(excluded)


def wanted(study: Study) -> ColumnElement[int]:
    """How many ratings each filler of a row of `items` is to have."""
    return items.c.extra_raters + study.raters_per_item
