"""Sign and rank tests

`method` is "exact" or "normal". Small samples get exact p-values by default, conditional on their ties.
The normal approximation corrects its variance for ties, and for continuity only with `correct=true`.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from typing import Any

from studykit.errors import LimitError, StatsError
from studykit.stats.laws.continuous import ChiSquared
from studykit.stats.laws.discrete import Binomial
from studykit.stats.numbers.samples import (
    Data,
    ExactSample,
    FloatSample,
    Sample,
    as_reported,
    differences,
    joined,
    sample_of,
)
from studykit.stats.numbers.scalars import ALTERNATIVES, Number, flag, option, sqrt
from studykit.stats.procedures.inference import STANDARD_NORMAL, HypothesisTest, from_tails, side_of, tails
from studykit.stats.procedures.means import groups_of
from studykit.stats.procedures.proportions import continuity_corrected
from studykit.stats.procedures.subset_sums import (
    Tails,
    exact_tails,
    rank_subsets,
    rank_subsets_of_size,
    two_sample_tails,
)

# Each pair is the size up to which a test is exact by default, and the size up to which it can be.
SIGNED_RANK_SIZES = 50, 400
RANK_SUM_PRODUCTS = 2500, 10_000

ALL_ZERO = "Every difference is zero, so nothing is left to test."


@dataclass(frozen=True, kw_only=True)
class RankTest(HypothesisTest):
    """`mean` and `var` are the statistic's null moments. `p_abs` is P(|T - mean| >= |t - mean|)."""

    exact: bool = field(repr=False)
    mean: Number
    var: Number
    z: Number
    p_less: Number = field(repr=False)
    p_greater: Number = field(repr=False)
    p_abs: Number = field(repr=False)


def _is_exact(method: str | None, correct: bool, size: int, sizes: tuple[int, int], what: str) -> bool:
    if method is None:
        return not flag(correct, "correct") and size <= sizes[0]
    if option(method, "method", ("exact", "normal")) == "normal":
        return False
    if flag(correct, "correct"):
        raise StatsError('A continuity correction goes with method="normal".')
    if size > sizes[1]:
        raise LimitError(f'The exact test allows {what} up to {sizes[1]:,}. Use method="normal".')
    return True


def _fields(
    name: str, statistic: Any, mean: object, var: Number, found: Tails | None, correct: bool, alternative: str
) -> dict[str, Any]:
    """What the three tests have in common. Without exact tails, the normal approximation is used."""
    side, law, sd, gap = side_of(alternative), STANDARD_NORMAL, sqrt(var), statistic - mean
    half_step = Fraction(flag(correct, "correct"), 2)
    z = {way: continuity_corrected(gap, half_step, way) / sd for way in ALTERNATIVES}
    areas = found or Tails(law.cdf(z["less"]), law.sf(z["greater"]), 2 * law.sf(abs(z["two-sided"])))
    how = "exact" if found else "normal with continuity correction" if correct else "normal"
    return {
        "method": f"{name} ({how})",
        "alternative": side,
        "statistic": statistic,
        "p": from_tails(areas.less, areas.greater, side),
        "exact": found is not None,
        "mean": mean,
        "var": var,
        "z": z[side],
        "p_less": areas.less,
        "p_greater": areas.greater,
        "p_abs": areas.absolute,
    }


def _sizes_and_signs(x: Data, y: Data | None, mu: Number) -> tuple[Sample, Any]:
    """The absolute values of the differences that are not zero, and which of them were positive."""
    data = differences(x, y, mu)
    sizes: Sample
    if isinstance(data, FloatSample):
        kept = data.values[data.values != 0]
        sizes, positive = FloatSample(abs(kept)), kept > 0
    else:
        kept = [v for v in data.values if v]
        sizes, positive = ExactSample([abs(v) for v in kept], data.scale, data.inexact), [v > 0 for v in kept]
    if not sizes.n:
        raise StatsError(ALL_ZERO)
    return sizes, positive


def _whole_ranks(ranks: Sample) -> list[int]:
    return [int(rank) for rank in ranks.values]


@dataclass(frozen=True, kw_only=True)
class SignTest(RankTest):
    n: int


def sign_test(
    x: Data,
    y: Data | None = None,
    *,
    mu: Number = 0,
    method: str | None = None,
    correct: bool = False,
    alternative: str = "two-sided",
) -> SignTest:
    """The test that x, or the paired x - y, has median `mu`. The statistic counts the values above it.

    Values equal to `mu` are dropped, and `.n` counts the rest.

    Example: sign_test([1.2, 2.4, -1.3, 0, 1, 1.8])
    """
    sizes, positive = _sizes_and_signs(x, y, mu)
    above, n = bytes(positive).count(1), sizes.n
    found = None
    if _is_exact(method, correct, n, (n, n), "n"):
        less, greater = tails(Binomial(n, Fraction(1, 2)), above)
        found = Tails(less, greater, from_tails(less, greater, "two-sided"))
    shared = _fields("Sign test", above, Fraction(n, 2), Fraction(n, 4), found, correct, alternative)
    return as_reported(SignTest(**shared, n=n), sizes.inexact)


