"""Fitting tables to a width. One that is too wide wraps its cells, or folds into bands of columns."""

import re

from studykit.render.document import Table
from studykit.render.linear import inline_text
from studykit.render.spans import Line, Span, width_of, wrap

_GAP = 2
_NARROWEST_PROSE = 12
_PAGE = 84
# On a page every number counts as equally wide, so that all variants of a problem fold alike.
_DIGITS = re.compile(r"\d+(?:\.\d+)?")

Cell = list[Span]


def layout(rows: list[list[Cell]], aligns: str, width: int) -> list[Line]:
    columns = list(zip(*rows, strict=True))
    natural = [min(max(1, *map(width_of, column)), width) for column in columns]
    least = [
        min(full, max(_NARROWEST_PROSE, _longest_word(column)))
        for full, column in zip(natural, columns, strict=True)
    ]
    lines: list[Line] = []
    for band in _bands(least, width, "".join(span.text for cell in columns[0] for span in cell)):
        widths = _share([least[n] for n in band], [natural[n] for n in band], width - _GAP * (len(band) - 1))
        cells = [[row[n] for n in band] for row in rows]
        lines += [(), *_band(cells, widths, [aligns[n] for n in band])]
    return lines[1:]


def _longest_word(column: tuple[Cell, ...]) -> int:
    words = (word for cell in column for word in "".join(span.text for span in cell).split(" "))
    return max((width_of([Span(word)]) for word in words), default=0)


def _bands(widths: list[int], room: int, first_column: str) -> list[list[int]]:
    """Column numbers in groups that each fit the room, as even in size as they can be.

    A first column that holds words names the rows, so it is repeated in every group.
    """
    labelled = len(widths) > 1 and any(map(str.isalpha, first_column))
    start = [0] if labelled and widths[0] + _GAP + max(widths[1:]) <= room else []

    def fill(most: int) -> list[list[int]]:
        groups, used = [start.copy()], sum(widths[n] + _GAP for n in start)
        for n in range(len(start), len(widths)):
            count = len(groups[-1]) - len(start)
            if count and (used + widths[n] > room or count == most):
                groups.append(start.copy())
                used = sum(widths[n] + _GAP for n in start)
            groups[-1].append(n)
            used += widths[n] + _GAP
        return groups

    greedy = fill(len(widths))
    even = fill(-((len(start) - len(widths)) // len(greedy)))
    return even if len(even) == len(greedy) else greedy


def _share(least: list[int], natural: list[int], room: int) -> list[int]:
    """Widen the narrowest columns first, until the room is used or nothing wraps."""
    for cap in range(max(natural), 0, -1):
        widths = [max(low, min(full, cap)) for low, full in zip(least, natural, strict=True)]
        if sum(widths) <= room:
            return widths
    return least


def _band(rows: list[list[Cell]], widths: list[int], aligns: list[str]) -> list[Line]:
    header, *body = rows
    lines: list[Line] = []
    if any(header):
        bold = [[Span(text, f"bold {style}".strip()) for text, style in cell] for cell in header]
        lines += [
            *_row(bold, widths, aligns),
            (Span((" " * _GAP).join("─" * width for width in widths), "dim"),),
        ]
    for row in body:
        lines += _row(row, widths, aligns)
    return lines


def _row(cells: list[Cell], widths: list[int], aligns: list[str]) -> list[Line]:
    wrapped = list(map(wrap, cells, widths))
    lines = []
    for number in range(max(map(len, wrapped))):
        spans: list[Span] = []
        owed = 0
        for cell, width, align in zip(wrapped, widths, aligns, strict=True):
            content = cell[number] if number < len(cell) else ()
            spare = width - width_of(content)
            left = {"l": 0, "c": spare // 2, "r": spare}[align]
            spans += [Span(" " * (owed + left)), *content]
            owed = spare - left + _GAP
        lines.append(tuple(span for span in spans if span.text))
    return lines


def folded(table: Table) -> list[Table]:
    """A table for a printed page, as several if it has too many columns to fit."""
    texts = [
        [_DIGITS.sub("00000", inline_text(cell)) for cell in column]
        for column in zip(*table.rows, strict=True)
    ]
    widths = [min(max(map(len, column)), _NARROWEST_PROSE) for column in texts]
    return [
        Table(
            tuple(tuple(row[n] for n in band) for row in table.rows), "".join(table.aligns[n] for n in band)
        )
        for band in _bands(widths, _PAGE, "".join(texts[0]))
    ]
