"""Memory states from whole review histories at once.

The `fsrs` package takes some 20 seconds over a million reviews, so its formulas stand here again for
arrays. A test holds the two together.
"""

from collections.abc import Sequence

import numpy as np
from fsrs.scheduler import MAX_DIFFICULTY, MIN_DIFFICULTY, STABILITY_MIN
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def gaps(card: Integers, day: Integers) -> Integers:
    """Days since the same card's previous review, or -1 for its first. Rows go card by card, in order."""
    first = np.diff(card, prepend=-1) != 0
    return np.where(first, -1, np.maximum(np.diff(day, prepend=0), 0))


def replay(w: Sequence[float], gap: Integers, grade: Integers) -> tuple[Floats, Floats]:
    """The stability and difficulty after each review."""
    rows = np.arange(len(gap))
    rank = rows - np.maximum.accumulate(np.where(gap < 0, rows, 0))
    first, *later = np.split(np.argsort(rank, kind="stable"), np.cumsum(np.bincount(rank))[:-1])
    stability, difficulty = np.empty(len(gap)), np.empty(len(gap))
    stability[first] = np.asarray(w)[grade[first] - 1]
    difficulty[first] = np.clip(_first_difficulty(w, grade[first]), MIN_DIFFICULTY, MAX_DIFFICULTY)
    for at in later:
        stability[at], difficulty[at] = step(w, stability[at - 1], difficulty[at - 1], gap[at], grade[at])
    return stability, difficulty


def recall(w: Sequence[float], stability: Floats, gap: Integers) -> Floats:
    factor = 0.9 ** (-1 / w[20]) - 1
    return np.asarray((1 + factor * gap / stability) ** -w[20])


def step(w: Sequence[float], s: Floats, d: Floats, gap: Integers, grade: Integers) -> tuple[Floats, Floats]:
    forgetting = 1 - recall(w, s, gap)
    weight = np.array([0, 0, w[15], 1, w[16]])[grade]
    recalled = s * (1 + np.exp(w[8]) * (11 - d) * s ** -w[9] * np.expm1(forgetting * w[10]) * weight)
    lapsed = w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * np.exp(forgetting * w[14])
    lapsed = np.minimum(lapsed, s / np.exp(w[17] * w[18]))
    growth = np.exp(w[17] * (grade - 3 + w[18])) * s ** -w[19]
    same_day = s * np.where(grade > 1, np.maximum(growth, 1), growth)
    stability = np.where(gap < 1, same_day, np.where(grade > 1, recalled, lapsed))
    moved = d - w[6] * (grade - 3) * (10 - d) / 9
    difficulty = w[7] * _first_difficulty(w, np.array(4)) + (1 - w[7]) * moved
    return np.maximum(stability, STABILITY_MIN), np.clip(difficulty, MIN_DIFFICULTY, MAX_DIFFICULTY)


def _first_difficulty(w: Sequence[float], grade: Integers) -> Floats:
    return np.asarray(w[4] - np.exp(w[5] * (grade - 1)) + 1)
