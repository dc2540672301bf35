"""The usual mistakes, as changes to the expression of one step."""

import re
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeGuard

from studykit.expr import show, tree
from studykit.expr.tree import Attribute, Binary, Call, Index, Name, Node, Number, Unary
from studykit.marking.values import is_number
from studykit.stats.numbers.scalars import is_symbolic

ValueOf = Callable[[Node], Any]
"""A part's value in the right working, or None if it has none by itself."""

# Each cause, in words that fit wherever in the working it lies.
SIGN = "a sign is wrong"
FLIP = "something is upside down, or multiplies where it should divide"
ROOT = "a square or a square root is missing or should not be there"
OTHER_SIDE = "a probability or a weight is swapped with its complement"
SIZE = "a factor of the sample size is missing or should not be there"
TWO = "a factor of 2 is missing or should not be there"
FACTOR = "a factor is left out"
TERM = "a term is left out"
COUNT = "a count is out by one"
LOG = "a logarithm or an exponential is missing"
BASE = "the logarithm is taken to base 10"
NORMAL = "the normal distribution stands in for $t$"
POINT = "the chance of one value is confused with that of a range"
END = "the smallest is swapped with the largest"
MIXED = "one of the question's numbers is used in place of another"
BRACKET = "a pair of brackets is ignored"
SUMMARY = "one summary is confused with another"
LEVEL = "the critical value is for the wrong level"
PERCENT = "a percentage is taken for a proportion, or the reverse"

_ONE, _TWO, _HALF = Number(1), Number(2), Number(Fraction(1, 2))
_ONE_TAIL, _TWO_TAILS = "one tail is counted where there are two", "two tails are counted where there is one"
_TWIN, _PAIRS = re.compile(r"(?<=.)_?[\dxyAB]$"), ({"m", "n"}, {"a", "b"}, {"n", "N"})
_SPREAD = re.compile(r"(s|v|sd|se|var|variance|sigma|tau|spread|mse)(_\w+|[\dxyabAB]?)")
_MOMENTS = {"mean": "mean", "median": "median", "var": "variance", "sd": "standard deviation"}
_CONFUSED = {"mean": ("median",), "median": ("mean",), "var": ("sd",), "sd": ("var",)}
_AREAS, _CUTS = ("cdf", "sf"), ("upper", "quantile")


class Mistake(NamedTuple):
    cause: str
    detail: str  # The same cause, as exactly as this change allows.
    instead: Node
    part: Node  # Of the step's expression, which `instead` replaces.
    blind: bool = False  # Nothing in the expression suggests it.


def mistakes(
    node: Node, value_of: ValueOf, size: Node | None, names: Collection[str], is_last: bool
) -> Iterator[Mistake]:
    """Each changes one thing in the expression, the more telling ones first."""
    for part in tree.walk(node):
        for change in (*_in_part(part, value_of, size), *_twins(part, value_of, names)):
            yield Mistake(*change, part)
    yield from (
        Mistake(*change, node, blind=True) for change in _of_whole(node, value_of(node), size, is_last)
    )


Changes = Iterator[tuple[str, str, Node]]


def _of_whole(node: Node, value: Any, size: Node | None, is_last: bool) -> Changes:
    """These need nothing in the expression to go by, so each is kept to the values that invite it."""
    called = {getattr(part, "name", "") for part in tree.walk(node)}
    yield SIGN, SIGN, Unary("-", node)
    yield FLIP, "the fraction is upside down", Binary("/", _ONE, node)
    if called.isdisjoint((*_AREAS, *_CUTS, "pmf", "ceil", "floor")):
        if is_last or not _is_share(value):
            yield ROOT, "a square root is left out", Binary("^", node, _TWO)
            yield ROOT, "a square root is taken that should not be", _call("sqrt", node)
        if size:
            yield SIZE, "a value is too large by a factor of the sample size", Binary("*", node, size)
            yield SIZE, "a value is too small by a factor of the sample size", Binary("/", node, size)
            yield (
                SIZE,
                "a value is too small by a factor of $\\sqrt n$",
                Binary("/", node, _call("sqrt", size)),
            )
    if called.isdisjoint(_CUTS):
        yield TWO, "a value is half of what it should be", Binary("/", node, _TWO)
        yield TWO, "a value is twice what it should be", Binary("*", node, _TWO)
    if "exp" in called:
        yield LOG, "the result is left on the log scale", _call("log", node)
    if _is_share(value) or is_symbolic(value):
        yield OTHER_SIDE, OTHER_SIDE, Binary("-", _ONE, node)
    if _is_share(value):
        yield PERCENT, "a percentage is given without its % sign", Binary("*", node, Number(100))
    if type(value) is int and abs(value) < 100:
        yield from ((COUNT, "a whole number is out by one", Binary(op, node, _ONE)) for op in "+-")


def _of_value(node: Node, value: Any) -> Changes:
    if isinstance(node, Name) and _SPREAD.fullmatch(node.name):
        detail = "a variance is confused with a standard deviation"
        yield from ((ROOT, detail, other) for other in (Binary("^", node, _TWO), _call("sqrt", node)))
    elif _is_share(value):
        yield OTHER_SIDE, f"{shown(value).strip()} is swapped with its complement", Binary("-", _ONE, node)


