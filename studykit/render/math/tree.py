"""The shape of a formula, free of TeX's many spellings."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

Kind = Literal[
    "letter", "symbol", "number", "text", "function", "large", "binary", "sign", "relation",
    "open", "close", "bar", "punctuation", "space",
]  # fmt: skip


class Atom(NamedTuple):
    """A `letter` is set in italics, and a `sign` is a binary operator with nothing on its left.

    The text of a `space` is made of Unicode spaces. `limits` marks an operator whose scripts go
    above and below it in a display, and `size` enlarges a bracket.
    """

    text: str
    kind: Kind
    limits: bool = False
    size: float = 1


class Fraction(NamedTuple):
    top: "Row"
    bottom: "Row"
    ruled: bool = True
    size: Literal["auto", "small", "large"] = "auto"


class Root(NamedTuple):
    body: "Row"
    degree: "Row" = ()


class Scripts(NamedTuple):
    """With `stacked`, the scripts go above and below the base even in running text."""

    base: "Node"
    sub: "Row" = ()
    sup: "Row" = ()
    stacked: bool = False


class Marked(NamedTuple):
    """`mark` is a key of `symbols.ACCENTS`, or overbrace, underbrace, boxed, cancel or phantom."""

    body: "Row"
    mark: str


class Fenced(NamedTuple):
    """Either bracket may be "". A `size` of 0 grows with the body."""

    left: str
    body: "Row"
    right: str
    size: float = 0


class Grid(NamedTuple):
    """Rows are equally long. Rule n lies before row or column n, counting from zero."""

    rows: tuple[tuple["Row", ...], ...]
    kind: Literal["matrix", "cases", "aligned", "stack"]
    aligns: str
    row_rules: frozenset[int] = frozenset()
    column_rules: frozenset[int] = frozenset()


class Group(NamedTuple):
    body: "Row"


Node: TypeAlias = Atom | Fraction | Root | Scripts | Marked | Fenced | Grid | Group
Row: TypeAlias = tuple[Node, ...]


def nucleus(node: Node) -> Node:
    """What is left of a node without its scripts."""
    while isinstance(node, Scripts):
        node = node.base
    return node


def kind_of(node: Node) -> str:
    """The kind of atom that the node is spaced as, or "compound"."""
    core = nucleus(node)
    return core.kind if isinstance(core, Atom) else "compound"


def descendants(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        match node:
            case Atom():
                pass
            case Fraction():
                yield from descendants(node.top + node.bottom)
            case Scripts():
                yield from descendants((node.base, *node.sub, *node.sup))
            case Grid():
                for cells in node.rows:
                    for cell in cells:
                        yield from descendants(cell)
            case _:
                yield from descendants(node.body)
