"""The collection's tables, as queries see them. `migrations/` makes them, and a test compares the two.

A day is the ordinal of a study day's date, and a time is in milliseconds since 1970, UTC.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Float,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    column,
    exists,
    table,
    text,
)

REVISION = "0001"

metadata = MetaData()


def _count(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")


def _switch(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default="0")


# The working copy of the deck files. A topic or item whose file is gone keeps its row, with no file.

files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", Text, nullable=False, unique=True),
    Column("deck", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("root", Text, nullable=False),
    _switch("bundled"),
    Column("signature", Text, nullable=False),
    _switch("shadowed"),  # Some of its items lost to another file's copies.
    Column("faults", Text, nullable=False),
)

topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("file", Integer),
    Column("title", Text, nullable=False),
    Column("needs", Text, nullable=False),
    Column("needs_line", Integer, nullable=False),
    _switch("paused"),
    Column("lesson", Text, nullable=False),
)

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("file", Integer),
    Column("line", Integer, nullable=False),
    Column("tags", Text, nullable=False),  # As JSON.
    Column("source", Text, nullable=False),
    Index("items_by_file", "file"),
)

variants = Table(
    "variants",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item", Integer, nullable=False),
    Column("numbers", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Index("variants_by_item", "item"),
)

# Indexing takes longer than all the rest of an import, so it waits until somebody searches.
unindexed = Table("unindexed", metadata, Column("card", Integer, primary_key=True))
search = table("search", column("rowid", Integer), column("text", Text))
search_terms = table("search_terms", column("term", Text), column("doc", Integer))

# The learner's own: none of this can be made again from files.

cards = Table(
    "cards",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item", Integer, nullable=False),
    Column("cloze", Integer, nullable=False),  # 1 without clozes, so adding the first keeps the history.
    Column("topic", Integer),  # Null while dormant.
    _count("position"),
    _switch("problem"),
    _switch("suspended"),
    _count("buried"),  # The first day on which it may be shown.
    _count("version"),  # Rises with every review and undo, which makes earlier questions stale.
    Column("due", Integer),  # Null while new.
    Column("last_day", Integer),
    Column("stability", Float),
    Column("difficulty", Float),
    _count("reps"),
    _count("lapses"),
    Column("missed", Integer),  # The day of the latest mistake, in practice too.
    Column("numbers", Integer),  # A digest of the variant that was shown last.
    Index("cards_by_item", "item", "cloze", unique=True),
    Index("cards_by_topic", "topic"),
    Index(
        "cards_by_due",
        *("due", "topic", "position", "buried", "problem"),
        sqlite_where=text("topic IS NOT NULL AND suspended = 0"),
    ),
)

# What an imported history sets.
CARD_STATE = (
    "suspended",
    "version",
    "due",
    "last_day",
    "stability",
    "difficulty",
    "reps",
    "lapses",
    "missed",
)

# The condition of `cards_by_due`, which a query has to repeat in order to use it.
in_rotation = cards.c.topic.is_not(None) & ~cards.c.suspended


def within(some_topics: Any, some_cards: Any) -> ColumnElement[bool]:
    """Cards of those topics, and those cards. Both are subqueries."""
    # Adding 0 keeps SQLite on the index of due dates, which holds the topic too.
    return (cards.c.topic + 0).in_(some_topics) | (cards.c.id + 0).in_(some_cards)


reviews = Table(
    "reviews",
    metadata,
    Column("card", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),  # The version that the review gave its card.
    Column("time", Integer, nullable=False),
    Column("day", Integer, nullable=False),
    Column("rating", Integer, nullable=False),  # 1 to 4; 0 where another program rescheduled the card.
    Column("milliseconds", Integer, nullable=False),
    _switch("practice"),
    Column("seed", Integer),
    Column("typed", Text),  # JSON: a list of {answer, typed, status}.
    sqlite_with_rowid=False,
)

undos = Table(
    "undos",
    metadata,
    Column("card", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("time", Integer, nullable=False),
    sqlite_with_rowid=False,
)

stands = ~exists().where(undos.c.card == reviews.c.card, undos.c.number == reviews.c.number)

slips = Table(
    "slips",
    metadata,
    Column("card", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("message", Text, nullable=False),
    sqlite_with_rowid=False,
)

# Running totals of the reviews that stand, so that statistics never read the log.
days = Table(
    "days",
    metadata,
    Column("day", Integer, primary_key=True),
    _count("reviews"),
    _count("practice"),
    _count("rescheduled"),
    _count("new"),
    _count("tested"),  # Reviews after a gap of a day or more.
    _count("recalled"),
    _count("milliseconds"),
    _count("problems"),
    _count("problem_milliseconds"),
)

flags = Table(
    "flags",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("card", Integer, nullable=False),
    Column("seed", Integer),
    Column("note", Text, nullable=False),
    Index("flags_by_card", "card"),
)

tags = Table(
    "tags",
    metadata,
    Column("card", Integer, primary_key=True),
    Column("tag", Text, primary_key=True),
    sqlite_with_rowid=False,
)

state = Table(
    "state",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
