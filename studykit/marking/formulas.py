"""Whether two formulas are one function, by their values at seeded points."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, islice

from studykit.errors import ExpressionError, LimitError
from studykit.expr.lenient_answers import variables
from studykit.expr.tree import Call, Compare, Name, Node, Number, children, walk
from studykit.marking.arithmetic import BITS, MAX_BITS, Calculator, Compiled, Point, Real, Undefined
from studykit.marking.key import Domain
from studykit.marking.literals import digits_of
from studykit.marking.points import ROUND, points, points_beside

Probe = Callable[[Point], Sequence[Real]]
"""The numbers that must match at a point: a formula's value, or what `up to` leaves of it."""
Prober = Callable[[Calculator], Probe]

_NOISE = 1e-24
_FLOAT_NOISE = 1e-9
_KINKS = {Name(name) for name in ("abs", "min", "max", "floor", "ceil", "sign")}
_MOST_ROUNDED = 12
_MOST_LANDMARKS = 12


@dataclass
class Side:
    """One of the two things compared, compiled at each precision when first needed."""

    tree: Node
    prober: Prober
    _compiled: dict[int, tuple[Calculator, Probe]] = field(default_factory=dict)

    def at(self, point: Point, bits: int = BITS) -> Sequence[Real]:
        if bits not in self._compiled:
            calculator = Calculator(bits)
            self._compiled[bits] = calculator, self.prober(calculator)
        calculator, probe = self._compiled[bits]
        calculator.spread = 0
        return probe({name: calculator.mp.convert(x) for name, x in point.items()} if bits > BITS else point)

    def careful(self, point: Point) -> tuple[Sequence[Real], list[Real]]:
        """Values that no cancellation has spoilt, and how far off each may be."""
        bits = BITS
        coarse = self.at(point, bits)
        while self._compiled[bits][0].spread > bits - 100:
            if (bits := bits * 2) >= MAX_BITS:
                raise LimitError("That is too large to work out.")
            coarse = self.at(point, bits)
        fine = self.at(point, 2 * bits)
        return fine, [2 * abs(a - b) for a, b in zip(fine, coarse, strict=True)]


