"""From a run of a problem's steps to the key of one of its answers."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from studykit.errors import ExpressionError, StudykitError
from studykit.expr import show
from studykit.expr.evaluator import LOOKUPS, Scope, evaluate
from studykit.expr.kinds import NUMERIC_KINDS
from studykit.expr.run import Run
from studykit.expr.script import Answer
from studykit.expr.script import Slip as Mistake
from studykit.expr.tree import SetBuilder, walk
from studykit.marking import bands, values
from studykit.marking.choices import labels_text
from studykit.marking.judge import understand
from studykit.marking.key import (
    Component,
    Domain,
    Key,
    Slip,
    Tolerance,
    covers,
    interval_scale,
)
from studykit.marking.rounding import Numbers, Rounding
from studykit.marking.sets import ends, universe
from studykit.marking.tables import Tables, further_tables

Form = tuple[str, str, tuple[Component, ...], tuple[int, ...]]
"""An answer's text, display, components and chosen options."""


def freeze(run: Run, answer: Answer, fixed: Mapping[str, Any] | None = None) -> Key:
    """`fixed` names the values in `run` that a learner gave, which no route may work out again."""
    freezer = _Freezer(run, answer, fixed or {})
    try:
        if answer.kind in NUMERIC_KINDS:
            return freezer.numeric()
        if answer.kind in ("formula", "distribution"):
            return freezer.symbolic()
        return freezer.region() if answer.kind == "set" else freezer.choice()
    except StudykitError as error:
        raise ExpressionError(str(error), getattr(error, "line", None) or answer.line) from error


