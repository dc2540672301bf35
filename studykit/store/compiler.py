"""Bring the working copy into line with the deck files, reading only those that changed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from studykit.bulk import collector_paused
from studykit.content.library import Found, winners
from studykit.content.model import Deck, DeckFile, Entry, Topic
from studykit.content.reader import UNREADABLE, read_entries
from studykit.store import freshness
from studykit.store.database import Database, Prepared, among
from studykit.store.freshness import Progress
from studykit.store.tables import CARD_STATE, cards, files, items, topics, unindexed, variants

_FILES = Prepared(select(files.c.path, files.c.signature, files.c.id, files.c.shadowed, files.c.faults))
_ITEMS_OF_FILES = Prepared(select(items).where(items.c.file.in_(among([]))))
_names = func.json_each(bindparam("names")).table_valued("value")
_NAMED_ITEMS = Prepared(select(items).select_from(_names).join(items, items.c.name == _names.c.value))
_ADD_ITEM = Prepared(insert(items))
_SET_ITEM = Prepared(update(items).where(items.c.id == bindparam("item")), *items.c.keys()[1:])
_ADD_CARD = Prepared(insert(cards), "item", "cloze", "topic", "position", "problem")
_ADD_CARD_WITH_STATE = Prepared(
    insert(cards), "id", "item", "cloze", "topic", "position", "problem", *CARD_STATE
)
_CARDS_OF_ITEMS = Prepared(
    select(*cards.c["item", "cloze", "topic", "position", "problem", "id"]).where(cards.c.item.in_(among([])))
)
_PLACE_CARD = Prepared(update(cards).where(cards.c.id == bindparam("card")), "topic", "position", "problem")

# A topic's new cards come in the order of their lines, and its problems after them all.
_PROBLEMS_START = 10**9
# One cloze gives away the next, so some other items come between them.
_CLOZE_GAP = 15


# Cards that come with a history, by item id and cloze: the number reserved for each, then its CARD_STATE.
Arrivals = dict[tuple[str, int], tuple[object, ...]]


def compile_decks(
    database: Database,
    decks: Iterable[Deck],
    progress: Progress | None = None,
    staged: Mapping[Path, Path] | None = None,
    arrivals: Arrivals | None = None,
) -> None:
    """Call within the transaction in which the decks were listed, or another's import could seem deleted.

    `staged` says where files lie that are not yet in place. An arrival that no file has is left dormant.
    """
    compilation = _Compilation(database, decks, progress, staged or {}, arrivals or {})
    with collector_paused():
        compilation.run()
        compilation.write_dormant()


@lru_cache(maxsize=1024)
def _tags_json(tags: tuple[str, ...]) -> str:
    return json.dumps(tags, ensure_ascii=False)


class _Compilation:
    def __init__(
        self,
        database: Database,
        decks: Iterable[Deck],
        progress: Progress | None,
        staged: Mapping[Path, Path],
        arrivals: Arrivals,
    ) -> None:
        self.database = database
        self.present = {
            str(file.path): (file, freshness.signature(file, staged.get(file.path)))
            for deck in decks
            for file in deck.files
        }
        self.progress = progress or (lambda done, total: None)
        self.staged = staged
        self.arrivals = arrivals
        self.stored = {row[0]: row for row in database.run(_FILES)}
        self.read: dict[str, Found[Entry]] = {}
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
        by_deck: dict[str, list[tuple[DeckFile, Found[Entry]]]] = {}
        for path, (file, _) in self.present.items():
            if path in self.read:
                by_deck.setdefault(file.deck, []).append((file, self.read[path]))
        merged = [(pairs, winners(pairs)) for pairs in by_deck.values()]
        for pairs, won in merged:
            self._write_files(pairs, won)
        self.database.execute(delete(files).where(files.c.path.in_(among(gone))))
        self._write_topics([topic for _, (found, _, _) in merged for topic in found], touched)
        self._write_items([entry for _, (_, found, _) in merged for entry in found], touched)
        if any(self.present[path][0].bundled for path in changed):
            # The program was installed anew, and its engine may now give other keys.
            self.database.execute(delete(variants))

    def _read(self, paths: Sequence[str]) -> None:
        for done, path in enumerate(paths):
            self.progress(done, len(paths) + 1)
            file = self.present[path][0]
            self.read[path] = read_entries(file, self.staged.get(file.path, file.path))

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
            names = among(item.id for _, found, _ in self.read.values() for item in found)
            holders = select(files.c.deck).join(items, items.c.file == files.c.id).distinct()
            rivals = holders.where(items.c.name.in_(names), files.c.path.in_(among(nearby)))
            tangled |= {deck for (deck,) in self.database.rows(rivals)}
        return [path for path, file in nearby.items() if file.deck in tangled]

    def _write_files(self, pairs: list[tuple[DeckFile, Found[Entry]]], won: Found[Entry]) -> None:
        _, winning, all_faults = won
        all_won = len(winning) == sum(len(entries) for _, (_, entries, _) in pairs)
        kept = set() if all_won else set(map(id, winning))
        for file, (_, entries, _) in pairs:
            faults = [(fault.line, fault.message) for fault in all_faults if fault.file == file.path]
            # A lock, or a cloud file that has not arrived, passes without any change to the signature.
            retry = any(message.startswith(UNREADABLE) for _, message in faults)
            values = {
                "deck": file.deck,
                "topic": file.topic,
                "root": str(file.root),
                "bundled": file.bundled,
                "signature": "" if retry else self.present[str(file.path)][1],
                "shadowed": not (all_won or kept.issuperset(map(id, entries))),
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

    def _write_items(self, found: list[Entry], touched: list[int]) -> None:
        database, known = self.database, self._known(found, touched)
        next_id = first_new = self._last(items.c.id) + 1
        added: list[object] = []
        changed, reworded, numbers = [], [], []
        for path, run in groupby(found, attrgetter("file")):
            file = self.file_ids[path]
            for name, _, line, tags, source, _, _ in run:
                if name not in known:
                    added += (next_id, name, file, line, _tags_json(tags) if tags else "[]", source)
                    numbers.append(next_id)
                    next_id += 1
                    continue
                old = known[name]
                numbers.append(old[0])
                if (row := (name, file, line, _tags_json(tags), source)) != old[1:]:
                    changed.append((*row, old[0]))
                if old[5] != source or old[2] is None:
                    reworded.append(old[0])
        database.run_many(_SET_ITEM, changed)
        database.insert_many(_ADD_ITEM, added)
        del added
        self._write_cards(found, numbers, [row[0] for row in known.values()])
        database.execute(delete(variants).where(variants.c.item.in_(among(reworded))))
        self._unindex(cards.c.item.in_(among(reworded)))
        self._unindex(cards.c.item >= first_new)

    def _last(self, key: Any) -> int:
        return int(self.database.scalar(select(func.max(key))) or 0)

    def _known(self, found: list[Entry], touched: list[int]) -> dict[str, Any]:
        """The stored row of each item that has one. Items that have left the files become dormant."""
        database = self.database
        before = {row[1]: row for row in database.run(_ITEMS_OF_FILES, json.dumps(touched))}
        if self._last(items.c.id):
            others = json.dumps([item.id for item in found if item.id not in before])
            before |= {row[1]: row for row in database.run(_NAMED_ITEMS, others)}
        known = {item.id: before.pop(item.id) for item in found if item.id in before} if before else {}
        vanished = among(row[0] for row in before.values())
        database.execute(update(items).where(items.c.id.in_(vanished)).values(file=None))
        database.execute(update(cards).where(cards.c.item.in_(vanished)).values(topic=None))
        self._unindex(cards.c.item.in_(vanished))
        return known | self._heirs(found, known)

    def _heirs(self, found: list[Entry], known: dict[str, Any]) -> dict[str, Any]:
        """A vanished item's row, and with it its history, for each new item that has the same body."""
        if len(known) == len(found):
            return {}
        orphans: dict[str, list[Any]] = {}
        for row in self.database.rows(select(items).where(items.c.file.is_(None), items.c.source != "")):
            if row.name not in known:
                orphans.setdefault(_body(row.source), []).append(row)
        if not orphans:
            return {}
        heirs, with_history = {}, known.keys() | {name for name, _ in self.arrivals}
        for item in found:
            if item.id not in with_history and (rivals := orphans.get(_body(item.source))):
                # Twins keep their own histories when their deck is renamed.
                slug = item.id[item.id.rindex("/") :]
                row = next((row for row in rivals if row.name.endswith(slug)), rivals[0])
                rivals.remove(row)
                heirs[item.id] = tuple(row)
        return heirs

    def _write_cards(self, found: list[Entry], numbers: list[int], old_items: list[int]) -> None:
        before = {row[:2]: row[2:] for row in self.database.run(_CARDS_OF_ITEMS, json.dumps(old_items))}
        added: list[int] = []
        arrived: list[object] = []
        moved: list[tuple[int | None, ...]] = []
        arrivals, place, topic = self.arrivals, None, 0
        for (name, path, position, _, _, clozes, is_problem), number in zip(found, numbers, strict=True):
            if path is not place:
                place, file = path, self.present[str(path)][0]
                topic = self.topic_ids[file.deck, file.topic]
            problem, position = (1, position + _PROBLEMS_START) if is_problem else (0, position)
            for cloze in clozes or (1,):
                if before and (old := before.pop((number, cloze), None)):
                    if old[:3] != (topic, position, problem):
                        moved.append((topic, position, problem, old[3]))
                elif arrivals and (state := arrivals.pop((name, cloze), None)):
                    arrived += (state[0], number, cloze, topic, position, problem)
                    arrived += state[1:]
                else:
                    added += (number, cloze, topic, position, problem)
                position += _CLOZE_GAP
        moved += [(None, *old[1:]) for old in before.values()]
        self.database.insert_many(_ADD_CARD_WITH_STATE, arrived)
        self.write_dormant()  # Before SQLite numbers any card, since theirs are reserved.
        self.database.insert_many(_ADD_CARD, added)
        self.database.run_many(_PLACE_CARD, moved)

    def write_dormant(self) -> None:
        """Store the arrivals that are still waiting, for a later compilation to wake."""
        if not self.arrivals:
            return
        names = dict.fromkeys(name for name, _ in self.arrivals)
        numbers = {row[1]: row[0] for row in self.database.run(_NAMED_ITEMS, json.dumps(list(names)))}
        new_items: list[object] = []
        for number, name in enumerate((n for n in names if n not in numbers), self._last(items.c.id) + 1):
            numbers[name] = number
            new_items += (number, name, None, 0, "[]", "")
        rows: list[object] = []
        for (name, cloze), (card, *state) in self.arrivals.items():
            rows += (card, numbers[name], cloze, None, 0, 0, *state)
        self.database.insert_many(_ADD_ITEM, new_items)
        self.database.insert_many(_ADD_CARD_WITH_STATE, rows)
        self.arrivals.clear()

    def _unindex(self, which: Any) -> None:
        chosen = select(cards.c.id).where(which)
        self.database.execute(insert(unindexed).prefix_with("OR IGNORE").from_select(["card"], chosen))


def _body(source: str) -> str:
    return source.partition("\n")[2].strip()


def _replacing(statement: Any, values: dict[str, Any]) -> dict[str, Any]:
    excluded = statement.excluded
    return {name: excluded[name] for name in values}
