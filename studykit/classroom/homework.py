"""Working on one question of an assignment.

Until its solution is due, a student is told only what each try earned. A hint, a step or a slip's message
could hold the key, so none is shown.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from studykit.activities import wording
from studykit.activities.activity import LEAVE, REFRESH, Activity, read_as
from studykit.activities.view import Block, Command, Field, Role, View
from studykit.classroom.offering import Assignment
from studykit.classroom.papers import Papers
from studykit.classroom.sheet import Sheet
from studykit.errors import StudykitError
from studykit.problems.variant import VariantPart
from studykit.quiz.paper import Slot, option_letter, points_text
from studykit.quiz.scoring import WITHHELD, Mark
from studykit.study.attempt import Attempt


def parts(sheet: Sheet) -> Iterator[tuple[VariantPart, list[Slot]]]:
    slots = iter(sheet.question.slots)
    return ((part, [next(slots) for _ in part.keys or [None]]) for part in sheet.question.variant.parts)


def transcript(sheet: Sheet, *, solved: bool) -> Iterator[Block]:
    """The question and every try at it. Only when it is `solved` does it give anything away."""
    variant, marks = sheet.question.variant, {mark.label: mark for mark in sheet.marks()}
    if variant.stem:
        yield Block("text", variant.stem, markdown=True)
    for place, (part, slots) in enumerate(parts(sheet)):
        letter = f"({option_letter(place).lower()})" if len(variant.parts) > 1 else ""
        if part.front:
            yield Block("text", part.front, letter, True)
        for slot in slots:
            yield from _tries(sheet, part, slot, solved)
            yield from _standing(marks.get(slot.label), sheet)
            if solved and slot.key:
                right = "; ".join(option.display for option in slot.options if option.correct)
                yield Block("answer", right or wording.stated_key(slot.key, part), "Answer", True)
        if solved and part.back:
            yield Block("solution", part.back, "Solution", True)


def _tries(sheet: Sheet, part: VariantPart, slot: Slot, solved: bool) -> Iterator[Block]:
    own = sheet.tries_at(slot.label)
    for _, mark in own if slot.key else own[-1:]:
        role: Role = "correct" if mark.earned == mark.points else "shown" if mark.earned else "incorrect"
        label = {"correct": "Correct", "shown": "Partly right"}.get(role, "Incorrect")
        label = "Follows from your earlier answer" if mark.status == "follow-through" else label
        role, label = ("given", "Saved") if mark.earned is None else (role, label)
        if slot.options:
            letters = mark.typed.split(", ")
            chosen = (each.display for n, each in enumerate(slot.options) if option_letter(n) in letters)
            yield Block(role, "; ".join(chosen) or "none of these", label, True)
        else:
            named = wording.answer_label(slot.key, part) if slot.key and not slot.key.by_lines else ""
            yield Block(role, named + mark.typed, label)
        if solved and mark.slip:
            yield Block("remark", mark.slip.message, markdown=True)
        if solved and mark.note.startswith(WITHHELD):
            yield Block("remark", "That is the key, but your own working above leads to another option.")


def _standing(mark: Mark | None, sheet: Sheet) -> Iterator[Block]:
    if mark is None:
        yield Block("remark", "This answer does not count.")
        return
    if mark.status in ("by hand", "credited"):
        earned = f"{round(mark.earned or 0, 2):g} of {points_text(mark.points)}"
        yield Block("step", f"{earned}. {mark.comment}", "From your instructor")
    elif mark.comment:
        yield Block("step", mark.comment, "From your instructor")
    if mark.status in ("incorrect", "partial") and not sheet.tries_left(mark):
        yield Block("remark", "No tries are left.")


class Homework(Activity):
    """All that matters is in the class's records, so it can be dropped and begun again at any time."""

    def __init__(
        self, papers: Papers, assignment: Callable[[], Assignment], person: str, number: int, turn: str = ""
    ) -> None:
        """`turn` is that of a form that an earlier one drew, whose answer it is to take."""
        super().__init__()
        self._papers, self._assignment, self._person, self._number = papers, assignment, person, number
        self._label = turn.partition("-")[0]
        self._load()
        self.present(Attempt(self.work.sheet.question.variant))  # For the calculator.

    def _load(self) -> None:
        self.assignment = self._assignment()
        work = self._papers.work(self.assignment, self._person, self._number)
        if not (work and work.row.seen):
            raise StudykitError("There is no such question.")
        self.work = work
        is_open = self._papers.can_answer(self.assignment, work)
        self._open = {
            mark.label: mark for mark in work.sheet.marks() if is_open and work.sheet.tries_left(mark)
        }
        if self._label not in self._open:
            untried = [label for label in self._open if not work.sheet.tries_at(label)]
            self._choose(next(iter(untried or self._open), ""))

    def _choose(self, label: str) -> None:
        own = self.work.sheet.tries_at(label)
        key = self.work.sheet.slot(label).key if label else None
        is_revised = own and (key is None or key.by_lines or key.blanks)
        self._label, self.draft, self._objection = label, own[-1].mark.typed if is_revised else "", ""

    @property
    def folder(self) -> Path:
        return self.work.folder

    @property
    def turn(self) -> str:
        return f"{self._label}-{len(self.work.sheet.tries)}"

    def describe(self) -> View:
        row, sheet, topic = self.work.row, self.work.sheet, self.assignment.topics.get(self.work.row.topic)
        blocks = [Block("heading", topic.title if topic else f"Question {self._number}")]
        blocks += [Block("text", row.intro, markdown=True)] if row.intro else []
        blocks += transcript(sheet, solved=self._papers.shows_solution(self.assignment, row))
        commands = [Command("calc"), Command("table"), REFRESH, LEAVE]
        commands += [
            Command("part", label, f"Answer ({label})") for label in self._open if label != self._label
        ]
        commands += [Command("answer"), Command("draft")] if self._open else []
        commands += [Command("show", label="Give up, and see the solution")] if topic and self._open else []
        earned = f"{round(row.earned, 2):g} of {points_text(row.possible)}"
        is_closed = not self._papers.is_open(self.assignment, self._person)
        tried = [
            place for place, block in enumerate(blocks) if block.role in ("correct", "incorrect", "shown")
        ]
        return View(
            self.assignment.title,
            self._page,
            tuple(blocks),
            max(tried, default=0),
            tuple(commands),
            to_be_read=False,
            field=self._asked() if self._open else None,
            data=sheet.question.variant.data,
            tape=self.tape,
            waiting="Calculating…" if self.job() else "",
            status=earned + " · closed" * is_closed,
        )

    def _asked(self) -> Field:
        sheet, mark = self.work.sheet, self._open[self._label]
        part, slot = next((p, s) for p, slots in parts(sheet) for s in slots if s.label == self._label)
        key, left = slot.key, sheet.tries_left(mark)
        name = f"({slot.label}) " * (len(sheet.question.slots) > 1)
        name += (key and wording.answer_name(key, part)) or "Your answer"
        name += f" · {left} {'try' if left == 1 else 'tries'} left" if key else ""
        number = self._number * 1000 + sheet.question.slots.index(slot)
        options = tuple(option.display for option in slot.options)
        wanted = "your answer in words, for your instructor to mark. You can rewrite it until then"
        field = Field(
            number, name, name, wanted, options, slot.several, "", self._objection, long=key is None
        )
        if key is None or options:
            return field
        *lines, last = self.draft.strip().split("\n")
        reading, blanks = read_as(key, lines, last, self._objection)
        wanted = wording.what_to_type(key) + ", one to a line" * key.by_lines
        return field._replace(wanted=wanted, reading=reading, blanks=blanks, long=key.by_lines)

    def do_refresh(self, _: str) -> None:
        self._load()

    def do_part(self, label: str) -> None:
        if label in self._open:
            self._choose(label)

    def do_answer(self, typed: str) -> None:
        slot, typed = self.work.sheet.slot(self._label), typed.replace("\r\n", "\n").strip()
        if not typed:
            return
        self.draft, label = typed, self._label
        if slot.options:
            numbers = typed.replace(",", " ").split()
            letters = [option_letter(n) for n in range(len(slot.options)) if str(n + 1) in numbers]
            typed = ", ".join(letters) or ("none" if typed == "{}" else "?")
        try:
            self._objection = self._papers.answer(
                self._assignment(), self._person, self._number, label, typed
            )
        except StudykitError as error:
            self._objection = f"{error} It has cost no try."
        objection = self._objection
        self._label = label if objection or slot.key else ""
        self._load()
        if objection and self._label != label:
            self.tell(objection, "warning")
        elif not objection and self._label == label:
            self._choose(label)

    def do_show(self, _: str) -> None:
        self._papers.give_up(self._assignment(), self._person, self._number)
        self._load()
