"""What a student reads from printed tables, in place of a law's exact areas and critical values."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from studykit.stats.numbers.regions import Region


@dataclass(frozen=True, eq=False)
class Tables:
    """One set of tables, and one way of using it. An instance is the `lookup` of a `Scope`."""

    z_places: int
    """Of a normal critical value: 2.33 or 2.326."""
    area_places: int
    """Of binomial and Poisson tables."""
    lean: int = 0
    """Which way the student goes where z falls midway between two rows."""
    normal_places: int = 4
    """More, for a student who rounds z and then asks a calculator."""
    halfway: bool = False
    """Whether an area midway between two rows is read as the mean of their z, as 0.995 is as 2.575."""

    def __call__(self, law: Any, method: str, args: tuple[Any, ...]) -> Any:
        if not is_tabulated(law, method) or not all(map(_is_plain, (*law.parameters, *args))):
            return getattr(law, method)(*args)
        if args and isinstance(args[0], tuple) and method != "prob":
            return tuple(self(law, method, (item,)) for item in args[0])
        if method in _INVERSES:
            exact = _exact(law, method, args)
            return (
                tuple(self._critical(law, end) for end in exact)
                if method == "interval"
                else self._critical(law, exact)
            )
        return self._area(law, method, args)

    def _critical(self, law: Any, exact: float) -> Any:
        if not math.isfinite(exact):
            return exact
        if law.family == "Normal":
            z = (exact - law.mean) / law.sd
            z = _midway(float(z)) if self.halfway else z
            # 1.645 lies midway between two rows, so 1.64 and 1.65 are both taught.
            return law.mean + law.sd * _rounded(z + math.copysign(0.001, z) * self.lean, self.z_places)
        if law.family == "FDist" and exact < 1:
            return 1 / _rounded(1 / exact, 2) if exact else exact
        places = 3 if law.family == "StudentT" or exact < 1 else 2 if law.family == "FDist" else self.z_places
        return _rounded(exact, places) or exact

    def _area(self, law: Any, method: str, args: tuple[Any, ...]) -> Any:
        if method in ("cdf", "sf"):
            below = self._below(law, args[0])
            return below if method == "cdf" else 1 - below
        if method == "between":
            spans = [(args[0], args[1])]
        elif isinstance(args[0], Region):
            spans = [span[:2] for span in Region(args[0].spans, law.discrete).spans]
        else:
            return law.prob(*args)
        if law.discrete:
            spans = [(math.ceil(low) - 1 if math.isfinite(low) else low, high) for low, high in spans]
        return sum((self._below(law, high) - self._below(law, low) for low, high in spans), Fraction(0))

    def _below(self, law: Any, x: Any) -> Fraction:
        if not math.isfinite(x):
            return Fraction(x > 0)
        if law.family != "Normal":
            return _rounded(_exact(law, "cdf", (x,)), self.area_places)
        z = float((x - law.mean) / law.sd)
        z += self.lean * math.copysign(1e-6, z)
        return _rounded(_phi(float(_rounded(z, 2))), self.normal_places)


_CRITICAL = frozenset({"Normal", "StudentT", "ChiSquared", "FDist"})
_AREAS = frozenset({"Normal", "Binomial", "Poisson"})
_INVERSES = ("quantile", "upper", "interval")


def is_tabulated(law: Any, method: str) -> bool:
    return getattr(law, "family", "") in (_CRITICAL if method in _INVERSES else _AREAS)


@lru_cache(maxsize=1024)
def _exact(law: Any, method: str, args: tuple[Any, ...]) -> Any:
    """Each set of tables rounds the same entry."""
    return getattr(law, method)(*args)


def _phi(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def _midway(z: float) -> float:
    row = math.floor(100 * z)
    below, above = (_rounded(_phi(each / 100), 4) for each in (row, row + 1))
    return (row + 0.5) / 100 if below < above and abs((below + above) / 2 - _phi(z)) < 1e-9 else z


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, int | float | Fraction | Region | frozenset)


def _rounded(x: float | Fraction, places: int) -> Fraction:
    """Halves go away from zero, as by hand."""
    steps = math.floor(abs(float(x)) * 10**places + 0.5 + 1e-9)
    return Fraction(steps if x >= 0 else -steps, 10**places)
