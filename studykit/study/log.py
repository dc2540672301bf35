"""The review log. A review is only ever appended, and an undo is a further entry that withdraws it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from studykit.bulk import make
from studykit.errors import StaleError
from studykit.store import sql
from studykit.store.database import Database
from studykit.study.attempt import Answered, Attempt
from studykit.study.memory import RATINGS, Memory, Rating
from studykit.study.question import Question
from studykit.study.variants import digest

# A question left open over lunch should not spoil the estimates of time.
LONGEST = {"card": 120_000, "problem": 1_800_000}


class Totals(NamedTuple):
    """A day's row, or what one review adds to it."""

    reviews: int = 0
    practice: int = 0
    rescheduled: int = 0
    new: int = 0
    tested: int = 0
    recalled: int = 0
    milliseconds: int = 0
    problems: int = 0
    problem_milliseconds: int = 0


class Receipt(NamedTuple):
    """What it takes to withdraw a review."""

    question: Question
    day: int
    totals: Totals
    marks: tuple[int | None, int | None] | None  # What `missed` and `numbers` were, if they changed.


class Typed(NamedTuple):
    answer: str
    typed: str | None  # None where the learner asked to be shown.
    status: str


@dataclass(frozen=True)
class Review:
    time: int  # Milliseconds since 1970, UTC.
    day: date
    rating: Rating | None  # None where another program rescheduled the card.
    milliseconds: int
    practice: bool
    seed: int | None
    typed: tuple[Typed, ...]
    undone: bool


def _typed(answer: Answered) -> Typed:
    return Typed(answer.key.name, answer.typed, answer.verdict.status)


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(
        self, question: Question, grade: int, after: Memory, now: int, day: int, attempt: Attempt | None
    ) -> Receipt:
        """Call within a transaction."""
        run, card, number = self._database.run, question.card, question.version + 1
        kind, before = question.item.kind, question.memory
        spent = min(max(0, now - question.asked), LONGEST[kind])
        # As 0 and 1, since the driver looks for an adapter each time it is given a bool.
        problem, practice = +(kind == "problem"), +(question.reason == "practice")
        tested = +(not practice and before.last_day is not None and before.last_day < day)
        new = +(not practice and before.due is None)
        recalled = tested * (grade > 1)
        totals = make(
            Totals, (1 - practice, practice, 0, new, tested, recalled, spent, problem, problem * spent)
        )
        self._schedule(question, after, question.version)
        marks = None
        if grade == 1 or problem:
            missed, numbers = marks = run(sql.MARKS, card)[0]
            run(
                sql.SET_MARKS,
                day if grade == 1 else missed,
                digest(question.variant) if problem else numbers,
                card,
            )
        answers = attempt.answers if attempt else ()
        typed = json.dumps([_typed(answer)._asdict() for answer in answers]) if answers else None
        run(sql.ADD_REVIEW, card, number, now, day, grade, spent, practice, question.seed, typed)
        for answer in answers:
            if slip := answer.slip:
                # A message may quote the variant's numbers, so a slip goes by its place in the item.
                run(sql.ADD_SLIP, card, number, str(slip.line - question.item.line), slip.message)
        run(sql.ADD_TO_DAY, day, *totals)
        return make(Receipt, (question, day, totals, marks))

    def withdraw(self, receipt: Receipt, version: int, now: int) -> None:
        """Call within a transaction. `version` is the one that the card should have by now."""
        question, run = receipt.question, self._database.run
        self._schedule(question, question.memory, version)
        if receipt.marks:
            run(sql.SET_MARKS, *receipt.marks, question.card)
        run(sql.ADD_UNDO, question.card, question.version + 1, now)
        run(sql.ADD_TO_DAY, receipt.day, *(-amount for amount in receipt.totals))

    def totals(self, day: int) -> Totals:
        rows = self._database.run(sql.DAY, day)
        return Totals(*rows[0][1:]) if rows else Totals()

    def history(self, card: int) -> list[Review]:
        """Oldest first, with practice and what was undone."""
        return [
            Review(
                time,
                date.fromordinal(day),
                RATINGS[rating - 1] if rating else None,
                spent,
                bool(practice),
                seed,
                tuple(Typed(**entry) for entry in json.loads(typed or "[]")),
                bool(undone),
            )
            for time, day, rating, spent, practice, seed, typed, undone in self._database.run(
                sql.HISTORY, card
            )
        ]

    def __iter__(self) -> Iterator[tuple[int, int, int, int, int]]:
        """(card, time, day, rating, milliseconds) of each review that stands, card by card, in order."""
        return self._database.stream(sql.RATINGS)

    def _schedule(self, question: Question, memory: Memory, version: int) -> None:
        before = self._database.driver.total_changes
        self._database.run(sql.SCHEDULE, version + 1, *memory, question.card, version)
        if self._database.driver.total_changes == before:
            raise StaleError(f"{question.id} has been rated since it was shown, so nothing was changed.")
