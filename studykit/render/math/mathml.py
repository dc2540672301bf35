"""A formula as MathML Core, the part of MathML that every browser draws."""

from html import escape

from studykit.render.math.segments import segments
from studykit.render.math.symbols import QUAD, THIN, WORD
from studykit.render.math.tree import (
    Atom,
    Fenced,
    Fraction,
    Grid,
    Group,
    Marked,
    Node,
    Root,
    Row,
    Scripts,
    kind_of,
    nucleus,
)  # fmt: skip

_EMS = {THIN: 0.17, WORD: 0.3, QUAD: 1.0}
_ACCENTS = {
    "hat": "ˆ", "widehat": "ˆ", "tilde": "˜", "widetilde": "˜", "dot": "˙", "ddot": "¨",
    "dddot": "⃛", "vec": "→", "overrightarrow": "→", "overleftarrow": "←", "check": "ˇ", "breve": "˘",
    "acute": "´", "grave": "`", "mathring": "˚", "overbrace": "⏞",
}  # fmt: skip
# MathML Core has no menclose. A bar is a border too: a macron can be thinner than a pixel, and vanish.
_DECORATIONS = {
    "bar": "border-top:.05em solid;padding-top:.1em;margin:0 .05em",
    "overline": "border-top:.05em solid;padding-top:.12em",
    "underline": "border-bottom:.05em solid;padding-bottom:.12em",
    "boxed": "border:.05em solid;padding:.25em",
    "cancel": "background:linear-gradient(to top left,#0000 44%,currentColor 50%,#0000 56%)",
    "phantom": "visibility:hidden",
}
_ALIGNS = {"l": "left", "c": "center", "r": "right"}
_THIN = '<mspace width=".17em"></mspace>'


def to_mathml(row: Row, display: bool) -> str:
    """One `math` element, or several between which a long formula can wrap."""
    style = ' displaystyle="true"' if display else ""
    # The empty operand keeps a part's leading operator spaced as an infix.
    return "<wbr>".join(
        f"<math{style}>{'<mi></mi>' * bool(number)}{_nodes(part)}</math>"
        for number, part in enumerate(segments(row))
    )


def _nodes(row: Row) -> str:
    parts = []
    for position, node in enumerate(row):
        part = _node(node)
        if kind_of(node) == "function":
            if position and kind_of(row[position - 1]) in ("letter", "symbol", "number", "compound"):
                part = _THIN + part
            after = nucleus(row[position + 1]) if position + 1 < len(row) else None
            if (
                after
                and not isinstance(after, Fenced)
                and kind_of(after) not in ("open", "relation", "binary")
            ):
                part += _THIN
        parts.append(part)
    return "".join(parts)


def _row(row: Row) -> str:
    return _node(row[0]) if len(row) == 1 else f"<mrow>{_nodes(row)}</mrow>"


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _atom(node)
        case Fraction(top, bottom, ruled, size):
            style = {"auto": "", "small": ' displaystyle="false"', "large": ' displaystyle="true"'}[size]
            thickness = "" if ruled else ' linethickness="0"'
            return f"<mfrac{style}{thickness}>{_row(top)}{_row(bottom)}</mfrac>"
        case Root(body, degree):
            return f"<mroot>{_row(body)}{_row(degree)}</mroot>" if degree else f"<msqrt>{_row(body)}</msqrt>"
        case Scripts():
            return _scripts(node)
        case Marked(body, "underbrace"):
            return f"<munder>{_row(body)}<mo>⏟</mo></munder>"
        case Marked(body, mark) if mark in _DECORATIONS:
            return f'<mrow style="{_DECORATIONS[mark]}">{_nodes(body)}</mrow>'
        case Marked(body, mark):
            stretchy = "true" if mark.startswith(("wide", "over")) else "false"
            return f'<mover accent="true">{_row(body)}<mo stretchy="{stretchy}">{_ACCENTS[mark]}</mo></mover>'
        case Fenced(left, body, right, size):
            # Chromium pads a stretchy bracket even when it does not grow.
            size = size or all(
                isinstance(nucleus(inner), Atom) and kind_of(inner) != "large" for inner in body
            )
            return f"<mrow>{_bracket(left, size)}{_nodes(body)}{_bracket(right, size)}</mrow>"
        case Grid():
            return _grid(node)
        case Group(body):
            return _row(body)


