"""Start-up and key presses beside a bare Textual app, both driven through a real pseudo-terminal.

Linux only: processor time and memory come from /proc.
"""

import argparse
import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from datetime import datetime, timedelta
from pathlib import Path

from studykit.study.collection import Collection

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    BINDINGS = [("3", "swap")]
    shown = 0

    def compose(self):
        yield Static("Question0: what is the variance of the sample mean?")

    def action_swap(self):
        self.shown += 1
        self.query_one(Static).update(f"Question{self.shown}: what is the variance of the sample mean?")

Bare().run()
"""
CARD = r"""## Card {n} {{#c{n}}}
Q: Question{n}: for $X_i \sim N(\mu, {n})$, what is the law of $\bar X$, and what is
$$\frac{{1}}{{{n}}}\sum_{{i=1}}^{{n}} (X_i-\bar X)^2$$
A: $\bar X \sim N(\mu, {n}/n)$, and the sum has the law $\chi^2_{{n-1}}$.

"""
# Longer than a frame, so that each key meets an idle app, as a person's would.
PAUSE = 0.06


class Terminal:
    def __init__(self, arguments, home):
        self._pty, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = os.environ | {"STUDYKIT_HOME": str(home), "TERM": "xterm-256color"}
        self.started = time.perf_counter()
        self._process = subprocess.Popen(
            [sys.executable, *arguments], stdin=child, stdout=child, stderr=child, env=environment
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()
        os.close(self._pty)

    def processor_time(self):
        threads = Path(f"/proc/{self._process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def megabytes(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def wait_for(self, text):
        seen = b""
        while text.encode() not in seen:
            if not select.select([self._pty], [], [], 25)[0]:
                raise TimeoutError(f"{text!r} never appeared after {seen[-2000:]!r}")
            seen += os.read(self._pty, 65536)

    def settle(self, seconds=PAUSE):
        while select.select([self._pty], [], [], seconds)[0]:
            os.read(self._pty, 65536)

    def press(self, keys, expected):
        """The seconds until the text is on the screen, and the processor time until all is quiet."""
        before, started = self.processor_time(), time.perf_counter()
        os.write(self._pty, keys.encode())
        self.wait_for(expected)
        elapsed = time.perf_counter() - started
        self.settle()
        return elapsed, self.processor_time() - before


def make_home(home, cards):
    """The bundled decks and a deck of cards with math. One card of it is due, and is shown first."""
    folder = home / "decks" / "bench"
    folder.mkdir(parents=True)
    for start in range(0, cards, 1000):
        text = "".join(CARD.format(n=n) for n in range(start, min(start + 1000, cards)))
        (folder / f"part-{start:07}.md").write_text(text, encoding="utf-8")
    with Collection(home, clock=lambda: datetime.now() - timedelta(days=30)) as collection:
        collection.configure(new_limit=1000)
        sitting = collection.study("bench")
        sitting.rate(sitting.next(), "good")
        while collection.browser.index():
            pass


def start(arguments, home, expected="Question0"):
    with Terminal(arguments, home) as terminal:
        terminal.wait_for(expected)
        return time.perf_counter() - terminal.started, terminal.processor_time()


def next_cards(home, presses):
    """Timings for the bare app and for studykit, taken in turns."""
    bare, ours = [], []
    with Terminal(["-c", BARE], home) as peer, Terminal(["-m", "studykit", "study", "bench"], home) as app:
        for terminal in (peer, app):
            terminal.wait_for("Question0")
            terminal.settle(0.5)
        for number in range(1, presses + 1):
            bare.append(peer.press("3", f"Question{number}:"))
            app.press("\r", "Again")
            ours.append(app.press("3", f"Question{number}:"))
    return bare, ours


def browse(home, cards, presses):
    with Terminal(["-m", "studykit"], home) as app:
        app.wait_for("Today")
        app.settle(0.5)
        app.press("b", "Browse")
        app.press("\r", "Search")
        app.press("G", "▌")
        pages = [app.press("\x1b[5~", "▌") for _ in range(min(presses, cards // 10))]
        return pages, app.megabytes()


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def row(name, bare, ours, summary):
    cells = []
    for column in (0, 1):
        peer, own = (summary([sample[column] for sample in samples]) * 1000 for samples in (bare, ours))
        cells += [f"{peer:.1f}", f"{own:.1f}", f"{own / peer:.2f}x"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def measure(home, cards, starts, presses):
    make_home(home, cards)
    runs = [
        (
            start(["-c", BARE], home),
            start(["-m", "studykit", "study"], home),
            start(["-m", "studykit"], home, "Press Enter"),
        )
        for _ in range(starts + 1)
    ]
    bare, to_question, to_home = zip(*runs[1:], strict=True)
    row(f"Start to first question, {cards:,} cards", bare, to_question, statistics.median)
    row(f"Start to home screen, {cards:,} cards", bare, to_home, statistics.median)
    swaps, ratings = next_cards(home, presses)
    row(f"Key to next card, median, {cards:,} cards", swaps, ratings, statistics.median)
    row(f"Key to next card, 95th percentile, {cards:,} cards", swaps, ratings, lambda v: percentile(v, 0.95))
    pages, megabytes = browse(home, cards, presses // 2)
    row(f"Browser, a page up, 95th percentile, {cards:,} cards", swaps, pages, lambda v: percentile(v, 0.95))
    return f"{megabytes:.0f} MB at {cards:,} cards"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small collection and few repeats")
    sizes, starts, presses = ([200], 3, 30) if parser.parse_args().quick else ([200, 100_000], 7, 80)
    print("| Job | Bare app, ms | studykit, ms | Ratio | Bare app, CPU ms | studykit, CPU ms | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        # Both sides run from bytecode, as installed packages do. The first round of starts writes it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder) / "bytecode")
        peaks = [measure(Path(folder) / str(cards), cards, starts, presses) for cards in sizes]
    print(f"\nPeak memory after browsing, without the engine's process: {', '.join(peaks)}.")


if __name__ == "__main__":
    main()
