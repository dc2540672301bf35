"""Progress of a long command, on a terminal's stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import click


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that takes (done, total). Jobs that end at once show nothing."""
    on_terminal = sys.stderr.isatty()
    # A log gets a line now and then; a terminal redraws one line often.
    pause = 0.2 if on_terminal else 10.0
    last = started = monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if monotonic() - last >= pause:
            last = monotonic()
            line = f"{label} {done:,}/{total:,}"
            click.echo(f"\r{line}" if on_terminal else line, nl=not on_terminal, err=True)

    try:
        yield report
    finally:
        if on_terminal and last != started:
            click.echo("\r\x1b[K", nl=False, err=True)
