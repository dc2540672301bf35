"""Checks of a whole collection, each with what to do about it."""

from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import exists, func, select, update

from studykit.store import backups
from studykit.store.damage import first_fault
from studykit.store.tables import cards, days, items, reviews, undos
from studykit.study.days import TRAVEL_DAYS

if TYPE_CHECKING:
    from studykit.study.collection import Collection


class Finding(NamedTuple):
    what: str
    remedy: str = ""
    fault: bool = True  # Otherwise it is only worth knowing.


def examine(collection: "Collection") -> Iterator[Finding]:
    """Raises DamagedError, having set the file aside, if SQLite finds it damaged."""
    database = collection.database
    if fault := first_fault(database.driver, "integrity_check"):
        raise database.set_aside(fault)
    yield from (Finding(str(fault)) for fault in collection.faults)
    yield from _history(collection)
    yield from _dormant(collection)
    for path in collection.linked:
        remedy = f'To take it out of the collection, run: studykit study --unlink "{path}"'
        yield Finding(f"{path} is linked: it is studied where it lies, and is not backed up.", remedy, False)
    yield from _backups(collection)


def mend(collection: "Collection") -> int:
    """Make the cards that were rated in the future due today, and return how many there were."""
    day = collection.day()
    moved = update(cards).where(cards.c.last_day > day + TRAVEL_DAYS)
    collection.changes += 1
    return collection.database.execute(moved.values(due=day, last_day=day)).rowcount


def _history(collection: "Collection") -> Iterator[Finding]:
    database = collection.database
    with database.writing:  # So that no review comes between the counts.
        logged, undone = (database.scalar(select(func.count()).select_from(t)) for t in (reviews, undos))
        counted = database.scalar(select(func.total(days.c.reviews + days.c.practice + days.c.rescheduled)))
    owned = exists().where(cards.c.id == reviews.c.card, cards.c.version >= reviews.c.number)
    strays = database.scalar(select(func.count()).select_from(reviews).where(~owned))
    remedy = "Another program has changed the database. Go back to a backup with studykit restore."
    if logged - undone != counted:
        yield Finding(f"The log has {logged - undone:,} reviews, but the totals have {counted:,.0f}.", remedy)
    if strays:
        yield Finding(f"Reviews that their cards do not know of: {strays:,}.", remedy)
    ahead = select(func.count(), func.max(cards.c.last_day))
    ((count, last),) = database.rows(ahead.where(cards.c.last_day > collection.day() + TRAVEL_DAYS))
    if count:
        yield Finding(
            f"Cards rated in the future, as late as {date.fromordinal(last)}: {count:,}.",
            f"If today is not {collection.date()}, set the clock. If it is, run studykit doctor --mend.",
        )


def _dormant(collection: "Collection") -> Iterator[Finding]:
    lost = (cards.c.topic.is_(None), cards.c.reps > 0, items.c.id == cards.c.item)
    ((count, name),) = collection.database.rows(select(func.count(), func.min(items.c.name)).where(*lost))
    if count:
        yield Finding(
            f"Cards with a history but no deck file, such as {name}: {count:,}.",
            "Put the file back, or give an item that id, and its schedule returns.",
            fault=False,
        )


def _backups(collection: "Collection") -> Iterator[Finding]:
    home = collection.home
    listed = backups.listed(home)
    for path in takewhile(lambda path: not backups.is_whole(path), listed):
        yield Finding(f"{path} is not a whole backup.", "Run studykit backup to make a new one.", fault=False)
    if not listed and collection.database.scalar(select(exists(reviews))):
        yield Finding("There is no backup yet.", "Run studykit backup.", fault=False)
    for place in sorted((home / "damaged").glob("*")):
        remedy = "Once you have restored a backup, you may delete it."
        yield Finding(f"A damaged database was set aside in {place}.", remedy, fault=False)
