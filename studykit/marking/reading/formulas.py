"""Formulas, with their cases and supports: `x/2 for 0 < x < 2, and 0 otherwise`."""

import re
from dataclasses import dataclass, field
from functools import partial, reduce

from studykit.errors import ExpressionError
from studykit.expr.tree import Binary, Call, Conditional, Name, Node, Number, replaced
from studykit.marking.reading.functions import ONE, ZERO, call, is_condition, variables
from studykit.marking.reading.labels import after_label
from studykit.marking.reading.laws import read_law
from studykit.marking.reading.numbers import quantity
from studykit.marking.reading.reader import Reader
from studykit.marking.reading.text import bracketed, outermost, quoted

_IF = r"if and only if|iff?|(?:valid |defined |exists )?for|when(?:ever)?|where|on|with"
_IF += "|provided(?: that)?|given(?: that)?|assuming|as long as"
_OTHERWISE = r"otherwise|elsewhere|else|o[./]?w\b\.?|if not"
_JOINTS = rf"[,;] ?|(?<![^ ,;])(?:(?P<otherwise>{_OTHERWISE})|(?P<condition>{_IF})|and|then)(?![^ ,;.])"
_RELATION = r"[<>]|!=|\bin\b"
_NAME = r"[^\W\d]\w*"
_RUN = re.compile(
    rf"({_NAME}) ?(?:=|in) ?\{{?([\w+-]+),(?:[^,;<>]+,){{0,4}} ?\.\.\.?"
    r"(?:,? ?([\w+-]+)(?![^,;} ]| ?[<>]| otherwise| else))?\}?"
)
_MEMBERS = re.compile(rf"({_NAME}) ?(?:=|in) ?\{{?(\d+)(?:(?:,| or) ?(\d+))+\}}?(?=$|;|, \w+ ?[<>])")
_CONSTANT = re.compile(
    r"(?:an? |some |other )?\b(?:const\w*|terms?|stuff|things?|something|factors?)"
    r" (?:(?:that|which) )?(?:do(?:es)? ?n[o']t|not|without|with no|free|indep|const)[^-+*/()]*"
    r"|(?:an? |some )?(?<![A-Za-z])(?:const(?:ants?|\.)?|cst|cte)(?![A-Za-z])(?: terms?| factor)?(?: in \w+)?"
    r"|(?<=\+) ?\.\.\.$",
    re.IGNORECASE,
)
_SEVERAL = "That is several values where one is wanted. Give each case as in `x if x > 0, else 0`."


@dataclass
class _Case:
    value: str = ""
    conditions: list[str] = field(default_factory=list)


def read_formula(text: str, reader: Reader) -> Node:
    cases, closed = _cases(text, reader)
    values = [after_label(case.value, reader, _value) for case in cases]
    if len(cases) == 1:
        if not all(re.search(f"{_RELATION}|=", part) for part in cases[0].conditions):
            raise ExpressionError("Write that condition as an inequality.")
        tests = [test for part in cases[0].conditions if (test := reader.tried(_condition, part))]
        if tests := [test for test in tests if variables(test) <= reader.symbols]:
            reader.asides.support = reduce(partial(Binary, "and"), tests)
        return replaced(values[0], lambda part: _without_support(part, reader))
    reader.asides.working.clear()  # It is about one case alone.
    supported = closed and values[1:] == [Number(0, "0")]
    if supported and reader.symbols and not all(reader.tried(_condition, c) for c in cases[0].conditions):
        return values[0]  # The support is in terms that the question does not use.
    otherwise = values.pop() if closed else ZERO
    tests = [
        reduce(partial(Binary, "and"), (_condition(c, reader) for c in case.conditions))
        for case in cases[: len(values)]
    ]
    tree = _first_that_holds(list(zip(values, tests, strict=True)), otherwise)
    if not closed:  # With no `else`, the order says nothing, so cases that overlap must agree.
        reader.asides.working.append(_first_that_holds(list(zip(values, tests, strict=True))[::-1], ZERO))
    return values[0] if supported and _is_only_a_remark(tests[0], reader) else tree


def _first_that_holds(cases: list[tuple[Node, Node]], otherwise: Node) -> Node:
    return reduce(lambda rest, case: Conditional(case[0], case[1], rest), reversed(cases), otherwise)


def _without_support(node: Node, reader: Reader) -> Node | None:
    """For `replaced`: an indicator among the factors of the whole formula is a support too."""
    if is_condition(node):
        return ONE if _is_only_a_remark(node, reader) else node
    return None if isinstance(node, Binary) and node.op in ("*", "/") else node


def _is_only_a_remark(support: Node, reader: Reader) -> bool:
    """The key knows nothing of a symbol that it lacks, and may give no domain to one that it has."""
    used = variables(support)
    if not used <= reader.symbols:
        return bool(reader.symbols)
    return not used.isdisjoint(reader.unbounded) and bool(reader.forks.stretch())


