"""The learner's decks and history: the one way in, for the interfaces and for Python."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self

from studykit.content.library import Library
from studykit.content.model import Deck, Fault
from studykit.errors import DamagedError, StudykitError, suggestion, warn
from studykit.locations import bundled_decks, default_home
from studykit.store import sql, staging
from studykit.store.database import Database, array
from studykit.store.freshness import Progress, is_current, stored_faults
from studykit.store.state import State
from studykit.study import practice
from studykit.study.cards import Cards
from studykit.study.course import Course, Scope
from studykit.study.days import TRAVEL_DAYS, Clock, study_day
from studykit.study.exam_plan import ExamPlan
from studykit.study.log import Log
from studykit.study.memory import Scheduler
from studykit.study.placement import Placement
from studykit.study.queue import DayQueue, Entry, Queue, Steer
from studykit.study.settings import Settings, check_whole
from studykit.study.sitting import Sitting
from studykit.study.variants import Stock

if TYPE_CHECKING:
    from studykit.study.browser import Browser
    from studykit.study.fitting import Fit
    from studykit.study.intake import Intake
    from studykit.study.mock import MockExams
    from studykit.study.overview import DeckStanding, Statistics, Today

_BUNDLED = bundled_decks()


class Collection:
    """Use it from one thread at a time. Any number of processes may have the same home open."""

    def __init__(
        self,
        home: str | PathLike[str] | None = None,
        *,
        clock: Clock = datetime.now,
        rng: Random | None = None,
        progress: Progress | None = None,
        bundled: Path | None = _BUNDLED,
    ) -> None:
        self.home = (default_home() if home is None else Path(home).expanduser()).resolve()
        self.clock = clock
        self.rng = rng or Random()
        self.changes = 0  # Rises whenever an open sitting should look at its queue again.
        self._bundled = bundled
        self._has_worked = False
        self.database = Database(self.home)
        try:
            self.state = State(self.database)
            self.log = Log(self.database)
            self.stock = Stock(self.database, self.rng)
            self.cards = Cards(self)
            self.plan = ExamPlan(self)
            self.placement = Placement(self)
            self._adopt(Settings(**self.state.get("settings", {})))
            self._latest_day: int = self.state.get("rated_on", 0)
            self.refresh(progress)
            if 0 < self._latest_day < self.day():
                # A learner who always shuts the terminal's window never closes the collection.
                self._back_up(unless_since=self._latest_day)
        except BaseException:
            self.database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Makes the day's automatic backup, if anything was rated."""
        if self.database.closed:
            return
        self.database.close()
        if self._has_worked:
            self._back_up()

    def _back_up(self, unless_since: int | None = None) -> None:
        from studykit.store import backups

        try:
            if unless_since is None or not backups.has_one_since(self.home, unless_since):
                backups.rotate(self.home, self.clock())
        except DamagedError:
            raise
        except (StudykitError, OSError) as error:
            warn(f"Your reviews are saved, but no backup was. {error}")

    # Decks

    def refresh(self, progress: Progress | None = None) -> bool:
        """Read the deck files that have changed, and say whether any had."""
        staging.finish(self.database)
        changed = not is_current(self.database, self._list_decks())
        if changed:
            from studykit.store.compiler import compile_decks

            with self.database.writing:
                compile_decks(self.database, self.settled_decks(), progress)
        self._reload_course()
        return changed

    def settled_decks(self) -> Iterable[Deck]:
        """The decks, with every import that has committed in place. Call within a transaction."""
        staging.finish(self.database)
        return self._list_decks()

    @property
    def faults(self) -> list[Fault]:
        """What is wrong in the deck files, with the templates that have failed since opening."""
        of_decks = [fault for deck in self.library.decks.values() for fault in deck.faults]
        failed = [fault for _, fault in self.stock.failures.values()]
        return sorted({*of_decks, *stored_faults(self.database), *self.course.faults, *failed})

    def resolve(self, selectors: Sequence[str | PathLike[str]]) -> list[str]:
        """Deck, topic and item ids for the selectors. A path becomes part of the collection where it lies."""
        ids = []
        for selector in map(str, selectors):
            ids += [selector] if self.course.find(selector) else self._link(selector)
        return ids

    @property
    def linked(self) -> list[Path]:
        """The paths outside the home that have been studied, and so are part of the collection."""
        return [Path(path) for path in self.state.get("linked", [])]

    def unlink(self, selector: str | PathLike[str]) -> list[Path]:
        """Take out the linked paths at or below a path, or those of a deck's id. Files and history stay."""
        deck, linked = self.library.decks.get(str(selector)), self.linked
        files, place = deck.files if deck else (), Path(selector).expanduser().resolve()
        gone = [
            path
            for path in linked
            if path.is_relative_to(place) or any(file.path.is_relative_to(path) for file in files)
        ]
        if not gone:
            others = f"These are: {', '.join(map(str, linked))}." if linked else "Nothing is."
            raise StudykitError(f"{selector} is not linked. {others}")
        self.state.set("linked", [str(path) for path in linked if path not in gone])
        self.refresh()
        return gone

    def scope(self, *selectors: str) -> Scope:
        return self.course.select(self.resolve(selectors))

    def set_active(self, *selectors: str, active: bool = True) -> None:
        """Only active topics come up in `study()` with no selector."""
        self.database.run(sql.PAUSE_TOPICS, topics=array(self.scope(*selectors).topics), paused=not active)
        self._reload_course()

    def importing(self) -> "Intake":
        from studykit.study.intake import Intake

        return Intake(self)

    @cached_property
    def browser(self) -> "Browser":
        from studykit.study.browser import Browser

        return Browser(self)

    # Studying

    @cached_property
    def mock(self) -> "MockExams":
        from studykit.study.mock import MockExams

        return MockExams(self)

    def fit(self) -> "Fit":
        """Fit FSRS to the history, and adopt the result if it is `better`."""
        from studykit.study import fitting

        found = fitting.fit_home(self.home, self.settings.parameters)
        fitting.adopt(self, found)
        return found

    def study(self, *selectors: str, new_limit: int | None = None, steer: Steer | None = None) -> Sitting:
        """Today's work. `new_limit` stands in for the setting, and counts what the day has introduced."""
        return Sitting(self, self._day_queue(selectors, new_limit, steer))

    def practice(self, *selectors: str, focus: practice.Focus = "all", count: int = 20) -> Sitting:
        check_whole("The number of questions", count, 1)
        return self.drill(practice.choose(self, selectors, focus, count))

    def drill(self, numbers: Iterable[int]) -> Sitting:
        """Practise these cards in this order. A problem that is named twice comes with other numbers."""
        numbers = list(numbers)
        problems = {card for (card,) in self.database.run(sql.PROBLEMS_AMONG, cards=array(numbers))}
        return Sitting(self, Queue(Entry(card, "practice", card in problems) for card in numbers))

    def today(self, *selectors: str) -> "Today":
        """What `study` would bring."""
        from studykit.study import overview

        return overview.today(self, self._day_queue(selectors, None, None))

    def decks(self) -> list["DeckStanding"]:
        from studykit.study import overview

        return overview.decks(self)

    def statistics(self, period: int = 365, ahead: int = 30) -> "Statistics":
        """Over the last `period` days, with a forecast for the next `ahead`."""
        from studykit.study import overview

        return overview.statistics(self, period, ahead)

    def configure(self, **changes: Any) -> Settings:
        """Change settings by name. They apply from each card's next review."""
        names = [field.name for field in fields(Settings)]
        for name in changes.keys() - names:
            raise StudykitError(f"There is no setting called {name}.{suggestion(name, names)}")
        with self.database.writing:
            settings = replace(Settings(**self.state.get("settings", {})), **changes)
            defaults = asdict(Settings())
            self.state.set("settings", {k: v for k, v in asdict(settings).items() if v != defaults[k]})
        self._adopt(settings)
        return settings

    # Time

    def day(self, now: datetime | None = None) -> int:
        """The study day. Travelling west does not bring back one that has been left behind."""
        day = study_day(now or self.clock(), self.settings.day_start)
        return self._latest_day if day < self._latest_day <= day + TRAVEL_DAYS else day

    def date(self) -> date:
        return date.fromordinal(self.day())

    def rating_on(self, day: int) -> None:
        """Call within a rating's transaction. The log's last day won't do: a wrong clock may have set it."""
        if day != self._latest_day:
            self.state.set("rated_on", day)

    def rated_on(self, day: int) -> None:
        self._latest_day, self._has_worked = day, True

    def _day_queue(self, selectors: Sequence[str], new_limit: int | None, steer: Steer | None) -> DayQueue:
        if new_limit is not None:
            check_whole("The limit on new cards", new_limit, 0, 10**18)
        return DayQueue(self, selectors, new_limit, steer)

    def _adopt(self, settings: Settings) -> None:
        self.settings: Settings = settings
        self.scheduler = Scheduler(settings.parameters, settings.retention)
        self.changes += 1

    def _list_decks(self) -> Iterable[Deck]:
        self.library = Library(self.home, self._bundled, linked=self.linked)
        return self.library.decks.values()

    def _reload_course(self) -> None:
        self.course = Course(self.database, self.library)
        self.changes += 1

    def _link(self, selector: str) -> list[str]:
        # The library knows how a path is read, and what to suggest for a misspelt id.
        found, items, faults = self.library.select([selector])
        if "/" in selector.rstrip("/") and not Path(selector).expanduser().exists():
            if not items:
                raise StudykitError(str(faults[0]))
            self.refresh()
            return [item.id for item in items]
        known = {file.path.resolve() for deck in self.library.decks.values() for file in deck.files}
        if any(topic.file.resolve() not in known for topic in found):
            path = str(Path(selector).expanduser().resolve())
            self.state.set("linked", list(dict.fromkeys([*self.state.get("linked", []), path])))
        self.refresh()
        return [topic.key for topic in found] or [selector]
