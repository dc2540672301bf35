"""Small pictures of progress, made of characters whose shape carries the value even without colour."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from textual.content import Content

from studykit.tui.widgets.bars import MUTED, words
from studykit.tui.widgets.rows import cell

SHADES = "·░▒▓█"
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_GUTTER = 5


def shade(level: int, width: int = 1) -> Content:
    return words(SHADES[level] * width, "$success") if level else words("·".ljust(width), "$foreground 35%")


def calendar(counts: Mapping[date, int], today: date, width: int) -> list[Content]:
    """A column for each week, as many as fit, up to a year."""
    weeks = max(1, min(52, (width - _GUTTER) // 2))
    first = today - timedelta(days=today.weekday(), weeks=weeks - 1)
    most = max(counts.values(), default=1)
    months = " " * _GUTTER
    for week in range(weeks - 1):
        if (monday := first + timedelta(weeks=week)).day <= 7:
            months = months.ljust(_GUTTER + 2 * week) + f"{monday:%b}"
    lines = [words(months, MUTED)]
    for weekday in range(7):
        days = [day for week in range(weeks) if (day := first + timedelta(weekday, weeks=week)) <= today]
        label = f"{first + timedelta(weekday):%a}" if weekday % 2 == 0 else ""
        squares = (shade(math.ceil(4 * counts.get(day, 0) / most), 2) for day in days)
        lines.append(Content.assemble(cell(label, _GUTTER, MUTED), *squares))
    return lines


def forecast(counts: Sequence[int], width: int, height: int) -> list[Content]:
    step = max(1, min(3, (width - _GUTTER) // max(len(counts), 1)))
    counts = counts[: (width - _GUTTER) // step]
    most = max(*counts, 1, 0)
    lines = []
    for row in reversed(range(height)):
        levels = (max(0, min(8, math.ceil(count / most * height * 8) - row * 8)) for count in counts)
        bars = "".join((_EIGHTHS[level] * max(step - 1, 1)).ljust(step) for level in levels)
        top = (f"{most}" if most < 10_000 else f"{most // 1000}k") if row == height - 1 else ""
        lines.append(cell(top, _GUTTER, MUTED) + words(bars, "$primary"))
    ticks = "".join((f"+{day}" if day else "today").ljust(7 * step) for day in range(0, len(counts) - 1, 7))
    return [*lines, words(" " * _GUTTER + ticks.rstrip(), MUTED)]
