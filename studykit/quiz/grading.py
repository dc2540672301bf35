"""A response sheet, marked against a manifest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from studykit.errors import StudykitError
from studykit.quiz.accepting import other_answers
from studykit.quiz.choices import Answer, Choices, Rulings
from studykit.quiz.identity import Match, Register
from studykit.quiz.manifest import FrozenVersion, Manifest
from studykit.quiz.merging import DISAGREE, merged
from studykit.quiz.responses import COMMENT, POINTS, Response, Responses, column_order
from studykit.quiz.rivals import with_rivals
from studykit.quiz.roster import same_student
from studykit.quiz.scoring import FAULTY, Mark, score_paper
from studykit.text import counted
from studykit.workers.pool import isolated, spread

_BATCH = 20
_BARE = "{} had a paper's number without its letters, which are what shows that it is from this export."
_OVERRULED = "Your points stand, though the corrected key would mark this answer otherwise."


class Concern(NamedTuple):
    """Something that needs a person. `line` is in the response sheet, or 0."""

    kind: str
    message: str
    line: int = 0
    student: str = ""
    column: str = ""
    typed: str = ""
    sheet: str = ""

    def __str__(self) -> str:
        line = f"line {self.line}" if self.line else ""
        place = ", ".join(filter(None, (self.sheet, line, self.student, self.column)))
        return f"{place}: {f'{self.typed[:60]!r}. ' if self.typed else ''}{self.message}"


class Result(NamedTuple):
    """One row of the sheet. Rows that are not `counted` stay out of the class's statistics.

    A total is `held` while it may be too low, or is one of two, and is then kept from the LMS.
    """

    line: int
    student: str
    name: str
    version: str
    marks: tuple[Mark, ...] = ()
    concerns: tuple[Concern, ...] = ()
    counted: bool = False
    total: float = 0
    possible: float = 0
    on_roster: bool = False
    paper: FrozenVersion | None = None
    held: bool = False
    sheet: str = ""

    @property
    def percent(self) -> float:
        return 100 * self.total / self.possible if self.possible else 0.0

    @property
    def marked(self) -> float:
        """The points possible on the answers that do not wait for a person."""
        return sum(mark.points for mark in self.marks if mark.earned is not None)


class Grades(NamedTuple):
    results: list[Result]
    concerns: list[Concern]
    dropped: list[Answer]
    notes: Sequence[str]

    def some_concerns(self, most: int) -> list[Concern]:
        """The first few of each kind. Rare kinds come first, so that a student with no score is not lost."""
        kinds: defaultdict[str, list[Concern]] = defaultdict(list)
        for concern in self.concerns:
            kinds[concern.kind].append(concern)
        return [concern for alike in sorted(kinds.values(), key=len) for concern in alike[:most]]


def grade(
    manifest: Manifest,
    responses: Responses,
    choices: Choices,
    swapped: Sequence[str],
    progress: Callable[[int, int], None],
) -> Grades:
    rows = [row for row in responses.rows if row.student or row.answered]
    if any(paper.decimal_comma for paper in manifest.versions):
        rows = [row._replace(decimal_commas=tuple(row.cells)) for row in rows]
    register = Register(manifest, rows, swapped)
    rows = merged(rows, register) if any(row.sheet for row in rows) else rows
    matches = list(with_rivals(rows, register))
    # A replaced paper has a say in the columns and in what can be dropped only if somebody sat it.
    sat = {match.version.code for match in matches if match.version}
    papers = [*manifest.versions, *(paper for paper in manifest.earlier if paper.code in sat)]
    if sat and not any(paper.code in sat for paper in manifest.versions):
        papers = papers[len(manifest.versions) :]
    rulings = choices.rulings(papers)
    _check_accepted(papers, rulings)
    dropped = {answer for answer, ruling in rulings.items() if ruling.drop}
    if len(dropped) == len(rulings):
        raise StudykitError("That drops every question, which leaves nothing to grade.")
    if not any(row.answered for row in rows):
        raise StudykitError("The response sheet holds no answers yet.")
    results: list[Result] = []
    sittings = list(zip(rows, matches, strict=True))
    batches = [sittings[first : first + _BATCH] for first in range(0, len(rows), _BATCH)]
    for batch, found in zip(batches, spread(partial(_results, rulings), batches), strict=True):
        for (_, match), result in zip(batch, found, strict=True):
            results.append(result._replace(paper=match.version) if result.counted else result)
        progress(len(results), len(rows))
    results = _with_duplicates(results)
    concerns = [
        *_column_concerns([paper for paper in papers if paper.code in sat] or papers, responses, rulings),
        *(concern for result in results for concern in result.concerns),
        *_absences(manifest, results),
    ]
    bare = sum(bool(r.version and m.version and not m.coded) for r, m in zip(rows, matches, strict=True))
    notes = [_BARE.format(counted(bare, "row"))] if bare else []
    return Grades(results, concerns, sorted(dropped), notes)


@isolated
def _results(rulings: Rulings, sittings: Sequence[tuple[Response, Match]]) -> list[Result]:
    """Without their papers, which need not be sent back."""
    return [_result(row, match, rulings) for row, match in sittings]


def _result(row: Response, match: Match, rulings: Rulings) -> Result:
    version = match.version
    code = version.code if version else row.version
    result = Result(row.line, match.student, match.name, code, on_roster=match.on_roster, sheet=row.sheet)

    def concern(kind: str, message: str, column: str = "", typed: str = "") -> Concern:
        return Concern(kind, message, row.line, match.student, column, typed, row.sheet)

    if not row.answered:
        return result._replace(concerns=(concern("no answers", "The row is empty, so it has no score."),))
    if row.spilt:
        message = "The row has more cells than the header. Put quotes round any answer with a comma."
        return result._replace(concerns=(concern("too many cells", message),))
    concerns = [concern(*doubt) for doubt in match.doubts]
    if version is None:
        return result._replace(concerns=tuple(concerns))
    held = {_own_column(column, version): note for column, note in row.held.items()}
    row = row._replace(cells=_with_question_points(row.cells, version), held=held)
    marks = score_paper(version.questions, row, rulings)
    asked = {column for column, _, _ in version.answers}
    concerns += (
        concern("extra answer", f"Version {code} has no such answer, so it is ignored.", column, typed)
        for column, typed in row.cells.items()
        if typed and column.removesuffix(POINTS).removesuffix(COMMENT) not in asked
    )
    concerns += (concern(_kind(mark), mark.note, mark.column, mark.typed) for mark in marks if mark.note)
    corrected = {question.name for question in version.questions if question.variant.kept is not None}
    overruled = (mark for mark in marks if mark.overruled and mark.name in corrected)
    concerns += (concern("points by hand", _OVERRULED, mark.column, mark.typed) for mark in overruled)
    total, possible = sum(mark.earned or 0 for mark in marks), sum(mark.points for mark in marks)
    waits = any(
        mark.earned is None
        or mark.status == "unreadable"
        or (mark.status == "blank" and mark.column not in row.cells)
        or _kind(mark) == "bad points"
        for mark in marks
    )
    return result._replace(
        marks=marks, concerns=tuple(concerns), counted=True, total=total, possible=possible, held=waits
    )


def _own_column(column: str, version: FrozenVersion) -> str:
    """`q3` as the column of question 3's one answer."""
    alone = (q for q in version.questions if column == f"q{q.number}" and len(q.slots) == 1)
    return next((question.column(question.slots[0]) for question in alone), column)


