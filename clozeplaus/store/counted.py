"""Which ratings count in results, and why the others do not, as parts of SQL queries.

A rating counts if its rater counts, it stands, and its item is in use.
"""

from sqlalchemy import ColumnElement, case, func, select

from clozeplaus.store.records import Study
from clozeplaus.store.schema import NOT_USABLE, fillers, items, raters, ratings

DECLINED = "declined consent"
CORRECTED = "item corrected and rated again"
RETIRED = "item retired"
UNFINISHED = "item left unfinished"

# Each is about a row of one table.
RATER_COUNTS = raters.c.excluded_at.is_(None) & raters.c.consented.is_not(False)
STANDS = ~NOT_USABLE
IN_USE = ~items.c.is_check & ~items.c.retired

# Ratings with their raters, fillers and items. The next three are about a row of it.
RATINGS = ratings.join(raters).join(fillers).join(items, items.c.id == fillers.c.item_id)
COUNTS = RATER_COUNTS & STANDS & IN_USE
_AUTOMATIC = case(
    (~RATER_COUNTS, DECLINED),
    (items.c.replaced_by.is_not(None), CORRECTED),
    (items.c.retired, RETIRED),
    (NOT_USABLE, UNFINISHED),
    else_="",
)
# Why it does not count, or "". The reason may hold the lead's own words: publish the category.
REASON = func.coalesce(raters.c.exclusion_reason, ratings.c.left_out, _AUTOMATIC)
CATEGORY = func.coalesce(raters.c.exclusion_category, ratings.c.left_out_category, _AUTOMATIC)

# `usable`, for a query that reads few ratings. The rater is looked up for each: given a join,
# PostgreSQL walks through all raters until it has gathered statistics.
USABLE = STANDS & (
    select(RATER_COUNTS)
    .where(raters.c.id == ratings.c.rater_id)
    .correlate(ratings)
    .scalar_subquery()
)


def usable(study_id: int) -> ColumnElement[bool]:
    """Whether a row of `ratings` counts, given that its item is `IN_USE`. It needs no join."""
    others = select(raters.c.id).where(raters.c.study_id == study_id, ~RATER_COUNTS)
    return STANDS & ratings.c.rater_id.not_in(others.correlate(None))


def wanted(study: Study) -> ColumnElement[int]:
    """How many ratings each filler of a row of `items` is to have."""
    return items.c.extra_raters + study.raters_per_item
