"""Mock exams. A paper is kept whole, with each answer and the clock, so that it outlives the program."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, zip_longest
from random import Random
from typing import Any, NamedTuple

from sqlalchemy import select

from studykit.errors import StaleError, StudykitError
from studykit.marking.key import Verdict
from studykit.problems.variant import Variant
from studykit.store.connection import among
from studykit.store.tables import cards, events, in_rotation
from studykit.study.attempt import Attempt, earns_mark
from studykit.study.decks.cards import Cards
from studykit.study.decks.shelf import Shelf
from studykit.study.history.events import NO_CARD, new_id
from studykit.study.history.ledger import Ledger
from studykit.study.scheduling.settings import check_whole
from studykit.study.sittings.sitting import Sitting
from studykit.study.sittings.variants import Delivery, Order

MINUTES_A_QUESTION = 5
MOST_MINUTES = 300
_LUCKY = "That is the key, but your own working leads to another option, so it earns no mark."

Typed = list[str | None]  # One question's answers in order, None being a blank.
Drill = Callable[[Iterable[int]], Sitting]


@dataclass
class Draft:
    """A paper whose numbers are being drawn. Call the first order, and `add` what it delivers."""

    minutes: int
    questions: int
    orders: list[tuple[int, Order]]  # By card, with spares for templates that fail. Empty once it is set.
    drawn: list[tuple[int, Variant]] = field(default_factory=list)

    def add(self, delivery: Delivery) -> None:
        card, _ = self.orders.pop(0)
        self.drawn += [(card, variant) for variant in delivery.variants if answers_in(variant)]
        if len(self.drawn) == self.questions:
            self.orders.clear()


def attempt_at(variant: Variant, typed: Typed, *, follow: bool = False) -> Attempt:
    """The attempt as it stood after these answers."""
    attempt = Attempt(variant, exam=True)
    for index, text in enumerate(typed):
        while attempt.phase in ("recall", "solution"):
            attempt.reveal()
            attempt.advance()
        if len(attempt.answers) == index and (
            text is None or attempt.submit(text, follow=follow).status == "invalid"
        ):
            attempt.reveal()
    return attempt


class Marked(NamedTuple):
    """Each answer is worth one mark."""

    attempts: list[Attempt]

    @property
    def scores(self) -> list[tuple[int, int]]:
        """Marks earned and marks possible, by question."""
        return [(sum(map(earns_mark, q.answers)), len(q.answers)) for q in self.attempts]

    @property
    def total(self) -> tuple[int, int]:
        return _total(self.scores)

    @property
    def missed(self) -> list[int]:
        return [index for index, (earned, possible) in enumerate(self.scores) if earned < possible]


@dataclass(frozen=True)
class Marking:
    """Calling it marks the paper. With `follow` it may load the engine; it can be pickled."""

    variants: list[Variant]
    typed: list[Typed]

    def __call__(self, follow: bool = True) -> Marked:
        blanks: Typed = [None]
        attempts = []
        for variant, typed in zip(self.variants, self.typed, strict=True):
            attempt = attempt_at(variant, typed + blanks * (answers_in(variant) - len(typed)), follow=follow)
            while attempt.phase != "done":
                attempt.reveal()
                attempt.advance()
            attempts.append(attempt)
            if follow:
                _without_lucky_options(attempt)
        return Marked(attempts)


def _without_lucky_options(attempt: Attempt) -> None:
    """Where a mistake makes another option earn the mark, the key does not earn it too: any guess would."""
    from studykit.marking.follow import leads_away
    from studykit.problems.generate import replay

    for place, done in enumerate(attempt.work):
        key, before = done.key, [each for each in attempt.work[:place] if each.typed is not None]
        if done.wrong or key.several or not (key.options and any(each.wrong for each in before)):
            continue
        with suppress(StudykitError):
            if leads_away(key, replay(attempt.variant), [(each.key, each.typed or "") for each in before]):
                attempt.work[place] = done._replace(verdict=Verdict("incorrect", _LUCKY))


def answers_in(variant: Variant) -> int:
    return sum(len(part.keys) for part in variant.parts)


class Result(NamedTuple):
    """A paper that has been handed in."""

    id: int
    date: date
    time: int  # Milliseconds since 1970, UTC.
    minutes: int
    cards: list[int]
    scores: list[
        tuple[int, int]
    ]  # As in `Marked`. Empty for a paper of the first release until it is marked.

    @property
    def total(self) -> tuple[int, int]:
        return _total(self.scores)


def _total(scores: list[tuple[int, int]]) -> tuple[int, int]:
    return sum(earned for earned, _ in scores), sum(possible for _, possible in scores)


def _numbers(ledger: Ledger, keys: list[str]) -> list[int]:
    numbers = dict(ledger.database.rows(select(cards.c.key, cards.c.id).where(cards.c.key.in_(among(keys)))))
    return [numbers.get(key, 0) for key in keys]


class Paper:
    """The clock runs only as `spend` is called, so it stands still while the program is closed."""

    def __init__(self, ledger: Ledger, drill: Drill, saved: dict[str, Any]) -> None:
        self._ledger = ledger
        self._drill = drill
        self._key = f"mock:{saved['id']}"
        self.minutes: int = saved["minutes"]
        self.cards = _numbers(ledger, saved["cards"])
        self.variants = [Variant.from_json(variant) for variant in saved["variants"]]
        self._work: dict[str, Any] = ledger.state.get(self._key)

    @property
    def typed(self) -> list[Typed]:
        return self._work["typed"]  # type: ignore[no-any-return]

    @property
    def drafts(self) -> list[str]:
        """By question, what has been typed and not entered. Once handed in, only what could not be read."""
        return self._work.get("drafts") or [""] * len(self.variants)

    @property
    def seconds_left(self) -> float:
        return float(max(0, self.minutes * 60 - self._work["spent"]))

    @property
    def handed_in(self) -> bool:
        return bool(self._work["handed_in"])

    @property
    def unfinished(self) -> list[int]:
        return [n for n, variant in enumerate(self.variants) if len(self.typed[n]) < answers_in(variant)]

    def attempt(self, index: int) -> Attempt:
        """Work on it, and `save` it. Its verdicts are not for showing until the paper is handed in."""
        return attempt_at(self.variants[index], self.typed[index])

    def save(self, index: int, attempt: Attempt) -> None:
        """On disk when this returns. A fresh attempt wipes the question's answers."""
        self._check_open()
        typed = [answer.typed for answer in attempt.answers]
        if typed != self.typed[index]:
            self._write(typed=_with(self.typed, index, typed), drafts=_with(self.drafts, index, ""))

    def keep_draft(self, index: int, text: str) -> None:
        """It stands for the question's next answer, and counts when the paper is handed in."""
        self._check_open()
        if text != self.drafts[index]:
            self._write(drafts=_with(self.drafts, index, text))

    def spend(self, seconds: float) -> None:
        """Running out of time hands the paper in."""
        if not self.handed_in:
            self._write(spent=self._work["spent"] + max(0, seconds))
            if not self.seconds_left:
                self.hand_in()

    def hand_in(self) -> None:
        """What was missed joins the past mistakes. The schedule is left alone."""
        if self.handed_in:
            return
        typed, unread = self._with_drafts()
        marked, day = Marking(self.variants, typed)(follow=False), self._ledger.day()
        with self._ledger.database.writing:
            self._ledger.record([self.cards[index] for index in marked.missed], "mark", {"missed": day})
            self._write(handed_in=True, day=day, typed=typed, drafts=unread, scores=_listed(marked))

    def marking(self) -> Marking:
        if not self.handed_in:
            raise StudykitError("A paper is marked once it has been handed in.")
        return Marking(self.variants, self.typed)

    def mark(self) -> Marked:
        self.keep_marks(marked := self.marking()())
        return marked

    def keep_marks(self, marked: Marked) -> None:
        """Those that were noted at handing in lack follow-through, which needs the engine."""
        self._work = self._ledger.state.get(self._key)
        if _listed(marked) != self._work.get("scores"):
            self._write(scores=_listed(marked))

    def drill(self, marked: Marked) -> Sitting:
        """The questions that lost marks, with other numbers."""
        return self._drill(self.cards[index] for index in marked.missed)

    def _check_open(self) -> None:
        if self.handed_in:
            raise StudykitError("That paper has been handed in.")

    def _with_drafts(self) -> tuple[list[Typed], list[str]]:
        """The answers once each draft has been entered, and the drafts that cannot be read."""
        typed, unread = list(self.typed), list(self.drafts)
        for index, whole in enumerate(self.drafts):
            # A half-typed line of a derivation does not spoil those before it.
            for text, _, rest in ((whole, "", ""), whole.rpartition("\n")):
                if text.strip():
                    given = [a.typed for a in attempt_at(self.variants[index], [*typed[index], text]).answers]
                    if given[len(typed[index]) :] == [text]:
                        typed[index], unread[index] = given, rest
                        break
        return typed, unread

    def _write(self, **changes: object) -> None:
        state = self._ledger.state
        with self._ledger.database.writing:
            replaced = not self.handed_in and state.get("mock")["id"] != self._work["id"]
            if replaced or state.get(self._key) != self._work:
                raise StaleError("This paper has been opened elsewhere since. Open it again to carry on.")
            # A tick of the clock is no event, nor is a draft. Other devices learn them with the next answer.
            (state.update if changes.keys() <= {"spent", "drafts"} else self._ledger.share)(
                {self._key: self._work | changes}
            )
        self._work = self._work | changes


