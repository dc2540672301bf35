"""Multiple-choice options for a key."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from random import Random
from typing import NamedTuple

from studykit.marking.judge import choice_text
from studykit.marking.key import Key, covers, interval_places, lay_out
from studykit.problems.sets import shuffled
from studykit.stats.numbers import round_figures, settled

Numbers = tuple[float, ...]


class Option(NamedTuple):
    """`display` is Markdown, `text` is what typing this answer would be, and `slip` indexes the key's."""

    display: str
    text: str
    correct: bool = False
    slip: int | None = None


def own_options(key: Key, seed: int | None = None) -> tuple[Option, ...]:
    """The options of a choice: as the author ordered them, or shuffled by a seed."""
    slips = {slip.chosen: number for number, slip in reversed(list(enumerate(key.slips)))}
    options = [
        Option(label, choice_text(key, (place,)), place in key.chosen, slips.get((place,)))
        for place, label in enumerate(key.options)
    ]
    return tuple(options) if seed is None else _mixed(options, seed)


def slip_options(key: Key, seed: int) -> tuple[Option, ...]:
    """A formula, set or distribution among its slips. There may be none."""
    options = {key.display: Option(key.display, key.text, correct=True)}
    for number, slip in enumerate(key.slips):
        options.setdefault(slip.display, Option(slip.display, slip.text, slip=number))
    return _mixed(list(options.values()), seed)


def numeric_options(key: Key, count: int, seed: int) -> tuple[Option, ...]:
    """The key and `count - 1` wrong options that differ in print and that the marker rejects.

    The key's rank is drawn first. Slips then fill the places on either side of it, and made-up
    values the rest: using every slip would put the key at the same rank in every version.
    """
    rng = Random(seed)
    ladder = _Ladder(key)
    below = int(rng.random() * count)
    wanted = {-1: below, 1: count - 1 - below}
    slips = shuffled(ladder.slips, str, seed)
    for side in (-1, 1):
        on_side = [n for n in slips if (ladder.size(ladder.slips[n]) > ladder.start) == (side > 0)]
        for number in on_side:
            if wanted[side] and ladder.add(ladder.slips[number], side, slip=number):
                wanted[side] -= 1
    # Where a bound leaves no room on one side, the other takes the rest.
    for side in (-1, 1, -1):
        while wanted[side] and ladder.extend(side, rng):
            wanted[side] -= 1
        wanted[-side] += wanted[side]
        wanted[side] = 0
    return _mixed(list(ladder.options.values()), seed)


def _mixed(options: list[Option], seed: int) -> tuple[Option, ...]:
    return tuple(shuffled(options, lambda option: option.display, seed, "position"))


