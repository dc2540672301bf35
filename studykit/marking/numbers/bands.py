"""The values accepted for each number of a key."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from studykit.marking.key import Band, Component, Key, around, interval_places, interval_scale, merged

_EXACTLY = 1e-11
_OF_HALF_WIDTH = 0.01
_NEAR = 0.005
"""A stretch beside the key or between routes counts up to this share: students take paths of their own."""
_BORROWED = 0.02

Row = Sequence[float]
"""The numbers of an answer, by one route."""


@dataclass(slots=True)
class Routes:
    """What honest working gives in place of a key's numbers."""

    tables: list[Row] = field(default_factory=list)
    taught: list[Row] = field(default_factory=list)
    """From tables, and from rounding as courses teach it. These stand even if a slip gives the same."""
    others: list[Row] = field(default_factory=list)
    printed: list[Row] = field(default_factory=list)
    """Answers as a textbook prints them, which are accepted only as they stand."""


def components(
    kind: type[Key], values: Row, *, exact: bool = False, slack: Row = ()
) -> tuple[Component, ...]:
    """The key's own bands, with no routes. `slack` widens each by that much."""
    scale = interval_scale(*values) if kind.ends else 0
    made = []
    for place, value in enumerate(values):
        if kind.whole:
            band = (value, value)
        elif exact or not math.isfinite(value):
            band = around(value, abs(value) * _EXACTLY)
        else:
            reach = slack[place] if slack else 0
            band = around(value, reach + _OF_HALF_WIDTH * scale) if scale else _three_figures(value, reach)
        made.append(Component(value, _possible(kind, value, [band])))
    return tuple(made)


def with_routes(
    kind: type[Key], values: Row, routes: Routes, slips: Sequence[Row] = ()
) -> tuple[Component, ...]:
    """Bands around the key and each route. One that is not taught gives way to a slip that falls in it."""
    if not (routes.taught or routes.others or routes.printed or kind.ends):
        return components(kind, values)
    places = interval_places(*values) if kind.ends else None
    firm: list[list[Band]] = []
    loose: list[list[Band]] = []
    tables = [
        tuple(dict.fromkeys(row[place] for row in routes.tables if row[place] != value))
        for place, value in enumerate(values)
    ]
    for place, (own, size) in enumerate(zip(components(kind, values), scales(kind, values), strict=True)):
        if kind.whole or not size:
            firm.append([own.band, *((x, x) for x in tables[place])])
            loose.append([])
        else:
            both = _firm_and_loose(own, place, routes, size, places)
            firm.append(both[0])
            loose.append(both[1])
    for slip in slips:
        cells = [_cell(x, places) for x in slip]
        if len(slip) == len(values) and all(map(_meets, cells, map(list.__add__, firm, loose))):
            loose = list(map(_without, loose, cells))
    return tuple(
        Component(value, _possible(kind, value, firm[place] + loose[place]), tables[place])
        for place, value in enumerate(values)
    )


def as_wide(key: Key, own: tuple[Component, ...]) -> tuple[Component, ...]:
    """`own`, with as much room for its size as the key has, up to what rounding can fairly explain.

    It is worked out from a learner's written numbers, and they may have kept more digits than they wrote.
    """
    kind, model, least = type(key), key.components, _NEAR if key.numeric and not key.exact else 0
    if kind.whole or len(own) != len(model):
        return own
    sizes = (scales(kind, [each.value for each in components]) for components in (own, model))
    made = []
    for mine, other, size, other_size in zip(own, model, *sizes, strict=True):
        reach = max(abs(end - other.value) for band in other.bands for end in band)
        room = reach / other_size if other_size else 0
        bands = [*mine.bands, around(mine.value, min(max(room, least), _BORROWED) * size)]
        made.append(replace(mine, bands=_possible(kind, mine.value, bands)))
    return tuple(made)


def _firm_and_loose(
    own: Component, place: int, routes: Routes, scale: float, places: int | None
) -> tuple[list[Band], list[Band]]:
    value = own.value
    firm = [_cell(x, places) for x in {row[place] for row in routes.taught} - {value}]
    loose = [_cell(x, places) for x in {row[place] for row in routes.others} - {value}]
    reach = min(2 * spread(routes, place, value), _NEAR * scale)
    if places is None:
        firm.append(own.band)
        loose.append(_three_figures(value, reach))
    else:
        half = 0.5 * 10.0**-places
        firm += [around(value, half), _cell(value, places)]
        # Where the steps show no working, as in one call of a procedure, a table's value needs the room.
        loose.append(around(value, max(reach, 2 * half)) if routes.taught else own.band)
    gaps = ((before[1], after[0]) for before, after in pairwise(merged(firm + loose)))
    loose += [(low, high) for low, high in gaps if high - low <= _NEAR * scale]
    return firm, loose + [around(x, 0) for x in {row[place] for row in routes.printed}]


def scales(kind: type[Key], values: Row) -> list[float]:
    """What each number's errors are measured against."""
    if kind.ends:
        return [interval_scale(*sorted(values)) if math.isfinite(value) else 0.0 for value in values]
    return [abs(value) if math.isfinite(value) else 0.0 for value in values]


def spread(routes: Routes, place: int, value: float) -> float:
    """The furthest that a route moves one number."""
    return max(
        (abs(row[place] - value) for row in routes.taught + routes.others if row[place] != value), default=0
    )


def distance(row: Row, values: Row, sizes: Row) -> float:
    """The furthest that any number is moved, as a share of its scale."""
    if len(row) != len(values):
        return math.inf
    moves = zip(row, values, sizes, strict=True)
    return max((abs(a - b) / size if size else math.inf for a, b, size in moves if a != b), default=0)


def _half_unit(value: float) -> float:
    """The most that rounding to three significant figures can change a number."""
    return 5 * 10.0 ** (math.floor(math.log10(abs(value))) - 3) if value else 0.0


def _three_figures(centre: float, slack: float) -> Band:
    half = _half_unit(centre)
    low, high = around(abs(centre), slack + half)
    # Just under a power of ten, the third figure is worth a tenth as much: 99.6 is not 100.
    low = max(low, min(abs(centre), 200 * half) - slack - half / 10)
    return (low, high) if centre >= 0 else (-high, -low)


def _cell(value: float, places: int | None) -> Band:
    """All that rounds as this value does, to `places` or else to three figures. A half goes both ways."""
    if not 1e-300 < abs(value) < 1e300:
        return value, value
    if places is None:
        places = 2 - math.floor(math.log10(abs(value)))
    steps = value * 10.0**places
    low, high = math.ceil(steps - 0.5 - 1e-9), math.floor(steps + 0.5 + 1e-9)
    unit = 10.0**-places
    return round((low - 0.5) * unit, places + 1), round((high + 0.5) * unit, places + 1)


def _meets(cell: Band, bands: list[Band]) -> bool:
    return any(low <= cell[1] and cell[0] <= high for low, high in bands)


def _without(bands: list[Band], cell: Band) -> list[Band]:
    gap = (cell[1] - cell[0]) / 100 if cell[0] < cell[1] else 0
    below = [(low, min(high, cell[0] - gap)) for low, high in bands if low < cell[0] - gap]
    return below + [(max(low, cell[1] + gap), high) for low, high in bands if high > cell[1] + gap]


def _possible(kind: type[Key], value: float, bands: list[Band]) -> tuple[Band, ...]:
    least, most = kind.limits
    bands = [(max(low, min(value, least)), min(high, max(value, most))) for low, high in bands]
    return merged(band for band in bands if band[0] <= band[1])
