"""When a card is next due: FSRS-6, counting in study days."""

from typing import Literal, NamedTuple

from studykit.bulk import make
from studykit.errors import StudykitError
from studykit.study.forgetting import Forgetting

Rating = Literal["again", "hard", "good", "easy"]
RATINGS: tuple[Rating, ...] = ("again", "hard", "good", "easy")

_GRADES: dict[object, int] = {name: grade for grade, name in enumerate(RATINGS, 1)}
_GRADES |= {grade: grade for grade in range(1, 5)}
_MAX_INTERVAL = 36500


def grade_of(rating: object) -> int:
    """1 to 4, from a rating's name or number."""
    try:
        return _GRADES[rating.lower() if isinstance(rating, str) else rating]
    except (KeyError, TypeError):
        raise StudykitError(f"A rating is again, hard, good or easy, not {rating!r}.") from None


class Memory(NamedTuple):
    """A card's schedule. The first four are None while it is new."""

    due: int | None = None
    last_day: int | None = None
    stability: float | None = None
    difficulty: float | None = None
    reps: int = 0
    lapses: int = 0


class Scheduler:
    """A forgotten card stays due until it is recalled, which takes the place of timed learning steps."""

    def __init__(self, parameters: tuple[float, ...], retention: float) -> None:
        self.parameters = parameters
        self._retention = retention
        self._model = Forgetting(parameters)

    def review(self, memory: Memory, grade: int, today: int, card: int = 0) -> Memory:
        """The state after a rating. `card` spreads out the due dates of cards that were learnt together."""
        # A clock that was set back must not give a negative gap.
        elapsed = 0 if memory.last_day is None else max(0, today - memory.last_day)
        if memory.stability is None or memory.difficulty is None:
            stability, difficulty = self._model.first(grade)
        else:
            stability, difficulty = self._model.after(memory.stability, memory.difficulty, elapsed, grade)
        interval = 0 if grade == 1 else _spread(self.interval(stability), card + memory.reps)
        lapses = memory.lapses + (grade == 1 and elapsed > 0)
        return make(Memory, (today + interval, today, stability, difficulty, memory.reps + 1, lapses))

    def interval(self, stability: float) -> int:
        """The days until recall falls to the target."""
        return min(_MAX_INTERVAL, max(1, round(self._model.interval(stability, self._retention))))

    def recall(self, memory: Memory, day: int) -> float:
        """The probability of recall on that day; 0 for a new card."""
        if memory.last_day is None or memory.stability is None:
            return 0.0
        return self._model.recall(memory.stability, max(0, day - memory.last_day))


def _spread(interval: int, salt: int) -> int:
    """Up to 8% either way, and the same each time, so that the interval on a button is the one given."""
    uniform = salt * 0.6180339887498949 % 1
    return min(_MAX_INTERVAL, round(interval * (0.92 + 0.16 * uniform)))
