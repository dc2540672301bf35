"""Deck files that wait beside the decks until the transaction that brings their history has committed."""

import shutil
import time
from pathlib import Path
from tempfile import mkdtemp

from studykit.store.database import Database
from studykit.store.state import State

_FOLDER = "staging"
_KEY = "staged"
_ABANDONED_SECONDS = 24 * 3600


def begin(home: Path) -> Path:
    (home / _FOLDER).mkdir(exist_ok=True)
    return Path(mkdtemp(dir=home / _FOLDER))


def promise(database: Database, folder: Path) -> None:
    """Call within the transaction. Once that commits, any process will move the files into place."""
    state = State(database)
    state.set(_KEY, [*state.get(_KEY, []), folder.name])


def finish(database: Database) -> None:
    """Move the promised files into the decks. If this is cut short, the next call carries on."""
    area, state = database.home / _FOLDER, State(database)
    if not area.is_dir() or not any(area.iterdir()):
        return
    with database.writing:
        promised = state.get(_KEY, [])
        for name in promised:
            _move(area / name, database.home / "decks")
        state.set(_KEY, None)
        for folder in area.iterdir():
            if folder.name in promised or time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _move(folder: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for path in list(folder.iterdir()) if folder.is_dir() else ():
        if path.is_dir() and (target / path.name).exists():
            _move(path, target / path.name)
        else:
            path.replace(target / path.name)
