"""Run by Alembic, inside the transaction that store/revisions.py hands it."""

from alembic import context

from clozeplaus.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
