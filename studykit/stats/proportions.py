"""Tests and intervals for proportions

`x` is a count of successes in `n` trials. For two samples, `x` and `n` are both pairs.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from studykit.errors import StatsError
from studykit.stats.continuous import Beta, Normal
from studykit.stats.data import is_list, listed, settled
from studykit.stats.discrete import Binomial
from studykit.stats.inference import (
    ConfidenceInterval,
    HypothesisTest,
    around,
    from_tails,
    side_of,
    sided,
    tail_area,
    tails,
)
from studykit.stats.law import Law
from studykit.stats.numbers import (
    Exact,
    Interval,
    Number,
    confidence,
    exact,
    flag,
    option,
    probability,
    sqrt,
    tidy,
    whole,
)


def _counts(x: Any, n: Any) -> list[tuple[int, int]]:
    successes, trials = (listed(v, name) if is_list(v) else [v] for v, name in ((x, "x"), (n, "n")))
    if len(successes) != len(trials) or len(trials) > 2:
        raise StatsError("x and n must both be single counts, or both be pairs for two samples.")
    counts = [
        (whole(k, "x, the number of successes,"), whole(m, "n", 1))
        for k, m in zip(successes, trials, strict=True)
    ]
    for k, m in counts:
        if k > m:
            raise StatsError(f"There cannot be {k} successes in {m} trials. Give x first, then n.")
    return counts


def _wald(counts: list[tuple[int, int]], level: Exact, side: str, correct: bool) -> ConfidenceInterval:
    estimate = Fraction(*counts[0]) - (Fraction(*counts[1]) if len(counts) == 2 else 0)
    se = sqrt(sum(Fraction(k * (m - k), m**3) for k, m in counts))
    fields = around(Normal(0, 1), estimate, se, level, side)
    if correct:
        fields["margin"] += sum(Fraction(1, 2 * m) for _, m in counts)
    floor = 1 - len(counts)
    low, high = max(estimate - fields["margin"], floor), min(estimate + fields["margin"], 1)
    return ConfidenceInterval(method="Wald interval", **fields | {"ci": sided(low, high, side, (floor, 1))})


def _wilson(k: int, n: int, level: Exact, side: str, correct: bool) -> ConfidenceInterval:
    z = Normal(0, 1).upper(tail_area(level, side))

    def end(count: float, sign: int) -> float:
        return float(
            (count + z * z / 2 + sign * z * math.sqrt(count * (n - count) / n + z * z / 4)) / (n + z * z)
        )

    half = 0.5 if correct else 0
    ci = sided(end(k - half, -1) if k else 0, end(k + half, 1) if k < n else 1, side, (0, 1))
    return ConfidenceInterval(
        method="Wilson interval", estimate=Fraction(k, n), level=level, critical=z, ci=ci
    )


def _clopper_pearson(k: int, n: int, level: Exact, side: str) -> ConfidenceInterval:
    area = tail_area(level, side)
    low = Beta(k, n - k + 1).quantile(area) if k else 0
    high = Beta(k + 1, n - k).upper(area) if k < n else 1
    return ConfidenceInterval(
        method="Clopper-Pearson interval",
        estimate=Fraction(k, n),
        level=level,
        ci=sided(low, high, side, (0, 1)),
    )


def prop_interval(
    x: Any,
    n: Any,
    *,
    method: str | None = None,
    correct: bool = False,
    level: Number = 0.95,
    alternative: str = "two-sided",
) -> ConfidenceInterval:
    """An interval for a proportion: "wilson" (the default), "wald" or "exact" (Clopper-Pearson).

    A difference of two proportions gets the unpooled Wald interval. Ends stay within the possible range.
    `correct=true` adds the continuity correction.

    Example: prop_interval(13, 32, method="wald")
    """
    counts, coverage, side = _counts(x, n), confidence(level), side_of(alternative)
    default = "wilson" if len(counts) == 1 else "wald"
    chosen = default if method is None else option(method, "method", ("wilson", "wald", "exact"))
    if chosen == "wald":
        return settled(_wald(counts, coverage, side, flag(correct, "correct")), False)
    if len(counts) == 2:
        raise StatsError('A difference of proportions takes only method="wald".')
    if chosen == "exact":
        return settled(_clopper_pearson(*counts[0], coverage, side), False)
    return settled(_wilson(*counts[0], coverage, side, flag(correct, "correct")), False)


@dataclass(frozen=True, kw_only=True)
class ProportionTest(HypothesisTest):
    """`statistic` is z, `chisq` is its square, and `se` is the standard error under the null."""

    chisq: Number
    estimate: Number
    pooled: Number | None
    se: Number
    level: Number
    ci: Interval


def prop_test(
    x: Any,
    n: Any,
    p: Number | None = None,
    *,
    correct: bool = False,
    level: Number = 0.95,
    alternative: str = "two-sided",
) -> ProportionTest:
    """The z test that a proportion is `p` (1/2 unless given), or the pooled z test that two are equal.

    `.ci` is Wilson's interval for one proportion, and the unpooled Wald interval for a difference.

    Example: prop_test(13, 32, p=0.25)
    """
    counts, side, pooled = _counts(x, n), side_of(alternative), None
    interval = prop_interval(x, n, correct=correct, level=level, alternative=side)
    if len(counts) == 1:
        common = Fraction(1, 2) if p is None else Fraction(exact(probability(p, "p", strict=True)))
        gap = Fraction(*counts[0]) - common
    elif p is not None:
        raise StatsError("Two proportions are tested for equality, so leave out p.")
    else:
        common = pooled = Fraction(sum(k for k, _ in counts), sum(m for _, m in counts))
        gap = Fraction(*counts[0]) - Fraction(*counts[1])
        if common in (0, 1):
            raise StatsError("Every trial had the same outcome, so the standard error is zero.")
    step = sum(Fraction(1, m) for _, m in counts)
    if correct:
        gap = continuity_corrected(gap, step / 2, side)
    variance = common * (1 - common) * step
    z, law = gap / sqrt(variance), Normal(0, 1)
    test = ProportionTest(
        method="Z test of a proportion" if pooled is None else "Pooled z test of two proportions",
        alternative=side,
        null=law,
        statistic=z,
        p=from_tails(*tails(law, z), side),
        chisq=gap**2 / variance,
        estimate=interval.estimate,
        pooled=pooled,
        se=sqrt(variance),
        level=interval.level,
        ci=interval.ci,
    )
    return settled(test, False)


def continuity_corrected(gap: Any, half_step: Any, alternative: str) -> Any:
    """A distance from the null mean, moved so that the tail takes in all of the observed value."""
    if alternative != "two-sided":
        return gap + half_step if alternative == "less" else gap - half_step
    return gap - max(-half_step, min(gap, half_step))


def no_likelier(law: Law, observed: int, peak: int, low: int, high: int) -> Number:
    """The probability of the outcomes no likelier than `observed`, for a law on low..high with one peak."""
    mass = law.pmf(observed)
    # Outcomes that tie in exact arithmetic can differ in the last digits of a float.
    bound = mass * (1 + 1e-10) if isinstance(mass, float) else mass
    if law.pmf(peak) <= bound:
        return 1
    left = low + bisect_left(range(low, peak), True, key=lambda k: law.pmf(k) > bound)
    right = peak + bisect_left(range(peak, high + 1), True, key=lambda k: law.pmf(k) <= bound)
    total: Number = tidy(min(law.cdf(left - 1) + law.sf(right - 1), 1))
    return total


@dataclass(frozen=True, kw_only=True)
class BinomialTest(HypothesisTest):
    estimate: Number
    n: int
    p_less: Number
    p_greater: Number
    level: Number
    ci: Interval
    _chance: Exact

    @property
    def p_minlike(self) -> Number:
        """The other two-sided p-value, which R and scipy report: all outcomes no likelier than this one."""
        peak = min(math.floor((self.n + 1) * self._chance), self.n)
        return no_likelier(Binomial(self.n, self._chance), int(self.statistic), peak, 0, self.n)


def binom_test(
    x: int, n: int, p: Number = 0.5, *, level: Number = 0.95, alternative: str = "two-sided"
) -> BinomialTest:
    """The exact test that a success probability is `p`, with the Clopper-Pearson interval.

    Two-sided, `.p` is twice the smaller tail. `.p_minlike` adds up the outcomes no likelier than x.

    Example: binom_test(13, 32, p=0.25)
    """
    counts, side, chance = _counts(x, n), side_of(alternative), exact(probability(p, "p"))
    if len(counts) > 1:
        raise StatsError("binom_test takes one count. For two, use fisher_test or prop_test.")
    k, trials = counts[0]
    law = Binomial(trials, p if isinstance(p, float) else chance)
    less, greater = tails(law, k)
    interval = _clopper_pearson(k, trials, confidence(level), side)
    test = BinomialTest(
        method="Exact binomial test",
        alternative=side,
        null=law,
        statistic=k,
        p=from_tails(less, greater, side),
        estimate=interval.estimate,
        n=trials,
        p_less=less,
        p_greater=greater,
        level=interval.level,
        ci=interval.ci,
        _chance=chance,
    )
    return settled(test, False)
