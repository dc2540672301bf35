"""The pages of `studykit review`: a list of the questions, and one box at a time."""

import math
import threading
from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from studykit.activities.view import Notice
from studykit.errors import StudykitError
from studykit.quiz.decisions import Decision, Item
from studykit.quiz.printed import WHO, Rect, Size
from studykit.quiz.review import Box, Review
from studykit.web.personal import OWNER
from studykit.web.site import Call, Page

_AROUND = (70, 16)  # Points of the page that are shown beside a box, and above and below it.


class ReviewPages:
    def __init__(self, review: Review) -> None:
        self._review, self._lock = review, threading.Lock()
        self._made: dict[int, list[tuple[str, int]]] = {}  # By stack: each decision's id and place, to undo.
        self._trouble: list[Notice] = []

    def pages(self) -> list[Page]:
        return [
            Page("/", self._overview, [OWNER.role]),
            Page("/question/{stack:int}", self._question, [OWNER.role], ("GET", "POST")),
            Page("/question/{stack:int}/working/{place:int}", self._working, [OWNER.role]),
        ]

    def _overview(self, call: Call) -> Response:
        review = self._review
        with self._lock:
            rows = [
                (stack.title, sum(map(review.waits, stack.boxes)), len(stack.boxes))
                for stack in review.stacks
            ]
            undoable = next((number for number in reversed(self._made) if self._made[number]), None)
            gaps, (settled, total) = sum(1 for _ in review.pile.gaps()), review.summary()
        figures = {"rows": rows, "settled": settled, "total": total, "gaps": gaps, "undoable": undoable}
        return call.page("review.html", notices=self._trouble, folder=review.pile.folder, **figures)

    def _stack(self, call: Call) -> tuple[int, list[Box]]:
        if (number := call.request.path_params["stack"]) >= len(self._review.stacks):
            raise HTTPException(404, "There is no such question.")
        return number, self._review.stacks[number].boxes

    def _question(self, call: Call) -> Response:
        (number, boxes), command = self._stack(call), call.value("do")
        place = int(typed) if (typed := call.value("place")).isdecimal() and int(typed) < len(boxes) else None
        if command == "draft" and place is not None:
            return call.page("verdict.html", mark=self._review.mark(boxes[place], call.value("argument")))
        every = "all" in call.request.query_params
        with self._lock:
            stay = self._apply(call, command, number, place) if command else None
            wanted = self._review.is_scanned if every else self._review.waits
            start = 0 if place is None else place + 1
            turn = [*range(start, len(boxes)), *([] if every else range(start))]
            ahead = [each for each in turn if wanted(boxes[each])]
            shown = stay if stay is not None else next(iter(ahead), None)
            response = (
                RedirectResponse("/", 303) if shown is None else self._box(call, number, shown, len(ahead))
            )
        coming = [boxes[each] for each in ahead[:3]]
        response.background = BackgroundTask(self._catch_up, coming, bool(command))
        return response

    def _apply(self, call: Call, command: str, number: int, place: int | None) -> int | None:
        """Returns the place to show next, unless that is just the next in turn."""
        decisions, made = self._review.decisions, self._made.pop(number, [])
        self._made[number] = made
        if command == "undo" and made:
            name, place = made.pop()
            decisions.undo(name)
        if command in ("undo", "skip") or place is None:
            return place if command == "undo" else None
        box = self._review.stacks[number].boxes[place]
        if command == "item":
            decisions.set_item(box.answer, call.value("item"), _item(call))
            return place
        decision, typed = _decision(call, command, box), call.value("argument").strip()
        if _is_unread(box) and decision.text == "-" and not (typed or decision.ticks):
            return place  # A stray Enter must not make a blank of it.
        made.append(
            (decisions.decide(box.paper.code, box.column, decision, call.value("over").split()), place)
        )
        return None

    def _box(self, call: Call, number: int, place: int, left: int) -> Response:
        review, stack = self._review, self._review.stacks[number]
        box = stack.boxes[place]
        standing = review.standing(box)
        decision = next(iter(standing.values()), Decision(box.seen.text))
        disputed = [d.text or f"{review.points(box, d.ticks or ()):g} points" for d in set(standing.values())]
        return call.page(
            "review_box.html",
            title=stack.title,
            number=number,
            place=place,
            left=left,
            done=1 - left / len(stack.boxes),
            box=box,
            is_name=box.column == WHO,
            over=" ".join(standing),
            decision=decision,
            unread=_is_unread(box),
            doubt=f"Markers disagree: {' or '.join(disputed)}."
            if len(disputed) > 1
            else ""
            if standing
            else box.seen.doubt,
            pictures=self._pictures(box),
            has_working=any(
                review.pile.images(box.paper, a.page) for a in box.paper.areas if a.answer == box.column
            ),
            rubric=review.decisions.rubric(box.answer, box.slot.points),
            can_undo=bool(self._made.get(number)),
            notices=self._trouble,
            mark=review.mark(box, decision.text),
        )

    def _pictures(self, box: Box) -> list[str]:
        paper, found = box.paper, []
        for page in self._review.pile.pages_of(paper, box.column):
            boxes = [each.rect for each in paper.boxes if (each.answer, each.page) == (box.column, page)]
            rect = _spanning(
                boxes or [a.rect for a in paper.areas if (a.answer, a.page) == (box.column, page)]
            )
            rect = _grown(rect, *_AROUND) if boxes else _grown(rect, 0, 6)
            for image in self._review.pile.images(paper, page):
                jpeg = _cut(image, paper.size, rect, () if box.column == WHO else _names(box, page))
                found.append(f"data:image/jpeg;base64,{b64encode(jpeg).decode()}")
        return found

    def _working(self, call: Call) -> Response:
        """The pages that the part is on, whole, since working strays."""
        _, boxes = self._stack(call)
        for box in boxes[call.request.path_params["place"] :][:1]:
            pages = sorted({area.page for area in box.paper.areas if area.answer == box.column})
            found = [
                (image, page) for page in pages for image in self._review.pile.images(box.paper, page)[-1:]
            ]
            size = box.paper.size
            cuts = [
                Image.open(BytesIO(_cut(image, size, (0, 0, *size), _names(box, page))))
                for image, page in found
            ]
            if cuts:
                whole = Image.new("L", (cuts[0].width, cuts[0].height * len(cuts)))
                for count, cut in enumerate(cuts):
                    whole.paste(cut, (0, count * cut.height))
                return Response(_jpeg(whole), media_type="image/jpeg")
        raise HTTPException(404, "That page has not been scanned.")

    def _catch_up(self, coming: Sequence[Box], changed: bool) -> None:
        """While the marker looks at a box, the next are cut out and the response sheet is written."""
        for box in coming:
            self._pictures(box)
        with self._lock:
            try:
                if changed:
                    self._review.pile.write_sheet(self._review.sheet())
                    self._trouble = []
            except (StudykitError, OSError) as error:
                self._trouble = [
                    Notice(f"Your decisions are saved, but the sheet is not. {error}", "warning")
                ]


