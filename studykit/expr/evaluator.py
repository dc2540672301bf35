"""The one evaluator of trees."""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from itertools import repeat
from random import Random
from typing import Any

from studykit import stats
from studykit.errors import ExpressionError, LimitError, StudykitError, suggestion
from studykit.expr import operations, tree
from studykit.expr.operations import TOO_LARGE, bounded, has_members, truth, vector
from studykit.expr.table import FUNCTIONS, SPECIAL
from studykit.expr.tree import Node
from studykit.expr.values import Value
from studykit.stats.numbers.lazy import sympy
from studykit.stats.numbers.scalars import is_symbolic, kind_of
from studykit.stats.symbolic.symbols import from_sympy, size_of, symbols_in, to_sympy

Lookup = Callable[[Any, str, tuple[Any, ...]], Any]

LOOKUPS = frozenset({"cdf", "sf", "between", "prob", "quantile", "upper", "interval"})
CONSTANTS = {"true": True, "false": False, "inf": math.inf, "pi": math.pi, "e": math.e}
MAX_WORK = 3_000_000
_OF_LISTS = frozenset(
    ["sum", "count", "prod", "len", "mean", "var", "sd", "cov", "median", "min", "max", "sort"]
)
_SOLVERS = frozenset({"solve", "solutions"})
# What Python and the libraries raise when a function is handed the wrong sort of value.
_MISUSE = (ArithmeticError, AttributeError, LookupError, NotImplementedError, TypeError, ValueError)


@dataclass(slots=True)
class Scope:
    """What an expression can see. `functions`, if given, names the only functions that it may call."""

    names: dict[str, Any]
    rng: Random | None = None
    lookup: Lookup | None = None
    functions: Container[str] | None = None
    symbolic: bool = False
    """Within a formula, sqrt(2) and pi stay as they are."""
    work: list[int] = field(default_factory=lambda: [0])

    def inner(self) -> "Scope":
        return replace(self, names=dict(self.names))

    def spend(self, items: int) -> None:
        self.work[0] += items
        if self.work[0] > MAX_WORK:
            raise LimitError(f"An expression may make at most {MAX_WORK:,} list items.")


def evaluate(
    node: Node,
    scope: Scope | Mapping[str, Value],
    *,
    formula: bool = False,
    reads: frozenset[str] | None = None,
) -> Any:
    """A tree's value. A caller that knows the tree's free names passes them as `reads`."""
    scope = scope if isinstance(scope, Scope) else Scope(dict(scope))
    names = tree.free_names(node) if reads is None else reads
    scope.symbolic = formula or any(is_symbolic(scope.names.get(name)) for name in names)
    scope.work[0] = 0
    try:
        value = value_of(node, scope)
        return as_plain(value) if scope.symbolic or is_symbolic(value) else value
    except StudykitError:
        raise
    except (OverflowError, MemoryError):
        raise LimitError(TOO_LARGE) from None
    except RecursionError:
        raise LimitError("This value is nested too deeply.") from None
    except _MISUSE as error:
        raise ExpressionError(f"These values cannot be combined in this way ({error}).") from error


def as_plain(value: Value) -> Any:
    """The value with each sympy object that holds no symbol as a plain number."""
    if type(value) is tuple:
        return tuple(map(as_plain, value))
    if isinstance(value, frozenset):
        return frozenset(map(as_plain, value))
    if isinstance(value, dict):
        return {label: as_plain(item) for label, item in value.items()}
    return from_sympy(value) if is_symbolic(value) else value


def value_of(node: Node, scope: Scope) -> Any:
    return _RULES[type(node)](node, scope)


def _name(node: tree.Name, scope: Scope) -> Any:
    name = node.name
    if name in scope.names:
        return scope.names[name]
    if name in CONSTANTS:
        return (
            {"pi": sympy.pi, "e": sympy.E}[name]
            if scope.symbolic and name in ("pi", "e")
            else CONSTANTS[name]
        )
    if name in FUNCTIONS and name not in SPECIAL:
        return _function(name, scope)
    raise ExpressionError(f"{name} has no value here.{suggestion(name, [*scope.names, *CONSTANTS])}")


def _function(name: str, scope: Scope) -> Callable[..., Any]:
    if name not in FUNCTIONS:
        advice = " For a product, write `*`." if name in scope.names else suggestion(name, FUNCTIONS)
        advice = " Write a list as [1, 2, 3]." if name == "c" and name not in scope.names else advice
        raise ExpressionError(f"There is no function named {name}.{advice}")
    if scope.functions is not None and name not in scope.functions:
        raise ExpressionError(f"{name} is not available here.")
    return FUNCTIONS[name]


def _unary(node: tree.Unary, scope: Scope) -> Value:
    operand = value_of(node.operand, scope)
    return operations.negate(operand) if node.op == "-" else operations.opposite(operand)


