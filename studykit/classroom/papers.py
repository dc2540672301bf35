"""Each student's questions: drawing them, taking answers, and keeping their marks."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, select, update

from studykit.classroom.lanes import Lanes
from studykit.classroom.mastery import Hold, hold
from studykit.classroom.offering import Assignment
from studykit.classroom.records import Records, extensions, questions, regrades, tries
from studykit.classroom.sheet import Sheet, Try, Wanted, draw, mark_record, read_mark, read_rulings
from studykit.errors import StudykitError
from studykit.problems.sets import derived_seed, shuffled
from studykit.quiz.choices import Rulings
from studykit.quiz.manifest import question_record, read_question
from studykit.quiz.plan import Version
from studykit.quiz.roster import Student

_WHOSE = ("assignment", "person", "number")
_of_question, _of_tries = ([t.c[n] == bindparam(f"its_{n}") for n in _WHOSE] for t in (questions, tries))
_SUMMARY = select(*(c for c in questions.c if c.name not in ("given", "marks", "folder", "intro", "record")))
_OWN = _SUMMARY.where(*_of_question[:2]).order_by(questions.c.number)
_QUESTION, _CHANGE = select(questions).where(*_of_question), update(questions).where(*_of_question)
_TRIES = select(tries).where(*_of_tries).order_by(tries.c.id)
_NEW_TRY = insert(tries)


class Work(NamedTuple):
    """One student's question. `row` is as the table `questions` has it."""

    row: Any
    sheet: Sheet

    @property
    def folder(self) -> Path:
        return Path(self.row.folder)


class Regrade(NamedTuple):
    number: int
    choices: str
    rulings: Rulings
    corrected: Sequence[str]  # The ids of the problems whose keys are taken from today's decks.


