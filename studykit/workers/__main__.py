"""A worker's own side: run each job that arrives, and send back what became of it."""

import gc
import logging
import os
import pickle
from contextlib import chdir
from threading import Lock
from traceback import format_exc

from studykit.workers import limits
from studykit.workers.messages import listen, packed, send

# On Windows, importing numpy or scipy hangs for as long as another thread waits on standard input. So the
# pipes move off the standard streams, where what a library prints would also garble the replies.
requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
with open(os.devnull, "r+b") as nowhere:
    os.dup2(nowhere.fileno(), 0)
    os.dup2(nowhere.fileno(), 1)
sending = Lock()


def tell(kind: str, content: object) -> None:
    message = packed(kind, content)
    with sending:
        send(message, replies)


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell("warning", record.getMessage())


logging.getLogger("studykit").addHandler(Warnings())
# At its usual pace the collector walks all of sympy and its caches again and again, and frees little.
gc.set_threshold(50_000)
limits.enforce(lambda limit: tell("limit", limit))
# The pipe closes when the owner ends, however it ends, and that stops a job in mid-course.
for request in iter(listen(requests, lambda: os._exit(0)).get, b""):
    try:
        folder, job = pickle.loads(request)
        with chdir(folder):
            tell("result", job())
    except Exception as error:
        tell("error", (error, format_exc()))
