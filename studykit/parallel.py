"""Spread a long job over the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from time import monotonic
from typing import TypeVar

from studykit.errors import LimitError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# Windows cannot wait on more, and refuses to make a larger pool.
_MOST_PROCESSES = 61


def spread(work: Callable[[Job], Outcome], jobs: Iterable[Job], *, alone: float = 2.0) -> Iterator[Outcome]:
    """Yield `work(job)` for each job, in order, holding only a few outcomes at a time.

    Starting processes costs more than a short job, so the first `alone` seconds run in this one.
    `work` and the jobs must be picklable, and each job should be worth some milliseconds.
    """
    waiting = iter(jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    started = monotonic()
    while cores == 1 or monotonic() - started < alone:
        if not (first := list(islice(waiting, 1))):
            return
        yield work(first[0])
    with _safe_import_path():
        yield from _pooled(work, waiting, min(cores, _MOST_PROCESSES))


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """A spawned Python looks in the current folder first, where anyone's random.py would be run."""
    inherited = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = inherited or "1"
    try:
        yield
    finally:
        if not inherited:
            os.environ.pop("PYTHONSAFEPATH", None)


def _pooled(work: Callable[[Job], Outcome], waiting: Iterator[Job], cores: int) -> Iterator[Outcome]:
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Never fork: a child forked after Typst has started its threads waits on them for ever.
    pool = ProcessPoolExecutor(cores, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        running = deque(pool.submit(work, job) for job in islice(waiting, 8 * cores))
        while running:
            running.extend(pool.submit(work, job) for job in islice(waiting, 1))
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise LimitError(
            "A worker process was stopped, perhaps for lack of memory. Try a smaller job."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