def _value(text: str, reader: Reader) -> Node:
    if bracketed(text) and len(_cases(text[1:-1].strip(), reader)[0]) > 1:
        return read_formula(text[1:-1].strip(), reader)
    if text.lower() == "zero":
        return Number(0, "0")
    # `Exp(λ)` is likelier a law, and `Exp(μt + σ²t²/2)` and `B(a, b)` functions.
    either = re.match(r"(?:Exp|B) ?\(", text)
    named = either and bool(re.fullmatch(r"Exp[^-+]*", text)) != bool(reader.forks.stretch())
    named = named or not reader.tried(quantity, text)
    # Most lone letters that name a law also name a statistic or a function, as in `t = r/s` and `f(x, y)`.
    if (
        named
        and reader.symbols
        and re.match(r"[A-Za-z]{3}|(?:[NUB]|\w\w)\(", text)
        and reader.tried(read_law, text)
    ):
        return call("density", read_law(text, reader))
    return quantity(text, reader)


def as_law(tree: Node) -> Call | None:
    """The law that a formula names: `Beta(2, 3)` is a value of the beta function too."""
    match tree:
        case Call(Name("density"), (Call() as law,)):
            return law
        case Call(Name("beta"), args):
            return call("Beta", *args)
    return None


def _condition(text: str, reader: Reader) -> Node:
    if not is_condition(node := reader.arithmetic(text)):
        raise ExpressionError(_SEVERAL)
    return node


def _cases(text: str, reader: Reader) -> tuple[list[_Case], bool]:
    """Each value with its conditions, and whether the last has none since it holds otherwise."""
    text = _with_plain_conditions(text, reader)
    joints = outermost(text, _JOINTS)
    cases, start, announced, otherwise, first = [_Case()], 0, False, False, None
    for joint in (*joints, None):
        piece = text[start : joint.start() if joint else None].strip()
        if piece:
            equation = cases[-1].value and re.match(rf"({_NAME}) ?=", piece)
            named = bool(
                equation
                and (equation[1] in reader.names or not reader.tried(quantity, piece[equation.end() :]))
            )
            is_test = announced or named or (bool(joints) and bool(outermost(piece, _RELATION)))
            first = is_test if first is None else first
            if cases[-1].value and (first or not is_test):
                cases.append(_Case())
            if is_test:
                cases[-1].conditions.append(piece)
            else:
                cases[-1].value = piece
            announced = False
        if joint:
            start, announced = joint.end(), announced or bool(joint["condition"])
            otherwise |= bool(joint["otherwise"])
    closed = len(cases) > 1 and not cases[-1].conditions
    if (
        not all(case.conditions for case in cases[:-1])
        or (closed and not otherwise)
        or (otherwise and not cases[1:])
    ):
        decimal = all(re.fullmatch(r"\d,\d", text[each.start() - 1 : each.start() + 2]) for each in joints)
        raise ExpressionError("In a formula, write a decimal with a point: 1.5." if decimal else _SEVERAL)
    return cases, closed


def _as_inequality(reader: Reader, run: re.Match[str]) -> str:
    listed = [int(number) for number in re.findall(r"(?<![\w+-])\d+(?=,)", run[0])]
    if listed[1:] and listed[1] - listed[0] != 1:
        raise ExpressionError("A list of values can only stand for consecutive integers.")
    if run[1] in reader.continuous:
        raise ExpressionError(f"{quoted(run[1])} is not confined to whole numbers here. Use an inequality.")
    if run[1] in reader.symbols and run[3] and not reader.tried(quantity, run[3], known=True):
        raise ExpressionError(f"{quoted(run[3])} is not a symbol of this question.")
    return f"{run[2]} <= {run[1]}" + (f" <= {run[3]}" if run[3] else "")


def _with_plain_conditions(text: str, reader: Reader) -> str:
    """Lists of values as inequalities, and a comma before each condition."""
    text = _RUN.sub(partial(_as_inequality, reader), _CONSTANT.sub("const", text))
    if variable := next((name for name in "xyzut" if name in reader.symbols), ""):
        text = re.sub(
            r"(?: on |(?<=\w) (?=\[))(?=[(\[][^,()]+,[^,()]+[)\]](?:$|[,; ]))", f", {variable} in ", text
        )
    text = re.sub(
        r"[,;]? (?:and )?(?:inf|infinite|undefined) (?:otherwise|elsewhere)$| approximately$", "", text
    )
    text = _MEMBERS.sub(partial(_as_inequality, reader), text)
    text = re.sub(rf"(?<=[,;re] )({_NAME}), ?(?!\1\b)({_NAME})( ?[<>]=? ?0)\b", r"\1\3, \2\3", text)
    text = re.sub(rf"[,;]? (?:for )?(?:all )?{_NAME}(?: in R\b\S*| real)", "", text)
    if not outermost(text, _JOINTS) and (
        bare := outermost(text, rf"(?<=[\w)}}]) (?=(?:0 ?<=? ?)?{_NAME} ?[<>]=? ?\w+$)")
    ):
        tight = not re.search(" [<>]", text) or text[bare[0].end()] == "0"
        text = f"{text[: bare[0].start()]},{text[bare[0].start() :]}" if tight else text
    return text
