"""The value of a typed tree, at high precision and at a bounded cost.

This is apart from the decks' evaluator on purpose: it knows only elementary functions, so a typed answer
has no way to a template's variables or to the engine, and it loads neither sympy nor scipy.
"""

import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import mpmath

from studykit.errors import ExpressionError, LimitError
from studykit.expr.tree import Binary, Call, Compare, Conditional, Name, Node, Number, Unary

Real = Any
"""An mpmath number, which has no annotations."""
Point = Mapping[str, Real]
Compiled = Callable[[Point], Real]

BITS = 128
MAX_BITS = 2048
_LARGEST_ARGUMENT = 2**40
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_ALIASES = {"abs": "fabs", "log": "ln", "Phi": "ncdf", "perm": "ff"}
_CHEAP_AT_ANY_SIZE = ("sqrt", "log", "log10", "log2", "abs", "sign", "min", "max", "atan", "cbrt", "logit")
_SPECIAL = {"gamma", "factorial", "binomial", "beta", "perm", "erf", "erfc", "Phi", "probit", "erfinv"}
_SPECIAL |= {"loggamma", "digamma", "trigamma", "polygamma"}


class Undefined(ExpressionError):
    """The expression has no real value at this point."""


@cache
def context(bits: int) -> Any:
    """mpmath's global precision belongs to whoever imported us."""
    made = mpmath.MPContext()
    made.prec = bits
    return made


class Calculator:
    """Compiles trees to functions of a point, at one precision."""

    def __init__(self, bits: int = BITS, moved: tuple[Number, Any] | None = None) -> None:
        """`moved` is one literal, told by identity, and what to add to it."""
        self.mp, self.moved = context(bits), moved
        self.spread = 0
        """The most bits by which the two terms of a sum have differed in size: what rounding can lose."""

    def compile(self, node: Node) -> Compiled:
        inner = self._compile(node)

        def guarded(point: Point) -> Real:
            try:
                value = inner(point)
            except (ArithmeticError, ValueError, mpmath.libmp.NoConvergence) as error:
                raise Undefined("That has no value: look for a division by zero.") from error
            if self.mp.isnan(value):
                raise Undefined("That has no value.")
            return value

        return guarded

    def _compile(self, node: Node) -> Compiled:
        match node:
            case Number(value):
                value += self.moved[1] if self.moved and self.moved[0] is node else 0
                number = self.mp.mpf(value.numerator)
                number = number if value.denominator == 1 else number / value.denominator
                return lambda _: number
            case Name("pi" | "e" | "inf" as name):
                constant = +getattr(self.mp, name)
                return lambda point: point.get(name, constant)
            case Name(name):
                return operator.itemgetter(name)
            case Unary(_, operand):
                inner = self._compile(operand)
                return lambda point: -inner(point)
            case Binary(op, left, right):
                return self._binary(op, self._compile(left), self._compile(right))
            case Call(Name(name), args):
                function, parts = self._function(name), [self._compile(arg) for arg in args]
                return lambda point: self._real(function(*[part(point) for part in parts]))
            case Compare(ops, operands):
                return self._comparison(ops, [self._compile(operand) for operand in operands])
            case Conditional(then, condition, otherwise):
                first, test, second = map(self._compile, (then, condition, otherwise))
                return lambda point: first(point) if test(point) else second(point)
        raise ExpressionError("That cannot be worked out as a number.")

    def _binary(self, op: str, left: Compiled, right: Compiled) -> Compiled:
        operations: dict[str, Compiled] = {
            "+": lambda point: self._add(left(point), right(point)),
            "-": lambda point: self._add(left(point), -right(point)),
            "*": lambda point: left(point) * right(point),
            "/": lambda point: left(point) / right(point),
            "^": lambda point: self._power(left(point), right(point)),
            "and": lambda point: left(point) and right(point),
            "or": lambda point: left(point) or right(point),
        }
        return operations[op]

    def _comparison(self, ops: tuple[str, ...], operands: list[Compiled]) -> Compiled:
        def indicator(point: Point) -> Real:
            values = [operand(point) for operand in operands]
            return self.mp.mpf(all(_COMPARISONS[op](*values[i : i + 2]) for i, op in enumerate(ops)))

        return indicator

    def _add(self, a: Real, b: Real) -> Real:
        if a and b and (gap := abs(_size(a) - _size(b))) > self.spread:
            self.spread = gap
        return a + b

    def _power(self, base: Real, exponent: Real) -> Real:
        if _size(exponent) + abs(_size(base)).bit_length() > 44:
            raise LimitError("That power is too large to work out.")
        return self._real(base**exponent)

    def _real(self, value: Real) -> Real:
        if not hasattr(value, "_mpf_"):
            raise Undefined("That is not a real number.")
        return value

    def _function(self, name: str) -> Callable[..., Real]:
        # Special functions take seconds at thousands of bits, and no sum inside them needs that many.
        mp = context(min(self.mp.prec, 2 * BITS)) if name in _SPECIAL else self.mp
        function = _composed(mp).get(name) or getattr(mp, _ALIASES.get(name, name))
        if name in _CHEAP_AT_ANY_SIZE:
            return function

        def bounded(*args: Real) -> Real:
            if any(abs(arg) > _LARGEST_ARGUMENT and not mp.isinf(arg) for arg in args):
                raise LimitError(f"The argument of {name} is too large to work out.")
            if name == "polygamma" and not (0 <= args[0] <= 20 and args[1] > 0):
                raise ValueError(name)
            if name in ("digamma", "trigamma") and args[0] < -100:
                raise ValueError(name)
            return self.mp.convert(function(*args))

        return bounded


@cache
def _composed(mp: Any) -> dict[str, Callable[..., Real]]:
    return {
        "min": lambda *values: min(values),
        "max": lambda *values: max(values),
        "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
        "log2": lambda x: mp.log(x, 2),
        "logit": lambda p: mp.ln(p / (1 - p)),
        "expit": lambda x: 1 / (1 + mp.exp(-x)),
        "probit": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
        "trigamma": lambda x: mp.psi(1, x),
    }


def _size(x: Real) -> int:
    """About the binary logarithm of |x|; several times quicker than `mpmath.mag`."""
    _, mantissa, exponent, bits = x._mpf_
    return int(exponent + bits) if mantissa else 0


def constant_value(node: Node) -> Real:
    """The value of a tree with no symbols. What only rounding keeps from zero, such as sin(pi), is zero."""
    coarse, fine = (Calculator(bits).compile(node)({}) for bits in (BITS, 8 * BITS))
    return fine * 0 if coarse and abs(fine) < abs(coarse) * 1e-20 else fine
