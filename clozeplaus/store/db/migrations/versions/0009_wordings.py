"""Items' earlier wordings, which are worked out from the history of their corrections."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_TEXTS = ("title", "section", "previous", "sentence", "following")
_STARTS = "|".join([*_TEXTS, "filler", "filler removed", "filler added"])
_LINE = re.compile(rf"({_STARTS}): “(.*?)(?:” → “(.*?))?”(?:\n(?=(?:{_STARTS}): “)|\Z)", re.DOTALL)
_EFFECTS = {
    "corrected": None,
    "corrected, ratings kept": "changed",
    "corrected, to be rated again": "rated again",
}


def upgrade() -> None:
    wordings = op.create_table(
        "wordings",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        *(sa.Column(one, sa.Text(), nullable=False) for one in _TEXTS),
        *(sa.Column(one, sa.Text(), nullable=False) for one in ("fillers", "kept", "relisted")),
        sa.Column("effect", sa.Text()),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["items.id"], name=op.f("fk_wordings_item_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("item_id", "edition", name=op.f("pk_wordings")),
    )
    with op.batch_alter_table("item_history", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("rating_id", sa.Integer()))
        table.add_column(sa.Column("replaced_details", sa.Text()))
        table.create_foreign_key(
            op.f("fk_item_history_rating_id"), "ratings", ["rating_id"], ["id"], ondelete="CASCADE"
        )
        table.create_index(op.f("ix_item_history_rating_id"), ["rating_id"])
    connection = op.get_bind()
    corrected = sa.text("SELECT * FROM items WHERE edition > 1 AND replaced_by IS NULL")
    for item in connection.execute(corrected).all():
        op.bulk_insert(wordings, list(_earlier(connection, item)))


def _earlier(connection: sa.Connection, item: Any) -> Iterator[dict[str, Any]]:
    """Undo each correction in turn, from the last."""
    own = {"item": item.id}
    family = sa.text(
        "SELECT text, item_id FROM fillers WHERE item_id IN "
        "(SELECT id FROM items WHERE :item IN (id, replaced_by)) ORDER BY id"
    )
    stored = connection.execute(family, own).all()
    texts = {name: getattr(item, name) for name in _TEXTS}
    fillers = [text for text, item_id in stored if item_id == item.id]
    order = {text: at for at, (text, _) in reversed(list(enumerate(stored)))}
    history = sa.text(
        "SELECT action, detail, changed_at FROM item_history "
        "WHERE item_id = :item AND action LIKE 'corrected%' ORDER BY id DESC"
    ).columns(changed_at=sa.DateTime())
    entries = connection.execute(history, own).all()
    for edition, entry in zip(range(item.edition - 1, 0, -1), entries, strict=False):
        lines, effect = _LINE.findall(entry.detail), _EFFECTS[entry.action]
        texts |= {name: old for name, old, _ in lines if name in _TEXTS}
        was = {new: old for name, old, new in lines if name == "filler"}
        added = [text for name, text, _ in lines if name == "filler added"]
        pairs = [(was.get(text, text), text) for text in fillers if text not in added]
        order |= {old: order[new] for old, new in pairs if old not in order and new in order}
        removed = [text for name, text, _ in lines if name == "filler removed"]
        earlier = [*(old for old, _ in pairs), *removed]
        earlier.sort(key=lambda text: order.get(text, len(stored)))
        if effect is None:  # no rating ties a filler to the one that took its place
            pairs = [pair for pair in pairs if SequenceMatcher(None, *pair).ratio() >= 0.8]
        yield texts | {
            "item_id": item.id,
            "edition": edition,
            "fillers": json.dumps(earlier),
            "kept": json.dumps([] if effect == "rated again" else pairs),
            "relisted": json.dumps(fillers),
            "effect": effect,
            "ended_at": entry.changed_at,
        }
        fillers = earlier
