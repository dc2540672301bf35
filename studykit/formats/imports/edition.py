"""Merging imported notes into a deck that may hold an earlier edition of them, and the learner's edits."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from hashlib import file_digest
from itertools import islice
from pathlib import Path

from studykit.content import folders, reader
from studykit.content.model import DeckFile, heading_line
from studykit.content.names import file_name
from studykit.errors import DeckError, StudykitError
from studykit.formats.imports.source import MEDIA, Media, Note, Notices, digest
from studykit.text import read_text

LEDGER = "imported.json"
SET_ASIDE = "newer-edition.txt"
_FORMAT = 1
_IMAGE = re.compile(rf"\]\({MEDIA}/([^()\s]+)\)")


@dataclass
class Tally:
    cards: int = 0
    updated: int = 0
    unchanged: int = 0


class Edition:
    """One deck's files as they will be after the import.

    Its ledger has a digest of each item and media file as last imported. Comparing the three versions tells a
    newer edition from an edit by the learner, which is never overwritten.
    """

    def __init__(self, folder: Path, title: str, notices: Notices) -> None:
        self.folder, self.title, self.id = folder, title, folder.name
        self.notes: list[Note] = []
        self.images: set[str] = set()
        self._notices = notices
        ledger = _read_ledger(folder / LEDGER)
        self.imported: dict[str, str] = ledger.get("items", {})
        self._fronts: dict[str, str] = ledger.get("fronts", {})  # Where no longer what the slug was made of.
        self._media: dict[str, str] = ledger.get("media", {})
        self._files: dict[str, list[str]] = {}
        self._added: dict[str, dict[str, str]] = {}  # By file, the bodies of its new items by slug.
        self._changed: set[str] = set()
        self._set_aside: list[str] = []
        self._ledger_changed = False

    @cached_property
    def _places(self) -> dict[str, tuple[str, int]]:
        """The file and section of each item that the deck has now."""
        places: dict[str, tuple[str, int]] = {}
        deck = folders.deck_at(self.folder) if self.folder.is_dir() else None
        if deck and deck.faults and not deck.files:
            raise StudykitError(f"{deck.faults[0]} Nothing was imported.")
        for file in deck.files if deck else ():
            name = file.path.relative_to(self.folder).as_posix()
            text = read_text(file.path, max_megabytes=reader.MAX_MEGABYTES)
            self._files[name] = [section for _, section in reader.sections(text)]
            for place, section in enumerate(self._files[name][1:], 1):
                places.setdefault(reader.slug_of(section), (name, place))
        return places

    def merge(self, tally: Tally) -> list[str]:
        """The slug of each note that now has an item here."""
        places, imported, kept = self._places, self.imported, []
        existing = set(self._files)
        digests = [digest(note.body) for note in self.notes]
        files: dict[tuple[str, ...], tuple[str, dict[str, str]]] = {}
        for note, new, slug in zip(self.notes, digests, self._slugs(digests), strict=True):
            _, _, deck, body, cards = note
            if deck not in files:
                name = folders.spelt_as_in(existing, f"{file_name(' '.join(deck[1:]), self.id)}.md")
                files[deck] = name, self._added.setdefault(name, {})
            name, added = files[deck]
            if slug in places:
                self._update(slug, note, new, tally)
            elif name in existing and slug in imported:
                self._notices.add("Left out cards that you deleted", f"{self.id}/{slug}")
                continue
            else:
                if not added:
                    self._start(name, deck)
                added[slug], imported[slug] = body, new
                tally.cards += cards
            if "]" in body:
                self.images.update(_IMAGE.findall(body))
            kept.append(slug)
        return kept

    def _start(self, name: str, deck: tuple[str, ...]) -> None:
        title = " ".join(" › ".join(deck[1:]).split()) or self.title
        self._files.setdefault(name, [f"\n# {title}\n"])
        self._changed.add(name)

    def _update(self, slug: str, note: Note, new: str, tally: Tally) -> None:
        old = self.imported.get(slug)
        name, place = self._places[slug]
        heading, _, body = reader.split_heading(self._files[name][place])
        if new == old:
            tally.unchanged += 1
        elif (current := digest(body.strip())) == new:
            self.imported[slug], self._ledger_changed = new, True
            tally.unchanged += 1
        elif current == old:
            tally.cards += max(0, note.cards - self._card_count(slug))
            self._files[name][place] = f"\n{heading_line(heading, slug)}\n{note.body}\n"
            self.imported[slug] = new
            self._changed.add(name)
            tally.updated += 1
        else:
            self._set_aside.append(f"{heading_line(heading, slug)}\n{note.body}\n")
            reason = f"Kept your own edits, and put the newer text in {self.folder / SET_ASIDE}"
            self._notices.add(reason, f"{self.id}/{slug}")

    def _sides(self, text: str) -> tuple[str, str, int]:
        """An item's front, its back and its number of cards."""
        try:
            item = reader.parse_item(text, DeckFile(self.folder, self.id, self.id, self.folder))
        except DeckError:
            return "", "", 0
        if item.clozes:
            return item.stem, " ".join(re.findall(r"\{\{c\d+::([^{}]*)", item.stem)), len(item.clozes)
        return item.parts[0].front, item.parts[0].back, 1

    def _section(self, slug: str) -> str:
        name, place = self._places[slug]
        return self._files[name][place]

    def _card_count(self, slug: str) -> int:
        return self._sides(self._section(slug))[2]

    def _slugs(self, digests: list[str]) -> list[str]:
        """A note without an id is known by its whole text, else by its front, else as a rewording."""
        keys = [note.key for note in self.notes]
        if not self.imported and len(set(keys)) == len(keys):
            return keys
        slugs = [note.key if note.has_id else "" for note in self.notes]
        free = dict.fromkeys(self.imported.keys() - set(slugs)) if self.imported and "" in slugs else {}
        by_text, by_front = defaultdict(list), defaultdict(list)
        for slug in reversed(self.imported) if free else ():
            if slug in free:
                by_text[self.imported[slug]].append(slug)
                by_front[self._fronts.get(slug) or slug.partition("-")[0]].append(slug)
        for known, marks in ((by_text, digests), (by_front, keys)):
            for place, mark in enumerate(marks) if free else ():
                while not slugs[place] and known.get(mark):
                    if (slug := known[mark].pop()) in free:
                        slugs[place] = slug
                        del free[slug]
        # Another file of the same name shares few cards with this deck, and rewords none of them.
        if free and 2 * len(free) <= len(self.imported):
            self._match_reworded(slugs, [slug for slug in free if slug in self._places])
        repeats: dict[str, int] = {}
        for place, note in enumerate(self.notes):
            while not slugs[place]:
                repeats[note.key] = repeats.get(note.key, 0) + 1
                slug = note.key if repeats[note.key] == 1 else f"{note.key}-{repeats[note.key]}"
                slugs[place] = "" if slug in self.imported else slug
        return slugs

    def _match_reworded(self, slugs: list[str], left_out: list[str]) -> None:
        by_back = defaultdict(list)
        for slug in left_out:
            front, back, _ = self._sides(self._section(slug))
            by_back[back].append((slug, front))
        for place, note in enumerate(self.notes):
            front, back, _ = ("", "", 0) if slugs[place] else self._sides(f"## {{#new}}\n{note.body}")
            if back and len(by_back[back]) == 1 and _alike(front, by_back[back][0][1]):
                slugs[place] = by_back[back].pop()[0]
                self._fronts[slugs[place]] = note.key

    def stage_media(self, media: Media, names: set[str], staged: Path) -> set[str]:
        """Write those files that the deck lacks or has from an older edition, and return their names."""
        added = set()
        for name in sorted(names & media.writers.keys()):
            draft, held = staged / self.id / MEDIA / name, self.folder / MEDIA / name
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as stream:
                media.writers[name](stream)
            new, current = _file_digest(draft), _file_digest(held) if held.is_file() else None
            if current is None or current == self._media.get(name) != new:
                self._media[name], self._ledger_changed = new, True
                added.add(name)
                continue
            draft.unlink()
            if current != new != self._media.get(name):
                self._notices.add("Kept your own version of media files", str(held))
        return added

    def stage(self, staged: Path) -> None:
        """Write the files that change into a folder that stands for the learner's decks."""
        texts: dict[str, Iterable[str]] = {name: self._pieces(name) for name in self._changed}
        if texts and not self.folder.exists():
            title = json.dumps(self.title.replace("\x7f", ""), ensure_ascii=False)
            texts[folders.SETTINGS] = [f"format = {folders.FORMAT}\ntitle = {title}\n"]
        if texts or self._ledger_changed:
            ledger = {"format": _FORMAT, "items": self.imported, "fronts": self._fronts, "media": self._media}
            texts[LEDGER] = [json.dumps(ledger)]
        if self._set_aside:
            texts[SET_ASIDE] = ["\n".join(self._set_aside)]
        for name, text in texts.items():
            path = staged / self.id / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
                stream.writelines(text)

    def _pieces(self, name: str) -> Iterator[str]:
        yield "".join(self._files[name])[1:]
        added = iter(self._added.get(name, {}).items())
        while some := [f"\n## {{#{slug}}}\n{body}\n" for slug, body in islice(added, 1000)]:
            yield "".join(some)


def _alike(one: str, other: str) -> bool:
    """Whether one question is a correction of the other. Other numbers make another question."""
    same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return same_numbers and SequenceMatcher(None, one[:500], other[:500], autojunk=False).ratio() >= 0.8


def _file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()[:16]


def _read_ledger(path: Path) -> dict[str, dict[str, str]]:
    if not path.is_file():
        return {}
    try:
        ledger = dict(json.loads(read_text(path, max_megabytes=reader.MAX_MEGABYTES)))
        if ledger["format"] > _FORMAT:
            raise StudykitError(f"{path} was written by a newer studykit. Upgrade it before you import.")
        return {part: dict(ledger[part]) for part in ("items", "fronts", "media")}
    except (ValueError, LookupError, TypeError) as error:
        raise StudykitError(f"{path} is damaged. Restore it from a backup, or delete it.") from error
