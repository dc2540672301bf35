"""Laws made from another: shifted and scaled, restricted to a set, or the k-th smallest of a sample."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

from studykit.errors import StatsError
from studykit.stats.arithmetic import log_of
from studykit.stats.continuous import Beta
from studykit.stats.discrete import Binomial, Counting
from studykit.stats.family import at_most, source, with_values
from studykit.stats.finite import Finite
from studykit.stats.forms import answer
from studykit.stats.integrals import definite
from studykit.stats.law import Law
from studykit.stats.lazy import special, sympy
from studykit.stats.numbers import Number, divide, is_symbolic
from studykit.stats.regions import Region, Span
from studykit.stats.sums import total
from studykit.stats.symbols import Value, from_sympy, to_sympy
from studykit.stats.tails import MAX_TERMS


def tabulate(law: Law) -> Finite | None:
    """The law as a table, if it has a manageable number of values."""
    if isinstance(law, Finite):
        return law
    if isinstance(law, Scaled) and (table := tabulate(law.base)):
        return Finite([law._forward(value) for value in table.values], table.probs)
    low, high = law.support
    if not (isinstance(law, Counting) and type(low) is type(high) is int and high - low < MAX_TERMS):
        return None
    return Finite(range(low, high + 1), law.pdf(range(low, high + 1)))


class Scaled(Law):
    """The law of factor * X + shift."""

    base: Law
    factor: Value
    shift: Value

    def __init__(self, base: Law, factor: Value, shift: Value) -> None:
        self._set(base=base, factor=factor, shift=shift)
        vars(self).update(discrete=base.discrete, _symmetric=base._symmetric, _flips=at_most(factor, 0))

    _flips: bool

    def __repr__(self) -> str:
        return f"affine({self.base}, {source(self.factor)}, {source(self.shift)})"

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        family, parameters = self.base.canonical()
        if family == "Gamma" and not self._symbolic:
            rate = divide(parameters[1], abs(self.factor))
            return "affine Gamma", (parameters[0], rate, -1 if self._flips else 1, self.shift)
        return f"affine {family}", (*parameters, self.factor, self.shift)

    def _with_values(self, values: dict[Value, Value]) -> Law:
        from studykit.stats.combinations import affine

        return affine(*with_values(self.parameters, values))

    def _forward(self, x: Value) -> Value:
        if x in (math.inf, -math.inf):
            return -x if self._flips else x
        return from_sympy(self.factor * x + self.shift)

    def _back(self, y: Value) -> Value:
        if y in (math.inf, -math.inf):
            return -y if self._flips else y
        x = from_sympy(divide(y - self.shift, self.factor))
        return round(x) if self.discrete and isinstance(x, float) and abs(x - round(x)) < 1e-9 else x

    def _ends(self) -> tuple[Value, Value]:
        low, high = map(self._forward, self.base.support)
        return (high, low) if self._flips else (low, high)

    def _variable(self) -> Value:
        return sympy.Symbol("_y", real=True) if self.discrete else super()._variable()

    def _pdf(self, x: Value) -> Value:
        height = self.base.pdf(self._back(x))
        return (
            height
            if self.discrete
            else from_sympy(divide(height, -self.factor if self._flips else self.factor))
        )

    def _logpdf(self, x: Value) -> Value:
        if self._symbolic or is_symbolic(x):
            return super()._logpdf(x)
        return self.base.logpdf(self._back(x)) - (0 if self.discrete else log_of(abs(self.factor)))

    def _formula(self, x: Value) -> Value:
        height = self.base._formula((x - self.shift) / to_sympy(self.factor))
        return height if self.discrete else height / (-self.factor if self._flips else self.factor)

    def _tail(self, x: Value, upper: bool) -> Value:
        point = self._back(x)
        if self._flips and self.discrete:
            side = Span(-math.inf, point, False, False) if upper else Span(point, math.inf)
            if is_symbolic(point):
                below = self.base.between(point, math.inf)
                return answer(1 - below) if upper else below
            return self.base.prob(Region([side]))
        return self.base._tail(point, upper != self._flips)

    def _log_tail(self, x: Value, upper: bool) -> Value:
        if self._flips and self.discrete:
            return log_of(self._tail(x, upper))
        return self.base._log_tail(self._back(x), upper != self._flips)

    def _span_back(self, span: Span) -> Span:
        low, high, closed = self._back(span.low), self._back(span.high), span[2:]
        return Span(high, low, *closed[::-1]) if self._flips else Span(low, high, *closed)

    def _span(self, span: Span) -> Value:
        back = self._span_back(span)
        return super()._span(span) if any(map(is_symbolic, back)) else self.base._span(back)

    def _inverse(self, area: Value, upper: bool) -> Value:
        point = self.base._inverse(area, upper != self._flips)
        if self._flips and self.discrete and 0 < area < 1 and self.base._tail(point, not upper) == area:
            point += 1
        return self._forward(point)

    def _ppf(self, u: float) -> Value:
        return self._forward(self.base._ppf(u)) if not self._flips else self._inverse(u, False)

    def _mode(self) -> Value:
        return self._forward(self.base.mode)

    def _mean(self) -> Value:
        return self._forward(self.base.mean)

    def _var(self) -> Value:
        return self.factor**2 * self.base.var

    def _moment(self, k: int) -> Value:
        if (top := self.base.moment(k)) == math.inf:
            return -top if self._flips and k % 2 else top
        return sum(
            math.comb(k, j) * self.factor**j * self.base.moment(j) * self.shift ** (k - j)
            for j in range(k + 1)
        )

    def _expect(self, g: Value, x: Value) -> Value:
        own = self.base._variable()
        return self.base._expect(g.xreplace({x: self.factor * own + self.shift}), own)

    def _average(self, g: Any) -> Value:
        return self.base._average(lambda x: g(self._forward(x)))

    def _mgf(self, t: Value) -> Value:
        return sympy.exp(self.shift * t) * self.base._mgf(self.factor * t)


def restrict(law: Law, event: Region) -> Law:
    if (table := tabulate(law)) is not None:
        kept = [(table.values[i], table.probs[i]) for span in event.spans for i in table._places(span)]
        chance = sum(p for _, p in kept)
        if chance != 0:
            return Finite([value for value, _ in kept], [answer(divide(p, chance)) for _, p in kept])
    elif isinstance(law, Scaled) and law.discrete and law.prob(event) != 0:
        return Scaled(restrict(law.base, Region(map(law._span_back, event.spans))), law.factor, law.shift)
    elif law.prob(event) != 0:
        return (RestrictedCount if law.discrete else Restricted)(law, event)
    raise StatsError(f"The set {event} has probability 0 under {law}, so it cannot be conditioned on.")


class Restricted(Law):
    """The law of X given that it falls in a set."""

    base: Law
    event: Region

    def __init__(self, base: Law, event: Region) -> None:
        low, high = base.support
        known = Span(-math.inf if is_symbolic(low) else low, math.inf if is_symbolic(high) else high)
        self._set(base=base, event=Region(event.spans, self.discrete) & Region([known], self.discrete))

    def __repr__(self) -> str:
        return f"{self.base}.given({self.event})"

    @cached_property
    def _chance(self) -> Value:
        return self.base.prob(self.event)

    def _ends(self) -> tuple[Value, Value]:
        low, high, support = self.event.spans[0].low, self.event.spans[-1].high, self.base.support
        return support[0] if low == -math.inf else low, support[1] if high == math.inf else high

    def _outside(self, x: Value) -> bool:
        return not is_symbolic(x) and not any(span.low <= x <= span.high for span in self.event.spans)

    def _pdf(self, x: Value) -> Value:
        if is_symbolic(x):
            return answer(self._formula(x))
        return 0 if self._outside(x) else answer(divide(self.base.pdf(x), self._chance))

    def _logpdf(self, x: Value) -> Value:
        if self._outside(x) or self._symbolic or is_symbolic(x):
            return super()._logpdf(x)
        return self.base.logpdf(x) - log_of(self._chance)

    def _formula(self, x: Value) -> Value:
        height = self.base._formula(x) / to_sympy(self._chance)
        if len(self.event.spans) == 1:
            return height
        inside = sympy.Or(
            *((x >= to_sympy(span.low)) & (x <= to_sympy(span.high)) for span in self.event.spans)
        )
        return sympy.Piecewise((height, inside), (0, True))

    def _tail(self, x: Value, upper: bool) -> Value:
        if is_symbolic(x):
            return super()._tail(x, upper)
        side = Span(x, math.inf, False) if upper else Span(-math.inf, x)
        return answer(divide(self.base.prob(self.event & Region([side], self.discrete)), self._chance))

    def _cdf(self, x: float) -> Value:
        return self._tail(x, False)

    def _ppf(self, u: float) -> Value:
        return self._search(u, False)

    def _search(self, area: Number, upper: bool) -> Value:
        if area > 0.5:
            area, upper = 1 - area, not upper
        left = area * self._chance
        spans = self.event.spans[::-1] if upper else self.event.spans
        for span in spans:
            if left <= (mass := self.base._span(span)) or span is spans[-1]:
                break
            left -= mass
        start = span.high if upper else span.low
        # Work in whichever tail of the base law is small there, to keep digits.
        if (passed := self.base._tail(start, upper)) <= 0.5:
            return self.base._inverse(min(passed + left, 1), upper)
        return self.base._inverse(max(self.base._tail(start, not upper) - left, 0), not upper)

    def _mode(self) -> Value:
        self._need_numbers("The mode")
        peak = self.base.mode
        return max((min(max(peak, span.low), span.high) for span in self.event.spans), key=self.base.pdf)

    def _expect(self, g: Value, x: Value) -> Value:
        low, high = self._ends()
        ranges = [
            (low if s.low == -math.inf else s.low, high if s.high == math.inf else s.high)
            for s in self.event.spans
        ]
        route = total if self.discrete else definite

        def area(weight: Value) -> Value:
            return sum(route(weight * self.base._formula(x), x, *map(to_sympy, ends)) for ends in ranges)

        # A rounded chance would be multiplied into terms that nearly cancel.
        return area(g) / (area(1) if isinstance(self._chance, float) else self._chance)


class SummedMoments(Counting):
    """An integer law with no formula for its moments."""

    def _moment(self, k: int) -> Value:
        return Law._moment(self, k) if self._symbolic else self._average(lambda x: x**k)

    def _mean(self) -> Value:
        return self._moment(1)

    def _guess(self, z: float) -> int:
        low, high = self._ends()
        return int(low if low != -math.inf else min(high, 0))

    def _mode(self) -> Value:
        self._need_numbers("The mode")
        return max(range(self.quantile(1e-9), self.upper(1e-9) + 1)[:MAX_TERMS], key=self._pdf)


class RestrictedCount(Restricted, SummedMoments):
    def _outside(self, x: Value) -> bool:
        return not is_symbolic(x) and x not in self.event

    def _search(self, area: Number, upper: bool) -> Value:
        return Counting._search(self, area, upper)


class Ordered(Law):
    """The k-th smallest of n independent values."""

    base: Law
    n: Value
    k: Value

    def __init__(self, base: Law, n: Value, k: Value) -> None:
        self._set(base=base, n=n, k=k)

    def __repr__(self) -> str:
        return f"order_statistic({self.base}, {source(self.n)}, {source(self.k)})"

    @cached_property
    def _rank(self) -> Beta:
        """The law of F(X) for this order statistic."""
        return Beta(self.k, self.n + 1 - self.k)

    def _ends(self) -> tuple[Value, Value]:
        return self.base._ends()

    def _formula(self, x: Value) -> Value:
        below = to_sympy(self.base._cdf_formula(x))
        return to_sympy(answer(self._rank._formula(below) * self.base._formula(x)))

    def _logpdf(self, x: Value) -> Value:
        if self._outside(x) or self._symbolic or is_symbolic(x):
            return super()._logpdf(x)
        a, b = self._rank.parameters
        lower = (a - 1) * self.base.logcdf(x) if a > 1 else 0
        upper = (b - 1) * self.base.logsf(x) if b > 1 else 0
        return float(lower + upper + self.base.logpdf(x) - special.betaln(a, b))

    def _quick_density(self, x: Number) -> Value:
        below = self.base.cdf(x)
        return (
            math.exp(self._logpdf(x))
            if isinstance(below, float)
            else self._rank.pdf(below) * self.base.pdf(x)
        )

    def _tail(self, x: Value, upper: bool) -> Value:
        area = self.base._tail(x, upper)
        if not (self._symbolic or is_symbolic(area)):
            return (Beta(*self._rank.parameters[::-1]) if upper else self._rank).cdf(area)
        below = to_sympy(1 - area if upper else area)
        if self.k == self.n or self.k == 1:
            chance = below**self.n if self.k == self.n else 1 - (1 - below) ** self.n
        else:
            chance = Binomial(self.n, from_sympy(below)).sf(self.k - 1)
        return answer(1 - chance if upper else chance)

    def _cdf_formula(self, x: Value) -> Value:
        return to_sympy(self._tail(x, False))

    def _search(self, area: Number, upper: bool) -> Value:
        if (share := self._rank._inverse(area, upper)) <= 0.5:
            return self.base.quantile(share)
        return self.base.upper(Beta(*self._rank.parameters[::-1])._inverse(area, not upper))

    def _ppf(self, u: float) -> Value:
        return self._search(u, False)

    def _polynomial(self) -> bool:
        x = self.base._variable()
        return bool(self.base._formula(x).is_polynomial(x))

    def _moment(self, k: int) -> Value:
        elementary = self.base.family in ("Exponential", "Pareto") or self._polynomial()
        return (
            super()._moment(k)
            if self._symbolic or (elementary and self.n <= 30)
            else self._average(lambda x: x**k)
        )


class OrderedCount(SummedMoments, Ordered):
    def _ends(self) -> tuple[Value, Value]:
        return self.base._ends()

    def _pdf(self, x: Value) -> Value:
        if self._outside(x):
            return 0
        upper = not (self._symbolic or is_symbolic(x)) and self._tail(x, False) > Fraction(1, 2)
        return answer((self._tail(x, upper) - self._tail(x - 1, upper)) * (-1 if upper else 1))

    def _formula(self, x: Value) -> Value:
        return to_sympy(self._pdf(x))

    def _logpdf(self, x: Value) -> Value:
        mass = self._pdf(x)
        return sympy.log(mass) if is_symbolic(mass) else log_of(mass)

    def _cdf(self, x: float) -> Value:
        return self._tail(x, False)
