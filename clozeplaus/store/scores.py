"""Models' scores: at most one for each filler and model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, and_, case, func, or_, select

from clozeplaus.results import Result
from clozeplaus.store.db.database import now, reading, study_transaction, upsert
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema.score_tables import scores, study_models
from clozeplaus.store.schema.study_tables import fillers, items
from clozeplaus.store.study_models import Role


@dataclass(frozen=True)
class NewScore:
    """A model with no head has no `score`. `lower_is_better` is said of `raw`."""

    filler_id: int
    model: str
    version: str
    raw: float | None
    score: float | None
    lower_is_better: bool = False


def of_study(study_id: int) -> Select[Any]:
    """The scores that a study's results show: none of check items or of hidden models.

    Columns: filler_id, model, version, raw, score, lower_is_better, uploaded, and `value`, which
    ranks fillers for any model (higher is more plausible): the score, else the signed raw value.
    """
    signed = case((scores.c.lower_is_better, -scores.c.raw), else_=scores.c.raw)
    listed = and_(study_models.c.study_id == study_id, study_models.c.model == scores.c.model)
    role = func.coalesce(study_models.c.role, Role.CHOSEN.value)
    return (
        select(
            *scores.c["filler_id", "model", "version", "raw", "score", "lower_is_better"],
            (role == Role.UPLOADED.value).label("uploaded"),
            func.coalesce(scores.c.score, signed).label("value"),
        )
        .select_from(scores.join(fillers).join(items).outerjoin(study_models, listed))
        .where(items.c.study_id == study_id, ~items.c.is_check, role != Role.HIDDEN.value)
        .where(or_(scores.c.score.is_not(None), scores.c.raw.is_not(None)))
    )


def forget_item(connection: Connection, study_id: int, item_id: int) -> None:
    """After a change to the item's text. Uploaded scores stay, as they cannot be made again."""
    uploaded = select(study_models.c.model).where(
        study_models.c.study_id == study_id, study_models.c.role == Role.UPLOADED.value
    )
    own = select(fillers.c.id).where(fillers.c.item_id == item_id)
    connection.execute(
        scores.delete().where(scores.c.filler_id.in_(own), scores.c.model.not_in(uploaded))
    )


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
        change = {one.name: insert.excluded[one.name] for one in scores.c if not one.primary_key}
        insert = insert.on_conflict_do_update(index_elements=["filler_id", "model"], set_=change)
    else:
        insert = insert.on_conflict_do_nothing()
    connection.execute(insert, [vars(one) | {"scored_at": moment} for one in new])
