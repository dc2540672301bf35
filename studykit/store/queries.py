"""The statements of everyday study, compiled ahead into `sql.py`.

Importing SQLAlchemy takes longer than all the rest of opening a collection, and running a statement
through it longer than saving a review. Each public name in capitals becomes a string of the same name
there. After changing one, run `python -m studykit.store.queries`.
"""

import textwrap
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Insert,
    Select,
    Table,
    column,
    delete,
    exists,
    func,
    insert,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects import sqlite

from studykit.store import tables
from studykit.store.tables import (
    cards,
    days,
    files,
    flags,
    in_rotation,
    items,
    reviews,
    slips,
    stands,
    state,
    tags,
    topics,
    undos,
    unindexed,
    variants,
    within,
)

# A parameter by position, which is the quicker kind. The others go by name.
_NEXT: ColumnElement[Any] = literal_column("?")


def _given(name: str) -> ColumnElement[Any]:
    return literal_column(f":{name}")


def _each(name: str) -> Select[Any]:
    """The values of a parameter that is a JSON array."""
    return select(column("value")).select_from(func.json_each(_given(name)))


def _add(table: Table, *omitted: str) -> Insert:
    # Unless it is inline, SQLAlchemy adds RETURNING, for which SQLite makes a temporary table each time.
    names = [name for name in table.c.keys() if name not in omitted]  # noqa: SIM118
    return insert(table).inline().values(dict.fromkeys(names, _NEXT))


_day, _limit = _given("day"), _given("limit")
_memory = cards.c["due", "last_day", "stability", "difficulty", "reps", "lapses"]
_chosen = cards.c.id.in_(_each("cards"))
_of_item = (cards.c.item == items.c.id) & (items.c.name == _NEXT)
_live = cards.c.topic.is_not(None)
_in_scope = within(_each("topics"), _each("cards"))
_studied = in_rotation & _in_scope

# Opening

FILES = select(*files.c["path", "signature", "faults"])
TOPICS = select(
    *topics.c["key", "id", "title", "needs", "needs_line", "lesson", "paused"], files.c.path, files.c.root
).join(files, files.c.id == topics.c.file)
PAUSE_TOPICS = update(topics).where(topics.c.id.in_(_each("topics"))).values(paused=_given("paused"))
STATE = select(state.c.value).where(state.c.key == _NEXT)
SET_STATE = _add(state).prefix_with("OR REPLACE")
CLEAR_STATE = delete(state).where(state.c.key == _NEXT)

# Cards

CARDS = select(
    *files.c["path", "deck", "topic", "root", "bundled"],
    *items.c["source", "line"],
    *cards.c["id", "cloze", "topic", "version", "suspended", "buried"],
    *_memory,
).where(_chosen, items.c.id == cards.c.item, files.c.id == items.c.file)
CARD_COUNT = select(func.count(cards.c.topic))
CARDS_OF_ITEM = select(cards.c.id).where(_of_item, _live)
CARDS_OF_TOPIC = select(cards.c.id, cards.c.problem).where(in_rotation, cards.c.topic == _NEXT)
TOPICS_IN_ROTATION = select(cards.c.topic).where(in_rotation).distinct()
CARDS_IN_SCOPE = select(func.json_group_array(cards.c.id)).where(_in_scope)
PROBLEMS_AMONG = select(cards.c.id).where(_chosen, cards.c.problem)
PROBLEMS_IN_SCOPE = select(cards.c.id, cards.c.topic).where(_studied, cards.c.problem)
MEMORIES = select(*cards.c["id", "topic", "problem"], *_memory).where(_studied).order_by(cards.c.position)
ANY_RATED = select(exists().where(cards.c.topic == _NEXT, cards.c.reps > 0, cards.c.problem >= _NEXT))
SUSPEND = update(cards).where(_chosen).values(suspended=_given("value"))
BURY = update(cards).where(_chosen).values(buried=_given("value"))
MARK_MISSED = update(cards).where(_chosen).values(missed=_day)
FLAGS = (
    select(flags.c.card, items.c.name, flags.c.seed, flags.c.note)
    .where(cards.c.id == flags.c.card, items.c.id == cards.c.item)
    .where(flags.c.card == func.coalesce(_NEXT, flags.c.card))
    .order_by(flags.c.id)
)
ADD_FLAG = _add(flags, "id")
DROP_FLAG = delete(flags).where(flags.c.card == _NEXT, flags.c.seed.is_(_NEXT))
UNFLAG = delete(flags).where(flags.c.card.in_(_each("cards")))
TAG = (
    insert(tags)
    .prefix_with("OR IGNORE")
    .from_select(["card", "tag"], select(cards.c.id, _given("tag")).where(_chosen))
)
UNTAG = delete(tags).where(tags.c.card.in_(_each("cards")), tags.c.tag == _given("tag"))
UNINDEX_ALL = insert(unindexed).prefix_with("OR IGNORE").from_select(["card"], select(cards.c.id))

# The day's queue

_open = _studied & (cards.c.buried <= _day) & cards.c.id.not_in(_each("taken"))
_entries = select(*cards.c["id", "topic", "problem"]).where(_open)
_unseen = _entries.where(cards.c.due.is_(None), cards.c.topic == _given("topic")).limit(_limit)

