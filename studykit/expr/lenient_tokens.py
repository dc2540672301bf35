"""Plain keyboard mathematics, cut into numbers, names and signs."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from studykit.errors import ExpressionError, LimitError
from studykit.expr.lenient_text import GREEK, JOIN
from studykit.expr.tree import Number

MAX_TOKENS = 600
_MAX_DIGITS = 400

_TRIGONOMETRY = ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh")
_INVERSES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
FUNCTIONS = {
    **{
        name: name for name in ("sqrt", "cbrt", "exp", "log", "log10", "log2", "abs", "floor", "ceil", "sign")
    },
    **{name: name for name in ("factorial", "binomial", "gamma", "beta", "min", "max", "logit", "expit")},
    **{
        name: name
        for name in ("erf", "erfc", "erfinv", "loggamma", "digamma", "trigamma", "polygamma", *_TRIGONOMETRY)
    },
    **{prefix + name: "a" + name for name in _INVERSES for prefix in ("a", "arc")},
    **dict.fromkeys(("choose", "binom", "comb", "combin", "ncr", "nchoosek"), "binomial"),
    **{"ln": "log", "root": "sqrt", "sqr": "sqrt", "ceiling": "ceil", "fact": "factorial", "sgn": "sign"},
    **{"npr": "perm", "perm": "perm", "pow": "pow", "power": "pow", "phi": "Phi", "cosec": "csc"},
}
"""All that a typed answer can call, by its spellings in lower case. No procedure of the engine is here."""
TWO_ARGUMENTS = ("binomial", "beta", "perm", "pow", "polygamma")
CONSTANTS = ("pi", "e", "inf")
_CAPITALS = {"C": "binomial", "B": "beta", "P": "perm"}
_KEYWORDS = ("if", "else", "and", "or", "choose", "over")
_ALSO_LETTERS = ("gamma", "beta", "phi")

_EXPONENT = r"(?:[eE][-+]?\d+(?![\d.]))?"
_GROUPED = r"[1-9]\d{0,2}(?:[ '_]\d{3})+(?!\d)"
_NUMBER = re.compile(rf"(?:{_GROUPED}(?:\.\d+)?|\d+(?:\.\d+)+|\d++\.?(?!\.)|\.\d+){_EXPONENT}(?:\.\.\.)?")
_NUMBER_WITH_COMMAS = re.compile(rf"(?:{_GROUPED}|\d+(?:[.,]\d+)*),\d+(?:\.\d+)?{_EXPONENT}(?:\.\.\.)?")
_WORD = re.compile(r"[^\W\d_](?:[^\W_]|_(?=[^\W_]))*")
_SIGN = re.compile(r"<=|>=|!=|[-+*/^()\[\]{}|!%,;<>=_]")


class Token(NamedTuple):
    kind: Literal["number", "name", "function", "sign", "end"]
    text: str
    spaced: bool = False
    """Whether a space came before it."""
    number: Number | None = None


def tokenize(text: str, symbols: frozenset[str], decimal_comma: bool) -> list[Token]:
    text = _respelled(text, symbols)
    tokens: list[Token] = []
    commas_separate = [False]
    position = 0
    while position < len(text):
        if text[position] in (" ", JOIN):
            position += 1
            continue
        spaced = text[position - 1 : position] == " "
        found = None if commas_separate[-1] else _NUMBER_WITH_COMMAS.match(text, position)
        if found := found or _NUMBER.match(text, position):
            tokens.append(Token("number", found[0], spaced, read_literal(found[0], decimal_comma)))
        elif found := _WORD.match(text, position):
            called = text[found.end() :].lstrip()[:1] in ("(", "[", "{", "^", "_")
            first, *others = _words(found[0], symbols, called)
            if others and others[-1].kind == "number":  # The digits of `ln0.5` go on past the word.
                found = _WORD.match(text, position, found.end() - len(others.pop().text)) or found
            tokens += [first._replace(spaced=spaced), *others]
        elif found := _SIGN.match(text, position):
            if found[0] in "([{":
                commas_separate.append(
                    bool(tokens) and tokens[-1].text in (*TWO_ARGUMENTS, "min", "max", "log")
                )
            elif found[0] in ")]}" and len(commas_separate) > 1:
                commas_separate.pop()
            tokens.append(Token("sign", found[0], spaced))
        elif text[position] == "±":
            raise ExpressionError("With ± that is two values. Give one.")
        else:
            raise ExpressionError(f"The character {quoted(text[position])} cannot be read here.")
        position = found.end()
        if len(tokens) > MAX_TOKENS:
            raise LimitError(f"That is longer than the limit of {MAX_TOKENS} numbers, names and signs.")
    return [*tokens, Token("end", "")]


def quoted(text: str) -> str:
    """A piece of the learner's text, safe to put in a Markdown message."""
    shown = "".join(c if c.isprintable() and c != "`" else "?" for c in text.replace(JOIN, ""))
    return f"`{shown[:30]}…`" if len(shown) > 30 else f"`{shown}`"


def read_literal(text: str, decimal_comma: bool = False) -> Number:
    """A number in any of the world's usual styles. Its text comes back with a point and no grouping."""
    digits, _, exponent = text.lower().removesuffix("...").partition("e")
    if len(digits) > _MAX_DIGITS or len(exponent) > 5:
        raise LimitError("That number is too large, or has too many digits.")
    digits = _with_point(re.sub("[ '_]", "", digits), decimal_comma).removesuffix(".")
    plain = digits + (f"e{int(exponent)}" if exponent else "")
    value = Fraction(plain)
    return Number(int(value) if value.denominator == 1 else value, plain + "..." * text.endswith("..."))


