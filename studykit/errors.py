"""The errors that a user can cause. Their messages are written to be shown as they are."""

from collections.abc import Iterable


class StudykitError(Exception):
    """Bad input, or a request that cannot be met."""


class StatsError(StudykitError, ValueError):
    """Data or parameters for which a procedure is undefined."""


class LimitError(StudykitError):
    """Input past a stated limit of size, nesting or time."""


class ExpressionError(StudykitError):
    """Text of the expression language that cannot be read or evaluated."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class StorageError(StudykitError):
    """The collection could not be read or written. The change that was asked for is not saved."""


class UnwritableError(StorageError):
    """The disk is full, or the home is read-only."""


class DamagedError(StorageError):
    """The database was damaged, and has been set aside."""


class StaleError(StudykitError):
    """A change to something, such as a card's schedule, that has itself changed since it was read."""


class DeckError(StudykitError):
    """A mistake in the text of a deck file, and the line it is on."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def warn(message: str) -> None:
    """Tell the user of something that is no reason to stop. Unless logging is set up, it goes to stderr."""
    import logging

    logging.getLogger("studykit").warning(message)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or "" if nothing is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""
