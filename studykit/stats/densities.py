"""Laws from formulas"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from studykit.errors import StatsError
from studykit.stats.calculus import derivative, limit
from studykit.stats.continuous import Beta, Exponential, Gamma, Normal, Uniform
from studykit.stats.continuous_other import Cauchy, InverseGamma, Laplace, LogNormal, Pareto, Weibull
from studykit.stats.deadline import time_limit
from studykit.stats.derived import Scaled
from studykit.stats.discrete import Binomial, Geometric, NegativeBinomial, Poisson
from studykit.stats.family import at_most
from studykit.stats.finite import Finite
from studykit.stats.forms import SECONDS, answer, neaten, settle, split_logs
from studykit.stats.integrals import definite
from studykit.stats.kernels import Continuous, Counted
from studykit.stats.law import Law
from studykit.stats.lazy import sympy
from studykit.stats.numeric import Diverges, as_function
from studykit.stats.search import grid
from studykit.stats.sums import total
from studykit.stats.symbols import Value, as_symbol, ends, sign, symbol, to_sympy, variable
from studykit.stats.tails import MAX_TERMS
from studykit.stats.terms import Shape, coefficients, expand


class Improper(StatsError):
    """A kernel with infinite total mass."""

    def __str__(self) -> str:
        return "The kernel's total mass is infinite, so no law has it: it is improper."


def Density(kernel: Value, x: Value = None, low: Value = None, high: Value = None) -> Law:
    """The law whose density is proportional to a kernel, from low to high or on the domain of x.

    An integer symbol gives a mass function. A named family is recognised as such.

    Example: Density(x^2 * exp(-3 * x), x, 0, inf)
    """
    kernel = to_sympy(kernel)
    x = variable(kernel, x)
    low, high = (
        end if given is None else to_sympy(given) for given, end in zip((low, high), ends(x), strict=True)
    )
    inside = symbol(x.name, low, high, bool(x.is_integer))
    with time_limit(SECONDS, "Normalizing the density"):
        return _law(kernel.xreplace({x: inside}), inside)


def is_proper(kernel: Value, x: Value = None, low: Value = None, high: Value = None) -> bool:
    """Whether a kernel has finite total mass, so that it defines a law.

    Example: is_proper(1 / x, x, 0, 1)
    """
    try:
        Density(kernel, x, low, high)
    except Improper:
        return False
    return True


@lru_cache(maxsize=2048)
def _law(kernel: Value, x: Value) -> Law:
    kernel, (low, high) = settle(kernel), x.ends
    if x.is_integer and low.is_infinite:
        raise StatsError(f"A mass function needs a least value, but {x} has none.")
    _check_sign(kernel, x)
    if (named := _named_count(kernel, x) if x.is_integer else _named(kernel, x)) is not None:
        return named
    mass = (total if x.is_integer else _mass)(kernel, x, low, high)
    if mass is sympy.oo:
        raise Improper
    if sign(mass) in (0, -1):
        raise StatsError("The kernel's total mass is not positive.")
    if x.is_integer and (high - low).is_Integer and high - low < MAX_TERMS:
        values = range(low, high + 1)
        return Finite(values, [answer(kernel.xreplace({x: sympy.Integer(k)}) / mass) for k in values])
    return (Counted if x.is_integer else Continuous)(neaten(kernel / neaten(mass)), x)


def _mass(kernel: Value, x: Value, low: Value, high: Value) -> Value:
    try:
        return definite(kernel, x, low, high)
    except Diverges:
        raise Improper from None


def _check_sign(kernel: Value, x: Value) -> None:
    if (known := sign(kernel)) == 1:
        return
    if known is not None:
        raise StatsError("A density must be positive, but this kernel never is.")
    low, high = x.ends
    if kernel.free_symbols == {x} and low.is_number and high.is_number:
        function = as_function(kernel, x)
        points = range(low, min(high, low + 200) + 1) if x.is_integer else grid(float(low), float(high), 1)
        heights = {point: function(point) for point in points}
        if not x.is_integer and math.isnan(heights.get(0, 0)):
            del heights[0]  # one point has no mass, as in sin(x)^2 / x^2
        floor = -1e-9 * max((abs(height) for height in heights.values() if math.isfinite(height)), default=0)
        for point, height in heights.items():
            if not height >= floor:
                problem = "undefined" if math.isnan(height) else "negative"
                raise StatsError(f"The kernel is {problem} at {x} = {point:.4g}. Check the domain of {x}.")


def _polynomial(expr: Value, x: Value, degree: int) -> list[Value] | None:
    found = coefficients(expr, x, degree)
    if found is None and expr.is_rational_function(x) and not expr.has(sympy.Float):
        found = coefficients(sympy.cancel(expr), x, degree)
    return found and [answer(c) for c in found]


def _needs(*positives: Value) -> None:
    if any(at_most(value, 0) for value in positives):
        raise Improper


def _shifted(law: Law, factor: Value, shift: Value) -> Law:
    return law if (factor, shift) == (1, 0) else Scaled(law, answer(factor), answer(shift))


def _named(kernel: Value, x: Value) -> Law | None:
    """Recognise a family by the derivative of the log kernel, which has lost the constant."""
    if kernel.has(sympy.Piecewise, sympy.Abs, sympy.Min, sympy.Max):
        return _laplace(kernel, x)
    slope, (low, high) = split_logs(sympy.log(kernel)).diff(x), x.ends
    if low.is_finite is not False and high.is_finite is not False:
        return _named_on_interval(slope, x, low, high)
    if high is not sympy.oo:
        mirror = symbol(x.name, -high)
        law = _named(kernel.xreplace({x: -mirror}), mirror)
        if isinstance(law, Scaled):
            return Scaled(law.base, -law.factor, -law.shift)
        return law and Scaled(law, -1, 0)
    if low is not -sympy.oo:
        return _named_on_half_line(slope, x, low)
    if line := _polynomial(slope, x, 1):
        _needs(-line[1])
        return Normal(answer(-to_sympy(line[0]) / line[1]), answer(-1 / to_sympy(line[1])))
    if (bowl := _polynomial(1 / kernel.as_independent(x, as_Add=False)[1], x, 2)) and bowl[2] != 0:
        c, b, a = map(to_sympy, bowl)
        _needs(square := sympy.factor(c / a - b**2 / (4 * a**2)))
        return Cauchy(answer(-b / (2 * a)), answer(sympy.sqrt(square)))
    return None


def _laplace(kernel: Value, x: Value) -> Law | None:
    folds = [node for node in kernel.atoms(sympy.Abs) if node.has(x)]
    if len(folds) != 1 or x.ends != (-sympy.oo, sympy.oo):
        return None
    distance = sympy.Dummy(positive=True)
    rate = -split_logs(sympy.log(kernel.xreplace({folds[0]: distance}))).diff(distance)
    line = coefficients(folds[0].args[0], x, 1)
    if line is None or rate.has(distance, x) or kernel.xreplace({folds[0]: distance}).has(x):
        return None
    _needs(rate)
    return Laplace(answer(-line[0] / line[1]), answer(1 / (rate * abs(line[1]))))


def _times(slope: Value, factor: Value) -> Value:
    """Term by term, so that sympy cancels without expanding and floats stay as they are."""
    return sympy.Add(*(term * factor for term in sympy.Add.make_args(slope)))


def _named_on_interval(slope: Value, x: Value, low: Value, high: Value) -> Law | None:
    if slope == 0:
        return Uniform(answer(low), answer(high))
    if not (line := _polynomial(_times(slope, (x - low) * (high - x)), x, 1)):
        return None
    a, b = (
        answer(1 + side * (line[0] + line[1] * end) / (high - low)) for side, end in ((1, low), (-1, high))
    )
    _needs(a, b)
    return _shifted(Beta(a, b), high - low, low)


def _named_on_half_line(slope: Value, x: Value, low: Value) -> Law | None:
    if line := _polynomial(_times(slope, x - low), x, 1):
        shape, rate = answer(1 + line[0] + line[1] * low), answer(-line[1])
        _needs(shape, rate)
        return _shifted(Exponential(rate) if shape == 1 else Gamma(shape, rate), 1, low)
    terms = dict(expand(_times(slope, x), x))
    power = terms.pop(Shape(0, 0, 0, 1), sympy.S.Zero)
    if not terms and sign(low) == 1:
        _needs(-1 - power)
        return Pareto(answer(-1 - power), answer(low))
    if low != 0 or len(terms) != 1:
        return None
    [(shape, factor)] = terms.items()
    if shape == (-1, 0, 0, 1):
        _needs(-1 - power, factor)
        return InverseGamma(answer(-1 - power), answer(factor))
    if shape == (0, 1, 0, 1):
        _needs(-factor)
        return LogNormal(answer(-(power + 1) / factor), answer(-1 / factor))
    if shape[1:] == (0, 0, 1) and shape.power == power + 1 and sign(shape.power) == 1:
        _needs(-factor)
        scale = neaten((-shape.power / factor) ** (1 / shape.power))
        # A scale such as 2^(-1/3) would be rounded, and the moments with it.
        if scale.is_Rational or scale.is_Symbol:
            return Weibull(answer(shape.power), answer(scale))
    return None


def _named_count(kernel: Value, x: Value) -> Law | None:
    """Recognise a family by the ratio of neighbouring masses."""
    low, high = x.ends
    if kernel.has(sympy.Piecewise) or low not in (0, 1):
        return None
    k = sympy.Dummy(positive=True)
    ratio = sympy.powsimp(
        (kernel.xreplace({x: k + 1}) / kernel.xreplace({x: k})).rewrite(sympy.gamma), force=True
    )
    ratio = sympy.expand_func(ratio)
    if low == 1:
        if high is not sympy.oo or (q := neaten(sympy.expand(ratio))).has(k):
            return None
        _needs(1 - q)
        return Geometric(answer(1 - q))
    if not (line := _polynomial(sympy.powsimp(ratio * (k + 1), force=True), k, 1)):
        return None
    start, q = map(to_sympy, line)
    if high is not sympy.oo:
        return (
            Binomial(answer(high), answer(q / (q - 1))) if q != 0 and answer(start + q * high) == 0 else None
        )
    if q == 0:
        return Poisson(line[0])
    _needs(1 - q)
    return None if at_most(q, 0) or at_most(start, 0) else NegativeBinomial(answer(start / q), answer(1 - q))


def from_mgf(mgf: Value, t: Value = None) -> Law:
    """The named law that has this moment generating function.

    Example: from_mgf(exp(3 * (exp(x) - 1)), x)
    """
    mgf = to_sympy(mgf)
    t = as_symbol(variable(mgf, t))
    free = symbol(t.name)
    mgf = mgf.xreplace({t: free})
    if limit(mgf, free, 0) != 1:
        raise StatsError("A moment generating function is 1 at 0, and this is not.")
    with time_limit(SECONDS, "Identifying the law"):
        slope = neaten(mgf.diff(free) / mgf)
        mean, variance = (to_sympy(limit(g, free, 0)) for g in (slope, derivative(slope, free)))
        for law in _matching(mean, variance):
            own = law._mgf(free)
            if sympy.simplify(own.diff(free) / own - slope) == 0:
                return law
    raise StatsError(
        "This is not the moment generating function of a normal, gamma, uniform or counting law."
    )


def _matching(mean: Value, variance: Value) -> Iterator[Law]:
    """Each family's member with this mean and variance, where it has one."""
    half = sympy.sqrt(3 * variance)
    families = (
        (Normal, mean, variance),
        (Poisson, mean),
        (Gamma, mean**2 / variance, mean / variance),
        (Binomial, mean**2 / (mean - variance), 1 - variance / mean),
        (Geometric, 1 / mean),
        (NegativeBinomial, mean**2 / (variance - mean), mean / variance),
        (Uniform, mean - half, mean + half),
    )
    for family, *parameters in families:
        with suppress(StatsError):
            yield family(*map(answer, parameters))
