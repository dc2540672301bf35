"""`import_file`: another program's cards become deck files in the learner's home, all or nothing."""

import zipfile
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from os import PathLike
from pathlib import Path

from studykit.bulk import collector_paused, make
from studykit.content import folders
from studykit.content.names import file_name
from studykit.errors import StaleError, StudykitError
from studykit.formats.imports import card_table, hashcards
from studykit.formats.imports.card_table import Layout
from studykit.formats.imports.edition import LEDGER, Edition, Tally
from studykit.formats.imports.source import MAX_CARD_CHARACTERS, Progress, Source
from studykit.study.collection import Collection
from studykit.study.intake import History
from studykit.text import counted

_RETRIES = 3
_PACKAGES = (".apkg", ".colpkg")
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class ImportReport:
    """`cards`, `reviews` and `media` count what was added; `updated` and `unchanged` count items."""

    cards: int
    reviews: int
    media: int
    updated: int
    unchanged: int
    decks: list[str]
    notices: list[str]
    dry_run: bool

    def summary(self) -> str:
        added = f"{counted(self.cards, 'card')}, {counted(self.reviews, 'review')}"
        added += f" and {counted(self.media, 'media file')}"
        decks = ", ".join(self.decks[:5]) + (f" and {len(self.decks) - 5} more" if self.decks[5:] else "")
        sentences = [f"{'Would add' if self.dry_run else 'Added'} {added}{f' to {decks}' if decks else ''}."]
        if self.updated:
            sentences.append(
                f"{'Would update' if self.dry_run else 'Updated'} {counted(self.updated, 'item')}."
            )
        if self.unchanged:
            sentences.append(f"{counted(self.unchanged, 'item')} had been imported before.")
        return " ".join(sentences)


def import_file(
    collection: Collection,
    path: str | PathLike[str],
    dry_run: bool = False,
    deck: str | None = None,
    progress: Progress | None = None,
    layout: Layout | None = None,
) -> ImportReport:
    """The cards can be studied when this returns. `deck` takes the place of the source's own name."""
    attempt = partial(
        _import, collection, Path(path).expanduser(), dry_run, deck, progress, layout or Layout()
    )
    for _ in range(_RETRIES):
        with suppress(StaleError):  # An editor or another import has written to the same deck.
            return attempt()
    return attempt()


def _import(
    collection: Collection,
    path: Path,
    dry_run: bool,
    deck: str | None,
    progress: Progress | None,
    layout: Layout,
) -> ImportReport:
    reading, storing = _share(progress, 0, 45), _share(progress, 50, 100)
    collection.refresh()
    with collector_paused(), collection.importing() as intake:
        with _opened(path, intake.folder, layout, reading) as source:
            if not source.notes:
                raise StudykitError(" ".join([f"No cards were found in {path}.", *source.notices.lines()]))
            staged, histories = _stage(source, _editions(collection, source, deck), intake.folder)
            del source.notes[:], source.histories[:]  # Compiling needs the memory.
        reviews = (
            intake.count_new_reviews(histories) if dry_run else intake.commit(histories, storing).reviews
        )
    return replace(staged, reviews=reviews, dry_run=dry_run)


def _share(progress: Progress | None, start: int, end: int) -> Progress:
    """One step's progress, as a part of the whole in percent."""
    return lambda done, total: (
        progress(start + (end - start) * done // max(1, total), 100) if progress else None
    )


def _stage(source: Source, editions: list[Edition], folder: Path) -> tuple[ImportReport, list[History]]:
    tally, media, decks = Tally(), set(), {}
    for edition in editions:
        slugs = edition.merge(tally)
        decks.update(dict.fromkeys(slugs if source.histories else (), edition.id))
    unused = source.media.writers.keys() - {name for edition in editions for name in edition.images}
    for edition in editions:
        media |= edition.stage_media(
            source.media, edition.images | (unused if edition is editions[0] else set()), folder
        )
        edition.stage(folder)
    histories = [make(History, (f"{decks[h[0]]}/{h[0]}", *h[1:])) for h in source.histories if h[0] in decks]
    ids, notices = [edition.id for edition in editions], source.notices.lines()
    return ImportReport(
        tally.cards, 0, len(media), tally.updated, tally.unchanged, ids, notices, False
    ), histories


def _opened(path: Path, scratch: Path, layout: Layout, progress: Progress) -> AbstractContextManager[Source]:
    if not path.is_file():
        problem = "is a folder. Import the files in it one by one" if path.is_dir() else "does not exist"
        raise StudykitError(f"{path} {problem}.")
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise StudykitError(f"{path} is a workbook. Save its sheet as CSV UTF-8, and import that.")
    if suffix in _PACKAGES or zipfile.is_zipfile(path):
        from studykit.formats.imports import anki_package

        return anki_package.opened(path, scratch, progress)
    if suffix in folders.SUFFIXES:
        return nullcontext(hashcards.read(path))
    return nullcontext(card_table.read(path, layout, progress))


def _editions(collection: Collection, source: Source, chosen: str | None) -> list[Edition]:
    """Hand each note to its deck. One with an id stays where it is, even if its deck has been renamed."""
    shelf, decks = collection.home / "decks", collection.library.decks
    editions: dict[str, Edition] = {}
    holders: dict[str, Edition] = {}
    if any(map(attrgetter("has_id"), source.notes)):
        for ledger in sorted(shelf.glob(f"*/{LEDGER}")):
            name = folders.spelt_as_in(decks, ledger.parent.name)
            editions[name] = Edition(shelf / name, collection.library.title(name), source.notices)
            holders |= dict.fromkeys(editions[name].imported, editions[name])

    def is_free(name: str) -> bool:
        if name in decks and decks[name].bundled:
            return False
        return chosen is not None or (shelf / name / LEDGER).is_file() or name not in decks

    by_title: dict[str, Edition] = {}
    seen = set()
    for note in source.notes:
        title = note.deck[0] if chosen is None else chosen
        if title not in by_title:
            name = title if chosen and title in decks else folders.spelt_as_in(decks, file_name(title))
            while not is_free(name):
                name = folders.spelt_as_in(decks, f"{name.lower()}-imported")
            if name not in editions:
                editions[name] = Edition(shelf / name, " ".join(title.split()) or name, source.notices)
            by_title[title] = editions[name]
        if len(note.body) > MAX_CARD_CHARACTERS:
            source.notices.add(
                f"Skipped cards of over {MAX_CARD_CHARACTERS:,} characters", repr(note.body[:30])
            )
        elif not note.has_id:
            by_title[title].notes.append(note)
        elif note.key in seen:
            source.notices.add("Skipped cards that repeat the GUID of an earlier one", repr(note.body[:30]))
        else:
            seen.add(note.key)
            holders.get(note.key, by_title[title]).notes.append(note)
    return [edition for edition in editions.values() if edition.notes]
