"""The lead's sign-ins that were ended early. Every process of the app reads the same list."""

from datetime import timedelta

from sqlalchemy import select

from clozeplaus.store.db.database import now, reading, upsert, writing
from clozeplaus.store.schema import sign_outs


def add(sign_in: str, seconds: float) -> None:
    """`seconds` is the longest that the sign-in could still have lasted."""
    row = {"sign_in": sign_in, "expires_at": now() + timedelta(seconds=seconds)}
    with writing() as connection:
        connection.execute(sign_outs.delete().where(sign_outs.c.expires_at < now()))
        connection.execute(upsert(connection, sign_outs).on_conflict_do_nothing(), row)


def has(sign_in: str) -> bool:
    with reading() as connection:
        return connection.scalar(select(sign_outs).filter_by(sign_in=sign_in)) is not None
