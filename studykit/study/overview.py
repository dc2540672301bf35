"""What is waiting, and how the learner is getting on."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from studykit.store import sql
from studykit.study.course import CourseTopic
from studykit.study.log import Totals
from studykit.study.queue import DayQueue

if TYPE_CHECKING:
    from studykit.study.collection import Collection

# A card counts as mastered once it would be remembered for this many days.
MASTERY_DAYS = 21

# Guesses in seconds, which the learner's own times soon outweigh.
_CARD, _PROBLEM, _LESSON = 15, 150, 120
_GUESS_WEIGHT = 5


class Pace(NamedTuple):
    """The seconds that each takes."""

    card: float
    problem: float
    lesson: float


class Today(NamedTuple):
    due: int
    new: int
    minutes: int
    done: int  # Reviews so far.
    next_due: date | None  # The first later day with anything due.


@dataclass(frozen=True)
class Standing:
    """Of a topic or a deck."""

    id: str  # As a selector.
    title: str
    active: bool
    cards: int
    seen: int
    due: int
    unseen: int  # New cards that could be studied now.
    new: int  # Those of them that today's limit has room for.
    mastery: float  # 0 to 1.


@dataclass(frozen=True)
class TopicStanding(Standing):
    topic: CourseTopic
    ready: bool  # Whether every prerequisite has been begun.


@dataclass(frozen=True)
class DeckStanding(Standing):
    description: str
    topics: tuple[TopicStanding, ...]


class FrequentSlip(NamedTuple):
    card: int  # `Collection.drill([card] * 3)` practises it.
    id: str
    message: str  # Markdown.
    times: int


@dataclass(frozen=True)
class Statistics:
    cards: int  # Live ones, suspended or not.
    reviews: int  # Ever, without practice and what was undone.
    practice: int
    decks: list[DeckStanding]
    calendar: dict[date, Totals]  # The days of the period on which anything was done.
    streak: int
    forecast: list[int]  # Cards due on each day from today, which includes the overdue.
    retention: float | None  # The share recalled, of the period's reviews after a gap of a day or more.
    target_retention: float
    slips: list[FrequentSlip]


def pace(collection: "Collection") -> Pace:
    """Over the last month."""
    database, day = collection.database, collection.day()
    ((count, spent, problems, problems_spent),) = database.run(sql.PACE, day - 30, day)
    card = ((spent - problems_spent) / 1000 + _CARD * _GUESS_WEIGHT) / (count - problems + _GUESS_WEIGHT)
    problem = (problems_spent / 1000 + _PROBLEM * _GUESS_WEIGHT) / (problems + _GUESS_WEIGHT)
    return Pace(card, problem, _LESSON)


def today(collection: "Collection", queue: DayQueue) -> Today:
    database, day, counts = collection.database, collection.day(), queue.counts
    card, problem, lesson = pace(collection)
    problems_left, topics = queue.due_problems + queue.new_problems(), collection.course.by_number
    lessons = sum(not collection.cards.any_rated(topic) for topic in queue.quotas if topics[topic].lesson)
    seconds = (counts.total - problems_left) * card + problems_left * problem + lessons * lesson
    next_due = database.value(sql.NEXT_DUE, day=day, **queue.scope.parameters)
    if queue.planned and (exam := collection.plan.current) and exam.date.toordinal() > day:
        next_due = day + 1  # A plan has work for every day, whatever the due dates say.
    return Today(
        counts.due + counts.again,
        counts.new,
        math.ceil(seconds / 60),
        collection.log.totals(day).reviews,
        date.fromordinal(next_due) if next_due else None,
    )


def decks(collection: "Collection") -> list[DeckStanding]:
    course, day = collection.course, collection.day()
    room = max(0, collection.settings.new_limit - collection.log.totals(day).new)
    tallies = _tallies(collection, day)
    by_deck: dict[str, list[TopicStanding]] = {topic.deck: [] for topic in course.topics.values()}
    begun = {key: tallies.get(topic.number, (0, 1))[1] > 0 for key, topic in course.topics.items()}
    for topic in course.topics.values():
        count, seen, strength, due, unseen = tallies.get(topic.number, (0, 0, 0.0, 0, 0))
        mastery, ready = strength / MASTERY_DAYS / max(count, 1), all(begun.get(n, True) for n in topic.needs)
        figures = (count, seen, due, unseen, min(unseen, room), mastery)
        by_deck[topic.deck].append(
            TopicStanding(topic.key, topic.title, topic.active, *figures, topic, ready)
        )
    standings = []
    for deck in course.deck_order():
        topics = by_deck.get(deck, [])
        count, seen, due, unseen = (
            sum(getattr(topic, name) for topic in topics) for name in ("cards", "seen", "due", "unseen")
        )
        mastery = sum(topic.mastery * topic.cards for topic in topics) / max(count, 1)
        about, active = course.decks[deck], any(topic.active for topic in topics)
        figures = (count, seen, due, unseen, min(unseen, room), mastery)
        standings.append(DeckStanding(deck, about.title, active, *figures, about.description, tuple(topics)))
    return standings


def _tallies(collection: "Collection", day: int) -> dict[int, tuple[int, int, float, int, int]]:
    """Cards, those seen, their summed strength, those due and those new, by topic."""
    rows = collection.database.run(sql.TALLIES, day=day, mastery=MASTERY_DAYS)
    return {row[0]: row[1:] for row in rows}


def statistics(collection: "Collection", period: int, ahead: int) -> Statistics:
    day = collection.day()
    every = {row[0]: Totals(*row[1:]) for row in collection.database.run(sql.DAYS)}
    worked = {when: totals for when, totals in every.items() if totals.reviews or totals.practice}
    calendar = {date.fromordinal(when): worked[when] for when in worked if day - period < when <= day}
    tested = sum(totals.tested for totals in calendar.values())
    streak, last = 0, day - (day not in worked)
    while last - streak in worked:
        streak += 1
    standings = decks(collection)
    return Statistics(
        cards=sum(deck.cards for deck in standings),
        reviews=sum(totals.reviews + totals.rescheduled for totals in every.values()),
        practice=sum(totals.practice for totals in every.values()),
        decks=standings,
        calendar=calendar,
        streak=streak,
        forecast=_forecast(collection, day, ahead),
        retention=sum(totals.recalled for totals in calendar.values()) / tested if tested else None,
        target_retention=collection.settings.retention,
        slips=[FrequentSlip(*row) for row in collection.database.run(sql.FREQUENT_SLIPS, day - period)],
    )


def _forecast(collection: "Collection", day: int, ahead: int) -> list[int]:
    course = collection.course
    statement = (
        sql.FORECAST if all(topic.active for topic in course.topics.values()) else sql.FORECAST_IN_SCOPE
    )
    counts: Counter[int] = Counter()
    for due, count in collection.database.run(statement, day=day + ahead, **course.active().parameters):
        counts[max(0, due - day)] += count
    return [counts[offset] for offset in range(ahead)]