class _Freezer:
    def __init__(self, run: Run, answer: Answer, fixed: Mapping[str, Any]) -> None:
        self.run, self.answer, self.fixed = run, answer, fixed
        self.value = run.values[answer.name]
        self.wrong = [] if fixed else list(self._mistaken_values())
        self.slack: Sequence[float] = ()
        """As a share of each number's scale, so that slips can borrow it."""
        self.tables: list[list[float]] = []

    def numeric(self) -> Key:
        kind, exact = self.answer.kind, self.answer.exactly
        numbers = values.cells(kind, self.value)
        if kind == "integer" and abs(numbers[0] - round(numbers[0])) > 1e-9:
            raise ExpressionError(
                f"This integer answer is {float(numbers[0]):g}. Round it, or make it a number."
            )
        if not exact:
            self._find_routes(
                lambda value: values.floats(values.cells(kind, value)), rounded=kind != "integer"
            )
        wanted: Any = self.answer.tolerance
        tolerance = Tolerance(wanted[0], float(wanted[1])) if wanted and kind != "integer" else None
        columns = len(self.value[0]) if kind == "matrix" else 0

        def form(value: Any) -> Form:
            cells = values.cells(kind, value)
            count = kind == "integer" and abs(cells[0] - round(cells[0])) <= 1e-9
            cells = [round(cells[0])] if count else cells
            components = self._components(
                "number" if kind == "integer" and not count else kind, values.floats(cells), value
            )
            components = tuple(map(tolerance.apply, components)) if tolerance else components
            return (
                *values.numeric_forms(kind, cells, components, len(value[0]) if columns else 0, exact),
                components,
                (),
            )

        return self._key(form, _covered, columns=columns, tolerance=tolerance)

    def choice(self) -> Key:
        kind = self.answer.kind
        if not isinstance(self.value, dict) or len(self.value) < 2:
            raise ExpressionError(
                f'Give a {kind} answer its options, as in {{"Yes": p < 0.05, "No": p >= 0.05}}.'
            )
        options = tuple(map(str, self.value))

        def form(value: Any) -> Form:
            if not isinstance(value, dict):
                value = {
                    label: label in (value if isinstance(value, tuple | frozenset) else (value,))
                    for label in options
                }
            chosen = tuple(index for index, label in enumerate(self.value) if value.get(label))
            if kind == "choice" and len(chosen) != 1:
                raise ExpressionError(f"Exactly one option of a choice must hold, but {len(chosen)} do.")
            text = labels_text(options, chosen)
            return text, text if chosen else "none of these", (), chosen

        return self._key(form, lambda key, slip: key.chosen == slip.chosen, options=options)

    def region(self) -> Key:
        domain = self._variable()
        within = universe(domain)

        def numbers(value: Any) -> list[float]:
            return [] if domain.integer else ends(values.region_of(value, False) & within)

        if not (domain.integer or self.answer.exactly):
            self._find_routes(numbers)

        def form(value: Any) -> Form:
            components = self._components("list", numbers(value), value)
            region = values.region_of(value, domain.integer) & within
            shown = frozenset(value) if isinstance(value, tuple) else value
            return values.set_text(region, domain.name, components), f"${show.latex(shown)}$", components, ()

        return self._key(form, _accepted, symbols=(domain,), loose_ends=not self.answer.exactly)

    def symbolic(self) -> Key:
        from studykit.marking.symbolic import check_key

        answer = self.answer
        arguments = [self.run.values.get(name) for name in answer.parameters]
        if not all(getattr(argument, "is_Symbol", False) for argument in arguments):
            raise ExpressionError(
                f"Declare each argument of {answer.name} first, as in `symbol x in (0, inf)`."
            )
        symbols = values.symbols_of([*arguments, self.value, *(value for _, value in self.wrong)])
        rounded = answer.kind == "distribution" and not symbols and not answer.exactly
        rounded = rounded and not all(number.is_integer() for number in _parameters(self.value))
        if rounded:
            self._find_routes(_parameters)

        def form(value: Any) -> Form:
            if hasattr(value, "family") != (answer.kind == "distribution"):
                raise ExpressionError(f"This answer must be a {answer.kind}, not {show.source(value)[:60]}.")
            components = self._components("list", _parameters(value), value) if rounded else ()
            whole = (
                Component(c.value, ((c.value, c.value),)) if c.value.is_integer() else c for c in components
            )
            return values.formula_text(value), f"${show.latex(value)}$", tuple(whole), ()

        return check_key(
            self._key(form, _accepted, symbols=symbols, arguments=answer.parameters, up_to=answer.up_to)
        )

    def _key(self, form: Callable[[Any], Form], accepted: Callable[[Key, Slip], bool], **details: Any) -> Key:
        """The key, with each slip that gives an answer of the right shape that it does not accept."""
        answer = self.answer
        text, display, components, chosen = form(self.value)
        details.update(label=answer.label, chosen=chosen, exact=answer.exactly)
        key = Key(answer.name, answer.kind, text, display, components, **details)
        slips = []
        for mistake, value in self.wrong:
            try:
                slip = Slip(mistake.message, *form(value), mistake.step.line)
                if not accepted(key, slip):
                    slips.append(slip)
            except StudykitError:
                continue
        if not answer.slips:
            return key
        kept = [slip.line for slip in slips]
        dropped = tuple(mistake.step.line for mistake in answer.slips if mistake.step.line not in kept)
        return replace(key, slips=tuple(slips), dropped=dropped)

    def _mistaken_values(self) -> Iterator[tuple[Mistake, Any]]:
        for mistake in self.answer.slips:
            try:
                yield mistake, self.run.redo(self.answer.name, self.run.mistake(mistake))[self.answer.name]
            except StudykitError:
                continue  # In this variant the mistake leads to no answer at all.

    def _find_routes(self, numbers: Numbers, rounded: bool = True) -> None:
        exact = numbers(self.value)
        if rounded and not self.answer.tolerance:
            scales = self._scales(exact)
            slack = Rounding(self.run, self.answer.name, self.fixed, numbers).slack(scales)
            self.slack = [shift / scale if shift else 0.0 for shift, scale in zip(slack, scales, strict=True)]
        if any(step.calls & LOOKUPS for step in self.run.script.behind(self.answer.name)):
            first = Tables(2, 4)
            self._look_up(first, numbers, exact)
            for tables in further_tables(first.used):
                self._look_up(tables, numbers, exact)

    def _look_up(self, tables: Tables, numbers: Numbers, exact: list[float]) -> None:
        try:
            row = numbers(self.run.redo(self.answer.name, self.fixed, lookup=tables)[self.answer.name])
        except StudykitError:
            return
        # A table too coarse for the question is no honest route: its 0.0000 is not 3e-9.
        pairs = zip(row, exact, self._scales(exact), strict=False)
        if len(row) == len(exact) and all(a == b or abs(a - b) <= scale / 2 for a, b, scale in pairs):
            self.tables.append(row)

    def _components(self, kind: str, numbers: list[float], value: Any) -> tuple[Component, ...]:
        slack = [
            share * scale if share else 0.0
            for share, scale in zip(self.slack, self._scales(numbers), strict=False)
        ]
        return bands.components(
            kind,
            numbers,
            exact=self.answer.exactly,
            slack=slack if len(slack) == len(numbers) else (),
            tables=self.tables if value is self.value else (),
        )

    def _scales(self, numbers: list[float]) -> list[float]:
        if self.answer.kind == "interval":
            return [interval_scale(*sorted(numbers))] * 2
        return [abs(number) if math.isfinite(number) else 0.0 for number in numbers]

    def _variable(self) -> Domain:
        """The variable of a set answer and the values it can take, as far as the steps tell."""
        region = values.region_of(self.value, True)
        steps = self.run.script.behind(self.answer.name)
        builder = next(
            (n for step in steps[::-1] for n in walk(step.value) if isinstance(n, SetBuilder)), None
        )
        if builder and builder.among is None:
            domain = values.symbols_of([self.run.values.get(builder.name)])
            return domain[0] if len(domain) == 1 else Domain(builder.name, integer=region.integer)
        try:
            among = (
                values.region_of(evaluate(builder.among, Scope(self.run.values)), True)
                if builder and builder.among
                else region
            )
        except StudykitError:
            among = region
        if builder and among is not region and among.integer and among and not region - among:
            return Domain(builder.name, str(among.spans[0].low), str(among.spans[-1].high), True)
        return Domain("x", integer=region.integer)


def _parameters(law: Any) -> list[float]:
    found = getattr(law, "parameters", ())
    return values.floats(found) if all(hasattr(x, "__float__") for x in found) else []


def _covered(key: Key, slip: Slip) -> bool:
    wrong = [component.value for component in slip.components]
    return len(wrong) != len(key.components) or covers(key.components, wrong)


@lru_cache(maxsize=1024)
def _accepted(key: Key, slip: Slip) -> bool:
    return understand(slip.text, key).matches(key)
