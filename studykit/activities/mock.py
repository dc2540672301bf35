"""A mock exam: setting the paper, sitting it, and reading it once it is marked."""

import re
from functools import partial
from typing import ClassVar

from studykit.activities import wording
from studykit.activities.activity import Activity, Job, as_listed
from studykit.activities.study import Study, drawing
from studykit.activities.transcript import so_far
from studykit.activities.view import Aside, Block, Command, View
from studykit.errors import StudykitError
from studykit.study.attempt import Attempt, earns_mark
from studykit.study.collection import Collection
from studykit.study.planning import mock
from studykit.study.planning.dates import read_minutes
from studykit.study.scheduling.settings import check_whole
from studykit.study.sittings.variants import Delivery
from studykit.text import counted

ABOUT = f"""\
A timed paper of problems from across the topics, one for every {mock.MINUTES_A_QUESTION} minutes. There are \
no hints and no verdicts until you hand it in. Then you get it back marked, with the solutions and a drill \
of what you missed.

Each answer is saved as you enter it, and the clock stops if you leave. Every paper is kept. \
Your schedule stays as it is."""
_LAST_SECONDS = 120


class MockMenu(Activity):
    title = "Mock exam"

    def __init__(self, collection: Collection, *selectors: str) -> None:
        super().__init__()
        self.collection, self.minutes = collection, 30
        planned = exam.selectors if (exam := collection.plan.current) else ()
        self.selectors = selectors or tuple(name for name in planned if collection.course.find(name))
        self._draft: mock.Draft | None = None
        self.read(Block("text", ABOUT, markdown=True))

    def describe(self) -> View:
        topics, minutes = wording.describe_topics(self.collection.course, self.selectors), str(self.minutes)
        choices = [
            Command("start", label="Start a new paper"),
            Command("topics", "", "Topics", topics, "Decks or topics with commas between, or none for all"),
            Command(
                "length", minutes, "Length", counted(self.minutes, "minute"), "In minutes, or like 1.5 hours"
            ),
        ]
        if results := self.collection.mock.results():
            choices.append(Command("review", "1", "Your last paper", _outcome(results[0])))
        if len(results) > 1:
            choices.append(Command("papers", "", "All your papers", str(len(results))))
        if (paper := self.collection.mock.paper) and not paper.handed_in:
            left = counted(len(paper.unfinished), "question"), wording.clock_face(paper.seconds_left)
            choices.insert(0, Command("open", "", "Carry on", "{} and {} left".format(*left)))
        view = super().describe()._replace(choices=tuple(choices))
        if draft := self._draft:
            return view._replace(waiting="Setting the paper…", progress=len(draft.drawn) / draft.questions)
        return view

    def do_topics(self, text: str) -> None:
        """One selector to a line or, on a single line, with commas between."""
        names = re.split("\n" if "\n" in text else "[,;]", text)
        self.selectors = tuple(self.collection.resolve([name.strip() for name in names if name.strip()]))

    def do_length(self, text: str) -> None:
        check_whole("The length in minutes", minutes := read_minutes(text), 1, mock.MOST_MINUTES)
        self.minutes = minutes

    def do_open(self, _: str) -> None:
        if paper := self.collection.mock.paper:
            self._draft = None
            self.reply.opens = (MarkedPaper if paper.handed_in else MockExam)(self.collection, paper)

    def do_papers(self, _: str) -> None:
        choices = (
            Command("review", str(number), f"{result.date.day} {result.date:%b %Y}", _outcome(result))
            for number, result in enumerate(self.collection.mock.results(), 1)
        )
        self.reply.aside = Aside("Your papers", choices=tuple(choices), caption="The latest is first.")

    def do_review(self, number: str) -> None:
        results, self._draft = self.collection.mock.results(), None
        paper = self.collection.mock.open(results[_index(number, len(results), "papers")])
        self.reply.opens = MarkedPaper(self.collection, paper)

    def do_start(self, consent: str) -> None:
        if self.collection.mock.under_way and consent != "discard":
            choices = (
                Command("refresh", label="Keep it"),
                Command("start", "discard", "Discard it and start again"),
            )
            self.reply.aside = Aside("New paper", choices=choices, caption="A paper is under way.")
        elif self._draft is None:
            self._draft = self.collection.mock.draft(*self.selectors, minutes=self.minutes)

    def job(self, *, ahead: bool = False) -> Job | None:
        return drawing(self._draft.orders[0][1], partial(self._add, self._draft)) if self._draft else None

    def _add(self, draft: mock.Draft, delivery: Delivery) -> None:
        draft.add(delivery)
        if draft is self._draft and not draft.orders:
            self._draft = None
            self.reply.opens = MockExam(self.collection, self.collection.mock.begin(draft))