def _with_question_points(cells: Mapping[str, str], version: FrozenVersion) -> dict[str, str]:
    """`q3_points` is the points of question 3's one answer. Among several it names none, and is listed.

    `q3_comment` goes with the question's last answer.
    """
    named = dict(cells)
    for question in version.questions:
        for suffix in (POINTS, COMMENT) if len(question.slots) == 1 else (COMMENT,):
            whole = f"q{question.number}{suffix}"
            if whole in named and not named.get(own := question.column(question.slots[-1]) + suffix):
                named[own] = named.pop(whole)
    return named


def _kind(mark: Mark) -> str:
    if POINTS in mark.note and mark.status != "unmarked":
        return "bad points"
    if mark.note.startswith(FAULTY):
        return "faulty working"
    if mark.note.startswith(DISAGREE):
        return "conflict"
    return mark.status if mark.status in ("unreadable", "unmarked", "no right option") else "follow-through"


def _check_accepted(papers: Sequence[FrozenVersion], rulings: Rulings) -> None:
    """A faulty expression would change no mark, and say nothing. It is tried on a few papers."""
    for answer, accepted in ((answer, text) for answer, ruling in rulings.items() for text in ruling.accept):
        asked = (
            (q, slot) for paper in papers for _, q, slot in paper.answers if (q.name, slot.label) == answer
        )
        fault = "It gives the key itself, or an answer of another kind."
        for question, slot in islice(asked, 20):
            try:
                if other_answers(question, slot, accepted):
                    break
            except StudykitError as error:
                fault = str(error)
        else:
            raise StudykitError(f'`accept` has "{accepted}" for {":".join(answer)}. {fault}')


