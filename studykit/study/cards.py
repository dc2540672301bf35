"""Single cards: reading one, setting it aside, marking it, and editing its text.

A card goes by a number that never changes. Each item has one, or one for each of its clozes.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from studykit.content import cloze, writer
from studykit.content.model import DeckFile, Item
from studykit.content.reader import parse_item
from studykit.errors import StudykitError
from studykit.store import sql
from studykit.store.database import array
from studykit.study.course import CourseTopic
from studykit.study.memory import Memory

if TYPE_CHECKING:
    from studykit.study.collection import Collection


class Card(NamedTuple):
    item: Item  # With its cloze resolved.
    topic: CourseTopic
    memory: Memory
    version: int
    suspended: bool
    buried: int  # The first day on which it may be shown.


class Flag(NamedTuple):
    card: int
    id: str
    seed: int | None
    note: str

    @property
    def command(self) -> str:
        """What prints the flagged variant again."""
        return "" if self.seed is None else f"studykit problems {self.id} --seed {self.seed} --count 1"


@lru_cache(maxsize=1024)
def _deck_file(path: str, deck: str, topic: str, root: str, bundled: int) -> DeckFile:
    return DeckFile(Path(path), deck, topic, Path(root), bool(bundled))


class Cards:
    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._database = collection.database

    def load(self, card: int) -> Card | None:
        """None while the card is dormant."""
        return self.load_all([card]).get(card)

    def load_all(self, numbers: Iterable[int], *, resolve: bool = True) -> dict[int, Card]:
        topics, found = self._collection.course.by_number, {}
        for row in self._database.run(sql.CARDS, cards=array(numbers)):
            source, line, card, number, topic, version, suspended, buried = row[5:13]
            if topic in topics:
                item = parse_item(source, _deck_file(*row[:5]), line)
                if resolve and item.clozes:
                    item = cloze.resolve(item, number)
                found[card] = Card(item, topics[topic], Memory(*row[13:]), version, bool(suspended), buried)
        return found

    def item(self, card: int) -> Item:
        """As it stands in its file, with any cloze markup."""
        if (found := self.load_all([card], resolve=False).get(card)) is None:
            raise StudykitError("That card is no longer in any deck file.")
        return found.item

    def count(self) -> int:
        return int(self._database.value(sql.CARD_COUNT))

    def find(self, *selectors: str) -> list[int]:
        scope = self._collection.scope(*selectors)
        return list(json.loads(self._database.value(sql.CARDS_IN_SCOPE, **scope.parameters)))

    def memories(self, *selectors: str) -> list[tuple[int, CourseTopic, bool, Memory]]:
        """(card, topic, whether it is a problem, memory) for each card that is not suspended."""
        scope, topics = self._collection.scope(*selectors), self._collection.course.by_number
        rows = self._database.run(sql.MEMORIES, **scope.parameters)
        return [
            (card, topics[topic], bool(problem), Memory(*memory)) for card, topic, problem, *memory in rows
        ]

    def any_rated(self, topic: int, *, problems: bool = False) -> bool:
        return bool(self._database.value(sql.ANY_RATED, topic, problems))

    def suspend(self, numbers: Iterable[int], suspended: bool = True) -> None:
        self._set(sql.SUSPEND, numbers, suspended)

    def bury(self, numbers: Iterable[int], buried: bool = True) -> None:
        """Until tomorrow."""
        self._set(sql.BURY, numbers, self._collection.day() + 1 if buried else 0)

    def flag(self, card: int, seed: int | None = None, note: str = "") -> Flag:
        """Flag a card, or with a seed one variant of it."""
        with self._database.writing:
            self._database.run(sql.DROP_FLAG, card, seed)
            self._database.run(sql.ADD_FLAG, card, seed, note)
        return self.flags(card)[-1]

    def unflag(self, numbers: Iterable[int]) -> None:
        self._database.run(sql.UNFLAG, cards=array(numbers))

    def flags(self, card: int | None = None) -> list[Flag]:
        return [Flag(*row) for row in self._database.run(sql.FLAGS, card)]

    def tag(self, numbers: Iterable[int], tag: str) -> None:
        """The learner's own tags are kept with the history, so tagging a bundled card does not copy it."""
        if len(tag.split()) != 1:
            raise StudykitError("A tag is one word. Join several with - or _.")
        self._database.run(sql.TAG, cards=array(numbers), tag=tag.strip())

    def untag(self, numbers: Iterable[int], tag: str) -> None:
        """A tag that is written in the deck file is removed by editing the card."""
        self._database.run(sql.UNTAG, cards=array(numbers), tag=tag.strip())

    def source(self, card: int) -> str:
        """The item's text, for `edit`."""
        return self.item(card).source

    def edit(self, card: int, source: str) -> Item:
        """Faulty text is refused. A bundled item gets an override, and keeps its history."""
        return self._saved(writer.replace_item(self._collection.home, self._fresh(card), source))

    def editable(self, card: int) -> Item:
        """The item in a file of the learner's own. Open it in an editor, then `Collection.refresh`."""
        return self._saved(writer.editable(self._collection.home, self._fresh(card)))

    def add(self, deck: str, topic: str, source: str) -> Item:
        return self._saved(writer.add_item(self._collection.home, deck, topic, source))

    def remove(self, card: int) -> None:
        """Take the item out of its file, or an override off a bundled one. Its history stays."""
        writer.remove_item(self._collection.home, self._fresh(card))
        self._collection.refresh()

    def _fresh(self, card: int) -> Item:
        self._collection.refresh()
        return self.item(card)

    def _saved(self, item: Item) -> Item:
        self._collection.refresh()
        return item

    def _set(self, statement: str, numbers: Iterable[int], value: int) -> None:
        self._database.run(statement, cards=array(numbers), value=value)
        self._collection.changes += 1
