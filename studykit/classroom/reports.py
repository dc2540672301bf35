"""Marks, and what they say of a class."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sqlalchemy import func, select, true

from studykit.classroom.offering import Assignment, Offering
from studykit.classroom.papers import Papers
from studykit.classroom.records import questions, tries
from studykit.classroom.sheet import read_mark
from studykit.errors import StudykitError
from studykit.exporters.lms.marks import Lms
from studykit.quiz.analysis import ItemSummary, analyse
from studykit.quiz.grading import Result
from studykit.quiz.manifest import FrozenVersion, Manifest, read_question
from studykit.store.connection import Connection

_SAME = [tries.c[name] == questions.c[name] for name in ("assignment", "person", "number")]
_SOON_SECONDS = 2 * 86_400


class Score(NamedTuple):
    earned: float = 0
    possible: float = 0
    waiting: int = 0  # Answers that a person has yet to mark.
    begun: bool = False
    moved: float = 0  # By the latest regrade.
    in_time: bool = True  # Whether the gaps of mastery homework still fit before it is due.

    @property
    def share(self) -> float:
        return self.earned / self.possible if self.possible else 0

    def __str__(self) -> str:
        return f"{round(self.earned, 2):g} of {round(self.possible, 2):g}"


class WeakTopic(NamedTuple):
    title: str
    share: float  # Of the points, at the first try.
    answers: int


def score(papers: Papers, assignment: Assignment, person: str, rows: Sequence[Any] | None = None) -> Score:
    """Mastery homework has a point for each solved problem that counts."""
    rows = papers.rows(assignment, person) if rows is None else rows
    begun, moved = any(row.seen for row in rows), round(sum(row.moved or 0 for row in rows if row.seen), 2)
    if assignment.plan:
        earned, possible = sum(row.earned for row in rows if row.seen), sum(row.possible for row in rows)
        return Score(earned, possible, sum(row.waiting for row in rows), begun, moved)
    holds, today = papers.holds(assignment, rows).values(), papers.day(assignment)
    in_time = all(h.holds or h.earliest_end(today) <= papers.due(assignment, person).date() for h in holds)
    return Score(sum(h.solved for h in holds), sum(h.needed for h in holds), 0, begun, moved, in_time)


def scores(papers: Papers, offering: Offering, assignment: Assignment) -> dict[str, Score]:
    own = defaultdict(list)
    for row in papers.rows(assignment):
        own[row.person].append(row)
    return {person: score(papers, assignment, person, own[person]) for person in offering.students}


def to_look_at(papers: Papers, assignment: Assignment) -> dict[str, int]:
    """By student, the answers that lost points and that `grade` would list for a person."""
    marks = func.json_each(questions.c.marks).table_valued("value")
    note, earned, points = (func.json_extract(marks.c.value, f"$.{n}") for n in ("note", "earned", "points"))
    query = select(questions.c.person, func.count()).select_from(questions.join(marks, true()))
    query = query.where(questions.c.assignment == assignment.id, note != "", earned < points)
    return dict(papers.records.read_aside(query.group_by(questions.c.person)))


def behind(papers: Papers, assignment: Assignment, person: str, mark: Score) -> str:
    """Why the student is behind with it, or ""."""
    left = papers.due(assignment, person).timestamp() - papers.clock()
    if not papers.has_opened(assignment):
        return ""
    if left < 0:
        return (
            "never opened" if not mark.begun else str(mark) if mark.share < 0.5 and not mark.waiting else ""
        )
    if not mark.in_time:
        return "too few days left to finish"
    return "not opened, and due soon" if left < _SOON_SECONDS and not mark.begun else ""


def _first_tries(*conditions: Any) -> Any:
    label = func.json_extract(tries.c.mark, "$.label")
    first = select(func.min(tries.c.id)).where(*conditions)
    return tries.c.id.in_(first.group_by(tries.c.assignment, tries.c.person, tries.c.number, label))


def weak_topics(papers: Papers, offering: Offering) -> list[WeakTopic]:
    """The weakest first."""
    earned, points = (func.json_extract(tries.c.mark, f"$.{name}") for name in ("earned", "points"))
    query = select(questions.c.topic, func.total(earned) / func.total(points), func.count())
    query = query.where(
        *_SAME, _first_tries(tries.c.assignment.in_(offering.assignments)), earned.is_not(None)
    )
    rows = papers.records.read_aside(query.group_by(questions.c.topic))
    found = (WeakTopic(offering.titles.get(key, key), share, count) for key, share, count in rows)
    return sorted(found, key=lambda topic: topic.share)


def tried_questions(papers: Papers, assignment: Assignment) -> Sequence[Any]:
    """Each question's name, and then figures that change whenever its analysis could."""
    query = select(questions.c.name, func.count(), func.total(questions.c.regrade)).group_by(questions.c.name)
    return papers.records.read_aside(query.where(questions.c.assignment == assignment.id, *_SAME))


def first_try_analysis(database: Path, assignment: str, name: str) -> list[ItemSummary]:
    """Of one question, for a worker. First tries show what students believed before they were told."""
    own = (questions.c.assignment == assignment, questions.c.name == name, *_SAME)
    query = select(tries.c.person, tries.c.mark, questions.c.record)
    with closing(Connection(database)) as connection:
        rows = connection.rows(query.where(*own, _first_tries(tries.c.assignment == assignment)))
    results = []
    for person, record, question in rows:
        mark = read_mark(record)
        paper = FrozenVersion("", None, (read_question(question),)) if mark.unexplained else None
        results.append(Result(0, person, "", "", (mark,), counted=True, total=mark.earned or 0, paper=paper))
    return analyse(Manifest("", 0), results).items


def for_lms(offering: Offering, title: str, marks: Mapping[str, Score]) -> tuple[str, bytes]:
    """The name and content of the file that the roster's LMS takes. Only final marks are in it."""
    papers = tuple(FrozenVersion("", student, ()) for student in offering.students.values())
    results = [
        Result(0, *student[:2], "", counted=True, total=mark.earned, possible=mark.possible, on_roster=True)
        for person, student in offering.students.items()
        if (mark := marks[person]).begun and not mark.waiting
    ]
    with TemporaryDirectory() as scratch:
        list(Lms(Manifest(title, 0, {}, papers), ()).write_totals(Path(scratch), results))
        for file in Path(scratch).iterdir():
            return file.name, file.read_bytes()
    raise StudykitError("The roster has no ids or addresses by which an LMS could know the students.")


def gradebook(offering: Offering, marks: Mapping[str, Mapping[str, Score]]) -> Iterator[list[object]]:
    """`marks` are by assignment and then by person."""
    parts = ("", " possible", " percent", " unmarked")
    yield ["student", "name", "email", *(f"{id_}{part}" for id_ in marks for part in parts)]
    for person, student in offering.students.items():
        own = (each[person] for each in marks.values())
        numbers = (n for mark in own for n in (mark.earned, mark.possible, 100 * mark.share, mark.waiting))
        yield [student.id, student.name, student.email, *(f"{round(number, 2):g}" for number in numbers)]
