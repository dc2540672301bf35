"""What a student has put in one printed box or ring of a straightened page."""

from itertools import pairwise
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from studykit.quiz.printed import Rect
from studykit.scan.alignment import SCALE
from studykit.scan.images import Grey

Ink = NDArray[np.float32]
"""From 0 for paper to 1 for black."""
Fill = Literal["empty", "filled", "marked", "lost"]
FAINT = 0.2
"""Anything darker is a mark, as light pencil is."""
_BOX_SLACK, _RING_SLACK = 20, 14  # Pixels by which a curled page may move it. Under half the way to the next.
_OVERHANG = 8  # Pixels outside a box that are looked at too. Printed text starts further out.
_LINE = 3  # Pixels on either side of a faint line that may be the line itself.
_STROKE = 0.8  # The least darkness that a pen's stroke adds up to, across its width.
_SPECK, _DOT = 12, 4  # The fewest pixels of a mark by itself, and of a decimal point among writing.


class Written(NamedTuple):
    """`ink` is without the box's own lines. `overflows` says that some may lie outside it."""

    ink: Ink
    overflows: bool


def _around(page: Grey, rect: Rect, margin: int) -> Ink:
    left, top, right, bottom = (edge * SCALE for edge in rect)
    shape = round(right - left) + 2 * margin, round(bottom - top) + 2 * margin
    cut = cv2.getRectSubPix(page, shape, ((left + right - 1) / 2, (top + bottom - 1) / 2))
    return np.asarray(1 - cv2.GaussianBlur(cut.astype(np.float32), (0, 0), 0.7) / 255)


def marks(ink: Ink, level: float = FAINT, least: int = _DOT) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Where there is ink, specks aside, and the left, top, width, height and area of each piece of it."""
    _, labels, pieces, _ = cv2.connectedComponentsWithStats((ink > level).astype(np.uint8))
    kept = np.flatnonzero(pieces[1:, 4] >= least) + 1
    return np.isin(labels, kept), np.asarray(pieces[kept])


def written_in(page: Grey, rect: Rect) -> Written | None:
    """None if the box is not where it should be."""
    margin = _BOX_SLACK + _OVERHANG
    ink = _around(page, rect, margin)
    height, width = (length - 2 * margin for length in ink.shape)
    outline = np.zeros((height + 2 * _OVERHANG, width + 2 * _OVERHANG), np.float32)
    cv2.rectangle(outline, (_OVERHANG, _OVERHANG), (_OVERHANG + width - 1, _OVERHANG + height - 1), 1, 2)
    x, y = cv2.minMaxLoc(cv2.matchTemplate(np.minimum(ink, 0.4), outline, cv2.TM_CCORR))[3]
    ink = ink[y : y + outline.shape[0], x : x + outline.shape[1]]
    near, far = slice(_OVERHANG - 4, _OVERHANG + 4), slice(-_OVERHANG - 4, -_OVERHANG + 4)
    along = slice(_OVERHANG, -_OVERHANG)
    sides = ink[near, along].max(0), ink[far, along].max(0), ink[along, near].max(1), ink[along, far].max(1)
    if min(float(np.mean(side > 0.12)) for side in sides) < 0.8:
        return None
    thickness = [ink[along, band].sum(1) for band in (near, far)]
    # A 1 that is written along a side would go with the line, which it leaves thicker in places.
    hidden = any(np.mean(side > np.quantile(side, 0.15) + _STROKE) > 0.3 for side in thickness)
    # A stroke that crosses a line is kept across it: the darkness on both sides bridges the gap.
    clean = ink.copy()
    for view in (clean, clean.T):
        for band in (near, far):
            view[band] = np.minimum(view[band], np.minimum(view[band.start - 1], view[band.stop]))
    found, _ = marks(clean, least=_SPECK)
    rim = np.concatenate([found[0], found[-1], found[:, 0], found[:, -1]])
    if found.any():
        # Faint dots count only beside the writing, since a scanner's dust is everywhere.
        beside = cv2.dilate(found.astype(np.uint8), np.ones((9, 41)))
        found = marks(clean * beside, 0.75 * FAINT)[0]
    return Written(clean * cv2.dilate(found.astype(np.uint8), np.ones((3, 3))), bool(rim.any() or hidden))


def cells_of(ink: Ink, rows: int, columns: int) -> list[list[Ink]] | None:
    """The ink of a box that has faint lines, row by row. None unless each cell has writing of its own."""
    ys, xs = (
        [0, *(_OVERHANG + (length - 2 * _OVERHANG) * n // count for n in range(1, count)), length]
        for length, count in zip(ink.shape, (rows, columns), strict=True)
    )
    ink = ink.copy()
    for view, lines in ((ink, ys[1:-1]), (ink.T, xs[1:-1])):
        for line in lines:
            if (view[band := slice(line - _LINE, line + _LINE + 1)] > 1.5 * FAINT).any():
                return None
            view[band] = 0
    cells = [[ink[top:low, left:right] for left, right in pairwise(xs)] for top, low in pairwise(ys)]
    return cells if all(marks(cell, least=_SPECK)[0].any() for row in cells for cell in row) else None


def fill_of(page: Grey, rect: Rect) -> Fill:
    """ "Marked" is anything but a clean ring or a clean fill: a tick, a cross, a crossing-out, a smudge."""
    radius = (rect[2] - rect[0]) * SCALE / 2
    reach = round(0.8 * radius)
    ink = _around(page, rect, _RING_SLACK + reach)
    side = ink.shape[0] - 2 * _RING_SLACK
    rows, columns = np.indices((side, side)) - (side - 1) / 2
    distance = np.hypot(rows, columns) / radius
    ring, inside = np.abs(distance - 1) < 0.1, distance < 0.72
    outside = (distance > 1.38) & (distance < 1.75)
    shape = (ring / ring.sum() - outside / outside.sum()).astype(np.float32)
    x, y = cv2.minMaxLoc(cv2.matchTemplate(np.minimum(ink, 0.4), shape, cv2.TM_CCORR))[3]
    ink = ink[y : y + side, x : x + side]
    angles = ((np.arctan2(rows, columns) + np.pi) / (2 * np.pi) * 12).astype(int) % 12
    if sum(ink[(np.abs(distance - 1) < 0.2) & (angles == angle)].max() > 0.12 for angle in range(12)) < 11:
        return "lost"
    covered, stray = np.mean(ink[inside] > FAINT), np.sum(ink[outside] > FAINT)
    if stray >= _SPECK:
        return "marked"
    # What a rubber leaves is even and pale.
    return (
        "empty" if covered < 0.03 else "filled" if covered > 0.7 and ink[inside].mean() > 0.38 else "marked"
    )
