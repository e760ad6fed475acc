"""Which models a study has, and their scores: at most one for each filler and model."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Select, and_, case, exists, func, or_, select

from clozeplaus.results import ENSEMBLE, Result
from clozeplaus.store.db.database import now, reading, study_transaction, upsert
from clozeplaus.store.records import StoredItem
from clozeplaus.store.schema import fillers, items, scores, scoring_pauses, study_models

# Ends the version of an ensemble's score that was made while one of its members could not answer.
PROVISIONAL = "-partial"
_IS_PROVISIONAL = scores.c.version.endswith(PROVISIONAL)


class Role(StrEnum):
    CHOSEN = "chosen"  # scores the study's items
    UPLOADED = "uploaded"  # its scores came from a file
    HIDDEN = "hidden"  # no longer chosen; its scores are kept in case it is chosen again


@dataclass(frozen=True)
class NewScore:
    """A model with no head has no `score`. `lower_is_better` is said of `raw`."""

    filler_id: int
    model: str
    version: str
    raw: float | None
    score: float | None
    lower_is_better: bool = False


def roles(study_id: int) -> dict[str, Role]:
    """By model, in the order in which they were given."""
    with reading() as connection:
        return roles_in(connection, study_id)


def roles_in(connection: Connection, study_id: int) -> dict[str, Role]:
    query = select(*study_models.c["model", "role"]).where(study_models.c.study_id == study_id)
    rows = connection.execute(query.order_by(study_models.c.position))
    return {model: Role(role) for model, role in rows}


def chosen(roles: dict[str, Role]) -> list[str]:
    """As the lead named them. "ensemble" stands for the line-up, which is the default."""
    return [name for name, role in roles.items() if role is Role.CHOSEN] or [ENSEMBLE]


def set_role(connection: Connection, study_id: int, models: Sequence[str], role: Role) -> None:
    """These models move to the end of the order."""
    unlist(connection, study_id, models)
    own = study_models.c.study_id == study_id
    last = connection.scalar(select(func.max(study_models.c.position)).where(own)) or 0
    for position, model in enumerate(models, last + 1):
        row = {"study_id": study_id, "model": model, "role": role.value, "position": position}
        connection.execute(study_models.insert(), row)


def unlist(connection: Connection, study_id: int, models: Sequence[str]) -> None:
    own = study_models.c.study_id == study_id
    connection.execute(study_models.delete().where(own, study_models.c.model.in_(models)))


def is_paused(study_id: int) -> bool:
    query = select(scoring_pauses).where(scoring_pauses.c.study_id == study_id)
    with reading() as connection:
        return connection.execute(query).first() is not None


def set_paused(study_id: int, paused: bool) -> None:
    with study_transaction(study_id) as (connection, _):
        if paused:
            insert = upsert(connection, scoring_pauses).on_conflict_do_nothing()
            connection.execute(insert, {"study_id": study_id})
        else:
            connection.execute(scoring_pauses.delete().where(scoring_pauses.c.study_id == study_id))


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


def counts(study_id: int) -> tuple[int, dict[str, dict[str, int]]]:
    """The number of fillers to score, and by model and version how many of them have a value."""
    shown = of_study(study_id).where(~items.c.retired).subquery()
    by_version = select(shown.c.model, shown.c.version, func.count()).group_by("model", "version")
    found: dict[str, dict[str, int]] = {}
    with reading() as connection:
        for model, version, count in connection.execute(by_version):
            found.setdefault(model, {})[version] = count
        total = connection.scalar(select(func.count()).select_from(_to_score(study_id).subquery()))
    return total or 0, found


def lacking(study_id: int, model: str) -> set[int]:
    """The items with a filler that this model has not scored, in any version."""
    present = exists().where(
        scores.c.filler_id == fillers.c.id, scores.c.model == model, ~_IS_PROVISIONAL
    )
    with reading() as connection:
        return set(connection.scalars(_to_score(study_id).where(~present)))


def _to_score(study_id: int) -> Select[Any]:
    """An item id for each filler."""
    return (
        select(fillers.c.item_id)
        .join(items, items.c.id == fillers.c.item_id)
        .where(items.c.study_id == study_id, ~items.c.is_check, ~items.c.retired)
    )


def save(
    study_id: int,
    scored: Sequence[StoredItem],
    results: Sequence[Result],
    models: Sequence[str] | None = None,
) -> bool:
    """Add the scores that are missing. An item that was corrected meanwhile is passed over.

    `models` are the study's choice when scoring began. If it has changed, this stores nothing and
    returns False.
    """
    editions = select(items.c.id, items.c.edition).where(items.c.id.in_([one.id for one in scored]))
    with study_transaction(study_id) as (connection, _):
        if models is not None and chosen(roles_in(connection, study_id)) != models:
            return False
        current = {row.id: row.edition for row in connection.execute(editions)}
        new = [
            score
            for one, result in zip(scored, results, strict=True)
            if current.get(one.id) == one.edition
            for score in of_result(one.filler_ids, result)
        ]
        write(connection, new, replace=False)
    return True


def of_result(filler_ids: Sequence[int], result: Result) -> list[NewScore]:
    versions = dict(result.versions)
    if result.failures and ENSEMBLE in versions:
        versions[ENSEMBLE] += PROVISIONAL
    return [
        NewScore(
            filler_id, name, versions[name], one.raw, one.score, name in result.lower_is_better
        )
        for filler_id, filler in zip(filler_ids, result.fillers, strict=True)
        for name, one in filler.models.items()
    ]


def uploaded_values(study_id: int, model: str) -> dict[int, float]:
    """By the filler's id, those of earlier wordings included."""
    query = of_study(study_id).filter(scores.c.model == model)
    with reading() as connection:
        return {row.filler_id: row.raw for row in connection.execute(query)}


def replace_uploaded(study_id: int, model: str, new: Sequence[NewScore]) -> None:
    """With no scores, the study no longer has the model."""
    with study_transaction(study_id) as (connection, _):
        delete(connection, study_id, model)
        write(connection, new)
        unlist(connection, study_id, [model])
        if new:
            set_role(connection, study_id, [model], Role.UPLOADED)


def delete(connection: Connection, study_id: int, model: str, *, keep_version: str = "") -> int:
    """Returns how many of the model's scores there were, other than those of `keep_version`."""
    own = select(fillers.c.id).join(items, items.c.id == fillers.c.item_id)
    query = scores.delete().where(
        scores.c.filler_id.in_(own.where(items.c.study_id == study_id)),
        scores.c.model == model,
        scores.c.version != keep_version,
    )
    return connection.execute(query).rowcount


def write(connection: Connection, new: Sequence[NewScore], *, replace: bool = True) -> None:
    """Without `replace`, only a provisional score gives way to a new one."""
    if not new:
        return
    insert, moment = upsert(connection, scores), now()
    insert = insert.on_conflict_do_update(
        index_elements=["filler_id", "model"],
        set_={one.name: insert.excluded[one.name] for one in scores.c if not one.primary_key},
        where=None if replace else _IS_PROVISIONAL,
    )
    connection.execute(insert, [vars(one) | {"scored_at": moment} for one in new])
