"""One student's question with their tries at it, marked as a paper is. It saves nothing, and can be pickled.

A try is marked beside the student's other answers as they stood when it was given, and the best try counts.
So no later answer can lower a mark, and a corrected key finds a right answer among the earlier tries.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from studykit.content.model import Item
from studykit.errors import StudykitError
from studykit.marking.judge import judge
from studykit.marking.key import Slip
from studykit.problems.sets import derived_seed
from studykit.quiz.choices import Answer, Ruling, Rulings
from studykit.quiz.correction import corrected
from studykit.quiz.manifest import FrozenQuestion, frozen_question
from studykit.quiz.paper import Slot, draw_question
from studykit.quiz.plan import Entry
from studykit.quiz.responses import COMMENT, POINTS, Response
from studykit.quiz.scoring import WITHHELD, Mark, score_paper

_BLANK = "-"
_DRAWS = 3


class Try(NamedTuple):
    time: float
    mark: Mark


@dataclass(frozen=True)
class Sheet:
    question: FrozenQuestion
    rulings: Rulings
    allowed: int  # Tries at each answer.
    mastery: bool = False  # Then nothing waits for a person, and only a right answer earns points.
    tries: tuple[Try, ...] = ()
    given: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Points and a comment, by label.

    def slot(self, label: str) -> Slot:
        return next(slot for slot in self.question.slots if slot.label == label)

    def tries_at(self, label: str) -> list[Try]:
        return [self._restored(place) for place, each in enumerate(self.tries) if each.mark.label == label]

    def _restored(self, place: int) -> Try:
        """A right option that went against the student's own slip earns its mark once they mend that."""
        time, mark = self.tries[place]
        if mark.note.startswith(WITHHELD):
            labels = [slot.label for slot in self.question.slots]
            wrong = {each.mark.label for each in self.tries[:place] if each.mark.status != "correct"}
            mended = {each.mark.label for each in self.tries[place:] if each.mark.status == "correct"}
            if wrong & mended & set(labels[: labels.index(mark.label)]):
                return Try(time, mark._replace(status="correct", earned=mark.points, note=""))
        return self.tries[place]

    def marks(self) -> list[Mark]:
        """Those that count. It judges nothing, and so is quick."""
        return list(self._counted)

    @cached_property
    def _counted(self) -> list[Mark]:
        cells = self._cells({})
        for label, (points, comment) in self.given.items():
            column = self.question.column(self.slot(label))
            cells |= {column + POINTS: points, column + COMMENT: comment}
        marks = score_paper([self.question], Response.of(cells), self.rulings)
        return [self._best(mark) for mark in marks if not self.mastery or self.slot(mark.label).key]

    def _best(self, plain: Mark) -> Mark:
        own = [each.mark for each in reversed(self.tries_at(plain.label))]
        best = max(own, key=lambda mark: mark.earned or 0, default=None)
        if plain.status in ("by hand", "credited"):
            return plain._replace(typed=best.typed if best else "")
        if best is None:
            return plain._replace(typed="", status="blank", earned=0.0, note="")
        return best._replace(comment=plain.comment)

    def tries_left(self, mark: Mark) -> int:
        """Not so many that every option could be tried. Text may be rewritten until it is marked."""
        slot = self.slot(mark.label)
        if mark.status == "by hand" or mark.earned == mark.points:
            return 0
        most = self.allowed if slot.key else 100
        most = min(most, max(1, len(slot.options) - 1)) if slot.options and not slot.several else most
        return max(0, most - len(self.tries_at(mark.label)))

    def try_out(self, label: str, typed: str) -> Mark | str:
        """The mark for a further try or, in Markdown, why it does not count as one."""
        mark, slot = self._marked(self.tries, label, typed), self.slot(label)
        if slot.key is None or mark.status not in ("unreadable", "blank"):
            return mark
        # The mark's own note is for the instructor, and holds the key.
        verdict = None if slot.options else judge(typed, slot.key)
        return (
            verdict.message if verdict and verdict.status == "invalid" else "That is not an answer to this."
        )

    def regraded(self, item: Item | None) -> "Sheet":
        """With every try marked again, and with the keys of `item` if it is given."""
        sheet = replace(self, question=corrected(self.question, item)) if item else self
        marked = (
            Try(time, sheet._marked(self.tries[:place], mark.label, mark.typed))
            for place, (time, mark) in enumerate(self.tries)
        )
        return replace(sheet, tries=tuple(marked))

    def _marked(self, before: Sequence[Try], label: str, typed: str) -> Mark:
        earlier = [slot.label for slot in self.question.slots]
        earlier = earlier[: earlier.index(label)]
        standing: dict[str, Mark] = {}
        for mark in (each.mark for each in before if each.mark.label in earlier):
            # What followed from an answer that has since been redone counts for no option.
            if self.slot(label).options and mark.label in standing:
                later = earlier[earlier.index(mark.label) :]
                standing = {name: it for name, it in standing.items() if not (it.follows and name in later)}
            standing[mark.label] = mark
        texts = {name: mark.typed for name, mark in standing.items()} | {label: typed}
        own = {answer: self._ruling(answer) for answer in ((self.question.name, name) for name in texts)}
        marks = score_paper([self.question], Response.of(self._cells(texts)), own)
        return marks[len(earlier)]

    def _ruling(self, answer: Answer) -> Ruling:
        ruling = self.rulings.get(answer, Ruling())._replace(drop=False, credit=False)
        return ruling._replace(follow_through=False) if self.mastery else ruling

    def _cells(self, typed: Mapping[str, str]) -> dict[str, str]:
        return {self.question.column(slot): typed.get(slot.label, _BLANK) for slot in self.question.slots}


class Wanted(NamedTuple):
    """A question to draw. Among several entries, the first with something to type is taken."""

    number: int
    entries: Sequence[Entry]
    seed: int
    shuffle: bool = False
    intro: str = ""


def draw(wanted: Sequence[Wanted]) -> list[tuple[Entry, FrozenQuestion]]:
    return list(map(_drawn, wanted))


def _drawn(wanted: Wanted) -> tuple[Entry, FrozenQuestion]:
    found = []
    for entry in wanted.entries:
        for again in range(_DRAWS):
            try:
                seed = derived_seed(wanted.seed, again)
                question = frozen_question(draw_question(entry, seed, wanted.number, shuffle=wanted.shuffle))
            except Exception as error:  # Whatever a template does to sympy, other numbers may serve.
                fault = f"{entry.item.file}:{entry.item.line}: {entry.item.id} cannot be drawn. {error}"
                continue
            if any(slot.key and not slot.options for slot in question.slots):
                return entry, question
            found.append((entry, question))
            break
    if not found:
        raise StudykitError(fault)
    return found[0]


def mark_record(mark: Mark) -> dict[str, Any]:
    slip = mark.slip and {name: getattr(mark.slip, name) for name in ("message", "text", "display", "line")}
    return mark._asdict() | {"slip": slip}


def read_mark(record: dict[str, Any]) -> Mark:
    return Mark(**record)._replace(slip=record["slip"] and Slip(**record["slip"]))


def ruling_records(rulings: Rulings) -> list[Any]:
    return [(*answer, ruling._asdict()) for answer, ruling in rulings.items()]


def read_rulings(records: list[Any]) -> Rulings:
    return {(name, label): Ruling(**fields) for name, label, fields in records}