class _Ladder:
    """Options in order of size: a number's value, an interval's half-width, a list's largest entry."""

    def __init__(self, key: Key) -> None:
        self.key = key
        self.values = tuple(component.value for component in key.components)
        self.two_sided = key.kind == "interval" and all(map(math.isfinite, self.values))
        self.slips = {
            number: tuple(component.value for component in slip.components)
            for number, slip in enumerate(key.slips)
            if [math.isfinite(c.value) for c in slip.components] == list(map(math.isfinite, self.values))
        }
        self.start = self.size(self.values)
        self.edges = {-1: self.start, 1: self.start}
        self.extra = next((n for n in range(4) if self._accepted(self._printed(self.values, n))), 1)
        # A key that is a round number would stand out among long decimals, so they are made as round.
        self.spare = next((n for n in (-2, -1, 0) if self._is_exact(n)), None)
        self.options: dict[tuple[float, ...], Option] = {}
        self._keep(self._printed(self.values, self.extra), correct=True)

    def size(self, values: Numbers) -> float:
        if self.two_sided:
            return (values[1] - values[0]) / 2
        return max(filter(math.isfinite, values), key=abs, default=0.0)

    def add(self, values: Numbers, side: int, *, slip: int | None = None, extra: int | None = None) -> bool:
        printed = self._printed(values, self.extra if extra is None else extra)
        numbers = tuple(map(float, printed))
        if (
            self._accepted(printed)
            or numbers in self.options
            or (self.two_sided and numbers[0] >= numbers[1])
        ):
            return False
        if slip is None and (self.size(numbers) - self.start) * side <= 0:
            return False
        self._keep(printed, slip=slip)
        self.edges[side] = side * max(side * self.edges[side], side * self.size(values))
        return True

    def extend(self, side: int, rng: Random) -> bool:
        """Make up an option beyond the last on one side, about as far off as the slips are."""
        edge, bound = self.edges[side], self._bound(side)
        for attempt in range(40):
            size = edge + side * self._stride(rng) * 1.15**attempt
            if (size - bound) * side >= 0:
                # Later tries go between the key and the bound, in case a slip lies against it.
                inner = edge if attempt < 10 else self.start
                size = inner + (bound - inner) * (0.2 + 0.6 * rng.random())
            extra = self.extra if self.spare is None else min(self.extra, self.spare + attempt // 8)
            if self.add(self._of_size(size), side, extra=extra):
                return True
        return False

    def _stride(self, rng: Random) -> float:
        gaps = [gap for slip in self.slips.values() if (gap := abs(self.size(slip) - self.start))]
        widths = [c.band[1] - c.band[0] for c in self.key.components if math.isfinite(c.value)]
        least = max(3 * max(widths, default=0), abs(self.start) / 50) or 0.5
        usual = gaps[int(rng.random() * len(gaps))] if gaps else 4 * least
        return max(usual * (0.5 + rng.random()), least, self.key.kind == "integer")

    def _bound(self, side: int) -> float:
        """Made-up options keep the sign of the real ones, and stay within 1 if those do."""
        sizes = [side * self.start, *(side * self.size(slip) for slip in self.slips.values())]
        if self.key.kind == "probability":
            return float(side > 0)
        if max(sizes) < 0 or (self.two_sided and side < 0):
            return 0.0
        return side * (1.0 if self.start and max(map(abs, sizes)) < 1 else math.inf)

    def _of_size(self, size: float) -> Numbers:
        if self.two_sided:
            return (sum(self.values) / 2 - size, sum(self.values) / 2 + size)
        if len(self.values) > 1 and math.isclose(sum(self.values), 1) and 0 < self.start < 1:
            # Probabilities that did not add up to 1 would be ruled out at a glance.
            top, rest = self.values.index(self.start), (1 - size) / (1 - self.start)
            return tuple(size if n == top else value * rest for n, value in enumerate(self.values))
        if not self.start:
            return tuple(size if math.isfinite(value) else value for value in self.values)
        return tuple(value * size / self.start if math.isfinite(value) else value for value in self.values)

    def _printed(self, values: Numbers, extra: int) -> list[Decimal]:
        return [self._rounded(value, extra) for value in values]

    def _rounded(self, value: float, extra: int) -> Decimal:
        if not math.isfinite(value) or self.key.kind == "integer":
            return Decimal(round(value) if math.isfinite(value) else value)
        if self.key.kind == "interval":
            with localcontext(rounding=ROUND_HALF_UP):
                return Decimal(f"{settled(value):.{max(0, interval_places(*self.values) + extra)}f}") + 0
        return Decimal(f"{float(round_figures(value, 3 + extra)):.{2 + extra}e}") + 0

    def _accepted(self, printed: Sequence[Decimal]) -> bool:
        return covers(self.key.components, map(float, printed))

    def _is_exact(self, extra: int) -> bool:
        printed = map(float, self._printed(self.values, extra))
        return all(map(math.isclose, printed, self.values))

    def _keep(self, printed: list[Decimal], *, correct: bool = False, slip: int | None = None) -> None:
        if self.spare is not None:
            printed = [number.normalize() for number in printed]
        cells = [_plain(number, not 1e-4 <= abs(self.start or 1) < 1e12) for number in printed]
        text = lay_out(self.key.kind, cells, self.key.columns)
        display = _display(self.key, list(map(_latex, cells)))
        self.options[tuple(map(float, printed))] = Option(display, text, correct, slip)


def _plain(number: Decimal, tiny: bool) -> str:
    """If the key is `tiny`, or huge, every option has an exponent, so that none stands out."""
    if number.is_infinite():
        return str(float(number))
    return f"{number:e}" if number and (tiny or not -9 < number.adjusted() < 15) else f"{number:f}"


def _latex(number: str) -> str:
    digits, _, power = number.replace("inf", r"\infty").partition("e")
    return rf"{digits}\times 10^{{{int(power)}}}" if power else digits


def _display(key: Key, cells: list[str]) -> str:
    if key.kind == "matrix":
        rows = (" & ".join(cells[start : start + key.columns]) for start in range(0, len(cells), key.columns))
        return r"$\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}$"
    return f"${lay_out(key.kind, cells)}$"
