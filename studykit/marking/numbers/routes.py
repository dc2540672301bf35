"""The values that honest students really reach: the author's steps, worked with every pencil at once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from studykit.errors import StudykitError
from studykit.expr import operations, tree
from studykit.expr.evaluator import LOOKUPS, Scope, evaluate
from studykit.expr.run import Run
from studykit.expr.script import Step
from studykit.marking.numbers.pencils import BY_TABLES, EVERYONE, FEW, THREE, Depth, by_precision
from studykit.marking.numbers.tables import is_tabulated

Outcomes = list[tuple[int, Any]]
"""Each value that some set of pencils reaches. A pencil that got stuck is in none of the sets."""

_FUNCTIONS = frozenset({"sqrt", "exp", "log", "mean", "sd", "var", "cov", "cor", "sin", "asin"})
_OF_LAWS = LOOKUPS | {"pmf", "pdf"}
_QUICK = _FUNCTIONS | _OF_LAWS | {
    "abs", "len", "sum", "min", "max", "prod", "count", "factorial", "binomial", "ceil", "floor", "dot",
}  # fmt: skip
_SHORT_LIST = 6
_ROUNDABLE = frozenset({float, Fraction, tuple})


def routes(run: Run, target: str, fixed: Mapping[str, Any]) -> Outcomes:
    """What each pencil gives for `target`, before it is rounded. No pencil works `fixed` out again."""
    sheet = run.notes.get(_Sheet)
    if sheet is None or sheet.fixed != fixed.keys():
        sheet = run.notes[_Sheet] = _Sheet(run.values, frozenset(fixed))
    for step in run.script.behind(target):
        sheet.take(step)
    return sheet.reached[target]


@dataclass(frozen=True, slots=True)
class _Piece:
    """A part of a step. In `node`, the parts inside it go by the names in `inner`."""

    node: tree.Node
    inner: tuple[tuple[str, "_Piece"], ...]
    reads: frozenset[str]
    looks_up: bool
    slow: bool


class _Sheet:
    """One variant's working, kept for the later answers that use it."""

    def __init__(self, values: Mapping[str, Any], fixed: frozenset[str]) -> None:
        self.values, self.fixed = values, fixed
        self.reached: dict[str, Outcomes] = {}
        self.written: dict[str, Outcomes] = {}
        """The same once rounded, for the names on which pencils differ."""
        self.unwritten: set[str] = set()
        """The names that no later step has needed yet."""
        self.turn = 0

    def take(self, step: Step) -> None:
        if step.names[0] in self.reached:
            return
        for name in sorted(self.unwritten & step.reads):
            self.unwritten.remove(name)
            if len(written := self._rounded(self.reached[name], Depth.STEPS)) > 1:
                self.written[name] = written
        symbolic = step.formula or any(hasattr(self.values.get(name), "free_symbols") for name in step.reads)
        piece = _whole(step) if symbolic else _opened(step)
        varies = step.calls & LOOKUPS or not step.reads.isdisjoint(self.written)
        roundable = piece.inner and type(self.values[step.names[0]]) in _ROUNDABLE
        outcomes = self._work(self._chosen(piece), step.formula) if varies or roundable else []
        for place, name in enumerate(step.names):
            if name in self.fixed or all(who == EVERYONE for who, _ in outcomes):
                self.reached[name] = [(EVERYONE, self.values[name])]
            else:
                self.reached[name] = outcomes if len(step.names) == 1 else _items(outcomes, place)
            if name not in self.fixed:
                self.unwritten.add(name)

    def _chosen(self, piece: _Piece) -> _Piece:
        """The branch of a condition that this variant takes."""
        while type(piece.node) is tree.Conditional and piece.inner:
            piece = piece.inner[not evaluate(piece.node.condition, self.values)][1]
        return piece

    def _work(self, piece: _Piece, formula: bool = False) -> Outcomes:
        node = piece.node
        if type(node) is tree.Number:
            return [(EVERYONE, node.value)]
        if type(node) is tree.Name and node.name in self.values:
            return self.written.get(node.name) or [(EVERYONE, self.values[node.name])]
        inputs = {name: self._part(self._chosen(inner)) for name, inner in piece.inner}
        if type(node) is tree.Binary and inputs:
            return _each(operations.ARITHMETIC[node.op], _joined(inputs.values()))
        inputs |= {name: self.written[name] for name in piece.reads if name in self.written}
        known = {name: self.values[name] for name in piece.reads if name in self.values}
        cases = _joined([*inputs.values(), BY_TABLES if _needs_tables(piece, inputs) else [(EVERYONE, None)]])
        if piece.slow or (cases and not all(map(_is_short, cases[0][1]))):
            cases = [case for case in cases if case[0] & FEW]

        def value(*given: Any) -> Any:
            scope = Scope(known | dict(zip(inputs, given, strict=False)), lookup=given[-1])
            return evaluate(node, scope, formula=formula, reads=piece.reads)

        return _each(value, cases)

    def _part(self, piece: _Piece) -> Outcomes:
        outcomes = self._work(piece)
        match piece.node:
            case tree.Call(tree.Name(name)) if name in _FUNCTIONS:
                return self._rounded(outcomes, Depth.FUNCTIONS)
            case tree.Call(tree.Attribute(_, name)) if name in _OF_LAWS:
                return self._rounded(outcomes, Depth.LOOKUPS)
            case tree.Binary("^") if self._is_root(piece):
                return self._rounded(outcomes, Depth.LOOKUPS)
            case tree.Binary() | tree.Call():
                return self._rounded(outcomes, Depth.EVERYTHING)
        return outcomes

    def _is_root(self, power: _Piece) -> bool:
        exponents = self._work(self._chosen(power.inner[1][1]))
        return bool(exponents) and type(exponents[0][1]) in (float, Fraction)

    def _rounded(self, outcomes: Outcomes, depth: Depth) -> Outcomes:
        if not outcomes or type(outcomes[0][1]) not in _ROUNDABLE:
            return outcomes
        precisions = by_precision(depth, self.turn)
        found: Outcomes = []
        for who, value in outcomes:
            for those, precision in precisions:
                if who & those and (short := precision.round(value)) is not value:
                    found.append((who & those, short))
                    who &= ~those
            if who:
                found.append((who, value))
        if depth < Depth.EVERYTHING and THREE.round(outcomes[0][1]) is not outcomes[0][1]:
            self.turn += 1
        return _merged(found)