class MockExam(Activity):
    """Each command first takes the time that has passed off the clock. One that comes too late is lost.

    It also puts what has been typed so far on the paper, so that no way of leaving a question loses that.
    """

    title = "Mock exam"
    feedback: ClassVar[bool] = False
    giving_up: ClassVar[str] = "Leave blank"

    def __init__(self, collection: Collection, paper: mock.Paper) -> None:
        super().__init__()
        self.collection, self.paper = collection, paper
        self._ticked: float | None = None  # The clock starts with the first command.
        self._go_to(next(iter(paper.unfinished), 0))

    def describe(self) -> View:
        view, paper = super().describe(), self.paper
        onward = Command("next", label="Next question" if paper.unfinished else "Finish")
        commands = [
            onward,
            Command("list", label="Go to any question, or hand in"),
            Command("go"),
            Command("hand_in"),
        ]
        if self.attempt and (self.attempt.answers or self.attempt.lines):
            commands.append(Command("redo", label="Clear this question's answers"))
        return view._replace(
            field=view.field and view.field._replace(draft=self.draft),
            commands=(*commands, *view.commands),
            default=onward if self.finished else view.default,
            status=f"{len(paper.variants) - len(paper.unfinished)} of {len(paper.variants)} answered",
            clock=f"{wording.clock_face(paper.seconds_left)} left",
            urgent=paper.seconds_left <= _LAST_SECONDS,
        )

    def apply(self, command: Command) -> None:
        paper, now = self.paper, self.collection.clock().timestamp()
        passed = 0 if self._ticked is None else now - self._ticked
        if not paper.handed_in and passed >= paper.seconds_left:
            self.tell("Time is up.")
        # A letter typed is not worth a write to the disk.
        if not paper.handed_in and (command.name != "draft" or passed >= paper.seconds_left):
            paper.keep_draft(self._index, self._typed_so_far())
            paper.spend(passed)
            self._ticked = now
        if not paper.handed_in:
            super().apply(command)
        if paper.handed_in:
            self.reply.closes = True
            self.reply.opens = None if command.name == "leave" else MarkedPaper(self.collection, paper)

    def stepped(self, attempt: Attempt) -> None:
        attempt.advance()
        self.paper.save(self._index, attempt)
        self.paper.keep_draft(self._index, self._typed_so_far())

    def _go_to(self, index: int) -> None:
        self._index, variants = index, self.paper.variants
        marks = counted(mock.answers_in(variants[index]), "mark")
        self.present(
            attempt := self.paper.attempt(index),
            [Block("heading", f"Question {index + 1} of {len(variants)}", marks)],
        )
        attempt.advance()
        self.draft = self.paper.drafts[index]
        if attempt.key and attempt.key.by_lines:
            *attempt.lines, self.draft = self.draft.split("\n")

    def _typed_so_far(self) -> str:
        if not (self.attempt and self.attempt.key):
            return ""
        return "\n".join([*self.attempt.lines, as_listed(self.draft, self.attempt.key)])

    def _enter_draft(self) -> None:
        """An empty box would end a derivation."""
        if self.draft.strip():
            self.do_answer(self.draft)

    def _turn_to(self, index: int) -> None:
        """What is in the box is entered first. If it cannot be read, it waits there."""
        self._enter_draft()
        if self.draft.strip():
            self.tell(f"What you typed for question {self._index + 1} cannot be read yet. It is kept.")
        self._go_to(index)

    def do_show(self, _: str) -> None:
        """Only the rest of the part is left blank, since a wrong answer costs no more than none."""
        assert self.attempt
        part = self.attempt.index
        self._enter_draft()
        if self.attempt.lines:
            self.do_answer("")
        if self.attempt.index == part and not self.finished:
            super().do_show(_)

    def do_next(self, _: str) -> None:
        if others := [index for index in self.paper.unfinished if index != self._index]:
            self._turn_to(next((index for index in others if index > self._index), others[0]))
        else:
            self._enter_draft()
            self.do_list("")

    def do_go(self, number: str) -> None:
        if (index := _index(number, len(self.paper.variants), "questions")) != self._index:
            self._turn_to(index)

    def do_redo(self, _: str) -> None:
        self.paper.save(self._index, Attempt(self.paper.variants[self._index]))
        self.paper.keep_draft(self._index, "")
        self._go_to(self._index)

    def do_list(self, _: str) -> None:
        paper, choices = self.paper, []
        for number, (variant, typed) in enumerate(zip(paper.variants, paper.typed, strict=True), 1):
            given = f"{len(typed) - typed.count(None)} of {counted(mock.answers_in(variant), 'answer')} given"
            given += ", and one typed" if paper.drafts[number - 1].strip() else ""
            choices.append(Command("go", str(number), f"Question {number}", given))
        # While questions are open, a stray Enter must not end the exam.
        choices.insert(len(choices) if paper.unfinished else 0, Command("hand_in", label="Hand in the paper"))
        left = (
            f"{counted(len(paper.unfinished), 'question')} still open." if paper.unfinished else "All done."
        )
        self.reply.aside = Aside("Your paper", choices=tuple(choices), caption=left)

    def do_hand_in(self, _: str) -> None:
        self.paper.hand_in()


