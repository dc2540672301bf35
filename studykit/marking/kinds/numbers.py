"""Answers that are one number: any number, a probability or a count."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from studykit.errors import ExpressionError, StudykitError
from studykit.expr import show
from studykit.expr.evaluator import LOOKUPS
from studykit.expr.tree import Call, Name, Number
from studykit.marking import values
from studykit.marking.freezer import Form, Freezer
from studykit.marking.key import Answer, Component, Key, Slip, Tolerance, covers, figures_text, number_text
from studykit.marking.kinds.base import Kind
from studykit.marking.literals import cells, power_of, typed_value
from studykit.marking.numbers import bands
from studykit.marking.numbers.answers import NumericAnswer
from studykit.marking.numbers.textbook import is_statistic, smallest
from studykit.marking.numbers.underflow import check_size
from studykit.marking.reading.answers import COUNT, NUMBER, Reading
from studykit.marking.texts import key_tree

_LEAST_POWER = -9000
_POINTS = re.compile(r"(?<=\d) ?(?:(?:percentage|%) ?points?|p\.?p)\b\.?", re.IGNORECASE)


class Numeric(Kind):
    """Its components alone decide the verdict."""

    shape: ClassVar[str] = "a single number"
    """What the author's value must be."""

    @property
    def numeric(self) -> bool:
        return not self.formulas

    def answer(self, reading: Reading) -> Answer:
        return NumericAnswer(reading.tree, self, reading.asides.working)

    def entries(self, value: Any) -> list[Any] | None:
        """Row by row, or None if the value has another shape."""
        return [value]

    def numbers(self, value: Any) -> list[Any]:
        found = self.entries(value)
        if not found or not all(map(values.is_number, found)):
            raise ExpressionError(
                f"This {self.kind} answer must be {self.shape}, not {show.source(value)[:60]}."
            )
        return found

    def printed_places(self, freezer: Freezer, numbers: list[float]) -> int:
        """The decimals of a textbook's form, or 0 if there is none with fewer than three figures."""
        return 4 if 0.001 <= smallest(numbers) < 0.01 else 0

    def frozen(self, freezer: Freezer) -> Key:
        answer, numbers = freezer.answer, self.numbers(freezer.value)
        check_size(freezer.run, self.name, numbers)
        looks_up = any(step.calls & LOOKUPS for step in freezer.run.script.behind(self.name))
        if not self.exact and (looks_up or not (self.whole or answer.tolerance)):
            places = self.printed_places(freezer, values.floats(numbers))
            freezer.find_routes(type(self), lambda value: values.floats(self.numbers(value)), places)
        wanted: Any = answer.tolerance
        blank = replace(
            self, tolerance=Tolerance(wanted[0], float(wanted[1])) if wanted and not self.whole else None
        )
        return freezer.key(blank, lambda value: blank.form_of(value, freezer), _covered)

    def form_of(self, value: Any, freezer: Freezer) -> Form:
        numbers = self.numbers(value)
        components = freezer.components(type(self), values.floats(numbers), value)
        components = tuple(map(self.tolerance.apply, components)) if self.tolerance else components
        texts = [_text(number, each, self.exact) for number, each in zip(numbers, components, strict=True)]
        return self.lay_out(texts), f"${self.typeset(list(map(_latex, texts, components)))}$", components, ()

    def with_text(self, text: str) -> Self:
        tree = key_tree(text, self.prose)
        powers = list(map(power_of, cells(tree)))
        if any(powers) and (self.whole or not self.single or powers[0] < _LEAST_POWER):
            raise StudykitError("That number is too small.")
        power = self.power if self.text else powers[0]
        numbers = [typed_value(cell, power).value for cell in cells(tree)]
        components = bands.components(Key if power else type(self), numbers, exact=self.exact)
        made = replace(self, text=text, components=components, power=power)
        made.check_shape(tree)
        return made

    def agree(self, key: Any, other: Any) -> bool:
        first, second = (values.floats(self.numbers(value)) for value in (key, other))
        # Rounding noise may stand for a zero, but no small probability does.
        return values.same_numbers(
            first, second, self.limits[0] < 0, 1e-14 if self.whole else values.TOLERANCE
        )

    def with_tolerance(self, tolerance: Tolerance) -> Key:
        if self.formulas or self.exact or self.whole:
            return self
        if self.power and tolerance.kind != "relative":
            raise StudykitError("A key this small needs `within` as a share, such as 1%.")
        components = tuple(map(tolerance.apply, self.components))
        slips = [
            replace(slip, components=tuple(map(tolerance.apply, slip.components))) for slip in self.slips
        ]
        lost = [slip for slip in slips if covers(components, (c.value for c in slip.components))]
        return replace(
            self,
            text=self.lay_out(list(map(number_text, components))),
            components=components,
            tolerance=tolerance,
            slips=tuple(slip for slip in slips if slip not in lost),
            dropped=self.dropped + tuple(slip.line for slip in lost),
        )