@dataclass(frozen=True, kw_only=True)
class SignedRankTest(SignTest):
    w_minus: Number
    _ranks: Sample = field(compare=False)

    @property
    def ranks(self) -> tuple[Number, ...]:
        """The midranks of the absolute differences that are not zero."""
        return self._ranks.plain()


def signed_rank(
    x: Data,
    y: Data | None = None,
    *,
    mu: Number = 0,
    method: str | None = None,
    correct: bool = False,
    alternative: str = "two-sided",
) -> SignedRankTest:
    """Wilcoxon's test that x, or the paired x - y, is symmetric about `mu`. The statistic is W+.

    Zero differences are dropped and ties get midranks. It is exact by default up to 50 differences.

    Example: signed_rank([1.2, 2.4, -1.3, 0, 1, 1.8], mu=0)
    """
    sizes, positive = _sizes_and_signs(x, y, mu)
    ranks, n = sizes.ranks(), sizes.n
    doubled = int(sum(compress(ranks.values, positive)))
    total = n * (n + 1) // 2
    found = None
    if _is_exact(method, correct, n, SIGNED_RANK_SIZES, "n"):
        found = exact_tails(rank_subsets(_whole_ranks(ranks)), 2**n, doubled, total)
    w, variance = Fraction(doubled, 2), (ranks.ss + n * ranks.mean**2) / 4
    shared = _fields("Signed-rank test", w, Fraction(total, 2), variance, found, correct, alternative)
    return as_reported(SignedRankTest(**shared, n=n, w_minus=total - w, _ranks=ranks), sizes.inexact)


@dataclass(frozen=True, kw_only=True)
class RankSumTest(RankTest):
    """`u` is Mann and Whitney's count, and `effect` is U / mn, which estimates P(X > Y) + P(X = Y) / 2."""

    u: Number
    effect: Number
    _ranks: Sample = field(compare=False)

    @property
    def ranks(self) -> tuple[Number, ...]:
        """The midranks of x, then of y."""
        return self._ranks.plain()


def _pooled_ranks(samples: list[Sample]) -> tuple[Sample, list[Fraction]]:
    """The midranks of all the values together, and each sample's total."""
    ranks, totals, start = joined(*samples).ranks(), [], 0
    if not ranks.ss:
        raise StatsError("Every value is the same, so the ranks carry no information.")
    for data in samples:
        totals.append(Fraction(int(sum(ranks.values[start : start + data.n])), 2))
        start += data.n
    return ranks, totals


def rank_sum(
    x: Data, y: Data, *, method: str | None = None, correct: bool = False, alternative: str = "two-sided"
) -> RankSumTest:
    """The Wilcoxon-Mann-Whitney test. The statistic is W, the rank total of x; `.u` is W - m(m + 1)/2.

    It is exact by default while the product of the two sizes is at most 2,500.

    Example: rank_sum([1.1, 2.3, 0.4, 3.0], [2.9, 3.8, 4.1, 2.3, 5.0])
    """
    first, second = sample_of(x, "x"), sample_of(y, "y")
    m, n = first.n, second.n
    ranks, (w, _) = _pooled_ranks([first, second])
    found = None
    if _is_exact(method, correct, m * n, RANK_SUM_PRODUCTS, "a product of the two sizes"):
        found = two_sample_tails(rank_subsets_of_size, _whole_ranks(ranks), m)
    variance, u = ranks.ss * m * n / ((m + n) * (m + n - 1)), w - m * (m + 1) // 2
    shared = _fields("Rank-sum test", w, Fraction(m * (m + n + 1), 2), variance, found, correct, alternative)
    return as_reported(RankSumTest(**shared, u=u, effect=u / (m * n), _ranks=ranks), ranks.inexact)


@dataclass(frozen=True, kw_only=True)
class KruskalTest(HypothesisTest):
    groups: tuple[Any, ...]
    sizes: tuple[int, ...]
    rank_sums: tuple[Number, ...]


def kruskal_test(y: Data, group: Data | None = None) -> KruskalTest:
    """The Kruskal-Wallis test, corrected for ties, with its chi-square p-value. Data are as for `anova`.

    Example: kruskal_test([[4, 6, 5], [8, 9, 7], [1, 5, 2]])
    """
    labels, parts = groups_of(y, group)
    samples = [sample_of(part, f"group {label}") for label, part in zip(labels, parts, strict=True)]
    ranks, totals = _pooled_ranks(samples)
    sizes, middle = tuple(data.n for data in samples), Fraction(ranks.n + 1, 2)
    between = sum((total - n * middle) ** 2 / n for total, n in zip(totals, sizes, strict=True))
    statistic, law = (ranks.n - 1) * between / ranks.ss, ChiSquared(len(samples) - 1)
    test = KruskalTest(
        method="Kruskal-Wallis test",
        null=law,
        statistic=statistic,
        df=len(samples) - 1,
        p=law.sf(statistic),
        groups=labels,
        sizes=sizes,
        rank_sums=tuple(totals),
    )
    return as_reported(test, ranks.inexact)
