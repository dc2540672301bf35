"""The marks for one student's answers: from frozen questions, what was given, and the rulings."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Literal, NamedTuple

from studykit.errors import StudykitError
from studykit.marking.follow import follow_through, leads_away
from studykit.marking.key import Key, Slip, Verdict
from studykit.marking.numbers.answers import ask_for_digits
from studykit.problems.generate import replay, script_of
from studykit.problems.variant import Variant
from studykit.quiz.accepting import accepted_share
from studykit.quiz.cells import Reading, read_cell
from studykit.quiz.choices import Ruling, Rulings
from studykit.quiz.manifest import FrozenQuestion, FrozenVersion
from studykit.quiz.paper import Slot, option_letter
from studykit.quiz.responses import COMMENT, POINTS, Response
from studykit.render.linear import linear
from studykit.workers.pool import isolated

Status = Literal[
    "correct", "partial", "follow-through", "incorrect", "blank", "unreadable", "unmarked", "by hand",
    "accepted", "few digits", "credited", "no right option",
]  # fmt: skip

TYPED = 3
FAULTY = "The working may deserve some points. "
WITHHELD = "It is the key, but earns nothing: "
UNCARRIED = (
    "It may follow from the student's slip in an earlier formula, which the key's working does not use."
)
_USUAL = Ruling()
_BLANKS = ("", "-", "–", "—", "na", "n/a", "blank")


class Mark(NamedTuple):
    """`earned` is None while the answer waits for a person. `note` says what that person should see.

    `read` is the answer as the marker took it: an option's own text, and points for decimal commas.
    """

    column: str
    name: str
    label: str
    points: float
    typed: str
    status: Status
    earned: float | None
    slip: Slip | None = None
    note: str = ""
    comment: str = ""  # A marker's, for the student.
    read: str = ""
    follows: bool = False  # Whether it is right given the student's earlier answers, paid for or not.
    wrong: bool = False  # What the marker found, whatever points it was then given.
    overruled: bool = False  # Whether points given by hand pass what the marker failed, or the reverse.

    @property
    def unexplained(self) -> bool:
        """Whether it is wrong by no slip that the author foresaw."""
        return self.wrong and self.earned != self.points and not (self.slip or self.follows)


Earlier = list[tuple[Key, Reading]]


def score_paper(questions: Iterable[FrozenQuestion], row: Response, rulings: Rulings) -> tuple[Mark, ...]:
    """A mark for each answer that is not dropped. It needs no file: see `Response.of`."""
    return tuple(mark for question in questions for mark in _scored(question, row, rulings))


def _scored(question: FrozenQuestion, row: Response, rulings: Rulings) -> Iterator[Mark]:
    earlier: Earlier = []
    for slot in question.slots:
        column, ruling = question.column(slot), rulings.get((question.name, slot.label), _USUAL)
        typed, comment = row.cells.get(column, ""), row.cells.get(column + COMMENT, "")
        mark = Mark(column, question.name, slot.label, slot.points, typed, "blank", 0.0, comment=comment)
        if waiting := _waiting(slot, column, row):
            mark = mark._replace(status="unmarked", earned=None, note=waiting)
        elif slot.key and (typed.casefold() not in _BLANKS or typed in slot.key.options):
            mark = _answered(mark, slot, slot.key, question, row, ruling, earlier)
        elif slot.several and not slot.letters and column in row.cells:
            # Where no option holds and none says so, ticking nothing is the right answer.
            mark = mark._replace(status="correct", earned=slot.points)
        hopeless = bool(slot.options) and not slot.several and not any(o.correct for o in slot.options)
        if hopeless and slot.key and mark.earned != mark.points:
            note = f"The key, {slot.key.text}, is not among this paper's options. Credit or drop the answer."
            mark = mark._replace(status="no right option", earned=None, note=note, slip=None)
        mark = _overridden(mark, row.cells.get(column + POINTS, ""))
        if (ruling.credit is True or (ruling.credit and hopeless)) and mark.earned != mark.points:
            mark = mark._replace(status="credited", earned=mark.points, note="")
        if not ruling.drop:
            yield mark


def _waiting(slot: Slot, column: str, row: Response) -> str:
    """What a person must do before the answer has a mark, or ""."""
    if column in row.held:
        return row.held[column]
    if slot.key is None:
        return f"Marked by hand: put the points in a column {column}{POINTS}."
    if row.cells.get(column):
        return ""
    if column in row.unsettled:
        return "The scan left this for a person. Run `studykit review`, or type it in, with - for a blank."
    if slot.key.by_lines:
        return f"Type its lines with ; between, or - if it is blank, or put the points in {column}{POINTS}."
    return ""


def _answered(
    mark: Mark,
    slot: Slot,
    key: Key,
    question: FrozenQuestion,
    row: Response,
    ruling: Ruling,
    earlier: Earlier,
) -> Mark:
    """The mark for what was given, which then joins `earlier`."""
    reading = read_cell(mark.typed, slot, key, mark.column in row.decimal_commas)
    mark = _marked(mark, reading, key)
    coarse = reading.verdict.status == "invalid" and reading.verdict.message == ask_for_digits(key)
    if (coarse or reading.verdict.status == "incorrect") and earlier:
        mark = _followed(mark, reading, key, question, earlier, ruling)
        if mark.status in ("correct", "follow-through"):
            mark = mark._replace(note="") if coarse else mark
            reading = reading._replace(verdict=Verdict("incorrect", follows=True))
    elif mark.status == "correct" and (key.options or len(slot.options) == 2) and ruling.follow_through:
        mark = _consistent(mark, slot, key, question, earlier, ruling)
    if reading.verdict.status == "correct" or mark.earned == mark.points:
        earlier.append((key, reading))
        return mark
    readable = coarse or reading.verdict.status != "invalid" or not slot.options
    shares: dict[Status, float] = {
        "accepted": accepted_share(reading.text, question, slot, ruling.accept.items()) if readable else 0,
        "partial": ruling.for_slip(mark.slip.message) if mark.slip else 0,
        "few digits": (ruling.few_digits or 0) if coarse else 0,
    }
    status = max(shares, key=shares.__getitem__)
    if shares[status] * mark.points > (mark.earned or 0) or (coarse and ruling.few_digits == 0):
        status = status if shares[status] else "few digits"
        slip = None if shares[status] == 1 else mark.slip
        mark = mark._replace(status=status, earned=shares[status] * mark.points, note="", slip=slip)
    if mark.status in ("accepted", "few digits"):
        # What the instructor pays for is a fair start for the answers that follow.
        reading = reading._replace(verdict=Verdict("incorrect", slip=reading.verdict.slip, follows=True))
    earlier.append((key, reading))
    return mark


def weight(slot: Slot) -> int:
    """How surely a right answer shows which paper was sat. An option may be luck."""
    return 1 if slot.options else TYPED


def fit(paper: FrozenVersion, row: Response) -> int:
    """The weight of the row's answers that are this paper's keys, or its slips typed out."""
    given = (
        (slot, read_cell(typed, slot, slot.key, column in row.decimal_commas).verdict)
        for column, _, slot in paper.answers
        if slot.key and (typed := row.cells.get(column))
    )
    return sum(
        weight(slot)
        for slot, verdict in given
        if verdict.status == "correct" or (verdict.slip is not None and not slot.options)
    )


def _consistent(
    mark: Mark, slot: Slot, key: Key, question: FrozenQuestion, earlier: Earlier, ruling: Ruling
) -> Mark:
    """Where a slip makes another option the one that pays, the key does not pay too: any guess would."""
    wrong = [reading.verdict for _, reading in earlier if reading.verdict.status != "correct"]
    if slot.several or not any(ruling.follow_through is True or _is_explained(each) for each in wrong):
        return mark
    with suppress(StudykitError):
        if not _leads_away(key, _steps(question), earlier):
            return mark
        for place, option in enumerate(slot.options):
            other = Reading(option.text, Verdict("incorrect"))
            pays = not option.correct and _followed(mark, other, key, question, earlier, ruling)
            if pays and pays.status == "follow-through":
                shown = f"{option_letter(place)}, {linear(option.display)}"
                note = f"{WITHHELD}the student's own working gives {shown}."
                return mark._replace(status="incorrect", earned=0.0, note=note)
    return mark


@isolated
def _leads_away(key: Key, steps: Variant, earlier: Earlier) -> bool:
    texts = [(asked, reading.text) for asked, reading in earlier]
    return _builds_on(key, steps, earlier) and leads_away(key, replay(steps), texts)


def _steps(question: FrozenQuestion) -> Variant:
    """All that a worker needs."""
    return replace(question.variant, stem="", parts=(), data={})


def _marked(mark: Mark, reading: Reading, key: Key) -> Mark:
    verdict, mark = reading.verdict, mark._replace(read=reading.text)
    if verdict.status == "invalid":
        return mark._replace(status="unreadable", note=f"{linear(verdict.message)} The key is {key.text}.")
    if verdict.status == "correct":
        return mark._replace(status="correct", earned=mark.points)
    mark = mark._replace(note=FAULTY + linear(verdict.message)) if key.by_lines else mark
    slip = None if verdict.slip is None else key.slips[verdict.slip]
    return mark._replace(
        status="partial" if reading.share else "incorrect",
        earned=mark.points * reading.share,
        slip=slip,
        wrong=True,
    )


def _followed(
    mark: Mark,
    reading: Reading,
    key: Key,
    question: FrozenQuestion,
    earlier: Earlier,
    ruling: Ruling,
) -> Mark:
    """Working on rightly from a wrong answer pays only if that answer was a known slip.

    Otherwise t = 0 followed by p = 1 would earn points, so the instructor decides.
    """
    steps = _steps(question)
    try:
        found = _following(reading.text, key, steps, earlier) if _builds_on(key, steps, earlier) else ""
    except StudykitError as error:
        return mark._replace(note=f"Follow-through could not be checked: {error}")
    if found == "rounding":
        return mark._replace(status="correct", earned=mark.points, slip=None)
    if not found:
        undecided = ruling.follow_through and not mark.slip and _passes_by_a_slip(key, steps, earlier)
        return mark._replace(note=mark.note or UNCARRIED) if undecided else mark
    mark = mark._replace(follows=True)
    if ruling.follow_through is True or (ruling.follow_through and found == "slip"):
        return mark._replace(status="follow-through", earned=mark.points, slip=None)
    note = "Follows from the student's own earlier answer, which is wrong by no known slip."
    return mark._replace(note=note) if ruling.follow_through else mark


def _builds_on(key: Key, steps: Variant, earlier: Earlier) -> bool:
    """Whether an earlier answer, or a step that a slip in it may have changed, leads to this one."""
    used = script_of(steps.source).leads_to(key.name)
    return any(k.name in used or reading.verdict.status != "correct" for k, reading in earlier)


def _passes_by_a_slip(key: Key, steps: Variant, earlier: Earlier) -> bool:
    """Whether a student may have worked from a slipped formula that the author's own steps do not use."""
    slipped = {k.name for k, reading in earlier if k.kind == "formula" and reading.verdict.slip is not None}
    return not key.options and bool(slipped - script_of(steps.source).leads_to(key.name))


