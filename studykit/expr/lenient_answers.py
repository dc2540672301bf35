"""Whole typed answers: a number, a formula, an interval, a list or a matrix."""

import re
from contextlib import suppress
from typing import NamedTuple

from studykit.errors import ExpressionError
from studykit.expr.lenient import Reader, is_condition
from studykit.expr.lenient_prose import apart_from_domain, without_prose, without_units
from studykit.expr.lenient_text import bracketed, split
from studykit.expr.lenient_tokens import CONSTANTS
from studykit.expr.tree import Binary, Call, Conditional, Name, Node, Number, Unary, Vector, children

PLUS_MINUS = r"±|\+ ?-(?!-)|-\+"
_LESS, _GREATER = r"<=?", r">=?"


def read_number(text: str, reader: Reader) -> Node:
    text = without_prose(text)
    if re.search(r"\+-", text) and text.startswith("+"):
        raise ExpressionError("With ± that is two values. Give one.")
    if re.fullmatch(r"-?[\d./]+%? \([\d./]+ ?%?\)", text):
        raise ExpressionError("That could be a product or two values. Give one, or use * to multiply.")
    if re.search("[<>]", text):
        raise ExpressionError("That is an inequality. Give the value itself.")
    return quantity(text, reader)


def restatements(text: str) -> list[str]:
    """The forms in `1/8 (0.125)` or `1/8 or 12.5%`, which may be one value given twice."""
    text = without_prose(text)
    found = re.fullmatch(r"([-\d./%]+) \(([-\d./ %]+)\)", text)
    return list(found.groups()) if found else split(text, r",? (?:or|i\.e\.,?) ")


def equated(text: str, reader: Reader) -> list[Node]:
    """The members of `t = 3/2 = 1.5` that are plain arithmetic and come before the last."""
    found = []
    for member in split(text, "[=≈]")[:-1]:
        if re.fullmatch(r"(?:[-+*/^\d.%!(){} ]|sqrt|exp|ln|log)+", member):
            with suppress(ExpressionError):
                found.append(quantity(member, reader))
    return found


def quantity(text: str, reader: Reader) -> Node:
    node = reader.arithmetic(without_units(text))
    if is_condition(node):
        raise ExpressionError("That is a comparison. Give the value itself.")
    return node


def read_formula(text: str, reader: Reader) -> Node:
    text, _ = apart_from_domain(text)
    first, keyword, cases = text.partition(" if ")
    node = reader.arithmetic(without_prose(first, reader.symbols) + keyword + cases)
    if is_condition(node):
        raise ExpressionError("That is an inequality. Give a formula.")
    return node


class Supported(NamedTuple):
    """A formula that is zero outside the support stated after it."""

    tree: Conditional
    explicit: bool
    """Whether it says `else 0`. A bare `, x > 0` may be only a remark."""


def read_supported(text: str, reader: Reader) -> Supported | None:
    """None unless the text states a support in the question's own symbols."""
    formula, rest = apart_from_domain(text)
    stated = re.fullmatch(
        r"[,;]? ?(?:for |where |when |if )?(.+?)([,;]? (?:and )?(?:else 0|0 (?:otherwise|elsewhere)))?\.?",
        rest,
    )
    try:
        condition = reader.arithmetic(stated[1]) if stated else None
    except ExpressionError:
        return None
    if stated and condition and is_condition(condition) and variables(condition) <= reader.symbols:
        return Supported(Conditional(read_formula(formula, reader), condition, Number(0)), bool(stated[2]))
    return None


def read_interval(text: str, reader: Reader) -> Vector:
    text = re.sub(
        r"\b(?:lower|upper)(?: (?:bound|limit|end))? ?[=:]? ?|\b[LU](?:CL|B)? ?[=:] ?", "", text, flags=re.I
    )
    text = re.sub(
        r"^(?:\d+(?:\.\d+)?% )?(?:CI|C\.I\.|(?:confidence|credible) interval)(?: for \w+)? ",
        "",
        text,
        flags=re.I,
    )
    text = re.sub(r"^(?!.*\bnot\b).*?\b(?:between|from) (?=[-\d.(])", "", without_prose(text), flags=re.I)
    inside = _unwrapped(re.sub(r"^\](.*)[\[\]]$|^\[(.*)\[$|^c\((.*)\)$|^<(.*)>$", r"(\1\2\3\4)", text))
    if shared := re.fullmatch(r"[(\[]?(-?[\d.]+)( ?(?:-|±|\+-|to|,) ?)([\d.]+)(?:[)\]] ?%| ?%[)\]]?)", text):
        inside = f"{shared[1]}%{shared[2]}{shared[3]}%"
    if len(halves := split(inside, PLUS_MINUS)) == 2:
        centre, margin = (quantity(half, reader) for half in halves)
        return Vector((Binary("-", centre, margin), Binary("+", centre, margin)))
    if re.search("[<>]", inside):
        return _inequality(inside, reader)
    for separator in (
        ";",
        r",? (?:to|and) |~",
        r"(?<!\.)\.\.\.?",
        ",",
        ", ",
        r"(?<=[\d%])(?: - |-)(?=-?[\d.])",
        r"(?<=\d) (?=-?[\d.])",
    ):
        if len(ends := split(inside, separator)) == 2:
            return Vector(tuple(quantity(end, reader) for end in ends))
        if "," in inside and separator == ", ":
            break
    raise ExpressionError("Give the interval's two ends, as (low, high) or as centre ± margin.")