def _is_unread(box: Box) -> bool:
    return bool(box.slot.key and box.seen.doubt and not box.seen.text)


def _decision(call: Call, command: str, box: Box) -> Decision:
    text, comment = call.value("argument").strip(), call.value("comment").strip()
    ticks = tuple(sorted(map(str, call.form.getlist("tick"))))
    if command == "right" and box.slot.key:
        return Decision(box.slot.letters or box.slot.key.text, None, comment)
    if command == "wrong" or (box.slot.key is None and box.column != WHO):
        return Decision("", () if command == "wrong" else ticks, comment)
    return Decision(text or "-" * (box.column != WHO), ticks or None, comment)


def _item(call: Call) -> Item:
    try:
        points = float(call.value("points").replace(",", ".").replace("−", "-"))
    except ValueError:
        points = math.nan
    if not (math.isfinite(points) and call.value("text").strip()):
        raise StudykitError("A rubric's item needs some words and a number of points, such as 0.5 or -1.")
    return Item(call.value("text").strip(), points)


def _names(box: Box, page: int) -> tuple[Rect, ...]:
    return tuple(area.rect for area in box.paper.areas if (area.answer, area.page) == (WHO, page))


def _spanning(rects: Sequence[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _grown(rect: Rect, across: float, down: float) -> Rect:
    return rect[0] - across, rect[1] - down, rect[2] + across, rect[3] + down


@lru_cache(maxsize=64)
def _cut(file: Path, size: Size, rect: Rect, hidden: tuple[Rect, ...]) -> bytes:
    with Image.open(file) as page:
        scale = page.width / size[0]
        for each in hidden:
            ImageDraw.Draw(page).rectangle([edge * scale for edge in _grown(each, 30, 0)], fill=200)
        left, top, right, bottom = (round(edge * scale) for edge in rect)
        return _jpeg(page.crop((max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height))))


def _jpeg(image: Image.Image) -> bytes:
    image.save(saved := BytesIO(), "JPEG", quality=80)
    return saved.getvalue()