@isolated
def _following(
    text: str, key: Key, steps: Variant, earlier: Earlier
) -> Literal["", "rounding", "slip", "error"]:
    """What in the earlier answers leads to this one."""
    run = replay(steps)

    def follows(given: Earlier) -> Verdict:
        return follow_through(text, key, run, [(k, r.text) for k, r in given])

    verdict = follows(earlier)
    if verdict.status == "correct":
        return "rounding"
    if not verdict.follows:
        return ""
    explained = [(k, r) for k, r in earlier if r.verdict.status == "correct" or _earns_trust(k, r.verdict)]
    return "slip" if len(explained) == len(earlier) or (explained and follows(explained).follows) else "error"


def _earns_trust(key: Key, verdict: Verdict) -> bool:
    """Anyone can write 0, so a slip that gives it shows no working."""
    numbers = [] if verdict.slip is None else [each.value for each in key.slips[verdict.slip].components]
    return _is_explained(verdict) and (any(numbers) or not numbers)


def _is_explained(verdict: Verdict) -> bool:
    return verdict.slip is not None or verdict.follows


def _overridden(mark: Mark, points: str) -> Mark:
    if not points:
        return mark
    given = float(points.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", points) else inf
    if given <= mark.points + 0.005:
        earned, judged = min(mark.points, given), mark.wrong or mark.status == "correct"
        overruled = judged and (mark.earned == mark.points) != (earned == mark.points)
        return mark._replace(status="by hand", earned=earned, note="", overruled=overruled)
    note = f"{mark.column}{POINTS} is ignored: {points} is not a number from 0 to {round(mark.points, 2):g}."
    return mark._replace(note=note)
