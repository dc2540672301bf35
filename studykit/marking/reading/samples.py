"""The spellings of a sample's observations and statistics, rewritten as the few that the parser knows.

Those are `sum_[i, 1, n]`, `sum_[i]` and `sum_[]` for the sign Σ, `x_[k]` for an observation, `x__[k]` for an
order statistic, and the names of `vocabulary`.
"""

import re
from functools import lru_cache

from studykit.expr.latex import GREEK
from studykit.expr.tree import Binary, Call, Index, Name, Node, Number
from studykit.marking.reading.functions import FUNCTIONS, ONE, call
from studykit.marking.reading.text import JOIN, bracketed, closing, normalize

Samples = tuple[tuple[str, str], ...]
"""The name of each sample, and its size: a symbol or a number."""

SUMMARIES = ("meanof", "medianof", "varof", "sdof", "covof", "corof")
_SIGN = r"(?:[Σ∑Π∏]|\\(?:sum|prod|Sigma|Pi)(?![A-Za-z]))"
_TOTAL = rf"(sum|prod){JOIN}?(?:_\[\])? ?"
_BOUND = r"\{[^{}]*\}|\([^()]*\)|\d+|inf|[A-Za-z]"
_START = r"(?<![^\W\d])"  # Of a word, which may follow a coefficient: 3mean(x).
_ALSO_PRODUCTS = ("dt", "pt", "qt", "df", "pf", "qf")
_DOTS = r" ?\.\.\.? ?"


def size_tree(size: str) -> Node:
    return Number(int(size), size) if size.isdecimal() else Name(size)


def over(name: str, term: Node, size: str, index: str = "i") -> Call:
    """A sum, mean or the like of a term, over a whole sample."""
    return call(name, term, Name(index), ONE, size_tree(size))


def observation(sample: str, index: str = "i") -> Index:
    return Index(Name(sample), (Name(index),))


def scatter(first: Node, second: Node, size: str, index: str = "i") -> Call:
    """The sum of products of deviations from the mean."""
    u, v = (Binary("-", term, over("average", term, size, index)) for term in (first, second))
    return over("series", Binary("^", u, Number(2)) if u == v else Binary("*", u, v), size, index)


@lru_cache(maxsize=256)
def vocabulary(samples: Samples) -> dict[str, Node]:
    """The names that come with the samples."""
    names: dict[str, Node] = {name: Name(name) for name in SUMMARIES if samples}
    for x, size in samples:
        one = observation(x)
        names |= {f"{x}_i": one, f"{x}_j": observation(x, "j"), f"{x}bar": over("average", one, size)}
        names |= {f"{x}_max": over("largest", one, size), f"{x}_min": over("smallest", one, size)}
        names |= {f"S_{x}{y}": scatter(one, observation(y), size) for y, same in samples if same == size}
    return names


def plain_text(typed: str, samples: Samples, symbols: frozenset[str] = frozenset()) -> str:
    """`normalize`, and then the samples' spellings."""
    if not samples:
        return normalize(typed)
    normalize(typed)  # It refuses what is too long to search.
    typed = re.sub(rf"({_SIGN})(?:\\(?:no)?limits)?(?! ?(?:\\(?:no)?limits|[_^₀-₉ᵢⱼₖ]))", r"\1_[]", typed)
    text = _with_limits(normalize(_with_long_bars(typed)), symbols)
    for name, size in samples:
        other = name.swapcase()
        letter = name if other in symbols else f"(?:{name}|{other})"
        text = _with_positions(text, name, rf"{letter}{JOIN}?", size, symbols)
        text = _without_dots(text, name, size)
    text = re.sub(rf"{_START}(?:avg|average|Mean)(?=\()", "mean", text)
    text = re.sub(rf"{_START}med(?=\()", "median", re.sub(rf"{_START}(max|min)imum(?=\()", r"\1", text))
    text = re.sub(rf"{_START}(mean|median|var|sd|cov|cor)(?=\()", r"\1of", text)
    return re.sub(r"(max|min)(?:imum)?(?:_(?:\{[^{}]*\}|\([^()]*\)|[ij]) ?| of )", r"\1 ", text)


def _with_long_bars(typed: str) -> str:
    r"""`\overline{x^2}` is the mean of the squares."""
    for found in reversed(list(re.finditer(r"\\(?:overline|bar) ?(?=\{)", typed))):
        end = closing(typed, found.end())
        inside = typed[found.end() + 1 : end].strip()
        if end > 0 and not re.fullmatch(r"(?:[A-Za-z]|\\[A-Za-z]+)(?:_\{?\w\}?)?", inside):
            typed = f"{typed[: found.start()]} mean({inside}){typed[end + 1 :]}"
    return typed


