"""How far sensibly rounded steps can move an answer.

Each number that a student would write down is a source of error: the named steps, and the roots, means and
table values inside them. A source is allowed the coarsest rounding whose worst case moves the answer by at
most 2%. So a standard error may be kept to three figures, while the mean of fills near 500 needs five.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from studykit.errors import StudykitError
from studykit.expr.evaluator import Scope, evaluate
from studykit.expr.run import LOOKUPS, Run
from studykit.expr.script import Step
from studykit.expr.tree import Attribute, Binary, Call, Name, Node, Unary, Vector, free_names
from studykit.marking.bands import half_unit

Numbers = Callable[[Any], list[float]]
"""The numbers of an answer, from its step's value."""

_LIMIT = 0.02
_LIMIT_FOR_ANSWERS = 0.04
"""An earlier answer was asked for to three figures, so using those three is sensible for longer."""
_ALMOST_ALWAYS = 1.7
"""Independent errors stay within this many times the root of their squared limits 99.7% of the time."""
_WRITTEN_DOWN = frozenset({"sqrt", "exp", "log", "mean", "sd", "var", "cov", "cor", "pmf", "pdf", *LOOKUPS})
_CHEAP = _WRITTEN_DOWN | {"abs", "len", "sum", "min", "max", "prod", "count", "factorial", "binomial"}


class Rounding:
    def __init__(self, run: Run, target: str, fixed: Mapping[str, Any], numbers: Numbers) -> None:
        self.run, self.target, self.fixed, self.numbers = run, target, fixed, numbers
        self.values = numbers(run.values[target])

    def slack(self, scales: Sequence[float]) -> list[float]:
        """For each number of the answer, given what its 2% is a share of."""
        shifts: list[list[float]] = [[] for _ in scales]
        for step in self.run.script.behind(self.target):
            for errors, slopes, limit in self._sources(step):
                for found, slope, scale in zip(shifts, slopes, scales, strict=True):
                    found.append(next((e * slope for e in errors if e * slope <= limit * scale), 0.0))
        return [min(sum(found), _ALMOST_ALWAYS * math.hypot(*found)) for found in shifts]

    def _sources(self, step: Step) -> Iterator[tuple[Sequence[float], list[float], float]]:
        """Each source's possible errors from coarse to fine, and the answer's shifts for an error of one."""
        for name in step.names:
            value = self.run.values[name]
            if name in self.fixed:
                continue
            if name == self.target:
                for errors, nudge, moved in _inner_sources(step, self.run):
                    yield errors, [shift / nudge for shift in self._shifts(moved)], _LIMIT
            elif isinstance(value, tuple):
                for rounded in {_round_all(value, form) for form in (".2f", ".3g")} - {value}:
                    yield [1.0], self._redone(name, rounded), _LIMIT
            elif errors := _errors(value):
                nudge = errors[-1]
                slopes = [shift / nudge for shift in self._redone(name, float(value) + nudge)]
                asked = any(answer.name == name for answer in self.run.script.answers)
                yield errors, slopes, _LIMIT_FOR_ANSWERS if asked else _LIMIT
                for errors, nudge, moved in _inner_sources(step, self.run):
                    yield errors, [slope * abs(moved - value) / nudge for slope in slopes], _LIMIT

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


def _errors(value: Any) -> list[float]:
    """The worst errors of each sensible rounding, coarsest first; none if the value is short already."""
    if type(value) not in (float, Fraction) or not 1e-300 < abs(value) < 1e300:
        return []
    x = float(value)
    if abs(float(f"{x:.3g}") - x) <= abs(x) * 1e-12:
        return []
    third = half_unit(x)
    two_places = [0.005] if 0.1 <= abs(x) < 1 else []
    return [*two_places, third, third / 10, third / 100, third / 1000]


def _round_all(value: Any, form: str) -> Any:
    if isinstance(value, tuple):
        return tuple(_round_all(item, form) for item in value)
    return Fraction(format(float(value), form)) if _errors(value) else value


def _inner_sources(step: Step, run: Run) -> list[tuple[list[float], float, Any]]:
    """For each rounded number inside a step: its errors, a nudge to it, and the step's value after that."""
    try:
        return list(_nudged(pieces, run.values)) if (pieces := _pieces(step)) else []
    except StudykitError:
        return []


def _nudged(
    pieces: tuple[tuple[str, Node, frozenset[str]], ...], values: Mapping[str, Any]
) -> Iterator[tuple[list[float], float, Any]]:
    if any(hasattr(values.get(name), "free_symbols") for _, _, reads in pieces for name in reads):
        return
    scope = Scope(dict(values))
    for name, tree, reads in pieces[:-1]:
        scope.names[name] = evaluate(tree, scope, reads=reads)
    for position, (name, _, _) in enumerate(pieces[:-1]):
        if errors := _errors(scope.names[name]):
            moved = Scope(scope.names | {name: float(scope.names[name]) + errors[-1]})
            changed = name
            for later, tree, reads in pieces[position + 1 :]:
                if changed in reads:
                    moved.names[changed := later] = evaluate(tree, moved, reads=reads)
            yield errors, errors[-1], moved.names[changed]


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
