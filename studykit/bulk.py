"""Making very many objects or rows at once."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_ROWS_AT_ONCE = 200
_MANY_OBJECTS = 50_000

# `make(Class, fields)` gives a named tuple in a third of the time of `Class(*fields)`. Defaults do not apply.
make = tuple.__new__


@contextmanager
def collector_paused() -> Iterator[None]:
    """The cycle collector walks a growing heap again and again, which can double the time of a bulk job."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # This moves them to the oldest generation without walking them twice on the way.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def in_batches(insert: str, values: Sequence[object]) -> Iterator[tuple[str, Sequence[object]]]:
    """A one-row INSERT as statements of many rows, which take half the time. `values` runs row by row.

    The caller's transaction must undo a failure. OR FAIL spares SQLite copying each page that a statement
    changes in order to undo that statement alone.
    """
    row = insert.rpartition("VALUES")[2]
    insert, width = insert.replace("INSERT INTO", "INSERT OR FAIL INTO", 1), row.count("?")
    full = insert + f",{row}" * (_ROWS_AT_ONCE - 1)
    for start in range(0, len(values), _ROWS_AT_ONCE * width):
        some = values[start : start + _ROWS_AT_ONCE * width]
        rows = len(some) // width
        yield full if rows == _ROWS_AT_ONCE else insert + f",{row}" * (rows - 1), some