def _inequality(text: str, reader: Reader) -> Vector:
    """`1.2 < mu < 3.4`, or the one-sided `mu > 1.2`."""
    parts = split(text, _LESS) if "<" in text else split(text, _GREATER)[::-1]
    if len(parts) == 3:
        return Vector((quantity(parts[0], reader), quantity(parts[2], reader)))
    if len(parts) == 2 and is_constant(parts[0], reader) != is_constant(parts[1], reader):
        if is_constant(parts[0], reader):
            return Vector((quantity(parts[0], reader), Name("inf")))
        return Vector((Unary("-", Name("inf")), quantity(parts[1], reader)))
    raise ExpressionError("Write the interval as low < parameter < high, or as (low, high).")


def is_constant(text: str, reader: Reader) -> bool:
    try:
        node = quantity(text, reader)
    except ExpressionError:
        return not re.search("[A-Za-z]", text)
    return not variables(node)


def variables(node: Node) -> frozenset[str]:
    """The symbols in a tree, apart from the constants and the functions that it calls."""
    match node:
        case Name(name):
            return frozenset() if name in CONSTANTS else frozenset([name])
        case Call(_, args, keywords):
            return frozenset().union(*map(variables, (*args, *(value for _, value in keywords))))
    return frozenset().union(*map(variables, children(node)))


def read_list(text: str, reader: Reader, length: int | None = None) -> Vector:
    """`length`, where known, tells decimal commas from those between the entries."""
    if len(split(text, "=")) > 2 and not any(
        len(split(item, "=")) != 2 for item in split(text, "[,;]| and ")
    ):
        items = split(text, "[,;]| and ")
    else:
        text = re.sub(r"^c(?=\()|(?<=[)\]])(?:'|\^\{?T\}?)$", "", _without_array(without_prose(text)))
        text = re.sub(r"^<(.*)>$", r"(\1)", text)
        shared = re.fullmatch(r"(.*[)\]]) ?/ ?([\d.]+)", text)
        if shared and bracketed(shared[1]):
            by = quantity(shared[2], reader)
            return Vector(tuple(Binary("/", item, by) for item in read_list(shared[1], reader, length).items))
        items = entries(_unwrapped(text), length)
    return Vector(tuple(quantity(without_prose(_unwrapped(item)), reader) for item in items))


def entries(text: str, length: int | None) -> list[str]:
    text = re.sub(r",? and |,? & ", ", ", text.rstrip(",; "))
    separators = (";",) if ";" in text else (",", ", ", " ") if "," in text else (" ", ",")
    if length and ", " not in text and ";" not in text and re.search(r"\d -?\d", text):
        separators = (" ", ",")
    readings = [split(text, separator) for separator in separators]
    return next((items for items in readings if len(items) == length), readings[0])


def read_matrix(text: str, reader: Reader, columns: int | None = None) -> Vector:
    """Rows in brackets or between semicolons, with any common factor before or divisor after them."""
    text = _without_array(without_prose(text))
    if scaled := re.fullmatch(r"([^\[\]]+?) ?\*? ?(\[.*\])|(\[.*\]) ?/ ?([^\[\]]+)", text):
        op, factor = ("*", scaled[1]) if scaled[1] else ("/", scaled[4])
        by = quantity("-1" if factor == "-" else factor, reader)
        rows = _rows(scaled[2] or scaled[3], reader, columns)
        return Vector(tuple(Vector(tuple(Binary(op, entry, by) for entry in row)) for row in rows))
    return Vector(tuple(Vector(row) for row in _rows(text, reader, columns)))


def _rows(text: str, reader: Reader, columns: int | None) -> list[tuple[Node, ...]]:
    inside = re.sub(r"\] ?\[", "], [", _unwrapped(text))
    rows = split(inside, "[,;]")
    if not all(map(bracketed, rows)) or (len(rows) == 1 and not re.search("[, ]", inside)):
        rows = [row for row in split(inside, ";") if row]
    cells = [entries(_unwrapped(row), columns) for row in rows]
    return [tuple(quantity(cell, reader) for cell in row) for row in cells]


def _without_array(text: str) -> str:
    return re.sub(r"^(?:np\.|numpy\.)?(?:array|matrix)\((\[.*\])\)$", r"\1", text, flags=re.IGNORECASE)


def _unwrapped(text: str) -> str:
    """Without its outer brackets, or the units after them."""
    bare = without_units(re.sub(r"\](?= ?[^\W\d_][^\d\])]*$)", ")", text)) if text[:1] in "([" else text
    return bare[1:-1].strip() if bracketed(bare) else text