def _with_point(digits: str, decimal_comma: bool) -> str:
    if "," not in digits and digits.count(".") < 2:
        return digits
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and not decimal_comma:
        whole, point = digits.replace(",", ""), digits.replace(",", ".")
        raise ExpressionError(f"{digits} could mean {whole} or {point}. Type one of those.")
    if re.fullmatch(r"\d+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits):
        return digits.replace(".", "").replace(",", ".")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?", digits):
        return digits.replace(",", "")
    raise ExpressionError(f"{quoted(digits)} is not a number.")


def _respelled(text: str, symbols: frozenset[str]) -> str:
    """Notation that spans several tokens: `x bar`, `theta_{0}`, `10C3`, `3 x 10^8`, `I(x > 0)`."""
    if not re.search("[A-Za-z]", text):
        return text
    text = re.sub(rf"\b(bar|hat|tilde)\({JOIN}?([A-Za-z]+)\)", r"\2\1", text)
    text = re.sub(r"(?<=[A-Za-z])[- ](bar|hat|tilde)\b", r"\1", text)
    if "C" not in symbols:
        top, bottom = r"[_^]?\{?(\d+|(?<![A-Za-z])[a-z])\}?", r"_?(?:\{(\w+)\}|(\d+|[a-z](?![a-z])))"
        text = re.sub(rf"(?!nCr ?\(){top} ?C ?{bottom}", rf"{JOIN}binomial(\1, \2\3)", text)
    text = re.sub(r"(?<![\w.])(\d+) ?P ?(\d+)", r"perm(\1, \2)", text) if "P" not in symbols else text
    text = re.sub(r"(?<![\w.])(\d+)c(\d+)", r"binomial(\1, \2)", text) if not symbols else text
    text = re.sub(r"(?<![A-Za-z])log_?(10|2)(?= ?\()|(?<![A-Za-z])log_(\d+|[a-z])", r"log _{\1\2}", text)
    text = re.sub(rf"(?<=\w)(?<!log)_(?:\{{{JOIN}?(\w+)\}}|\((\w+)\)|\{{\((\w+)\)\}})", r"_\1\2\3", text)
    if symbols:
        text = re.sub(r"(?<=[A-Za-z)])\.(?=[A-Za-z(])", "*", text)
    if not any(symbol[0] in "xX" for symbol in symbols):
        text = re.sub(r"(?<=[\d)!]) ?[xX] ?(?=[\d(.])|(?<=[\w)]) x (?=[\w(])", "*", text)
    return re.sub(r"(?<![\w.])[I1]_?(?=[({\[][^()]*[<>])", "", text)


@lru_cache(maxsize=4096)
def _words(word: str, symbols: frozenset[str], called: bool) -> tuple[Token, ...]:
    """The likeliest reading of letters written together, as in `npq`, `lnx` and `theta_0x`."""
    if word in _KEYWORDS and word not in symbols and not (called and word == "choose"):
        return (Token("sign", word),)
    if len(word) > 40:
        raise ExpressionError(f"{quoted(word)} is not a symbol or a function that an answer can use.")
    best: dict[int, tuple[float, tuple[Token, ...]]] = {0: (0, ())}
    for end in range(1, len(word) + 1):
        readings = [
            (best[start][0] + piece[0], (*best[start][1], piece[1]))
            for start in range(end)
            if start in best
            and (piece := _piece(word[start:end], symbols, called and end == len(word), best[start][1]))
        ]
        if readings:
            best[end] = min(readings, key=lambda reading: reading[0])
    cost, tokens = best.get(len(word), (float("inf"), ()))
    if cost >= 2 * _UNKNOWN and len(word) > 2:
        raise ExpressionError(f"{quoted(word)} is not a symbol or a function that an answer can use.")
    return tokens


_UNKNOWN = 100


def _piece(
    text: str, symbols: frozenset[str], called: bool, before: tuple[Token, ...]
) -> tuple[float, Token] | None:
    """What a run of letters is if read as one token, and how unlikely that reading is."""
    if text in symbols:
        return 1, Token("name", text)
    if text.isdecimal():
        after_function = bool(before) and before[-1].kind == "function"
        return (1, Token("number", text, number=Number(int(text), text))) if after_function else None
    folded = text.lower()
    if called and text in _CAPITALS and folded not in symbols:
        return 2, Token("function", _CAPITALS[text])
    if folded in FUNCTIONS and (called or folded not in _ALSO_LETTERS):
        if text == "phi":
            raise ExpressionError("Write `Phi`, with a capital, for the normal distribution function.")
        return 1.5, Token("function", FUNCTIONS[folded])
    if text[0] != "_" != text[-1]:
        for cost, form in ((1.2, _flat), (2, lambda name: _flat(name).lower())):
            alike = [symbol for symbol in symbols if form(symbol) == form(text)]
            if len(alike) == 1 and text != "e":
                return cost, Token("name", alike[0])
    if folded in CONSTANTS:
        return 1.5, Token("name", folded)
    if squared_symbol(text, symbols):
        return 2, Token("name", text)
    found = re.fullmatch(r"([^\W\d_]+?)(?:_?(?:bar|hat|tilde))?(?:_?\d+|_\w)?", text)
    if found and (len(found[1]) == 1 or found[1] in GREEK.values()):
        return _UNKNOWN, Token("name", text)
    return None


def squared_symbol(name: str, symbols: frozenset[str]) -> str | None:
    """The symbol, such as sigma2, that stands for the square of this name."""
    if name in symbols or f"{name}1" in symbols:
        return None
    return next((name + end for end in ("2", "sq", "_sq") if name + end in symbols), None)


def _flat(name: str) -> str:
    """`lambda` is often shortened to `lam` in decks."""
    return re.sub("^(lam|lamda|lamb)(?![a-z])", "lambda", name.replace("_", ""))