class NumberKey(Numeric):
    kind, prose, description, single = "number", NUMBER, "a number", True

    def readings(self, typed: str, decimal_comma: bool = False, stretched: bool = False) -> Iterator[Reading]:
        """No difference of proportions is over 1, so for such a key percentage points are just the unit."""
        if any(abs(number.value) > 1 for number in self.components) and not self.power:
            typed = _POINTS.sub("", typed)
        return super().readings(typed, decimal_comma, stretched)

    def answer(self, reading: Reading) -> Answer:
        return _NumberAnswer(reading.tree, self, reading.asides.working)

    def printed_places(self, freezer: Freezer, numbers: list[float]) -> int:
        statistic = 0.005 <= smallest(numbers) < 1 and is_statistic(freezer.run.script, freezer.answer)
        return 2 if statistic else super().printed_places(freezer, numbers)

    def frozen(self, freezer: Freezer) -> Key:
        step = freezer.run.script.defines[self.name].value
        if (
            isinstance(step, Call)
            and step.function in (Name("ceil"), Name("floor"))
            and not freezer.answer.tolerance
        ):
            # Three figures of a least sample size could fall short of the condition that it must meet.
            return IntegerKey(**vars(self)).frozen(freezer)
        return super().frozen(freezer)


class _NumberAnswer(NumericAnswer):
    def objection(self) -> str:
        value = self.numbers[0].value
        percent = isinstance(self.tree, Number) and self.tree.text.endswith("%")
        if percent and self.key.components[0].accepts(100 * value):
            return f"With its % sign that means {value:g}. Leave the sign out if you did not mean that."
        return super().objection()


class ProbabilityKey(Numeric):
    kind, prose, description, single, limits = "probability", NUMBER, "a probability", True, (0.0, 1.0)

    def answer(self, reading: Reading) -> Answer:
        return _ProbabilityAnswer(reading.tree, self, reading.asides.working)

    def printed_places(self, freezer: Freezer, numbers: list[float]) -> int:
        return 3 if 0.01 <= smallest(numbers) < 0.1 else 4 if 0.0001 <= smallest(numbers) < 0.01 else 0


class _ProbabilityAnswer(NumericAnswer):
    def objection(self) -> str:
        value = self.numbers[0].value
        if not 0 <= value <= 1 and not self.key.power:
            hint = " For a percentage, add the % sign." if 1 < value <= 100 else ""
            return f"A probability lies between 0 and 1.{hint}"
        return super().objection()


class IntegerKey(Numeric):
    kind, prose, description, single, whole = "integer", COUNT, "a whole number", True, True

    @property
    def precision(self) -> str:
        return "as a whole number"

    def answer(self, reading: Reading) -> Answer:
        return _IntegerAnswer(reading.tree, self, reading.asides.working)

    def printed_places(self, freezer: Freezer, numbers: list[float]) -> int:
        return 0

    def form_of(self, value: Any, freezer: Freezer) -> Form:
        (number,) = self.numbers(value)
        if abs(number - round(number)) <= 1e-9:
            components = freezer.components(type(self), values.floats([round(number)]), value)
            return str(round(number)), f"${round(number)}$", components, ()
        if value is freezer.value:
            raise ExpressionError(f"This integer answer is {float(number):g}. Round it, or make it a number.")
        return NumberKey(**vars(self)).form_of(value, freezer)  # A slip need not give a whole number.

    def with_text(self, text: str) -> Self:
        made = super().with_text(text)
        if not made.components[0].value.is_integer():
            raise StudykitError("It is not a whole number.")
        return replace(made, text=str(typed_value(key_tree(text, self.prose)).exact))


class _IntegerAnswer(NumericAnswer):
    def matches(self, target: Key | Slip) -> bool:
        if abs(self.numbers[0].value) > 2**53 and target.text.lstrip("-").isdecimal():
            return self.numbers[0].exact == int(target.text)
        return super().matches(target)

    def objection(self) -> str:
        return "" if self.numbers[0].value.is_integer() else "The answer is a whole number."


def _covered(key: Key, slip: Slip) -> bool:
    wrong = [component.value for component in slip.components]
    return len(wrong) != len(key.components) or covers(key.components, wrong)


def _text(number: Any, component: Component, exact: bool) -> str:
    if type(number) is int:
        return str(number)
    text = number_text(component)
    return str(number) if exact and type(number) is Fraction and Fraction(text) != number else text


def _latex(text: str, component: Component) -> str:
    """In four figures where those are accepted, so that no option of a quiz stands out by its length."""
    if "/" in text:
        return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    if "." in text and abs(component.value) < 1000:
        low, high = component.band
        shorter = (figures_text(component.value, figures) for figures in (4, 5))
        text = next((short for short in shorter if low <= float(short) <= high), text)
    if "e" not in text:
        return text.replace("inf", r"\infty")
    mantissa, _, exponent = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"
