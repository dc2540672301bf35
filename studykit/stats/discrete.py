"""Discrete distributions: counts"""

import math
from collections.abc import Iterator
from fractions import Fraction
from statistics import NormalDist
from typing import Any

from studykit.errors import LimitError, StatsError
from studykit.stats.arithmetic import falling, rising
from studykit.stats.family import at_most, parameter
from studykit.stats.incomplete import gamma_tail
from studykit.stats.law import Law
from studykit.stats.lazy import special, sympy
from studykit.stats.numbers import (
    Exact,
    Number,
    divide,
    exact,
    format_number,
    is_symbolic,
    positive,
    probability,
    whole,
)
from studykit.stats.symbols import Value
from studykit.stats.tails import MAX_TERMS, first_integer

MAX_COUNT = 10**15  # floats hold every integer up to here
_z = NormalDist().inv_cdf


def count(value: Any, name: str) -> int:
    number = whole(value, name)
    if number > MAX_COUNT:
        raise LimitError(f"{name} can be at most 1e15, not {format_number(number)}.")
    return number


def binomial_cdf(n: int, p: Exact, k: int) -> Fraction:
    """P(Binomial(n, p) <= k), summed in integers, which is many times faster than in Fractions."""
    hits, scale = p.as_integer_ratio()
    misses = scale - hits
    if 2 * k > n:
        return 1 - binomial_cdf(n, Fraction(misses, scale), n - k - 1)
    total, term = 0, 1
    for j in range(k + 1):
        total = total * misses + term
        term = term * (n - j) * hits // (j + 1)
    return Fraction(total * misses ** (n - k), scale**n)


class Counting(Law):
    """A law on consecutive integers."""

    discrete = True

    def _ends(self) -> tuple[Value, Value]:
        return 0, math.inf

    def _ppf(self, u: float) -> int:
        low, high = self._ends()
        return first_integer(lambda k: self._cdf(k) >= u, self._guess(_z(u)), low, high)

    def _guess(self, z: float) -> int:
        guess = float(self._mean()) + z * math.sqrt(self._var())
        if abs(guess) > 10 * MAX_COUNT:
            raise LimitError(f"The quantiles of {self} are past the limit of 1e16.")
        return round(guess)

    def _search(self, area: Number, upper: bool) -> Value:
        wanted = area if float in map(type, self.parameters) else exact(area)
        if wanted > 0.5:
            wanted, upper = 1 - wanted, not upper

        def reached(k: int) -> bool:
            tail = self._tail(k, upper)
            # Rounding must not move a quantile off a value whose tail is exactly the one wanted.
            slack = 1e-14 * tail if isinstance(tail, float) else 0
            return bool(tail - slack <= wanted if upper else tail + slack >= wanted)

        z = _z(max(float(wanted), 1e-300))
        return first_integer(reached, self._guess(-z if upper else z), *self._ends())

    def _average(self, g: Any) -> Value:
        self._need_numbers("The expectation of a function")
        low, high = self._ends()
        if high - low > MAX_TERMS:
            low, high = self.quantile(1e-30), self.upper(1e-30)
        if high - low > MAX_TERMS:
            raise LimitError(f"{self} has too many likely values to sum: the limit is {MAX_TERMS:,}.")
        terms = [self._pdf(k) * g(k) for k in range(low, high + 1)]
        if (low, high) == self._ends():
            return sum(terms)
        if not any(map(is_symbolic, terms)):
            size = float(sum(map(abs, terms)))
            terms += [*self._beyond(g, low, -1, size), *self._beyond(g, high, 1, size)]
        return sum(terms) * 1.0

    def _beyond(self, g: Any, k: int, step: int, size: float) -> Iterator[Value]:
        """The terms past k, for as long as g grows fast enough to make up for their small masses."""
        quiet = 0
        for _ in range(10 * MAX_TERMS):
            if quiet == 8 or k == self._ends()[step > 0]:
                return
            k += step
            mass = self._pdf(k)
            if 0 < mass < 1e-290 and not quiet and size:
                break
            yield (term := mass * g(k))
            size += abs(term)
            quiet = quiet + 1 if abs(term) <= 1e-18 * size else 0
        raise StatsError(f"The terms of this expectation under {self} do not die out: it may be infinite.")

    def _factorial_moment(self, k: int) -> Value:
        """E[X (X - 1) ... (X - k + 1)]."""
        raise NotImplementedError

    def _moment(self, k: int) -> Value:
        stirling = [1]
        for _ in range(k):
            stirling = [
                j * a + b for j, (a, b) in enumerate(zip([*stirling, 0], [0, *stirling], strict=True))
            ]
        return sum(ways * self._factorial_moment(j) for j, ways in enumerate(stirling) if ways)

    def _mean(self) -> Value:
        return self._factorial_moment(1)

    def _peak(self) -> Value:
        """The real number past which the masses fall."""
        raise NotImplementedError

    def _mode(self) -> Value:
        self._need_numbers("The mode")
        return max(self._ends()[0], math.ceil(self._peak()))


