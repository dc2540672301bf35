"""Bring the working copy into line with the deck files, reading only those that changed."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from studykit.bulk import collector_paused
from studykit.content.library import merge
from studykit.content.model import Contents, Deck, DeckFile, Item, Topic
from studykit.content.reader import read_file
from studykit.content.writer import source
from studykit.store import freshness
from studykit.store.database import Database, Prepared, among
from studykit.store.freshness import Progress
from studykit.store.tables import cards, files, items, topics, unindexed, variants

_FILES = Prepared(select(files.c.path, files.c.signature, files.c.id, files.c.shadowed, files.c.faults))
_ITEMS_OF_FILES = Prepared(select(items).where(items.c.file.in_(among([]))))
_names = func.json_each(bindparam("names")).table_valued("value")
_DORMANT_ITEMS = Prepared(select(items).select_from(_names).join(items, items.c.name == _names.c.value))
_ADD_ITEM = Prepared(insert(items))
_SET_ITEM = Prepared(update(items).where(items.c.id == bindparam("item")), *items.c.keys()[1:])
_ADD_CARD = Prepared(insert(cards), "item", "cloze", "topic", "position", "problem")
_CARDS_OF_ITEMS = Prepared(
    select(*cards.c["item", "cloze", "topic", "position", "problem", "id"]).where(cards.c.item.in_(among([])))
)
_PLACE_CARD = Prepared(update(cards).where(cards.c.id == bindparam("card")), "topic", "position", "problem")

# A topic's new cards come in the order of their lines, and its problems after them all.
_PROBLEMS_START = 10**9
# One cloze gives away the next, so some other items come between them.
_CLOZE_GAP = 15


def compile_decks(database: Database, decks: Iterable[Deck], progress: Progress | None = None) -> None:
    """Call within the transaction in which the decks were listed, or another's import could seem deleted."""
    present = {str(file.path): (file, freshness.signature(file)) for deck in decks for file in deck.files}
    with collector_paused():
        _Compilation(database, present, progress or (lambda done, total: None)).run()


@lru_cache(maxsize=1024)
def _tags_json(tags: tuple[str, ...]) -> str:
    return json.dumps(tags, ensure_ascii=False)


