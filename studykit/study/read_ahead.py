"""A sitting's next cards, read in batches for as long as nobody else writes to the database."""

from typing import TYPE_CHECKING

from studykit.study.cards import Card
from studykit.study.queue import BATCH, Queue

if TYPE_CHECKING:
    from studykit.study.collection import Collection


class ReadAhead:
    """Batches start small and grow, so the first question, and each after a change, costs only itself."""

    def __init__(self, collection: "Collection", queue: Queue) -> None:
        self._collection = collection
        self._database = collection.database
        self._queue = queue
        self._cards: dict[int, Card] = {}
        self._size = 1
        self._seen: tuple[object, ...] = ()
        self._writes = 0
        self.new_today = 0  # How many cards the day has introduced, as of the latest `take`.

    def take(self, card: int, day: int) -> Card | None:
        """The card as it is now, or None if it is dormant."""
        # SQLite's data version follows other connections, and its count of changes this one.
        seen = (self._database.run("PRAGMA data_version"), self._collection.changes, day)
        writes = self._database.driver.total_changes
        if seen != self._seen or writes != self._writes:
            self._seen, self._writes, self._cards, self._size = seen, writes, {}, 1
            self.new_today = self._collection.log.totals(day).new
        if card not in self._cards:
            coming = (entry.card for entry in self._queue.peek(self._size))
            self._cards = self._collection.cards.load_all([card, *coming])
            self._size = min(8 * self._size, BATCH)
        return self._cards.pop(card, None)

    def rated(self, card: int, writes_before: int, new: int) -> None:
        """The sitting's own rating leaves the rest of the batch good."""
        self._cards.pop(card, None)
        self.new_today += new
        if writes_before == self._writes:
            self._writes = self._database.driver.total_changes
