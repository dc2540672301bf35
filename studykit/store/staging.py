"""Deck files that wait beside the decks until the transaction that brings their history has committed."""

import shutil
import time
from collections.abc import Container
from pathlib import Path
from tempfile import mkdtemp

from studykit.content import folders
from studykit.content.model import Deck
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


def new_decks(folder: Path, home: Path, taken: Container[str]) -> tuple[list[Deck], dict[Path, Path]]:
    """The staged decks that will be moved whole, as they will stand, and where each of their files is now.

    Moving a folder leaves its files' signatures alone, so they can be compiled beforehand.
    """
    decks: list[Deck] = []
    staged: dict[Path, Path] = {}
    for deck in folders.decks_in(folder, bundled=False):
        now, root = folder / deck.id, home / "decks" / deck.id
        if deck.id not in taken and now.is_dir() and not root.exists():
            files = [file._replace(path=root / file.path.relative_to(now), root=root) for file in deck.files]
            staged |= {file.path: old.path for file, old in zip(files, deck.files, strict=True)}
            decks.append(deck._replace(files=tuple(files)))
    return decks, staged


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