def _needs_tables(piece: _Piece, inputs: Mapping[str, Outcomes]) -> bool:
    """All pencils agree on an entry that no table has, such as an area of Student's t."""
    match piece.node:
        case tree.Call(tree.Attribute(tree.Name(owner), method), _, ()) if piece.looks_up and piece.inner:
            return any(is_tabulated(law, method) for _, law in inputs[owner])
    return piece.looks_up


def _is_short(value: Any) -> bool:
    return type(value) is not tuple or len(value) <= _SHORT_LIST


def _items(outcomes: Outcomes, place: int) -> Outcomes:
    return [(who, value[place]) for who, value in outcomes if len(value) > place]


def _joined(inputs: Iterable[Sequence[tuple[int, Any]]]) -> list[tuple[int, tuple[Any, ...]]]:
    """Each combination of values that some pencil holds."""
    cases: list[tuple[int, tuple[Any, ...]]] = [(EVERYONE, ())]
    for outcomes in inputs:
        cases = [
            (both, (*held, value))
            for who, held in cases
            for those, value in outcomes
            if (both := who & those)
        ]
    return cases


def _each(function: Callable[..., Any], cases: Iterable[tuple[int, tuple[Any, ...]]]) -> Outcomes:
    found = []
    for who, given in cases:
        try:
            found.append((who, function(*given)))
        except (StudykitError, ArithmeticError):
            continue
    return _merged(found)


def _merged(outcomes: Outcomes) -> Outcomes:
    if len(outcomes) < 2:
        return outcomes
    found: dict[Any, tuple[int, Any]] = {}
    for who, value in outcomes:
        mark = _mark(value)
        found[mark] = (found[mark][0] | who, found[mark][1]) if mark in found else (who, value)
    return list(found.values())


def _mark(value: Any) -> Any:
    """What tells values apart. A fraction's own hash is slow."""
    kind = type(value)
    if kind is float or kind is int:
        return value
    if kind is tuple:
        return tuple(map(_mark, value))
    return (value.numerator, value.denominator, None) if kind is Fraction else (id(value), None)


@lru_cache(maxsize=4096)
def _whole(step: Step) -> _Piece:
    return _Piece(step.value, (), step.reads, bool(step.calls & LOOKUPS), True)


@lru_cache(maxsize=4096)
def _opened(step: Step) -> _Piece:
    quick = all(name in _QUICK or name[0].isupper() for name in step.calls)
    return _piece(step.value) if quick else _whole(step)


def _piece(node: tree.Node) -> _Piece:
    inner: list[tuple[str, _Piece]] = []

    def named(part: tree.Node) -> tree.Name:
        inner.append((f"#{len(inner)}", _piece(part)))
        return tree.Name(inner[-1][0])

    match node:
        case tree.Conditional(then, condition, otherwise):
            node = tree.Conditional(named(then), condition, named(otherwise))
        case tree.Unary("-", operand):
            node = tree.Unary("-", named(operand))
        case tree.Binary(op, left, right) if op in operations.ARITHMETIC:
            node = tree.Binary(op, named(left), named(right))
        case tree.Vector(items):
            node = tree.Vector(tuple(map(named, items)))
        case tree.Call(tree.Attribute(owner, name), args):
            node = replace(node, function=tree.Attribute(named(owner), name), args=tuple(map(named, args)))
        case tree.Call(tree.Name(name), args):
            node = replace(node, args=tuple(map(named, args)))
    parts = list(tree.walk(node))
    looks_up = any(isinstance(part, tree.Attribute) and part.name in LOOKUPS for part in parts)
    slow = any(isinstance(part, tree.Comprehension | tree.SetBuilder | tree.Function) for part in parts)
    return _Piece(node, tuple(inner), tree.free_names(node), looks_up, slow)
