"""Bringing back a backup. It is unpacked and checked before anything in the home is touched."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from studykit.content.folders import TEXT_SUFFIXES
from studykit.errors import DamagedError, LimitError, StorageError, StudykitError
from studykit.store import backups, staging
from studykit.store.damage import first_fault
from studykit.store.database import FILE_NAME, Database

MAX_GIGABYTES = 50
MAX_FILES = 2_000_000
# Small collections are mostly empty pages, and are let through.
MAX_RATIO = 200
_SMALL = 200_000_000
_PAGES_A_STEP = 16  # Fewer than any collection has, so that there is a check before the commit.


def restore(home: Path, backup: Path) -> Path | None:
    """Returns the backup that was made of what has been replaced, if there was anything.

    One transaction replaces the database and promises the deck files, so a kill leaves all or nothing.
    """
    staged = staging.begin(home)
    try:
        with TemporaryDirectory(dir=staged.parent, ignore_cleanup_errors=True) as scratch:
            unpacked = Path(scratch)
            with_media = _unpack(backup, unpacked)
            if (unpacked / FILE_NAME).exists():
                _check_database(backup, unpacked)
            for path in list(unpacked.glob("decks/*")):
                path.rename(staged / path.name)
            saved = _replace_database(home, unpacked, staged, with_media)
    except Exception:  # Not Ctrl+C, which may come just after the commit, when the files are owed.
        shutil.rmtree(staged, ignore_errors=True)
        raise
    with closing(Database(home)) as database:
        staging.finish(database, staged)
    return saved


def _unpack(backup: Path, target: Path) -> bool:
    """Returns whether the backup has the media files."""
    try:
        with zipfile.ZipFile(backup) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            allowed = min(MAX_GIGABYTES * 10**9, max(_SMALL, MAX_RATIO * backup.stat().st_size))
            if size > allowed or len(members) > MAX_FILES:
                raise LimitError(
                    f"{backup} would unpack to {size / 1e6:,.0f} MB in {len(members):,} files, which is past "
                    f"the limit: {MAX_GIGABYTES} GB, {MAX_RATIO} times its own size, or {MAX_FILES:,} files."
                )
            with_media = _read_manifest(backup, archive)
            if strays := [member.filename for member in members if not _belongs(member)]:
                raise StudykitError(
                    f"{backup} holds {strays[0]}, which no backup does. Nothing was restored."
                )
            archive.extractall(target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise StudykitError(f"{backup} is cut short, damaged or not a backup ({error}).") from error
    return with_media


def _read_manifest(backup: Path, archive: zipfile.ZipFile) -> bool:
    manifest = None
    if backups.MANIFEST in archive.namelist() and _belongs(archive.getinfo(backups.MANIFEST)):
        with archive.open(backups.MANIFEST) as stream:
            manifest = json.loads(stream.read(10_000))
    if not isinstance(manifest, dict):
        raise StudykitError(f"{backup} is not a studykit backup. For Anki's files, use studykit import.")
    if manifest.get("format") != backups.FORMAT:
        raise _newer(backup)
    return bool(manifest.get("media"))


def _belongs(member: zipfile.ZipInfo) -> bool:
    name = member.filename
    # The other methods of compression can fill the memory before their output is counted.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return False
    inside = PurePosixPath(name).parts[:1] == ("decks",) and ".." not in PureWindowsPath(name).parts
    inside = inside and PurePosixPath(name).parts[1:2] != (staging.SUPERSEDED,)
    return name in (backups.MANIFEST, FILE_NAME) or (inside and name != "decks")


def _newer(backup: Path) -> StudykitError:
    return StudykitError(f"{backup} was made by a newer version of studykit. Upgrade studykit to restore it.")


def _check_database(backup: Path, unpacked: Path) -> None:
    from studykit.store.migrate import knows

    with backups.connected(unpacked / FILE_NAME) as connection:
        revisions = []
        if not (fault := first_fault(connection)):
            with suppress(sqlite3.OperationalError):
                revisions = connection.execute("SELECT version_num FROM alembic_version").fetchall()
    if not revisions:
        raise StudykitError(
            f"The database in {backup} is damaged ({fault or 'no version'}). Try an older one."
        )
    if not knows(revisions[0][0]):
        raise _newer(backup)


def _settle(home: Path) -> None:
    """Finish any import, and set a damaged database aside, which saves it too."""
    with suppress(DamagedError), closing(Database(home)) as present:
        staging.finish(present)
        if fault := first_fault(present.driver):
            raise present.set_aside(fault)


def _replace_database(home: Path, unpacked: Path, staged: Path, with_media: bool) -> Path | None:
    if (home / FILE_NAME).exists():
        _settle(home)
    is_empty = not ((home / FILE_NAME).exists() or any(backups.deck_files(home)))
    with ExitStack() as stack:
        watch = (
            stack.enter_context(backups.connected(home / FILE_NAME)) if (home / FILE_NAME).exists() else None
        )
        seen = _data_version(watch)
        saved = None if is_empty else backups.save(home, "before-restore", all_media=True)
        has_history = (unpacked / FILE_NAME).exists()
        source = stack.enter_context(closing(Database(unpacked if has_history else home)))
        staging.promise(source, staged, list(_superseded(home, staged, with_media)))

        def check(status: int, remaining: int, total: int) -> None:
            """From the first step on, the lock is held."""
            if status == sqlite3.SQLITE_BUSY or (remaining and _data_version(watch) != seen):
                raise StorageError("Another copy of studykit is in use. Close it, and restore again.")

        if has_history:
            try:
                # SQLite's own copy is one transaction, and is safe while other processes have the file open.
                with backups.connected(home / FILE_NAME) as target:
                    source.driver.backup(target, pages=_PAGES_A_STEP, progress=check)
            except sqlite3.Error as error:
                raise StorageError(
                    f"Nothing was restored, since {home} could not be written: {error}."
                ) from error
    return saved


def _data_version(connection: sqlite3.Connection | None) -> object:
    """It changes when any other connection commits, such as a rating that came too late to be saved."""
    return connection and connection.execute("PRAGMA data_version").fetchone()


def _superseded(home: Path, staged: Path, with_media: bool) -> Iterator[str]:
    """What the backup lacks. A deck that is a link to elsewhere loses only the link."""
    decks = home / "decks"
    links = [path for path in decks.glob("*") if path.is_symlink() and not (staged / path.name).exists()]
    yield from (link.name for link in links)
    for path in backups.deck_files(home):
        name = path.relative_to(decks)
        covered = with_media or path.suffix.lower() in TEXT_SUFFIXES
        if covered and not (staged / name).is_file() and decks / name.parts[0] not in links:
            yield str(name)
