"""Rooms: studies that guests join by a short code."""

from sqlalchemy import Column, DateTime, Integer, Table, Text

from clozeplaus.store.schema.base import JsonText, metadata, owner

rooms = Table(
    "rooms",
    metadata,
    owner("study_id", "studies", key=True),
    Column("code", Text, nullable=False, unique=True),
    # Fixed at the start, so that a change to the study's items moves no step.
    Column("item_ids", JsonText(tuple[int, ...]), nullable=False),
    Column("step", Integer, nullable=False),
    Column("reached", Integer, nullable=False),
    Column("host", Text),
    Column("port", Integer),
    Column("ends_at", DateTime),
)
