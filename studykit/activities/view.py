"""What an interface draws. It is all plain data, and holds no key that the learner has yet to see."""

from typing import Literal, NamedTuple

Role = Literal[
    "heading", "lesson", "text", "sentence", "lead", "fact", "meter", "done", "warning",
    "hint", "line", "given", "checking", "correct", "incorrect", "shown", "key", "rule",
    "remark", "step", "answer", "slip", "solution", "calculation",
]  # fmt: skip


class Block(NamedTuple):
    """One paragraph. The role says what it is, and each interface knows how that looks."""

    role: Role
    text: str = ""
    label: str = ""  # Never Markdown.
    markdown: bool = False  # Whether `text` is.
    share: float = 0  # How full a meter is.


class Command(NamedTuple):
    """`handle` reads the name and the argument. The rest is how a view offers the command."""

    name: str
    argument: str = ""
    label: str = ""
    note: str = ""
    asks: str = ""  # What to ask the learner for, if the argument is theirs to give.
    share: float = 0  # Of a marked question's marks, how many were earned.


class Field(NamedTuple):
    """The answer that is being asked for. `answer` gives it, and `draft` says what is typed so far."""

    number: int  # Changes with each answer, or line of working, on this page.
    name: str  # Markdown, and empty unless it tells the learner something.
    label: str  # The name as plain text, ready for the answer to follow it.
    wanted: str
    options: tuple[str, ...]  # Markdown. Answer with their numbers, counted from 1.
    several: bool
    reading: str  # How the draft is read, in LaTeX.
    objection: str  # Why the draft was not marked, in Markdown.
    draft: str = ""  # What the box starts with, where something was typed before and not entered.
    blanks: tuple[str, ...] = ()  # Of a table, each with what the draft puts in it, in Markdown.
    long: bool = False  # Whether it takes several lines at once.


class View(NamedTuple):
    title: str
    page: int  # Changes when the blocks start afresh. Until then they are only added to.
    blocks: tuple[Block, ...]
    latest: int  # The index of the block to read next.
    commands: tuple[Command, ...]  # With the choices and the default, all that is allowed now.
    to_be_read: bool = True  # To its end, before going on. A question is not.
    default: Command | None = None  # What Enter does.
    field: Field | None = None
    choices: tuple[Command, ...] = ()  # Those to lay before the learner, under the caption.
    caption: str = ""
    data: dict[str, str] | None = None  # What the calculator holds, where there is one.
    tape: tuple[Block, ...] = ()  # What it has worked out.
    waiting: str = ""  # What the activity's `job` is for, while one is needed.
    status: str = ""
    progress: float | None = None
    clock: str = ""
    urgent: bool = False

    def allows(self, name: str) -> bool:
        return any(c and c.name == name for c in (self.default, *self.choices, *self.commands))


BLANK = View("", 0, (), 0, ())
Level = Literal["receipt", "news", "warning"]  # A receipt can go unsaid where the view is seen.


class Notice(NamedTuple):
    text: str
    level: Level


class Aside(NamedTuple):
    """Something to read or to choose from, over the view. Closing it needs no command."""

    title: str
    blocks: tuple[Block, ...] = ()
    choices: tuple[Command, ...] = ()
    caption: str = ""
