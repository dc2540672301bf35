"""Tab completion of a SELECTOR."""

from contextlib import suppress
from glob import escape, glob
from pathlib import Path

import click

from studykit.errors import StudykitError
from studykit.locations import default_home


def complete(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Decks and topics, a deck's items once its slash is typed, and paths."""
    from studykit.content.library import Library

    names = []
    with suppress(StudykitError, OSError):
        library = Library(default_home())
        deck, slash, _ = typed.partition("/")
        if slash and deck in library.decks:
            names += [item.id for item in library.load(deck).items]
        names += library.decks
        names += [library.label(d.id, file.topic) for d in library.decks.values() for file in d.files]
    for path in glob(f"{escape(typed)}*"):
        if Path(path).is_dir() or path.casefold().endswith((".md", ".toml")):
            names.append(path)
    return sorted({name for name in names if name.startswith(typed)})