def _with_duplicates(results: list[Result]) -> list[Result]:
    """Every row is marked and kept, but only a student's last one counts towards the statistics."""
    rows: defaultdict[str, list[Result]] = defaultdict(list)
    for result in results:
        if result.student and result.counted:
            rows[same_student(result.student)].append(result)
    last = {(who, _namesake(r)): r for who, own in rows.items() for r in own}

    def flagged(result: Result) -> Result:
        who = same_student(result.student)
        own = rows[who]
        if len(own) < 2 or not result.counted:
            return result
        message = f"This student has {len(own)} rows, from line {own[0].line} to {own[-1].line}. "
        message += f"The statistics use the last{_namesake(result) and ' for each paper'}."
        concern = Concern("duplicate student", message, result.line, result.student, sheet=result.sheet)
        held = result.held or len({round(each.total, 6) for each in own}) > 1
        counts = result is last[who, _namesake(result)]
        return result._replace(concerns=(concern, *result.concerns), counted=counts, held=held)

    return list(map(flagged, results))


def _namesake(result: Result) -> str:
    """Off the roster, a name that is no id or address may be that of two students: their papers tell."""
    return "" if result.on_roster or re.search(r"[\d@]", result.student) else result.version


def _column_concerns(
    papers: Sequence[FrozenVersion], responses: Responses, rulings: Rulings
) -> Iterator[Concern]:
    present = responses.columns
    excused = {answer for answer, ruling in rulings.items() if ruling.drop or ruling.credit is True}
    needed = {
        column
        for version in papers
        for column, question, slot in version.answers
        if slot.key and (question.name, slot.label) not in excused
        if len(question.slots) > 1 or f"q{question.number}{POINTS}" not in present
    }
    missing = [column for column in needed if column not in present and column + POINTS not in present]
    for column in sorted(missing, key=column_order):
        message = "The sheet has no such column, so everyone has 0 for it."
        yield Concern("missing column", message, column=column)
    # While an answer has no column, any spare one might be it.
    for title in responses.unused if missing else responses.suspect:
        message = (
            f"This column is not used. If it holds answers or your points, call it like q1a or q1a{POINTS}."
        )
        yield Concern("unused column", message, column=title)


def _absences(manifest: Manifest, results: list[Result]) -> Iterator[Concern]:
    seen = {result.student for result in results if result.on_roster}
    for version in manifest.versions:
        if version.student and version.student.id not in seen:
            message = "This student is on the roster, but no row is known to be theirs."
            yield Concern("no row", message, student=version.student.id)