def _in_part(node: Node, value_of: ValueOf, size: Node | None) -> Changes:
    match node:
        case Name() | Number() | Index():
            yield from _of_value(node, value_of(node))
        case Attribute(owner, name) if name in _MOMENTS:
            yield from (_confused(name, other, Attribute(owner, other)) for other in _CONFUSED[name])
        case Unary("-", operand):
            yield SIGN, "a minus sign is lost", operand
        case Binary("+" | "-"):
            yield from _in_sum(node, value_of)
        case Binary("*" | "/"):
            yield from _in_product(node, value_of, size)
        case Binary("^", base, power):
            two = value_of(power) in (2, Fraction(1, 2))
            yield ROOT, "a square is left out" if two else "a power is left out", base
            if isinstance(power, Unary):
                yield ROOT, "a power is left out", Binary("/", _ONE, base)
            if two:
                yield from _term_by_term(base, "a square or a root", lambda term: Binary("^", term, power))
            else:
                yield from ((COUNT, "a power is out by one", _out_by_one(node, power, op)) for op in "+-")
        case Call(Name(name), (first, *_)):
            yield from _in_call(node, name, first)
        case Call(Attribute(law, method), (at,)):
            yield from _in_lookup(law, method, at, value_of)


def _twins(node: Node, value_of: ValueOf, names: Collection[str]) -> Changes:
    """Authors name alike the quantities that students mix up: p0 and p1, sx and sy, m and n."""
    if not (isinstance(node, Name) and is_number(own := value_of(node))):
        return
    stem = _TWIN.sub("", node.name)
    for name in names:
        alike = _TWIN.sub("", name) == stem or {name, node.name} in _PAIRS
        if alike and is_number(other := value_of(Name(name))) and other != own:
            yield MIXED, f"{shown(other).strip()} is used where{shown(own)} belongs", Name(name)


def _in_sum(node: Binary, value_of: ValueOf) -> Changes:
    op, left, right = node.op, node.left, node.right
    if op == "-" and value_of(left) == 1:
        yield OTHER_SIDE, "the subtraction from 1 is left out", right
    elif value_of(right) == 1:
        yield COUNT, f"the ${op}1$ is left out", left
    else:
        yield TERM, _left_out("term", value_of(right)), left
    if op == "+":
        yield SIGN, "a term is subtracted that should be added", Binary("-", left, right)
        yield TERM, _left_out("term", value_of(left)), right
    else:
        yield SIGN, "a term is added that should be subtracted", Binary("+", left, right)
        yield SIGN, "a subtraction is the wrong way round", Binary("-", right, left)
        if value_of(left) != 1:
            yield TERM, f"the subtraction from{shown(value_of(left)) or ' a term'} is left out", right
        if _is_sum(right):
            detail = "a minus sign is applied to only the first term in its brackets"
            yield BRACKET, detail, Binary(right.op, Binary("-", left, right.left), right.right)


def _left_out(what: str, value: Any) -> str:
    """A list has no short form to name it by."""
    return f"the {what}{shown(value)} is left out" if shown(value) else f"a {what.split()[0]} is left out"


def _is_sum(node: Node) -> TypeGuard[Binary]:
    return isinstance(node, Binary) and node.op in ("+", "-")


def _term_by_term(node: Node, what: str, apply: Callable[[Node], Node]) -> Changes:
    if _is_sum(node):
        yield (
            BRACKET,
            f"{what} of a sum is taken term by term",
            Binary(node.op, *map(apply, (node.left, node.right))),
        )


def _confused(name: str, other: str, instead: Node) -> tuple[str, str, Node]:
    detail = f"the {_MOMENTS[other]} is used in place of the {_MOMENTS[name]}"
    return ROOT if name in ("sd", "var") else SUMMARY, detail, instead


def _in_product(node: Binary, value_of: ValueOf, size: Node | None) -> Changes:
    op, left, right = node.op, node.left, node.right
    sizes = (value_of(size), value_of(_call("sqrt", size))) if size else ()
    for lost, kept in ((right, left), (left, right if op == "*" else Binary("/", _ONE, right))):
        value, what = value_of(lost), "division by" if op == "/" and lost is right else "factor"
        cause = (
            TWO if value in (2, Fraction(1, 2)) else SIZE if value is not None and value in sizes else FACTOR
        )
        tails = cause == TWO and any(getattr(part, "name", "") in _AREAS for part in tree.walk(kept))
        yield cause, _ONE_TAIL if tails else _left_out(what, value), kept
    if op == "*":
        if _is_sum(right) and right.left != _ONE:
            detail = "a factor multiplies only the first term in its brackets"
            yield BRACKET, detail, Binary(right.op, Binary("*", left, right.left), right.right)
        detail = "a factor divides where it should multiply"
        yield from ((FLIP, detail, Binary("/", *pair)) for pair in ((left, right), (right, left)))
        return
    yield FLIP, "a fraction is upside down", Binary("/", right, left)
    yield FLIP, "a factor multiplies where it should divide", Binary("*", left, right)
    if type(divisor := value_of(right)) is int and 2 < divisor < 100:
        for sign, other in (("-", divisor - 1), ("+", divisor + 1)):
            yield COUNT, f"the divisor is {other} in place of {divisor}", _out_by_one(node, right, sign)


