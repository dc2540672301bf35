"""One worker process, as its owner sees it.

It is a plain subprocess that speaks pickle over its pipes. multiprocessing would run the caller's script
again, and cannot start a process while Textual has replaced stderr. A child forked after Typst has started
its threads waits on them for ever.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty
from time import monotonic
from typing import Any, TypeVar

from studykit.errors import LimitError, StudykitError, warn
from studykit.workers.limits import POLL_SECONDS, time_limit
from studykit.workers.messages import listen, packed, send

T = TypeVar("T")

# From outside, imports cannot be told from work, so no limit is held to less than this.
_LEAST_SECONDS = 10


class _Process:
    def __init__(self) -> None:
        # -P keeps the current folder, which may be a stranger's deck, off the import path.
        own = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
        folders = [os.path.abspath(folder) for folder in sys.path if folder]
        path = os.pathsep.join(folders if own in folders else [own, *folders])
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "studykit.workers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.sep,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": path},
        )
        assert self.child.stdin and self.child.stdout
        self.requests, self.replies = self.child.stdin, listen(self.child.stdout)
        self.limit: time_limit | None = None

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        with suppress(OSError):  # A request still unsent has nowhere to go.
            self.requests.close()

    def cpu_seconds(self) -> float:
        import psutil

        with suppress(psutil.Error):
            # On Windows a virtual environment's python.exe only starts the real one.
            child = psutil.Process(self.child.pid)
            return float(sum(sum(each.cpu_times()[:2]) for each in (child, *child.children())))
        return 0.0

    def ask(self, request: bytes, deadline: float) -> tuple[str, Any]:
        """The reply to a request. After any exception, the process is of no more use."""
        started = None
        with suppress(OSError):
            send(request, self.requests)
        while monotonic() < deadline:
            try:
                if not (message := self.replies.get(timeout=5 * POLL_SECONDS)):
                    break
            except Empty:
                if limit := self.limit:
                    started = started or self.cpu_seconds()
                    if self.cpu_seconds() - started > max(limit.seconds, _LEAST_SECONDS):
                        raise limit.error(out_of_time=True) from None
                continue
            kind, content = pickle.loads(message)
            if kind == "limit":
                self.limit, started = content, None
            elif kind == "warning":
                warn(content)
            else:
                return kind, content
        raise LimitError("The calculation took too much time or memory, and was stopped.")


class Worker:
    """Runs one job at a time. A job that crashes, or outlasts `patience` by the clock, costs only itself.

    The process starts with the first job, so a sitting of concept cards never has one.
    """

    def __init__(self, patience: float = 45.0) -> None:
        self._patience = patience
        self._queue = ThreadPoolExecutor(1)
        self._lock, self._busy = threading.Lock(), threading.Lock()  # Closing does not wait for a job.
        self._closed = False
        self._process: _Process | None = None

    def run(self, job: Callable[[], T]) -> T:
        """What a picklable job returns or raises."""
        request = packed(_folder(), job)
        with self._busy:
            kind, content = self._ask(request)
        if kind == "error":
            raise content[0] from Exception(f"In the worker:\n{content[1]}")
        result: T = content
        return result

    def _ask(self, request: bytes) -> tuple[str, Any]:
        with self._lock:
            if self._closed:
                raise StudykitError("The engine has been closed.")
            if self._process and self._process.child.poll() is not None:
                self._process.end()
                self._process = None
            process = self._process = self._process or _Process()
        try:
            return process.ask(request, monotonic() + self._patience)
        except BaseException:
            process.end()
            raise

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Run a call after those submitted before it. Any failure arrives as a StudykitError."""
        return self._queue.submit(self._explained, partial(function, *arguments))

    def _explained(self, job: Callable[[], T]) -> T:
        try:
            return self.run(job)
        except StudykitError:
            raise
        except Exception as error:
            raise StudykitError(f"The engine failed: {type(error).__name__}: {error}") from error

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.end()
        self._queue.shutdown(cancel_futures=True)


def _folder() -> str:
    with suppress(OSError):  # The current folder may have been deleted.
        return os.getcwd()
    return os.sep
