"""One scanned page, read box by box. Nothing here knows a key."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import cv2

from studykit.errors import StudykitError
from studykit.exporters.papers.requests import Frame
from studykit.quiz.pile import Seen
from studykit.quiz.printed import Place, Size
from studykit.scan import alignment, handwriting, ink
from studykit.scan.images import Grey, Source, picture

_LOST = "Its box was not found on the page."


class Writing(NamedTuple):
    """What a box is for: the `alphabet` of a whole line, and that of each cell if faint lines part it."""

    alphabet: str
    of_cells: str = ""
    frame: Frame = Frame(0, 0)


class Expected(NamedTuple):
    """A printed page."""

    size: Size
    boxes: Sequence[Place]
    writing: Mapping[str, Writing]


class Page(NamedTuple):
    """With no `code`, `problem` says why, or is empty for a blank page."""

    source: Source
    code: str = ""
    seen: Mapping[str, Seen] = {}
    jpeg: bytes = b""
    problem: str = ""


def read_page(expected: Mapping[str, Expected], source: Source) -> Page:
    try:
        image = picture(source)
    except StudykitError as error:
        return Page(source, problem=str(error))
    found = alignment.find_codes(image)
    ours = {text: corners for text, corners in found.items() if text[:-1] in expected and text[-1] in "TB"}
    codes = {text[:-1] for text in ours}
    if len(codes) > 1:
        return Page(source, problem="It shows more than one page.")
    if not codes:
        if found:
            return Page(source, problem="It is from another export.")
        return Page(source, problem="" if alignment.is_blank(image) else "No page code can be read on it.")
    size, boxes, writing = expected[code := codes.pop()]
    page = alignment.straightened(image, {text[-1]: corners for text, corners in ours.items()}, size)
    seen = {
        answer: _answer(page, list(places), writing[answer])
        for answer, places in groupby(boxes, key=lambda box: box.answer)
    }
    return Page(source, code, seen, cv2.imencode(".jpg", page, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes())


def _answer(page: Grey, places: list[Place], writing: Writing) -> Seen:
    if places[0].option:
        fills = {place.option or "": ink.fill_of(page, place.rect) for place in places}
        chosen = [letter for letter, fill in fills.items() if fill == "filled"]
        doubtful = [letter for letter, fill in fills.items() if fill == "marked"]
        doubt = (
            _LOST
            if "lost" in fills.values()
            else "A ring is marked but not cleanly filled."
            if doubtful
            else ""
        )
        return Seen(", ".join(chosen or doubtful), doubt)
    boxes = [ink.written_in(page, place.rect) for place in places]
    if None in boxes:
        return Seen("", _LOST)
    lines = [_read(box.ink, writing) for box in boxes if box and box.ink.any()]
    if any(box and box.overflows for box in boxes):
        return Seen("; ".join(line.text for line in lines), "The writing runs outside its box.")
    doubt = "" if all(line.sure for line in lines) else "The writing was not read for certain."
    return Seen("; ".join(line.text for line in lines), doubt)


def _read(written: ink.Ink, writing: Writing) -> handwriting.Read:
    """Cell by cell, unless the student wrote across the lines, as in `10 ± 2`."""
    frame = writing.frame
    if not (frame.brackets and (cells := ink.cells_of(written, frame.rows, frame.columns))):
        return handwriting.read(written, writing.alphabet)
    rows = [[handwriting.read(cell, writing.of_cells) for cell in row] for row in cells]
    if not (sure := all(cell.sure for row in rows for cell in row)):
        # As numbers, a bracket of the student's own would be read as a 1, and a ± would be lost.
        whole = handwriting.read(written, writing.alphabet)
        if re.search(r"±|^\(.*[;,].*\)$", whole.text):
            return whole
    text = "; ".join(", ".join(cell.text.rstrip(".,;") for cell in row) for row in rows)
    return handwriting.Read(text.join(frame.brackets), sure)
