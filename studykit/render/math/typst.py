"""A formula as Typst math. Every symbol is escaped or quoted, so no formula can run Typst code."""

from studykit.render.math.symbols import ACCENTS, QUAD, THIN, WORD
from studykit.render.math.tree import Atom, Fenced, Fraction, Grid, Group, Marked, Node, Root, Row, Scripts
from studykit.render.typesetter import string

_SPACES = {THIN: "thin", WORD: "thick", QUAD: "quad"}
_CLASSES = {
    "binary": "binary",
    "relation": "relation",
    "open": "opening",
    "close": "closing",
    "bar": "normal",
}
_ALREADY_CLASSED = frozenset("+−±×⋅=<>≤≥≠≈∼∈→⇒∩∪()[]{}")
_NOTHING = '""'


def to_typst_math(row: Row) -> str:
    """What goes between the dollar signs."""
    if len(row) == 1 and isinstance(row[0], Grid) and row[0].kind == "aligned":
        return " \\ ".join(" & ".join(map(_row, cells)) for cells in row[0].rows)
    return _row(row)


def _row(row: Row) -> str:
    text = ""
    for part in map(_node, row):
        # Typst prints a space that stands next to a string.
        text += part if not text or text[-1] == '"' or part[0] == '"' else f" {part}"
    return text or _NOTHING


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _atom(node)
        case Fraction(top, bottom, ruled, size):
            parts = _row(top), _row(bottom)
            fraction = "frac({}, {})".format(*parts) if ruled else "vec(delim: #none, {}, {})".format(*parts)
            return {"auto": fraction, "small": f"inline({fraction})", "large": f"display({fraction})"}[size]
        case Root(body, degree):
            return f"root({_row(degree)}, {_row(body)})" if degree else f"sqrt({_row(body)})"
        case Scripts():
            return _scripts(node)
        case Marked():
            return _marked(node)
        case Fenced(left, body, right, size):
            inner = " ".join(
                filter(None, (_bracket(left, "opening"), _row(body), _bracket(right, "closing")))
            )
            return inner if size == 1 else f"lr({inner}{f', size: #{size}em' if size else ''})"
        case Grid():
            return _grid(node)
        case Group(body):
            return _row(body)


def _symbol(text: str) -> str:
    if len(text) != 1 or text.isspace():
        return string(text)
    return text if text.isalpha() else f"\\{text}"


def _bracket(text: str, side: str) -> str:
    if not text:
        return ""
    return _symbol(text) if text in "()[]{}" else f'class("{side}", {_symbol(text)})'


def _atom(atom: Atom) -> str:
    text, kind = atom.text, atom.kind
    if kind == "number":
        return (
            text if text.isascii() and text[0] != "." and text.replace(".", "", 1).isdigit() else string(text)
        )
    if kind == "text":
        return string(text)
    if kind == "space":
        return " ".join(_SPACES.get(space, "thick") for space in text)
    if kind == "function":
        return f"op({string(text)}{', limits: #true' * atom.limits})"
    symbol = _symbol(text)
    if atom.size != 1:
        symbol = _symbol(text.replace("∣", "|"))
        symbol = f"stretch({symbol}, size: #{atom.size}em)" if atom.size else f"mid({symbol})"
    if kind in _CLASSES and text not in _ALREADY_CLASSED:
        return f'class("{_CLASSES[kind]}", {symbol})'
    if kind == "symbol" and text.isascii():
        return f"upright({symbol})" if text.isalpha() else f'class("normal", {symbol})'
    return symbol


def _scripts(node: Scripts) -> str:
    core = node.base
    if isinstance(core, Marked) and core.mark.endswith("brace") and not (node.sub and node.sup):
        return f"{core.mark}({_row(core.body)}, {_row(node.sub + node.sup)})"
    base = _node(core)
    if isinstance(core, Atom) and core.kind == "relation":
        base = (
            f"stretch({base}, size: #(100% + 0.6em))"
            if core.limits
            else base
            if node.stacked
            else f"scripts({base})"
        )
    if node.stacked:
        base = f"limits({base})"
    scripts = "".join(f", {place}: {_row(row)}" for place, row in (("b", node.sub), ("t", node.sup)) if row)
    return f"attach({base}{scripts})"


def _marked(node: Marked) -> str:
    body = _row(node.body)
    if node.mark == "boxed":
        return f"#framed($display({body})$)"
    if node.mark == "phantom":
        return f"#hide(${body}$)"
    if node.mark in ACCENTS and not node.mark.endswith("line"):
        return f'accent({body}, "\\u{{{ord(ACCENTS[node.mark]):x}}}")'
    return f"{node.mark}({body})"


def _grid(grid: Grid) -> str:
    options = ["delim: #none"]
    if grid.kind == "aligned":
        rows = [" & ".join(f"display({_row(cell)})" for cell in cells) for cells in grid.rows]
    else:
        rows = [", ".join(map(_row, cells)) for cells in grid.rows]
        if side := {"l": "left", "r": "right"}.get("".join(set(grid.aligns))):
            options.append(f"align: #{side}")
    if grid.kind != "stack":
        options.append("row-gap: #0.45em, column-gap: #1em")
    # Typst draws a matrix's outer rules against its entries, so only the inner ones are kept.
    inner = grid.row_rules - {0, len(grid.rows)}, grid.column_rules - {0, len(grid.aligns)}
    if any(inner):
        across, down = ("".join(f"{n}," for n in sorted(rules)) for rules in inner)
        options.append(f"augment: #(hline: ({across}), vline: ({down}), stroke: 0.5pt)")
    return f"mat({', '.join(options)}, {' ; '.join(rows)})"