def _with(values: list[Any], index: int, value: object) -> list[Any]:
    return [*values[:index], value, *values[index + 1 :]]


def _listed(marked: Marked) -> list[list[int]]:
    return list(map(list, marked.scores))


class MockExams:
    """`paper` is the latest. Each earlier one stays in the log, as the event that set it."""

    def __init__(self, ledger: Ledger, shelf: Shelf, stored: Cards, drill: Drill, rng: Random) -> None:
        self._ledger = ledger
        self._shelf = shelf
        self._cards = stored
        self._drill = drill
        self._rng = rng

    @property
    def paper(self) -> Paper | None:
        saved = self._ledger.state.get("mock")
        return None if saved is None else Paper(self._ledger, self._drill, saved)

    @property
    def under_way(self) -> bool:
        saved = self._ledger.state.get("mock")
        return saved is not None and not self._ledger.state.get(f"mock:{saved['id']}")["handed_in"]

    def results(self) -> list[Result]:
        """Of every paper that has been handed in, the latest first."""
        works, found = self._ledger.state.under("mock:"), []
        for number, (time, saved) in self._papers().items():
            if (work := works.get(str(number))) and work["handed_in"]:
                day = work.get("day") or self._ledger.day(datetime.fromtimestamp(time / 1000))
                scores = [(earned, possible) for earned, possible in work.get("scores", ())]
                numbers = _numbers(self._ledger, saved["cards"])
                found.append(Result(number, date.fromordinal(day), time, saved["minutes"], numbers, scores))
        return found[::-1]

    def open(self, result: Result) -> Paper:
        return Paper(self._ledger, self._drill, self._papers()[result.id][1])

    def _papers(self) -> dict[int, tuple[int, dict[str, Any]]]:
        """By id, when each was set and what it holds."""
        query = select(events.c.time, events.c.payload).order_by(events.c.stamp, events.c.id)
        rows = self._ledger.database.rows(query.where(events.c.item == "mock", events.c.cloze == NO_CARD))
        return {saved["id"]: (time, saved) for time, said in rows if (saved := said.get("value"))}

    def start(self, *selectors: str, minutes: int = 30) -> Paper:
        draft = self.draft(*selectors, minutes=minutes)
        while draft.orders:
            draft.add(draft.orders[0][1]())
        return self.begin(draft)

    def draft(self, *selectors: str, minutes: int = 30) -> Draft:
        """No selector means every active topic. No topic gets a second problem before each has one."""
        check_whole("The length of a mock exam in minutes", minutes, 1, MOST_MINUTES)
        rng, scope = self._rng, self._shelf.scope(*selectors) if selectors else self._shelf.course.active()
        query = select(cards.c.id, cards.c.topic).where(in_rotation, scope.condition(), cards.c.problem == 1)
        rows = list(self._ledger.database.rows(query))
        if not rows:
            raise StudykitError(
                "A mock exam is made of problems that can be marked, and those topics have none."
            )
        rng.shuffle(rows)
        by_topic: dict[int, list[int]] = {}
        for card, topic in rows:
            by_topic.setdefault(topic, []).append(card)
        questions = min(len(rows), max(1, minutes // MINUTES_A_QUESTION))
        # Sorting exponential times draws the topics in proportion to their weights, without replacement.
        course = self._shelf.course
        weights = {t.number: course.syllabus.weights.get(key) or 1 for key, t in course.topics.items()}
        order = sorted(by_topic, key=lambda topic: rng.expovariate(weights.get(topic, 1)))
        dealt = [card for card in chain(*zip_longest(*(by_topic[topic] for topic in order))) if card][
            : questions + 5
        ]
        loaded = [(card, found.item) for card in dealt if (found := self._cards.load(card))]
        return Draft(
            minutes,
            questions,
            [(card, Order(item, 1, (), rng.getrandbits(48), exam=True)) for card, item in loaded],
        )

    def begin(self, draft: Draft) -> Paper:
        if not (drawn := draft.drawn):
            raise StudykitError(
                "None of those problems could be drawn and marked. `studykit check` says why."
            )
        keys = [self._ledger.database.value(select(cards.c.key).where(cards.c.id == n)) for n, _ in drawn]
        number, variants = new_id(), [variant.to_json() for _, variant in drawn]
        saved = {"id": number, "minutes": draft.minutes, "cards": keys, "variants": variants}
        work = {"id": number, "typed": [[] for _ in drawn], "spent": 0, "handed_in": False}
        self._ledger.share({"mock": saved, f"mock:{number}": work})
        paper = self.paper
        assert paper
        return paper
