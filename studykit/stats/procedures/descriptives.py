"""Describing data"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from studykit.errors import LimitError, StatsError
from studykit.stats.numbers.formula import Scalar
from studykit.stats.numbers.result import Result
from studykit.stats.numbers.samples import (
    MAX_EXACT,
    Data,
    Sample,
    as_reported,
    is_collection,
    listed,
    numbers,
    pairs,
    sample_of,
)
from studykit.stats.numbers.scalars import (
    Exact,
    Number,
    divide,
    exact,
    flag,
    is_symbolic,
    number,
    probability,
    real,
    sqrt,
    whole,
)

MAX_MOMENT = 50
# Hyndman and Fan (1996): the u quantile sits at position n u + a + b u, counting from one.
QUANTILE_OFFSETS: dict[int, tuple[Exact, Exact]] = {
    1: (0, 0),
    2: (0, 0),
    3: (Fraction(-1, 2), 0),
    4: (0, 0),
    5: (Fraction(1, 2), 0),
    6: (0, 1),
    7: (1, -1),
    8: (Fraction(1, 3), Fraction(1, 3)),
    9: (Fraction(3, 8), Fraction(1, 4)),
}


def _has_formulas(x: Data) -> bool:
    # Long lists are data, and looking through them would cost as much as the statistic.
    if not isinstance(x, tuple | list) or len(x) > MAX_EXACT:
        return False
    return any(is_symbolic(v) and not v.is_Number for v in x)


def _terms(x: Data, name: str) -> list[Scalar]:
    return [
        v if is_symbolic(v) else number(v, f"Value {i} of {name}") for i, v in enumerate(listed(x, name), 1)
    ]


def _divisor(n: int, ddof: int) -> int:
    if n <= whole(ddof, "ddof"):
        raise StatsError(f"A variance with divisor n - {ddof} needs at least {ddof + 1} values, not {n}.")
    return n - int(ddof)


def mean(x: Data, weights: Data | None = None) -> Any:
    """The average, or with `weights` the weighted average. The values may be formulas.

    Example: mean([2, 4, 9])
    """
    if weights is None and not _has_formulas(x):
        data = sample_of(x)
        return as_reported(data.mean, data.inexact)
    terms = _terms(x, "x")
    shares = [1] * len(terms) if weights is None else _terms(weights, "weights")
    if len(shares) != len(terms):
        raise StatsError(f"x has {len(terms)} values but there are {len(shares)} weights.")
    if sum(shares) == 0:
        raise StatsError("The weights add up to zero.")
    return divide(sum(w * v for w, v in zip(shares, terms, strict=True)), sum(shares))


def var(x: Data, ddof: int = 1) -> Any:
    """The sample variance, with divisor n - 1. `ddof=0` divides by n.

    Example: var([2, 4, 9])
    """
    if _has_formulas(x):
        return cov(x, x, ddof)
    data = sample_of(x)
    return as_reported(data.ss / _divisor(data.n, ddof), data.inexact)


def sd(x: Data, ddof: int = 1) -> Any:
    """The sample standard deviation, with divisor n - 1. `ddof=0` divides by n.

    Example: sd([2, 4, 9])
    """
    if _has_formulas(x):
        return sqrt(cov(x, x, ddof))
    data = sample_of(x)
    return as_reported(sqrt(data.ss / _divisor(data.n, ddof)), data.inexact)


def standard_error(x: Data) -> Number:
    """The estimated standard error of the mean, s / sqrt(n).

    Example: standard_error([2, 4, 9])
    """
    data = sample_of(x, least=2)
    return as_reported(sqrt(real(data.ss) / (data.n * (data.n - 1))), data.inexact)


def cov(x: Data, y: Data, ddof: int = 1) -> Any:
    """The sample covariance, with divisor n - 1. `ddof=0` divides by n.

    Example: cov([1, 2, 3], [2, 4, 9])
    """
    if _has_formulas(x) or _has_formulas(y):
        u, v = _terms(x, "x"), _terms(y, "y")
        if len(u) != len(v):
            raise StatsError(f"x and y must be paired, but x has {len(u)} values and y has {len(v)}.")
        u_bar, v_bar = mean(u), mean(v)
        return divide(
            sum((a - u_bar) * (b - v_bar) for a, b in zip(u, v, strict=True)), _divisor(len(u), ddof)
        )
    first, second = pairs(x, y)
    return as_reported(first.cross(second) / _divisor(first.n, ddof), first.inexact or second.inexact)


def squared_correlation(x: Sample, y: Sample) -> tuple[Number, int]:
    """r squared, which is rational, and the sign of r."""
    sxx, syy, sxy = x.ss, y.ss, x.cross(y)
    if not sxx or not syy:
        raise StatsError(f"Every value of {'y' if sxx else 'x'} is the same, so there is no correlation.")
    return min((sxy / sxx) * (sxy / syy), 1), -1 if sxy < 0 else 1


def cor(x: Data, y: Data) -> Number:
    """Pearson's correlation. Spearman's is `cor(rank(x), rank(y))`.

    Example: cor([1, 2, 3], [2, 4, 9])
    """
    first, second = pairs(x, y, least=2)
    square, sign = squared_correlation(first, second)
    return as_reported(sign * sqrt(square), first.inexact or second.inexact)


def moment(x: Data, k: int, central: bool = False) -> Any:
    """The k-th sample moment, with divisor n: about zero, or with `central=true` about the mean.

    Example: moment([2, 4, 9], 2)
    """
    order = whole(k, "k")
    if order > MAX_MOMENT:
        raise LimitError(f"k is past the limit of {MAX_MOMENT}.")
    if not flag(central, "central") and _has_formulas(x):
        return mean([v**order for v in _terms(x, "x")])
    data = sample_of(x)
    return as_reported(data.moment(order, central), data.inexact)


def _spread(data: Sample, what: str) -> Number:
    second = Fraction(data.ss) / data.n
    if not second:
        raise StatsError(f"Every value of x is the same, so there is no {what}.")
    return second


def skewness(x: Data) -> Number:
    """The moment skewness m3 / m2^1.5, with divisor n.

    Example: skewness([2, 4, 9])
    """
    data = sample_of(x)
    second = _spread(data, "skewness")
    return as_reported(data.moment(3) / second / sqrt(second), data.inexact)


def kurtosis(x: Data) -> Number:
    """The moment kurtosis m4 / m2^2, with divisor n. Normal data give about 3.

    Example: kurtosis([2, 4, 9, 3])
    """
    data = sample_of(x)
    second = _spread(data, "kurtosis")
    return as_reported(data.moment(4) / second / second, data.inexact)


def quantiles_of(data: Sample, levels: list[Exact], kind: int) -> tuple[Number, ...]:
    if whole(kind, "type", 1) not in QUANTILE_OFFSETS:
        raise StatsError(f"type must be from 1 to 9, not {kind}.")
    a, b = QUANTILE_OFFSETS[kind]
    places, weights = [], []
    for u in levels:
        j, g = divmod((data.n + b) * u + a, 1)
        if kind <= 3:
            # These types step. They differ only in what they take exactly at a step.
            g = 1 if g else (0, Fraction(1, 2), j % 2)[int(kind) - 1]
        places += [min(max(place, 0), data.n - 1) for place in (j - 1, j)]
        weights.append(g)
    ends = data.ordered(places)
    return tuple(
        high if g == 1 else low + g * (high - low)
        for low, high, g in zip(ends[::2], ends[1::2], weights, strict=True)
    )


def quantile(x: Data, u: Number | Sequence[Number], type: int = 7) -> Any:
    """The sample quantile at u, or at each u of a list, by any of Hyndman and Fan's nine types.

    Type 7 interpolates at position 1 + (n - 1) u and type 6 at (n + 1) u. Type 1 inverts the ECDF.

    Example: quantile([1, 3, 4, 8, 9], [0.25, 0.75], type=6)
    """
    data = sample_of(x)
    levels = [exact(probability(level, "u")) for level in (listed(u, "u") if is_collection(u) else [u])]
    found = as_reported(quantiles_of(data, levels, type), data.inexact)
    return found if is_collection(u) else found[0]


def median(x: Data) -> Number:
    """The middle value, or the average of the two middle values.

    Example: median([2, 4, 9, 3])
    """
    data = sample_of(x)
    low, high = data.ordered([(data.n - 1) // 2, data.n // 2])
    return as_reported(real((low + high) / 2), data.inexact)


def iqr(x: Data, type: int = 7) -> Number:
    """The interquartile range, with quartiles of the given type.

    Example: iqr([1, 3, 4, 8, 9])
    """
    data = sample_of(x)
    low, high = quantiles_of(data, [Fraction(1, 4), Fraction(3, 4)], type)
    return as_reported(high - low, data.inexact)


def mode(x: Data) -> Number:
    """The most frequent value, and the smallest of them if several tie.

    Example: mode([2, 4, 4, 9])
    """
    counts = Counter(numbers(x))
    most = max(counts.values())
    return min([value for value, count in counts.items() if count == most])


def rank(x: Data) -> tuple[Number, ...]:
    """The rank of each value, from 1 for the smallest. Ties share their average rank.

    Example: rank([3, 1, 4, 1])
    """
    ranks = sample_of(x).ranks()
    # Ranks are exact whatever the data are, but making Fractions of very many would be slow.
    ranks.inexact = isinstance(ranks.mean, float)
    return ranks.plain()


@dataclass(frozen=True)
class Summary(Result):
    """What the tests on means and variances need of a sample."""

    n: int
    mean: Any
    sd: Any
    var: Any
    ss: Any
    se: Any


@dataclass(frozen=True)
class Description(Summary):
    min: Number
    q1: Number
    median: Number
    q3: Number
    max: Number


def _summary_fields(n: int, centre: Number | None, variance: Number | None) -> tuple[Any, ...]:
    if variance is None:
        return n, centre, None, None, None, None
    return n, centre, sqrt(variance), variance, variance * (n - 1), sqrt(variance / n)


def describe(x: Data) -> Description:
    """The size, mean, spread and five-number summary of a sample.

    Example: describe([1, 3, 4, 8, 9])
    """
    data = sample_of(x)
    variance = data.ss / (data.n - 1) if data.n > 1 else None
    five = quantiles_of(data, [Fraction(quarter, 4) for quarter in range(5)], 7)
    return as_reported(Description(*_summary_fields(data.n, data.mean, variance), *five), data.inexact)


def summary(
    *,
    n: int,
    mean: Any = None,
    sd: Number | None = None,
    var: Number | None = None,
    total: Number | None = None,
    squares: Number | None = None,
) -> Summary:
    """Summary statistics, which can stand in for the data in any z, t or variance procedure and in `anova`.

    Give `mean` or the `total` of the values; and `sd`, `var` (divisor n - 1) or the sum of their `squares`.

    Example: t_test(summary(n=12, mean=503.2, sd=4.1), mu=500)
    """
    size = whole(n, "n", 1)
    if (mean is not None and total is not None) or sum(v is not None for v in (sd, var, squares)) > 1:
        raise StatsError("Give only one of mean and total, and only one of sd, var and squares.")
    centre = None if mean is None else Fraction(exact(mean, "mean"))
    if total is not None:
        centre = Fraction(exact(total, "total"), size)
    variance = None if var is None else Fraction(exact(var, "var"))
    if sd is not None:
        variance = Fraction(exact(sd, "sd")) * abs(Fraction(exact(sd)))
    if squares is not None:
        if centre is None or size < 2:
            raise StatsError("A sum of squares needs the mean or the total as well, and n of 2 or more.")
        variance = (exact(squares, "squares") - size * centre**2) / (size - 1)
    if variance is not None and variance < 0:
        cause = "squares is less than n times the squared mean" if squares is not None else "it is a spread"
        raise StatsError(f"A variance or standard deviation cannot be negative: {cause}.")
    inexact = any(isinstance(value, float) for value in (mean, sd, var, total, squares))
    return as_reported(Summary(*_summary_fields(size, centre, variance)), inexact)


@dataclass
class Moments:
    """A sample or its summary, ready for exact arithmetic."""

    n: int
    mean: Any
    ss: Any
    inexact: bool

    @property
    def var(self) -> Any:
        return self.ss / (self.n - 1)


def moments_of(
    x: Data, name: str = "x", *, least: int = 2, needs: tuple[str, ...] = ("mean", "sd")
) -> Moments:
    if not isinstance(x, Summary):
        data = sample_of(x, name, least)
        return Moments(data.n, data.mean, data.ss if "sd" in needs else math.nan, data.inexact)
    for needed in needs:
        if getattr(x, needed) is None:
            raise StatsError(f"The summary of {name} needs its {needed}.")
    if x.n < least:
        raise StatsError(f"{name} needs at least {least} values, and has {x.n}.")
    centre, ss = (None if value is None else Fraction(exact(value)) for value in (x.mean, x.ss))
    return Moments(x.n, centre, ss, isinstance(x.mean, float) or isinstance(x.ss, float))