class Papers:
    """`on_mark` are called with an assignment and a person whenever that mark may have changed."""

    def __init__(self, records: Records, lanes: Lanes, clock: Callable[[], float]) -> None:
        self.records, self.lanes, self.clock = records, lanes, clock
        self.on_mark: list[Callable[[Assignment, str], None]] = []
        self.locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._extensions = {(r.assignment, r.person): r.due for r in records.rows(select(extensions))}
        self.regrades = defaultdict[str, Regrade](lambda: Regrade(0, "", {}, ())) | {
            row.assignment: Regrade(row.number, row.choices, read_rulings(row.rulings), row.corrected)
            for row in records.rows(select(regrades).order_by(regrades.c.number))
        }

    # Times

    def has_opened(self, assignment: Assignment) -> bool:
        return assignment.opens is None or self.clock() >= assignment.opens.timestamp()

    def due(self, assignment: Assignment, person: str) -> datetime:
        """An extension never brings it forward."""
        granted = datetime.fromtimestamp(
            self._extensions.get((assignment.id, person), 0), assignment.due.tzinfo
        )
        times = assignment.due, assignment.extensions.get(person, assignment.due), granted
        return max(times, key=datetime.timestamp)

    def is_open(self, assignment: Assignment, person: str) -> bool:
        return self.has_opened(assignment) and self.clock() <= self.due(assignment, person).timestamp()

    def solutions(self, assignment: Assignment, person: str) -> datetime | None:
        due = self.due(assignment, person)
        return assignment.solutions and max(assignment.solutions, due, key=datetime.timestamp)

    def shows_solution(self, assignment: Assignment, row: Any) -> bool:
        when = self.solutions(assignment, row.person)
        is_practice = row.name in assignment.public and bool(assignment.topics and row.finished)
        return is_practice or (when is not None and self.clock() > when.timestamp())

    def extend(self, assignment: Assignment, person: str, due: datetime | None) -> None:
        row = {"assignment": assignment.id, "person": person, "due": due.timestamp() if due else 0}
        self.records.write(insert(extensions).prefix_with("OR REPLACE"), row)
        self._extensions[assignment.id, person] = due.timestamp() if due else 0

    def day(self, assignment: Assignment, time: float | None = None) -> date:
        return datetime.fromtimestamp(time or self.clock(), assignment.due.tzinfo).date()

    # Drawing

    def rows(self, assignment: Assignment, person: str | None = None) -> Sequence[Any]:
        """Without the questions themselves. With no person, the whole class's."""
        if person is None:
            return self.records.read_aside(_SUMMARY.where(questions.c.assignment == assignment.id))
        return self.records.rows(_OWN, _key(assignment, person))

    def holds(self, assignment: Assignment, rows: Sequence[Any]) -> dict[str, Hold]:
        solved = [row for row in rows if row.finished and 0 < row.possible <= row.earned + 1e-9]
        return {
            key: hold(
                (self.day(assignment, r.finished) for r in solved if r.topic == key), assignment.spacing
            )
            for key in assignment.topics
        }

    def prepare(self, assignment: Assignment, person: str, topic: str | None = None) -> None:
        """Draw what they will need next, unless it is there. What they have seen stays as it is."""
        with self.locks[person]:
            rows = self.rows(assignment, person)
            stale = [row.number for row in rows if not row.seen and row.edition != assignment.edition]
            wanted = list(self._wanted(assignment, person, [r for r in rows if r.number not in stale], topic))
            if not (wanted or stale):
                return
            drawn = self.lanes.engine(partial(draw, wanted))
            with self.records.together():
                unwanted = delete(questions).where(*_of_question[:2], questions.c.number.in_(stale))
                self.records.write(unwanted, _key(assignment, person))
                for asked, (entry, question) in zip(wanted, drawn, strict=True):
                    item, regrade = entry.item, self.regrades[assignment.id]
                    sheet = Sheet(question, regrade.rulings, assignment.tries, bool(assignment.topics))
                    row = dict(zip(_WHOSE, (assignment.id, person, asked.number), strict=True)) | _totals(
                        sheet
                    )
                    row |= {"name": entry.name, "topic": f"{item.deck}:{item.topic}", "intro": asked.intro}
                    row |= {"edition": assignment.edition, "regrade": regrade.number, "given": {}}
                    row |= {"folder": str(item.file.parent), "record": question_record(question)}
                    self.records.write(insert(questions), row)

    def _wanted(
        self, made: Assignment, person: str, rows: Sequence[Any], topic: str | None
    ) -> Iterator[Wanted]:
        version, number = Version(student=Student(person, "")), max((row.number for row in rows), default=0)
        for section, entries in made.plan.sections(version) if made.plan and not rows else ():
            intro = "\n\n".join(
                filter(None, (section.title and f"**{section.title}**", section.instructions))
            )
            for entry in entries:
                number += 1
                yield Wanted(number, [entry], version.seed_of(entry, made.seed), section.shuffle, intro)
        for key, standing in self.holds(made, rows).items():
            own = [row for row in rows if row.topic == key]
            if topic in (None, key) and not standing.holds and all(row.finished for row in own):
                number += 1
                order = shuffled(
                    made.topics[key].entries, lambda entry: entry.name, made.seed, person, number
                )
                order.sort(key=lambda entry: sum(row.name == entry.name for row in own))
                yield Wanted(number, order, derived_seed(made.seed, person, number))

    def open(self, assignment: Assignment, person: str) -> Sequence[Any]:
        """The student's questions, which are theirs for good from now on."""
        rows = self.rows(assignment, person)
        if assignment.plan and not (rows and rows[0].seen):
            with self.locks[person]:
                self.prepare(assignment, person)
                seen = update(questions).where(*_of_question[:2]).values(seen=self.clock())
                self.records.write(seen, _key(assignment, person))
                rows = self.rows(assignment, person)
        return [row for row in rows if row.seen]

    def next_of(self, assignment: Assignment, person: str, topic: str) -> int | None:
        """The number of the question to work on in a topic of mastery homework, if one would count today."""
        with self.locks[person]:
            standing = self.holds(assignment, self.rows(assignment, person)).get(topic)
            if not (
                standing and standing.is_ready(self.day(assignment)) and self.is_open(assignment, person)
            ):
                return None
            self.prepare(assignment, person, topic)
            row = next(
                row for row in self.rows(assignment, person) if row.topic == topic and not row.finished
            )
            self.records.write(
                _CHANGE, _key(assignment, person, row.number) | {"seen": row.seen or self.clock()}
            )
            return int(row.number)

    # Working

    def work(self, assignment: Assignment, person: str, number: int) -> Work | None:
        key = _key(assignment, person, number)
        if not (0 < number < 10**9 and (rows := self.records.rows(_QUESTION, key))):
            return None
        done = tuple(Try(row.time, read_mark(row.mark)) for row in self.records.rows(_TRIES, key))
        settings = self.regrades[assignment.id].rulings, assignment.tries, bool(assignment.topics)
        return Work(rows[0], Sheet(read_question(rows[0].record), *settings, done, rows[0].given))

    def can_answer(self, assignment: Assignment, work: Work) -> bool:
        over = assignment.topics and work.row.finished
        return bool(work.row.seen) and not over and self.is_open(assignment, work.row.person)

    def answer(self, assignment: Assignment, person: str, number: int, label: str, typed: str) -> str:
        """Returns why it was not taken as a try, or "" once it is on disk. It is timed as it arrives."""
        with self.locks[person]:
            now, work = self.clock(), self.work(assignment, person, number)
            if not (work and self.can_answer(assignment, work)):
                raise StudykitError("This is closed, so that answer does not count.")
            sheet = work.sheet
            if not any(mark.label == label and sheet.tries_left(mark) for mark in sheet.marks()):
                raise StudykitError("That answer has no tries left.")
            if any(
                each.mark.typed == typed for each in sheet.tries_at(label)[-1:] if each is sheet.tries[-1]
            ):
                return "You have just given that answer."
            mark = self.lanes.typed(person, partial(sheet.try_out, label, typed))
            if isinstance(mark, str):
                return mark
            with self.records.together():
                whose = dict(zip(_WHOSE, (assignment.id, person, number), strict=True))
                self.records.write(_NEW_TRY, whose | {"time": now, "mark": mark_record(mark)})
                self.keep(assignment, work, replace(sheet, tries=(*sheet.tries, Try(now, mark))))
        return ""

    def give_up(self, assignment: Assignment, person: str, number: int) -> None:
        with self.locks[person]:
            if (work := self.work(assignment, person, number)) and self.can_answer(assignment, work):
                self.keep(assignment, work, work.sheet, finished=self.clock())

    def give_points(
        self, assignment: Assignment, person: str, number: int, label: str, points: str, comment: str
    ) -> None:
        """With no points, the marker's stand."""
        with self.locks[person]:
            work = self.work(assignment, person, number)
            if not (work and work.row.seen and label in [mark.label for mark in work.sheet.marks()]):
                raise StudykitError("There is no such answer.")
            sheet = replace(work.sheet, given={**work.sheet.given, label: (points.strip(), comment.strip())})
            alone = replace(sheet, rulings={}).marks()
            if points.strip() and not any(m.label == label and m.status == "by hand" for m in alone):
                raise StudykitError(f"The points must be from 0 to {round(sheet.slot(label).points, 2):g}.")
            self.keep(assignment, work, sheet, given=sheet.given)

    def keep(self, assignment: Assignment, work: Work, sheet: Sheet, **changes: Any) -> None:
        """Save the marks of the sheet that `work` has become. Hold the person's lock."""
        row, is_over = work.row, not any(map(sheet.tries_left, sheet.marks()))
        finished = row.finished or (sheet.tries[-1].time if sheet.tries else row.seen)
        if not (is_over or (assignment.topics and row.finished)):  # A regrade can reopen a quiz's question.
            finished = None
        values = _key(assignment, row.person, row.number) | _totals(sheet) | {"finished": finished} | changes
        self.records.write(_CHANGE, values)
        for listener in self.on_mark:
            listener(assignment, row.person)

    def keep_tries(self, assignment: Assignment, work: Work, sheet: Sheet) -> None:
        saved = self.records.rows(_TRIES, _key(assignment, work.row.person, work.row.number))
        for row, (_, mark) in zip(saved, sheet.tries, strict=True):
            self.records.write(update(tries).where(tries.c.id == row.id).values(mark=mark_record(mark)))


def _key(assignment: Assignment, *rest: object) -> dict[str, Any]:
    return {f"its_{name}": value for name, value in zip(_WHOSE, (assignment.id, *rest), strict=False)}


def _totals(sheet: Sheet) -> dict[str, Any]:
    marks = sheet.marks()
    return {
        "marks": list(map(mark_record, marks)),
        "earned": sum(mark.earned or 0 for mark in marks),
        "possible": sum(mark.points for mark in marks),
        "waiting": sum(mark.earned is None for mark in marks),
    }
