"""Fitting a displayed formula to a width: at relations, then at operators, then as wrapped linear text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rich.cells import chop_cells

from studykit.render.math import boxes
from studykit.render.math.boxes import Box, beside, stack, text
from studykit.render.math.layout import fences, layout, placed
from studykit.render.math.line import line
from studykit.render.math.symbols import WORD
from studykit.render.math.tree import Atom, Fenced, Grid, Marked, Node, Row, kind_of

_INDENT = 2
# Lower ranks break first, and each enclosing bracket adds _INSIDE.
_WIDE_GAP, _RELATION, _COMMA, _SUM, _PRODUCT, _SPACE, _FACTOR = range(7)
_INSIDE, _LAST_RESORT = 7, 1000


class _Piece(NamedTuple):
    box: Box
    gap: int
    rank: int


def fit(row: Row, width: int) -> Box:
    whole = layout(row)
    if whole.width <= width:
        return whole
    indent = _INDENT if width > 16 else 0
    if len(row) == 1 and isinstance(row[0], Grid) and row[0].kind == "aligned":
        return _equations(row[0], width, indent)
    first, *others = map(_joined, _break(list(_pieces(row, width - indent, 0)), width - indent))
    return _lines([first, *(beside([text(" " * indent), box]) for box in others)])


def _lines(rows: list[Box]) -> Box:
    parts = rows[:1]
    for above, below in pairwise(rows):
        parts += [text(""), below] if max(above.height, below.height) > 1 else [below]
    whole = stack(parts, 0, "l")
    return whole if len(rows) == 1 else whole._replace(base=(whole.height - 1) // 2)


def _flattened(cells: tuple[Row, ...]) -> Row:
    return tuple(node for cell in cells if cell for node in (*cell, Atom(WORD, "space")))[:-1]


def _equations(grid: Grid, width: int, indent: int) -> Box:
    """An alignment too wide to keep: each row by itself, with continuations indented."""
    margins = [0 if cells[0] else indent for cells in grid.rows]
    return _lines([
        beside([text(" " * margin), fit(_flattened(cells), width - margin)])
        for cells, margin in zip(grid.rows, margins, strict=True)
    ])  # fmt: skip


def _pieces(row: Row, width: int, depth: int) -> Iterator[_Piece]:
    before = ""
    for gap, node, box in placed(row):
        rank = _rank(before, node, gap) + depth
        before = kind_of(node)
        if box.width <= width:
            yield _Piece(box, min(gap, width - box.width), rank)
        else:
            first, *others = _split(node, width, depth + _INSIDE)
            yield first._replace(gap=min(gap, width - first.box.width), rank=rank)
            yield from others


def _rank(before: str, node: Node, gap: int) -> int:
    kind = kind_of(node)
    if kind in ("punctuation", "close") or before in (
        "relation",
        "binary",
        "sign",
        "open",
        "large",
        "function",
    ):
        return _LAST_RESORT
    if gap > 1:
        return _WIDE_GAP
    if before == "punctuation":
        return _COMMA
    if kind == "relation":
        return _RELATION
    if kind == "binary":
        return _SUM if isinstance(node, Atom) and node.text in "+−±∓" else _PRODUCT
    if (isinstance(node, Fenced) and before != "compound") or node == Atom(".", "symbol"):
        return _LAST_RESORT
    return _SPACE if gap else _FACTOR


def _split(node: Node, width: int, depth: int) -> list[_Piece]:
    """The pieces of a node that is too wide by itself."""
    match node:
        case Fenced("{", (Grid(kind="cases" | "aligned" | "matrix") as grid,), "") if width > 12:
            body = _lines([fit(_flattened(cells), width - 2) for cells in grid.rows])
            return [_Piece(beside([boxes.bracket("{", body.height, body.base), text(" "), body]), 0, depth)]
        case Grid(kind="aligned"):
            return [_Piece(_equations(node, width, 0), 0, depth)]
        case Marked(body, "boxed") if width > 12:
            return [_Piece(boxes.framed(fit(body, width - 4)), 0, depth)]
        case Fenced(body=body) if len(body) > 1 and width > 12:
            left, right = fences(node)
            inner = list(_pieces(body, width - 2, depth))
            if inner:
                first, *others = inner
                ends = _Piece(left, 0, depth), _Piece(right, 0, _LAST_RESORT)
                return [ends[0], first._replace(gap=0, rank=_LAST_RESORT), *others, ends[1]]
    return list(_words(line((node,)), width, depth)) or [_Piece(text(""), 0, depth)]


def _words(linear: str, width: int, depth: int) -> Iterator[_Piece]:
    before = ""
    for word in linear.split():
        rank = _RELATION if before.endswith(";") else _SUM if word in "+−" else _SPACE
        for number, part in enumerate(chop_cells(word, width)):
            yield _Piece(text(part), int(number == 0), depth + rank)
        before = word
        depth += _INSIDE * (word.count("(") - word.count(")"))


def _width(pieces: list[_Piece]) -> int:
    return sum(piece.gap + piece.box.width for piece in pieces) - pieces[0].gap


def _break(pieces: list[_Piece], width: int) -> list[list[_Piece]]:
    """Split at the best kind of break there is, and fill each line with as many parts as fit."""
    if len(pieces) < 2 or _width(pieces) <= width:
        return [pieces]
    best = min(piece.rank for piece in pieces[1:])
    starts = [0, *(n for n, piece in enumerate(pieces) if n and piece.rank == best)]
    lines: list[list[_Piece]] = []
    for start, end in zip(starts, [*starts[1:], len(pieces)], strict=True):
        part = pieces[start:end]
        if lines and _width(lines[-1] + part) <= width:
            lines[-1] += part
        elif (
            len(lines) == 1 and _width(lines[0]) < width // 3 and _width(part) > width and best < _LAST_RESORT
        ):
            # A short left-hand side keeps the start of a right-hand side that must break anyway.
            glued = [piece._replace(rank=_LAST_RESORT) for piece in lines[0] + part[:1]]
            lines = _break(glued + part[1:], width)
        else:
            lines += _break(part, width)
    return lines


def _joined(pieces: list[_Piece]) -> Box:
    return beside([box for piece in pieces for box in (text(" " * piece.gap), piece.box)][1:])
