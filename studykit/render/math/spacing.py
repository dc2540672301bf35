"""How many blank cells go between the parts of a formula in a terminal."""

from collections.abc import Iterator

from studykit.render.math.symbols import QUAD
from studykit.render.math.tree import Atom, Fenced, Group, Marked, Node, Row, Scripts, kind_of, nucleus


def spaced(row: Row, tight: bool = False) -> Iterator[tuple[int, Node]]:
    """Each visible node with the gap before it. Scripts are `tight`: only their words are spaced."""
    before: Node | None = None
    asked = 0
    for node in _ungrouped(row):
        trailing = 0
        if isinstance(node, Atom) and node.kind in ("space", "text"):
            if not node.text.strip():
                asked = max(asked, 1) + 2 * node.text.count(QUAD)
                continue
            asked, trailing = max(asked, node.text[0] == " "), node.text[-1] == " "
            node = Atom(node.text.strip(), "text")
        if before is None:
            yield asked if asked > 1 else 0, node
        else:
            yield max(asked, _gap(before, node, tight)), node
        before, asked = node, trailing


def _ungrouped(row: Row) -> Iterator[Node]:
    for node in row:
        if isinstance(node, Group):
            yield from _ungrouped(node.body)
        else:
            yield node


def _gap(left: Node, right: Node, tight: bool) -> int:
    first, second = kind_of(left), kind_of(right)
    if second in ("punctuation", "close") or first in ("open", "sign"):
        return 0
    if not tight:
        if first == second == "relation":
            return int(isinstance(left, Scripts) or isinstance(right, Scripts) or _text(left) in ":∣⟹⇒∴")
        if _text(right) == ":" or (second == "sign" and first in ("number", "letter")):
            return 0
        if first in ("relation", "binary", "punctuation") or second in ("relation", "binary"):
            return 1
    elif {first, second} & {"relation", "binary", "punctuation"}:
        return int((_is_word(left) and first == "binary") or (_is_word(right) and second == "binary"))
    if _text(right) in ("/", "!", ".", "%", "?") or _text(left) == "/":
        return 0
    if first == "large" or "⋯" in (_text(left), _text(right)):
        return 1
    if first == "function" or _is_word(left):
        core = nucleus(left)
        has_limits = isinstance(left, Scripts) and isinstance(core, Atom) and core.limits
        return int(has_limits or not (isinstance(nucleus(right), Fenced) or second == "open"))
    return int(second in ("function", "large") or _is_word(right))


def _text(node: Node) -> str:
    core = nucleus(node)
    return core.text if isinstance(core, Atom) else "compound"


def _is_word(node: Node) -> bool:
    core = nucleus(node)
    if isinstance(core, Marked) and len(core.body) == 1:
        return _is_word(core.body[0])
    return (
        isinstance(core, Atom) and len(core.text) > 1 and core.text[0].isalpha() and core.text[-1].isalpha()
    )
