"""Columns of a file, for the calculator. This is not in the function table, so no deck can reach it."""

import re
from pathlib import Path

from studykit.errors import ExpressionError
from studykit.sheets import Sheet, read_sheet
from studykit.stats.data import MAX_EXACT
from studykit.stats.numbers import Number, exact, flag, whole

_NUMERIC = re.compile(r"\W*\d[\d\W]*(?:[eE][-+]?\d+)?")
_SPOILT_NUMBER = re.compile(r"n/?a|nan|null|-?inf\w*|\W+|#.*|.*\d\W*", re.IGNORECASE)


def read_csv(path: str, column: str | int | None = None, *, text: bool = False) -> tuple[Number | str, ...]:
    """A column of a CSV file, by its name or its position from 1. Only the calculator has this function.

    A column of words, or any column with `text=true`, comes as labels, as `anova` takes them.

    Example: read_csv("data.csv", "height")
    """
    if not isinstance(path, str):
        raise ExpressionError('Put the name of the file in quotes: read_csv("data.csv", "height").')
    try:
        sheet = read_sheet(Path(path).expanduser(), [column] if isinstance(column, str) else [])
    except OSError as error:
        raise ExpressionError(f"{path}: {error.strerror}.") from error
    name = column if isinstance(column, str) else _name_at(sheet, column)
    cells = sheet.cells(name)
    if not cells:
        raise ExpressionError(f"{path} has no values in column {name}.")
    if flag(text, "text") or not any(_NUMERIC.fullmatch(cell) for _, cell in cells):
        return _labels(sheet, name, keep_case=text)
    values = sheet.numbers(name)
    return tuple(map(exact, values)) if len(values) <= MAX_EXACT else tuple(map(float, values))


def _name_at(sheet: Sheet, place: int | None) -> str:
    titles = [title for title in sheet.header if title]
    chosen = titles if place is None else sheet.header[whole(place, "The position", 1) - 1 :][:1]
    if len(chosen) != 1:
        raise ExpressionError(f"Name a column of {sheet.path}. It has {', '.join(titles)}.")
    # In a lone column, a heading above a spoilt first value looks just like a title above a heading.
    if len(titles) == 1 and sheet.rows and sheet.rows[0].line > 2 and _SPOILT_NUMBER.fullmatch(titles[0]):
        raise ExpressionError(
            f"{sheet.path}: {titles[0]!r} could be a heading or a spoilt value. Name the column."
        )
    return chosen[0]


def _labels(sheet: Sheet, name: str, keep_case: bool) -> tuple[str, ...]:
    cells = sheet.cells(name)
    spellings: dict[str, str] = {}
    for line, cell in cells:
        place = f"{sheet.path}:{line}: in column {name},"
        if not cell:
            raise ExpressionError(f"{place} a label is missing. Add it, or delete the row.")
        # Ctrl and ctrl are one group, but the genotypes Aa and aa are two.
        if not keep_case and (first := spellings.setdefault(cell.casefold(), cell)) != cell:
            raise ExpressionError(
                f"{place} both {first} and {cell} occur. Spell them alike, or pass text=true to keep both."
            )
    return tuple(cell for _, cell in cells)