def _atom(atom: Atom) -> str:
    text = escape(atom.text)
    match atom.kind:
        case "letter":
            return f"<mi>{text}</mi>"
        case "number":
            return f"<mn>{text}</mn>"
        case "text":
            return f"<mtext>{text.replace(' ', WORD)}</mtext>"
        case "space":
            return f'<mspace width="{sum(_EMS.get(space, 0) for space in atom.text)}em"></mspace>'
        case "function" if atom.limits:
            return f'<mo movablelimits="true" lspace="0" rspace="0">{text}</mo>'
        case "symbol" | "function":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "open" | "close" | "bar":
            return _bracket(atom.text, atom.size)
        case "sign":
            return f'<mo lspace="0" rspace="0">{text}</mo>'
        case "relation" if text == "⫫":
            # Common math fonts lack the sign for independence.
            return '<mrow><mo rspace="0">⊥</mo><mo lspace="0" style="margin-left:-.55em">⊥</mo></mrow>'
        case "relation" if not atom.limits:
            shown, stretchy = (text, "false") if atom.size == 1 else (text.replace("∣", "|"), "true")
            return f'<mo stretchy="{stretchy}" lspace=".28em" rspace=".28em">{shown}</mo>'
        case _:
            return f"<mo>{text}</mo>"


def _bracket(text: str, size: float) -> str:
    if size == 1:
        growth = 'stretchy="false"'
    else:
        growth = 'stretchy="true" symmetric="true"' + (
            f' minsize="{size}em" maxsize="{size}em"' if size else ""
        )
    return f'<mo {growth} lspace="0" rspace="0">{escape(text)}</mo>' if text else ""


def _scripts(node: Scripts) -> str:
    if len(node.sup) == 1 and isinstance(prime := node.sup[0], Atom) and prime.text in "′″‴":
        # A prime's glyph is raised already.
        base = _scripts(node._replace(sup=())) if node.sub else _node(node.base)
        return f"<mrow>{base}{_atom(prime)}</mrow>"
    movable = isinstance(node.base, Atom) and node.base.limits
    low, high = ("under", "over") if node.stacked or movable else ("sub", "sup")
    tag = "m" + low * bool(node.sub) + high * bool(node.sup)
    base = _node(node.base)
    if node.stacked and kind_of(node) in ("large", "function"):
        base = base.replace(' movablelimits="true"', "").replace("<mo", '<mo movablelimits="false"', 1)
    return f"<{tag}>{base}{''.join(_row(row) for row in (node.sub, node.sup) if row)}</{tag}>"


def _grid(grid: Grid) -> str:
    rows = (
        "".join(
            f'<mtd style="{_cell_style(grid, r, c)}">{_nodes(cell)}</mtd>' for c, cell in enumerate(cells)
        )
        for r, cells in enumerate(grid.rows)
    )
    style = ' displaystyle="true"' if grid.kind == "aligned" else ""
    return f"<mtable{style}>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"


def _cell_style(grid: Grid, row: int, column: int) -> str:
    align = _ALIGNS[grid.aligns[column]]
    padding = {
        "aligned": ".25em 0" if column % 2 or not column else ".25em 0 .25em 2em",
        "cases": ".2em .8em .2em .15em",
        "matrix": ".2em .4em",
        "stack": "0",
    }[grid.kind]
    ruled = {
        "top": row in grid.row_rules,
        "bottom": row + 1 == len(grid.rows) in grid.row_rules,
        "left": column in grid.column_rules,
        "right": column + 1 == len(grid.aligns) in grid.column_rules,
    }
    borders = "".join(f";border-{side}:.05em solid" for side, drawn in ruled.items() if drawn)
    # Chromium aligns math in a cell only by the prefixed value.
    return f"text-align:{align};text-align:-webkit-{align};padding:{padding}{borders}"
