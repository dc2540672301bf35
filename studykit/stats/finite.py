"""Discrete distributions: tables and urns"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sized
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from studykit.errors import LimitError, StatsError
from studykit.stats.arithmetic import falling, log_of, rising
from studykit.stats.discrete import Counting, count
from studykit.stats.family import parameter
from studykit.stats.forms import answer
from studykit.stats.law import Law
from studykit.stats.lazy import sympy
from studykit.stats.numbers import (
    Number,
    divide,
    exact,
    format_number,
    is_symbolic,
    kind_of,
    positive,
    probability,
    tidy,
)
from studykit.stats.regions import Span
from studykit.stats.symbols import Value, to_sympy

MAX_TABLE = 1_000_000


def entries(values: Any, name: str) -> tuple[Any, ...]:
    """The items of a list that is not empty."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise StatsError(f"{name} must be a list, not {kind_of(values)}.")
    if isinstance(values, Sized) and len(values) > MAX_TABLE:
        raise LimitError(f"{name} can have at most {MAX_TABLE:,} entries.")
    if not (items := tuple(sorted(values) if isinstance(values, set | frozenset) else values)):
        raise StatsError(f"{name} is empty.")
    return items


def distribution(probs: Any, name: str = "probs") -> tuple[Value, ...]:
    """Probabilities that add to 1."""
    checked = tuple(parameter(p, f"Each entry of {name}", _share) for p in entries(probs, name))
    total = answer(sum(checked))
    if total != 1 and not (isinstance(total, float) and abs(total - 1) < 1e-9):
        raise StatsError(
            f"{name} must add to 1, not {total if is_symbolic(total) else format_number(total, 10)}."
        )
    return checked


def _share(value: Any, name: str) -> Number:
    chance = probability(value, name)
    return chance if chance > 1e-149 else 0


class Finite(Law):
    """The law that gives each value its probability. Without probs, the values are equally likely.

    Example: Finite([0, 1, 4], [0.5, 0.3, 0.2]).var
    """

    discrete = True
    values: tuple[Number, ...]
    probs: tuple[Value, ...]

    def __init__(self, values: Iterable[Value], probs: Iterable[Value] | None = None) -> None:
        if isinstance(values, Mapping) and probs is None:
            probs = values.values()
        points = [_key(value) for value in entries(values, "values")]
        chances = (Fraction(1, len(points)),) * len(points) if probs is None else distribution(probs)
        if len(chances) != len(points):
            raise StatsError(f"There are {len(points)} values but {len(chances)} probabilities.")
        table: dict[Number, Value] = {}
        for point, chance in zip(points, chances, strict=True):
            if chance != 0:
                table[point] = table[point] + chance if point in table else chance
        ordered = tuple(sorted(table))
        self._set(values=ordered, probs=tuple(tidy(table[point]) for point in ordered))

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        if self.values == (0, 1):
            return "Binomial", (1, self.probs[1])
        first, size = self.values[0], len(self.values)
        if (
            type(first) is int
            and self.values == tuple(range(first, first + size))
            and len(set(self.probs)) == 1
        ):
            return "DiscreteUniform", (first, first + size - 1)
        return super().canonical()

    @cached_property
    def _below(self) -> list[Value]:
        return list(accumulate(self.probs, initial=0))

    @cached_property
    def _above(self) -> list[Value]:
        return list(accumulate(reversed(self.probs), initial=0))[::-1]

    def _ends(self) -> tuple[Value, Value]:
        return self.values[0], self.values[-1]

    def _variable(self) -> Value:
        return sympy.Symbol("_x", real=True)

    def _pdf(self, x: Value) -> Value:
        if is_symbolic(x):
            return self._formula(x)
        index = bisect_left(self.values, x := _key(x) if abs(x) != math.inf else x)
        return self.probs[index] if self.values[index : index + 1] == (x,) else 0

    def _logpdf(self, x: Value) -> Value:
        mass = self._pdf(x)
        return sympy.log(mass) if is_symbolic(mass) else log_of(mass)

    def _formula(self, x: Value) -> Value:
        rows = zip(self.values, self.probs, strict=True)
        return sympy.Piecewise(*((to_sympy(p), sympy.Eq(x, to_sympy(v))) for v, p in rows), (0, True))

    def _tail(self, x: Value, upper: bool) -> Value:
        if is_symbolic(x):
            raise StatsError("The distribution function of a table has no formula: give a number.")
        index = bisect_right(self.values, _key(x) if abs(x) != math.inf else x)
        if index in (0, len(self.values)):
            return int((index == 0) == upper)
        return answer((self._above if upper else self._below)[index])

    def _places(self, span: Span) -> range:
        low, high = (_key(end) if abs(end) != math.inf else end for end in span[:2])
        start = (bisect_left if span.low_closed else bisect_right)(self.values, low)
        return range(start, (bisect_right if span.high_closed else bisect_left)(self.values, high))

    def _span(self, span: Span) -> Value:
        return sum(self.probs[place] for place in self._places(span))

    def _search(self, area: Number, upper: bool) -> Value:
        wanted = 1 - exact(area) if upper else exact(area)
        slack = 1e-14 if isinstance(self._below[-1], float) else 0
        return self.values[bisect_left(self._below, wanted - slack, 1, len(self.values)) - 1]

    def _ppf(self, u: float) -> Value:
        return self.values[bisect_left(self._below, u, 1, len(self.values)) - 1]

    def _mode(self) -> Value:
        self._need_numbers("The mode")
        return self.values[self.probs.index(max(self.probs))]

    def _average(self, g: Any) -> Value:
        return sum(p * g(value) for value, p in zip(self.values, self.probs, strict=True))

    def _expect(self, g: Value, x: Value) -> Value:
        return to_sympy(self._average(lambda value: g.xreplace({x: to_sympy(value)})))

    def _moment(self, k: int) -> Value:
        return self._average(lambda value: value**k)

    def _var(self) -> Value:
        mean = self._moment(1)
        return answer(self._average(lambda value: (value - mean) ** 2))


