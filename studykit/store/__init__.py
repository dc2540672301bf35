"""The SQLite working copy and review history."""
