"""The database itself: engines, migrations and backups."""