def _key(value: Any) -> Number:
    """A table's value. Floats become the decimals they print as, so that 0.1 is found under 1/10."""
    return tidy(exact(value, "Each value"))  # type: ignore[no-any-return]


class _Urn(Counting):
    """A law whose tails are sums, each mass coming from its neighbour by a simple ratio."""

    def _ratio(self, k: Value, *parameters: Value) -> Value:
        """P(X = k + 1) / P(X = k)."""
        raise NotImplementedError

    def _cdf(self, x: float) -> float:
        return self._outward(int(x), -1) if x < self._centre else 1 - self._outward(int(x) + 1, 1)

    def _sf(self, x: float) -> float:
        return 1 - self._outward(int(x), -1) if x < self._centre else self._outward(int(x) + 1, 1)

    @cached_property
    def _centre(self) -> float:
        return float(self._mean())

    def _outward(self, k: int, step: int) -> float:
        """The sum of the masses from k to the end of the support."""
        end = self._ends()[step > 0]
        first, term, total = self._logpdf(k), 1.0, 1.0
        for j in range(k, end, step)[:MAX_TABLE]:
            ratio = self._ratio(j, *self._floats) if step > 0 else 1 / self._ratio(j - 1, *self._floats)
            term *= ratio
            total += term
            if term * abs(end - j) < 1e-18 * total:
                break
        else:
            if abs(end - k) > MAX_TABLE:
                raise LimitError(f"This tail of {self} needs more than {MAX_TABLE:,} terms.")
        return math.exp(first + math.log(total))


