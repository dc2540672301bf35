"""The reader of arithmetic as students type it. What has two fair readings is refused, with the reason."""

from dataclasses import dataclass
from fractions import Fraction

from studykit.errors import ExpressionError, LimitError
from studykit.expr.lenient_tokens import TWO_ARGUMENTS, Token, quoted, squared_symbol, tokenize
from studykit.expr.tree import Binary, Call, Compare, Conditional, Name, Node, Number, Unary, children

MAX_NESTING = 40
_MAX_HEIGHT = 200
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "==", "!=": "!="}
_E = Name("e")


@dataclass(frozen=True, slots=True)
class Reader:
    symbols: frozenset[str] = frozenset()
    """The names that the question uses, which decide how letters written together are split."""
    decimal_comma: bool = False
    """Whether 1,234 is known to be a decimal."""

    def arithmetic(self, text: str) -> Node:
        """Read text that has been through `lenient_text.normalize`."""
        if not text:
            raise ExpressionError("A value is missing.")
        parser = _Parser(tokenize(text, self.symbols, self.decimal_comma), self.symbols)
        node = parser.conditional()
        parser.expect("")
        level = [node]
        for _ in range(_MAX_HEIGHT):
            if not (level := [child for parent in level for child in children(parent)]):
                return node
        raise LimitError(f"That has more than the limit of {_MAX_HEIGHT} operations in a row.")


def call(name: str, *args: Node) -> Call:
    return Call(Name(name), args)


