"""The way in for imports: deck files and their history arrive together or not at all."""

import shutil
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from studykit.bulk import collector_paused
from studykit.content.model import Deck
from studykit.errors import StaleError
from studykit.store import staging
from studykit.store.compiler import compile_decks
from studykit.store.freshness import Progress, signature

if TYPE_CHECKING:
    from studykit.study.collection import Collection
    from studykit.study.replay import Integers


class History(NamedTuple):
    """What another program knew of one card."""

    item_id: str
    cloze: int = 0  # 0 if the item has none.
    # (UTC milliseconds, rating, milliseconds taken), oldest first, as tuples or an array's rows.
    # Rating 0 is a manual rescheduling.
    reviews: "Sequence[tuple[int, int, int]] | Integers" = ()
    due: float | None = None  # UTC seconds at any moment of the day. None leaves it to FSRS.
    suspended: bool = False
    interval_days: int = 0  # Stands in for the memory of a card that is scheduled but has no reviews.
    reset: bool = False  # The card is new again, despite its reviews.


class Added(NamedTuple):
    cards: int
    reviews: int


class Intake:
    """Write files into `folder` as they should stand in `home/decks`, then `commit`.

    Leaving the `with` block without a commit, or being killed before one, changes nothing.
    """

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._promised = False
        self._seen = _signatures(collection.library.decks.values())
        self.folder = staging.begin(collection.home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        database = self._collection.database
        if not self._promised or (error and not database.closed and not staging.is_promised(database)):
            shutil.rmtree(self.folder, ignore_errors=True)

    def count_new_reviews(self, histories: Iterable[History]) -> int:
        """What `commit` would add, for a dry run."""
        from studykit.study.merge import HistoryMerge

        return HistoryMerge(self._collection, histories).count

    def commit(self, histories: Iterable[History] = (), progress: Progress | None = None) -> Added:
        """Reviews that are already there are skipped. The cards can be studied when this returns."""
        collection, database, reviews, arrivals = self._collection, self._collection.database, 0, {}
        histories = list(histories)
        before = collection.cards.count()
        with database.writing, collector_paused():
            decks = list(collection.settled_decks())
            self._refuse_changed(decks)
            if histories:
                from studykit.study.merge import HistoryMerge

                merge = HistoryMerge(collection, histories)
                reviews, arrivals = merge.count, merge.write()
                del merge, histories  # Compiling needs the memory.
            new, staged = staging.new_decks(self.folder, collection.home, {deck.id for deck in decks})
            compile_decks(database, [*decks, *new], progress, staged, arrivals)
            staging.promise(database, self.folder)
            self._promised = True  # Before the commit, since Ctrl+C during one is felt just after it.
        staging.finish(database, self.folder)
        collection.refresh(progress)
        return Added(max(0, collection.cards.count() - before), reviews)

    def _refuse_changed(self, decks: Iterable[Deck]) -> None:
        """The staged files were made from the decks as they were, and would overwrite what came since."""
        now = _signatures(decks)
        for path in self.folder.iterdir():
            if now.get(path.name) != self._seen.get(path.name):
                raise StaleError(
                    f"The deck {path.name} changed meanwhile, so nothing was imported. Try again."
                )


def _signatures(decks: Iterable[Deck]) -> dict[str, list[str]]:
    return {deck.id: [signature(file) for file in deck.files if not file.bundled] for deck in decks}
