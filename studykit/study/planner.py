"""Choosing one day's cards so that most is remembered on the day of an exam.

Nothing is kept from day to day: each choice starts from the cards as they stand, so missed days and
extra study need no repair.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from studykit.study.forgetting import GOOD, Forgetting

# The share of new cards that are not recalled when first asked, and are asked once more.
FIRST_MISS = 0.3


@dataclass(slots=True)
class Load:
    """A card as the planner sees it. It counts in proportion to `seconds`, as marks do in an exam."""

    card: int
    seconds: float
    stability: float = 0.0  # 0 while it is new.
    difficulty: float = 0.0
    last_day: int = 0
    reading: float = 0.0  # Seconds for a lesson that comes before it.


def choose(loads: Sequence[Load], model: Forgetting, today: int, exam: int, seconds: float) -> list[Load]:
    """The day's cards, reviews first. New ones are taken in the order given."""
    chosen = []
    for load in loads:
        if not load.stability and seconds > 0:
            chosen.append(load)
            seconds -= load.seconds * (1 + FIRST_MISS) + load.reading
    ranked = []
    for load in loads:
        if load.stability and load.last_day < today:
            s, d = load.stability, load.difficulty
            r = model.recall(s, today - load.last_day)
            good, bad = model.recalled(s, d, r), model.repeated(model.forgotten(s, d, r), GOOD)
            then = r * model.recall(good, exam - today) + (1 - r) * model.recall(bad, exam - today)
            ranked.append(((then - model.recall(s, exam - load.last_day)) / (2 - r), 2 - r, load))
    reviews = []
    for gain, showings, load in sorted(ranked, key=lambda entry: -entry[0]):
        if seconds > 0 and gain > 0:
            reviews.append(load)
            seconds -= load.seconds * showings
    return reviews + chosen
