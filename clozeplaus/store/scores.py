"""Models' scores: for each filler and model, the one from the version that answered last."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, and_, func, or_, select

from clozeplaus.results import Result
from clozeplaus.store.db.database import now, reading, study_transaction, upsert
from clozeplaus.store.records import NewScore, StoredItem
from clozeplaus.store.schema.score_tables import scores
from clozeplaus.store.schema.study_tables import fillers, items


def unscored(study_id: int, versions: Mapping[str, str]) -> list[int]:
    """The items, other than checks, that lack a score from one of these versions."""
    wanted = or_(
        *(and_(scores.c.model == name, scores.c.version == versions[name]) for name in versions)
    )
    present = select(func.count()).where(scores.c.filler_id == fillers.c.id, wanted)
    query = (
        select(fillers.c.item_id)
        .join(items)
        .where(items.c.study_id == study_id, ~items.c.is_check)
        .where(present.scalar_subquery() < len(versions))
    )
    with reading() as connection:
        return sorted(set(connection.scalars(query)))


def save(study_id: int, scored: Sequence[StoredItem], results: Sequence[Result]) -> None:
    pairs = zip(scored, results, strict=True)
    new = [score for one, result in pairs for score in of_result(one.filler_ids, result)]
    with study_transaction(study_id) as (connection, _):
        write(connection, new)


def of_result(filler_ids: Sequence[int], result: Result) -> list[NewScore]:
    return [
        NewScore(filler_id, name, result.versions[name], one.raw, one.score)
        for filler_id, filler in zip(filler_ids, result.fillers, strict=True)
        for name, one in filler.models.items()
    ]


def write(connection: Connection, new: Sequence[NewScore], *, replace: bool = True) -> None:
    if not new:
        return
    insert, moment = upsert(connection, scores), now()
    if replace:
        change = {name: insert.excluded[name] for name in ("version", "raw", "score", "scored_at")}
        insert = insert.on_conflict_do_update(index_elements=["filler_id", "model"], set_=change)
    else:
        insert = insert.on_conflict_do_nothing()
    connection.execute(insert, [vars(one) | {"scored_at": moment} for one in new])