class _Parser:
    def __init__(self, tokens: list[Token], symbols: frozenset[str]) -> None:
        self.tokens, self.symbols, self.position = tokens, symbols, 0
        self.open: list[str] = []
        self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *signs: str) -> str | None:
        token = self.tokens[self.position]
        if token.kind == "sign" and token.text in signs:
            self.position += 1
            return token.text
        return None

    def expect(self, sign: str) -> None:
        if self.next.text == sign:
            self.position += bool(sign)
        elif self.next.kind == "end":
            raise ExpressionError(f"A closing {quoted(sign)} is missing.")
        elif self.next.text in (",", ";", "or", "and"):
            raise ExpressionError("That is several values where one is wanted.")
        else:
            raise ExpressionError(f"{quoted(self.next.text)} is out of place.")

    def conditional(self) -> Node:
        cases = []
        node = self.condition()
        while self.take("if"):
            cases.append((node, self.condition()))
            self.expect("else")
            node = self.condition()
        for then, condition in reversed(cases):
            node = Conditional(then, condition, node)
        return node

    def condition(self, joiner: str = "or") -> Node:
        operand = self.comparison if joiner == "and" else lambda: self.condition("and")
        node = operand()
        while is_condition(node) and self.take(joiner):
            node = Binary(joiner, node, operand())
        return node

    def comparison(self) -> Node:
        ops, operands = [], [self.sum()]
        while op := self.take(*_COMPARISONS):
            ops.append(_COMPARISONS[op])
            operands.append(self.sum())
        if ops:
            return Compare(tuple(ops), tuple(operands))
        if self.take("choose"):
            return call("binomial", operands[0], self.sum())
        if self.next.text == "over":
            return self.over(operands[0])
        return operands[0]

    def over(self, top: Node) -> Node:
        self.position += 1
        bottom = self.sum()
        if self.open[-1:] != ["{"] and any(isinstance(n, Binary) and n.op in "+-" for n in (top, bottom)):
            raise ExpressionError("Use / and brackets to show what is divided by what.")
        return Binary("/", top, bottom)

    def sum(self) -> Node:
        node = self.product()
        while op := self.take("+", "-"):
            node = Binary(op, node, self.product())
        return node

    def product(self) -> Node:
        negative = self.signs()
        node = self.power()
        divisor = None
        while True:
            if op := self.take("*", "/"):
                right = Unary("-", self.power()) if self.signs() else self.power()
                node, divisor = Binary(op, node, right), right if op == "/" else None
            elif self.at_factor():
                self.check_implicit_product(divisor)
                node, divisor = Binary("*", node, self.power()), None
            else:
                return Unary("-", node) if negative else node

    def signs(self) -> bool:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        return negative

    def at_factor(self) -> bool:
        if self.next.kind == "sign":
            return self.next.text in _CLOSERS and not (self.next.text == "|" and self.open[-1:] == ["|"])
        return self.next.kind != "end"

    def check_implicit_product(self, divisor: Node | None) -> None:
        token, before = self.next, self.tokens[self.position - 1]
        if token.kind == before.kind == "number" and not (token.spaced and self.at_power()):
            raise ExpressionError(f"Put an operator between {quoted(before.text)} and {quoted(token.text)}.")
        # Nobody means the exponential of `1/theta e^(-x/theta)` to go under the line.
        apart = token.text in ("e", "exp") or (token.text == "log" and isinstance(divisor, Number))
        if divisor is not None and not (token.spaced and apart):
            raise ExpressionError(
                "It is unclear where the divisor ends. Use brackets, as in 1/(2x) or (1/2)x."
            )

    def at_power(self) -> bool:
        return self.tokens[self.position + 1].text == "^"

    def power(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"That is nested deeper than the limit of {MAX_NESTING} levels.")
        node = self.atom()
        while mark := self.take("!", "%"):
            node = self.factorial(node) if mark == "!" else _percent(node)
        if self.take("^"):
            node = self.raised(node)
        elif isinstance(node, Name) and (square := squared_symbol(node.name, self.symbols)):
            node = call("sqrt", Name(square))
        self.depth -= 1
        return node

    def factorial(self, node: Node) -> Node:
        if self.next.text == "!":
            raise ExpressionError("A double factorial cannot be read. Write it with single ones.")
        return call("factorial", node)

    def raised(self, base: Node) -> Node:
        negative = self.signs()
        if self.next.text in _CLOSERS:
            exponent = self.group()
            if self.take("^"):
                exponent = Binary("^", exponent, self.power())
        else:
            exponent = self.power()
            self.check_bare_exponent(base, exponent)
        exponent = Unary("-", exponent) if negative else exponent
        if isinstance(base, Name) and (square := squared_symbol(base.name, self.symbols)):
            if isinstance(exponent, Number) and exponent.value == 2:
                return Name(square)
            base = call("sqrt", Name(square))
        return Binary("^", base, exponent)

    def check_bare_exponent(self, base: Node, exponent: Node) -> None:
        token = self.next
        root = isinstance(exponent, Number) and exponent.value == 1 and token.text == "/" and not token.spaced
        runs_on = False
        if self.at_factor() and token.kind != "function":
            if base == _E:
                runs_on = not (token.spaced and (self.at_power() or token.kind == "sign"))
            else:
                runs_on = (
                    isinstance(base, Number)
                    and token.kind == "name"
                    and not token.spaced
                    and token.text != "e"
                )
        if runs_on or (root and self.tokens[self.position + 1].kind == "number"):
            raise ExpressionError(
                "It is unclear where the exponent ends. Use brackets, as in e^(2x) or x^(1/2)."
            )

    def atom(self) -> Node:
        token = self.next
        if token.kind == "sign" and token.text in _CLOSERS:
            return self.group()
        if token.kind == "end":
            raise ExpressionError("The answer stops short: a value is missing at its end.")
        if token.kind == "sign":
            raise ExpressionError(f"A value is missing before {quoted(token.text)}.")
        self.position += 1
        if token.kind == "function":
            return self.function(token.text)
        return token.number or Name(token.text)

    def group(self) -> Node:
        bars = self.next.text == "|"
        (node,) = self.enclosed(several=False)
        return call("abs", node) if bars else node

    def enclosed(self, several: bool) -> list[Node]:
        self.open.append(self.next.text)
        self.position += 1
        nodes = [self.conditional()]
        while several and self.take(",", ";"):
            nodes.append(self.conditional())
        self.expect(_CLOSERS[self.open.pop()])
        return nodes

    def function(self, name: str) -> Node:
        base = self.atom() if name == "log" and self.take("_") else None
        exponent = None
        if self.take("^"):
            exponent = Unary("-", self.atom()) if self.signs() else self.atom()
            if isinstance(exponent, Unary):
                name, exponent = self.inverse(name, exponent.operand), None
        args = (
            self.enclosed(several=True) if self.next.text in ("(", "[", "{") else [self.bare_argument(name)]
        )
        if name == "log" and len(args) == 2 and base is None:
            base = args.pop()
        wanted = 2 if name in TWO_ARGUMENTS else len(args) if name in ("min", "max") else 1
        if len(args) != wanted:
            raise ExpressionError(f"{quoted(name)} takes {'one value' if wanted == 1 else 'two values'}.")
        node: Node = Binary("^", args[0], args[1]) if name == "pow" else call(name, *args)
        if base is not None and base != _E:
            node = Binary("/", node, call("log", base))
        return node if exponent is None else Binary("^", node, exponent)

    def inverse(self, name: str, power: Node) -> str:
        if isinstance(power, Number) and power.value == 1:
            if name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
                return "a" + name
            if name == "Phi" and self.symbols:
                return "probit"
        raise ExpressionError(f"Work out the inverse of {quoted(name)} yourself, and type the result.")

    def bare_argument(self, name: str) -> Node:
        """The x of `ln x`, and the 2x of `sin 2x`."""
        negative = self.signs()
        node = self.power()
        while self.at_factor() and self.next.kind != "function":
            if name == "sqrt" and (self.next.spaced or self.next.kind == "sign"):
                break
            if name == "sqrt" or self.next.spaced or self.next.kind != "name":
                raise ExpressionError(f"It is unclear what {quoted(name)} applies to. Put that in brackets.")
            node = Binary("*", node, self.power())
        return Unary("-", node) if negative else node


def is_condition(node: Node) -> bool:
    return isinstance(node, Compare) or (isinstance(node, Binary) and node.op in ("and", "or"))


def _percent(node: Node) -> Node:
    if isinstance(node, Number) and not node.text.endswith("%"):
        return Number(Fraction(node.value, 100), node.text + "%")
    return Binary("/", node, Number(100))
