"""Studies and their rules."""

import secrets
from dataclasses import Field, fields
from enum import EnumType
from typing import Any, get_args

from sqlalchemy import Boolean, Column, DateTime, Enum, Integer, Table, Text, false

from clozeplaus.store.schema.base import JsonText, metadata, owner
from clozeplaus.study_rules import StudyRules


def _column(rule: Field[Any]) -> Column[Any]:
    kind = get_args(rule.type)[0]
    if isinstance(kind, EnumType):
        values = Enum(kind, native_enum=False, length=16, values_callable=lambda _: list(kind))
        return Column(rule.name, values, nullable=False)
    plain: dict[object, Any] = {int: Integer, int | None: Integer, bool: Boolean, str: Text}
    return Column(rule.name, plain.get(kind) or JsonText(kind), nullable=rule.default is None)


studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False, unique=True),
    Column("open_token", Text, unique=True),
    Column("scoring_until", DateTime),  # one process's claim on the background scoring
    Column("created_at", DateTime, nullable=False),
    *map(_column, fields(StudyRules)),
    Column("rules_version", Integer, nullable=False, server_default="1"),
    Column("simulated", Boolean, nullable=False, server_default=false()),
    Column("withdrawals", Integer, nullable=False, server_default="0"),
    Column("erased_after_exclusion", Integer, nullable=False, server_default="0"),
    Column("refusals", Integer, nullable=False, server_default="0"),
    # Of the hashes in `erasures`. A study's archives, and the copies made from them, share it.
    Column("erasure_key", Text, default=lambda: secrets.token_hex(16)),
    sqlite_autoincrement=True,
)

# What a study's rules were before each change.
earlier_rules = Table(
    "earlier_rules",
    metadata,
    owner("study_id", "studies", key=True),
    Column("version", Integer, primary_key=True),
    Column("rules", JsonText(StudyRules), nullable=False),
    Column("replaced_at", DateTime, nullable=False),
)
