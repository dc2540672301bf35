from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from studykit import Collection

PROBLEM = """
## Scaled mean
```given
a = randint(11, 99)
b = randint(101, 199)
```
Two readings are @{a} and @{b}.

Q: Find their total.
```answer
integer total = a + b
slip total = b - a: That is the difference of @{b} and @{a}.
hint: Add them.
hint: Start with @{a}.
```
A: The total is @{total}.

Q: Double it.
```answer
integer twice = 2 * total
```
A: That is @{twice}.
"""


class Desk:
    """A home with no bundled decks, and a clock that stands still until it is moved."""

    problem = PROBLEM

    def __init__(self, home):
        self.home = home
        self.now = datetime(2027, 3, 1, 12, tzinfo=ZoneInfo("Europe/Berlin"))
        self.opened = []

    def write(self, name, text):
        path = self.home / "decks" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    @staticmethod
    def cards(prefix, count):
        return "".join(
            f"## {prefix}{n}\nQ: Front {prefix}{n}?\nA: Back {prefix}{n}.\n\n" for n in range(count)
        )

    def open(self, bundled=None):
        self.opened.append(Collection(self.home, clock=lambda: self.now, rng=Random(1), bundled=bundled))
        return self.opened[-1]

    def wait(self, **span):
        self.now += timedelta(**span)

    @staticmethod
    def work(sitting, rating="good"):
        """Rate everything, and return the questions."""
        asked = []
        while question := sitting.next():
            sitting.rate(question, rating)
            asked.append(question)
        return asked

    def ids(self, sitting, rating="good"):
        return [question.id for question in self.work(sitting, rating)]


@pytest.fixture
def desk(home):
    desk = Desk(home)
    yield desk
    for collection in desk.opened:
        collection.database.close()
