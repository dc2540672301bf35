"""The process in which the engine runs, so that the interface neither imports it nor waits for it.

It is a plain subprocess that speaks pickle over its pipes. A multiprocessing pool cannot be restarted
while Textual has replaced stderr, and it would cost a second process at every start.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from studykit.errors import LimitError, StudykitError

T = TypeVar("T")

# The engine stops itself well before this. The limit is for a library that cannot be interrupted.
PATIENCE_SECONDS = 45.0


class Worker:
    """Runs one call at a time, in order. A call that hangs or crashes costs only that call.

    The process starts with the first call, so a sitting of concept cards never has one.
    """

    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self._patience = patience
        self._calls = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._closed = False
        self.process: subprocess.Popen[bytes] | None = None

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """The function must be importable by name. Any failure arrives as a StudykitError."""
        return self._calls.submit(self._call, pickle.dumps((function, arguments)))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self.process:
                self.process.kill()
        self._calls.shutdown(cancel_futures=True)
        if self.process:
            _reap(self.process)

    def _call(self, request: bytes) -> Any:
        with self._lock:
            if self._closed:
                raise StudykitError("The engine has been closed.")
            if self.process and self.process.poll() is not None:
                _reap(self.process)
                self.process = None
            process = self.process = self.process or _start()
        timer = threading.Timer(self._patience, process.kill)
        timer.start()
        try:
            _send(request, cast(IO[bytes], process.stdin))
            failure, result = pickle.load(cast(IO[bytes], process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            _reap(process)
            raise LimitError("The calculation took too much time or memory, and was stopped.") from error
        finally:
            timer.cancel()
        if failure is not None:
            raise StudykitError(failure)
        return result


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the current folder, which may be a stranger's deck, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "studykit.tui.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )


def _reap(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    # Leaving the block closes the pipes and waits. A request still unsent has nowhere to go.
    with suppress(OSError), process:
        pass


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """The pipe closes when the app ends, however it ends, and that stops a calculation in mid-course."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, where compiled libraries would meet them.

    On Windows, importing numpy or scipy hangs for as long as another thread waits on standard input.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    return pipes


def _serve() -> None:
    # Ctrl+C in the learner's editor reaches the whole process group.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, replies = _take_pipes()
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        request = requests.get()
        try:
            function, arguments = pickle.loads(request)
            _send((None, function(*arguments)), replies)
        except StudykitError as error:
            _send((str(error), None), replies)
        except Exception as error:
            _send((f"The engine failed: {type(error).__name__}: {error}", None), replies)


if __name__ == "__main__":
    _serve()