class Hypergeometric(_Urn):
    """The number of successes in n draws without replacement from N items, of which K are successes.

    Example: Hypergeometric(52, 4, 5).pmf(2)
    """

    _powers = (2,)
    N: Value
    K: Value
    n: Value

    def __init__(self, N: Value, K: Value, n: Value) -> None:
        self._set(N=parameter(N, "N", count), K=parameter(K, "K", count), n=parameter(n, "n", count))
        if not self._symbolic and (max(self.K, self.n) > self.N or self.N == 0):
            raise StatsError(
                f"Hypergeometric(N, K, n) draws n of N > 0 items, K being successes, so {self} is impossible."
            )

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        return self.family, self.parameters if self._symbolic else (
            self.N,
            *sorted(self.parameters[1:])[::-1],
        )

    def _ends(self) -> tuple[Value, Value]:
        if self._symbolic:
            return 0, self.n
        return max(0, self.n + self.K - self.N), min(self.n, self.K)

    def _density(self, m: Any, x: Value, N: Value, K: Value, n: Value) -> Value:
        return m.binomial(K, x) * m.binomial(N - K, n - x) / m.binomial(N, n)

    def _exact_cdf(self, x: Value) -> Fraction | None:
        if not self._is_exact(x):
            return None
        N, K, n = self.parameters
        low = self._ends()[0]
        ways = term = math.comb(K, low) * math.comb(N - K, n - low)
        for k in range(low, x):
            term = term * (K - k) * (n - k) // ((k + 1) * (N - K - n + k + 1))
            ways += term
        return Fraction(ways, math.comb(N, n))

    def _ratio(self, k: Value, *parameters: Value) -> Value:
        N, K, n = parameters
        return (K - k) * (n - k) / ((k + 1) * (N - K - n + k + 1))

    def _var(self) -> Value:
        N, K, n = self._values
        return 0 if N == 1 else n * K * (N - K) * (N - n) / (N**2 * (N - 1))

    def _peak(self) -> Value:
        return divide((self.n + 1) * (self.K + 1), self.N + 2) - 1

    def _factorial_moment(self, k: int) -> Value:
        N, K, n = self._values
        top = falling(n, k) * falling(K, k)
        return top if top == 0 else top / falling(N, k)


class BetaBinomial(_Urn):
    """The successes in n trials that share one chance, drawn from Beta(a, b).

    Example: BetaBinomial(4, 15, 22).pmf(2)
    """

    _powers = (0, 1, 2)
    n: Value
    a: Value
    b: Value

    def __init__(self, n: Value, a: Value, b: Value) -> None:
        self._set(n=parameter(n, "n", count), a=parameter(a, "a", positive), b=parameter(b, "b", positive))

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        if self.n == 1:
            return "Binomial", (1, divide(self.a, self.a + self.b))
        return ("DiscreteUniform", (0, self.n)) if self.a == self.b == 1 else super().canonical()

    def _ends(self) -> tuple[Value, Value]:
        return 0, self.n

    def _density(self, m: Any, x: Value, n: Value, a: Value, b: Value) -> Value:
        if isinstance(x, Fraction):
            return m.binomial(n, x) * Fraction(
                rising(a, int(x)) * rising(b, int(n - x)), rising(a + b, int(n))
            )
        ways = m.binomial(n, x) * m.gamma(a + b) / m.gamma(a + b + n)
        return ways * (m.gamma(a + x) / m.gamma(a)) * (m.gamma(b + n - x) / m.gamma(b))

    def _exact_cdf(self, x: Value) -> Fraction | None:
        if not self._is_exact(x):
            return None
        values = self._values
        masses = accumulate(range(x), lambda mass, k: mass * self._ratio(k, *values), initial=self._pdf(0))
        return Fraction(sum(masses))

    def _ratio(self, k: Value, *parameters: Value) -> Value:
        n, a, b = parameters
        return (n - k) * (a + k) / ((k + 1) * (b + n - k - 1))

    def _var(self) -> Value:
        n, a, b = self._values
        return n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))

    def _peak(self) -> Value:
        n, a, b = map(exact, self.parameters)
        if a + b <= 2:
            return 0 if a <= b else n
        return min(n, divide((n + 1) * (a - 1), a + b - 2) - 1)

    def _factorial_moment(self, k: int) -> Value:
        n, a, b = self._values
        return falling(n, k) * rising(a, k) / rising(a + b, k)
