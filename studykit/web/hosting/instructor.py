"""The instructor's pages."""

import io
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache, partial
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from studykit.classroom import regrading, reports
from studykit.classroom.class_file import moment, read_time
from studykit.classroom.homework import transcript
from studykit.classroom.offering import Assignment
from studykit.classroom.room import Classroom
from studykit.errors import StudykitError
from studykit.quiz.analysis import ItemSummary
from studykit.quiz.choices_file import starter
from studykit.quiz.roster import same_student
from studykit.sheets import write_csv
from studykit.web.pages import download
from studykit.web.site import Call, Page

_BOTH = ("GET", "POST")


class InstructorPages:
    def __init__(self, room: Classroom) -> None:
        self._room, self._papers = room, room.papers
        self._analysis = lru_cache(256)(self._analysed)

    def pages(self, role: str) -> list[Page]:
        return [
            Page("/gradebook.csv", self._gradebook, [role]),
            Page("/students", self._students, [role]),
            Page("/student", self._student, [role]),
            Page("/links", self._links, [role], ("POST",)),
            Page("/revoke", self._revoke, [role], ("POST",)),
            Page("/assignments/{id}", self._marks, [role]),
            Page("/assignments/{id}/lms.csv", self._for_lms, [role]),
            Page("/assignments/{id}/wrong", self._wrong, [role]),
            Page("/assignments/{id}/regrade", self._regrade, [role], _BOTH),
            Page("/assignments/{id}/attempt", self._attempt, [role], _BOTH),
            Page("/assignments/{id}/extend", self._extend, [role], ("POST",)),
        ]

    def _assignment(self, call: Call) -> Assignment:
        if assignment := self._room.offering.assignments.get(call.request.path_params["id"]):
            return assignment
        raise HTTPException(404, "There is no such assignment.")

    def _person(self, call: Call) -> str:
        if (person := same_student(call.request.query_params.get("of", ""))) in self._room.offering.students:
            return person
        raise HTTPException(404, "There is no such student.")

    def _people(self, call: Call) -> list[str]:
        return (
            [self._person(call)] if "of" in call.request.query_params else list(self._room.offering.students)
        )

    def _page(self, call: Call, name: str, **values: object) -> Response:
        return call.page(f"class/{name}.html", offering=self._room.offering, papers=self._papers, **values)

    def _all_marks(self) -> dict[str, dict[str, reports.Score]]:
        offering = self._room.offering
        return {
            id_: reports.scores(self._papers, offering, each) for id_, each in offering.assignments.items()
        }

    # The class

    def home(self, call: Call) -> Response:
        self._room.look(everywhere=True)
        offering, marks = self._room.offering, self._all_marks()
        behind: dict[str, list[str]] = {}
        for assignment in (each for each in offering.assignments.values() if each.id in marks):
            for person, mark in marks[assignment.id].items():
                if reason := reports.behind(self._papers, assignment, person, mark):
                    behind.setdefault(person, []).append(f"{assignment.title}: {reason}")
        return self._page(
            call,
            "overview",
            faults=list(self._room.faults.values()),
            marks=marks,
            behind=sorted(behind.items(), key=lambda each: -len(each[1])),
            weak=reports.weak_topics(self._papers, offering),
            without_links=len(offering.students.keys() - self._room.people.with_links()),
        )

    def _gradebook(self, call: Call) -> Response:
        """What nobody could do yet is left out, since its zeros would pull every average down."""
        offering = self._room.offering
        marks = {
            id_: own
            for id_, own in self._all_marks().items()
            if self._papers.has_opened(offering.assignments[id_]) or any(mark.begun for mark in own.values())
        }
        return _spreadsheet("gradebook.csv", reports.gradebook(offering, marks))

    # People

    def _students(self, call: Call) -> Response:
        return self._page(call, "students", linked=self._room.people.with_links())

    def _student(self, call: Call) -> Response:
        person, assignments = self._person(call), self._room.offering.assignments
        marks = {id_: reports.score(self._papers, each, person) for id_, each in assignments.items()}
        return self._page(call, "student", person=person, marks=marks, linked=self._room.people.with_links())

    def _links(self, call: Call) -> Response:
        offering = self._room.offering
        base = offering.file.address or str(call.request.base_url).rstrip("/")
        keys = self._room.people.new_links(self._people(call))
        rows = [(*offering.students[person][:3], f"{base}/enter/{key}") for person, key in keys.items()]
        if "of" in call.request.query_params:
            return self._page(call, "link", person=self._person(call), link=rows[0][-1])
        return _spreadsheet("links.csv", [("student", "name", "email", "link"), *rows])

    def _revoke(self, call: Call) -> Response:
        self._room.people.revoke(self._people(call))
        query = call.request.url.query
        return RedirectResponse(f"/student?{query}" if query else "/students", 303)

    # An assignment

    def _marks(self, call: Call) -> Response:
        assignment = self._assignment(call)
        marks = reports.scores(self._papers, self._room.offering, assignment)
        left = len(regrading.outstanding(self._papers, assignment))
        doubts = reports.to_look_at(self._papers, assignment)
        return self._page(call, "marks", assignment=assignment, marks=marks, left=left, doubts=doubts)

    def _for_lms(self, call: Call) -> Response:
        assignment, offering = self._assignment(call), self._room.offering
        marks = reports.scores(self._papers, offering, assignment)
        name, content = reports.for_lms(offering, assignment.title, marks)
        return download(f"{assignment.id}-{name}", content, "text/csv")

    def _wrong(self, call: Call) -> Response:
        assignment, items = self._assignment(call), []
        headings = {entry.name: entry.item.heading for entry in assignment.entries}
        for name, *state in reports.tried_questions(self._papers, assignment):
            found = self._analysis(assignment.id, name, *state)
            items += [item._replace(heading=headings.get(name) or name) for item in found]
        items = sorted((item for item in items if item.earned is not None), key=lambda item: item.earned or 0)
        return self._page(call, "wrong", assignment=assignment, items=items)

    def _analysed(self, id_: str, name: str, *state: object) -> list[ItemSummary]:
        return self._room.lanes.engine(
            partial(reports.first_try_analysis, self._room.records.path, id_, name)
        )

    def _regrade(self, call: Call) -> Response:
        assignment, fault = self._assignment(call), ""
        text = call.value("choices").replace("\r\n", "\n") or self._papers.regrades[assignment.id].choices
        if call.request.method == "POST":
            self._room.look(everywhere=True)
            try:
                text = call.value("choices").replace("\r\n", "\n")
                self._room.regrade(self._assignment(call), text, correct_all=bool(call.value("corrected")))
                return RedirectResponse(f"/assignments/{assignment.id}", 303)
            except StudykitError as error:
                fault = str(error)
        if not text:
            text = (
                starter(regrading.sample(self._papers, assignment, 1)).partition("format = 1\n")[2].lstrip()
            )
        return self._page(call, "regrade", assignment=assignment, text=text, fault=fault)

    def _attempt(self, call: Call) -> Response:
        assignment, person = self._assignment(call), self._person(call)
        if call.request.method == "POST":
            number, _, label = call.value("answer").partition(" ")
            given = call.value("points"), call.value("comment")
            self._papers.give_points(
                assignment, person, int(number) if number.isdecimal() else 0, label, *given
            )
            return RedirectResponse(f"{_attempt_address(assignment, person)}#q{number}", 303)
        rows = self._papers.rows(assignment, person)
        works = [
            self._papers.work(assignment, person, row.number) for row in rows if row.seen or assignment.plan
        ]
        return self._page(
            call,
            "attempt",
            assignment=assignment,
            person=person,
            mark=reports.score(self._papers, assignment, person, rows),
            works=[(work, list(transcript(work.sheet, solved=True))) for work in works if work],
            local=partial(datetime.fromtimestamp, tz=self._room.offering.zone),
        )

    def _extend(self, call: Call) -> Response:
        assignment, person, when = self._assignment(call), self._person(call), read_time(call.value("due"))
        if when and not isinstance(when, date):
            raise StudykitError("Write the time as in 2030-03-14 17:00.")
        due = moment(when, self._room.offering.zone, ending=True) if isinstance(when, date) else None
        if due and due < assignment.due.replace(second=0):
            raise StudykitError("An extension must end after the assignment is due.")
        self._papers.extend(assignment, person, due)
        return RedirectResponse(_attempt_address(assignment, person), 303)


def _attempt_address(assignment: Assignment, person: str) -> str:
    return f"/assignments/{assignment.id}/attempt?{urlencode({'of': person})}"


def _spreadsheet(name: str, rows: Iterable[Iterable[object]]) -> Response:
    write_csv(stream := io.StringIO(), rows)
    return download(name, stream.getvalue().encode("utf-8-sig"), "text/csv")
