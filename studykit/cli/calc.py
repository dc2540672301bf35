"""`studykit calc`."""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from studykit.errors import StudykitError
from studykit.locations import default_home
from studykit.text import printable

if TYPE_CHECKING:
    from studykit.expr.calculator import Calculator

LEAVE = ("exit", "quit", "exit()", "quit()")


@click.command(
    "calc",
    # Without -h, and passing on what it does not know, so that -2^2 and -sinh(1) are expressions.
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
    epilog="Example: studykit calc 't_test([0.7, -1.6, -0.2, 3.4], mu=0).p'",
)
@click.argument("expression", nargs=-1)
@click.option(
    "--figures",
    type=click.IntRange(1, 50),
    help="Significant figures to show.  [default: 12; 6 in reports and at the prompt]",
)
@click.pass_context
def command(ctx: click.Context, expression: tuple[str, ...], figures: int | None) -> None:
    """Evaluate EXPRESSION. With none, open the calculator, or read its lines from a pipe.

    Semicolons separate statements. `help(functions)` lists the functions, and read_csv("data.csv", "height")
    reads a column of a file.
    """
    if expression == ("-h",):
        click.echo(ctx.get_help())
        return
    if unknown := next((word for word in expression if re.fullmatch(r"--[a-z][a-z-]+(=.*)?", word)), None):
        raise click.NoSuchOption(unknown, ctx=ctx)

    from studykit.expr.calculator import Calculator

    if not expression and sys.stdin.isatty():
        converse(Calculator(figures=figures or 6, report_figures=figures or 6))
        return
    calculator = Calculator(echo=False, figures=figures or 12, report_figures=figures or 6)
    if expression:
        _print(calculator.run(" ".join(expression)))
        return
    for number, line in enumerate(_piped_lines(), 1):
        if line.strip() in LEAVE:
            return
        try:
            _print(calculator.run(line))
        except StudykitError as error:
            # Going on would work with stale variables, and print numbers that look right.
            raise StudykitError(f"line {number}: {error}") from error


def _piped_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)


def _print(output: str) -> None:
    if output:
        click.echo(printable(output))


def converse(calculator: "Calculator") -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion
    from prompt_toolkit.document import Document
    from prompt_toolkit.history import FileHistory

    class Names(Completer):
        def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
            word, names = calculator.completions(document.text_before_cursor)
            return (Completion(name, -len(word)) for name in names)

    home = default_home()
    home.mkdir(parents=True, exist_ok=True)
    session: PromptSession[str] = PromptSession(
        "> ", history=FileHistory(home / "calculator-history"), completer=Names(), complete_while_typing=False
    )
    click.echo("Type help for a guide. Tab completes a name, and quit or Ctrl+D leaves.", err=True)
    while True:
        try:
            # Pasted text arrives as one entry of several lines.
            for line in session.prompt().splitlines():
                if line.strip() in LEAVE:
                    return
                _print(calculator.run(line))
        except EOFError:
            return
        except KeyboardInterrupt:
            continue
        except StudykitError as error:
            click.secho(printable(str(error)), fg="red", err=True)
