"""FSRS-6 as bare arithmetic, for planning, which asks "what if" of thousands of cards at once.

`memory.Scheduler` gives the same numbers, and schedules every real review. It is too slow for this,
and `replay` needs numpy, which a key press must not wait for. A test holds these to the scheduler's.
"""

from collections.abc import Sequence
from math import exp

from fsrs.scheduler import STABILITY_MIN

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4


class Forgetting:
    def __init__(self, parameters: Sequence[float]) -> None:
        self._w = w = tuple(parameters)
        self._decay = -w[20]
        self._factor: float = 0.9 ** (1 / self._decay) - 1
        self._growth = exp(w[8])
        self._lapse_cap = exp(-w[17] * w[18])
        self._easiest = w[4] - exp(3 * w[5]) + 1

    def recall(self, stability: float, days: float) -> float:
        chance: float = (1 + self._factor * days / stability) ** self._decay
        return chance

    def interval(self, stability: float, retention: float) -> float:
        days: float = stability / self._factor * (retention ** (1 / self._decay) - 1)
        return days

    def first(self, grade: int) -> tuple[float, float]:
        """Stability and difficulty after a card's first rating."""
        w = self._w
        return w[grade - 1], min(max(w[4] - exp(w[5] * (grade - 1)) + 1, 1.0), 10.0)

    def after(self, stability: float, difficulty: float, days: int, grade: int) -> tuple[float, float]:
        """Stability and difficulty after a rating given `days` after the last."""
        w = self._w
        if days < 1:
            stability = self.repeated(stability, grade)
        elif grade == AGAIN:
            stability = self.forgotten(stability, difficulty, self.recall(stability, days))
        else:
            bonus = w[15] if grade == HARD else w[16] if grade == EASY else 1.0
            stability = self.recalled(stability, difficulty, self.recall(stability, days), bonus)
        moved = difficulty - w[6] * (grade - GOOD) * (10 - difficulty) / 9
        return stability, min(max(w[7] * self._easiest + (1 - w[7]) * moved, 1.0), 10.0)

    def recalled(self, stability: float, difficulty: float, recall: float, bonus: float = 1.0) -> float:
        w = self._w
        gain: float = self._growth * (11 - difficulty) * stability ** -w[9] * (exp((1 - recall) * w[10]) - 1)
        return stability * (1 + gain * bonus)

    def forgotten(self, stability: float, difficulty: float, recall: float) -> float:
        w = self._w
        left: float = (
            w[11] * difficulty ** -w[12] * ((stability + 1) ** w[13] - 1) * exp((1 - recall) * w[14])
        )
        return max(min(left, stability * self._lapse_cap), STABILITY_MIN)

    def repeated(self, stability: float, grade: int) -> float:
        """After another rating on the same day."""
        w = self._w
        change: float = exp(w[17] * (grade - GOOD + w[18])) * stability ** -w[19]
        return max(stability * (change if grade == AGAIN else max(change, 1.0)), STABILITY_MIN)
