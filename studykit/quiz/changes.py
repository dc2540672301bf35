"""Whose marks a regrade moved, found by comparing two gradebooks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from studykit.quiz.responses import column_order, standard_column
from studykit.quiz.roster import same_student

_WAITING = ("unmarked", "no right option", "conflict")
Line = Mapping[str, str]
"""A row of a gradebook, by its columns' titles."""


class Change(NamedTuple):
    student: str
    name: str
    before: str
    after: str
    points: float
    answers: str
    share: float
    """The change as a share of what was possible. To drop an answer from a perfect paper is no loss."""

    def __str__(self) -> str:
        who = " ".join(dict.fromkeys(filter(None, (self.student, self.name))))
        return f"{who}: {self.before or 'no score'} to {self.after or 'no score'} ({self.share:+.0%})"


def changes(before: Iterable[Line], after: Iterable[Line]) -> list[Change]:
    """The largest losses come first, since those are what a student will ask about."""
    old, new = dict(_keyed(before)), dict(_keyed(after))
    found = []
    for key in dict.fromkeys((*new, *old)):
        was, now = old.get(key, {}), new.get(key, {})
        columns = sorted((c for c in {*was, *now} if standard_column(c) == c), key=column_order)
        moved = [c for c in columns if _number(was.get(c)) != _number(now.get(c))]
        if moved:
            points = round((_number(now.get("total")) or 0) - (_number(was.get("total")) or 0), 2)
            answers = "; ".join(f"{c} {was.get(c) or 'none'} to {now.get(c) or 'none'}" for c in moved)
            who, scores = now or was, (_score(was), _score(now))
            share = round(_share(now) - _share(was), 6)
            found.append(Change(who["student"], who.get("name", ""), *scores, points, answers, share))
    return sorted(found, key=lambda change: (change.share >= 0, -abs(change.share)))


def _keyed(lines: Iterable[Line]) -> Iterator[tuple[tuple[str, int], Line]]:
    seen: Counter[str] = Counter()
    for line in lines:
        seen[student := same_student(line["student"])] += 1
        yield (student, seen[student]), line


def _number(cell: str | None) -> float | None:
    try:
        return float((cell or "").replace(",", "."))
    except ValueError:
        return None


def _share(line: Line) -> float:
    return (_number(line.get("total")) or 0) / (_number(line.get("possible")) or 1)


def _score(line: Line) -> str:
    waiting = " so far" * any(kind in line.get("review", "") for kind in _WAITING)
    return f"{line['total']} of {line.get('possible')}{waiting}" if line.get("total") else ""
