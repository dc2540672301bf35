"""TeX's tokens, and the expansion of macros within fixed bounds."""

import re
from typing import NamedTuple

from studykit.errors import LimitError, StudykitError

MAX_TOKENS = 20_000
DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareMathOperator", "def", "let")

# A percent sign after a digit is a forgotten backslash far more often than it is a comment.
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|(?<=\d)%|%[^\n]*|#\d|\s+|.", re.DOTALL)
_NAME = re.compile(r"\\(?:[a-zA-Z]+|.)")
_DEFINERS = frozenset("\\" + name for name in DEFINERS)


class Macro(NamedTuple):
    body: str
    arity: int = 0
    default: str | None = None


# Shorthands from lecture notes and add-on packages, in terms that plain amsmath and MathJax know.
_SHORTHANDS = {
    **{f"\\{letter}": Macro(rf"\mathbb{{{letter}}}") for letter in "RNZQCE"},
    **{f"\\{name}": Macro(rf"\operatorname{{{name}}}") for name in (
        "Var", "Cov", "Corr", "var", "cov", "tr", "Tr", "rank", "diag", "sgn", "logit", "erf")},
    **{f"\\{name}": Macro(r"\mathbb") for name in ("mathds", "mathbbm", "Bbb")},
    r"\argmax": Macro(r"\operatorname*{arg\,max}"),
    r"\argmin": Macro(r"\operatorname*{arg\,min}"),
    r"\plim": Macro(r"\operatorname*{plim}"),
    r"\bm": Macro(r"\boldsymbol"),
    r"\bold": Macro(r"\mathbf"),
    r"\coloneqq": Macro(":="),
    r"\eqqcolon": Macro("=:"),
    r"\lt": Macro("<"),
    r"\gt": Macro(">"),
    r"\iid": Macro(r"\overset{\text{iid}}{\sim}"),
    r"\indep": Macro(r"\perp\!\!\!\perp"),
    r"\degree": Macro(r"^\circ"),
    r"\dd": Macro(r"\,\mathrm{d}"),
    r"\abs": Macro(r"\left|#1\right|", 1),
    r"\norm": Macro(r"\left\|#1\right\|", 1),
    r"\nicefrac": Macro("{#1}/{#2}", 2),
    r"\sfrac": Macro("{#1}/{#2}", 2),
    r"\ensuremath": Macro("{#1}", 1),
    r"\mathclap": Macro("{#1}", 1),
    r"\require": Macro("", 1),
    r"\label": Macro("", 1),
    r"\xspace": Macro(""),
}  # fmt: skip


class Tokens:
    """A formula's tokens, to be read from the front, with room to put some back."""

    def __init__(self, tex: str) -> None:
        self._stack: list[str] = []
        self._budget = MAX_TOKENS
        self.push(split(tex))

    def __bool__(self) -> bool:
        return bool(self._stack)

    def push(self, tokens: list[str]) -> None:
        self._budget -= len(tokens)
        if self._budget < 0:
            raise LimitError(f"it is longer than {MAX_TOKENS:,} symbols, or a macro in it never ends")
        self._stack.extend(reversed(tokens))

    def pop(self) -> str:
        if not self._stack:
            raise StudykitError("it ends where an argument or a closing bracket should be")
        return self._stack.pop()

    def peek(self) -> str:
        """The next token that is not a space, or ""."""
        return next((token for token in reversed(self._stack) if token != " "), "")

    def take(self, token: str) -> bool:
        found = self.peek() == token
        while found and self.pop() != token:
            pass
        return found

    def argument(self) -> list[str]:
        while (token := self.pop()) == " ":
            pass
        return self.until("}") if token == "{" else [token]

    def option(self) -> list[str] | None:
        return self.until("]") if self.take("[") else None

    def until(self, closer: str) -> list[str]:
        tokens, depth = [], 0
        while (token := self.pop()) != closer or depth:
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        return tokens


def split(tex: str) -> list[str]:
    tokens = []
    for found in _TOKEN.finditer(tex):
        token = found[0]
        if token[0] != "%":
            tokens.append(" " if token.isspace() else "\\ " if token[1:].isspace() else token)
        elif tex[found.start() - 1 : found.start()].isdigit():
            tokens.append(r"\%")
    return tokens


def join(tokens: list[str]) -> str:
    """Tokens as text, with a space wherever a command's name would run into a letter."""
    return "".join(
        f" {token}" if token[0].isalpha() and before[:1] == "\\" and before[1:].isalpha() else token
        for before, token in zip(["", *tokens], tokens, strict=False)
    )


def expand(tex: str, macros: dict[str, Macro]) -> str:
    """The formula on one line, without comments, definitions or macros. Definitions go to `macros`."""
    if (
        len(tex) <= MAX_TOKENS
        and tex.isprintable()
        and "%" not in tex
        and "  " not in tex
        and "\\ " not in tex
    ):
        names = _NAME.findall(tex)
        if not any(name in macros or name in _SHORTHANDS or name in _DEFINERS for name in names):
            return tex.strip()
    tokens, done = Tokens(tex), []
    while tokens:
        token = tokens.pop()
        if token in _DEFINERS:
            _define(token, tokens, macros)
        elif macro := macros.get(token) or _SHORTHANDS.get(token):
            _call(macro, tokens)
        else:
            done.append(token)
    text = join(done).strip()
    return text + " " if text.endswith("\\") and "\\ " in done[-2:] else text


def _call(macro: Macro, tokens: Tokens) -> None:
    arguments = []
    if macro.default is not None:
        given = tokens.option()
        arguments.append(split(macro.default) if given is None else given)
    while len(arguments) < macro.arity:
        arguments.append(tokens.argument())
    by_name = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    for token in reversed(split(macro.body)):
        tokens.push(by_name.get(token, [token]))


def _define(definer: str, tokens: Tokens, macros: dict[str, Macro]) -> None:
    star = "*" if tokens.take("*") else ""
    name = "".join(tokens.argument()).strip()
    if definer == r"\DeclareMathOperator":
        macros[name] = Macro(rf"\operatorname{star}{{{join(tokens.argument())}}}")
    elif definer == r"\let":
        tokens.take("=")
        other = join(tokens.argument())
        macros[name] = macros.get(other, Macro(other))
    elif definer == r"\def":
        arity = 0
        while tokens.take(f"#{arity + 1}"):
            arity += 1
        macros[name] = Macro(join(tokens.argument()), arity)
    else:
        count = "".join(tokens.option() or "0").strip()
        if not re.fullmatch("[0-9]", count):
            raise StudykitError(f"{name} must take from 0 to 9 arguments")
        default = tokens.option()
        macros[name] = Macro(join(tokens.argument()), int(count), None if default is None else join(default))
