"""Run inside the caller's transaction, so that a migration cut short leaves no trace."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
