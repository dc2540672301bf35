"""Single cards: reading one, setting it aside, marking it, and editing its text.

A card goes by a number that never changes. Each item has one, or one for each of its clozes.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Text, delete, func, insert, literal, select, update

from studykit.content import cloze, writer
from studykit.content.model import DeckFile, Item
from studykit.content.reader import parse_item
from studykit.errors import StudykitError
from studykit.store.database import Prepared, among
from studykit.store.tables import cards, files, flags, in_rotation, items, tags
from studykit.study.course import CourseTopic
from studykit.study.memory import Memory

if TYPE_CHECKING:
    from studykit.study.collection import Collection

_MEMORY = [cards.c[name] for name in Memory._fields]
_LOAD = Prepared(
    select(
        *(files.c.path, files.c.deck, files.c.topic, files.c.root, files.c.bundled),
        *(items.c.source, items.c.line, cards.c.id, cards.c.cloze, cards.c.topic),
        *(cards.c.version, cards.c.suspended, cards.c.buried),
        *_MEMORY,
    ).where(cards.c.id.in_(among([])), items.c.id == cards.c.item, files.c.id == items.c.file)
)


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
        for row in self._database.run(_LOAD, json.dumps(list(numbers))):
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
        return int(self._database.scalar(select(func.count(cards.c.topic))))

    def find(self, *selectors: str) -> list[int]:
        return self._database.integers(cards.c.id, self._collection.scope(*selectors).condition())

    def memories(self, *selectors: str) -> list[tuple[int, CourseTopic, bool, Memory]]:
        """(card, topic, whether it is a problem, memory) for each card that is not suspended."""
        scope, topics = self._collection.scope(*selectors), self._collection.course.by_number
        query = select(cards.c.id, cards.c.topic, cards.c.problem, *_MEMORY)
        rows = self._database.rows(query.where(in_rotation, scope.condition()).order_by(cards.c.position))
        return [(card, topics[topic], problem, Memory(*memory)) for card, topic, problem, *memory in rows]

    def any_rated(self, topic: int, *, problems: bool = False) -> bool:
        rated = select(cards.c.id).where(cards.c.topic == topic, cards.c.reps > 0)
        return bool(
            self._database.scalar(select((rated.where(cards.c.problem) if problems else rated).exists()))
        )

    def suspend(self, numbers: Iterable[int], suspended: bool = True) -> None:
        self._set(numbers, suspended=suspended)

    def bury(self, numbers: Iterable[int], buried: bool = True) -> None:
        """Until tomorrow."""
        self._set(numbers, buried=self._collection.day() + 1 if buried else 0)

    def flag(self, card: int, seed: int | None = None, note: str = "") -> Flag:
        """Flag a card, or with a seed one variant of it."""
        with self._database.writing:
            self._database.execute(delete(flags).where(flags.c.card == card, flags.c.seed.is_(seed)))
            self._database.execute(insert(flags).values(card=card, seed=seed, note=note))
        return self.flags(card)[-1]

    def unflag(self, numbers: Iterable[int]) -> None:
        self._database.execute(delete(flags).where(flags.c.card.in_(among(numbers))))

    def flags(self, card: int | None = None) -> list[Flag]:
        query = select(flags.c.card, items.c.name, flags.c.seed, flags.c.note).order_by(flags.c.id)
        query = query.where(cards.c.id == flags.c.card, items.c.id == cards.c.item)
        rows = self._database.rows(query if card is None else query.where(flags.c.card == card))
        return [Flag(*row) for row in rows]

    def tag(self, numbers: Iterable[int], tag: str) -> None:
        """The learner's own tags are kept with the history, so tagging a bundled card does not copy it."""
        if len(tag.split()) != 1:
            raise StudykitError("A tag is one word. Join several with - or _.")
        chosen = select(cards.c.id, literal(tag.strip(), Text)).where(cards.c.id.in_(among(numbers)))
        self._database.execute(insert(tags).prefix_with("OR IGNORE").from_select(["card", "tag"], chosen))

    def untag(self, numbers: Iterable[int], tag: str) -> None:
        """A tag that is written in the deck file is removed by editing the card."""
        self._database.execute(delete(tags).where(tags.c.card.in_(among(numbers)), tags.c.tag == tag.strip()))

    def source(self, card: int) -> str:
        """The item's text, for `edit`."""
        return writer.source(self.item(card))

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

    def _set(self, numbers: Iterable[int], **values: object) -> None:
        self._database.execute(update(cards).where(cards.c.id.in_(among(numbers))).values(values))
        self._collection.changes += 1
