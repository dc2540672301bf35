"""How far sensibly rounded steps can move an answer.

Each number that a student would write down is a source of error: the named steps, and the roots, means and
table values inside them. A source is allowed the coarsest rounding whose worst case moves the answer by at
most 2%. So a standard error may be kept to three figures, while the mean of fills near 500 needs five.
The rounding that every course teaches, three figures and at least two decimals, is allowed 4%.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from studykit.errors import StudykitError
from studykit.expr.evaluator import LOOKUPS, Scope, evaluate
from studykit.expr.run import Run
from studykit.expr.script import Step
from studykit.expr.tree import Attribute, Binary, Call, Name, Node, Unary, Vector, free_names
from studykit.marking.bands import half_unit

Numbers = Callable[[Any], list[float]]
"""The numbers of an answer, from its step's value."""

Errors = list[tuple[float, float]]
"""The error of each sensible rounding, with the share of the answer by which it may move that."""

_LIMIT = 0.02
_TAUGHT_LIMIT = 0.04
_ALMOST_ALWAYS = 1.7
"""Independent errors stay within this many times the root of their squared limits 99.7% of the time."""
_SHORT_LIST = 4
"""Up to this length, a list's items are rounded one by one. Each costs a rerun of the steps."""
_WRITTEN_DOWN = frozenset({"sqrt", "exp", "log", "mean", "sd", "var", "cov", "cor", "pmf", "pdf", *LOOKUPS})
_AT_ONE_GO = frozenset({"mean", "sqrt", "len", "sum"})
_CHEAP = _WRITTEN_DOWN | {"abs", "len", "sum", "min", "max", "prod", "count", "factorial", "binomial"}


class Rounding:
    def __init__(self, run: Run, target: str, fixed: Mapping[str, Any], numbers: Numbers) -> None:
        self.run, self.target, self.fixed, self.numbers = run, target, fixed, numbers
        self.values = numbers(run.values[target])
        self.blurred: set[str] = set()
        """The steps so far whose values differ from one honest student to the next."""

    def slack(self, scales: Sequence[float]) -> list[float]:
        """For each number of the answer, given what its 2% is a share of."""
        shifts: list[list[float]] = [[] for _ in scales]
        for step in self.run.script.behind(self.target):
            for errors, slopes in self._sources(step):
                self.blurred.update(step.names)
                for found, slope, scale in zip(shifts, slopes, scales, strict=True):
                    allowed = [error for error, limit in errors if error * slope <= limit * scale]
                    found.append(max(allowed) * slope if allowed else 0.0)
            if not self.blurred.isdisjoint(step.reads):
                self.blurred.update(step.names)
        return [min(sum(found), _ALMOST_ALWAYS * math.hypot(*found)) for found in shifts]

    def _sources(self, step: Step) -> Iterator[tuple[Errors, list[float]]]:
        """Each source's possible errors, and how far an error of one shifts each number of the answer."""
        for name in step.names:
            value = self.run.values[name]
            if name in self.fixed:
                continue
            if name == self.target:
                for errors, nudge, moved in _inner_sources(step, self.run):
                    yield errors, [shift / nudge for shift in self._shifts(moved)]
            elif _is_short_list(value) and not self._is_known(step):
                for number, nudged in _each_nudged(value):
                    yield _errors(number), [shift / _nudge(number) for shift in self._redone(name, nudged)]
                for errors, nudge, moved in _inner_sources(step, self.run):
                    yield errors, [shift / nudge for shift in self._redone(name, moved)]
            elif isinstance(value, tuple):
                for rounded in {_round_all(value, form) for form in (".2f", ".3g")} - {value}:
                    yield [(1.0, _LIMIT)], self._redone(name, rounded)
            elif _is_long(value):
                nudge = _nudge(value)
                slopes = [shift / nudge for shift in self._redone(name, float(value) + nudge)]
                inner = _inner_sources(step, self.run)
                known = not inner and self.blurred.isdisjoint(step.reads) and step.calls <= _AT_ONE_GO
                yield _errors(float(value), known), slopes
                for errors, nudge, moved in inner:
                    yield errors, [slope * abs(moved - value) / nudge for slope in slopes]

    def _is_known(self, step: Step) -> bool:
        """Whether every student reaches the very same list before rounding it."""
        return self.blurred.isdisjoint(step.reads) and _WRITTEN_DOWN.isdisjoint(step.calls)

    def _redone(self, name: str, value: Any) -> list[float]:
        try:
            return self._shifts(self.run.redo(self.target, {**self.fixed, name: value})[self.target])
        except StudykitError:
            return [0.0] * len(self.values)

    def _shifts(self, moved: Any) -> list[float]:
        numbers = self.numbers(moved)
        if len(numbers) != len(self.values):
            return [0.0] * len(self.values)
        return [abs(a - b) if a != b else 0.0 for a, b in zip(numbers, self.values, strict=True)]


