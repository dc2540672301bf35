"""Limits on the CPU time and memory of a block of code in a worker, which runs one job at a time.

A block that overruns is interrupted, so that its callers can say where it was and go on. A long call into C
cannot be, so the outermost limit is also announced to the worker's owner, who then kills the process.
To announce each of a run of short, like limits would wake the owner thousands of times a second, so only the
first is announced at once, and whatever holds after it at the next tick.
"""

import signal
import threading
from _thread import interrupt_main
from collections.abc import Callable
from time import process_time, sleep
from traceback import walk_stack
from types import FrameType
from typing import ClassVar

from studykit.errors import LimitError

POLL_SECONDS = 0.1
_MAX_GROWTH = 2**30
_announcing = threading.Lock()


class _Expired(BaseException):
    """Not an Exception, so that a library's `except Exception` cannot swallow it."""


class time_limit:
    """`with time_limit(2):` raises LimitError once the block has spent 2 CPU seconds or a gigabyte.

    Limits nest, and imports are not counted. They hold only in a worker: see `pool.isolated`.
    """

    announce: ClassVar[Callable[["time_limit | None"], None] | None] = None
    entered: ClassVar[list["time_limit"]] = []
    announced: ClassVar["time_limit | None"] = None

    def __init__(self, seconds: float, what: str = "The calculation") -> None:
        self.seconds, self.what = seconds, what
        self.spent, self.memory = 0.0, 0

    def __enter__(self) -> None:
        if time_limit.announce:
            self.checked = process_time()
            self.entered.append(self)
            _announce(unless_alike=True)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if time_limit.announce:
            del self.entered[self.entered.index(self) :]
        if isinstance(error, _Expired) and error.args == (self,):
            raise self.error() from None

    def error(self, out_of_time: bool = False) -> LimitError:
        timed = out_of_time or self.spent > self.seconds
        reason = f"{self.seconds:g} seconds" if timed else "taking a gigabyte of memory"
        return LimitError(f"{self.what} was stopped after {reason}.")


def in_worker() -> bool:
    return time_limit.announce is not None


def enforce(announce: Callable[[time_limit | None], None]) -> None:
    """Make limits hold in this process. Ctrl+C, which reaches a whole process group, then does no harm."""
    time_limit.announce = announce
    signal.signal(signal.SIGINT, _check)
    threading.Thread(target=_tick, daemon=True).start()


def _announce(*, unless_alike: bool = False) -> None:
    with _announcing:
        now, last = next(iter(time_limit.entered), None), time_limit.announced
        alike = now and last and (now.seconds, now.what) == (last.seconds, last.what)
        if time_limit.announce and now is not last and not (alike and unless_alike):
            time_limit.announced = now
            time_limit.announce(now)


def _tick() -> None:
    # Windows has no timer signal.
    while True:
        sleep(POLL_SECONDS)
        _announce()
        if time_limit.entered:
            interrupt_main()


def _check(number: int, frame: FrameType | None) -> None:
    # A module interrupted half way through its import would stay broken, and so would the list of limits.
    files = {caller.f_code.co_filename for caller, _ in walk_stack(frame)}
    sheltered, now = not files.isdisjoint({"<frozen importlib._bootstrap>", __file__}), process_time()
    for limit in time_limit.entered:
        elapsed, limit.checked = now - limit.checked, now
        if not sheltered:
            import psutil

            memory = psutil.Process().memory_info().rss
            limit.spent, limit.memory = limit.spent + elapsed, limit.memory or memory
            if limit.spent > limit.seconds or memory - limit.memory > _MAX_GROWTH:
                raise _Expired(limit)