def _with_limits(text: str, symbols: frozenset[str]) -> str:
    text = re.sub(rf"{_START}(?:SUM|Sum|summation)(?![a-z])", "sum", text)
    text = re.sub(rf"{_START}(?:PROD(?:UCT)?|Prod(?:uct)?|product)(?![a-z])", "prod", text)
    text = text if "Sigma" in symbols else text.replace("Sigma", "sum")
    text = re.sub(rf"(sum|prod){JOIN}?\^({_BOUND}) ?_({_BOUND})", r"\1_\3^\2", text)
    span = r"([ijk]) ?= ?(\d+) ?(?:to|\.\.\.?|:|, ?\.\.\.,|,) ?(\w+(?:-\d)?)"
    for pattern, limits in (
        (rf"_?[({{\[]{span}[)}}\]]", r"\2, \3, \4"),
        (rf"(?:from |over |_)?{span}", r"\2, \3, \4"),
        (rf"_[{{(]?([a-z]) ?= ?([^{{}}()^]+)[}})]? ?\^({_BOUND})", r"\2, \3, \4"),
        (rf"_\{{?(\d)\}}?\^({_BOUND})", r", \2, \3"),
        (r"_\{(\d) ?<= ?([ijk]) ?<= ?(\w+)\}", r"\3, \2, \4"),
        (
            r"(?:_\{([ijk])(?: ?= ?1)?\}(?!\^)|_\(([ijk])\)|_([ijk])(?![=^])|over (?:all )?([ijk])\b)",
            r"\2\3\4\5",
        ),
        (r"of\b", ""),
    ):
        text = re.sub(rf"{_TOTAL}{pattern}(?: of\b)? ?", rf"\1_[{limits}]", text)
    text = re.sub(r"_\[, ", "_[i, ", text)
    # A computer algebra system puts the limits last: sum(x_i, i, 1, n).
    for found in reversed(list(re.finditer(r"(sum|prod)(?:_\[\])?(?=\()", text))):
        end = closing(text, found.end())
        inside = text[found.end() + 1 : max(end, 0)]
        if last := re.search(
            r"(?:,| for) ?\(?([ijk])(?: ?[=,] ?| in )(\d+) ?(?:to|\.\.|[:,]) ?(\w+)\)?$", inside
        ):
            limits, term = ", ".join(last.groups()), inside[: last.start()]
            text = f"{text[: found.start()]}({found[1]}_[{limits}]({term})){text[end + 1 :]}"
    return text


def _with_positions(text: str, name: str, letter: str, size: str, symbols: frozenset[str]) -> str:
    taken = {symbol.replace("_", "").lower() for symbol in symbols}
    names = (*FUNCTIONS, *GREEK.values(), *symbols, "mean", "median", "var", "sd", "cov", "cor", "bar", "hat")
    longer = tuple(
        other.lower() for other in names if len(other) > max(len(name), 1) and other not in _ALSO_PRODUCTS
    )
    text = re.sub(rf"{_START}(?:length|len)\({letter}\)", f"({size})", text)
    text = re.sub(rf"({letter}bar){JOIN}?_(?:\{{{size}\}}|{size})", rf"\1{JOIN}", text)
    text = re.sub(rf"{_START}sort(?:ed)?\({letter}\)(?=\[)", f"{name}__", text)
    pattern = rf"{letter}(?:_?(?P<open>[(\[{{])|_?(?P<short>\d+)|_(?P<one>[a-hk-z])(?![a-z]))"
    for found in reversed(list(re.finditer(pattern, text))):
        end = closing(text, found.end() - 1) + 1 if found["open"] else found.end()
        place = (text[found.end() : end - 1] if found["open"] else found["short"] or found["one"]).strip()
        lowered = "_" in found[0]
        word = text[: found.start()] + found[0][: len(name)]
        if word.lower().endswith(longer):
            continue  # The letter ends another name, as the t of sqrt(n) does.
        if not end or f"{name}{place}".lower() in taken or place in ("max", "min"):
            continue
        if found["open"] in ("(", "{") and not lowered and not re.fullmatch(rf"\d+|[ij]|{size}", place):
            continue  # A product, as in x(1 - x).
        ranked = (found["open"] == "(" and (lowered or place not in "ij")) or bracketed(place)
        if of_size := re.fullmatch(rf"\(?([^:]+): ?{size}\)?", place):
            ranked, place = True, of_size[1]
        spelled = f"_{place}{JOIN}" if place in ("i", "j") and not ranked else f"{'_' * ranked}_[{place}]"
        text = f"{text[: found.start()]}{name}{spelled}{text[end:]}"
    return text


def _without_dots(text: str, name: str, size: str) -> str:
    """`x_1 + ... + x_n`, `x_1 x_2 ... x_n` and `max(x_1, ..., x_n)`."""

    def run(joint: str) -> str:
        first = rf"(?P<before>(?:ln|log)(?:\(1 ?[-+] ?|[ (])?|1/|[|(]|){name}_\[1\]"
        first += rf"(?P<after>(?:(?: ?[-+] ?[\w{JOIN}]+)?[|)])??(?:\^\{{?\d\}}?|!)?)"
        later = rf"(?P=before){name}_\[%s\](?P=after)"
        return rf"{first}(?:{joint}{later % '[23]'})*{joint}{_DOTS}{joint}{later % size}"

    text = re.sub(rf"(\.\.\.[^{name}]{{0,8}}){name}{size}\b", rf"\1{name}_[{size}]", text, flags=re.I)
    term = rf"\g<before>{name}_i{JOIN}\g<after>"
    text = re.sub(
        rf"(?:^|(?<=[(\[{{+=])) ?{run(r' ?[+] ?')}(?= ?(?:$|[-+)\]}}=]))", f"(sum_[]({term}))", text
    )
    text = re.sub(rf"(?<![/^])(?<![/^] ){run(' ?[*]? ?')}(?![!^])", f"(prod_[]({term}))", text)
    return re.sub(rf"(?<=[({{]){run(',? ?')}(?=[)}}])", term, text)