@dataclass(frozen=True)
class Comparison:
    domains: tuple[Domain, ...]
    arguments: tuple[str, ...] = ()
    up_to: str = ""
    figures: int | None = 3
    """A typed decimal of at least this many figures may be a rounded one."""
    tolerance: float = _NOISE

    def same_formula(self, key: Node, typed: Node) -> bool:
        if not self.up_to:
            return self.same(*(Side(tree, _values(tree)) for tree in (key, typed)))
        constants = [domain.name for domain in self.domains if domain.name not in self.arguments]
        settings = islice(_defined(key, points(self.domains)), 3 if constants else 1)
        return all(
            self._same_up_to(key, typed, {name: point[name] for name in constants}) for point in settings
        )

    def _same_up_to(self, key: Node, typed: Node, held: Point) -> bool:
        anchors = _anchors(key, points(self.domains, held))
        sides = (Side(tree, _invariants(tree, self.up_to, anchors, self.arguments)) for tree in (key, typed))
        return self.same(*sides, held=held)

    def same(self, key: Side, typed: Side, *, held: Point | None = None) -> bool:
        """Every point where the key has a value must agree."""
        nodes = [*walk(key.tree), *walk(typed.tree)]
        kinks = list(filter(_is_kink, nodes))
        beside = list(points_beside(self.domains, _landmarks(kinks), held or {}))
        wanted = ROUND * (6 if kinks else 1) + len(beside) if self.domains else 1
        inexact = self.up_to == "monotone" or any(isinstance(n, Number) and len(n.text) > 12 for n in nodes)
        tolerance = max(self.tolerance, _FLOAT_NOISE * inexact)
        agreed = blurred = failures = 0
        for point in chain(beside, points(self.domains, held)):
            try:
                expected = key.at(point)
            except (Undefined, LimitError):
                continue
            try:
                blur = self._blur(key, typed, point, expected, tolerance)
            except (Undefined, LimitError) as error:
                if not self._excusable(error) or (failures := failures + 1) > 2 * wanted:
                    return False
                continue
            if blur is None:
                return False
            agreed, blurred = agreed + 1, blurred + blur
            if agreed == wanted:
                break
        return agreed >= min(wanted, ROUND // 2) and 2 * blurred <= agreed

    def _excusable(self, error: Exception) -> bool:
        """Overflow says nothing, and nor does the pole that n!/(n - k)! has at some integers."""
        pole = error.__cause__ is not None and any(domain.integer for domain in self.domains)
        return pole or isinstance(error, LimitError)

    def _blur(
        self, key: Side, typed: Side, point: Point, expected: Sequence[Real], tolerance: float
    ) -> bool | None:
        """None if the sides differ here; else whether it took a wide allowance for rounded decimals."""
        found = typed.at(point)
        if len(found) != len(expected):
            return None
        if all(
            a == b or abs(a - b) <= abs(a) * tolerance < _INFINITY
            for a, b in zip(expected, found, strict=True)
        ):
            return False
        (expected, key_errors), (found, errors) = key.careful(point), typed.careful(point)
        gaps = [
            abs(a - b) - (abs(a) * tolerance + first + second)
            for a, b, first, second in zip(expected, found, key_errors, errors, strict=True)
        ]
        if all(gap <= 0 for gap in gaps):
            return False
        allowances = self._rounding(typed, point)
        if not allowances or not all(gap <= allowed for gap, allowed in zip(gaps, allowances, strict=True)):
            return None
        return any(
            gap > 0 and allowed > 0.06 * abs(a)
            for gap, allowed, a in zip(gaps, allowances, expected, strict=True)
        )

    def _rounding(self, typed: Side, point: Point) -> list[Real]:
        """How far the typed values move when each rounded decimal moves by half its last digit."""
        found = typed.at(point)
        moved = [
            typed.prober(Calculator(BITS, move))(point) for move in rounded_literals(typed.tree, self.figures)
        ]
        return [
            1.05 * sum(abs(values[i] - value) for values in moved) for i, value in enumerate(found) if moved
        ]


_INFINITY = float("inf")


def _is_kink(node: Node) -> bool:
    return isinstance(node, Compare) or (isinstance(node, Call) and node.function in _KINKS)


def _landmarks(kinks: list[Node]) -> list[float]:
    """The constants inside conditions, `min` and the like, where a formula may change its course."""
    found: dict[float, None] = {}
    waiting = [child for kink in kinks for child in children(kink)]
    while waiting and len(found) < _MOST_LANDMARKS:
        if variables(node := waiting.pop(0)):
            waiting += children(node)
        else:
            found.update({abs(float(Calculator().compile(node)(at))): None for at in _defined(node, [{}])})
    return [landmark for landmark in found if landmark < 1e15]


def rounded_literals(tree: Node, figures: int | None) -> list[tuple[Number, Fraction]]:
    decimals = [(n, digits_of(n)) for n in walk(tree) if isinstance(n, Number) and "." in n.text]
    found = [(n, digits.unit / 2) for n, digits in decimals if figures and digits.figures >= figures]
    return found[:_MOST_ROUNDED]


def _values(tree: Node) -> Prober:
    def prober(calculator: Calculator) -> Probe:
        function = calculator.compile(tree)
        return lambda point: (function(point),)

    return prober


def _defined(tree: Node, candidates: Iterable[Point]) -> Iterator[Point]:
    function = Calculator().compile(tree)
    for point in candidates:
        try:
            if abs(function(point)) < _INFINITY:
                yield point
        except (Undefined, LimitError):
            continue


def _anchors(key: Node, candidates: Iterable[Point]) -> tuple[Point, Point]:
    """Two points where the key differs, and is not zero at the first. Constants are fitted there."""
    function = Calculator().compile(key)
    usable = list(islice(_defined(key, candidates), 3 * ROUND))
    first = next((point for point in usable if function(point)), None)
    if first is None:
        raise ExpressionError("The key is zero or undefined all over its symbols' domains.")
    return first, next(
        (point for point in usable if abs(function(point) / function(first) - 1) > 1e-9), first
    )


def _invariants(tree: Node, up_to: str, anchors: tuple[Point, Point], arguments: tuple[str, ...]) -> Prober:
    def prober(calculator: Calculator) -> Probe:
        function, mp = calculator.compile(tree), calculator.mp
        first, second = (function({name: mp.convert(x) for name, x in point.items()}) for point in anchors)
        if up_to == "shift" or (up_to != "factor" and anchors[0] is anchors[1]):
            return lambda point: (function(point) - first,)
        scale = first if up_to == "factor" else second - first
        if not abs(first) * _NOISE < abs(scale) < _INFINITY:
            raise Undefined("That is constant.")
        if up_to == "monotone":
            smooth = not any(map(_is_kink, walk(tree)))
            return lambda point: [
                mp.sign(scale) * x for x in _ordering(function, point, first, arguments, mp, smooth)
            ]
        return lambda point: ((function(point) - (first if up_to == "affine" else 0)) / scale,)

    return prober


def _ordering(
    function: Compiled, point: Point, anchor: Real, arguments: tuple[str, ...], mp: Real, smooth: bool
) -> list[Real]:
    """What an increasing function keeps: the side of the anchor, and the direction of steepest ascent."""
    value = function(point)
    step = mp.ldexp(1, -mp.prec // 2)
    slopes = [function({**point, name: point[name] + step}) - value for name in arguments]
    if smooth and not any(slopes):
        # A smooth formula that is not constant is never flat: tanh(400) only rounds to 1.
        raise LimitError("That is too flat to work out.")
    length = mp.norm(slopes) or 1
    level = abs(value - anchor) <= abs(anchor) * step
    return [0 * value if level else mp.sign(value - anchor), *(slope / length for slope in slopes)]