class Binomial(Counting):
    """The number of successes in n independent trials, each with chance p.

    Example: Binomial(10, 0.3).cdf(2)
    """

    _powers: tuple[int, ...] = (0,)
    n: Value
    p: Value

    def __init__(self, n: Value, p: Value) -> None:
        self._set(n=parameter(n, "n", count), p=parameter(p, "p", probability))

    def canonical(self) -> tuple[str, tuple[Value, ...]]:
        return "Binomial", (self.n, self.p)

    def _ends(self) -> tuple[Value, Value]:
        return self.n if self.p == 1 else 0, 0 if self.p == 0 else self.n

    def _density(self, m: Any, x: Value, n: Value, p: Value) -> Value:
        return m.binomial(n, x) * p**x * (1 - p) ** (n - x)

    def _quick_density(self, x: Number) -> Number | None:
        if not self._is_exact(x):
            return super()._quick_density(x)
        k, (hits, scale) = int(x), self.p.as_integer_ratio()
        return Fraction(math.comb(self.n, k) * hits**k * (scale - hits) ** (self.n - k), scale**self.n)

    def _exact_cdf(self, x: Value) -> Fraction | None:
        return binomial_cdf(self.n, self.p, x) if self._is_exact(x) else None

    def _cdf(self, x: float) -> Value:
        return special.betaincc(x + 1.0, float(self.n - x), self._floats[-1])

    def _sf(self, x: float) -> Value:
        return special.betainc(x + 1.0, float(self.n - x), self._floats[-1])

    def _guess(self, z: float) -> int:
        mean = self.n * self._floats[-1]
        return int(mean + z * math.sqrt(mean * (1 - self._floats[-1])) + 0.5)

    def _var(self) -> Value:
        return self.n * self.p * (1 - self.p)

    def _peak(self) -> Value:
        return (self.n + 1) * exact(self.p) - 1

    def _factorial_moment(self, k: int) -> Value:
        return falling(self.n, k) * self.p**k

    def _mgf(self, t: Value) -> Value:
        n, p = Binomial(self.n, self.p)._formulas
        return (1 - p + p * sympy.exp(t)) ** n


class Bernoulli(Binomial):
    """One trial: 1 with chance p, and otherwise 0.

    Example: Bernoulli(0.3).var
    """

    _powers = ()
    n = 1

    def __init__(self, p: Value) -> None:
        self._set(p=parameter(p, "p", probability))

    def _density(self, m: Any, x: Value, *parameters: Value) -> Value:
        return parameters[0] ** x * (1 - parameters[0]) ** (1 - x)

    def _ppf(self, u: float) -> int:
        return int(u > 1 - self._floats[0])


class Poisson(Counting):
    """The Poisson law with this mean.

    Example: Poisson(3).sf(5)
    """

    def __init__(self, mean: Value) -> None:
        self._set(mean=parameter(mean, "The mean", positive))

    def _density(self, m: Any, x: Value, mean: Value) -> Value:
        return mean**x * m.exp(-mean) / m.factorial(x)

    def _is_exact(self, x: Number) -> bool:
        return False

    def _cdf(self, x: float) -> Value:
        return gamma_tail(x + 1.0, self._floats[0], True)

    def _sf(self, x: float) -> Value:
        return gamma_tail(x + 1.0, self._floats[0], False)

    def _var(self) -> Value:
        return self.parameters[0]

    def _peak(self) -> Value:
        return self.parameters[0] - 1

    def _factorial_moment(self, k: int) -> Value:
        return self.parameters[0] ** k

    def _mgf(self, t: Value) -> Value:
        return sympy.exp(self._formulas[0] * (sympy.exp(t) - 1))


def _chance(value: Any, name: str) -> Number:
    return positive(probability(value, name), name)


class _Waiting(Counting):
    p: Value

    def _quick_density(self, x: Number) -> Number | None:
        # In floats, a high power of 1 - p multiplies the rounding error of the subtraction.
        return None if x > 1000 else super()._quick_density(x)