DUE_COUNT = select(func.count(), func.count().filter(cards.c.problem)).where(_open, cards.c.due <= _day)
NEW_COUNT = select(func.count()).select_from(_unseen.subquery())
DUE = _entries.where(cards.c.due <= _day).order_by(cards.c.due).limit(_limit)
NEW = _unseen.order_by(cards.c.position)
EARLY = _entries.where(cards.c.id.in_(_each("early")), (cards.c.last_day < _day) | (cards.c.due <= _day))
NEXT_DUE = select(cards.c.due).where(_studied, cards.c.due > _day).order_by(cards.c.due).limit(1)

# Exam plans

ANY_IN_SCOPE = select(exists().where(_studied))
DUE_IN_OTHER_TOPICS = select(func.count()).where(
    in_rotation, cards.c.due <= _day, (cards.c.topic + 0).in_(_each("active")), ~_in_scope
)
FORGOTTEN = select(cards.c.id).where(in_rotation, cards.c.due == _day, cards.c.last_day == _day)
# Without `in_rotation` the table is read straight through, and not by way of the index of due dates.
LOADS = select(*cards.c["id", "topic", "position", "problem", "stability", "difficulty", "last_day"]).where(
    _in_scope, ~cards.c.suspended
)

# The log

_totals = sqlite.insert(days).values(dict.fromkeys(days.c.keys(), _NEXT))

SCHEDULE = (
    update(cards)
    .where(cards.c.id == _NEXT, cards.c.version == _NEXT)
    .values(dict.fromkeys([cards.c.version, *_memory], _NEXT))
)
MARKS = select(cards.c.missed, cards.c.numbers).where(cards.c.id == _NEXT)
SET_MARKS = update(cards).where(cards.c.id == _NEXT).values(missed=_NEXT, numbers=_NEXT)
ADD_REVIEW = _add(reviews)
ADD_SLIP = _add(slips).prefix_with("OR IGNORE")
ADD_UNDO = _add(undos)
ADD_TO_DAY = _totals.on_conflict_do_update(
    ["day"], set_={total.name: total + _totals.excluded[total.name] for total in list(days.c)[1:]}
)
DAYS = select(days)
DAY = DAYS.where(days.c.day == _NEXT)
HISTORY = (
    select(*reviews.c["time", "day", "rating", "milliseconds", "practice", "seed", "typed"], ~stands)
    .where(reviews.c.card == _NEXT)
    .order_by(reviews.c.day, reviews.c.number)
)
RATINGS = (
    select(*reviews.c["card", "time", "day", "rating", "milliseconds"])
    .where(stands, ~reviews.c.practice, reviews.c.rating > 0)
    .order_by(reviews.c.card, reviews.c.day, reviews.c.number)
)

# Variants

VARIANTS = (
    select(*variants.c["id", "numbers", "body"])
    .where(variants.c.item == items.c.id, items.c.name == _NEXT)
    .order_by(variants.c.id)
)
LAST_NUMBERS = select(cards.c.numbers).where(_of_item, cards.c.numbers.is_not(None))
UNCHANGED_ITEM = select(items.c.id).where(items.c.name == _NEXT, items.c.source == _NEXT)
ADD_VARIANT = _add(variants, "id")
DROP_VARIANT = delete(variants).where(variants.c.id == _NEXT)

# Progress

_available = ~cards.c.suspended & (cards.c.buried <= _day)


def _of_slip(table: Table) -> Select[Any]:
    return select(table.c.card).where(table.c.card == slips.c.card, table.c.number == slips.c.number)


PACE = select(
    func.total(days.c.reviews + days.c.practice),
    *map(func.total, days.c["milliseconds", "problems", "problem_milliseconds"]),
).where(days.c.day.between(_NEXT, _NEXT))
TALLIES = (
    select(
        cards.c.topic,
        func.count(),
        func.count(cards.c.due),
        func.total(func.min(cards.c.stability, _given("mastery"))),
        func.count().filter((cards.c.due <= _day) & _available),
        func.count().filter(cards.c.due.is_(None) & _available),
    )
    .where(_live)
    .group_by(cards.c.topic)
)
FORECAST = select(cards.c.due, func.count()).where(in_rotation, cards.c.due < _day).group_by(cards.c.due)
FORECAST_IN_SCOPE = FORECAST.where(_in_scope)
FREQUENT_SLIPS = (
    select(slips.c.card, items.c.name, func.max(slips.c.message), func.count())
    .where(cards.c.id == slips.c.card, items.c.id == cards.c.item, _live)
    .where(_of_slip(reviews).where(reviews.c.day > _NEXT).exists(), ~_of_slip(undos).exists())
    .group_by(slips.c.card, slips.c.name)
    .order_by(func.count().desc())
    .limit(10)
)


def compiled() -> dict[str, str]:
    options = {"dialect": sqlite.dialect(), "compile_kwargs": {"literal_binds": True}}
    return {
        name: " ".join(str(statement.compile(**options)).split())
        for name, statement in globals().items()
        if name.isupper() and not name.startswith("_")
    }


if __name__ == "__main__":
    blocks = ['"""Generated from queries.py by `python -m studykit.store.queries`. Do not edit."""']
    blocks.append(f'REVISION = "{tables.REVISION}"')
    blocks += [f'{name} = """\n{textwrap.fill(text, 110)}\n"""' for name, text in compiled().items()]
    Path(__file__).with_name("sql.py").write_text("\n\n".join(blocks) + "\n", encoding="utf-8", newline="\n")
