"""The values accepted for each number of a key."""

import math
from collections.abc import Sequence

from studykit.marking.key import Band, Component, around, interval_scale, merged

_EXACTLY = 1e-11
_OF_HALF_WIDTH = 0.01


def components(
    kind: str,
    values: Sequence[float],
    *,
    exact: bool = False,
    slack: Sequence[float] = (),
    tables: Sequence[Sequence[float]] = (),
) -> tuple[Component, ...]:
    """`slack` is how far rounded steps can move each value; a row of `tables` is another route's values."""
    scale = interval_scale(*values) if kind == "interval" else 0
    made = []
    for position, value in enumerate(values):
        others = tuple({row[position]: None for row in tables if row[position] != value}) if tables else ()
        if kind == "integer":
            bands = [(centre, centre) for centre in (value, *others)]
        elif exact or not math.isfinite(value):
            bands, others = [around(value, abs(value) * _EXACTLY)], ()
        else:
            reach = slack[position] if slack else 0
            bands = [_band(centre, reach, scale) for centre in (value, *others)]
            if kind == "probability":
                bands = [(max(low, min(value, 0.0)), min(high, max(value, 1.0))) for low, high in bands]
        made.append(Component(value, merged(bands) if len(bands) > 1 else tuple(bands), others))
    return tuple(made)


def half_unit(value: float, figures: int = 3) -> float:
    """The most that rounding to this many significant figures can change a number."""
    return 5 * 10.0 ** (math.floor(math.log10(abs(value))) - figures) if value else 0.0


def _band(centre: float, slack: float, scale: float) -> Band:
    if scale:
        return around(centre, slack + _OF_HALF_WIDTH * scale)
    half = half_unit(centre)
    low, high = around(abs(centre), slack + half)
    # Just under a power of ten, the third figure is worth a tenth as much: 99.6 is not 100.
    low = max(low, min(abs(centre), 200 * half) - slack - half / 10)
    return (low, high) if centre >= 0 else (-high, -low)
