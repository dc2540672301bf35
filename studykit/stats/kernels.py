"""Laws given by a formula, when it is not that of a named family."""

import math
from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from studykit.errors import LimitError
from studykit.stats.arithmetic import log_of
from studykit.stats.calculus import replace, substitute
from studykit.stats.deadline import time_limit
from studykit.stats.derived import SummedMoments
from studykit.stats.equations import roots, solve
from studykit.stats.family import source, with_values
from studykit.stats.floats import compiled
from studykit.stats.forms import SECONDS, answer
from studykit.stats.law import Law
from studykit.stats.lazy import mpmath, optimize, sympy
from studykit.stats.numbers import Number, is_symbolic
from studykit.stats.numeric import as_function, cuts_for, maximize, piece
from studykit.stats.search import Function, grid
from studykit.stats.symbols import Value, from_sympy, to_sympy
from studykit.stats.tails import MAX_TERMS


class _Formula(Law):
    """`density` is normalized, and is written in `symbol`, whose domain is the support."""

    density: Value
    symbol: Value

    def __init__(self, density: Value, symbol: Value) -> None:
        self._set(density=density, symbol=symbol)
        free = density.free_symbols | symbol.ends[0].free_symbols | symbol.ends[1].free_symbols
        vars(self)["_symbolic"] = bool(free - {symbol})

    @property
    def family(self) -> str:
        return "Density"

    def __repr__(self) -> str:
        return f"Density({', '.join(map(source, (self.density, self.symbol, *self.support)))})"

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        return self.family, (answer(self._formula(self._variable())), *self.support)

    def _with_values(self, values: dict[Value, Value]) -> Law:
        from studykit.stats.densities import Density

        low, high = with_values(self.support, values)
        return Density(
            replace(self.density, {s: to_sympy(v) for s, v in values.items()}), self.symbol, low, high
        )

    def _ends(self) -> tuple[Value, Value]:
        return from_sympy(self.symbol.ends[0]), from_sympy(self.symbol.ends[1])

    def _formula(self, x: Value) -> Value:
        return self.density.xreplace({self.symbol: x})

    @cached_property
    def _function(self) -> Function:
        return as_function(self.density, self.symbol)

    def _quick_density(self, x: Number) -> Value:
        if (
            not isinstance(x, float)
            and self.density.is_rational_function(self.symbol)
            and x not in self._ends()
        ):
            return substitute(self.density, {self.symbol: x})
        if math.isnan(height := self._function(float(x))):
            # The formula is undefined at an end of the support: take its trend.
            inner = grid(float(self._ends()[0]), float(self._ends()[1]))
            near, far = inner[:2] if x == self._ends()[0] else inner[:-3:-1]
            trend = self._function(near) / (self._function(far) or 1)
            return math.inf if trend > 1.01 else 0 if trend < 0.99 else self._function(near)
        return height

    def _logpdf(self, x: Value) -> Value:
        if self._outside(x) or self._symbolic or is_symbolic(x):
            return super()._logpdf(x)
        if (height := self._pdf(x)) > 1e-290 or x in self._ends():
            return log_of(height)
        return float(mpmath.log(compiled(self.density, (self.symbol,), True)([mpmath.mpf(float(x))])))


class Continuous(_Formula):
    @cached_property
    def _table(self) -> tuple[list[float], list[float], list[float]]:
        """Knots, and the areas below and above each, so that any tail needs one short quadrature."""
        low, high = map(float, self._ends())
        with time_limit(SECONDS, "Tabulating the density"):
            knots = sorted({*cuts_for(self._function, low, high, self.density), *grid(low, high, 1)[9:-9]})
            areas = [piece(self._function, a, b)[0] for a, b in pairwise(knots)]
        return knots, list(accumulate(areas, initial=0.0)), list(accumulate(areas[::-1], initial=0.0))[::-1]

    def _exact_cdf(self, x: Value) -> Fraction | None:
        if isinstance(x, float) or not self._rational:
            return None
        with time_limit(SECONDS, "The distribution function"):
            area = self._cdf_formula(to_sympy(x))
        return Fraction(area.p, area.q) if area.is_Rational else None

    @cached_property
    def _rational(self) -> bool:
        """Whether the density is made of whole powers of x, perhaps in pieces."""
        powers = self.density.atoms(sympy.Pow)
        calls = self.density.atoms(sympy.Function) - self.density.atoms(sympy.Piecewise, sympy.Abs)
        return not calls and all(p.exp.is_Integer and (p.exp > 0 or p.base == self.symbol) for p in powers)

    def _cdf(self, x: float) -> float:
        knots, below, _ = self._table
        if (i := bisect_right(knots, x) - 1) >= len(knots) - 1 or x <= knots[0]:
            return float(x > knots[0])
        return (
            1 - self._sf(x) if below[i] > 0.75 else min(1.0, below[i] + piece(self._function, knots[i], x)[0])
        )

    def _sf(self, x: float) -> float:
        knots, _, above = self._table
        if (i := bisect_left(knots, x)) == 0 or x >= knots[-1]:
            return float(x < knots[-1])
        return (
            1 - self._cdf(x)
            if above[i] > 0.75
            else min(1.0, above[i] + piece(self._function, x, knots[i])[0])
        )

    def _ppf(self, u: float) -> float:
        if u > 0.5:
            return self._isf(1 - u)
        return self._solve(lambda x: self._cdf(x) - u, bisect_left(self._table[1], u))

    def _isf(self, u: float) -> float:
        return self._solve(lambda x: u - self._sf(x), bisect_left(self._table[2], -u, key=lambda area: -area))

    def _solve(self, rising: Function, index: int) -> float:
        a, b = self._table[0][index - 1 : index + 1]
        while math.isinf(b - a):
            probe = a + 1 + abs(a) if b == math.inf else b - 1 - abs(b)
            if math.isinf(probe):
                return probe
            a, b = (a, probe) if rising(probe) >= 0 else (probe, b)
        if rising(a) >= 0 or rising(b) <= 0:
            return a if rising(a) >= 0 else b
        return float(optimize.brentq(rising, a, b, xtol=1e-300, rtol=1e-14, maxiter=300, disp=False))

    def _mode(self) -> Value:
        if self._symbolic:
            return solve(sympy.log(self.density).diff(self.symbol), self.symbol)
        peak = maximize(self.density, self.symbol)
        slope = self.density.diff(self.symbol)
        if self._rational and slope.is_rational_function(self.symbol) and slope.has(self.symbol):
            candidates = [*map(from_sympy, roots(slope, self.symbol)), *self._ends()]
            return next((point for point in candidates if math.isclose(point, peak, abs_tol=1e-9)), peak)
        return peak


class Counted(_Formula, SummedMoments):
    def _cdf(self, x: float) -> Value:
        low = self._ends()[0]
        if x - low > MAX_TERMS:
            raise LimitError(f"A tail of {self} can be summed over at most {MAX_TERMS:,} values.")
        return min(1.0, math.fsum(self._function(k) for k in range(low, int(x) + 1)))

    def _sf(self, x: float) -> Value:
        if (rest := 1 - self._cdf(x)) > 1e-4:
            return rest
        terms = [self._function(x + 1)]
        while len(terms) < MAX_TERMS and terms[-1] > 1e-18 * terms[0]:
            terms.append(self._function(x + 1 + len(terms)))
        return math.fsum(terms) if len(terms) < MAX_TERMS else rest

    def _moment(self, k: int) -> Any:
        return Law._moment(self, k)