class NegativeBinomial(_Waiting):
    """The number of failures before the r-th success, in trials with chance p. r need not be whole.

    Example: NegativeBinomial(3, 0.4).pmf(2)
    """

    _powers = (0,)
    r: Value
    p: Value

    def __init__(self, r: Value, p: Value) -> None:
        self._set(r=parameter(r, "r", positive), p=parameter(p, "p", _chance))

    def _density(self, m: Any, x: Value, r: Value, p: Value) -> Value:
        return m.binomial(x + r - 1, x) * p**r * (1 - p) ** x

    def _exact_cdf(self, x: Value) -> Fraction | None:
        if type(self.r) is int and self._is_exact(x):
            return 1 - binomial_cdf(x + self.r, self.p, self.r - 1)
        return None

    def _cdf(self, x: float) -> Value:
        return special.betainc(self._floats[0], x + 1.0, self._floats[1])

    def _sf(self, x: float) -> Value:
        return special.betaincc(self._floats[0], x + 1.0, self._floats[1])

    def _var(self) -> Value:
        r, p = self._values
        return r * (1 - p) / p**2

    def _peak(self) -> Value:
        r, p = map(exact, self.parameters)
        return divide((r - 1) * (1 - p), p) - 1

    def _factorial_moment(self, k: int) -> Value:
        r, p = self._values
        return rising(r, k) * ((1 - p) / p) ** k

    def _mgf(self, t: Value) -> Value:
        r, p = self._formulas
        rest = 1 - (1 - p) * sympy.exp(t)
        return math.inf if at_most(rest, 0) else (p / rest) ** r


class Geometric(_Waiting):
    """The number of trials up to and including the first success. Failures are NegativeBinomial(1, p).

    Example: Geometric(0.2).cdf(3)
    """

    p: Value

    def __init__(self, p: Value) -> None:
        self._set(p=parameter(p, "p", _chance))

    def _ends(self) -> tuple[Value, Value]:
        return 1, 1 if self.p == 1 else math.inf

    def _density(self, m: Any, x: Value, p: Value) -> Value:
        return p * (1 - p) ** (x - 1)

    def _exact_cdf(self, x: Value) -> Fraction | None:
        return 1 - Fraction(1 - self.p) ** int(x) if self._is_exact(x) else None

    def _cdf(self, x: float) -> float:
        return -math.expm1(x * math.log1p(-self._floats[0]))

    def _sf(self, x: float) -> float:
        return math.exp(x * math.log1p(-self._floats[0]))

    def _cdf_formula(self, x: Value) -> Value:
        return 1 - (1 - self._formulas[0]) ** x

    def _var(self) -> Value:
        return divide(1 - self.p, self.p**2)

    def _peak(self) -> Value:
        return 1

    def _factorial_moment(self, k: int) -> Value:
        return divide(math.factorial(k) * (1 - self.p) ** (k - 1), self.p**k)

    def _mgf(self, t: Value) -> Value:
        return sympy.exp(t) * NegativeBinomial(1, self.p)._mgf(t)


def _integer(value: Any, name: str) -> int:
    return count(value, name) if exact(value, name) >= 0 else -count(-value, f"The size of {name}")


class DiscreteUniform(Counting):
    """Equal chances for the integers from a to b.

    Example: DiscreteUniform(1, 6).var
    """

    a: Value
    b: Value

    def __init__(self, a: Value, b: Value) -> None:
        self._set(a=parameter(a, "a", _integer), b=parameter(b, "b", _integer))
        if at_most(self.b + 1, self.a):
            raise StatsError(f"DiscreteUniform needs a <= b, but a is {self.a} and b is {self.b}.")

    def _ends(self) -> tuple[Value, Value]:
        return self.a, self.b

    def _is_exact(self, x: Number) -> bool:
        return True

    def _density(self, m: Any, x: Value, a: Value, b: Value) -> Value:
        return 1 / (b - a + 1)

    def _exact_cdf(self, x: Value) -> Fraction:
        return Fraction(x - self.a + 1, self.b - self.a + 1)

    def _ppf(self, u: float) -> int:
        return int(self.a + math.ceil(Fraction(u) * (self.b - self.a + 1)) - 1)

    def _mean(self) -> Value:
        return divide(self.a + self.b, 2)

    def _var(self) -> Value:
        return divide((self.b - self.a + 1) ** 2 - 1, 12)

    def _peak(self) -> Value:
        return self.a

    def _factorial_moment(self, k: int) -> Value:
        a, b = self._values
        return (falling(b + 1, k + 1) - falling(a, k + 1)) / ((k + 1) * (b - a + 1))
