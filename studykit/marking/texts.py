"""A key's own text, read back by the same reader as the learner's."""

import re
from functools import lru_cache

from studykit.expr.lenient import Reader
from studykit.expr.lenient_answers import read_formula, read_supported
from studykit.expr.lenient_sets import read_set
from studykit.expr.lenient_text import normalize
from studykit.expr.lenient_tokens import CONSTANTS
from studykit.expr.tree import Node
from studykit.marking.key import Domain
from studykit.marking.literals import typed_value

_NAME = re.compile(r"(?<![\w.])\d*\.?\d*(?:[eE][-+]?\d+)?+([^\W\d]\w*+)( ?[(^=](?!=))?")


def reader_for(symbols: tuple[Domain, ...], decimal_comma: bool = False) -> Reader:
    return Reader(frozenset(symbol.name for symbol in symbols), decimal_comma)


def symbols_in(text: str, functions: frozenset[str]) -> list[str]:
    """The names in an author's formula, in order, but for constants and calls of these functions."""
    found = (
        name
        for name, after in _NAME.findall(normalize(text))
        if not (name.lower() in functions and after.endswith("(")) and not after.endswith("=")
    )
    return [name for name in dict.fromkeys(found) if name not in (*CONSTANTS, "if", "else", "and", "or")]


@lru_cache(maxsize=256)
def formula_tree(text: str, symbols: tuple[Domain, ...]) -> Node:
    text, reader = normalize(text), reader_for(symbols)
    supported = read_supported(text, reader)
    return supported.tree if supported and supported.explicit else read_formula(text, reader)


@lru_cache(maxsize=256)
def set_tree(text: str) -> Node:
    return read_set(normalize(text), Reader())


@lru_cache(maxsize=256)
def typed_bound(text: str) -> float:
    return typed_value(formula_tree(text, ())).value
