"""Spread a long job over the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from time import monotonic
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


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

    import signal
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Never fork: a child forked after Typst has started its threads waits on them for ever.
    pool = ProcessPoolExecutor(cores, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        running = deque(pool.submit(work, job) for job in islice(waiting, 8 * cores))
        while running:
            running.extend(pool.submit(work, job) for job in islice(waiting, 1))
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
