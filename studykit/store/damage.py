"""Telling that a database is damaged, and putting it out of harm's way."""

import re
import sqlite3
from collections import deque
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from studykit.errors import DamagedError
from studykit.store import backups, sql

# SQLite's checks do not look inside values, and some of these are parsed at every start.
_TEXTS = (
    "SELECT name, source, json_type(tags) FROM items",
    "SELECT key, title, lesson, json_type(needs) FROM topics",
    "SELECT path, deck, topic, root, signature, json_type(faults) FROM files",
    "SELECT key, value, json_type(value) FROM state",
)
_OF_THE_FILE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_LACKING = re.compile("no such (function|module|tokenizer)")  # The fault of this build of SQLite.
_TABLES = ("cards", "reviews", "undos", "slips", "days", "flags", "tags", "variants", "unindexed")


def first_fault(connection: sqlite3.Connection, check: str = "quick_check") -> str | None:
    try:
        (verdict,) = connection.execute(f"PRAGMA {check}(1)").fetchone()
        if verdict == "ok" and _is_current(connection):
            for query in (*_TEXTS, *(f"SELECT 1 FROM {table} LIMIT 0" for table in _TABLES)):
                deque(connection.execute(query), 0)
    except UnicodeDecodeError:
        return "its schema is garbled"
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if (
            code not in _OF_THE_FILE
            or isinstance(error, sqlite3.ProgrammingError)
            or _LACKING.match(str(error))
        ):
            raise
        return str(error).partition(" with text")[0]
    return None if verdict == "ok" else " ".join(verdict.split())


def _is_current(connection: sqlite3.Connection) -> bool:
    """Another schema may have other tables, and one that is being made has none."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchall():
        return False
    return connection.execute("SELECT version_num FROM alembic_version").fetchall() == [(sql.REVISION,)]


def had_history(database: Path) -> bool:
    """Whether an empty file must once have been more than that."""
    log = database.with_name(f"{database.name}-wal")
    return (log.is_file() and log.stat().st_size > 0) or bool(backups.listed(database.parent))


def set_aside(database: Path, reason: str) -> DamagedError:
    """Move the file and its log to a folder of their own, and return the error that says what to do."""
    home = database.parent
    try:
        (home / "damaged").mkdir(exist_ok=True)
        place = Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d}-", dir=home / "damaged"))
        for path in [database, *home.glob(f"{database.name}-*")]:
            path.rename(place / path.name)
        fate = f"It has been moved to {place}, and your deck files are untouched."
    except OSError as error:
        fate = f"It could not be set aside ({error.strerror}): close other copies of studykit."
    backup = backups.latest_good(home)
    if backup is None:
        advice = "There is no backup here. Restore one from elsewhere, or run studykit again to start afresh."
    else:
        if backup.name.endswith("-auto.zip") and not database.exists():
            # Under this name it is safe from rotation, should the learner start afresh.
            backup = backup.rename(backup.with_name(backup.name.replace("-auto", "-before-damage")))
        advice = f'To bring back the latest good backup, run: studykit restore "{backup}"'
    return DamagedError(f"The database {database} is damaged ({reason}). {fate} {advice}")