def _binary(node: tree.Binary, scope: Scope) -> Any:
    op, left = node.op, value_of(node.left, scope)
    if op in ("and", "or"):
        if left is (op == "or"):
            return left
        return (operations.either if op == "or" else operations.both)(left, value_of(node.right, scope))
    right = value_of(node.right, scope)
    if op == "..":
        value = operations.span(as_plain(left), as_plain(right))
    elif op == "^" and scope.symbolic and type(right) is not int:
        value = operations.exact_power(left, right)
    else:
        value = operations.ARITHMETIC[op](left, right)
    if type(value) is tuple:
        scope.spend(len(value))
    return value


def _compare(node: tree.Compare, scope: Scope) -> Value:
    left, outcome = value_of(node.operands[0], scope), True
    for op, operand in zip(node.ops, node.operands[1:], strict=True):
        right = value_of(operand, scope)
        if op.endswith("in") and isinstance(operand, tree.Attribute) and _is_pair(right):
            # A result's pair, such as `.ci`, is an interval.
            holds = bool(right[0] <= left <= right[1]) == (op == "in")
        else:
            holds = operations.COMPARISONS[op](left, right)
        outcome = holds if outcome is True else operations.both(outcome, holds)
        left = right
    return as_plain(outcome) if scope.symbolic else outcome


def _is_pair(value: Value) -> bool:
    return isinstance(value, tuple) and len(value) == 2


def _attribute(node: tree.Attribute, scope: Scope) -> Any:
    return _member(value_of(node.owner, scope), node.name)


def _member(owner: Value, name: str) -> Any:
    if not has_members(owner):
        raise ExpressionError(f"There is no .{name} on {kind_of(owner)}.{suggestion(name, FUNCTIONS)}")
    if name.startswith("_") or name == "draw" or not (hasattr(type(owner), name) or hasattr(owner, name)):
        known = [member for member in dir(owner) if not member.startswith("_") and member != "draw"]
        advice = suggestion(name, known) or f" It has: {', '.join(known)}."
        raise ExpressionError(f"{type(owner).__name__} has no .{name}.{advice}")
    if (value := getattr(owner, name)) is None:
        raise ExpressionError(f"This result has no .{name}.")
    return value


def _call(node: tree.Call, scope: Scope) -> Any:
    if isinstance(node.function, tree.Attribute):
        owner, name = value_of(node.function.owner, scope), node.function.name
        function = _member(owner, name)
        if not callable(function):
            raise ExpressionError(f".{name} is a value: write it without brackets.")
    elif isinstance(node.function, tree.Name):
        owner, name = None, node.function.name
        # A step may be named `mean` or `beta` without hiding the function.
        function = scope.names.get(name)
        if not callable(function) or is_symbolic(function):
            function = _function(name, scope)
    else:
        raise ExpressionError("Only a function can be called. For a product, write `*`.")
    special = SPECIAL[name] if name in SPECIAL and owner is None and function is FUNCTIONS.get(name) else None
    if special == "form":
        return function(node, scope)
    given = map(_as_gap, node.args) if name in _SOLVERS and function is FUNCTIONS[name] else node.args
    args = tuple(map(value_of, given, repeat(scope)))
    keywords = {keyword: value_of(argument, scope) for keyword, argument in node.keywords}
    if name in _OF_LISTS and function is FUNCTIONS[name] and args and _is_sample(args[0]):
        from studykit.expr.samples import ON_SAMPLES

        function = function if name in ("min", "max") and args[1:] else ON_SAMPLES[name]
    if special == "scope":
        args = (scope, *args)
    elif scope.symbolic and not symbols_in((*args, *keywords.values())):
        args, keywords = as_plain(args), as_plain(keywords)
    if scope.lookup and name in LOOKUPS and hasattr(owner, "family") and not keywords:
        return scope.lookup(owner, name, args)
    return _apply(name, function, args, keywords, scope)


def _as_gap(node: Node) -> Node:
    """`a == b` as `a - b`, which keeps sympy from a slow attempt to decide what is about to be solved."""
    return (
        tree.Binary("-", *node.operands) if isinstance(node, tree.Compare) and node.ops == ("==",) else node
    )


def _is_sample(value: Value) -> bool:
    """Whether this is a formula in one observation of a sample that is a symbol."""
    if not is_symbolic(value) or all(size_of(x) is None for x in value.free_symbols):
        return False
    from studykit.stats.symbolic.statistics import observed

    return bool(observed(value))


def _apply(
    name: str,
    function: Callable[..., Value],
    args: tuple[Value, ...],
    keywords: dict[str, Value],
    scope: Scope,
) -> Value:
    if scope.symbolic and hasattr(function, "on_formulas"):
        function = function.on_formulas
    try:
        value = function(*args, **keywords)
    except (StudykitError, OverflowError):
        raise
    except _MISUSE as error:
        try:
            signature(function).bind(*args, **keywords)
        except TypeError as mismatch:
            raise ExpressionError(f"{name}: {mismatch}. See help({name}) in `studykit calc`.") from error
        raise ExpressionError(f"{name} cannot work with these values ({error}).") from error
    if type(value) is tuple:
        scope.spend(len(bounded(value)))
    elif type(value) is float and math.isnan(value):
        raise ExpressionError(f"{name} is undefined for these values.")
    return value


