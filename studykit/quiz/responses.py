"""The response sheet: the blank one, and the filled one as spreadsheets and form tools save it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from studykit.errors import StudykitError
from studykit.quiz.plan import Version
from studykit.quiz.roster import ID_COLUMNS
from studykit.sheets import Sheet, read_sheet

POINTS = "_points"
_STUDENT_COLUMNS = ("student", *ID_COLUMNS, "student name", "name")
_VERSION_COLUMNS = ("version", "version code", "version number", "code")
# q1a, Q1 (a), 1a, Question 2b1, q3 points, "q1a: Find the mean"
_ANSWER = re.compile(
    r"(?:q|question|(?!\d{4}))[ _]*0*(\d{1,4})[ _.-]*(?:\(?(?!pts)([a-z]{1,2}?)[ .]?(\d{0,2})\)?)?"
    r"(?P<points>[ _-]*\(?(?:points|pts|marks)\)?)?(?:[:.)]?|(?:[:.)]| -) .*)",
    re.DOTALL,
)


class Response(NamedTuple):
    """One row. `cells` is keyed by a column's standard name, such as q1a or q1a_points."""

    line: int
    student: str
    version: str
    cells: Mapping[str, str]
    spilt: bool = False  # It has more cells than the header, so they may be in the wrong columns.


class Responses(NamedTuple):
    rows: list[Response]
    columns: Collection[str]
    decimal_comma: bool


def column_order(column: str) -> list[tuple[int, str]]:
    return [(int(piece), "") if piece.isdigit() else (0, piece) for piece in re.findall(r"\d+|\D+", column)]


def blank_sheet(versions: Sequence[Version], columns: Collection[str]) -> Iterator[list[str]]:
    named = any(version.student and version.student.name != version.student.id for version in versions)
    yield ["student", "version", *sorted(columns, key=column_order), *["name"] * named]
    for code, student in versions:
        name = [student.name if student else ""] * named
        yield [student.id if student else "", code, *[""] * len(columns), *name]


def standard_column(title: str) -> str | None:
    found = _ANSWER.fullmatch(title.strip().casefold())
    if not found:
        return None
    if found["points"] and not found[2]:
        return f"q{found[1]}{POINTS}"  # Which answer this is depends on the student's paper.
    return f"q{found[1]}{found[2] or 'a'}{found[3] or ''}{POINTS if found['points'] else ''}"


def has_answers(path: Path) -> bool:
    """A sheet that can no longer be read has been worked on too."""
    try:
        return any(any(row.cells.values()) for row in read_responses(path).rows)
    except StudykitError:
        return True


def read_responses(path: Path) -> Responses:
    sheet = read_sheet(path, expect=(*_STUDENT_COLUMNS, *_VERSION_COLUMNS))
    student, version = sheet.column(*_STUDENT_COLUMNS), sheet.column(*_VERSION_COLUMNS)
    columns = _answer_columns(sheet, path)
    if student is None or not columns:
        raise StudykitError(
            f"{path} has no column for {'the student' if student is None else 'any answer'}. "
            "Its header should be like the blank sheet's: student,version,q1a,q1b,..."
        )
    rows = [
        Response(
            row.line,
            " ".join(row.cells[student].split()),
            "" if version is None else row.cells[version],
            {column: row.cells[place] for column, place in columns.items()},
            any(row.cells[len(sheet.header) :]),
        )
        for row in sheet.rows
    ]
    return Responses(rows, columns.keys(), sheet.decimal_comma)


def _answer_columns(sheet: Sheet, path: Path) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, title in enumerate(sheet.header):
        if column := standard_column(title):
            if column in columns:
                first = sheet.header[columns[column]]
                raise StudykitError(f"{path} has two columns for {column}: {first} and {title}. Remove one.")
            columns[column] = place
    return columns
