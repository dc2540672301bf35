"""Finishing a row of nodes: whole numbers, paired brackets, and signs told from operators."""

import re

from studykit.errors import LimitError
from studykit.render.math.tree import Atom, Fenced, Node, Row, Scripts, kind_of, nucleus

MAX_DEPTH = 40
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"

_EXPECTS_OPERAND = {"binary", "sign", "relation", "open", "punctuation", "large", "function"}
_LIGATURES = {("⊥", "⊥"): Atom("⫫", "relation"), (":", "="): Atom(":=", "relation")}


def finish(nodes: list[Node]) -> Row:
    levels: list[list[Node]] = [[]]
    for node in _merge(nodes):
        kind = kind_of(node)
        if kind == "open" and isinstance(node, Atom):
            levels.append([node])
            if len(levels) > MAX_DEPTH:
                raise LimitError(TOO_DEEP)
        elif kind == "close" and len(levels) > 1:
            opener, *body = levels.pop()
            levels[-1].append(_enclose(opener, _signs(_bars(body)), node))
        else:
            levels[-1].append(node)
    return _signs(_bars([node for level in levels for node in level]))


def with_nucleus(node: Node, core: Node) -> Node:
    return node._replace(base=with_nucleus(node.base, core)) if isinstance(node, Scripts) else core


def _merge(nodes: list[Node]) -> list[Node]:
    merged: list[Node] = []
    for node in nodes:
        last, core = merged[-1] if merged else None, nucleus(node)
        if isinstance(last, Atom) and isinstance(core, Atom):
            joined = _LIGATURES.get((last.text, core.text))
            if core.kind == "number" and last.kind == "number":
                joined = Atom(last.text + core.text, "number")
            elif core.kind == "number" and last.kind == "symbol" and last.text in (".", ","):
                merged.pop()
                before = merged[-1] if merged else None
                whole = before.text if isinstance(before, Atom) and before.kind == "number" else ""
                merged[len(merged) - bool(whole) :] = [last]
                joined = Atom(whole + last.text + core.text, "number")
            elif core.text == "." and re.fullmatch(r"\.\.?", last.text):
                joined = Atom("…" if last.text == ".." else "..", "symbol")
            if joined:
                merged[-1] = with_nucleus(node, joined)
                continue
        merged.append(node)
    return merged


def _enclose(opener: Node, body: Row, closer: Node) -> Node:
    right = nucleus(closer)
    assert isinstance(opener, Atom) and isinstance(right, Atom)
    return with_nucleus(closer, Fenced(opener.text, body, right.text, opener.size))


def _bars(nodes: list[Node]) -> list[Node]:
    """Pair the bars of |x|. One that is left over, as in P(A|B), reads "given"."""
    nodes = _misspelt_bars(nodes)
    remaining = sum(kind_of(node) == "bar" for node in nodes)
    done: list[Node] = []
    opened: list[tuple[int, str]] = []
    for node in nodes:
        core = nucleus(node)
        if not isinstance(core, Atom) or core.kind != "bar":
            done.append(node)
            continue
        remaining -= 1
        leading = not done or kind_of(done[-1]) in _EXPECTS_OPERAND or kind_of(done[-1]) == "bar"
        may_open = node is core and remaining > len(opened) and len(opened) < 3
        if opened and opened[-1][1] == core.text and not (leading and may_open):
            start = opened.pop()[0]
            done[start:] = [_enclose(done[start], _signs(done[start + 1 :]), node)]
        elif may_open and (leading or (remaining - len(opened)) % 2):
            opened.append((len(done), core.text))
            done.append(node)
        else:
            given = node is core and not leading
            done.append(Atom(core.text.replace("|", "∣"), "relation", size=core.size) if given else node)
    return done


def _misspelt_bars(nodes: list[Node]) -> list[Node]:
    r"""Read `\mid T \mid` as |T|: a relation cannot stand where an operand is expected."""
    nodes, waiting = nodes.copy(), None
    for position, node in enumerate(nodes):
        if nucleus(node) != Atom("∣", "relation"):
            continue
        if waiting is not None:
            nodes[waiting], nodes[position] = Atom("|", "bar"), with_nucleus(node, Atom("|", "bar"))
            waiting = None
        elif not position or kind_of(nodes[position - 1]) in _EXPECTS_OPERAND:
            waiting = position
    return nodes


def _signs(nodes: list[Node]) -> Row:
    done: list[Node] = []
    before = "open"
    for position, node in enumerate(nodes, 1):
        lacks_operand = before in _EXPECTS_OPERAND or position == len(nodes)
        if isinstance(node, Atom) and node.kind == "binary" and lacks_operand:
            node = node._replace(kind="sign")
        done.append(node)
        if kind_of(node) != "space":
            before = kind_of(node)
    return tuple(done)
