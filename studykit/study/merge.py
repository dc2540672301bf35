"""Add another program's history to the log, and rebuild the schedules that it bears on.

This runs before the deck files are compiled. Cards that are not there yet are left to the compiler to add.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cache, partial
from itertools import count
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import bindparam, func, insert, null, select, text, update

from studykit.errors import StudykitError
from studykit.store.compiler import Arrivals
from studykit.store.database import Prepared, among
from studykit.store.sql import ADD_TO_DAY
from studykit.store.tables import CARD_STATE, cards, items, reviews, stands
from studykit.study.days import study_day
from studykit.study.intake import History
from studykit.study.log import LONGEST, Totals
from studykit.study.memory import Memory
from studykit.study.replay import Integers, gaps, replay

if TYPE_CHECKING:
    from studykit.study.collection import Collection

_SET_CARD = Prepared(update(cards).where(cards.c.id == bindparam("card")), *CARD_STATE)
_ADD_NAME = Prepared(
    insert(items)
    .prefix_with("OR IGNORE")
    .values(name=bindparam("name"), line=text("0"), tags=text("'[]'"), source=text("''"))
)
_MOVE_CARD = Prepared(
    update(cards)
    .where(cards.c.id == bindparam("card"))
    .values(
        item=select(items.c.id).where(items.c.name == bindparam("name")).scalar_subquery(),
        cloze=bindparam("number"),
        topic=null(),
    )
)
_ADD_REVIEW = Prepared(insert(reviews), "card", "number", "time", "day", "rating", "milliseconds")

_QUARTER_HOUR = 900_000  # Every zone's offset is a multiple of this.
_LATEST = 32_000_000_000_000  # About the year 2984, which every platform can convert.
_BATCH = 100_000  # Reviews at a time, which bounds the memory.
_NO_REVIEWS = np.empty((0, 3), np.int64)

_Key = tuple[str, int]  # An item's id, and a cloze.


@dataclass(slots=True)
class _Target:
    history: History
    card: int
    version: int = 0
    suspended: bool = False
    memory: Memory | None = None  # None if the card is not in the collection yet.


def _target(history: History, card: int, version: int, suspended: bool, *memory: Any) -> _Target:
    return _Target(history, card, version, suspended, Memory(*memory))


def _note(item_id: str) -> str:
    return item_id.rpartition("/")[2].partition("-")[0]


def _day_of_quarter(zone: tzinfo | None, day_start: int, quarter: int) -> int:
    return study_day(datetime.fromtimestamp(900 * quarter, zone), day_start)


class HistoryMerge:
    def __init__(self, collection: "Collection", histories: Iterable[History]) -> None:
        self._collection = collection
        self._database = collection.database
        self._arrivals: Arrivals = {}
        self._moved: list[_Target] = []
        self._day_of = cache(
            partial(_day_of_quarter, collection.clock().tzinfo, collection.settings.day_start)
        )
        self._targets = self._locate(histories)
        self._drop_known_reviews()
        self.count = sum([len(target.history.reviews) for target in self._targets])

    def write(self) -> Arrivals:
        """Call within the transaction in which this was made, and compile with the result in it too."""
        self._move_cards()
        size = start = 0
        for end, target in enumerate(self._targets, 1):
            size += 1 + len(target.history.reviews)
            if size >= _BATCH or end == len(self._targets):
                self._write(self._targets[start:end])
                size, start = 0, end
        return self._arrivals

    def _locate(self, histories: Iterable[History]) -> list[_Target]:
        """In the order of the cards' numbers."""
        database = self._database
        telling = {
            (h.item_id, h.cloze or 1): h
            for h in histories
            if h.due is not None or len(h.reviews) or h.suspended
        }
        last, present = database.scalar(select(func.max(cards.c.id))) or 0, []
        if last:
            near = self._maybe_here(telling, last)
            for name, cloze, *card in self._cards(items.c.name.in_(among({name for name, _ in near}))):
                if history := telling.pop((name, cloze), None):
                    present.append(_target(history, *card))
            self._moved = self._under_other_ids(telling, near, {target.card for target in present})
        present = sorted(present + self._moved, key=attrgetter("card"))
        return [*present, *map(_Target, telling.values(), count(last + 1))]

    def _maybe_here(self, telling: dict[_Key, History], held: int) -> list[_Key]:
        """Listing the notes of a small collection is quicker than looking up each card of a large import."""
        if 2 * held > len(telling):
            return list(telling)
        notes = {_note(name) for (name,) in self._database.rows(select(items.c.name))}
        return [key for key in telling if _note(key[0]) in notes]

    def _cards(self, condition: Any) -> Sequence[Any]:
        state = cards.c[("id", "version", "suspended", *Memory._fields)]
        query = select(items.c.name, cards.c.cloze, *state).join(cards, cards.c.item == items.c.id)
        return self._database.rows(query.where(condition))

    def _under_other_ids(
        self, telling: dict[_Key, History], near: list[_Key], taken: set[int]
    ) -> list[_Target]:
        """Take from `telling` the cards that are here already, as their note and first review show.

        A deck may be deleted and imported under another name. And a note's second card is cloze 2 of `id` or
        the item `id-2`, which changes with the note's type, or when that cloze is emptied.
        """
        logs = ((key, telling[key].reviews) for key in near if key in telling)
        firsts = {(_note(key[0]), int(log[0][0])): key for key, log in logs if len(log)}
        notes = {note for note, _ in firsts}
        kin = {f"{name}-{cloze}" for name, cloze in firsts.values()}
        kin |= {name.rpartition("-")[0] for name, _ in firsts.values()}
        found = self._cards((cards.c.version > 0) & (cards.c.topic.is_(None) | items.c.name.in_(among(kin))))
        rows = {row.id: row for row in found if row.id not in taken and _note(row.name) in notes}
        moved = []
        for card, time in self._database.rows(
            select(*reviews.c["card", "time"]).where(reviews.c.card.in_(among(rows)))
        ):
            if card in rows and (key := firsts.pop((_note(rows[card].name), time), None)):
                moved.append(_target(telling.pop(key), *rows.pop(card)[2:]))
        return moved

    def _move_cards(self) -> None:
        """They sleep until the compiler meets their new ids."""
        names = [(target.history.item_id,) for target in self._moved]
        self._database.run_many(_ADD_NAME, names)
        places = [(t.history.item_id, t.history.cloze or 1, t.card) for t in self._moved]
        self._database.run_many(_MOVE_CARD, places)

    def _drop_known_reviews(self) -> None:
        used = {target.card: target for target in self._targets if target.version}
        query = select(reviews.c.card, func.group_concat(reviews.c.time)).group_by(reviews.c.card)
        for card, times in self._database.rows(query.where(reviews.c.card.in_(among(used)))):
            known, history = set(map(int, times.split(","))), used[card].history
            used[card].history = history._replace(reviews=[r for r in history.reviews if r[0] not in known])
        # With no news of a card, what the learner has done to it here stands.
        self._targets = [
            target
            for target in self._targets
            if target.memory is None
            or len(target.history.reviews)
            or (not target.version and target.history.due is not None)
        ]

    def _write(self, targets: list[_Target]) -> None:
        logs = [target.history.reviews for target in targets]
        counts = np.array(list(map(len, logs)))
        time, grade, spent = np.concatenate([_NO_REVIEWS, *filter(len, logs)]).astype(np.int64, copy=False).T
        if ((grade < 0) | (grade > 4)).any():
            raise StudykitError("The review log has a rating that is not from 1 to 4. Nothing was imported.")
        card = np.repeat([target.card for target in targets], counts)
        first_numbers = np.array([target.version for target in targets]) + 1 - (counts.cumsum() - counts)
        number = np.repeat(first_numbers, counts) + np.arange(len(card))
        day, spent = self._days(time), np.clip(spent, 0, LONGEST["card"])
        earlier = self._standing([target.card for target in targets if target.version])
        added = np.column_stack((card, number, time, day, grade, spent))
        self._database.insert_many(_ADD_REVIEW, added.ravel().data)

        log = np.concatenate((earlier, added))
        order = np.lexsort((log[:, 2], log[:, 3], log[:, 0]))
        order = order[log[order, 4] > 0]
        log, is_new = log[order], order >= len(earlier)
        gap = gaps(log[:, 0], log[:, 3])
        self._add_totals(log[is_new], gap[is_new], day[grade == 0])
        self._write_cards(targets, self._memories(log, gap, is_new))

    def _standing(self, numbers: list[int]) -> Integers:
        if not numbers:
            return np.empty((0, 6), np.int64)
        query = select(*list(reviews.c)[:6]).where(reviews.c.card.in_(among(numbers)), ~reviews.c.practice)
        return np.array(list(map(tuple, self._database.rows(query.where(stands)))), np.int64).reshape(-1, 6)

    def _days(self, time: Integers) -> Integers:
        quarters, where = np.unique(np.clip(time, 10**9, _LATEST) // _QUARTER_HOUR, return_inverse=True)
        return np.array(list(map(self._day_of, quarters.tolist())), np.int64)[where]

    def _add_totals(self, rated: Integers, gap: Integers, rescheduled: Integers) -> None:
        day, grade, spent = rated[:, 3:].T
        days, where = np.unique(day, return_inverse=True)
        weights = (np.ones(len(day)), gap > 0, (gap > 0) & (grade > 1), spent)
        sums = [np.bincount(where, weight).astype(np.int64).tolist() for weight in weights]
        rows = [
            (when, *Totals(reviews=number, tested=tested, recalled=recalled, milliseconds=milliseconds))
            for when, number, tested, recalled, milliseconds in zip(days.tolist(), *sums, strict=True)
        ]
        days, counts = np.unique(rescheduled, return_counts=True)
        rows += [(d, *Totals(rescheduled=n)) for d, n in zip(days.tolist(), counts.tolist(), strict=True)]
        self._database.run_many(ADD_TO_DAY, rows)

    def _memories(self, log: Integers, gap: Integers, is_new: Any) -> dict[int, tuple[Any, ...]]:
        """By card: whether its last review is imported, its last miss, and its memory but for `due`."""
        if not len(log):
            return {}
        card, day, grade = log[:, 0], log[:, 3], log[:, 4]
        stability, difficulty = replay(self._collection.settings.parameters, gap, grade)
        starts = np.flatnonzero(gap < 0)
        ends = np.append(starts[1:], len(log)) - 1
        lapses = np.add.reduceat(((grade == 1) & (gap > 0)).astype(np.int64), starts)
        missed = np.maximum.reduceat(np.where(grade == 1, day, 0), starts)
        state = (day[ends], stability[ends], difficulty[ends], ends - starts + 1, lapses)
        states = zip(*(column.tolist() for column in state), strict=True)
        found = zip(is_new[ends].tolist(), missed.tolist(), states, strict=True)
        return dict(zip(card[ends].tolist(), found, strict=True))

    def _write_cards(self, targets: list[_Target], memories: dict[int, tuple[Any, ...]]) -> None:
        scheduler, today = self._collection.scheduler, self._collection.day()
        dues = self._days(np.array([(target.history.due or 0) * 1000 for target in targets], np.int64))
        changed = []
        for target, given in zip(targets, dues.tolist(), strict=True):
            history = target.history
            due = None if history.due is None else given
            theirs, missed, state = memories.get(target.card, (True, 0, ()))
            suspended = history.suspended if theirs else target.suspended
            if not theirs and target.memory:
                due = target.memory.due
            elif history.reset or not (state or due):
                due, state = None, Memory()[1:]
            elif state:
                due = state[0] + scheduler.interval(state[1]) if due is None else max(due, state[0])
            else:
                # At the usual retention of 90%, an interval is the stability.
                interval = min(max(1, history.interval_days), 36500)
                state = Memory(due, min(given - interval, today), float(interval), 5.0, 1)[1:]
            version = target.version + (len(history.reviews) or due is not None)
            # SQLite's driver binds an int much faster than a bool.
            if target.memory is None:
                row = (target.card, int(suspended), version, due, *state, missed or None)
                self._arrivals[history.item_id, history.cloze or 1] = row
            else:
                changed.append((suspended, version, due, *state, missed or None, target.card))
        self._database.run_many(_SET_CARD, changed)