def _in_call(node: Call, name: str, first: Node) -> Changes:
    def renamed(other: str) -> Node:
        return Call(Name(other), node.args, node.keywords)

    yield from (_confused(name, other, renamed(other)) for other in _CONFUSED.get(name, ()))
    if name == "sqrt":
        yield ROOT, "a square root is left out", first
        yield from _term_by_term(first, "the square root", lambda term: _call(name, term))
    elif name in ("log", "exp"):
        yield LOG, f"{'a logarithm' if name == 'log' else 'an exponential'} is left out", first
        if name == "log":
            yield BASE, BASE, renamed("log10")
    elif name == "abs":
        yield SIGN, "the absolute value is left out", first
    elif name in ("sd", "var"):
        share: Node = Binary("-", _ONE, Binary("/", _ONE, _call("len", first)))
        share = _call("sqrt", share) if name == "sd" else share
        yield COUNT, "the variance has the divisor $n$ in place of $n-1$", Binary("*", node, share)
    elif name in ("mean", "sum"):
        yield SIZE, "a sum is confused with a mean", renamed("sum" if name == "mean" else "mean")
        if name == "sum" and isinstance(first, Binary) and first.op == "*":
            detail = "a plain average stands in for a weighted one"
            yield from ((FACTOR, detail, _call("mean", side)) for side in (first.left, first.right))
    elif name in ("min", "max"):
        yield END, END, renamed("max" if name == "min" else "min")
    elif name == "diff":
        yield FACTOR, "a derivative is not taken", first
    elif name in ("ceil", "floor"):
        yield COUNT, "a count is rounded the wrong way", renamed("floor" if name == "ceil" else "ceil")
    elif name == "binomial" and len(node.args) == 2:
        yield (
            FACTOR,
            "the order of a selection is counted",
            Binary("*", node, _call("factorial", node.args[1])),
        )
    elif name in ("StudentT", "ChiSquared"):
        detail = "the degrees of freedom are out by one"
        yield from ((COUNT, detail, _out_by_one(node, first, op)) for op in "+-")
        if name == "StudentT":
            yield NORMAL, NORMAL, _call("Normal", Number(0), _ONE)
    elif name in ("Exponential", "Gamma") and not node.keywords:
        *others, rate = node.args
        yield FLIP, "a rate is confused with a scale", _call(name, *others, Binary("/", _ONE, rate))
    elif name in ("Beta", "FDist") and len(node.args) == 2:
        yield FLIP, "the two parameters are swapped", _call(name, *node.args[::-1])
    if name in ("Beta", "FDist", "Gamma"):
        for part in node.args[: 1 if name == "Gamma" else 2]:
            yield from ((COUNT, "a parameter is out by one", _out_by_one(node, part, op)) for op in "+-")


def _in_lookup(law: Node, method: str, at: Node, value_of: ValueOf) -> Changes:
    def lookup(name: str, place: Node = at) -> Node:
        return Call(Attribute(law, name), (place,))

    if method in _AREAS:
        yield OTHER_SIDE, "the area is taken on the wrong side", lookup("sf" if method == "cdf" else "cdf")
        yield TWO, _TWO_TAILS, Binary("*", _TWO, lookup(method))
        if getattr(value_of(law), "discrete", False):
            detail = "the value on the boundary is counted on the wrong side"
            yield from ((COUNT, detail, lookup(method, Binary(op, at, _ONE))) for op in "+-")
            yield from ((POINT, POINT, lookup("pmf", place)) for place in (at, Binary("+", at, _ONE)))
    elif method == "pmf":
        yield POINT, POINT, lookup("cdf")
    elif method in _CUTS and _is_share(area := value_of(at)):
        other = "upper" if method == "quantile" else "quantile"
        yield OTHER_SIDE, "the critical value is from the wrong tail", lookup(other)
        side, tail = (method, at) if area < 0.5 else (other, Binary("-", _ONE, at))
        for factor, what in ((_TWO, "one tail in place of two"), (_HALF, "two tails in place of one")):
            detail = f"the critical value is for {what}, or for the wrong level"
            yield LEVEL, detail, lookup(side, Binary("*", tail, factor))
        if round(float(value_of(tail)), 6) not in (0.0125, 0.025, 0.05):
            yield LEVEL, "the critical value is the one for 95%", lookup(side, Number(Fraction(1, 40)))


def _out_by_one(node: Node, part: Node, op: str) -> Node:
    return tree.replaced(node, lambda each: Binary(op, part, _ONE) if each is part else None)


def _call(name: str, *args: Node) -> Node:
    return Call(Name(name), args)


def _is_share(value: Any) -> bool:
    return is_number(value) and 0 < value < 1


def shown(value: Any) -> str:
    return f" ${show.latex(show.shortened(value))}$" if is_number(value) or is_symbolic(value) else ""
