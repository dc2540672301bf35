"""The learner's exam plan, and how it sets each day's queue."""

from datetime import date
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from studykit.bulk import collector_paused
from studykit.errors import StudykitError
from studykit.store import sql
from studykit.store.database import array
from studykit.study.course import Scope
from studykit.study.dates import read_date, spoken
from studykit.study.forecast import MOST_MINUTES, Forecast, Outlook
from studykit.study.forgetting import Forgetting
from studykit.study.planner import Load, choose
from studykit.study.queue import Steer, interleaved
from studykit.study.settings import check_whole

if TYPE_CHECKING:
    from studykit.study.collection import Collection

MOST_DAYS = 366


class Exam(NamedTuple):
    date: date
    minutes: int  # A day.
    selectors: tuple[str, ...] = ()  # None means every active topic.


class ExamPlan:
    """Up to and including the exam's date, `Collection.study()` with no selector follows the plan."""

    def __init__(self, collection: "Collection") -> None:
        self._collection = collection

    @property
    def exam(self) -> Exam | None:
        """It stays after its date, without effect, until it is cleared or replaced."""
        if (saved := self._collection.state.get("plan")) is None:
            return None
        return Exam(date.fromisoformat(saved["date"]), saved["minutes"], tuple(saved["selectors"]))

    @property
    def current(self) -> Exam | None:
        """The exam, unless it has passed or its cards have all gone."""
        exam = self.exam
        return (
            exam
            if exam and exam.date >= self._collection.date() and self._has_cards(self.scope(exam))
            else None
        )

    def set(self, when: date | str, *selectors: str, minutes: int = 30) -> Exam:
        collection = self._collection
        exam = Exam(self.check_date(when), minutes, tuple(collection.resolve(selectors)))
        check_whole("The number of minutes a day", minutes, 1, MOST_MINUTES)
        if not self._has_cards(self.scope(exam)):
            raise StudykitError("Those topics have no cards to plan for.")
        with collection.database.writing:
            collection.state.set("plan", exam._asdict() | {"date": exam.date.isoformat()})
            self.replan()
        return exam

    def check_date(self, when: date | str) -> date:
        today = self._collection.date()
        day = read_date(when, today) if isinstance(when, str) else date.fromordinal(when.toordinal())
        if day < today:
            raise StudykitError(f"{spoken(day)} has passed.")
        if (day - today).days > MOST_DAYS:
            raise StudykitError(f"{spoken(day)} is more than a year away. Study as usual until it is nearer.")
        return day

    def clear(self) -> None:
        self._collection.state.set("plan", None)
        self.replan()

    def replan(self) -> None:
        """Choose the rest of today's cards afresh."""
        self._collection.state.set("plan_day", None)
        self._collection.changes += 1

    def scope(self, exam: Exam) -> Scope:
        course = self._collection.course
        return course.select(exam.selectors) if exam.selectors else course.active()

    def forecast(self) -> Forecast:
        return self.outlook()()

    def outlook(self) -> Outlook:
        """The forecast, still to be worked out."""
        if (exam := self.current) is None:
            raise StudykitError("There is no exam ahead to forecast.")
        settings, day = self._collection.settings, self._collection.day()
        loads, _ = self._loads(exam)
        spent = self._collection.log.totals(day).milliseconds / 1000
        return Outlook(
            loads, settings.parameters, day, self._due(exam), exam.minutes, spent, settings.retention
        )

    def waiting(self) -> int:
        """How many cards of other active topics are due, and are left out while the plan runs."""
        collection, exam = self._collection, self.current
        if exam is None:
            return 0
        active, planned = array(collection.course.active().topics), self.scope(exam).parameters
        return int(
            collection.database.value(sql.DUE_IN_OTHER_TOPICS, day=collection.day(), active=active, **planned)
        )

    def steer(self, *, whole_day: bool) -> Steer:
        """A sitting of chosen decks heeds the placement check, but not the plan."""
        collection, day = self._collection, self._collection.day()
        known = collection.placement.known
        if not whole_day or (exam := self.current) is None:
            return Steer(last=known)
        scope = self.scope(exam)
        # The day's choice is kept, so that it has an end and is the same in every sitting.
        saved = collection.state.get("plan_day")
        if not saved or saved["day"] != day or saved["topics"] != list(scope.topics):
            with collector_paused():
                reviews, new = self._choose(exam)
            saved = {"day": day, "topics": list(scope.topics), "reviews": reviews, "new": new}
            collection.state.set("plan_day", saved)
        forgotten = [card for (card,) in collection.database.run(sql.FORGOTTEN, day=day)]
        early = tuple(dict.fromkeys([*saved["reviews"], *forgotten]))
        return Steer(last=known, early=early, new_limit=saved["new"], review_limit=0, scope=scope)

    def _choose(self, exam: Exam) -> tuple[list[int], int]:
        """Today's reviews, and its limit on new cards."""
        collection, day = self._collection, self._collection.day()
        done, (loads, topic_of) = collection.log.totals(day), self._loads(exam)
        seconds = exam.minutes * 60 - done.milliseconds / 1000
        chosen = choose(loads, Forgetting(collection.settings.parameters), day, self._due(exam), seconds)
        reviews = interleaved([(load.card, topic_of[load.card]) for load in chosen if load.stability], day)
        return [card for card, _ in reviews], done.new + len(chosen) - len(reviews)

    def _due(self, exam: Exam) -> int:
        # The exam's own day gets a last revision, like the day before it.
        return max(exam.date.toordinal(), self._collection.day() + 1)

    def _has_cards(self, scope: Scope) -> bool:
        return bool(self._collection.database.value(sql.ANY_IN_SCOPE, **scope.parameters))

    def _loads(self, exam: Exam) -> tuple[list[Load], dict[int, int]]:
        """In the order in which new cards are met, and each card's topic."""
        from studykit.study import overview

        collection, pace = self._collection, overview.pace(self._collection)
        known = set(collection.placement.known)
        topics = sorted(collection.course.topics.values(), key=lambda topic: topic.key in known)
        by_topic: dict[int, list[Load]] = {topic.number: [] for topic in topics}
        rows = collection.database.run(sql.LOADS, **self.scope(exam).parameters)
        for card, topic, _, problem, *memory in sorted(rows, key=itemgetter(2)):
            seconds = pace.problem if problem else pace.card
            by_topic.get(topic, []).append(Load(card, seconds, *memory) if memory[0] else Load(card, seconds))
        for topic in topics:
            if topic.lesson and (loads := by_topic[topic.number]) and not any(c.stability for c in loads):
                loads[0].reading = pace.lesson
        topic_of = {load.card: topic for topic, loads in by_topic.items() for load in loads}
        return [load for loads in by_topic.values() for load in loads], topic_of