def _index(node: tree.Index, scope: Scope) -> Value:
    if not node.indices:
        raise ExpressionError("Put a position between the square brackets.")
    indices = [as_plain(value_of(index, scope)) for index in node.indices]
    owner = value_of(node.owner, scope)
    if len(indices) == 1 and _is_sample(getattr(owner, "term", owner)) and not hasattr(owner, "stand_in"):
        from studykit.expr.samples import pick

        return pick(owner, indices[0])
    value = operations.index(owner, indices)
    return bounded(value) if type(value) is tuple else value


def _set_builder(node: tree.SetBuilder, scope: Scope) -> Any:
    if node.among is not None:
        loop = tree.Loop((node.name,), node.among, node.condition)
        return frozenset(inner.names[node.name] for inner in _loops((loop,), scope.inner()))
    if not getattr(scope.names.get(node.name), "is_Symbol", False):
        raise ExpressionError(f"Declare `symbol {node.name}`, or write {{{node.name} in 1..10: ...}}.")
    return stats.region(_membership(node, scope), scope.names[node.name])


def _membership(node: tree.SetBuilder, scope: Scope) -> Any:
    """A set's condition. In `x > 1.96`, sympy is kept from a slow attempt to decide it from the domain."""
    match node.condition:
        case tree.Compare(("<" | "<=" | ">" | ">=" as op,), (tree.Name(node.name), right)):
            x, end = scope.names[node.name], value_of(right, scope)
            if type(end) is float and math.isfinite(end):
                return sympy.Rel(x, to_sympy(end), op, evaluate=False)
            return operations.COMPARISONS[op](x, end)
    return value_of(node.condition, scope)


def _options(node: tree.Options, scope: Scope) -> dict[str, Value]:
    labels = [value_of(label, scope) for label in node.labels]
    if not all(isinstance(label, str) for label in labels) or len(set(labels)) < len(labels):
        raise ExpressionError('Each option needs a label of its own, in quotes: {"Reject": p <= 0.05, ...}.')
    return {label: value_of(item, scope) for label, item in zip(labels, node.conditions, strict=True)}


def _conditional(node: tree.Conditional, scope: Scope) -> Any:
    return value_of(node.then if truth(value_of(node.condition, scope)) else node.otherwise, scope)


def _loops(loops: tuple[tree.Loop, ...], scope: Scope) -> Iterator[Scope]:
    """The scope, once for each pass of the loops, with their names set."""
    loop, rest = loops[0], loops[1:]
    items = vector(value_of(loop.among, scope))
    scope.spend(len(items))
    for item in items:
        if len(loop.names) == 1:
            scope.names[loop.names[0]] = item
        elif len(vector(item)) == len(loop.names):
            scope.names.update(zip(loop.names, vector(item), strict=True))
        else:
            raise ExpressionError(f"Each item must be a list of {len(loop.names)} values.")
        if loop.condition is None or truth(value_of(loop.condition, scope)):
            yield from _loops(rest, scope) if rest else (scope,)


def _items(node: tree.Vector | tree.FiniteSet, scope: Scope) -> tuple[Value, ...]:
    return bounded(tuple([value_of(item, scope) for item in node.items]))


def _comprehension(node: tree.Comprehension, scope: Scope) -> tuple[Value, ...]:
    return bounded(tuple([value_of(node.item, inner) for inner in _loops(node.loops, scope.inner())]))


@dataclass(frozen=True, eq=False)
class Lambda:
    """The value of `v => ...`. Engine routines call it many times, with lists or arrays of their own."""

    node: tree.Function
    outer: Scope

    def __call__(self, argument: Value) -> Value:
        argument, outer = tuple(argument) if isinstance(argument, list) else argument, self.outer
        names = outer.names | {self.node.parameter: argument}
        inner = Scope(names, outer.rng, outer.lookup, outer.functions, is_symbolic(argument))
        value = value_of(self.node.body, inner)
        return from_sympy(value) if is_symbolic(value) else value


def _lambda(node: tree.Function, scope: Scope) -> Lambda:
    used = tree.free_names(node) & scope.names.keys()
    return Lambda(node, replace(scope, names={name: scope.names[name] for name in used}))


_RULES: dict[type, Callable[[Any, Scope], Any]] = {
    tree.Number: lambda node, scope: node.value,
    tree.Text: lambda node, scope: node.value,
    tree.Name: _name,
    tree.Unary: _unary,
    tree.Binary: _binary,
    tree.Compare: _compare,
    tree.Call: _call,
    tree.Attribute: _attribute,
    tree.Index: _index,
    tree.Vector: _items,
    tree.FiniteSet: lambda node, scope: frozenset(_items(node, scope)),
    tree.SetBuilder: _set_builder,
    tree.Options: _options,
    tree.Conditional: _conditional,
    tree.Comprehension: _comprehension,
    tree.Function: _lambda,
}
