"""What the digits of a typed number say about its precision."""

import math
from fractions import Fraction
from typing import NamedTuple

from studykit.errors import ExpressionError
from studykit.expr.lenient_answers import variables
from studykit.expr.lenient_tokens import quoted
from studykit.expr.tree import Binary, Node, Number, Unary


class Digits(NamedTuple):
    figures: int
    unit: Fraction
    """The worth of the last digit."""
    continues: bool = False
    """Whether dots say that the digits were cut off, as in 0.666..."""


class Typed(NamedTuple):
    value: float
    digits: Digits | None = None
    """None for arithmetic, which is as precise as it is."""
    exact: int | Fraction | None = None


def digits_of(number: Number) -> Digits:
    mantissa, _, exponent = number.text.removesuffix("%").removesuffix("...").partition("e")
    power = int(exponent or 0) - len(mantissa.partition(".")[2]) - 2 * number.text.endswith("%")
    return Digits(len(mantissa.replace(".", "").lstrip("0")), Fraction(10) ** power, "..." in number.text)


def typed_value(node: Node) -> Typed:
    """Plain numbers and fractions, which are most answers, are worked out without loading mpmath."""
    match node:
        case Number(value):
            return Typed(_to_float(value), digits_of(node), value)
        case Unary("-", operand):
            inner = typed_value(operand)
            return Typed(-inner.value, inner.digits, inner.exact and -inner.exact)
        case Binary("/", Number(top), Number(bottom)) if bottom:
            return Typed(_to_float(Fraction(top, bottom)), None, Fraction(top, bottom))
    if unknown := variables(node):
        raise ExpressionError(f"{quoted(min(unknown))} has no value here. Give a number.")
    from studykit.marking.arithmetic import constant_value

    result = constant_value(node)
    whole = result.context.nint(result) if abs(result) < 10**200 else 0
    exact = int(whole) if abs(result - whole) < 1e-40 and (whole or not result) else None
    if result.context.isinf(result):
        return Typed(float(result))
    return Typed(_to_float(result), _scientific(node), exact)


def _scientific(node: Node) -> Digits | None:
    """The digits of 3.1*10^-9."""
    match node:
        case Binary(
            "*",
            Number() as mantissa,
            Binary("^", Number(10), Number(int()) | Unary("-", Number(int())) as power),
        ):
            digits, exponent = digits_of(mantissa), int(typed_value(power).value)
            return (
                digits._replace(unit=digits.unit * Fraction(10) ** exponent) if abs(exponent) < 400 else None
            )
    return None


def _to_float(value: int | Fraction) -> float:
    if not -1e308 < value < 1e308:
        raise ExpressionError("That number is too large.")
    # Underflow must not turn a small number into a match for zero.
    return float(value) or (math.ulp(0) if value else 0.0)
