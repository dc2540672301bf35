"""The connection to a collection's SQLite file: durability, locking, and failures put into words.

`run` takes the compiled statements of `sql`. SQLAlchemy is imported when some other statement is first built.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

from studykit.bulk import in_batches
from studykit.errors import DamagedError, StorageError, UnwritableError, warn
from studykit.store import sql

if TYPE_CHECKING:
    from sqlalchemy import ClauseElement, ColumnElement, Connection, CursorResult, Executable

FILE_NAME = "collection.db"
# Another copy of the program holds the lock for longest while it imports a large package.
PATIENCE_SECONDS = 120
# The driver raises the second when SQLite's message quotes a garbled schema.
_FAILURES = (sqlite3.Error, UnicodeDecodeError)


def array(values: Iterable[int | str]) -> str:
    """Any number of values as one parameter."""
    return json.dumps(list(values))


def among(values: Iterable[int | str]) -> Any:
    """A subquery for `in_` that holds any number of values in one parameter."""
    from sqlalchemy import column, func, select

    return select(column("value")).select_from(func.json_each(array(values)))


class Prepared:
    """A statement compiled once and run on the driver, where SQLAlchemy's 50 µs a call would dominate.

    Its parameters are positional, in the order in which they stand in the SQL.
    """

    def __init__(self, statement: "ClauseElement", *columns: str) -> None:
        self._statement = statement
        self._columns = list(columns) or None

    @cached_property
    def sql(self) -> str:
        from sqlalchemy.dialects import sqlite

        return str(self._statement.compile(dialect=sqlite.dialect(), column_keys=self._columns))


class _Driver(sqlite3.Connection):
    def rollback(self) -> None:
        """SQLAlchemy calls this when it connects, which may be in mid-transaction. `_Transaction` decides."""


class Database:
    """Statements commit one by one, except within `with database.writing:`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / FILE_NAME
        self._name = os.fsencode(self.path)  # Converted once, since each transaction looks the file up.
        self.writing = _Transaction(self)
        self.closed = False
        if sqlite3.sqlite_version_info < (3, 35):
            raise StorageError(
                f"studykit needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Install it with a Python from uv or python.org."
            )
        self._refuse_emptied_file()
        try:
            home.mkdir(parents=True, exist_ok=True)
            # The TUI opens the collection in a thread, to show progress, and then uses it in its own.
            self.driver = sqlite3.connect(
                self.path,
                timeout=PATIENCE_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                factory=_Driver,
            )
            self._file = os.stat(self.path)
        except (OSError, sqlite3.Error) as error:
            raise self._unwritable(error) from error
        self._cursor = self.driver.cursor()
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if not self.closed:
            # A statement that failed would keep the file open, and Windows from moving it.
            self._cursor.close()
        self.closed = True
        self.driver.close()

    def execute(self, statement: "Executable") -> "CursorResult[Any]":
        return self._guard(self._connection.execute, statement)  # type: ignore[no-any-return]

    def rows(self, statement: "Executable") -> Sequence[Any]:
        return self._guard(lambda: self._connection.execute(statement).all())  # type: ignore[no-any-return]

    def scalar(self, statement: "Executable") -> Any:
        return self._guard(self._connection.scalar, statement)

    def integers(self, value: "ColumnElement[int]", *conditions: "ColumnElement[bool]") -> list[int]:
        """One column of many rows. A single JSON array is several times quicker to fetch than they are."""
        from sqlalchemy import func, select

        found: list[int] = json.loads(self.scalar(select(func.json_group_array(value)).where(*conditions)))
        return found

    def run(self, statement: Prepared | str, /, *parameters: object, **named: object) -> list[Any]:
        try:
            text = statement if isinstance(statement, str) else statement.sql
            return self._cursor.execute(text, named or parameters).fetchall()
        except _FAILURES as error:
            raise self.explain(error) from error

    def value(self, statement: str, /, *parameters: object, **named: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(statement, *parameters, **named)
        return rows[0][0] if rows else None

    def stream(self, statement: str) -> Iterator[Any]:
        _ = self._connection  # SQLAlchemy cannot connect while rows are being read.
        try:
            yield from self.driver.execute(statement)
        except _FAILURES as error:
            raise self.explain(error) from error

    def run_many(self, statement: Prepared | str, rows: Iterable[Sequence[object]]) -> None:
        self._guard(self.driver.executemany, statement if isinstance(statement, str) else statement.sql, rows)

    def insert_many(self, statement: Prepared, values: Sequence[object]) -> None:
        """`values` holds one row after another."""
        with self.writing:
            for text, some in in_batches(statement.sql, values):
                self._guard(self.driver.execute, text, some)

    def explain(self, error: BaseException) -> BaseException:
        """The error to raise for one of SQLite's. A damaged file is set aside on the way."""
        if self.closed:
            return StorageError("The collection has been closed.")
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self.set_aside(str(error))
        if code == sqlite3.SQLITE_BUSY:
            return StorageError(
                f"Another program has kept {self.path} busy for too long, so the last change was not "
                "saved. Close that program and try again."
            )
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return UnwritableError(
                f"The disk that holds {self.home} is full or failing ({error}), so the last change was not "
                "saved. Free some space and try again."
            )
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return self._unwritable(error)
        from studykit.store.damage import first_fault

        # Garbled text and missing tables have no code of their own, so the file is examined.
        return self.set_aside(fault) if (fault := first_fault(self.driver)) else error

    def refuse_moved_file(self) -> None:
        """SQLite would go on writing to a file that has been deleted, replaced or set aside."""
        try:
            if self.closed or os.path.samestat(self._file, os.stat(self._name)):
                return
        except OSError:
            pass
        raise StorageError(
            f"{self.path} has been moved or replaced, so the last change was not saved. Start studykit again."
        )

    def set_aside(self, reason: str) -> DamagedError:
        from studykit.store.damage import set_aside

        self.close()
        return set_aside(self.path, reason)

    @cached_property
    def _connection(self) -> "Connection":
        from sqlalchemy import StaticPool, create_engine

        engine = create_engine("sqlite://", creator=lambda: self.driver, poolclass=StaticPool)
        return self._guard(engine.connect)  # type: ignore[no-any-return]

    def _guard(self, call: Callable[..., Any], *arguments: object) -> Any:
        from sqlalchemy.exc import DBAPIError

        try:
            return call(*arguments)
        except (DBAPIError, *_FAILURES) as error:
            raise self.explain(getattr(error, "orig", error)) from error

    def _unwritable(self, error: BaseException) -> UnwritableError:
        return UnwritableError(
            f"Nothing can be saved in {self.home} ({getattr(error, 'strerror', None) or error}). Make that "
            "folder and its files writable, or set STUDYKIT_HOME to one that is."
        )

    def _refuse_emptied_file(self) -> None:
        """SQLite takes an empty file for a new database, and would delete the log beside it."""
        if self.path.is_file() and self.path.stat().st_size == 0:
            from studykit.store.damage import had_history, set_aside

            if had_history(self.path):
                raise set_aside(self.path, "the file is empty")

    def _open(self) -> None:
        # Nothing is written before the version is known, so that a newer file stays as it is.
        revision = self._revision()
        self.run("PRAGMA synchronous = FULL")
        self.run("PRAGMA fullfsync = ON")  # On macOS a plain fsync leaves the data in the drive's cache.
        self.run("PRAGMA cache_size = -32000")
        # Each review is safe once it is in the log. Copying that to the main file can wait for 800 of them.
        self.run("PRAGMA wal_autocheckpoint = 4000")
        self.run("PRAGMA journal_size_limit = 16000000")
        if revision is None:
            # A review writes five pages, so smaller ones make it quicker. Restoring needs all to be alike.
            self.run("PRAGMA page_size = 2048")
            self._warn_of_fresh_start()
        if revision != sql.REVISION:
            self._migrate(revision)
        self._use_write_ahead_log()

    def _warn_of_fresh_start(self) -> None:
        from studykit.store import backups

        if backup := backups.latest_good(self.home):
            warn(f'Starting with an empty history. To bring yours back, run: studykit restore "{backup}"')

    def _revision(self) -> str | None:
        names = {name for (name,) in self.run("SELECT name FROM sqlite_master")}
        if not names:
            return None
        found = self.run("SELECT version_num FROM alembic_version") if "alembic_version" in names else []
        if not found:
            raise self.set_aside("it does not hold a collection")
        return str(found[0][0])

    def _use_write_ahead_log(self) -> None:
        # Changing the journal mode does not wait for a lock as other statements do.
        for _ in range(100):
            try:
                self.driver.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    break
                time.sleep(0.05)
        self.run("PRAGMA journal_mode = WAL")

    def _migrate(self, revision: str | None) -> None:
        from studykit.store import backups, migrate

        if revision is not None:
            if not migrate.knows(revision):
                raise StorageError(
                    f"{self.path} was written by a newer version of studykit, and has been left as it is. "
                    "Upgrade studykit to open it."
                )
            backups.save(self.home, "before-upgrade")
        self._use_write_ahead_log()
        with self.writing:
            if not self._connection.in_transaction():
                self._connection.begin()  # Or Alembic would begin one of its own, and commit it.
            self._guard(migrate.upgrade, self._connection)


class _Transaction:
    """Takes the write lock at once, so that what is read within it stays true. It may be nested."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._database.refuse_moved_file()
            self._database.run("BEGIN IMMEDIATE")
        self._depth += 1

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._depth -= 1
        if self._depth:
            return
        database = self._database
        try:
            if kind is None:
                database.run("COMMIT")
        finally:
            if not database.closed and database.driver.in_transaction:
                database.run("ROLLBACK")