class MarkedPaper(Activity):
    title = "Marked paper"

    def __init__(self, collection: Collection, paper: mock.Paper) -> None:
        super().__init__()
        self.collection, self.paper = collection, paper
        self._marked = mock.Marked([])
        self._choices: list[Command] = []
        self.index = 0  # Of the question in view.

    def describe(self) -> View:
        view, paper = super().describe(), self.paper
        if not self._choices:
            return view._replace(waiting="Marking…")
        (earned, possible), used = (
            self._marked.total,
            wording.clock_face(paper.minutes * 60 - paper.seconds_left),
        )
        drill = [Command("drill", label="Drill what you missed")] if self._marked.missed else []
        return view._replace(
            commands=(*drill, *view.commands),
            choices=tuple(self._choices),
            caption=f"{earned} of {counted(possible, 'mark')} · {earned / possible:.0%}",
            status=f"{used} of {counted(paper.minutes, 'minute')} used",
        )

    def job(self, *, ahead: bool = False) -> Job | None:
        return None if self._choices else Job(self.paper.marking(), self._adopt)

    def _adopt(self, marked: mock.Marked | StudykitError) -> None:
        if isinstance(marked, StudykitError):
            self.tell(f"Follow-through was not checked. {marked}", "warning")
            marked = self.paper.marking()(follow=False)
        else:
            self.paper.keep_marks(marked)
        self._marked = marked
        for index, (earned, possible) in enumerate(marked.scores):
            card = self.collection.cards.load(self.paper.cards[index])
            title = card.topic.title if card else self.paper.variants[index].id
            self._choices.append(
                Command("go", str(index + 1), title, f"{earned}/{possible}", share=earned / possible)
            )
        self.do_go(str(next(iter(marked.missed), 0) + 1))

    def do_go(self, number: str) -> None:
        self.index = _index(number, len(self.paper.variants), "questions")
        attempt = self._marked.attempts[self.index]
        source = Block("heading", label=f"{attempt.variant.id} · seed {attempt.variant.seed}")
        heading = Block("heading", f"Question {self.index + 1}", _followed(attempt))
        unread = [
            Block("sentence", text, "Not read:") for text in [self.paper.drafts[self.index]] if text.strip()
        ]
        self.read(heading, *so_far(attempt, exam=True)[0], *unread, source)

    def do_drill(self, _: str) -> None:
        self.reply.opens = Study(
            self.collection, title="what you missed", practice=self.paper.drill(self._marked)
        )


def _outcome(result: mock.Result) -> str:
    (earned, possible), length = result.total, counted(result.minutes, "minute")
    return (
        f"{earned} of {counted(possible, 'mark')} · {earned / possible:.0%} · {length}"
        if possible
        else length
    )


def _followed(attempt: Attempt) -> str:
    carried = [a for a in attempt.answers if a.verdict.follows and a.verdict.status != "correct"]
    earned = sum(map(earns_mark, carried))
    notes = [f"{counted(earned, 'mark')} for follow-through"] * bool(earned)
    return "; ".join(notes + ["a 0 earns no mark for follow-through"] * (earned < len(carried)))


def _index(number: str, count: int, things: str) -> int:
    if number not in (numbers := [str(n + 1) for n in range(count)]):
        raise StudykitError(f"The {things} are numbered from 1 to {count}.")
    return numbers.index(number)
