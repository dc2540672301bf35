"""A limit on the CPU time and memory of a block of Python code, in any thread and on any platform.

Signals reach only the main thread, and Windows has no timer signal, so a watchdog thread raises the
exception instead. It cannot cut short a single call into C: sizes are checked before those.
"""

import ctypes
import os
import sys
import threading
import time
from types import FrameType, TracebackType

from studykit.errors import LimitError

_POLL_SECONDS = 0.05
_IDLE_POLLS = 20
_MAX_GROWTH = 2**30
_QUICK_SECONDS = 0.2
"""A block that ends this soon cannot have taken much memory, and is spared the measuring."""


class _Expired(BaseException):
    """Not an Exception, so that a library's `except Exception` cannot swallow it."""


class time_limit:
    """`with time_limit(2):` raises LimitError once the process has spent 2 CPU seconds in the block.

    So does taking over a gigabyte of memory. Limits nest. Time spent importing modules is not counted.
    """

    def __init__(self, seconds: float, what: str = "The calculation") -> None:
        self.seconds = seconds
        self.what = what
        self.expired = False

    def __enter__(self) -> None:
        self.thread = threading.get_ident()
        self.frame: FrameType | None = sys._getframe(1)
        # Reading the CPU clock is a system call, so the watchdog starts the count at its next poll.
        self.end: float | None = None
        self.memory: int | None = None
        self.swollen = False
        self.expired = False
        _watchdog.add(self)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        _watchdog.limits.pop(self, None)
        self.frame = None
        if kind is _Expired and self.expired:
            reason = "taking a gigabyte of memory" if self.swollen else f"{self.seconds:g} seconds"
            raise LimitError(f"{self.what} was stopped after {reason}.") from None


def is_limited() -> bool:
    """Whether this thread is inside a `time_limit`."""
    return any(limit.thread == threading.get_ident() for limit in list(_watchdog.limits))


class _Watchdog:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.limits: dict[time_limit, None] = {}
        self.lock = threading.Lock()
        self.running = False

    def add(self, limit: time_limit) -> None:
        with self.lock:
            self.limits[limit] = None
            if not self.running:
                self.running = True
                threading.Thread(target=self.watch, name="time-limit", daemon=True).start()

    def watch(self) -> None:
        idle, before = 0, time.process_time()
        while True:
            time.sleep(_POLL_SECONDS)
            now = time.process_time()
            with self.lock:
                limits = list(self.limits)
                idle = 0 if limits else idle + 1
                if idle > _IDLE_POLLS:
                    self.running = False
                    return
            interrupted: set[int] = set()
            for limit in limits:  # outermost first
                if limit.thread not in interrupted and self.enforce(limit, now, now - before):
                    interrupted.add(limit.thread)
            before = now

    def enforce(self, limit: time_limit, now: float, elapsed: float) -> bool:
        if limit.end is None:
            limit.end = now + limit.seconds
        if now > limit.end - limit.seconds + _QUICK_SECONDS:
            import psutil

            memory = psutil.Process().memory_info().rss
            limit.memory = limit.memory or memory
            limit.swollen = memory - limit.memory > _MAX_GROWTH
        files = []
        frame = sys._current_frames().get(limit.thread)
        while frame is not None and frame is not limit.frame:
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        if "<frozen importlib._bootstrap>" in files:
            # A module interrupted half way through its import would stay broken.
            limit.end += elapsed
            return False
        if (now < limit.end and not limit.swollen) or __file__ in files or limit not in self.limits:
            return False
        limit.expired = True
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(limit.thread), ctypes.py_object(_Expired))
        return True


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.reset)