def _is_long(value: Any) -> bool:
    """Whether this is a number with more than three figures, which a student would round."""
    if type(value) not in (float, Fraction) or not 1e-300 < abs(value) < 1e300:
        return False
    x = float(value)
    return abs(float(f"{x:.3g}") - x) > abs(x) * 1e-12


def _nudge(value: Any) -> float:
    return half_unit(float(value), 6)


def _is_short_list(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) <= _SHORT_LIST and any(map(_is_long, value))


def _each_nudged(value: Any) -> Iterator[tuple[float, Any]]:
    """Each number to be rounded in a number or a short list, and the whole with that one nudged."""
    if _is_long(value):
        yield float(value), float(value) + _nudge(value)
    elif _is_short_list(value):
        for place, item in enumerate(value):
            if _is_long(item):
                yield float(item), (*value[:place], float(item) + _nudge(item), *value[place + 1 :])


def _errors(x: float, known: bool = False) -> Errors:
    """Worst cases, unless everyone rounds the very same number, so that the error is `known`."""
    third = 2 * half_unit(x)
    units = [0.01] * (0.1 <= abs(x) < 1) + [third, third / 10, third / 100, third / 1000]
    taught = max(min(third, 0.01), third / 1000)
    return [
        (
            abs(math.remainder(x, unit)) if known else unit / 2,
            _TAUGHT_LIMIT if unit <= taught * 1.01 else _LIMIT,
        )
        for unit in units
    ]


def _round_all(value: Any, form: str) -> Any:
    if isinstance(value, tuple):
        return tuple(_round_all(item, form) for item in value)
    return Fraction(format(float(value), form)) if _is_long(value) else value


def _inner_sources(step: Step, run: Run) -> list[tuple[Errors, float, Any]]:
    """For each rounded number inside a step: its errors, a nudge to it, and the step's value after that."""
    found: list[tuple[Errors, float, Any]] | None = run.notes.get(step)
    if found is None:
        try:
            found = list(_nudged(pieces, run.values)) if (pieces := _pieces(step)) else []
        except StudykitError:
            found = []
        run.notes[step] = found
    return found


def _nudged(
    pieces: tuple[tuple[str, Node, frozenset[str]], ...], values: Mapping[str, Any]
) -> Iterator[tuple[Errors, float, Any]]:
    if any(hasattr(values.get(name), "free_symbols") for _, _, reads in pieces for name in reads):
        return
    scope = Scope(dict(values))
    for name, tree, reads in pieces[:-1]:
        scope.names[name] = evaluate(tree, scope, reads=reads)
    for position, (name, _, _) in enumerate(pieces[:-1]):
        for number, nudged in _each_nudged(scope.names[name]):
            moved = Scope(scope.names | {name: nudged})
            changed = name
            for later, tree, reads in pieces[position + 1 :]:
                if changed in reads:
                    moved.names[changed := later] = evaluate(tree, moved, reads=reads)
            yield _errors(number), _nudge(number), moved.names[changed]


@lru_cache(maxsize=4096)
def _pieces(step: Step) -> tuple[tuple[str, Node, frozenset[str]], ...]:
    """The step as smaller ones, `se = sd(x) / sqrt(n)` as three; empty if it has no parts to round."""
    if len(step.names) != 1 or not all(name in _CHEAP or name[0].isupper() for name in step.calls):
        return ()
    found: list[tuple[str, Node, frozenset[str]]] = []

    def named(node: Node) -> Name:
        found.append((f"#{len(found)}", node, free_names(node)))
        return Name(found[-1][0])

    def opened(node: Node, outermost: bool = False) -> Node:
        match node:
            case Unary("-", operand):
                return Unary("-", opened(operand))
            case Binary("+" | "-" | "*" | "/" | "^" as op, left, right):
                return Binary(op, opened(left), opened(right))
            case Vector(items):
                return Vector(tuple(opened(item, outermost) for item in items))
            case Call(Name(name) | Attribute(_, name), args):
                inner = [opened(arg) for arg in args]
                call = replace(
                    node, args=tuple(named(arg) if isinstance(arg, Binary) else arg for arg in inner)
                )
                return named(call) if name in _WRITTEN_DOWN and not outermost else call
        return node

    named(opened(step.value, outermost=True))
    return tuple(found) if len(found) > 1 else ()