class _Compilation:
    def __init__(self, database: Database, present: dict[str, tuple[DeckFile, str]], progress: Progress):
        self.database = database
        self.present = present
        self.progress = progress
        self.stored = {row[0]: row for row in database.run(_FILES)}
        self.read: dict[str, Contents] = {}
        self.file_ids: dict[Path, int] = {}
        self.topic_ids: dict[tuple[str, str], int] = {}

    def run(self) -> None:
        gone = [path for path in self.stored if path not in self.present]
        changed = [
            path
            for path, (_, signature) in self.present.items()
            if path not in self.stored or self.stored[path][1] != signature
        ]
        if not (gone or changed):
            return
        self._read(changed)
        self._read(self._entangled(gone))
        touched = [self.stored[path][2] for path in (*gone, *self.read) if path in self.stored]
        by_deck: dict[str, list[tuple[DeckFile, Contents]]] = {}
        for path, (file, _) in self.present.items():
            if path in self.read:
                by_deck.setdefault(file.deck, []).append((file, self.read[path]))
        merged = [(pairs, merge(pairs)) for pairs in by_deck.values()]
        for pairs, winners in merged:
            self._write_files(pairs, winners)
        self.database.execute(delete(files).where(files.c.path.in_(among(gone))))
        self._write_topics([topic for _, winners in merged for topic in winners.topics], touched)
        self._write_items([item for _, winners in merged for item in winners.items], touched)
        if any(self.present[path][0].bundled for path in changed):
            # The program was installed anew, and its engine may now give other keys.
            self.database.execute(delete(variants))

    def _read(self, paths: Sequence[str]) -> None:
        for done, path in enumerate(paths):
            self.progress(done, len(paths) + 1)
            self.read[path] = read_file(self.present[path][0])

    def _entangled(self, gone: list[str]) -> list[str]:
        """Unchanged files that share an id with a changed one, so that it is open again which copy wins."""
        unread = {path: file for path, (file, _) in self.present.items() if path not in self.read}
        keys = select(files.c.deck, files.c.topic).where(files.c.path.in_(among(gone)))
        stems = {(self.present[path][0].deck, self.present[path][0].topic) for path in self.read}
        stems |= {(deck, topic) for deck, topic in self.database.rows(keys)}
        decks = {deck for deck, _ in stems}
        nearby = {path: file for path, file in unread.items() if file.deck in decks}
        # Which files hold a loser's rival is not recorded, so a deck with any is read whole.
        tangled = {file.deck for path, file in nearby.items() if self.stored[path][3]}
        tangled |= {file.deck for file in nearby.values() if (file.deck, file.topic) in stems}
        if nearby:
            names = among(item.id for contents in self.read.values() for item in contents.items)
            holders = select(files.c.deck).join(items, items.c.file == files.c.id).distinct()
            rivals = holders.where(items.c.name.in_(names), files.c.path.in_(among(nearby)))
            tangled |= {deck for (deck,) in self.database.rows(rivals)}
        return [path for path, file in nearby.items() if file.deck in tangled]

    def _write_files(self, pairs: list[tuple[DeckFile, Contents]], winners: Contents) -> None:
        won = set(map(id, winners.items))
        for file, contents in pairs:
            faults = [(fault.line, fault.message) for fault in winners.faults if fault.file == file.path]
            values = {
                "deck": file.deck,
                "topic": file.topic,
                "root": str(file.root),
                "bundled": file.bundled,
                "signature": self.present[str(file.path)][1],
                "shadowed": not won.issuperset(map(id, contents.items)),
                "faults": json.dumps(faults),
            }
            statement = upsert(files).values(path=str(file.path), **values)
            self.file_ids[file.path] = self.database.scalar(
                statement.on_conflict_do_update(["path"], set_=_replacing(statement, values)).returning(
                    files.c.id
                )
            )

    def _write_topics(self, found: list[Topic], touched: list[int]) -> None:
        self.database.execute(update(topics).where(topics.c.file.in_(among(touched))).values(file=None))
        for topic in found:
            values = {
                "file": self.file_ids[topic.file],
                "title": topic.title,
                "needs": json.dumps(topic.needs),
                "needs_line": topic.needs_line,
                "lesson": topic.lesson,
            }
            statement = upsert(topics).values(key=topic.key, **values)
            self.topic_ids[topic.deck, topic.id] = self.database.scalar(
                statement.on_conflict_do_update(["key"], set_=_replacing(statement, values)).returning(
                    topics.c.id
                )
            )

    def _write_items(self, found: list[Item], touched: list[int]) -> None:
        database = self.database
        before = {row[1]: row for row in database.run(_ITEMS_OF_FILES, json.dumps(touched))}
        others = json.dumps([item.id for item in found if item.id not in before])
        before |= {row[1]: row for row in database.run(_DORMANT_ITEMS, others)}
        known = {item.id: before.pop(item.id) for item in found if item.id in before}
        vanished = among(row[0] for row in before.values())
        database.execute(update(items).where(items.c.id.in_(vanished)).values(file=None))
        database.execute(update(cards).where(cards.c.item.in_(vanished)).values(topic=None))
        self._unindex(cards.c.item.in_(vanished))
        known |= self._heirs([item for item in found if item.id not in known], known)

        next_id = first_new = (database.scalar(select(func.max(items.c.id))) or 0) + 1
        added: list[object] = []
        changed, reworded, numbers = [], [], []
        for item in found:
            old = known.get(item.id)
            number, next_id = (old[0], next_id) if old else (next_id, next_id + 1)
            row = (number, item.id, self.file_ids[item.file], item.line, _tags_json(item.tags), source(item))
            numbers.append(number)
            if old is None:
                added += row
            elif row != old:
                changed.append((*row[1:], number))
            if old and (old[5] != row[5] or old[2] is None):
                reworded.append(number)
        database.run_many(_SET_ITEM, changed)
        database.insert_many(_ADD_ITEM, added)
        self._write_cards(found, numbers, [row[0] for row in known.values()])
        database.execute(delete(variants).where(variants.c.item.in_(among(reworded))))
        self._unindex(cards.c.item.in_(among(reworded)) | (cards.c.item >= first_new))

    def _heirs(self, new: list[Item], known: dict[str, Any]) -> dict[str, Any]:
        """A vanished item's row, and with it its history, for each new item that has the same body."""
        if not new:
            return {}
        orphans: dict[str, list[Any]] = {}
        for row in self.database.rows(select(items).where(items.c.file.is_(None), items.c.source != "")):
            if row.name not in known:
                orphans.setdefault(row.source.partition("\n")[2].strip(), []).append(row)
        heirs = {}
        for item in new if orphans else ():
            if rivals := orphans.get(item.body.strip()):
                # Twins keep their own histories when their deck is renamed.
                row = next((row for row in rivals if row.name.endswith(f"/{item.slug}")), rivals[0])
                rivals.remove(row)
                heirs[item.id] = tuple(row)
        return heirs

    def _write_cards(self, found: list[Item], numbers: list[int], old_items: list[int]) -> None:
        before = {row[:2]: row[2:] for row in self.database.run(_CARDS_OF_ITEMS, json.dumps(old_items))}
        added: list[int] = []
        moved: list[tuple[int | None, ...]] = []
        for item, number in zip(found, numbers, strict=True):
            topic, problem = self.topic_ids[item.deck, item.topic], int(item.kind == "problem")
            position = item.line + problem * _PROBLEMS_START
            for cloze in item.clozes or (1,):
                old = before.pop((number, cloze), None)
                if old is None:
                    added += (number, cloze, topic, position, problem)
                elif old[:3] != (topic, position, problem):
                    moved.append((topic, position, problem, old[3]))
                position += _CLOZE_GAP
        moved += [(None, *old[1:]) for old in before.values()]
        self.database.insert_many(_ADD_CARD, added)
        self.database.run_many(_PLACE_CARD, moved)

    def _unindex(self, which: Any) -> None:
        chosen = select(cards.c.id).where(which)
        self.database.execute(insert(unindexed).prefix_with("OR IGNORE").from_select(["card"], chosen))


def _replacing(statement: Any, values: dict[str, Any]) -> dict[str, Any]:
    return {name: statement.excluded[name] for name in values}
