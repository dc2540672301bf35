"""`studykit study --plain`: an activity line by line, for screen readers and simple terminals."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence

import click

from studykit.activities.activity import LEAVE, REFRESH, Activity, Reply
from studykit.activities.view import Block, Command, View
from studykit.errors import StudykitError
from studykit.render.linear import linear
from studykit.study.collection import Collection
from studykit.text import counted, printable

# How a block is read out, where that is not its label and then its text.
_PHRASES = {
    "lesson": "Lesson: {text}",
    "correct": "{label}. You gave {text}",
    "incorrect": "{label}. You gave {text}",
    "line": "{label} follows: {text}",
    "key": "The answer is {text}",
    "rule": "It comes from {text}",
    "shown": "{label}. The answer is {text}",
    "done": "{text}.",
    "heading": "{text}, {label}",
    **dict.fromkeys(("text", "sentence", "calculation"), "{label} {text}"),
}


def _say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def read_out(blocks: Iterable[Block]) -> None:
    for block in blocks:
        text = linear(block.text) if block.markdown else block.text
        phrase = _PHRASES.get(block.role, "{label}: {text}") if text and block.label else "{label}{text}"
        _say(phrase.format(label=block.label, text=text))


def _line(prompt: str) -> str:
    click.echo(printable(f"{prompt}: "), nl=not sys.stdin.isatty())
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()


def _listed(caption: str, choices: Sequence[Command]) -> str:
    named = (f"{n} {c.label}{f' ({c.note})' if c.note else ''}" for n, c in enumerate(choices, 1))
    return f"{caption.rstrip('.') or 'Choose'}: {', '.join(named)}"


def _chosen(typed: str, choices: Sequence[Command]) -> Command:
    known = {name.lower(): choice for choice in choices for name in (choice.label, choice.argument)}
    known |= {str(number): choice for number, choice in enumerate(choices, 1)}
    if (choice := known.get(typed.lower())) is None:
        noun = "rating" if choices[0].name == "rate" else "choice"
        raise StudykitError(f"That is not a {noun}. Type a number from 1 to {len(choices)}.")
    return choice._replace(argument=_line(choice.asks)) if choice.asks else choice


def _prompt(view: View) -> str:
    if field := view.field:
        return f"Your answer{f' for {linear(field.name)}' if field.name else ''} ({field.wanted})"
    enter = f"Enter for {view.default.label}" if view.default else ""
    return (
        ", or ".join(filter(None, [_listed(view.caption, view.choices), enter]))
        if view.choices
        else f"Press {enter}"
    )


def run(collection: Collection, activity: Activity) -> None:
    if faults := collection.faults:
        _say(f"{counted(len(faults), 'fault')} in your deck files. The first: {faults[0]}", err=True)
    _say(f"{activity.title}. Type ? for help.")
    try:
        _Dialogue(activity).run()
    except (EOFError, KeyboardInterrupt):
        return


class _Dialogue:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._page, self._asked = 0, -1
        self._said: Counter[Block] = Counter()
        self._over = False

    def run(self) -> None:
        try:
            self._send(REFRESH)
            # Piped input was written for the questions, and a lesson must not use it up.
            if not sys.stdin.isatty() and self._activity.view().allows("all"):
                self._send(Command("all"))
            while not self._over:
                self._take_turn()
        except (EOFError, KeyboardInterrupt):
            _say()
            self._send(LEAVE)
            raise

    def _take_turn(self) -> None:
        if job := self._activity.job():
            try:
                outcome = job.work()
            except StudykitError as error:
                outcome = error
            self._follow(self._activity.deliver(job, outcome))
            return
        self._draw(view := self._activity.view())
        if view.default and view.default.name in ("continue", "leave"):
            self._send(view.default)  # What has been printed stays in view, so there is no page to turn.
            return
        try:
            typed = _line(f"{view.clock}. {_prompt(view)}" if view.clock else _prompt(view))
            if typed.startswith(":") or typed == "?":
                self._obey(view, *typed[1:].partition(" ")[::2])
            elif view.field:
                self._send(Command("answer", typed))
                if typed and (field := self._activity.view().field) and field.objection:
                    _say(f"Not marked. {linear(field.objection)}")
            elif typed and view.choices:
                self._send(_chosen(typed, view.choices))
            elif view.default:
                self._send(view.default)
        except StudykitError as error:
            _say(str(error))

    def _draw(self, view: View) -> None:
        if view.page != self._page:
            self._page, self._asked, self._said = view.page, -1, Counter()
            _say(f"\n{view.status}" if view.status else "")
        for block in view.blocks + view.tape:
            self._said[block] -= 1
            if self._said[block] < 0:
                read_out([block])
        self._said = Counter(view.blocks + view.tape)
        if view.field and self._asked != view.field.number:
            self._asked = view.field.number
            if view.field.draft:
                _say(f"You had typed: {view.field.draft}")
            read_out(Block("fact", text, f"Option {n}", True) for n, text in enumerate(view.field.options, 1))

    def _send(self, command: Command) -> None:
        self._follow(self._activity.handle(command))

    def _follow(self, reply: Reply) -> None:
        self._over = reply.closes
        for notice in reply.notices:
            _say(notice.text, err=notice.level == "warning")
        if aside := reply.aside:
            read_out(aside.blocks)
            if aside.choices and (typed := _line(_listed(aside.caption, aside.choices))):
                self._send(_chosen(typed, aside.choices))
        if reply.opens:
            _Dialogue(reply.opens).run()

    def _obey(self, view: View, name: str, argument: str) -> None:
        if (name := name.lower()) in ("quit", "q"):
            raise EOFError
        if view.allows(name):
            self._send(Command(name, argument))
        else:
            _say(f"There is no :{name} just now. You may type:" if name else "You may type:")
            offered = (f":{command.name} - {command.label}" for command in view.commands if command.label)
            _say("\n".join([*offered, ":quit - Save everything and stop"]))
