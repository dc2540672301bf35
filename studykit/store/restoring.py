"""Bringing back a backup. It is unpacked and checked before anything in the home is touched."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from studykit.errors import DamagedError, LimitError, StorageError, StudykitError
from studykit.store import backups, staging
from studykit.store.database import FILE_NAME, Database

MAX_GIGABYTES = 50
MAX_FILES = 2_000_000
# Small collections are mostly empty pages, and are let through.
MAX_RATIO = 200
_SMALL = 200_000_000


def restore(home: Path, backup: Path) -> Path | None:
    """Returns the backup that was made of what has been replaced, if there was anything."""
    home.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home, prefix=".restoring-") as scratch:
        unpacked = Path(scratch)
        with_media = _unpack(backup, unpacked)
        if (unpacked / FILE_NAME).exists():
            _check_database(backup, unpacked)
        saved = _save_present(home)
        try:
            if (unpacked / FILE_NAME).exists():
                # SQLite's own copy is one transaction, and is safe while other processes have the file open.
                with (
                    backups.connected(unpacked / FILE_NAME) as source,
                    backups.connected(home / FILE_NAME) as target,
                ):
                    source.backup(target)
            _replace_decks(home, unpacked, with_media)
        except (OSError, sqlite3.Error) as error:
            kept = f" What was here before is in {saved}." if saved else ""
            raise StorageError(f"The restore stopped part of the way: {error}.{kept}") from error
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
    return name in (backups.MANIFEST, FILE_NAME) or (inside and name != "decks")


def _newer(backup: Path) -> StudykitError:
    return StudykitError(f"{backup} was made by a newer version of studykit. Upgrade studykit to restore it.")


def _check_database(backup: Path, unpacked: Path) -> None:
    from studykit.store.migrate import knows

    with backups.connected(unpacked / FILE_NAME) as connection:
        revisions = []
        if not (fault := backups.first_fault(connection)):
            with suppress(sqlite3.OperationalError):
                revisions = connection.execute("SELECT version_num FROM alembic_version").fetchall()
    if not revisions:
        raise StudykitError(
            f"The database in {backup} is damaged ({fault or 'no version'}). Try an older one."
        )
    if not knows(revisions[0][0]):
        raise _newer(backup)


def _save_present(home: Path) -> Path | None:
    with suppress(DamagedError):  # It has been set aside by then, which saves it too.
        if (home / FILE_NAME).exists():
            database = Database(home)
            try:
                staging.finish(database)
            finally:
                database.close()
            return backups.save(home, "before-restore", all_media=True)
    return backups.save(home, "before-restore", all_media=True) if any(backups.deck_files(home)) else None


def _replace_decks(home: Path, unpacked: Path, with_media: bool) -> None:
    """File by file, which leaves what backups skip, such as a .git folder, where it is."""
    incoming = {path.relative_to(unpacked) for path in (unpacked / "decks").rglob("*") if path.is_file()}
    for path in list(backups.deck_files(home)):
        covered = with_media or path.suffix.lower() in backups.TEXT_SUFFIXES
        if covered and path.relative_to(home) not in incoming:
            path.unlink()
    for name in sorted(incoming):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(unpacked / name, home / name)
