"""The items that raters try before their real ones."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from clozeplaus.items import TEXT_FIELDS, Item
from clozeplaus.store.db.database import reading, study_transaction
from clozeplaus.store.records import PracticeItem
from clozeplaus.store.schema.work_tables import practice_items

_OF_STUDY = select(practice_items).filter_by(study_id=bindparam("study")).order_by("id")


def of_study(study_id: int) -> list[PracticeItem]:
    with reading() as connection:
        return read(connection, study_id)


def read(connection: Connection, study_id: int) -> list[PracticeItem]:
    return [
        PracticeItem(
            Item(fillers=(row.filler,), **{name: getattr(row, name) for name in TEXT_FIELDS}),
            row.expected,
            row.explanation,
        )
        for row in connection.execute(_OF_STUDY, {"study": study_id})
    ]


def replace(study_id: int, practice: Sequence[PracticeItem]) -> None:
    rows = [
        {
            "study_id": study_id,
            "filler": one.item.fillers[0],
            "expected": one.expected,
            "explanation": one.explanation,
            **{name: getattr(one.item, name) for name in TEXT_FIELDS},
        }
        for one in practice
    ]
    with study_transaction(study_id) as (connection, _):
        connection.execute(practice_items.delete().filter_by(study_id=study_id))
        if rows:
            connection.execute(practice_items.insert(), rows)
