"""Questions as a learning management system can ask them: plain decimals, options, or by hand."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from studykit.marking.key import Component, Key, Tolerance, number_text
from studykit.problems.sets import derived_seed
from studykit.quiz.keys import decimal_band
from studykit.quiz.options import Option, numeric_options, slip_options
from studykit.quiz.paper import Part, Question, Slot, draw_question
from studykit.quiz.plan import Entry, Plan, Version

DecimalBand = tuple[Decimal, Decimal]
_PROBES = 6
# The variants that settle how a pool is asked are then written, with no second draw.
_drawn = lru_cache(maxsize=_PROBES)(draw_question)


class Pool(NamedTuple):
    """The variants of one problem. All are asked alike, so that any one can stand for another."""

    entry: Entry
    seed: int
    size: int
    shuffle: bool
    typed_kinds: tuple[str, ...]
    as_options: tuple[str, ...] = ()  # Labels of the answers that the system cannot take typed.
    by_hand: tuple[str, ...] = ()

    def question(self, number: int) -> Question:
        """Variant `number` has the numbers of the paper with that version number."""
        seed = Version(str(number)).seed_of(self.entry, self.seed)
        question = _drawn(self.entry, seed, number, shuffle=self.shuffle)
        parts = (
            part._replace(slots=tuple(self._adapted(slot, seed) for slot in part.slots))
            for part in question.parts
        )
        return question._replace(parts=tuple(parts))

    def _adapted(self, slot: Slot, seed: int) -> Slot:
        if slot.key is None or slot.options or slot.label in self.by_hand:
            return slot
        if slot.label not in self.as_options:
            return slot._replace(key=_typeable(slot.key))
        seed = derived_seed(seed, slot.label)
        if slot.key.numeric:
            return slot._replace(options=numeric_options(slot.key, self.entry.settings.options, seed))
        options = slip_options(slot.key, seed)
        return slot._replace(options=options if len(options) > 1 else (*options, Option("None of these", "")))


class Gap(NamedTuple):
    """One number to type. No band of a slip touches a band of the key."""

    name: str
    value: Decimal
    bands: tuple[DecimalBand, ...]
    slips: tuple[tuple[str, DecimalBand], ...]


def pools(plan: Plan, size: int, typed_kinds: tuple[str, ...]) -> list[Pool]:
    """Each problem's pool, yet to be `settled`."""
    return [
        Pool(entry, plan.seed, size if entry.item.kind == "problem" else 1, section.shuffle, typed_kinds)
        for section, entries in plan.sections()
        for entry in entries
    ]


@lru_cache(maxsize=1)
def settled(pool: Pool) -> tuple[Pool, Question]:
    """The pool as it will be asked, and its first variant to stand for the rest.

    What cannot be typed becomes options if it has two wrong ones or more, and else is hand-marked.
    """

    def untypeable(question: Question) -> list[Slot]:
        return [s for s in question.slots if not (s.options or (s.key and s.key.kind in pool.typed_kinds))]

    first = pool.question(1)
    if not (hard := untypeable(first)):
        return pool, first
    # Some variants lose a slip, so one does not show how many options there will be.
    hard += [slot for n in range(2, min(pool.size, _PROBES) + 1) for slot in untypeable(pool.question(n))]
    by_hand = dict.fromkeys(slot.label for slot in hard if not _has_options(slot.key))
    as_options = dict.fromkeys(slot.label for slot in hard if slot.label not in by_hand)
    pool = pool._replace(as_options=tuple(as_options), by_hand=tuple(by_hand))
    return pool, pool.question(1)


def notes(plan: Plan, found: Collection[Pool], system: str) -> Iterator[str]:
    """Everything that the system will ask otherwise than a paper does."""
    for pool in found:
        for label in pool.as_options:
            yield f"{pool.entry.name} ({label}) is multiple choice: {system} cannot mark it typed."
        for label in pool.by_hand:
            yield f"{pool.entry.name} ({label}) is an essay question, for you to mark."
    asked = {pool.entry.name for pool in found}
    if left := [entry.name for entry in plan.entries if entry.name not in asked]:
        yield f"`vary` is for papers, so one pick serves everyone here. Not picked: {', '.join(left)}."


def gaps(key: Key) -> list[Gap]:
    """The key's finite numbers."""
    found = []
    for place, component in enumerate(key.components):
        if math.isfinite(component.value):
            bands = _bands(component)
            slips = tuple(
                (slip.message, band)
                for slip in key.slips
                if len(slip.components) == len(key.components)
                for band in _bands(slip.components[place])
                if not any(band[0] <= high and low <= band[1] for low, high in bands)
            )
            found.append(Gap(_gap_name(key, place), Decimal(number_text(component)), bands, slips))
    return found


def leading_parts(question: Question, labels: Collection[str]) -> Iterator[tuple[Part, list[Slot]]]:
    """The parts up to the last one asked, with the answers asked of each.

    A part may lean on the wording of those before it, so they are shown even if asked elsewhere.
    """
    asked = [[slot for slot in part.slots if slot.label in labels] for part in question.parts]
    last = max(place for place, slots in enumerate(asked) if slots)
    return zip(question.parts[: last + 1], asked, strict=False)


def _has_options(key: Key | None) -> bool:
    return key is not None and (key.numeric or len(slip_options(key, 0)) > 2)


def _typeable(key: Key) -> Key:
    """An exact 1/3 cannot be typed as a decimal, so ask for enough places."""
    values = [c.value for c in key.components if math.isfinite(c.value) and c.value]
    if not key.exact or all(value.is_integer() or float(f"{value:.8g}") == value for value in values):
        return key
    places = max(4, 3 - math.floor(math.log10(min(map(abs, values)))))
    return replace(key, exact=False).with_tolerance(Tolerance("decimals", places))


def _bands(component: Component) -> tuple[DecimalBand, ...]:
    if not math.isfinite(component.value):
        return ()
    figures = 17 if abs(component.value) >= 1e11 else 12
    return tuple(decimal_band(band, figures) for band in component.bands)


def _gap_name(key: Key, place: int) -> str:
    if key.kind == "interval":
        return ("lower end", "upper end")[place]
    if key.kind == "matrix":
        return f"row {place // key.columns + 1}, column {place % key.columns + 1}"
    return f"entry {place + 1}" if key.kind == "list" else ""
