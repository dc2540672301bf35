"""The one tree that both readers produce and the evaluator runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any


@dataclass(frozen=True, slots=True)
class Number:
    value: int | Fraction
    text: str = ""
    """As it was written, which tells 0.50 from 0.5."""


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Unary:
    op: str
    """`-` or `not`."""
    operand: Node


@dataclass(frozen=True, slots=True)
class Binary:
    op: str
    """One of `+ - * / ^ .. and or`."""
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Compare:
    """A chain such as `0 < x <= 1`."""

    ops: tuple[str, ...]
    """Each is one of `< <= > >= == != in`, or `not in`."""
    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Call:
    function: Node
    args: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()


@dataclass(frozen=True, slots=True)
class Attribute:
    owner: Node
    name: str


@dataclass(frozen=True, slots=True)
class Index:
    owner: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Vector:
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class FiniteSet:
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class SetBuilder:
    """`{x in 1..5: condition}`, or `{x: condition}` over the domain of the symbol x."""

    name: str
    among: Node | None
    condition: Node


@dataclass(frozen=True, slots=True)
class Options:
    """`{"Reject": p <= 0.05, "Retain": p > 0.05}`."""

    labels: tuple[Node, ...]
    conditions: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Conditional:
    then: Node
    condition: Node
    otherwise: Node


@dataclass(frozen=True, slots=True)
class Loop:
    """One `for names in among if condition` of a comprehension."""

    names: tuple[str, ...]
    among: Node
    condition: Node | None


@dataclass(frozen=True, slots=True)
class Comprehension:
    item: Node
    loops: tuple[Loop, ...]


@dataclass(frozen=True, slots=True)
class Function:
    """`v => max(v) - min(v)`."""

    parameter: str
    body: Node


Node = (
    Number | Text | Name | Unary | Binary | Compare | Call | Attribute | Index | Vector | FiniteSet
    | SetBuilder | Options | Conditional | Comprehension | Function
)  # fmt: skip


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Name() | Number() | Text():
            return ()
        case Binary():
            return node.left, node.right
        case Unary(_, inner) | Attribute(inner, _) | Function(_, inner):
            return (inner,)
        case Compare(_, items) | Vector(items) | FiniteSet(items):
            return items
        case Call(function, args, keywords):
            return function, *args, *(value for _, value in keywords)
        case Index(owner, indices):
            return owner, *indices
        case SetBuilder(_, among, condition):
            return (condition,) if among is None else (among, condition)
        case Options(labels, conditions):
            return labels + conditions
        case Conditional(then, condition, otherwise):
            return then, condition, otherwise
        case Comprehension(item, loops):
            return item, *(part for loop in loops for part in (loop.among, loop.condition) if part)


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(children(node))


def free_names(node: Node) -> frozenset[str]:
    """The names that a tree reads from outside itself, those of functions included."""
    match node:
        case Name(name):
            return frozenset([name])
        case Function(parameter, body):
            return free_names(body) - {parameter}
        case SetBuilder(name, among, condition):
            return free_names(condition) - {name} | (free_names(among) if among else {name})
        case Comprehension(item, loops):
            names = free_names(item)
            for loop in reversed(loops):
                inside = names | free_names(loop.condition) if loop.condition else names
                names = inside - set(loop.names) | free_names(loop.among)
            return names
    return frozenset().union(*map(free_names, children(node)))


def replaced(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with each outermost part for which `change` gives something swapped for that."""

    def within(part: object) -> object:
        if isinstance(part, tuple):
            return tuple(map(within, part))
        return replaced(part, change) if isinstance(part, Node) else part

    if (new := change(node)) is not None:
        return new
    if not children(node):
        return node
    parts: dict[str, Any] = {field.name: within(getattr(node, field.name)) for field in fields(node)}
    return type(node)(**parts)
