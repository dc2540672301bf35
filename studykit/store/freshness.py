"""Whether the working copy still matches the deck files. Every start asks, so this is light to import."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from studykit.content.model import Deck, DeckFile, Fault
from studykit.store import sql
from studykit.store.database import Database

Progress = Callable[[int, int], None]


def is_current(database: Database, decks: Iterable[Deck]) -> bool:
    stored = {path: stamp for path, stamp, _ in database.run(sql.FILES)}
    return stored == {str(file.path): signature(file) for deck in decks for file in deck.files}


def stored_faults(database: Database) -> list[Fault]:
    return [
        Fault(Path(path), line, message)
        for path, _, faults in database.run(sql.FILES)
        if faults != "[]"
        for line, message in json.loads(faults)
    ]


def signature(file: DeckFile, staged: Path | None = None) -> str:
    try:
        status = (staged or file.path).stat()
    except OSError:
        return ""
    changes = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    return f"{file.deck} {file.topic} {changes}"
