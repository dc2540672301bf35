"""Marking of formulas and distributions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from studykit.errors import ExpressionError, StatsError, StudykitError
from studykit.expr.lenient_answers import Supported, variables
from studykit.expr.lenient_laws import read_law
from studykit.expr.lenient_text import normalize
from studykit.expr.lenient_tokens import quoted
from studykit.expr.tree import Call, Name, Node, Vector
from studykit.marking.arithmetic import Calculator, Point, Real, Undefined
from studykit.marking.formulas import Comparison, Probe, Side, rounded_literals
from studykit.marking.judge import read
from studykit.marking.key import Domain, Key, Slip, covers
from studykit.marking.texts import formula_tree, reader_for
from studykit.stats.catalogue import MODULE_OF
from studykit.stats.deadline import time_limit

if TYPE_CHECKING:
    from studykit.stats.law import Law

_SECONDS = 2
_LAW_TOLERANCE = 1e-9
_OTHER_CONVENTION = {
    "Normal": ("sd", "The second parameter is the variance. To give the standard deviation, write `sd=`."),
    "Gamma": ("scale", "The second parameter is the rate. To give the scale, write `scale=`."),
    "Exponential": ("mean", "The parameter is the rate. To give the mean, write `mean=`."),
}


class FormulaAnswer:
    def __init__(
        self, tree: Node, key: Key, tolerance: float = 0, supported: Supported | None = None
    ) -> None:
        self.tree, self.key, self.supported = tree, key, supported
        self.names = [symbol.name for symbol in key.symbols]
        self.unknown = sorted(variables(tree).difference(self.names))
        if len(self.unknown) > 3:
            raise ExpressionError(self.objection())
        # An unknown symbol is harmless if it cancels, so it gets values like any other.
        domains = key.symbols + tuple(Domain(name, "0") for name in self.unknown)
        self.comparison = Comparison(
            domains, key.arguments or tuple(self.names), key.up_to, None if key.exact else 3
        )
        if tolerance:
            self.comparison = replace(self.comparison, figures=None, tolerance=tolerance)

    def matches(self, target: Key | Slip) -> bool:
        with time_limit(_SECONDS, "Working that out"):
            return any(self._same(self.comparison, target.text, tree) for tree in self._readings())

    def _readings(self) -> list[Node]:
        """A stated support binds if it says `else 0` and the key knows where those symbols live."""
        if not self.supported:
            return [self.tree]
        whole, explicit = self.supported
        unbounded = {s.name for s in self.key.symbols if (s.low, s.high) == ("-inf", "inf")}
        binds = explicit and unbounded.isdisjoint(variables(whole.condition))
        return [whole] if binds else [self.tree, whole]

    def objection(self) -> str:
        if self.unknown:
            wanted = (
                f"Write the answer in terms of {', '.join(self.names)}." if self.names else "Give numbers."
            )
            return f"{quoted(self.unknown[0])} is not a symbol of this question. {wanted}"
        if rounded_literals(self.tree, 2) and self._same(
            replace(self.comparison, figures=2), self.key.text, self.tree
        ):
            return (
                "Give exact constants."
                if self.key.exact
                else "More digits are needed. Keep 3 significant figures."
            )
        return ""

    def _same(self, comparison: Comparison, text: str, tree: Node) -> bool:
        return comparison.same_formula(formula_tree(text, self.key.symbols), tree)


class LawAnswer(FormulaAnswer):
    def __init__(self, tree: Node, key: Key, tolerance: float = 0) -> None:
        super().__init__(tree, key, tolerance)
        self.law = None if variables(tree) else build_law(tree, Calculator(), {})

    def matches(self, target: Key | Slip) -> bool:
        law = self.law
        alike = law is not None and target.text.startswith(f"{law.family}(")
        if law and alike and covers(target.components, map(float, _flat(law.parameters))):
            return True
        return super().matches(target)

    def remark(self) -> str:
        """A word on parameters, for an answer that is right in another book's convention."""
        tree = self.tree
        if isinstance(tree, Call) and isinstance(tree.function, Name) and not tree.keywords:
            keyword, message = _OTHER_CONVENTION.get(tree.function.name, ("", ""))
            other = Call(tree.function, tree.args[:-1], ((keyword, tree.args[-1]),))
            if keyword and self._same(self.comparison, self.key.text, other):
                return message
        return ""

    def _same(self, comparison: Comparison, text: str, tree: Node) -> bool:
        expected = read_law(normalize(text), reader_for(self.key.symbols))
        comparison = replace(comparison, tolerance=max(comparison.tolerance, _LAW_TOLERANCE))
        return comparison.same(_canonical(expected), _canonical(tree))


@lru_cache(maxsize=1024)
def check_key(key: Key) -> Key:
    """Refuse a key that no typed answer could match."""
    try:
        tree = read(key.text, key)
        markable = (FormulaAnswer if key.kind == "formula" else LawAnswer)(tree, key).matches(key)
    except StudykitError as error:
        raise ExpressionError(f"A learner could not type the key {key.text[:80]}. {error}") from error
    if not markable:
        raise ExpressionError(f"The key {key.text[:80]} has no value on most of its symbols' domains.")
    return key


def build_law(tree: Node, calculator: Calculator, point: Point) -> "Law":
    def value(node: Node) -> Any:
        if isinstance(node, Vector):
            return tuple(map(value, node.items))
        number = float(calculator.compile(node)(point))
        return int(number) if number.is_integer() else number

    assert isinstance(tree, Call) and isinstance(tree.function, Name)
    family = getattr(import_module(f"studykit.stats.{MODULE_OF[tree.function.name]}"), tree.function.name)
    law: Law = family(*map(value, tree.args), **{name: value(node) for name, node in tree.keywords})
    return law


def _canonical(tree: Node) -> Side:
    def prober(calculator: Calculator) -> Probe:
        def probe(point: Point) -> Sequence[Real]:
            try:
                family, parameters = build_law(tree, calculator, point).canonical()
            except StatsError as error:
                raise Undefined(str(error)) from None
            if family == "Dirichlet" and len(parameters[0]) == 2:
                family = "Beta"
            code = list(MODULE_OF).index(family)
            return [calculator.mp.mpf(float(x)) for x in (code, *_flat(parameters))]

        return probe

    return Side(tree, prober)


def _flat(parameters: tuple[Any, ...]) -> list[Any]:
    return [x for item in parameters for x in (item if isinstance(item, tuple) else (item,))]
