"""Where a long formula may wrap on a page. Neither browsers nor Typst break a display by themselves."""

from studykit.render.math.tree import Atom, Fenced, Node, Row, Scripts, descendants, kind_of

_SHORT = 40
_PREFERRED = ("relation", "punctuation", "binary")


def length(row: Row) -> int:
    """A rough width in characters. Every number counts alike, so that all variants wrap alike."""
    total = 0
    for node in descendants(row):
        if isinstance(node, Atom):
            total += 4 if node.kind == "number" else len(node.text) + (node.kind in _PREFERRED)
        elif isinstance(node, Scripts):
            total -= 1
    return total


def segments(row: Row, longest: int = _SHORT, kinds: tuple[str, ...] = _PREFERRED) -> list[Row]:
    """The row in parts that end with a comma, or start with a relation or an operator."""
    if length(row) <= longest:
        return [row]
    if not kinds:
        opened = tuple(part for node in row for part in _opened(node))
        return [row] if len(opened) == len(row) else segments(opened, longest)
    after = kinds[0] == "punctuation"
    cuts = [n + after for n, node in enumerate(row) if kind_of(node) == kinds[0] and 0 < n < len(row) - 1]
    parts = (row[start:end] for start, end in zip([0, *cuts], [*cuts, len(row)], strict=True))
    return [segment for part in parts for segment in segments(part, longest, kinds[1:])]


def _opened(node: Node) -> Row:
    """The contents of a long pair of ordinary brackets, such as a list of data."""
    if isinstance(node, Fenced) and node.size == 1 and length(node.body) > _SHORT:
        return (Atom(node.left, "open"), *node.body, Atom(node.right, "close"))
    return (node,)
