"""Choosing cards for free practice, which leaves the schedule alone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from studykit.errors import StudykitError
from studykit.study.queue import interleaved

if TYPE_CHECKING:
    from studykit.study.collection import Collection

Focus = Literal["all", "problems", "weak", "mistakes"]


def choose(collection: "Collection", selectors: Sequence[str], focus: Focus, count: int) -> list[int]:
    from sqlalchemy import func, select

    from studykit.store.tables import cards, in_rotation

    day = collection.day()
    query = select(cards.c.id, cards.c.topic).where(in_rotation, collection.scope(*selectors).condition())
    # Recall falls as the gap grows against stability. Tomorrow's gap ranks the cards seen today as well.
    fading = (func.max(day - cards.c.last_day, 0) + 1) * cards.c.difficulty / cards.c.stability
    shuffled = (cards.c.id * collection.rng.randrange(10**8, 10**9)) % 1_000_003
    queries = {
        "all": query.order_by(shuffled),
        "problems": query.where(cards.c.problem).order_by(shuffled),
        "weak": query.where(cards.c.stability.is_not(None)).order_by(fading.desc()),
        "mistakes": query.where(cards.c.missed.is_not(None)).order_by(cards.c.missed.desc()),
    }
    if focus not in queries:
        raise StudykitError(f"The focus of practice is one of {', '.join(queries)}, not {focus!r}.")
    return [card for card, _ in interleaved(collection.database.rows(queries[focus].limit(count)), day)]
